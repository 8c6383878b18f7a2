"""LDA's collapsed likelihood, and the priors that maximise it by Minka's fixed point.

Both rest on log Gamma(n + a) - log Gamma(a) = sum over i < n of log(a + i). So a table of counts matters only
through its survivors: how many of its cells exceed 0, 1, 2 and so on.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import digamma, gammaln

from topiccheck.corpus.types import Tokens
from topiccheck.kernels.counts import count_survivors

LOWEST, HIGHEST = 1e-6, 1e4  # a prior stays in this range, so that a dead topic keeps a weight that float32 can hold
STEPS, TOLERANCE = 200, 1e-3


@dataclass(frozen=True)
class Tally:
    """The sufficient statistics of one Gibbs state."""

    topic: np.ndarray  # with level and documents: how many documents use the topic more than `level` times
    level: np.ndarray
    documents: np.ndarray
    longer: np.ndarray  # [n]: documents with more than n tokens
    cells: np.ndarray  # [n]: pairs of word and topic with more than n tokens
    totals: np.ndarray  # [topic]: its tokens
    n_words: int

    @classmethod
    def of(cls, tokens: Tokens, z: np.ndarray, word_counts: csr_array) -> "Tally":
        """word_counts is n_wk [word, topic]."""
        totals = word_counts.sum(axis=0)
        longer = _survivors(tokens.lengths)
        room = np.minimum(totals, len(longer))
        offsets = np.cumsum(room) - room
        survivors = count_survivors(tokens.starts, z, offsets, room.sum())
        found = np.flatnonzero(survivors)
        topic = np.searchsorted(offsets, found, side="right") - 1
        return cls(
            topic,
            found - offsets[topic],
            survivors[found],
            longer,
            _survivors(word_counts.data),
            totals,
            tokens.n_words,
        )

    def log_likelihood(self, alpha: np.ndarray, beta: float) -> float:
        """log p(words, topics | alpha, beta), per token."""
        v_beta = self.n_words * beta
        topics = (self.documents * np.log(alpha[self.topic] + self.level)).sum()
        topics -= (self.longer * np.log(alpha.sum() + np.arange(len(self.longer)))).sum()
        words = (self.cells * np.log(beta + np.arange(len(self.cells)))).sum()
        words -= (gammaln(self.totals + v_beta) - gammaln(v_beta)).sum()
        return float((topics + words) / self.totals.sum())

    def best_alpha(self, alpha: np.ndarray) -> np.ndarray:
        levels = np.arange(len(self.longer))
        for _ in range(STEPS):
            gain = np.bincount(self.topic, self.documents / (alpha[self.topic] + self.level), len(alpha))
            previous, alpha = (
                alpha,
                np.clip(alpha * gain / (self.longer / (alpha.sum() + levels)).sum(), LOWEST, HIGHEST),
            )
            if np.abs(alpha / previous - 1).max() < TOLERANCE:
                break
        return alpha

    def best_beta(self, beta: float) -> float:
        levels = np.arange(len(self.cells))
        for _ in range(STEPS):
            v_beta = self.n_words * beta
            loss = self.n_words * (digamma(self.totals + v_beta) - digamma(v_beta)).sum()
            previous, beta = beta, min(max(beta * (self.cells / (beta + levels)).sum() / loss, LOWEST), HIGHEST)
            if abs(beta / previous - 1) < TOLERANCE:
                break
        return float(beta)


def _survivors(counts: np.ndarray) -> np.ndarray:
    return np.cumsum(np.bincount(counts)[:0:-1])[::-1]
