"""Handovers: pairs of topics that are one subject in its earlier and its later words."""

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.checks.declare import TIME, WORDS, Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.trends.curves import READS
from topiccheck.checks.trends.direction import LASTING
from topiccheck.checks.trends.trace import period_shares, period_totals
from topiccheck.corpus.types import Variable
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.distributions import Distributions

MIN_TOPICS = 3  # a pair, and one more to give the background
MIN_OVERLAP = 0.15
MIN_CHANGE = 2.0
MIN_RUNS = 0.25  # the share of the runs in which one topic must give way to the other
BACKGROUND_FACTOR = 2.0
PROFILE_WORDS = 1000
SHARED_WORDS = 10
HANDOVERS = Table(
    "handovers",
    "variable early_topic late_topic overlap turn shared_words",
    "One subject in early and late words.",
    "with rows",
)


@declare("trends", needs=[TIME, WORDS], tables=[HANDOVERS], reads=READS, after=["trends.curves"], subset=True)
def check(case: Case) -> Findings:
    moving = np.flatnonzero(np.isin(case.found.topics.get("direction", []), LASTING))
    return find_handovers(case.ensemble, case.question.weights, case.corpus.vocabulary, case.variables[0], moving)


def find_handovers(
    ensemble: Ensemble, weights: np.ndarray, vocabulary: list[str], time: Variable, moving: np.ndarray
) -> Findings:
    """Pairs of the `moving` topics that share their distinctive words while one gives way to the other.

    Where several early topics and several late ones all qualify, each is paired with its closest.
    """
    model = ensemble.reported
    if model.topic_word is None or model.n_topics < MIN_TOPICS or len(moving) < 2:
        return Findings(handovers=HANDOVERS.of())
    shares, tokens = period_shares(model.doc_topic, weights, time), period_totals(weights, time)
    overlap = _overlaps_within_runs(ensemble, moving, weights, time) * gives_way(shares[moving], tokens)
    closest = (overlap == overlap.max(axis=0)) | (overlap == overlap.max(axis=1, keepdims=True))
    first, second = np.nonzero((overlap >= MIN_OVERLAP) & closest)
    if len(first) == 0:
        return Findings(handovers=HANDOVERS.of())
    early, late, profiles = moving[first], moving[second], distinctive_words(model.topic_word)
    turns = [time.labels[_turn(*pair)] for pair in zip(shares[early] * tokens, shares[late] * tokens, strict=True)]
    words = [_shared_words(profiles[pair], vocabulary) for pair in np.column_stack([early, late])]
    pairs = pd.DataFrame({"variable": time.name, "early_topic": early, "late_topic": late})
    return Findings(handovers=pairs.assign(overlap=overlap[first, second], turn=turns, shared_words=words))


def _overlaps_within_runs(ensemble: Ensemble, topics: np.ndarray, weights: np.ndarray, time: Variable) -> np.ndarray:
    """Return [early, late]: two topics' mean overlap in the runs where one gives way to the other, or 0 if few do.

    The consensus itself would overstate it, since averaging mixes the words of topics that the runs divide differently.
    Where one run is reported, it alone counts.
    """
    judges = 1 if ensemble.anchored else len(ensemble.runs)
    total, votes = np.zeros((2, len(topics), len(topics)))
    for number, run in enumerate(ensemble.runs[:judges]):
        if run.topic_word is not None and run.n_topics >= MIN_TOPICS:
            shares = ensemble.gather(number, period_shares(run.doc_topic, weights, time))[topics]
            parts = ensemble.gather(number, np.diag(run.doc_topic.mean(weights) + 1e-12))[topics]  # [topic, run's own]
            parts, held = np.nan_to_num(parts / parts.sum(axis=1, keepdims=True)), ~np.isnan(parts[:, 0])
            vote = gives_way(shares, period_totals(weights, time)) & np.outer(held, held)
            total += vote * overlaps(sparse.csr_array(parts) @ distinctive_words(run.topic_word))
            votes += vote
    return np.where(votes >= MIN_RUNS * judges, total / np.maximum(votes, 1), 0)


def distinctive_words(topic_word: Distributions) -> sparse.csr_array:
    """[topic, word]: what each topic gives a word beyond the background, scaled to sum to 1.

    A word's background is its mean probability in all topics but the two that use it most. So a word that only
    a pair shares keeps its whole weight, and one that all topics share has none.
    """
    n_topics, n_words = topic_word.shape
    total, best, second = np.zeros((3, n_words))
    for _, block in topic_word.blocks():
        for row in block:
            total += row
            second = np.maximum(second, np.minimum(best, row))
            best = np.maximum(best, row)
    background = BACKGROUND_FACTOR * (total - best - second) / (n_topics - 2)
    profiles = []
    for _, block in topic_word.blocks():
        block = np.maximum(block - background, 0)
        if n_words > PROFILE_WORDS:
            block[block <= np.partition(block, -PROFILE_WORDS - 1, axis=1)[:, [-PROFILE_WORDS - 1]]] = 0
        profiles.append(sparse.csr_array(block / np.maximum(block.sum(axis=1, keepdims=True), 1e-300)))
    return sparse.vstack(profiles, format="csr")


def overlaps(profiles: sparse.csr_array) -> np.ndarray:
    """[topic, topic]: the sum over words of the smaller of the two weights."""
    by_word = profiles.tocsc()
    overlap = np.empty((profiles.shape[0],) * 2)
    for topic, row in enumerate(overlap):
        own = slice(*profiles.indptr[topic : topic + 2])
        others = by_word[:, profiles.indices[own]]
        smaller = np.minimum(others.data, profiles.data[own].repeat(np.diff(others.indptr)))
        row[:] = np.bincount(others.indices, smaller, len(row))
    return overlap


def gives_way(shares: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Return bool [early, late]: whether one topic gives way to the other, from shares[topic, period].

    The opening lasts until the early topic has had a quarter of its tokens, and the closing begins when the late
    one has a quarter left. Between the two, the early topic's share must halve and the late one's double. Each must
    in its own time be at least half as large as the other. It need not lead, since a fit blurs a gradual change.
    """
    shares = np.nan_to_num(shares) + 1e-12  # a run may have a dead topic
    counts = shares * tokens
    so_far, quarter = counts.cumsum(axis=1), counts.sum(axis=1, keepdims=True) / 4
    opening, closing = (so_far - counts < quarter) * tokens, (so_far > 3 * quarter) * tokens
    late_before = opening @ shares.T / opening.sum(axis=1, keepdims=True)  # [whose opening, topic]
    early_after = shares @ closing.T / closing.sum(axis=1)  # [topic, whose closing]
    early_before, late_after = np.diag(late_before)[:, None], np.diag(early_after)[None, :]
    changes = (early_before > MIN_CHANGE * early_after) & (late_after > MIN_CHANGE * late_before)
    return changes & (2 * early_before > late_before) & (2 * late_after > early_after)


def _turn(early: np.ndarray, late: np.ndarray) -> int:
    """The first period after the cut that best divides the early topic's tokens [period] from the late one's."""
    return int(np.cumsum(early / early.sum() - late / late.sum())[:-1].argmax()) + 1


def _shared_words(pair: sparse.csr_array, vocabulary: list[str]) -> str:
    shared = pair.toarray().min(axis=0)
    return " ".join(vocabulary[word] for word in np.argsort(-shared, kind="stable")[:SHARED_WORDS] if shared[word] > 0)
