"""The 95% band of a trend: the variance between units, and that between runs."""

import numpy as np
from scipy import special

from topiccheck.checks.units import Units

QUANTILE = 0.975
MIN_UNITS = 5
MIN_USERS = 3.0


def unit_band(units: Units) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The share, and how far its band reaches below and above. Each is [period, topic]; NaN means no band."""
    plain = units.tally()
    leverage = np.minimum(units.sizes / plain.tokens[units.period, 0], 1 - 1e-9)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.clip(plain.counts / plain.tokens, 0, 1 - 1e-9)
        users = plain.counts**2 / plain.xx
        variance = units.tally(1 / (1 - leverage) ** 2).scatter(share) / plain.tokens**2
        drawn = (users >= MIN_USERS) & (units.sum(np.ones(len(leverage))) >= MIN_UNITS)
        reach = (
            special.stdtrit(np.where(drawn, users - 1, np.nan), QUANTILE) * np.sqrt(variance) / (share * (1 - share))
        )
        centre = special.logit(share)
        return share, share - special.expit(centre - reach), special.expit(centre + reach) - share


def band(units: Units, share: np.ndarray, run_variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Low and high, [period, topic]. They always hold `share`, which unlike the units' counts includes the prior."""
    centre, below, above = unit_band(units)
    between_runs = special.ndtri(QUANTILE) * np.sqrt(run_variance)
    low, high = centre - np.hypot(below, between_runs), centre + np.hypot(above, between_runs)
    return np.minimum(np.maximum(low, 0), share), np.maximum(np.minimum(high, 1), share)
