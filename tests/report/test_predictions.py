from xml.etree import ElementTree

import numpy as np
import pytest
import vl_convert

import topiccheck as tc
from topiccheck.errors import InputError
from topiccheck.report.page.audit import Page

from support.studies import speeches


@pytest.fixture(scope="module")
def fitted():
    frame = speeches(160).assign(year=1800 + np.arange(160) // 8, house=["upper", "lower"] * 80)
    frame["day"] = [f"2020-03-{1 + row % 28:02}" for row in range(160)]
    judged = {"names": {0: "Navy"}, "themes": {"Both": [0, 1]}}
    return tc.audit(frame, time="year", topics=3, runs=2, iterations=20, replications=10, jobs=1, **judged)


@pytest.fixture(scope="module")
def result(fitted):
    return fitted.ask(effects="party * s(year, df=3) + house")


def drawn(chart, field):
    return [row[field].strip() if isinstance(row[field], str) else row[field] for row in chart.data["values"]]


def words(chart):
    return " ".join(ElementTree.fromstring(vl_convert.vegalite_to_svg(chart.to_dict())).itertext())


def test_the_chart_of_an_interaction_shows_each_groups_curve_their_gap_and_its_change(result):
    chart = result.chart("effects", topic="navy")
    curves, gap, dots = chart.vconcat
    for part, table in ((curves, result.group_predictions), (gap, result.gaps)):
        rows = table.query("topic == 0")
        points = sorted(zip(drawn(part, "x"), drawn(part, "estimate"), strict=True))
        np.testing.assert_allclose(
            points, sorted(zip(map(float, rows["value"]), rows["estimate"], strict=True)), atol=1e-3
        )
    assert drawn(dots, "effect") == [
        "party: Whig against Tory",
        "house: upper against lower",
        "party: Whig against Tory (change from year 1800 to 1819)",
    ]
    assert drawn(dots, "estimate")[-1] == pytest.approx(
        drawn(gap, "estimate")[-1] - drawn(gap, "estimate")[0], abs=1e-3
    )
    assert "Gap along year, by party" in words(chart)


def test_a_theme_has_the_sum_of_its_topics_predictions(result):
    shares = result.predictions.query("column == 'house' and topic < 2").groupby("value")["estimate"].sum()
    chart = result.chart("predictions", topic="both", variable="House")
    assert dict(zip(drawn(chart, "effect"), drawn(chart, "estimate"), strict=True)) == pytest.approx(
        dict(shares), abs=1e-3
    )


@pytest.mark.parametrize(
    ("formula", "asked", "shown"),
    [
        ("s(year)", {}, "Predicted share along year"),
        ("party * house", {}, "(where house is upper)"),
        ("party * day", {"time": "day"}, "Whig against Tory"),
    ],
)
def test_every_formula_has_a_chart(fitted, formula, asked, shown):
    answer = fitted.ask(effects=formula, **asked)
    assert shown in words(answer.chart("effects"))
    assert "Navy" in words(answer.chart("predictions", topic=[0, 1]))


def test_a_gap_needs_an_interaction(fitted):
    with pytest.raises(InputError, match="a number interacts"):
        fitted.ask(effects="party + year").chart("gaps", topic=0)


def test_the_page_has_the_predictions_and_tests_of_topics_and_themes(result):
    page = Page(result._study)
    for view in ("topic-2", "theme-0"):
        for kind in ("predictions/year by party", "gaps/year by party", "predictions/house"):
            assert f'data-kind="{kind}"' in page.view(view)
    assert "party:s(year, df=3)" in page.view("differences")
