"""In a word, what a topic's curve does: it rises, falls, does both, varies or stays level, or that is unclear."""

import numpy as np
import pandas as pd

from topiccheck.checks.trends.chance import any_difference, false_discovery_rates, gradual_change, sharp_peak, testable
from topiccheck.checks.trends.movement import join_thin_periods
from topiccheck.checks.trends.scatter import Scatter, measure_scatter
from topiccheck.checks.trends.smoothing import Smooth
from topiccheck.checks.trends.units import UnitCounts

SLOW_SHAPES = 4
WEIGHTS = (0.4, 0.3, 0.2, 0.1)  # the parts of the error rate: a steady change, slow shapes, any difference, one peak
LEAST_LEG = 1 / 3  # of the curve's range: a smaller rise or fall is not named
LEVEL_SWING, LEVEL_PEAK = 0.5, 2.5  # in mean shares: the most that a level topic's curve ranges, and its highest period
NAMES = {(1,): "rises", (-1,): "falls", (1, -1): "rises then falls", (-1, 1): "falls then rises"}
LASTING = (*NAMES.values(), "varies")


def directions(
    units: UnitCounts,
    scatter: Scatter,
    smooth: Smooth,
    peaks: tuple[np.ndarray, np.ndarray],
    support: np.ndarray | float,
    threshold: float,
) -> pd.DataFrame:
    """A row per topic: direction, curve_p and curve_fdr. `peaks` is each topic's top period and its share."""
    tested = testable(units)
    tests, signs = np.ones((len(WEIGHTS), len(tested))), np.zeros(len(tested))
    if tested.any():
        tests[0], signs = gradual_change(scatter, 1, support)
        tests[1] = gradual_change(scatter, SLOW_SHAPES, support)[0]
        if 1 < np.count_nonzero((stretches := join_thin_periods(units)).per_period) < len(stretches.sizes):
            tests[2] = any_difference(measure_scatter(stretches), support)
        tests[3] = sharp_peak(scatter, support)
    tests /= np.array(WEIGHTS)[:, None]
    p_value = np.where(tested, np.minimum(tests.min(axis=0), 1), np.nan)
    fdr = false_discovery_rates(p_value)
    mean = np.average(scatter.share, axis=0, weights=scatter.tokens)
    swings = (np.ptp(smooth.share, axis=0) > LEVEL_SWING * mean) | (peaks[1] > LEVEL_PEAK * mean)
    words = np.where(tested, np.where(swings, "unclear", "level"), "").astype(object)
    for topic in np.flatnonzero(fdr <= threshold):
        curves, peak = np.array([smooth.share[:, topic], smooth.low[:, topic], smooth.high[:, topic]]), peaks[0][topic]
        curve = curves[0]
        if tests[3, topic] <= threshold and peaks[1][topic] - curve.max() > np.ptp(curve):
            curves[:, peak] = peaks[1][topic]  # too sharp for the spline, and the larger part of what happens
        change, found = curve[-1] - curve[0], legs(*curves)
        if tests[0, topic] <= threshold and signs[topic] * change > (1 - LEAST_LEG) * np.ptp(curve):
            found = (int(signs[topic]),)  # from near one extreme to near the other, whatever lies between
        contradicted = len(found) == 1 and found[0] * change < LEAST_LEG * np.ptp(curve)
        words[topic] = "varies" if contradicted else NAMES.get(found, "varies")
    return pd.DataFrame({"direction": pd.array(words, "str"), "curve_p": p_value, "curve_fdr": fdr})


def legs(smooth: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[int, ...]:
    """1 for each rise and -1 for each fall that is large beside the whole curve, and over a standard error."""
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
