"""What is added to a smooth curve and its band: the doubt between runs, and the episodes that it was fitted without."""

import numpy as np
from scipy import special

from topiccheck.checks.trends.chance import QUANTILE
from topiccheck.checks.trends.events import Events, window_level
from topiccheck.checks.trends.scatter import Scatter
from topiccheck.checks.trends.trace import between_runs


def with_runs(share: np.ndarray, low: np.ndarray, high: np.ndarray, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the band from `low` to `high`, widened on each side as far as runs[run, ...] scatter on that side.

    A few runs that give a topic far more, by merging it with another, make the runs' variance large. They are no reason
    to think that it may be far less. So a side reaches no further than its outermost run suggests. Distances are taken
    between square roots, where shares near 0 scatter about as much as others.
    """
    count = np.count_nonzero(~np.isnan(runs), axis=0)
    centre, roots, critical = np.sqrt(share), np.sqrt(np.maximum(runs, 0)), special.ndtri(QUANTILE)
    reach = critical * np.sqrt(between_runs(roots))
    # Blom's rule says how many standard deviations out the outermost of so many normal values lies.
    outermost = special.ndtri((np.maximum(count, 2) - 0.375) / (np.maximum(count, 2) + 0.25))
    down, up = (
        np.minimum(reach, np.nan_to_num(side * (roots - centre)).max(axis=0, initial=0) * critical / outermost)
        for side in (-1, 1)
    )
    lowest = np.maximum(centre - np.hypot(centre - np.sqrt(low), down), 0)
    return np.minimum(lowest**2, low), np.maximum((centre + np.hypot(np.sqrt(high) - centre, up)) ** 2, high)


def follow_episodes(
    curves: np.ndarray, number: np.ndarray, events: Events, shares: np.ndarray, scatter: Scatter
) -> np.ndarray:
    """Lift the curves to the mean share of each event of several periods. Return bool [topic]: it had such an event.

    curves is [5 + run, shown, topic] as `curves._smooth` gives it, and number[shown, topic] says which event each shown
    period is in. shares is [1 + run, period, topic]. An event at an end is not followed, since the curve's ends are
    what `change` compares.
    """
    followed = np.zeros(number.shape[1], bool)
    for event in range(1, events.number.max(initial=0) + 1):
        inside, shown = events.number == event, number == event
        own, variance, n_units = window_level(scatter, inside)
        weights = inside / scatter.spread[:, None]
        level, *runs = (weights * shares).sum(axis=1) / np.maximum(weights.sum(axis=0), 1e-300)
        reach = special.stdtrit(np.maximum(n_units - 1, 1), QUANTILE) * np.sqrt(variance) / np.maximum(own, 1e-12)
        low, high = level * np.exp(-reach.clip(max=20)), np.maximum(level, own) * np.exp(reach.clip(max=20))
        lifted = np.clip([level, low, high, *with_runs(level, low, high, np.array(runs)), *runs], 0, 1)
        wanted = (inside.sum(axis=0) > 1) & ~shown[[0, -1]].any(axis=0) & (level > (shown * curves[0]).max(axis=0))
        np.copyto(curves, lifted[:, None], where=shown & wanted)
        followed |= wanted
    return followed
