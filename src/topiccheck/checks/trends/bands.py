"""The 95% band of a trend: the variance between units, and that between runs."""

import numpy as np
import pandas as pd
from scipy import special

from topiccheck.checks.trends.trace import Trace
from topiccheck.checks.trends.units import UnitCounts

QUANTILE = 0.975
UNITS_FOR_BAND = 5
USERS_FOR_BAND = 2.0  # effective units that use the topic
TRIALS_FOR_BAND = 20.0  # effective units over the dispersion
BORROWED_FREEDOM = 8.0  # the most degrees of freedom that the other periods add


def unit_band(units: UnitCounts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The share, and how far a t interval on the logit scale reaches below and above it. Each is [period, topic].

    `users` is the topic's effective sample size: the number of equal units that would give its share the same
    relative error. It sets the degrees of freedom. With too few users or trials the interval is unreliable, and NaN.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        share, variance, effective, dispersion = _share_and_variance(units)
        users = np.nan_to_num(1 / (variance / share**2 + 1 / effective))
        freedom = users - 1 + np.minimum(users.sum(axis=0) - users, BORROWED_FREEDOM)
        drawn = (users >= USERS_FOR_BAND) & (effective >= TRIALS_FOR_BAND * dispersion)
        drawn &= units.per_period[:, None] >= UNITS_FOR_BAND
        error = np.sqrt(variance) / (share * (1 - share))
    reach = special.stdtrit(np.where(drawn, freedom, np.nan), QUANTILE) * error
    centre = special.logit(share)
    return share, share - special.expit(centre - reach), special.expit(centre + reach) - share


def _share_and_variance(units: UnitCounts) -> tuple[np.ndarray, ...]:
    """The share and its variance [period, topic], Kish's effective units [period, 1] and the dispersion [topic].

    A period that happens to miss a topic's few heavy users shows both too low a share and too little scatter. So
    its own variance is averaged with what the topic's dispersion over all periods implies for its share.
    """
    tokens = units.sum(units.sizes)
    share = np.minimum(units.tally() / tokens, 1 - 1e-9)
    # The sum of (count - share * size)² / (1 - leverage) over the units, expanded so that it needs no empty cell.
    scales = 1 / np.maximum(1 - units.sizes / tokens[units.period, 0], 1e-6)
    cross, sizes = units.tally(scales * units.sizes), units.sum(scales * units.sizes**2)
    own = np.maximum(units.tally(scales, squared=True) - 2 * share * cross + share**2 * sizes, 0) / tokens**2
    effective = tokens**2 / units.sum(units.sizes**2)
    binomial, evidence = share * (1 - share) / effective, effective * (effective - 1)
    dispersion = np.nansum(evidence * own, axis=0) / np.nansum(evidence * binomial, axis=0)
    return share, (own + dispersion * binomial) / 2, effective, dispersion


def between_runs(runs: np.ndarray) -> np.ndarray:
    """The variance of runs[run, ...] between the runs that are not NaN, and 0 where fewer than two are."""
    count = np.count_nonzero(~np.isnan(runs), axis=0)
    mean = np.nansum(runs, axis=0, dtype=float) / np.maximum(count, 1)
    return sum(np.nan_to_num(run - mean) ** 2 for run in runs) / np.maximum(count - 1, 1)


def with_bands(trace: Trace) -> pd.DataFrame:
    """Its table with `low` and `high`. They always hold the share, which unlike the units includes the prior."""
    centre, below, above = unit_band(trace.units)
    widening = special.ndtri(QUANTILE) * np.sqrt(between_runs(trace.runs).T)
    low, high = np.maximum(centre - np.hypot(below, widening), 0), np.minimum(centre + np.hypot(above, widening), 1)
    return trace.table(low=np.minimum(low, trace.share), high=np.maximum(high, trace.share))
