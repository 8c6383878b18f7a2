"""The calibrated check of one table: is MI higher than if units of the same size had each other's eras?"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import xlogy

from topiccheck import kernels
from topiccheck.checks.drift.counts import WordCounts
from topiccheck.checks.drift.published import ROUNDING, draw_seeds, word_information

MIN_UNITS = 20
MIN_MOBILITY = 0.2  # below it, a unit's size all but decides its era, and any change would look like none
STRATUM = 8
EXCEEDANCES = 5  # a p-value is settled once this many permutations have reached the observed MI
LARGEST_BATCH = 50  # vectors of permutations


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
    by_unit: WordCounts, eras: np.ndarray, rng: np.random.Generator, replications: int, limit: int = 0
) -> Permuted | None:
    """Permute eras[column] within strata of size. None where that could hardly change the MI.

    The p-value is Besag and Clifford's sequential one. If the replications hold too few exceedances, permutations
    go on until they do or until `limit` values are known, the observed one included.
    """
    by_era = by_unit.merge(eras)
    if min(by_era.counts.shape) < 2:
        return None
    parts = word_information(by_era)
    observed = float(parts.sum())
    order, strata = _stratify(by_unit.sizes, rng)
    eras = np.searchsorted(by_era.codes, eras[order])
    if _mobility(by_unit.sizes[order], eras, strata) < MIN_MOBILITY:
        return None
    permute_with = _prepare_kernel(by_unit, order, eras, strata)
    reference, mean_parts = permute_with(draw_seeds(rng, replications))
    if np.ptp(reference) < ROUNDING:
        return None

    reached = np.flatnonzero(reference >= observed - ROUNDING)  # which permutations, from 0
    p_value, done = (1 + len(reached)) / (1 + replications), replications
    if len(reached) < EXCEEDANCES:
        while len(reached) < EXCEEDANCES and done + 1 < limit:
            count = min(done, LARGEST_BATCH * kernels.permute.LANES, limit - 1 - done)
            further, _ = permute_with(draw_seeds(rng, count))
            reached = np.append(reached, done + np.flatnonzero(further >= observed - ROUNDING))
            done += len(further)
        p_value = EXCEEDANCES / (1 + (reached[EXCEEDANCES - 1] if len(reached) >= EXCEEDANCES else done))
    return Permuted(observed, reference, parts - mean_parts, p_value, settled=len(reached) >= EXCEEDANCES)


def _stratify(sizes: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The units in order of size, with ties broken at random, and [stratum + 1]: where each stratum starts."""
    order, n_strata = rng.permutation(len(sizes)), max(1, round(len(sizes) / STRATUM))
    return order[np.argsort(sizes[order], kind="stable")], np.arange(n_strata + 1) * len(sizes) // n_strata


def _mobility(sizes: np.ndarray, eras: np.ndarray, strata: np.ndarray) -> float:
    """The tokens that a permutation moves to another era, as a share of those that a free redrawing would move."""
    held = np.diff(strata)
    stratum = np.repeat(np.arange(len(held)), held)
    _, cell, alike = np.unique(stratum * (eras.max() + 1) + eras, return_inverse=True, return_counts=True)
    shares = sizes / sizes.sum()
    return (shares * (1 - alike[cell] / held[stratum])).sum() / (1 - np.square(np.bincount(eras, shares)).sum())


def _prepare_kernel(
    by_unit: WordCounts, order: np.ndarray, eras: np.ndarray, strata: np.ndarray
) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
    """The kernel, lacking only its seeds."""
    counts, rank = by_unit.counts, np.argsort(order).astype(np.uint32)
    table = counts.indptr.astype(np.uint32), rank[counts.indices], counts.data.astype(np.uint32)
    n = np.arange(by_unit.totals.max() + 1.0)
    return partial(kernels.permute.permute, *table, by_unit.sizes[order], eras.astype(np.uint16), strata, xlogy(n, n))
