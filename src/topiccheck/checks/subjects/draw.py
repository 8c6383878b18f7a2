"""Drawing passages to code, and the chance that each one had.

Passages are drawn one after another, each in proportion to its chance among those that are left. So any stretch of a
sheet's rows is a sample too. After n rows, a passage is in with probability 1 - exp(-chance * t), where t makes those
probabilities add up to n (Rosén, 1972).
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd
import scipy

from topiccheck.checks.study import Study
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError
from topiccheck.judgements.coding import STRAY_PART, STRAY_ROWS, Draw

# The part of an aimed draw that ignores the topics. What a topic misses is seen only there, and with a smaller part
# each such passage would stand for so many that the interval grew wider than that of a draw without an aim.
EVEN = 0.5
BALANCED = 0.5  # the part of a draw that the groups of the question share equally
MOST_BALANCED = 12  # groups of one column. Of more, a sample of a usual size can compare none.
IN_TURN = 10  # passages in a row that were asked about a subject. Fewer may have been picked out.


@dataclass(frozen=True)
class Sample:
    """The coded passages that make a random sample."""

    ids: list[str]
    chances: pd.Series  # [id], for every passage that could have been drawn: the probability that it is among `ids`
    gaps: list[str]  # the uncoded passages that keep later ones of their draw from counting


def passage_ids(corpus: Corpus) -> pd.Index:
    """Return the id of each modelled document."""
    return pd.Index(corpus.table["id"].to_numpy()[corpus.rows])


def draw_passages(
    study: Study, count: int, topics: Sequence[int] = (), seed: int | None = None, earlier: Sequence[Draw] = ()
) -> Draw:
    """Draw up to `count` passages that the question keeps and no earlier draw has, aiming at any `topics`."""
    if count < 1:
        raise InputError(f"--count must be 1 or more, but is {count}.")
    aimed = tuple(dict.fromkeys(map(int, topics)))
    chances = _chances(study.narrowed, aimed)
    ids, seed = passage_ids(study.narrowed.corpus)[chances > 0], study.options.seed if seed is None else seed
    chances = chances[chances > 0]
    left = np.flatnonzero(~ids.isin([one for draw in earlier for one in draw.ids]))
    if len(left) == 0:
        raise InputError(f"All {len(ids):,} passages are on earlier sheets, so none is left to draw.")
    waits = np.random.default_rng([seed, len(earlier)]).standard_exponential(len(left)) / chances[left]
    return Draw(ids[left[np.argsort(waits, kind="stable")[:count]]].tolist(), ids.tolist(), chances, aimed, seed)


def _chances(study: Study, topics: tuple[int, ...]) -> np.ndarray:
    """Return each document's chance, summing to 1. It follows the document's length, and is raised for small groups.

    A difference is as uncertain as its smaller group, so a part of the draw is shared equally among the groups, by
    the question's weights. A part of an aimed draw then goes by the root of each topic's share, as Neyman's
    allocation does for errors whose variance grows with that share.
    """
    tokens, weights, balanced = study.corpus.weights, study.question.weights, []
    for design in study.question.designs:
        for column in design.columns:
            if column.name in design.tested and 1 < len(column.labels) <= MOST_BALANCED:
                group = np.append(column.codes + 1, 0)[design.row]  # 0 for a document without one
                balanced.append(_normed((group > 0) * weights / np.bincount(group, weights + 1e-300)[group]))
    chances = (1 - BALANCED) * _normed(tokens) + BALANCED * np.mean(balanced or [_normed(weights)], axis=0)
    shares = study.ensemble.reported.doc_topic.take_columns(np.array(topics, int)).dense()
    aims = [_normed(aim) for aim in np.sqrt(shares.T) * chances if aim.any()]
    return EVEN * chances + (1 - EVEN) * np.mean(aims, axis=0) if aims else chances


def _normed(values: np.ndarray) -> np.ndarray:
    return values / values.sum()


def coded_in_turn(draws: Sequence[Draw], coded: Collection[str]) -> tuple[list[str], list[str]]:
    """Return the coded passages that count, in the order drawn, and the gaps that keep others from counting.

    A stray few passages may have been skipped, which can move a share by only as small a part of itself. A draw counts
    up to where there are more. If most of its codes come after that, it does not count at all: its coder left rows
    blank for "none", or picked out passages, and the codes then depend on what they say.
    """
    queue, gaps = [], []
    for rows in _rows(draws):
        done = [place for place, one in enumerate(rows) if one in coded]
        ends = (rank + 1 for rank, place in enumerate(done) if place - rank <= max(STRAY_ROWS, STRAY_PART * place))
        in_turn = max(ends, default=0)
        queue += [rows[place] for place in done[: in_turn if 2 * in_turn >= len(done) else 0]]
        if in_turn < len(done):
            gaps += [one for one in rows[: done[-1]] if one not in coded]
    return queue, gaps


def random_sample(draws: Sequence[Draw], coded: Collection[str], unasked: Collection[str] = ()) -> Sample:
    """Return the sample for a subject, where the coded passages in `unasked` were not asked about it."""
    population = pd.Index(list(dict.fromkeys(one for draw in draws for one in draw.population)))
    queue, gaps = coded_in_turn(draws, coded)
    ids = _asked_in_turn(queue, unasked)
    chances, undrawn, counts = np.zeros(len(population)), np.ones(len(population)), set(ids)
    for draw, rows in zip(draws, _rows(draws), strict=True):
        places = population.get_indexer(draw.population)
        edges = np.flatnonzero(np.diff([False, *(one in counts for one in rows), False]))
        for stretch in edges.reshape(-1, 2):
            before, after = (_reached(draw.chances, undrawn[places], edge) for edge in stretch)
            chances[places] += undrawn[places] * (after - before)
        undrawn[places] *= 1 - _reached(draw.chances, undrawn[places], len(rows))
    return Sample(ids, pd.Series(chances, population), gaps)


def _rows(draws: Sequence[Draw]) -> Iterator[list[str]]:
    """Yield each draw's passages that no earlier draw has. Two fits of the same texts may have drawn the same ones."""
    seen = set[str]()
    for draw in draws:
        yield [one for one in draw.ids if one not in seen]
        seen.update(draw.ids)


def _asked_in_turn(queue: list[str], unasked: Collection[str]) -> list[str]:
    """Return the stretches of the queue that were asked about a subject.

    A stretch must be long, and so must the unasked ones around it unless it begins or ends the queue. Otherwise the
    answers may have decided what was asked, as when only the passages of a narrower subject count for a new broad one.

    A stretch that follows unasked passages loses its first. The coder may have thought of the subject because
    of that very passage, which would make it a yes by selection.
    """
    stretches, asked = [list(stretch) for _, stretch in groupby(queue, lambda one: one in unasked)], list[str]()
    for place, stretch in enumerate(stretches):
        around = stretches[place - 1 : place + 2] if 0 < place < len(stretches) - 1 else [stretch]
        if stretch[0] not in unasked and min(map(len, around)) >= min(IN_TURN, len(queue)):
            asked += stretch[1:] if place else stretch
    return asked


def _reached(chances: np.ndarray, undrawn: np.ndarray, count: int) -> np.ndarray:
    """Return each passage's probability of being among the next `count`, if no earlier draw took it."""
    if count == 0 or count >= undrawn.sum() - 1e-6:
        return np.full(len(chances), float(count > 0))

    def excess(log_time: float) -> float:
        return -undrawn @ np.expm1(-chances * np.exp(log_time)) - count

    return -np.expm1(-chances * np.exp(scipy.optimize.brentq(excess, -30, 100, xtol=1e-13)))
