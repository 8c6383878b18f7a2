"""Drawing passages to code, and the chance that each one had.

Passages are drawn one after another, each in proportion to its chance among those that are left. So the first rows of a
sheet are a sample too. After n of them, a passage is in with probability 1 - exp(-chance * t), where t makes those
probabilities add up to n (Rosén, 1972).
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from scipy import special

from topiccheck.checks.study import Study
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError
from topiccheck.judgements.coding import Draw

EVEN = 0.2  # the part of an aimed draw that ignores the topics. Without it, what a topic misses is never seen.
SKIPPED = 0.05  # of a sheet's rows, up to the last that counts, may be left empty
USUAL_CORRELATION = 0.7  # of learned shares with codes, for planning a sample


@dataclass(frozen=True)
class Sample:
    """The coded passages that make a random sample."""

    ids: list[str]
    chances: pd.Series  # [id], for every passage that could have been drawn: the probability that it is among `ids`
    skipped: int  # rows that were left empty among these
    out_of_turn: int  # passages that were drawn and coded, but come after a stretch of empty rows


def passage_ids(corpus: Corpus) -> pd.Index:
    """[document]."""
    return pd.Index(corpus.table["id"].to_numpy()[corpus.rows])


def draw_passages(
    study: Study, count: int, topics: Sequence[int] = (), seed: int | None = None, earlier: Sequence[Draw] = ()
) -> Draw:
    """Up to `count` passages that the question keeps and no earlier draw has, with chances by their tokens.

    With `topics`, most of the chance goes by the tokens that those topics have in a passage.
    """
    model, weights = study.narrowed.ensemble.reported, study.narrowed.corpus.weights
    if count < 1:
        raise InputError(f"--count must be 1 or more, but is {count}.")
    if wrong := [topic for topic in topics if not 0 <= topic < model.n_topics]:
        raise InputError(f"There is no topic {wrong[0]}. The topics are 0 to {model.n_topics - 1}.")
    chances, aimed = weights / weights.sum(), tuple(dict.fromkeys(map(int, topics)))
    if aimed:
        tokens = model.doc_topic.take_columns(np.array(aimed)).dense() * weights[:, None]
        each = np.divide(
            tokens, tokens.sum(axis=0), out=np.tile(chances[:, None], len(aimed)), where=tokens.any(axis=0)
        )
        chances = EVEN * chances + (1 - EVEN) * each.mean(axis=1)
    ids, seed = passage_ids(study.narrowed.corpus)[chances > 0], study.options.seed if seed is None else seed
    chances = chances[chances > 0]
    left = np.flatnonzero(~ids.isin([one for draw in earlier for one in draw.ids]))
    if len(left) == 0:
        raise InputError(f"All {len(ids):,} passages are on earlier sheets, so none is left to draw.")
    waits = np.random.default_rng([seed, len(earlier)]).standard_exponential(len(left)) / chances[left]
    return Draw(ids[left[np.argsort(waits, kind="stable")[:count]]].tolist(), ids.tolist(), chances, aimed, seed)


def random_sample(draws: Sequence[Draw], coded: Collection[str]) -> Sample:
    """Of each draw, the longest beginning that was coded nearly in full.

    A coder who sorts a sheet and codes half, or picks the interesting passages, has not coded a random sample.
    """
    population = pd.Index(list(dict.fromkeys(one for draw in draws for one in draw.population)))
    chances, undrawn = np.zeros(len(population)), np.ones(len(population))
    ids, seen, skipped, out_of_turn = list[str](), set[str](), 0, 0
    for draw in draws:
        new = [one for one in draw.ids if one not in seen]  # two fits of the same texts may have drawn the same
        done = np.array([one in coded for one in new], bool)
        rows = np.flatnonzero(done & (np.cumsum(~done) <= SKIPPED * np.arange(1, len(new) + 1)))
        length = int(rows[-1]) + 1 if len(rows) else 0
        places, count = population.get_indexer(draw.population), int(done[:length].sum())
        if length:
            chances[places] += undrawn[places] * _reached(draw.chances, undrawn[places], length) * count / length
        undrawn[places] *= 1 - _reached(draw.chances, undrawn[places], len(new))
        ids += [one for one in new[:length] if one in coded]
        seen.update(new)
        skipped, out_of_turn = skipped + length - count, out_of_turn + int(done.sum()) - count
    return Sample(ids, pd.Series(chances, population), skipped, out_of_turn)


def _reached(chances: np.ndarray, undrawn: np.ndarray, count: int) -> np.ndarray:
    """[passage]: the probability that it is among the next `count`, if no earlier draw took it."""
    if count == 0 or count >= undrawn.sum() - 1e-6:
        return np.full(len(chances), float(count > 0))

    def excess(log_time: float) -> float:
        return -undrawn @ np.expm1(-chances * np.exp(log_time)) - count

    return -np.expm1(-chances * np.exp(scipy.optimize.brentq(excess, -30, 100, xtol=1e-13)))


def margin(count: int, share: float, passages: float = np.inf, correlation: float = USUAL_CORRELATION) -> float:
    """About how far the 95% interval of a corrected share reaches to each side, with `count` codes."""
    variance = share * (1 - share) * (1 - correlation**2)
    return float(special.ndtri(0.975) * np.sqrt(variance * max(1 / count - 1 / passages, 0)))


def codes_needed(wanted: float, share: float, passages: float = np.inf, correlation: float = USUAL_CORRELATION) -> int:
    """The count at which the margin is `wanted`."""
    return int(np.ceil(1 / ((wanted / margin(1, share, correlation=correlation)) ** 2 + 1 / passages)))


def precision_advice(count: int, passages: int) -> str:
    """What to expect of `count` codes in all, and how many a finer answer takes."""
    if count >= passages:
        return "These are all the passages, so your codes will give each subject's share exactly."
    rare, common = (100 * margin(count, share, passages) for share in (0.05, 0.2))
    two, one, half = (codes_needed(points / 100, 0.05, passages) for points in (2, 1, 0.5))
    return (
        f"With {count:,} passages coded, a subject that fills 5% of the text is measured to within about "
        f"{rare:.1f} points, and one that fills 20% to within {common:.1f}. For the first, a margin of 2 points takes "
        f"about {two:,} passages, 1 point takes {one:,}, and half a point {half:,}."
    )
