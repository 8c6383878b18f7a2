from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from topiccheck.checks.run import run_checks
from topiccheck.checks.trends import curves
from topiccheck.options import Options

from support.seasons import case_of, ensemble_of, planted_curves, planted_episode, sampled, years

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
QUIET = ["level", "unclear", ""]


def found_for(time, shares, lengths=None, unit=None, runs=()):
    lengths = np.ones(len(shares)) if lengths is None else lengths
    return curves.check_curves(
        ensemble_of(shares, *runs), lengths, time, time.unit if unit is None else unit, [], Options()
    )


def one_topic(truth, per_period, seed=0):
    """Findings where topic 0 has the true share truth[period]."""
    period = np.arange(len(truth)).repeat(per_period)
    lengths = np.full(len(period), 1000.0)
    shares = sampled(np.column_stack([truth, 1 - truth])[period], lengths, 200, np.random.default_rng(seed))
    return found_for(years(period), shares, lengths)


def test_shares_are_weighted_means_by_fine_period_and_group_without_stray_dates():
    random = np.random.default_rng(0)
    columns = pd.DataFrame({"year": np.append(random.integers(1950, 1990, 199), 2950), "party": ["a", "b"] * 100})
    shares, weights = 0.9 * random.dirichlet([1, 1, 1], 200), random.integers(1, 50, 200)
    case = case_of(columns, shares, weights, time="year", by="party")
    found = curves.check.run(case)
    assert len(case.time.labels) < found.curves["period"].nunique() == columns["year"].nunique() - 1
    assert found.summary["span"] == ["1950", "1989"]
    for row in pd.concat([found.curves, found.group_curves]).query("topic == 1").itertuples():
        inside = (columns["year"] == int(row.period)) & (pd.isna(row.group) or columns["party"] == row.group)
        assert row.share == pytest.approx(np.average(shares[inside, 1], weights=weights[inside]))
        assert (row.documents, row.units) == (inside.sum(), inside.sum())
        assert (row.start, row.position, row.end, row.no_topic) == pytest.approx(
            [*int(row.period) + np.arange(3) / 2, 0.1]
        )


def test_survey_weights_count_in_curves():
    random = np.random.default_rng(8)
    columns = pd.DataFrame({"year": np.arange(1950, 1960).repeat(12), "weight": random.integers(0, 5, 120)})
    shares, lengths = random.dirichlet([1, 1], 120), random.integers(1, 50, 120)
    case = case_of(columns, shares, lengths, time="year", period="year", weights="weight")
    expected = np.average(shares[:, 0].reshape(10, 12), 1, (lengths * columns["weight"].to_numpy()).reshape(10, 12))
    np.testing.assert_allclose(run_checks(case, ["trends.curves"]).curves.query("topic == 0")["share"], expected)


