"""Each unit's tokens in each topic: the sample behind a trend's band and its test of movement."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topiccheck.kernels.tally import tally
from topiccheck.models.distributions import Distributions


@dataclass(frozen=True)
class UnitCounts:
    counts: sparse.csr_array  # float32 [unit, topic]
    sizes: np.ndarray  # float64 [unit]: its tokens
    period: np.ndarray  # int64 [unit]
    n_periods: int

    def tally(self, scales: np.ndarray | None = None, squared: bool = False) -> np.ndarray:
        """[period, topic]: the sum of the units' counts, or of their squares, each times scales[unit]."""
        scales = np.ones(len(self.sizes)) if scales is None else scales
        sums = np.zeros((self.n_periods, self.counts.shape[1]))
        indptr, topics = self.counts.indptr.astype(np.int64), self.counts.indices.astype(np.int32, copy=False)
        tally(indptr, topics, self.counts.data, self.period, scales, squared, sums)
        return sums

    def sum(self, values: np.ndarray) -> np.ndarray:
        """[period, 1]: the sum of values[unit] in each period."""
        return np.bincount(self.period, values, self.n_periods)[:, None].astype(float)

    @property
    def per_period(self) -> np.ndarray:
        """int64 [period]: the number of units."""
        return np.bincount(self.period, minlength=self.n_periods)


def gather_units(
    doc_topic: Distributions, weights: np.ndarray, period: np.ndarray, unit: np.ndarray, n_periods: int
) -> UnitCounts:
    """Add up each unit's documents, leaving out those of period -1. A unit counts once in each of its periods.

    The prior's part of a document's shares is taken out. It is the same in every period, so it would flatten
    the trends of short documents, and make every unit seem to use every topic.
    """
    own_part = 1 - doc_topic.row_weight * doc_topic.prior.sum()
    rows = np.flatnonzero((period >= 0) & (weights > 0) & (own_part > 1e-9))
    stride = int(unit.max(initial=0)) + 1
    keys, member = np.unique(period[rows].astype(np.int64) * stride + unit[rows], return_inverse=True)
    factors = (weights[rows] / own_part[rows]).astype(np.float32)
    coordinates = (member.astype(np.int32), rows.astype(np.int32))
    members = sparse.csr_array((factors, coordinates), shape=(len(keys), len(weights)))
    counts = (members @ doc_topic.observed).astype(np.float32, copy=False)
    return UnitCounts(counts, np.bincount(member, weights[rows], len(keys)).astype(float), keys // stride, n_periods)
