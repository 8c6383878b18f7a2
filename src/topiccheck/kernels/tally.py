"""Sums over the units of each period, for bands and for permutations of whole units."""

import numpy as np

from topiccheck.kernels.compiler import compiled


@compiled
def tally(
    indptr: np.ndarray,
    topics: np.ndarray,
    counts: np.ndarray,
    sizes: np.ndarray,
    order: np.ndarray,
    periods: np.ndarray,
    scales: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Put unit order[i] in periods[i], and add x, c x² and c x w to sums[period, topic].

    x is the unit's count of the topic (a CSR matrix), w is sizes[unit] and c is scales[i].
    """
    for i in range(len(order)):
        unit, scale = order[i], scales[i]
        scaled_size = scale * sizes[unit]
        row = sums[periods[i]]
        for entry in range(indptr[unit], indptr[unit + 1]):
            topic, count = topics[entry], np.float64(counts[entry])
            row[topic, 0] += count
            row[topic, 1] += scale * count * count
            row[topic, 2] += scaled_size * count
