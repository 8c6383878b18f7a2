"""The one test of change over time, and in a word what a topic's curve does."""

import numpy as np
import pandas as pd

from topiccheck.checks.trends.chance import any_difference, false_discovery_rates, gradual_change, testable
from topiccheck.checks.trends.events import Events
from topiccheck.checks.trends.scatter import Scatter, measure_scatter
from topiccheck.checks.trends.units import UnitCounts

SLOW_SHAPES = 4
STRETCH_UNITS = 5
WEIGHTS = (0.35, 0.25, 0.2)  # the parts of the error rate for a steady change, slow shapes and any difference
LEAST_LEG = 1 / 3  # of the curve's range: a smaller rise or fall is not named
LEVEL_SWING, LEVEL_PEAK = 0.3, 2.5  # the most that a "level" topic's range and peak may be, in multiples of its mean
NAMES = {(1,): "rises", (-1,): "falls", (1, -1): "rises then falls", (-1, 1): "falls then rises"}
LASTING = (*NAMES.values(), "varies")


def directions(
    units: UnitCounts,
    scatter: Scatter,
    events: Events,
    curves: np.ndarray,
    sign: np.ndarray,
    highest: np.ndarray,
    support: np.ndarray | float,
    threshold: float,
) -> pd.DataFrame:
    """A row per topic: direction, curve_p and curve_fdr.

    `curves` is the smooth curve and its band, [3, period, topic], and highest[topic] its highest period's share.
    sign[topic] is that of the change from end to end, or 0 where its interval holds zero. No word contradicts it.
    Lasting changes and events each have their own false discovery rate, so one kind never helps the other to pass.
    """
    tested = testable(units)
    tests, signs = np.ones((len(WEIGHTS), len(tested))), np.zeros(len(tested))
    if tested.any():
        tests, signs = _lasting_change(units, scatter, events, support)
    lasting = np.where(tested, np.minimum(tests.min(axis=0), 1), np.nan)
    lasting_fdr, has_event = false_discovery_rates(lasting), events.number.any(axis=0)
    known = tested | has_event
    p_value = np.where(known, np.fmin(lasting, events.p_value), np.nan)
    fdr = np.where(known, np.fmin(lasting_fdr, false_discovery_rates(events.p_value)), np.nan)
    mean = np.average(scatter.share, axis=0, weights=scatter.tokens)
    swings = (np.ptp(curves[0], axis=0) > LEVEL_SWING * mean) | (highest > LEVEL_PEAK * mean) | (sign != 0)
    above = ((events.number == 1) * (scatter.share - mean)).sum(axis=0) > 0
    words = np.select([has_event & above, has_event, ~tested, swings], ["spikes", "dips", "", "unclear"], "level")
    words = words.astype(object)
    for topic in np.flatnonzero(lasting_fdr <= threshold):
        curve = curves[0, :, topic]
        change, found = curve[-1] - curve[0], legs(*curves[..., topic])
        if tests[0, topic] <= threshold and signs[topic] * change > (1 - LEAST_LEG) * np.ptp(curve):
            found = (int(signs[topic]),)  # from near one extreme to near the other, whatever lies between
        contradicted = len(found) == 1 and (found[0] != sign[topic] or abs(change) < LEAST_LEG * np.ptp(curve))
        words[topic] = "varies" if contradicted else NAMES.get(found, "varies")
    return pd.DataFrame({"direction": pd.array(words, "str"), "curve_p": p_value, "curve_fdr": fdr})


def _lasting_change(
    units: UnitCounts, scatter: Scatter, events: Events, support: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """Return each test's p-value divided by its weight [test, topic], and the sign of each topic's steady change.

    The tests leave out the events. They must also pass without the next most outlying window of periods.
    """
    stretch, tests = _thin_periods_joined(units), np.ones((2, len(WEIGHTS), len(events.p_value)))
    joined = units.joined(stretch)
    wide = measure_scatter(joined) if 1 < np.count_nonzero(joined.per_period) < len(joined.sizes) else None
    members = np.unique(stretch[units.per_period > 0])[:, None] == stretch[units.per_period > 0]
    for p_values, left_out in zip(tests, (events.outlying, events.apart), strict=True):
        p_values[0], signs = gradual_change(scatter.levelled(left_out), 1, support)
        p_values[1] = gradual_change(scatter.levelled(left_out), SLOW_SHAPES, support)[0]
        if wide is not None:
            p_values[2] = any_difference(wide.levelled(members @ left_out), support)
    return tests.max(axis=0) / np.array(WEIGHTS)[:, None], signs


def _thin_periods_joined(units: UnitCounts) -> np.ndarray:
    """[period]: its stretch, where periods are joined until each has a few units and so a variance of its own."""
    stretch = np.zeros(units.n_periods, np.int64)
    current = held = 0
    left = len(units.sizes)
    for period, count in enumerate(units.per_period):
        if min(held, left) >= STRETCH_UNITS:
            current, held = current + 1, 0
        stretch[period] = current
        held, left = held + count, left - count
    return stretch


def legs(smooth: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[int, ...]:
    """Return the curve's rises (1) and falls (-1) in order. Each must be large, and exceed its standard error."""
    found: list[int] = []
    least, lowest, highest = LEAST_LEG * np.ptp(smooth), 0, 0
    for now, share in enumerate(smooth):
        lowest, highest = now if share < smooth[lowest] else lowest, now if share > smooth[highest] else highest
        for sign, top, bottom in ((1, now, lowest), (-1, highest, now)):
            doubt = np.hypot(smooth[top] - low[top], high[bottom] - smooth[bottom]) / 2
            if found[-1:] != [sign] and smooth[top] - smooth[bottom] > np.maximum(least, doubt):
                found.append(sign)
                lowest = highest = now
                break
    return tuple(found)
