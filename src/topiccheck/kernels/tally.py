"""Sums over the units of each period, for bands and for permutations of whole units."""

import numpy as np

from topiccheck.kernels.compiler import compiled


@compiled
def tally(
    indptr: np.ndarray,
    topics: np.ndarray,
    counts: np.ndarray,
    order: np.ndarray,
    periods: np.ndarray,
    scales: np.ndarray,
    squared: bool,
    sums: np.ndarray,
) -> None:
    """Add row order[i] of a CSR matrix [unit, topic], or its squares, times scales[i], to sums[periods[i]]."""
    for i in range(len(order)):
        unit, scale, row = order[i], scales[i], sums[periods[i]]
        for entry in range(indptr[unit], indptr[unit + 1]):
            count = np.float64(counts[entry])
            row[topics[entry]] += scale * (count * count if squared else count)
