"""Events: a period, or a few in a row, in which a topic's share stands far from that of all the others."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from topiccheck.checks.trends.chance import ROUNDING, UNITS_FOR_TEST, false_discovery_rates, own_dispersions
from topiccheck.checks.trends.episodes import Ranks, likeliest_episode
from topiccheck.checks.trends.scatter import Scatter
from topiccheck.checks.trends.units import UnitCounts
from topiccheck.checks.trends.windows import design_effects, window_sums

WEIGHT = 0.2  # the part of the error rate that goes to events. The rest goes to lasting change.
PERIODS_FOR_EVENT = 8
LONGEST, LONGEST_PART = 16, 1 / 20  # an event lasts at most this many periods, and about this part of them all
NEIGHBOURS = 1 / 3  # if the periods beside a window keep more than this fraction of its lead, it is no event
MOST_EVENTS = 3
AGREEMENT = 2.0  # an event leads by this many of its own units' standard errors. One unit among others gives about 1.
OUTLIER = 0.05  # a test of lasting change must also hold without a window whose unadjusted p-value is below this


@dataclass(frozen=True)
class Events:
    number: np.ndarray  # int [period, topic]: 1 in the topic's clearest event, 2 in the next, and 0 outside any
    apart: np.ndarray  # bool [period, topic]: the events, and periods that stand as far out through one unit alone
    outlying: np.ndarray  # bool [period, topic]: those, and the likeliest event that falls short
    p_value: np.ndarray  # [topic]: of its clearest event, divided by WEIGHT. NaN with too few periods or units.


def find_events(
    units: UnitCounts, scatter: Scatter, support: np.ndarray | float, threshold: float, by_date: bool = False
) -> Events:
    """Events are found one at a time, and each is set to the mean so that it does not mask the next.

    One unusual text says nothing about its time: it would stand out at any date. So it is set apart, but is no event.
    With `by_date`, a unit is the many texts of one date, and so speaks for its period where it is the only one.
    """
    number, (apart, outlying) = np.zeros(scatter.share.shape, int), np.zeros((2, *scatter.share.shape), bool)
    if len(number) < PERIODS_FOR_EVENT or scatter.wholes < UNITS_FOR_TEST:
        return Events(number, apart, outlying, np.full(len(scatter.total), np.nan))
    ranks, searching, clearest = Ranks.of(units), np.ones(len(scatter.total), bool), np.ones(len(scatter.total))
    for _ in range(MOST_EVENTS):
        levelled = scatter.levelled(outlying)
        inside, alone, adjusted = _likeliest(levelled, support)
        outlying, agreed = outlying | (inside & searching & (alone <= OUTLIER)), _units_agree(levelled, inside, by_date)
        if ranks is not None:
            episode, of_episode = likeliest_episode(ranks, levelled, apart, support)
            better = (of_episode < adjusted) | (~agreed & (2 * of_episode / WEIGHT <= threshold / len(agreed)))
            inside, agreed = np.where(better, episode, inside), agreed | better
            adjusted = 2 * np.where(better, of_episode, adjusted)
        p_value = np.where(searching, np.minimum(adjusted / WEIGHT, 1), 1)
        clearest = np.where(agreed & ~number.any(axis=0), np.minimum(clearest, p_value), clearest)
        is_event = agreed & (false_discovery_rates(np.where(agreed, p_value, 1)) <= threshold)
        number = np.where(inside & is_event & (number == 0), number.max(axis=0) + 1, number)
        searching = is_event | (~agreed & (false_discovery_rates(p_value) <= threshold))
        apart |= inside & searching
        outlying |= apart
        if not searching.any():
            break
    return Events(number, apart, outlying, clearest)


def window_level(scatter: Scatter, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return for each topic its share in the periods `inside`, the variance of that, and the units there."""
    precision, n_units = inside / scatter.spread[:, None], scatter.units @ inside
    weight = np.maximum(precision.sum(axis=0), 1e-300)
    share = (precision * scatter.share).sum(axis=0) / weight
    squares = (inside * scatter.within + precision * (scatter.share - share) ** 2).sum(axis=0)
    by_weight = (precision**2 * scatter.own).sum(axis=0) / weight / weight  # more, where one long unit lifts the share
    return share, np.maximum(squares / np.maximum(n_units - 1, 1) / weight, by_weight), n_units


