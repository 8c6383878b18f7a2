"""The calibrated check of one table: is MI higher than if units of the same size had each other's eras?"""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from topiccheck.checks.drift_counts import Table
from topiccheck.checks.drift_published import ROUNDING, draw_seeds, word_information
from topiccheck.kernels.permute import LANES, permute

MIN_UNITS = 20
STRATUM = 8
EXCEEDANCES = 5  # a p-value is settled once this many permutations have reached the observed MI
LARGEST_BATCH = 50 * LANES


@dataclass(frozen=True)
class Permuted:
    observed: float  # the MI of words with eras
    reference: np.ndarray  # float64 [replication]: the same under permutation
    word_excess: np.ndarray  # float64 [row]: sums to the excess
    p_value: float
    settled: bool  # if not, p_value is an upper bound, which a higher limit would lower

    @property
    def excess(self) -> float:
        return self.observed - self.reference.mean()

    @property
    def sd(self) -> float:
        return self.reference.std(ddof=1)


def permute_units(
    by_unit: Table, eras: np.ndarray, rng: np.random.Generator, replications: int, limit: int = 0
) -> Permuted | None:
    """Permute eras[column] within strata of size. None where that cannot change the MI.

    The p-value is Besag and Clifford's sequential one. If the replications hold too few exceedances, permutations
    go on until they do or until `limit` values are known, the observed one included.
    """
    by_era = by_unit.merge(eras)
    if min(by_era.counts.shape) < 2:
        return None
    parts = word_information(by_era)
    observed = float(parts.sum())
    arguments = _stratify(by_unit, np.searchsorted(by_era.codes, eras), rng)
    reference, mean_parts = permute(*arguments, draw_seeds(rng, replications))
    if np.ptp(reference) < ROUNDING:
        return None

    reached = reference >= observed - ROUNDING
    p_value = (1 + reached.sum()) / (1 + replications)
    if reached.sum() < EXCEEDANCES:
        while reached.sum() < EXCEEDANCES and len(reached) + 1 < limit:
            seeds = draw_seeds(rng, min(len(reached), LARGEST_BATCH, limit - 1 - len(reached)))
            reached = np.append(reached, permute(*arguments, seeds)[0] >= observed - ROUNDING)
        p_value = EXCEEDANCES / (1 + np.searchsorted(reached.cumsum(), EXCEEDANCES))
    return Permuted(observed, reference, parts - mean_parts, float(p_value), reached.sum() >= EXCEEDANCES)


def _stratify(by_unit: Table, eras: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """The kernel's arguments, with the units in order of size and ties broken at random."""
    counts, n_units = by_unit.counts, len(eras)
    order = rng.permutation(n_units)
    order = order[np.argsort(by_unit.sizes[order], kind="stable")]
    rank = np.empty(n_units, np.uint32)
    rank[order] = np.arange(n_units)
    n_strata = max(1, round(n_units / STRATUM))
    strata = np.arange(n_strata + 1) * n_units // n_strata
    n = np.arange(by_unit.totals.max() + 1.0)
    table = counts.indptr.astype(np.uint32), rank[counts.indices], counts.data.astype(np.uint32)
    return *table, by_unit.sizes[order], eras[order].astype(np.uint16), strata, xlogy(n, n)
