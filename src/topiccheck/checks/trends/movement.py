"""How far a topic's share differs between periods or groups, and whether the runs agree on how."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from topiccheck.checks.trends.chance import any_difference, false_discovery_rates, testable
from topiccheck.checks.trends.scatter import Scatter, measure_scatter
from topiccheck.checks.trends.trace import Trace
from topiccheck.checks.trends.units import UnitCounts

STRETCH_UNITS = 5
TIE = 1e-12  # nats: closer values differ by rounding alone


def over_time(trace: Trace, unit: np.ndarray, topics: pd.DataFrame) -> pd.DataFrame:
    """A row per topic: mi, excess, and the p_value and fdr that `topics` has from the curves. unit is [document]."""
    whole = np.zeros(trace.variable.unit.max() + 1, np.int64)
    whole[trace.variable.unit] = unit
    units = replace(trace.units, whole=whole[trace.units.whole])
    table, _ = _information(units.joined(thin_periods_joined(units)))
    return table.assign(p_value=topics.get("curve_p", np.nan), fdr=topics.get("curve_fdr", np.nan))


def between_groups(trace: Trace, anchored: bool) -> pd.DataFrame:
    """A row per topic: mi, excess, p_value and fdr. An untestable topic has NaN."""
    table, scatter = _information(replace(trace.units, whole=np.arange(len(trace.units.sizes))))
    found = any_difference(scatter, support(trace, anchored)) if scatter else np.nan
    p_value = np.where(table["excess"].isna(), np.nan, found)
    return table.assign(p_value=p_value, fdr=false_discovery_rates(p_value))


def _information(units: UnitCounts) -> tuple[pd.DataFrame, Scatter | None]:
    (mi, excess), scatter = np.full((2, units.counts.shape[1]), np.nan), None
    if np.count_nonzero(units.per_period) < len(units.sizes) and (tested := testable(units)).any():
        mi, scatter = mutual_information(units.tally(), units.sum(units.sizes)), measure_scatter(units)
        excess[tested] = (mi - _mi_by_chance(scatter))[tested]
    return pd.DataFrame({"mi": mi, "excess": excess}), scatter


def _mi_by_chance(scatter: Scatter) -> np.ndarray:
    """[topic]: the mean MI if every period's share were a beta variable around the same mean."""
    part = scatter.tokens / scatter.tokens.sum()
    mean = np.clip(part @ scatter.share, 1e-12, 1 - 1e-12)

    def entropy(spread: np.ndarray) -> np.ndarray:
        size = np.maximum(mean * (1 - mean) / np.maximum(spread * scatter.total, 1e-12 * mean) - 1, 0)
        return special.psi(size + 1) - sum(side * special.psi(size * side + 1) for side in (mean, 1 - mean))

    return entropy(part**2 @ scatter.spread) - part @ entropy(scatter.spread[:, None])


def support(trace: Trace, anchored: bool) -> np.ndarray | float:
    """[topic]: the part of a test statistic that counts. It is the MI of the runs' median trend over their mean's.

    One run that merges a flat topic with a moving one is enough to make the mean move, but not the median.
    """
    if anchored:
        return 1.0
    tokens = trace.tokens[:, None]
    median, mean = (
        mutual_information(np.nan_to_num(average(trace.runs, axis=0).T) * tokens, tokens)
        for average in (np.nanmedian, np.nanmean)
    )
    return np.minimum(median / np.maximum(mean, TIE), 1)


def thin_periods_joined(units: UnitCounts) -> np.ndarray:
    """[period]: its stretch, where periods are joined until each has a few units and so a variance of its own."""
    stretch = np.zeros(units.n_periods, np.int64)
    current = held = 0
    left = len(units.sizes)
    for period, count in enumerate(units.per_period):
        if min(held, left) >= STRETCH_UNITS:
            current, held = current + 1, 0
        stretch[period] = current
        held, left = held + count, left - count
    return stretch


def mutual_information(counts: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """[topic]: MI in nats of the period with "this topic or another". counts is [period, topic], tokens [period, 1]."""
    total = tokens.sum()
    shares = np.minimum(counts / np.where(tokens > 0, tokens, 1), 1)
    within = tokens[:, 0] @ _entropy(shares) / total
    return np.maximum(_entropy(np.minimum(counts.sum(axis=0) / total, 1)) - within, 0)


def _entropy(share: np.ndarray) -> np.ndarray:
    """As scipy.special.entr would give it, which takes several times as long as NumPy's logarithm."""
    rest = 1 - share
    return -share * np.log(np.maximum(share, 1e-300)) - rest * np.log(np.maximum(rest, 1e-300))


def shape_agreement(run_trends: np.ndarray, tokens: np.ndarray, anchored: bool) -> np.ndarray:
    """[topic]: the mean correlation between two runs' trends, with periods weighted by tokens[period].

    run_trends is [run, topic, period]. Runs without the topic are left out, and NaN means that no pair is left or
    that there is one period. If anchored, only the pairs with the first run count.
    """
    n_topics = run_trends.shape[1]
    if np.count_nonzero(tokens) < 2:
        return np.full(n_topics, np.nan)
    weight = tokens[tokens > 0] / tokens.sum()
    earlier, earlier_runs = np.zeros((n_topics, len(weight))), np.zeros(n_topics)
    total, pairs = np.zeros((2, n_topics))
    for run, trend in enumerate(run_trends):
        trend = trend[:, tokens > 0].astype(float)
        matched, mean = ~np.isnan(trend[:, 0]), (trend @ weight)[:, None]
        deviation = np.sqrt((trend - mean) ** 2 @ weight)[:, None]
        standard = np.divide(trend - mean, deviation, out=np.zeros(trend.shape), where=deviation > 1e-6 * mean)
        total += (standard * earlier) @ weight
        pairs += matched * earlier_runs
        if run == 0 or not anchored:
            earlier += standard
            earlier_runs += matched
    return np.divide(total, pairs, out=np.full(n_topics, np.nan), where=pairs > 0).clip(-1, 1)
