"""Each unit's tokens in each topic: the sample behind a curve's band and its test of change."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from topiccheck import kernels
from topiccheck.models.distributions import Distributions


@dataclass(frozen=True)
class UnitCounts:
    counts: sparse.csr_array  # float32 [unit, topic]
    sizes: np.ndarray  # float64 [unit]: its tokens
    period: np.ndarray  # int64 [unit]
    n_periods: int
    whole: np.ndarray  # int64 [unit]: what it is a part of, such as a country that speaks every year

    def tally(self, scales: np.ndarray | None = None, squared: bool = False) -> np.ndarray:
        """[period, topic]: the sum of the units' counts, or of their squares, each times scales[unit]."""
        scales = np.ones(len(self.sizes)) if scales is None else scales
        return sum_by_period(self.counts, self.period, self.n_periods, scales, squared)

    def sum(self, values: np.ndarray) -> np.ndarray:
        """[period, 1]: the sum of values[unit] in each period."""
        return np.bincount(self.period, values, self.n_periods)[:, None].astype(float)

    @property
    def per_period(self) -> np.ndarray:
        """int64 [period]: the number of units."""
        return np.bincount(self.period, minlength=self.n_periods)

    def within(self, kept: np.ndarray) -> "UnitCounts":
        """The units of the periods where kept[period] is true."""
        if (inside := kept[self.period]).all():
            return self
        return UnitCounts(
            self.counts[inside], self.sizes[inside], self.period[inside], self.n_periods, self.whole[inside]
        )

    def joined(self, stretch: np.ndarray) -> "UnitCounts":
        """With stretch[period] as the periods, in each of which the parts of one whole are one unit."""
        members, period, whole = _members(stretch[self.period], self.whole, np.ones(len(self.sizes), np.float32))
        if len(period) == len(self.sizes):
            return replace(self, period=stretch[self.period], n_periods=int(stretch.max()) + 1)
        return UnitCounts(members @ self.counts, members @ self.sizes, period, int(stretch.max()) + 1, whole)


def sum_by_period(
    rows: sparse.csr_array, period: np.ndarray, n_periods: int, scales: np.ndarray, squared: bool = False
) -> np.ndarray:
    """[period, topic]: the sum of rows[item, topic], or of their squares, each times scales[item]."""
    sums = np.zeros((n_periods, rows.shape[1]))
    indptr, topics = rows.indptr.astype(np.int64, copy=False), rows.indices.astype(np.int32, copy=False)
    kernels.tally.tally(
        indptr, topics, rows.data, period.astype(np.int64, copy=False), scales.astype(float, copy=False), squared, sums
    )
    return sums


def gather_units(
    doc_topic: Distributions, weights: np.ndarray, period: np.ndarray, unit: np.ndarray, n_periods: int
) -> UnitCounts:
    """Add up each unit's documents, leaving out those of period -1. A unit counts once in each of its periods.

    The prior's part of a document's shares is taken out. It is the same in every period, so it would flatten
    the trends of short documents, and make every unit seem to use every topic.
    """
    own_part = 1 - doc_topic.row_weight * doc_topic.prior.sum()
    period = np.where((weights > 0) & (own_part > 1e-9), period, -1)
    members, period, whole = _members(period, unit, (weights / np.maximum(own_part, 1e-9)).astype(np.float32))
    counts = (members @ doc_topic.observed).astype(np.float32, copy=False)
    return UnitCounts(counts, (members > 0) @ weights.astype(float), period, n_periods, whole)


def _members(
    period: np.ndarray, unit: np.ndarray, factors: np.ndarray
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """[pair, item] with the items' factors, for the distinct pairs of a period and a unit. Then those two [pair]."""
    items, stride = np.flatnonzero(period >= 0), int(unit.max(initial=0)) + 1
    keys, member = np.unique(period[items].astype(np.int64) * stride + unit[items], return_inverse=True)
    coordinates = (member.astype(np.int32), items.astype(np.int32))
    return (
        sparse.csr_array((factors[items], coordinates), shape=(len(keys), len(period))),
        keys // stride,
        keys % stride,
    )
