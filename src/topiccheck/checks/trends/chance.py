"""Tests of whether a topic's share differs between periods by more than the scatter of its units explains."""

import numpy as np
from scipy import special

from topiccheck.checks.trends.scatter import Scatter
from topiccheck.checks.trends.units import UnitCounts

QUANTILE = 0.975  # for a 95% interval
UNITS_FOR_TEST = 10
ENOUGH_UNITS = 4  # a period with this many units beyond its first counts fully toward the dispersion
USERS_FOR_TEST = 3.0  # effective units that use the topic
OWN_PART = 0.25  # where a period varies more than all periods imply, this fraction of the excess counts
ROUNDING = 1e-6  # of a share: units keep their counts in single precision


def testable(units: UnitCounts) -> np.ndarray:
    """Return bool [topic]: whether there are enough units and periods, and enough units use the topic."""
    enough = len(np.unique(units.whole)) >= UNITS_FOR_TEST and np.count_nonzero(units.per_period) > 1
    return enough & (units.tally().sum(axis=0) ** 2 > USERS_FOR_TEST * units.tally(squared=True).sum(axis=0))


def false_discovery_rates(p_values: np.ndarray) -> np.ndarray:
    """Return Benjamini and Hochberg's adjusted p-values, skipping NaN. scipy.stats is too slow to import for this."""
    rates, count = p_values.copy(), np.count_nonzero(~np.isnan(p_values))
    falling = np.argsort(p_values)[:count][::-1]
    rates[falling] = np.minimum.accumulate(p_values[falling] * (count / np.arange(count, 0, -1))).clip(0, 1)
    return rates


def any_difference(scatter: Scatter, support: np.ndarray | float) -> np.ndarray:
    """[topic]: the p-value of a quasi-binomial analysis of deviance, which needs some period with several units.

    The deviance is the mutual information, but with each period counted by its precision and not by its tokens. For
    skewed shares it keeps its level where a sum of squares does not. Only support[topic] of it counts.
    """
    mean, n_periods, left = _mean(scatter), len(scatter.spread), scatter.units.sum() - len(scatter.spread)
    implied = np.outer(scatter.spread, _dispersion(scatter, scatter.within.sum(axis=0) / max(left, 1)))
    own = scatter.own / np.maximum(scatter.share / mean, 1)  # the deviance already expects more of a higher share
    variance = implied + OWN_PART * np.maximum(own - implied, 0)
    divergence = special.rel_entr(scatter.share, mean) + special.rel_entr(1 - scatter.share, 1 - mean)
    deviance = (2 * np.where(np.abs(scatter.share - mean) > ROUNDING * mean, divergence, 0) / variance).sum(axis=0)
    expected, freedom = np.full((2, len(mean)), n_periods - 1.0)
    if scatter.common is not None:
        expected, freedom = _moments(scatter, _contrasts(scatter, n_periods - 1))
    ratio = np.maximum(deviance, 0) * mean * (1 - mean) * support / expected
    return special.fdtrc(freedom, np.maximum(scatter.freedom * left / (scatter.units.sum() - 1), 1), ratio)


def gradual_change(scatter: Scatter, n_shapes: int, support: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """[topic]: the p-value of an F test of the slowest shapes, and the sign of the first, which is a steady rise."""
    n_periods, mean = len(scatter.spread), _mean(scatter)
    contrasts = _contrasts(scatter, min(n_shapes, n_periods - 1))
    deviations = (scatter.share - mean) / np.sqrt(scatter.spread)[:, None]
    shapes = contrasts.T @ deviations
    explained, (expected, freedom) = (shapes**2).sum(axis=0), _moments(scatter, contrasts)
    residual = scatter.within.sum(axis=0) + np.maximum((deviations**2).sum(axis=0) - explained, 0)
    left = scatter.units.sum() - _moments(scatter, _level(scatter)[:, None])[0] - expected
    variance = _dispersion(scatter, residual / np.maximum(left, 1))
    residual_freedom = np.maximum(scatter.freedom - freedom, 1)
    return special.fdtrc(freedom, residual_freedom, explained * support / expected / variance), np.sign(shapes[0])


def _dispersion(scatter: Scatter, pooled: np.ndarray) -> np.ndarray:
    """[topic]: the variance of a long unit. It is `pooled`, unless the units that weigh most in the shares vary more.

    They do where long units treat a topic more than short ones, as long days in a parliament do a great question.
    """
    shown, weights = own_dispersions(scatter)
    return np.maximum(pooled, shown.sum(axis=0) / max(weights.sum(), 1)) + (ROUNDING * _mean(scatter)) ** 2


def own_dispersions(scatter: Scatter) -> tuple[np.ndarray, np.ndarray]:
    """Return each period's own estimate of the dispersion times its weight [period, topic], and those weights."""
    weights = np.minimum(scatter.units - 1, ENOUGH_UNITS)[:, None]
    return weights * scatter.own / scatter.spread[:, None], weights


def _mean(scatter: Scatter) -> np.ndarray:
    return np.clip(np.average(scatter.share, axis=0, weights=1 / scatter.spread), 1e-12, 1 - 1e-12)


def _level(scatter: Scatter) -> np.ndarray:
    """[period]: the intercept's column of the weighted design, scaled to length 1."""
    return np.sqrt(1 / scatter.spread / (1 / scatter.spread).sum())


def _contrasts(scatter: Scatter, count: int) -> np.ndarray:
    """[period, contrast]: orthonormal cosines of the cumulative precision, which limits a lone date's leverage."""
    level = _level(scatter)
    cosines = np.cos(np.pi * np.outer(np.cumsum(level**2) - level**2 / 2, np.arange(count + 1)))
    orthogonal, triangle = np.linalg.qr(level[:, None] * cosines)
    return (orthogonal * np.where(np.diag(triangle) < 0, 1, -1))[:, 1:]


def _moments(scatter: Scatter, contrasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[topic]: the mean of these contrasts' sum of squares, and Greenhouse and Geisser's degrees of freedom."""
    count, persistence = contrasts.shape[1], scatter.persistence
    common = np.zeros((1, 1)) if scatter.common is None else contrasts.T @ scatter.common @ contrasts
    mean = count + persistence * np.trace(common)
    return mean, mean**2 / (count + 2 * persistence * np.trace(common) + persistence**2 * (common**2).sum())
