"""Sums over the documents or units of each period."""

import numpy as np

from topiccheck.kernels.compiler import compiled


@compiled
def tally(
    indptr: np.ndarray,
    topics: np.ndarray,
    counts: np.ndarray,
    periods: np.ndarray,
    scales: np.ndarray,
    squared: bool,
    sums: np.ndarray,
) -> None:
    """Add each row of a CSR matrix [unit, topic], or its squares, times scales[unit], to sums[periods[unit]].

    A row of period -1 is left out.
    """
    for unit in range(len(periods)):
        if periods[unit] < 0:
            continue
        scale, row = scales[unit], sums[periods[unit]]
        for entry in range(np.uint64(indptr[unit]), np.uint64(indptr[unit + 1])):  # unsigned: no test for wrap-around
            count = np.float64(counts[entry])
            row[np.uint32(topics[entry])] += scale * (count * count if squared else count)
