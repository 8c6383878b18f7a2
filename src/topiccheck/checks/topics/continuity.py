"""Whether a topic is the same subject early and late: do its early and its late words find the same documents?

This is de Waal and Barnard's correlation over documents, taken across Mimno and Blei's time axis.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck import kernels
from topiccheck.checks.declare import OVER_TIME, TIME, Case, declare
from topiccheck.checks.drift.counts import WordCounts, split_by_topic
from topiccheck.checks.drift.eras import UnitIndex
from topiccheck.checks.findings import Findings
from topiccheck.checks.topics.words import words_apart
from topiccheck.questions.variables import split_units

UNITS_FOR_CONTINUITY = 6
EDGE = 0.25  # of a topic's tokens, at each end
STRAYS = 0.1
SMOOTHING = 0.01
PRIOR = 1.0  # tokens that a document's shares are smoothed with
STEPS = 12
DOCUMENTS, DOCUMENTS_PER_TOPIC = 20_000, 30  # a larger corpus is sampled down to the larger of these
MOST_SHUFFLES, FEWEST_SHUFFLES = 12, 3
SHUFFLE_WORK = 2**29  # counts times topics, over all shuffles
TABLE_CELLS = 2**26  # words times topics, over the orders that are worked on at once
WORDS = 8


@dataclass(frozen=True)
class _Material:
    topics: list[WordCounts]  # words by units
    counts: sparse.csr_array  # float32 [document, word]: the documents to find
    prior: np.ndarray  # [topic]


@declare("verdicts", "Comparing early and late wordings", needs=[TIME], reads=OVER_TIME)
def check(case: Case) -> Findings:
    """Divide each topic's correlation by its mean under shuffled dates, so that 1 means no change beyond chance."""
    model, time = case.ensemble.reported, case.time
    assert time is not None
    table = pd.DataFrame({"topic": np.arange(model.n_topics), "continuity": np.nan, "continuity_noise": np.nan})
    units = UnitIndex.of(time)
    # A verdict needs this figure, so where the units that we chose are too few, it takes finer ones.
    for finer in (case.corpus.source[case.corpus.rows], case.corpus.rows) if case.options.unit is None else ():
        if len(units.moment) < UNITS_FOR_CONTINUITY:
            units = UnitIndex.of(replace(time, unit=split_units(finer, time.moment)))
    if case.corpus.tokens is None or model.assignments is None or np.ptp(units.moment) == 0:
        return Findings(topics=table.assign(early_words="", late_words="", early_until="", late_from=""))
    tokens, assignments, n_topics = case.state
    topics = [passages.count_by(units.of_document) for passages in split_by_topic(tokens, assignments, n_topics)]
    if len(units.moment) >= UNITS_FOR_CONTINUITY and case.wanted != 0:
        random = np.random.default_rng([case.options.seed, int.from_bytes(b"time")])
        sample = random.permutation(tokens.n_documents) < max(DOCUMENTS, DOCUMENTS_PER_TOPIC * n_topics)
        sizes = model.doc_topic.mean(case.corpus.weights)
        material = _Material(topics, tokens.select(sample).counts(), PRIOR * (sizes + 1e-6) / sizes.sum())
        n_shuffles = np.clip(SHUFFLE_WORK // (material.counts.nnz * n_topics), FEWEST_SHUFFLES, MOST_SHUFFLES)
        orders = [units.moment, *(random.permutation(units.moment) for _ in range(n_shuffles))]
        shared = case.workers.share(material)
        at_once = max(1, TABLE_CELLS // (tokens.n_words * n_topics))
        waves = (
            [(shared, order) for order in orders[first : first + at_once]] for first in range(0, len(orders), at_once)
        )
        observed, *shuffled = (found for wave in waves for found in case.workers.map(_agreement, wave))
        usual = np.where(np.mean(shuffled, axis=0) > 0, np.mean(shuffled, axis=0), np.nan)
        table["continuity"], table["continuity_noise"] = observed / usual, np.std(shuffled, axis=0, ddof=1) / usual
    dates = time.moment_labels or time.labels
    ends = [_describe(topic, units.moment, case.corpus.vocabulary, dates) for topic in topics]
    return Findings(
        topics=table.join(pd.DataFrame(ends, columns=["early_words", "late_words", "early_until", "late_from"]))
    )


def _ends(topic: WordCounts, moment: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """bool [the topic's unit]: those that hold its first quarter, and its last. A date is never divided."""
    own = moment[topic.codes]
    if not len(own):
        return own < 0, own < 0
    so_far = np.bincount(own, topic.sizes).cumsum()
    first, last = np.searchsorted(so_far, EDGE * so_far[-1]), np.searchsorted(so_far, (1 - EDGE) * so_far[-1], "right")
    if first == last:  # one date holds both cuts. It is compared with the larger side, unless that is a few strays.
        before, after = so_far[first - 1] * (first > 0), so_far[-1] - so_far[first]
        if max(before, after) >= STRAYS * so_far[-1]:
            first, last = (first - 1, last) if before > after else (first, last + 1)
    return own <= first, own >= last


def _agreement(material: _Material, moment: np.ndarray) -> np.ndarray:
    """[topic]: the correlation between the documents' shares under the early wordings and under the late ones."""
    counts, n_topics = material.counts, len(material.topics)
    ends = [_ends(topic, moment) for topic in material.topics]
    wordings = []
    for side in (0, 1):
        words = kernels.poisson.padded(np.broadcast_to(SMOOTHING, (counts.shape[1], n_topics)))
        for number, (topic, chosen) in enumerate(zip(material.topics, ends, strict=True)):
            words[topic.words, number] += topic.counts @ chosen[side]
        words[:, :n_topics] /= words[:, :n_topics].sum(axis=0, dtype=float)
        wordings.append(words)
    sums, prior, step = np.zeros((5, n_topics)), kernels.poisson.padded(material.prior), max(1, 2**20 // n_topics)
    for first in range(0, counts.shape[0], step):
        starts, found = counts.indptr[first : first + step + 1], []
        for words in wordings:
            shares = kernels.poisson.padded(np.ones((len(starts) - 1, n_topics)))
            kernels.poisson.update_documents(
                starts, counts.indices, counts.data, shares, words, prior, STEPS, words[:0]
            )
            found.append(shares[:, :n_topics] / shares.sum(axis=1, keepdims=True, dtype=float))
        early, late = found
        sums += [one.sum(axis=0) / counts.shape[0] for one in (early, late, early**2, late**2, early * late)]
    early, late, early_square, late_square, product = sums
    spread = np.sqrt(np.maximum((early_square - early**2) * (late_square - late**2), 0))
    return (product - early * late) / np.where(spread > 1e-14, spread, np.inf)


def _describe(topic: WordCounts, moment: np.ndarray, vocabulary: list[str], dates: list[str]) -> tuple[str, ...]:
    """The words that most mark each end against the other, the early end's last date and the late end's first."""
    if not len(topic.codes):
        return ("",) * 4
    early, late = _ends(topic, moment)
    rates = np.array([topic.counts @ side / topic.sizes[side].sum() for side in (early, late)])
    words = words_apart(rates, [vocabulary[word] for word in topic.words], WORDS)
    return *words, dates[moment[topic.codes[early]].max()], dates[moment[topic.codes[late]].min()]
