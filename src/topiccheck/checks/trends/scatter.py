"""How much units differ in their shares, and so how far a period's share strays by chance.

A unit of n tokens has a variance proportional to 1 + noise / n. A period's share weighs its units by their tokens, so
a few long units make it less certain than their number suggests. The parts of one whole in different periods, such as
a country's speeches, have a part of that variance in common.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from topiccheck.checks.trends.units import UnitCounts

MAX_STRETCHES = 400  # more periods than this are joined before their covariance is held as a matrix
MAX_PERSISTENCE = 0.97


@dataclass(frozen=True)
class Scatter:
    """Over the periods that have units."""

    share: np.ndarray  # [period, topic]
    tokens: np.ndarray  # [period]
    spread: np.ndarray  # [period]: the variance of its share, where that of a long unit is 1
    own: np.ndarray  # [period, topic]: that variance as the period's own units show it, 0 for a single unit
    within: np.ndarray  # [period, topic]: its units' squared deviations from each other, each scaled to a long unit's
    units: np.ndarray  # [period]
    total: np.ndarray  # [topic]: the variance of a long unit around the mean of all periods
    common: np.ndarray | None  # [period, period]: their shares' correlation at a persistence of 1. Its diagonal is 0.
    persistence: np.ndarray  # [topic]: the correlation between two long parts of one whole
    freedom: np.ndarray  # [topic]: of `total`, from the wholes less one to the units less one
    wholes: int

    def levelled(self, cells: np.ndarray) -> "Scatter":
        """With the shares where cells[period, topic] is true set to the mean of the topic's other periods."""
        weights = ~cells / self.spread[:, None]
        mean = (weights * self.share).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-300)
        scale = np.where(cells, np.minimum(mean / np.maximum(self.share, 1e-100), 1) ** 2, 1)
        return replace(self, share=np.where(cells, mean, self.share), own=scale * self.own, within=scale * self.within)

    def part(self, periods: np.ndarray, topics: np.ndarray) -> "Scatter":
        """Of the periods and topics where these are true."""
        share, own, within = (one[periods][:, topics] for one in (self.share, self.own, self.within))
        tokens, spread, units = (one[periods] for one in (self.tokens, self.spread, self.units))
        total, persistence, freedom = (one[topics] for one in (self.total, self.persistence, self.freedom))
        common = None if self.common is None else self.common[periods][:, periods]
        return Scatter(share, tokens, spread, own, within, units, total, common, persistence, freedom, self.wholes)


def in_stretches(units: UnitCounts) -> UnitCounts:
    return units.joined(stretch_of(units.n_periods)) if units.n_periods > MAX_STRETCHES else units


def stretch_of(n_periods: int) -> np.ndarray:
    return np.arange(n_periods) * min(n_periods, MAX_STRETCHES) // n_periods


def noisy_size(distance: np.ndarray, sizes: np.ndarray) -> float:
    """The length at which being short doubles a unit's variance, by quasi-likelihood over all topics.

    distance[unit] is the chi-square distance of its shares from the mean.
    """
    sizes, size, count = np.unique(sizes, return_inverse=True, return_counts=True)
    distance = np.bincount(size, distance) + 1e-300
    if len(sizes) == 1:
        return 0.0
    grid = np.append(0, np.geomspace(sizes[0] / 16, sizes[-1] * 16, 64))
    shapes = (1 + noise / sizes for noise in grid)
    return float(
        grid[np.argmin([count @ np.log(shape) + count.sum() * np.log(distance @ (1 / shape)) for shape in shapes])]
    )


def unit_precision(units: UnitCounts) -> np.ndarray:
    """[unit]: one over the variance of its shares, where that of a long unit is 1."""
    sizes, counts = units.sizes, units.counts
    mean = np.maximum(units.tally(1 / sizes).sum(axis=0) / len(sizes), 1e-9)
    distance = _row_squares(counts, 1 / mean) / sizes**2 - 2 * counts.sum(axis=1) / sizes + mean.sum()
    return 1 / (1 + noisy_size(np.maximum(distance, 0), sizes) / sizes)


def measure_scatter(units: UnitCounts, precision: np.ndarray | None = None) -> Scatter:
    """Sums of squares are expanded, so that a topic that a unit does not use costs nothing."""
    sizes, held, counts = units.sizes, units.per_period > 0, units.counts
    precision = unit_precision(units) if precision is None else precision
    tokens = np.maximum(units.sum(sizes), 1e-300)
    share, part = np.minimum(units.tally() / tokens, 1), sizes / tokens[units.period, 0]
    spread = units.sum(part**2 / precision)[:, 0]

    def squares(weights: np.ndarray, centre: np.ndarray) -> np.ndarray:
        """[period, topic]: the sum of weights[unit] * (the unit's share - centre)²."""
        expanded = units.tally(weights / sizes**2, squared=True) - 2 * centre * units.tally(weights / sizes)
        return np.maximum(expanded + centre**2 * units.sum(weights), 0)

    sums, weights = units.tally(precision / sizes), units.sum(precision)
    centres, mean = sums / np.maximum(weights, 1e-300), sums.sum(axis=0) / precision.sum()
    within = squares(precision, centres)
    total = (within + weights * (centres - mean) ** 2).sum(axis=0) / max(len(sizes) - 1, 1)
    own = squares(np.where(part < 1, part**2 / np.maximum(1 - part, 1e-6), 0), share)
    whole = np.unique(units.whole, return_inverse=True)[1]
    n_wholes, common, persistence = int(whole.max()) + 1, None, np.zeros(len(mean))
    if n_wholes < len(sizes):
        members = sparse.csr_array((precision / sizes, (whole, np.arange(len(sizes)))))
        summed, weight = members @ counts, members @ sizes
        products = summed.power(2).sum(axis=0) - 2 * mean * (weight @ summed) + mean**2 * (weight @ weight)
        covariance = (products - squares(precision**2, mean).sum(axis=0)) / (weight @ weight - precision @ precision)
        persistence = np.clip(covariance / np.maximum(total, 1e-300), 0, MAX_PERSISTENCE)
        if np.count_nonzero(held) <= MAX_STRETCHES:
            parts = sparse.csr_array((part / np.sqrt(spread[units.period]), (units.period, whole)))[
                np.flatnonzero(held)
            ]
            common = (parts @ parts.T).toarray()
            np.fill_diagonal(common, 0)
    freedom = 1 / (persistence**2 / max(n_wholes - 1, 1) + (1 - persistence**2) / max(len(sizes) - 1, 1))
    periods = (share, tokens[:, 0], spread, own, within, units.per_period)
    share, tokens, spread, own, within, per_period = (values[held] for values in periods)
    return Scatter(share, tokens, spread, own, within, per_period, total, common, persistence, freedom, n_wholes)


def _row_squares(counts: sparse.csr_array, scales: np.ndarray) -> np.ndarray:
    """[unit]: the sum of its squared counts times scales[topic]."""
    squared = sparse.csr_array((counts.data**2, counts.indices, counts.indptr), shape=counts.shape)
    return squared @ scales.astype(counts.dtype)
