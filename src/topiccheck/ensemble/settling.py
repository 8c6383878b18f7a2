"""Whether runs are still improving."""

from collections.abc import Sequence

import numpy as np

from topiccheck.options import ITERATIONS


def mean_climb(traces: Sequence[np.ndarray]) -> tuple[float, float]:
    """The rise of a straight line through the last quarter of each trace: their mean, and its standard error."""
    climbs, errors = np.transpose([_climb(trace) for trace in traces])
    return climbs.mean(), np.sqrt((errors**2).sum()) / len(errors)


def _climb(trace: np.ndarray) -> tuple[float, float]:
    """The rise of a straight line through the last quarter of the trace, and its standard error.

    A fit that began on samples has a trace of its last sweeps only, and the line is not drawn beyond the points that
    it was fitted to. They cannot show whether the topics had time to form, so such a fit must have the usual length.
    """
    if len(trace) < 3:
        return np.inf, 0.0
    first, last = trace[[0, -1], 0]
    if first > last / 2 and last < ITERATIONS:
        return np.inf, 0.0
    late = trace[1:, 0] >= 0.75 * last  # never the first point, which may precede the priors' estimate
    if first > last / 2:  # the earlier points show only that the run is recovering from the changes to its priors
        late[: len(late) // 2] = False
    sweeps, values = trace[-max(3, int(late.sum())) :].T
    if np.ptp(values) == 0:
        return 0.0, 0.0
    (slope, _), covariance = np.polyfit(sweeps - sweeps.mean(), values, 1, cov=True)
    span = min(last / 4, np.ptp(sweeps) * len(sweeps) / (len(sweeps) - 1))
    return slope * span, np.sqrt(covariance[0, 0]) * span