@pytest.mark.parametrize(
    ("n_units", "n_periods", "spread"), [(16, 8, 1.5), (80, 80, 0), (80, 80, 1.5), (1000, 40, 1.5)]
)
def test_bands_cover_a_smooth_truth_and_flat_topics_get_no_direction(n_units, n_periods, spread):
    random, covered, topics = np.random.default_rng(1), [], []
    for _ in range(15):
        lengths = np.ceil(500 * random.lognormal(0, spread, n_units))
        time, shares, truth = planted_curves(np.arange(n_units) * n_periods // n_units, lengths, 20, random)
        found = found_for(time, shares, lengths)
        covered.append(found.curves.assign(truth=truth.T.ravel()).query("topic < 10").eval("low <= truth <= high"))
        topics.append(found.topics.assign(truth=truth[-1] - truth[0]))
    topics = pd.concat(topics)
    assert 0.9 <= np.mean(covered) <= 0.99
    assert 0.92 <= topics.eval("change_low <= truth <= change_high").mean() <= 0.995
    assert topics.query("topic >= 10")["direction"].isin(QUIET).mean() >= 0.95


def test_speakers_who_take_turns_are_no_trend_when_they_are_the_unit():
    random, speaker = np.random.default_rng(2), np.arange(160) // 8
    shares = sampled(random.dirichlet(np.full(40, 2), 20)[speaker], np.full(160, 2000), 2000, random)
    by_text, by_speaker = (found_for(years(np.arange(160) // 2), shares, unit=unit) for unit in (None, speaker))
    assert by_text.topics["direction"].isin(QUIET).mean() < 0.3
    assert by_speaker.topics["direction"].isin(QUIET).mean() >= 0.95
    assert by_speaker.curves.eval("low <= 0.025 <= high").mean() >= 0.9


TIME = np.linspace(0, 1, 60)


@pytest.mark.parametrize(
    ("truth", "direction"),
    [
        (0.1 + 0.05 * TIME, "rises"),
        (0.2 - 0.1 * (TIME > 0.6), "falls"),
        (0.05 + 0.1 * np.sin(np.pi * TIME), "rises then falls"),
        (0.2 - 0.1 * np.sin(np.pi * TIME), "falls then rises"),
        (0.15 + 0.1 * np.cos(6 * np.pi * TIME), "varies"),
        (0.1 + 0 * TIME, "level"),
    ],
)
def test_the_direction_names_the_shape_with_one_text_a_period(truth, direction):
    assert one_topic(truth, 1).topics["direction"][0] == direction


def test_one_unusual_text_is_the_peak_but_no_finding():
    row = one_topic(np.where(np.arange(60) == 41, 0.25, 0.04), 1).topics.iloc[0]
    assert (row["direction"], row["peak"], row["event"]) == ("unclear", "1941", "")
    assert row["curve_fdr"] > 0.05


def test_an_episode_among_heavy_tails_is_found_and_the_curve_is_highest_in_it():
    random, period, rows = np.random.default_rng(8), np.arange(40).repeat(3), []
    for start in range(5, 35):
        found = found_for(years(period), *planted_episode(period, start, 15, 0.8, random))
        rows.append(found.topics["event"][0] == f"{1900 + start}..{1902 + start}")
        assert found.curves["smooth"][:40].idxmax() in range(start - 1, start + 4)
        assert found.curves.eval("low <= smooth <= high").all()
    assert np.mean(rows) >= 0.9


@pytest.mark.parametrize(("per_period", "n_periods"), [(1, 80), (25, 60)])
def test_heavy_tails_that_grow_with_a_texts_length_make_no_change(per_period, n_periods):
    random, period, findings = np.random.default_rng(9), np.arange(n_periods).repeat(per_period), []
    for _ in range(40):
        lengths = np.ceil(random.lognormal(6, 1.5, len(period)))
        shares = random.lognormal(0, np.log(lengths)[:, None] / 5 * random.random(10), (len(period), 10))
        topics = found_for(years(period), shares / shares.sum(axis=1, keepdims=True), lengths).topics
        findings.append((topics["curve_fdr"] <= 0.05).any())
    assert np.mean(findings) <= 0.1


def test_no_direction_contradicts_its_interval():
    random, rows = np.random.default_rng(10), []
    for _ in range(60):
        period = np.arange(random.integers(3, 30)).repeat(random.choice([1, 2, 5, 30]))
        lengths = np.ceil(200 * random.lognormal(0, 1, len(period)))
        year, shares, _ = planted_curves(period, lengths, random.choice([5, 30, 300]), random, n_topics=10)
        runs = [shares * random.lognormal(0, 0.2, shares.shape) for _ in range(random.choice([0, 3]))]
        rows.append(found_for(year, shares, lengths, runs=runs).topics)
    said = dict(list(pd.concat(rows).dropna(subset="change_low").groupby("direction")))
    assert (said["rises"]["change_low"] > 0).all()
    assert (said["falls"]["change_high"] < 0).all()
    assert said["level"].eval("change_low <= 0 <= change_high").all()


def test_a_few_runs_that_give_a_topic_more_do_not_lower_its_band():
    shares = np.random.default_rng(11).dirichlet([40, 960, 1000], 60)
    merged = shares + np.array([0.1, -0.1, 0])
    alone, among = (
        found_for(years(np.arange(60)), shares, runs=runs).curves[:60] for runs in ([], [*[shares] * 12, *[merged] * 3])
    )
    assert (among["low"] > 0.9 * alone["low"]).all()
    assert (among["high"] > 0.08).all()


@pytest.mark.parametrize("per_period", [4, 20])
def test_a_peak_in_one_period_is_named_and_not_called_level(per_period):
    row = one_topic(np.where(np.arange(60) == 41, 0.25, 0.04), per_period).topics.iloc[0]
    assert (row["direction"], row["peak"], row["event"], row["curve_peak"]) == ("spikes", "1941", "1941", "")
    assert row["change_low"] < 0 < row["change_high"]


@pytest.mark.parametrize(("per_period", "concentration"), [(3, 200), (20, 5)])
def test_a_spike_in_any_period_is_an_event_and_no_lasting_change(per_period, concentration):
    random, period, rows = np.random.default_rng(6), np.arange(30).repeat(per_period), []
    lengths = np.full(len(period), 500.0)
    for when in range(30):
        truth = np.where(period == when, 0.6, 0.1)
        shares = sampled(np.column_stack([truth, *[(1 - truth) / 3] * 3]), lengths, concentration, random)
        rows.append(found_for(years(period), shares, lengths).topics.iloc[0])
    topics = pd.DataFrame(rows)
    assert topics["event"].tolist() == years(period).labels
    assert (topics["direction"] == "spikes").mean() >= 0.95
    assert topics.eval("change_low <= 0 <= change_high").mean() >= 0.9


def test_texts_of_one_topic_each_show_an_event_and_make_none_up():
    random, period = np.random.default_rng(7), np.arange(20).repeat(20)

    def events(share):
        truth = np.where(period == 10, share, 0.1)
        shares = random.multinomial(1, np.column_stack([truth, *[(1 - truth) / 9] * 9])).astype(float)
        return found_for(years(period), shares).topics["event"]

    assert np.mean([events(0.7)[0] == "1910" for _ in range(20)]) >= 0.9
    assert np.mean([(events(0.1) != "").any() for _ in range(40)]) <= 0.05


def test_an_event_on_a_rise_leaves_the_rise_and_is_told_from_the_curves_peak():
    row = one_topic(np.where(np.arange(60) == 20, 0.5, 0.1 + 0.1 * TIME), 3).topics.iloc[0]
    assert (row["direction"], row["event"], row["peak"], row["curve_peak"]) == ("rises", "1920", "1920", "1959")
    assert row["change_low"] < 0.1 < row["change_high"]


def test_a_scrap_of_text_is_not_the_peak():
    shares = np.column_stack([np.append(TIME[:-1] / 2, 1), np.append(1 - TIME[:-1] / 2, 0)])
    assert found_for(years(np.arange(60)), shares, np.append(np.full(59, 500.0), 3)).topics["peak"][0] == "1958"


def test_a_topic_that_appears_from_nothing_keeps_a_tight_band_within_bounds():
    table = one_topic(np.where(TIME > 0.5, 0.98, 0), 3).curves
    assert table.eval("0 <= low <= smooth <= high <= 1").all()
    first = table.query("topic == 0")
    assert first["high"][:20].max() < 0.06
    assert first["low"][40:].min() > 0.9


def test_runs_that_differ_in_a_topics_size_widen_its_band_but_not_its_change():
    shares = np.random.default_rng(3).dirichlet([50, 50, 50], 60)
    one, two = (
        found_for(years(np.arange(60)), shares, runs=runs) for runs in ([], [shares + np.array([0.1, -0.1, 0])])
    )
    widths = [found.curves.eval("high - low").groupby(found.curves["topic"]).mean() for found in (one, two)]
    assert (widths[1] / widths[0]).round(3).gt(1).tolist() == [True, True, False]
    np.testing.assert_allclose(one.topics["change_low"], two.topics["change_low"], atol=1e-5)


def test_more_periods_than_are_fitted_each_get_their_place_on_the_curve():
    truth = np.linspace(0.1, 0.3, 900)
    np.testing.assert_allclose(one_topic(truth, 1).curves["smooth"][:900], truth, atol=0.01)


@pytest.mark.parametrize("period", [[0], [0] * 30, [0, 1], [0, 0, 1, 5], [0, 1, 2, 3, 4, 5], [0] * 15 + [1] * 15])
def test_few_periods_or_units_give_what_they_can(period):
    n = len(period)
    shares = np.column_stack([0.5 * np.random.default_rng(4).dirichlet([1, 1], n), np.full(n, 0.5), np.zeros(n)])
    found = found_for(years(period), shares)
    assert found.curves["smooth"].between(0, 1).all()
    assert found.curves["low"].notna().all() == (n >= 5)
    assert (found.topics["direction"][0] != "") == (n >= 10 and period[-1] > 0)
    assert found.topics["direction"][2] in ("level", "")
    assert found.topics["peak"][2:].tolist() == ["", ""]


def test_a_documents_length_changes_no_direction_through_the_prior():
    random, lengths = np.random.default_rng(5), np.repeat([5.0, 200.0], 500)
    counts = random.multinomial(lengths.astype(int), [0.1, 0.9])
    shares = ensemble_of(counts / lengths[:, None]).reported.doc_topic
    smoothed = replace(shares, observed=(shares.observed * (lengths / (lengths + 4))[:, None]).tocsr())
    smoothed = replace(smoothed, row_weight=1 / (lengths + 4), prior=np.array([2.0, 2.0]))
    found = found_for(years(np.arange(1000) // 50), smoothed, lengths)
    assert found.curves["share"][0] > 0.25
    assert found.topics["curve_p"][0] > 0.01
    assert found.curves.query("topic == 0").eval("low <= 0.1 <= high").mean() >= 0.9
