"""Mimno and Blei's posterior predictive check of one table of words by periods, as they published it."""

import numpy as np

from topiccheck import kernels
from topiccheck.checks.drift.counts import WordCounts

ROUNDING = 1e-10  # values of MI, or of Q / N, that are this close are equal


def word_information(table: WordCounts) -> np.ndarray:
    """float64 [row]: each word's terms of equation 2, in nats. Their sum is MI."""
    parts = _sum_cells(table, np.log(_over_expected(table)))
    return np.maximum(parts, 0) / table.sizes.sum()


def q_score(table: WordCounts) -> float:
    """Equation 3, as sum(N^2 / E) - N, which counts the empty cells without visiting them."""
    return max(float(_sum_cells(table, _over_expected(table)).sum() - table.sizes.sum()), 0.0)


def _over_expected(table: WordCounts) -> np.ndarray:
    """float64 [occupied cell]: N(w,t) / E(w,t)."""
    counts = table.counts
    ratio = np.repeat(table.sizes.sum() / table.totals, np.diff(counts.indptr))
    ratio *= counts.data
    ratio /= table.sizes[counts.indices]
    return ratio


def _sum_cells(table: WordCounts, values: np.ndarray) -> np.ndarray:
    """[row]: the sum of N(w,t) * values[occupied cell]."""
    return np.add.reduceat(values * table.counts.data, table.counts.indptr[:-1])


def draw_seeds(rng: np.random.Generator, n: int) -> np.ndarray:
    """uint64 [n]: a seed for each replication, so that it does not matter how they are batched."""
    return rng.bit_generator.random_raw(n)


def replicate_margins(totals: np.ndarray, sizes: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """float64 [2, replication]: MI and Q when words are redrawn by totals[word] to fill sizes[period]."""
    falling = np.sort(totals)[::-1].copy()  # frequent words side by side stay in the cache
    return kernels.replicate.replicate(falling, sizes, seeds)


def published_columns(table: WordCounts, replications: np.ndarray) -> dict[str, float]:
    """The paper's columns of drift.csv, given float64 [2, replication]."""
    columns = {}
    observed = {"mi": (word_information(table).sum(), 1), "q": (q_score(table), table.sizes.sum())}
    for (name, (value, scale)), replicated in zip(observed.items(), replications, strict=True):
        above = np.mean(replicated > value + ROUNDING * scale)
        columns[name] = value
        columns[f"{name}_rep_mean"] = replicated.mean()
        columns[f"{name}_rep_sd"] = replicated.std(ddof=1)
        # With one period or one word, every value is 0. None is above, but that is no evidence of drift.
        columns[f"{name}_p"] = above if min(table.counts.shape) > 1 else np.nan
    return columns
