"""Choosing the few items of a sparse graph that best stand for all of them."""

import numpy as np

from topiccheck.kernels.compiler import compiled

PASSES = 3


@compiled
def choose_medoids(starts: np.ndarray, neighbours: np.ndarray, gains: np.ndarray, n_medoids: int) -> np.ndarray:
    """int64 [medoid]: the items that maximise the sum over all items of the largest gain from a medoid.

    The graph is a symmetric CSR matrix of whole numbers. Each medoid in turn is chosen greedily, given the others.
    """
    n_items = len(starts) - 1
    medoids, chosen = np.full(n_medoids, -1), np.zeros(n_items, np.bool_)
    covered, worth = np.zeros(n_items, np.int64), np.zeros(n_items, np.int64)
    for item in range(n_items):
        worth[item] = gains[starts[item] : starts[item + 1]].sum()

    def toggle(medoid: int) -> None:
        chosen[medoid] = not chosen[medoid]
        for item in neighbours[starts[medoid] : starts[medoid + 1]]:
            old, new = covered[item], 0
            for entry in range(starts[item], starts[item + 1]):
                new = max(new, gains[entry] * chosen[neighbours[entry]])
            if new != old:
                covered[item] = new
                for entry in range(starts[item], starts[item + 1]):
                    worth[neighbours[entry]] += max(gains[entry] - new, 0) - max(gains[entry] - old, 0)

    for turn in range(PASSES * n_medoids):
        slot, best = turn % n_medoids, -1
        if medoids[slot] >= 0:
            toggle(medoids[slot])
        for item in range(n_items):
            if not chosen[item] and (best < 0 or worth[item] > worth[best]):
                best = item
        medoids[slot] = best
        toggle(best)
    return medoids
