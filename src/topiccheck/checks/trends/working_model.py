"""The model that scales a regression's clustered errors, and gives their distribution.

Each unit has an effect of its own, with variance 1, and a cell of n tokens adds noise with variance `noise` / n.
"""

import numpy as np

from topiccheck.checks.trends.ratio import Ratio

LEADING_UNITS = 100  # those that weigh most on an estimate. The others' scores are taken as independent and unbiased.
ALONE = 1e-9  # a unit whose leverage is this close to 1 decides an estimate by itself


class WorkingModel:
    """An estimate is a [direction] vector times the shares' projection on the regression's basis."""

    def __init__(
        self, basis: np.ndarray, loadings: np.ndarray, unit: np.ndarray, sizes: np.ndarray, noise: np.ndarray
    ) -> None:
        """basis and loadings are [cell, direction]. The rest are [cell], and noise is each one's variance."""
        self.basis, self.loadings, self.unit, self.sizes, self.noise = basis, loadings, unit, sizes, noise
        self.starts = np.flatnonzero(np.diff(unit, prepend=-1))
        weighted = basis * sizes[:, None]
        self.totals = np.add.reduceat(weighted, self.starts)  # [unit, direction]
        self.covariance = self.totals.T @ self.totals + (weighted.T * noise) @ weighted  # of the projection

    def calibrate(self, direction: np.ndarray) -> tuple[float, Ratio | None]:
        """The factor that makes the estimate's variance unbiased, and its distribution over its error."""
        loading = self.loadings @ direction
        own = self._variances(loading)
        leading = _largest(own, LEADING_UNITS)
        cells = np.flatnonzero(leading[self.unit])
        starts = np.flatnonzero(np.diff(self.unit[cells], prepend=-1))
        parts = loading[cells, None] * self.basis[cells]
        fitted = np.add.reduceat(parts, starts)  # [leading unit, direction], as are the covariances below
        with_fit = np.add.reduceat(loading[cells], starts)[:, None] * self.totals[leading]
        with_fit += np.add.reduceat(parts * (self.noise[cells] * self.sizes[cells])[:, None], starts)
        left = with_fit - fitted @ self.covariance
        scores = np.diag(own[leading]) - fitted @ with_fit.T - left @ fitted.T
        others = self._variances(self.sizes * (self.basis @ direction))[~leading]
        variance, expected = direction @ self.covariance @ direction, np.trace(scores) + others.sum()
        if expected <= ALONE * variance:
            return np.nan, None
        return variance / expected, Ratio.of(scores, left @ direction / np.sqrt(variance), others)

    def freedom(self, directions: np.ndarray) -> float:
        """Satterthwaite's degrees of freedom, for the sum of the variances of several [estimate, direction]."""
        parts = sum(self._variances(self.loadings @ direction) for direction in directions)
        return max(1, np.sum(parts) ** 2 / np.sum(parts**2) * (1 - len(self.covariance) / len(self.sizes)))

    def _variances(self, factors: np.ndarray) -> np.ndarray:
        """[unit]: that of the sum of its cells' shares times factors[cell]."""
        return np.bincount(self.unit, factors) ** 2 + np.bincount(self.unit, factors**2 * self.noise)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """bool [value]. Of equal values, the first are taken."""
    least = np.partition(values, -count)[-count] if len(values) > count else -np.inf
    chosen = values > least
    chosen[np.flatnonzero(values == least)[: count - chosen.sum()]] = True
    return chosen
