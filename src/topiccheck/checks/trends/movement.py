"""Whether a topic's share moves at all, and whether the runs agree on how."""

import dataclasses

import numpy as np
import pandas as pd
from scipy import stats

from topiccheck.checks.trends.units import UnitCounts
from topiccheck.options import Options

MIN_UNITS = 10
MIN_USERS = 3.0  # effective units that use the topic: with fewer, its trend is a spike or two
STRETCH_UNITS = 5
MIN_PERMUTATIONS = 200
TAIL_DRAWS = 20
TAIL_MARGIN = 1.2  # with two periods the MI is like a chi-square of one degree, whose far tail falls this much slower
TIE = 1e-12  # nats: closer values differ by rounding alone


def check_movement(units: UnitCounts, is_time: bool, support: np.ndarray | float, options: Options) -> pd.DataFrame:
    """A row per topic: mi, excess, p_value, fdr and moves. An untestable topic has NaN, and does not move.

    support[topic] is the part of the MI that counts toward the p-value.
    """
    if is_time:
        units = join_thin_periods(units)
    n_topics = units.counts.shape[1]
    mi, excess, p_value, fdr = np.full((4, n_topics), np.nan)
    if len(units.sizes) >= MIN_UNITS and 1 < np.count_nonzero(units.per_period) < len(units.sizes):
        counts = units.tally()
        testable = counts.sum(axis=0) ** 2 > MIN_USERS * units.tally(squared=True).sum(axis=0)
        mi = mutual_information(counts, units.sum(units.sizes))
        random = np.random.default_rng(options.seed)
        draws = np.empty((max(options.replications, MIN_PERMUTATIONS), n_topics))
        for draw in draws:
            shuffled = dataclasses.replace(units, period=random.permutation(units.period))
            draw[:] = mutual_information(shuffled.tally(), shuffled.sum(units.sizes))
        excess[testable] = (mi - draws.mean(axis=0))[testable]
        p_value[testable] = tail_probability(mi * support, draws)[testable]
        fdr[testable] = stats.false_discovery_control(p_value[testable])
    moves = fdr <= options.fdr_threshold
    return pd.DataFrame({"mi": mi, "excess": excess, "p_value": p_value, "fdr": fdr, "moves": moves})


def typical_part(run_trends: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """[topic]: the MI of the runs' median trend over that of their mean, at most 1. run_trends is [run, topic, period].

    One run that merges a flat topic with a moving one is enough to make the mean move, but not the median.
    """
    median, mean = (
        mutual_information(np.nan_to_num(average(run_trends, axis=0).T) * tokens[:, None], tokens[:, None])
        for average in (np.nanmedian, np.nanmean)
    )
    return np.minimum(median / np.maximum(mean, TIE), 1)


def join_thin_periods(units: UnitCounts) -> UnitCounts:
    """Join neighbouring periods until each has a few units. With one unit a period, no permutation changes the MI."""
    stretch = np.zeros(units.n_periods, np.int64)
    current = held = 0
    left = len(units.sizes)
    for period, count in enumerate(units.per_period):
        if min(held, left) >= STRETCH_UNITS:
            current, held = current + 1, 0
        stretch[period] = current
        held, left = held + count, left - count
    return dataclasses.replace(units, period=stretch[units.period], n_periods=current + 1)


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


def tail_probability(observed: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """[topic]: the chance of a draw at least as large as the observed value. draws is [draw, topic].

    It is counted where any draw is that large. Beyond them all, the largest draws are taken to fall off
    exponentially, as a chi-square's do, and the uncertainty of their rate is integrated out.
    """
    reached = np.count_nonzero(draws >= observed - TIE, axis=0)
    counted = (reached + 1) / (len(draws) + 1)
    largest = np.sort(draws, axis=0)[-TAIL_DRAWS - 1 :]
    spread = (largest - largest[0]).sum(axis=0)
    beyond = np.maximum(observed - largest[0], 0) / np.maximum(TAIL_MARGIN * spread, TIE)
    fitted = (TAIL_DRAWS + 1) / (len(draws) + 1) * (1 + beyond) ** -TAIL_DRAWS
    return np.where((reached > 0) | (spread <= TIE), counted, np.minimum(fitted, counted))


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
