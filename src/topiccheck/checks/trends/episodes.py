"""Episodes: a few periods in a row in which nearly every unit treats a topic more than those of other periods do.

Where periods have few units and shares have a long tail, the size of a share says little, since one text may give half
its words to a topic by chance. But a run of units that all rank high is rare whatever the tail. So ranks are scanned.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from topiccheck.checks.trends.scatter import Scatter
from topiccheck.checks.trends.units import UnitCounts
from topiccheck.checks.trends.windows import design_effects, window_sums

MOST_UNITS = 30  # per period, on average. With more, the shares themselves show an episode better than ranks do.
LONGEST, LONGEST_PART = 16, 1 / 6  # an episode lasts at most this many periods, and about this part of them all
LONGEST_UNITS = 30  # and has about this many units at most, since the curve itself follows what rests on more
HEIGHT = 2.0  # an episode's share must be more than this many times that of the other periods
BESIDE = 1 / 3  # if the periods beside a window keep more than this fraction of its lead, it is no episode
OVERLAP = 2.5  # windows of w periods overlap so much that each counts as OVERLAP / w of a test (Siegmund 1985)


@dataclass(frozen=True)
class Ranks:
    scores: np.ndarray  # [period, topic]: the sum of its units' normal scores
    squares: float  # the sum of all units' squared scores, which is the same for every topic

    @classmethod
    def of(cls, units: UnitCounts) -> "Ranks | None":
        """Equal shares are ranked by lot, since a mass of ties would leave the scores as skewed as the shares."""
        n_units, held = len(units.sizes), units.per_period > 0
        if n_units > MOST_UNITS * held.sum():
            return None
        lot = np.random.default_rng(0).permutation(n_units)
        shares = (units.counts[lot].toarray() / units.sizes[lot, None]).round(6)
        normal = special.ndtri((np.arange(n_units) + 0.625) / (n_units + 0.25))
        scores = np.zeros((units.n_periods, shares.shape[1]))
        np.add.at(scores, units.period[lot], normal[shares.argsort(axis=0, kind="stable").argsort(axis=0)])
        return cls(scores[held], float(normal @ normal))


def likeliest_episode(
    ranks: Ranks, scatter: Scatter, found: np.ndarray, support: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """Return bool [period, topic] for each topic's likeliest episode, and its p-value, corrected for the search.

    found[period, topic] is true in the events so far, whose shares `scatter` has levelled.
    """
    n_periods, n_topics = scatter.share.shape
    longest = min(LONGEST_PART * n_periods, LONGEST_UNITS / scatter.units.mean())
    widths = np.arange(1, np.clip(round(longest), 3, LONGEST) + 1)
    scores, best = np.where(found, 0, ranks.scores), np.zeros((3, n_topics))
    for width in widths:
        starts = np.arange(1, n_periods - width)  # no window holds the first period or the last
        statistic = _squared_correlations(scores, ranks.squares, scatter, starts, width)
        statistic = statistic * _stands_out(scatter, starts, width) * support
        own = np.array([statistic.max(axis=0), 1 + statistic.argmax(axis=0), np.full(n_topics, width)])
        best = np.where(own[0] > best[0], own, best)
    squared, since = np.minimum(best[0], 1 - 1e-12), np.arange(n_periods)[:, None] - best[1]
    alone = special.stdtr(
        np.maximum(scatter.freedom - 1, 1), -np.sqrt((scatter.units.sum() - 2) * squared / (1 - squared))
    )
    return (since >= 0) & (since < best[2]), alone * ((n_periods - widths - 1) @ np.minimum(OVERLAP / widths, 1))


def _squared_correlations(
    scores: np.ndarray, squares: float, scatter: Scatter, starts: np.ndarray, width: int
) -> np.ndarray:
    """Return [window, topic]: the squared correlation of a unit's score with being inside. A negative one gives 0."""
    inside, n_units = window_sums(scatter.units, starts, width)[:, None], scatter.units.sum()
    variance = squares * inside * (1 - inside / n_units) * design_effects(scatter, scatter.units, starts, width)
    return np.maximum(window_sums(scores, starts, width), 0) ** 2 / variance


def _stands_out(scatter: Scatter, starts: np.ndarray, width: int) -> np.ndarray:
    """bool [window, topic]: its share is far above the usual one, and the periods on both sides are back near that."""
    precision = 1 / scatter.spread[:, None]
    weighted, own = precision * scatter.share, window_sums(precision, starts, width)
    share = window_sums(weighted, starts, width) / own
    usual = (weighted.sum(axis=0) - share * own) / (precision.sum() - own)
    stands_out, flank = share > HEIGHT * usual, max(width, 3)
    for side in (starts - flank, starts + width):
        beside = window_sums(weighted, side, flank) / window_sums(precision, side, flank)
        room = window_sums(np.ones_like(precision), side, flank) >= width // 2  # or it may be a change that lasts
        stands_out &= room & (beside - usual <= BESIDE * (share - usual))
    return stands_out
