"""How alike the topics of different runs are over the documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
import scipy
from scipy import sparse

from topiccheck import kernels
from topiccheck.models.distributions import Distributions

BLOCK_CELLS = 2**23
SPARSE_BELOW = 0.12  # the share of the topics that a document uses, below which a sparse product is the faster
NEIGHBOURS = 0.1  # the correlation from which two topics are joined in the graph


@dataclass(frozen=True)
class Pairs:
    """The moments over documents of several runs' shares, from which every comparison of their topics follows.

    The pooled topics are those of run 0, then those of run 1, and so on.
    """

    n_documents: int
    means: list[np.ndarray]  # [run][topic]
    spreads: list[np.ndarray]  # [run][topic]: standard deviations, infinite where a topic does not vary
    strips: list[np.ndarray]  # [run][topic, pooled topic from this run's first on]: covariances

    @classmethod
    def of(cls, shares: Sequence[Distributions], dtype: type = np.float32) -> "Pairs":
        n_documents, n_pooled = shares[0].shape[0], sum(part.shape[1] for part in shares)
        ones = np.ones(n_documents)
        means = [part.mean(ones) for part in shares]
        is_sparse = sum(part.observed.nnz for part in shares) < SPARSE_BELOW * n_documents * n_pooled
        strips = (_sparse_strips if is_sparse else _dense_strips)(shares, means, dtype)
        spreads = []
        for part, mean, strip in zip(shares, means, strips, strict=True):
            spread = np.sqrt(np.maximum(np.diag(strip), 0), dtype=float)
            # A topic without tokens still varies, with the documents' lengths alone. That is no agreement.
            empty = np.abs(ones @ part.observed) / n_documents < 1e-3 * np.abs(mean)
            spreads.append(np.where(empty | (spread <= 1e-6 * np.abs(mean)), np.inf, spread))
        return cls(n_documents, means, spreads, strips)

    @cached_property
    def offsets(self) -> list[int]:
        """[run + 1]: its first pooled topic."""
        return [0, *accumulate(map(len, self.means))]

    def covariance(self, a: int, b: int) -> np.ndarray:
        if a > b:
            return self.covariance(b, a).T
        return self.strips[a][:, self.offsets[b] - self.offsets[a] : self.offsets[b + 1] - self.offsets[a]]

    def correlation(self, a: int, b: int) -> np.ndarray:
        """[topic of a, topic of b]: Pearson's r over the documents, and 0 where either does not vary."""
        return np.clip(self.covariance(a, b) / np.outer(self.spreads[a], self.spreads[b]), -1, 1)

    def overlap(self, a: int, b: int) -> np.ndarray:
        """[topic of a, topic of b]: de Waal and Barnard's equation 2."""
        return self.n_documents * (self.covariance(a, b) + np.outer(self.means[a], self.means[b]))

    @cached_property
    def graph(self) -> sparse.csr_array:
        """float32 [pooled topic, pooled topic]: their correlation, where it is worth knowing."""
        rows, spreads = [], np.concatenate(self.spreads).astype(np.float32)
        for first, strip in zip(self.offsets, self.strips, strict=False):
            correlation = strip / np.outer(spreads[first : first + len(strip)], spreads[first:])
            row, column = np.nonzero(correlation >= NEIGHBOURS)
            rows.append(sparse.csr_array((correlation[row, column], (row, column + first)), (len(strip), len(spreads))))
        upper = sparse.vstack(rows, format="csr")
        return upper.maximum(upper.T)

    def adder(self, labels: np.ndarray, n_sums: int) -> sparse.csr_array:
        """[pooled topic, sum]: 1 where labels[pooled topic] names the sum, unless the topic does not vary."""
        return indicator(np.where(np.isfinite(np.concatenate(self.spreads)), labels, -1), n_sums)

    def with_sums(self, adder: sparse.csr_array) -> np.ndarray:
        """[pooled topic, sum]: the covariance of each topic with each sum of topics."""
        total = np.zeros(adder.shape, np.float32)
        for first, last, strip in zip(self.offsets, self.offsets[1:], self.strips, strict=False):
            for start in range(0, len(strip), 128):  # a few rows at a time, since SciPy copies them
                rows = slice(first + start, min(first + start + 128, last))
                total[rows] += strip[start : start + 128] @ adder[first:]
            if adder[first:last].nnz:
                used = np.unique(adder[first:last].indices)
                total[last:, used] += (adder[first:last][:, used].T @ strip)[:, last - first :].T
        return total


