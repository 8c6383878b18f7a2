import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.checks.measures import measures
from topiccheck.report.charts.curves import curves
from topiccheck.report.page.sparklines import sparklines
from topiccheck.report.prose.wording import percent

from support.findings import made_up_findings


def test_a_sparkline_runs_from_zero_to_its_peak_and_skips_outlying_periods():
    dates = [(str(year), year, year - 1800, year == 1925) for year in (1800, 1801, 1810, 1925)]
    findings = made_up_findings(topics=2, by=None, dates=dates)
    findings.curves["share"] = findings.curves["smooth"] = [0.1, 0.2, 0.0] * 2
    line = sparklines(findings, measures(findings))[1]
    assert (line.line, line.ends, line.periods) == ("M0 25 20 0 200 50", (0.1, 0.0), ("1800", "1810"))


@pytest.fixture(scope="module")
def result():
    """The sea rises, and fire has one great year. The parties take turns of ten years."""
    random, rows = np.random.default_rng(0), []
    for year in np.arange(1900, 1940).repeat(6):
        sea, fire = 0.1 + (year - 1900) / 200, 0.6 if year == 1911 else 0.05
        stems = random.choice(["sea", "fire", "land"], 60, p=[sea, fire, 1 - sea - fire])
        rows.append([year, "ab"[year // 10 % 2], *((stems == stem).mean() for stem in ("sea", "fire", "land"))])
    table = pd.DataFrame(rows, columns=["year", "party", "topic_0", "topic_1", "topic_2"])
    return tc.check(table.filter(like="topic").to_numpy(), meta=table[["year", "party"]], time="year", by="party")


def test_a_sentence_quotes_its_line_and_an_event_counts_among_the_changes(result):
    sea, fire, _ = sparklines(result._study.findings, measures(result._study.findings))
    ends = result.curves.query("topic == 0")["smooth"].iloc[[0, -1]]
    assert sea.sentence == f"Rises, from {percent(ends.iloc[0])} to {percent(ends.iloc[1])}."
    assert fire.sentence.startswith("An event in 1911: ")
    assert fire.reach == pytest.approx(0.55, abs=0.06)
    assert fire.reach > sea.reach
    assert result.topics["moves"].all()


def test_a_groups_line_and_band_break_where_it_has_no_texts(result):
    rows = pd.DataFrame(result.chart("group_curves", topic=0).data["values"])
    breaks = rows[rows["smooth"].isna()]
    assert sorted(zip(breaks["group"].str.strip(), breaks["x"], strict=True)) == [("a", 1909.5), ("b", 1919.5)]
    assert breaks[["share", "low", "high"]].isna().all(axis=None)


def test_the_curve_breaks_at_years_without_texts_and_says_when_a_group_enters():
    years = np.array([*range(1900, 1915), *range(1930, 1945)]).repeat(6)
    meta = pd.DataFrame(
        {"year": years, "party": np.where((years >= 1935) & (np.arange(180) % 2 == 0), "Green", "Whig")}
    )
    chart = tc.check(np.random.default_rng(1).dirichlet([2, 2], 180), meta=meta, time="year", by="party")
    figure = curves(chart._study.findings, None)
    assert figure.rows.loc[0].query("smooth.isna()")["x"].tolist() == [1922]
    assert "Green enters the corpus in 1935." in figure.key
