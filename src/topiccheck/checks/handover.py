"""Handovers: pairs of topics that are one subject in its earlier and its later words."""

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.checks.findings import Findings
from topiccheck.checks.trends import keyed, period_shares, trace_trends
from topiccheck.corpus.types import Variable
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.shares import Shares
from topiccheck.options import Options

MIN_OVERLAP = 0.25
MIN_LEAD = 2.0
BACKGROUND_FACTOR = 2.0
PROFILE_WORDS = 1000
SHARED_WORDS = 10


def find_handovers(
    ensemble: Ensemble,
    weights: np.ndarray,
    vocabulary: list[str],
    time: Variable,
    movement: pd.DataFrame,
    options: Options,
) -> Findings:
    """Pairs of moving topics that share their distinctive words while one gives way to the other."""
    model = ensemble.model
    moving = movement.loc[(movement["variable"] == time.name) & movement["moves"], "topic"].to_numpy(int)
    if model.topic_word is None or model.n_topics < 3 or len(moving) < 2:
        return Findings()
    shares = np.nan_to_num(period_shares(model.doc_topic, weights, time))
    tokens = np.bincount(time.period + 1, weights, len(time.labels) + 1)[1:]
    profiles = distinctive_words(model.topic_word)
    overlap = overlaps(profiles[moving])
    first, second = np.nonzero((overlap >= MIN_OVERLAP) & gives_way(shares[moving], tokens))
    if len(first) == 0:
        return Findings()
    pairs = np.column_stack([moving[first], moving[second]])
    columns = {
        "overlap": overlap[first, second],
        "turn": [time.labels[_turn(shares[early] * tokens, shares[late] * tokens)] for early, late in pairs],
        "shared_words": [_shared_words(profiles[pair], vocabulary) for pair in pairs],
    }
    handovers = keyed(pd.DataFrame(columns), variable=time.name, early_topic=pairs[:, 0], late_topic=pairs[:, 1])
    early, late = pairs.repeat(len(time.labels), axis=0).T
    combined = trace_trends(ensemble, weights, time, pairs).table
    return Findings(
        handovers=handovers, handover_trends=keyed(combined, variable=time.name, early_topic=early, late_topic=late)
    )


def distinctive_words(topic_word: Shares) -> sparse.csr_array:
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
    """bool [early, late], from shares[topic, period] and tokens[period].

    The early topic's time lasts until it has had half of its tokens, and the late topic's begins when it has half
    of them left. In its own time each must lead the other, and be well above its own share in the other's time.
    """
    counts = shares * tokens
    so_far, half = counts.cumsum(axis=1), counts.sum(axis=1, keepdims=True) / 2
    opening, closing = (so_far - counts < half) * tokens, (so_far > half) * tokens
    before = opening @ shares.T / opening.sum(axis=1, keepdims=True)  # [whose opening, topic]
    after = shares @ closing.T / closing.sum(axis=1)  # [topic, whose closing]
    early_peak, late_peak = np.diag(before)[:, None], np.diag(after)[None, :]
    return np.minimum(early_peak, late_peak) > MIN_LEAD * np.maximum(before, after)


def _turn(early: np.ndarray, late: np.ndarray) -> int:
    """The first period of the late topic's lead, from each topic's tokens [period]."""
    return int(np.cumsum(early - late)[:-1].argmax()) + 1


def _shared_words(pair: sparse.csr_array, vocabulary: list[str]) -> str:
    shared = pair.toarray().min(axis=0)
    return " ".join(vocabulary[word] for word in np.argsort(-shared, kind="stable")[:SHARED_WORDS] if shared[word] > 0)
