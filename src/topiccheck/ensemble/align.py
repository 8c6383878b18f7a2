"""How alike the topics of different runs are over the documents, and which of them belong together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from topiccheck.models.distributions import Distributions

BLOCK_CELLS = 2**23
STARTS, PASSES = 4, 20


@dataclass(frozen=True)
class Pairs:
    """The moments over documents of several runs' shares, from which every comparison of two runs follows."""

    n_documents: int
    means: list[np.ndarray]  # [run][topic]
    spreads: list[np.ndarray]  # [run][topic]: standard deviations, infinite where a topic does not vary
    covariances: dict[tuple[int, int], np.ndarray]  # [a <= b][topic of a, topic of b]

    @classmethod
    def of(cls, shares: Sequence[Distributions], pairs: Sequence[tuple[int, int]], dtype: type = np.float32) -> "Pairs":
        n_documents, sizes = shares[0].shape[0], [part.shape[1] for part in shares]
        ones = np.ones(n_documents)
        means, squares = [part.mean(ones) for part in shares], [np.zeros(size) for size in sizes]
        products: dict[tuple[int, int], np.ndarray] = {(a, b): np.zeros((sizes[a], sizes[b]), dtype) for a, b in pairs}
        step = min(4096, max(256, BLOCK_CELLS // sum(sizes)))
        for first in range(0, n_documents, step):
            blocks: list[np.ndarray] = []
            for part, mean, square in zip(shares, means, squares, strict=True):
                block = part.dense(slice(first, first + step))
                block -= mean
                square += np.einsum("dk,dk->k", block, block)
                block[np.abs(block) < 1e-15] = 0  # products below float32's range are slow
                blocks.append(block.astype(dtype, copy=False))
            for (a, b), product in products.items():
                product += blocks[a].T @ blocks[b]
        for product in products.values():
            product /= n_documents
        spreads = []
        for part, mean, square in zip(shares, means, squares, strict=True):
            spread = np.sqrt(square / n_documents)
            # A topic without tokens still varies, with the documents' lengths alone. That is no agreement.
            empty = np.abs(ones @ part.observed) / n_documents < 1e-3 * np.abs(mean)
            spreads.append(np.where(empty | (spread <= 1e-6 * np.abs(mean)), np.inf, spread))
        return cls(n_documents, means, spreads, products)

    def covariance(self, a: int, b: int) -> np.ndarray:
        return self.covariances[a, b] if a <= b else self.covariances[b, a].T

    def correlation(self, a: int, b: int) -> np.ndarray:
        """[topic of a, topic of b]: Pearson's r over the documents, and 0 where either does not vary."""
        return np.clip(self.covariance(a, b) / np.outer(self.spreads[a], self.spreads[b]), -1, 1)

    def overlap(self, a: int, b: int) -> np.ndarray:
        """[topic of a, topic of b]: de Waal and Barnard's equation 2."""
        return self.n_documents * (self.covariance(a, b) + np.outer(self.means[a], self.means[b]))


def compare_columns(a: Distributions, b: Distributions) -> tuple[np.ndarray, np.ndarray]:
    """Equation 2 and the correlation between each column of a and each of b."""
    pairs = Pairs.of([a, b], [(0, 1)], np.float64)
    return pairs.overlap(0, 1), pairs.correlation(0, 1)


def best_match(similarity: np.ndarray) -> np.ndarray:
    """[row]: its column in the one-to-one matching of the largest total (the Hungarian method), or -1."""
    rows, columns = linear_sum_assignment(similarity, maximize=True)
    match = np.full(len(similarity), -1)
    match[rows] = columns
    return match


def align_to_first(pairs: Pairs) -> np.ndarray:
    """[run, topic of run 0]: each run's matching topic, or -1."""
    others = [best_match(pairs.correlation(0, run)) for run in range(1, len(pairs.means))]
    return np.stack([np.arange(len(pairs.means[0])), *others])


def align_together(pairs: Pairs) -> np.ndarray:
    """[run, topic]: an order of each run's topics under which they correlate best with the other runs'.

    Each run in turn is matched to the average of the others, until none changes. The best of a few starts wins.
    """
    starts = range(min(STARTS, len(pairs.means)))
    return max((_settle(pairs, start) for start in starts), key=lambda found: found[0])[1]


def _settle(pairs: Pairs, start: int) -> tuple[float, np.ndarray]:
    """The matches reached from this run's order, and the sum of their correlations with the averages."""
    runs, topics = range(len(pairs.means)), np.arange(len(pairs.means[0]))
    matches = np.stack([topics if run == start else best_match(pairs.correlation(start, run)) for run in runs])
    # [topic]: the variance of the sum of its versions in all runs
    variance = sum(pairs.covariance(a, b)[matches[a], matches[b]].astype(float) for a in runs for b in runs)
    for _ in range(PASSES):
        before, total = matches.copy(), 0.0
        for run in runs:
            with_others = sum(pairs.covariance(o, run)[matches[o]].astype(float) for o in runs if o != run)
            adds = 2 * with_others + np.diag(pairs.covariance(run, run))  # [topic, run's topic]: to the variance
            of_others = variance - adds[topics, matches[run]]
            spread = np.sqrt(np.where(of_others > 1e-9 * np.abs(variance).max(), of_others, np.inf))
            correlation = with_others / np.outer(spread, pairs.spreads[run])
            matches[run] = best_match(correlation)
            variance = of_others + adds[topics, matches[run]]
            total += correlation[topics, matches[run]].sum()
        if np.array_equal(before, matches):
            break
    return total, matches
