"""Windows of consecutive periods, over which the searches for events and episodes slide."""

import numpy as np

from topiccheck.checks.trends.scatter import Scatter


def window_sums(values: np.ndarray, starts: np.ndarray, width: int) -> np.ndarray:
    """Return [window, ...]: the sum of `width` rows of values[period, ...] from each start. Rows outside count as 0."""
    running = np.cumsum(np.insert(values, 0, 0, axis=0), axis=0)
    return running[np.clip(starts + width, 0, len(values))] - running[np.clip(starts, 0, len(values))]


def design_effects(scatter: Scatter, weights: np.ndarray, starts: np.ndarray, width: int) -> np.ndarray | float:
    """Return [window, topic]: the factor by which a window's variance grows if a unit has texts in several periods.

    weights[period] says how much each period counts in the window's mean.
    """
    if scatter.common is None:
        return 1.0
    pairs = scatter.common * np.sqrt(np.outer(weights, weights))
    shared = np.array([pairs[at : at + width, at : at + width].sum() for at in starts])
    return 1 + scatter.persistence * shared[:, None] / window_sums(weights, starts, width)[:, None]
