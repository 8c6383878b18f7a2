"""A Run from what tools have: each token's topic, or matrices of weights."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from topiccheck import kernels, limits
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.models.assign import count_rows, word_starts
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run


def require_topics(n_topics: int, name: str) -> None:
    if not 1 <= n_topics <= limits.MAX_TOPICS:
        raise InputError(
            f"{name} has {n_topics:,} topics, and a model may have 1 to {limits.MAX_TOPICS:,}. "
            "A table needs a row for each document and a column for each topic."
        )


def run_of_state(tokens: Tokens, z: np.ndarray, alpha: np.ndarray, beta: float) -> Run:
    """One Gibbs state: (n_dk + alpha_k) / (n_d + sum of alpha), and likewise for words. z is uint16 [token]."""
    return Run(
        doc_topic=Distributions.from_counts(count_rows(tokens.starts, z, len(alpha)), alpha),
        topic_word=words_of_state(tokens, z, len(alpha), beta),
        assignments=z,
        alpha=alpha,
        beta=beta,
    )


def words_of_state(tokens: Tokens, z: np.ndarray, n_topics: int, beta: float) -> Distributions:
    by_word = word_starts(tokens)
    word_topic = count_rows(by_word, kernels.counts.to_word_order(tokens.words, by_word, z), n_topics)
    return Distributions.from_counts(word_topic.T.tocsr(), np.full(tokens.n_words, beta))


def scaled_rows(weights: np.ndarray | sparse.sparray, place: Callable[[int], str]) -> tuple[Distributions, np.ndarray]:
    """Rows scaled to sum to 1, and float64 [row] of what they summed to. A row of zeros stays so, and NaN is 0.

    place(row) names a row in a message.
    """
    matrix = sparse.csr_array(weights, dtype=float, copy=sparse.issparse(weights))
    matrix.data[np.isnan(matrix.data)] = 0
    if len(wrong := np.flatnonzero((matrix.data < 0) | (matrix.data > 1e100))):
        row = int(np.searchsorted(matrix.indptr, wrong[0], "right")) - 1
        raise InputError(f"{place(row)} holds {matrix.data[wrong[0]]:g}. Give shares, weights or counts of 0 or more.")
    matrix.eliminate_zeros()
    totals = matrix.sum(axis=1)
    matrix.data /= np.repeat(totals, np.diff(matrix.indptr))
    return Distributions.from_matrix(matrix), totals
