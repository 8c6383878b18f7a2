import numpy as np
import pytest
from scipy import sparse, special, stats

from topiccheck.checks.trends.bands import with_bands
from topiccheck.checks.trends.trace import trace_shares
from topiccheck.models.distributions import Distributions

from support.seasons import draw_units, ensemble_of, waves, years


def bands(shares, weights, time, *other_runs):
    """Share, low and high, each [period, topic]."""
    table = with_bands(trace_shares(ensemble_of(shares, *other_runs), weights, time, time.unit))
    return table[["share", "low", "high"]].to_numpy().reshape(-1, len(time.labels), 3).T


def coverage(trend, *sample):
    """The share of points that have a band, and the share of those bands that hold the truth."""
    _, low, high = bands(*sample)
    drawn = ~np.isnan(low)
    return drawn.mean(), ((low <= trend) & (trend <= high))[drawn].mean()


def plain_band(shares, weights, time, runs):
    """One topic's low and high [period], a period and a unit at a time."""
    rows = []
    for period in range(len(time.labels)):
        members = [time.unit == unit for unit in np.unique(time.unit[time.codes == period])]
        size = np.array([weights[member].sum() for member in members])
        value = np.array([np.average(shares[member], weights=weights[member]) for member in members])
        part = size / size.sum()
        mean = part @ value
        between = np.var([np.average(run, weights=weights * (time.codes == period)) for run in runs], ddof=1)
        rows.append((mean, np.sum((part * (value - mean)) ** 2 / (1 - part)), 1 / np.sum(part**2), between))
    mean, own, n, between = np.array(rows).T
    dispersion = np.sum((n - 1) * n * own) / np.sum((n - 1) * mean * (1 - mean))
    variance = (own + dispersion * mean * (1 - mean) / n) / 2
    users = 1 / (variance / mean**2 + 1 / n)
    freedom = np.where((users >= 2) & (n / dispersion >= 20), users - 1 + np.minimum(users.sum() - users, 8), np.nan)
    ends = stats.t.interval(0.95, freedom, special.logit(mean), np.sqrt(variance) / (mean * (1 - mean)))
    below, above = np.sqrt((special.expit(ends) - mean) ** 2 + stats.norm.ppf(0.975) ** 2 * between)
    return np.clip([mean - below, mean + above], 0, 1)


def test_band_equals_its_plain_version():
    random = np.random.default_rng(0)
    shares, weights, time = draw_units(waves(6, 5, 1, random), 12, 3, random, spread=0.7, parts=3)
    runs = [shares, *(shares * random.lognormal(0, 0.3, shares.shape) for _ in range(2))]
    _, low, high = bands(shares, weights, time, *runs[1:])
    assert 0 < np.isnan(low).mean() < 0.7
    for topic in range(5):
        expected = plain_band(shares[:, topic], weights, time, [run[:, topic] for run in runs])
        np.testing.assert_allclose([low[:, topic], high[:, topic]], expected, atol=1e-5)


@pytest.mark.parametrize(("spread", "parts"), [(0, 1), (1, 1), (0.6, 4)])
@pytest.mark.parametrize(
    ("concentration", "units", "least_drawn"),
    [(0.5, 30, 0.1), (0.5, 300, 0.8), (2, 30, 0.35), (2, 100, 0.7), (10, 10, 0.3), (10, 100, 0.9), (50, 5, 0.4)],
)
def test_drawn_bands_cover_the_true_trend(concentration, units, least_drawn, spread, parts):
    random = np.random.default_rng(1)
    trend = waves(60, 20, 1, random)
    drawn, covered = coverage(trend, *draw_units(trend, units, concentration, random, spread, parts))
    assert drawn >= least_drawn
    assert 0.88 <= covered <= 0.99


@pytest.mark.parametrize("units", [30, 100])
def test_bands_allow_for_heavy_users_that_a_period_happens_to_miss(units):
    """Every unit has a trace of the topic, and one in twenty is about it. The trace alone looks very precise."""
    random = np.random.default_rng(2)
    time = years(np.arange(600).repeat(units))
    share = random.gamma(20, 0.001, len(time.codes)) + 0.6 * (random.random(len(time.codes)) < 0.05)
    _, low, high = bands(np.column_stack([share, 1 - share]), np.ones(len(share)), time)[..., 0]
    drawn = ~np.isnan(low)
    assert drawn.mean() > 0.3
    assert ((low <= 0.05) & (high >= 0.05))[drawn].mean() >= 0.88


def test_bands_see_through_the_prior_in_short_documents():
    random = np.random.default_rng(3)
    trend = waves(30, 10, 1, random)
    shares, _, time = draw_units(trend, 300, 3, random)
    smoothed = Distributions.from_counts(sparse.csr_array(random.multinomial(10, shares)), np.full(10, 0.5))
    drawn, covered = coverage(trend, smoothed, np.full(len(shares), 10.0), time)
    assert drawn > 0.9
    assert covered >= 0.88
    share, low, high = bands(smoothed, np.full(len(shares), 10.0), time)
    assert np.abs(share / trend - 1).max() > 0.5
    assert not ((share < low) | (share > high)).any()


def test_many_documents_of_a_few_units_get_no_band():
    random = np.random.default_rng(4)
    share, low, high = bands(*draw_units(waves(3, 4, 0, random), 4, 100, random, parts=200))
    assert np.isfinite(share).all()
    assert np.isnan([low, high]).all()


def test_a_topic_that_one_unit_or_none_uses_gets_no_band():
    shares = np.tile([1.0, 0, 0], (100, 1))
    shares[0] = [0, 1, 0]
    _, low, _ = bands(shares, np.ones(100), years(np.zeros(100)))
    assert np.isnan(low[0]).tolist() == [False, True, True]