def indicator(labels: np.ndarray, n_labels: int) -> sparse.csr_array:
    """float32 [item, label]: 1 at each item's label, unless that is -1."""
    starts = np.concatenate([[0], np.cumsum(labels >= 0)]).astype(np.int32)
    entries = np.ones(starts[-1], np.float32), labels[labels >= 0].astype(np.int32), starts
    return sparse.csr_array(entries, shape=(len(labels), n_labels))


def to_correlation(covariance: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """From the variances on each side, which broadcast against it. 0 where either is 0."""
    scale = np.sqrt(np.maximum(left, 0, dtype=float) * np.maximum(right, 0, dtype=float))
    return np.clip(covariance / np.where(scale > 0, scale, np.inf), -1, 1)


def _dense_strips(shares: Sequence[Distributions], means: list[np.ndarray], dtype: type) -> list[np.ndarray]:
    n_documents, offsets = shares[0].shape[0], [0, *accumulate(map(len, means))]
    strips: list[np.ndarray] = [
        np.zeros((len(mean), offsets[-1] - first), dtype) for mean, first in zip(means, offsets, strict=False)
    ]
    step = min(4096, max(256, BLOCK_CELLS // offsets[-1]))
    for start in range(0, n_documents, step):
        rows = slice(start, start + step)
        block: np.ndarray = np.hstack(
            [part.dense(rows) - mean for part, mean in zip(shares, means, strict=True)], dtype=dtype
        )
        block[np.abs(block) < 1e-15] = 0  # products below float32's range are slow
        for first, strip in zip(offsets, strips, strict=False):
            strip += block[:, first : first + len(strip)].T @ block[:, first:]
    for strip in strips:
        strip /= n_documents
    return strips


def _sparse_strips(shares: Sequence[Distributions], means: list[np.ndarray], dtype: type) -> list[np.ndarray]:
    """Each run is S + w p', so the product of two is that of their sparse parts and three terms of rank one."""
    n_documents, weights = shares[0].shape[0], np.column_stack([part.row_weight for part in shares])
    pulls, squares = [part.observed.T @ weights for part in shares], weights.T @ weights
    rows = [(part.observed.indptr, part.observed.indices, part.observed.data) for part in shares]
    strips = []
    for a, left in enumerate(shares):
        blocks = []
        for b, right in list(enumerate(shares))[a:]:
            first = np.column_stack([pulls[a][:, b] + squares[a, b] * left.prior, left.prior, means[a]])
            product = first @ np.stack([right.prior, pulls[b][:, a], -n_documents * means[b]])
            kernels.gram.add_gram(rows[a], rows[b], product)
            blocks.append((product / n_documents).astype(dtype))
        strips.append(np.hstack(blocks))
    return strips


def compare_columns(a: Distributions, b: Distributions) -> tuple[np.ndarray, np.ndarray]:
    """Equation 2 and the correlation between each column of a and each of b."""
    pairs = Pairs.of([a, b], np.float64)
    return pairs.overlap(0, 1), pairs.correlation(0, 1)


def best_match(similarity: np.ndarray) -> np.ndarray:
    """[row]: its column in the one-to-one matching of the largest total (the Hungarian method), or -1."""
    rows, columns = scipy.optimize.linear_sum_assignment(similarity, maximize=True)
    match = np.full(len(similarity), -1)
    match[rows] = columns
    return match