def _units_agree(scatter: Scatter, inside: np.ndarray, by_date: bool) -> np.ndarray:
    """bool [topic]: the window's lead over the other periods does not rest on one unit."""
    share, variance, n_units = window_level(scatter, inside)
    return (by_date | (n_units > 1)) & ((share - window_level(scatter, ~inside)[0]) ** 2 >= AGREEMENT**2 * variance)


def _likeliest(scatter: Scatter, support: np.ndarray | float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each topic's likeliest event, as bool [period, topic], and its plain and Bonferroni p-values.

    This is a scan statistic: the deviance of each window of periods against all the others.
    """
    n_periods, n_topics = scatter.share.shape
    widths = np.arange(1, np.clip(round(LONGEST_PART * n_periods), min(n_periods // PERIODS_FOR_EVENT, 3), LONGEST) + 1)
    found = []
    for width in widths:
        deviance = _deviances(scatter, width, widths[-1]) * support
        alone = 2 * special.stdtr(np.maximum(scatter.freedom - 1, 1), -np.sqrt(deviance.max(axis=0)))
        tests = len(deviance) * width**2 * (1 / widths**2).sum()  # short windows get most of the error rate
        found.append([deviance.argmax(axis=0), alone, alone * tests, deviance.max(axis=0) - 2 * np.log(tests)])
    best = np.array(found)[:, -1].argmax(axis=0)
    start, alone, adjusted, _ = np.array(found)[best, :, np.arange(n_topics)].T
    since = np.arange(n_periods)[:, None] - start
    return (since >= 0) & (since < widths[best]), alone, adjusted


def _deviances(scatter: Scatter, width: int, flank: int) -> np.ndarray:
    """Return each window's deviance [window, topic], or 0 unless it stands out from `flank` periods on each side.

    A high share is given the long upper tail of a gamma variable, since a unit or two often lift it by chance.
    But no share exceeds 1, so Hoeffding's bound limits that tail. It decides where texts keep to one topic each.
    """
    precision, start = 1 / scatter.spread[:, None], np.arange(len(scatter.spread) - width + 1)
    weighted, least = precision * scatter.share, ROUNDING * scatter.share.mean(axis=0) + 1e-100

    total = partial(window_sums, starts=start, width=width)
    own, others = total(precision), precision.sum() - total(precision)
    share, mean = total(weighted) / own, np.maximum((weighted.sum(axis=0) - total(weighted)) / others, least)
    lead, high = share - mean, np.maximum(share, mean)
    stands_out = np.abs(lead) > least
    for side in (start - flank, start + width):
        beside = window_sums(precision, side, flank)
        stands_out &= (window_sums(weighted, side, flank) - beside * mean) * lead <= NEIGHBOURS * lead**2 * beside
    squares = scatter.within + weighted * scatter.share
    inner = np.maximum(total(squares) - own * share**2, 0) * (mean / high) ** 2
    outer = np.maximum(squares.sum(axis=0) - total(squares) - others * mean**2, 0)
    # Periods may differ by more than their units explain. Successive differences must show it too, or it is trend.
    between = (weighted * scatter.share).sum(axis=0) - total(weighted * scatter.share) - others * mean**2
    steps = np.diff(scatter.share, axis=0) ** 2 / (scatter.spread[1:] + scatter.spread[:-1])[:, None]
    between = np.minimum(between / (len(steps) - width), np.median(steps, axis=0) / special.chdtri(1, 0.5))
    shown, weights = (values.sum(axis=0) - total(values) for values in own_dispersions(scatter))
    variance = np.maximum.reduce([(inner + outer) / (scatter.units.sum() - 2), between, shown / np.maximum(weights, 1)])
    variance = variance * design_effects(scatter, precision[:, 0], start, width)
    pooled = (own * high + others * mean) / precision.sum()
    above = 2 * (own * np.log(pooled / high) + others * np.log(pooled / mean)) * mean**2
    variance, size, room = variance + least**2, 1 / (1 / own + 1 / others), np.maximum(1 - mean, least)
    usual, seen = (np.clip((variance + room * gap) / (variance + room**2), 1e-300, 1 - 1e-12) for gap in (0, lead))
    bounded = 2 * size * (special.rel_entr(seen, usual) + special.rel_entr(1 - seen, 1 - usual))
    return stands_out * np.where(
        lead > 0, np.maximum(np.maximum(above / variance, bounded), 0), size * lead**2 / variance
    )
