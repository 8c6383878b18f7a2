import datetime
import re
from xml.etree import ElementTree

import altair as alt
import numpy as np
import pytest
import vl_convert

from topiccheck.errors import InputError
from topiccheck.report.charts.catalogue import KINDS, chart

from support.findings import made_up_findings

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def findings():
    return made_up_findings()


def rows(drawn):
    return drawn.data["values"]


def rendered(drawn):
    return ElementTree.fromstring(vl_convert.vegalite_to_svg(drawn.to_dict(validate=False)))


def texts(svg, role):
    """The visible texts in the groups with this role."""
    groups = [group for group in svg.iter(f"{SVG}g") if f"role-{role}" in group.get("class", "").split()]
    return [" ".join(text.itertext()) for group in groups for text in group if text.get("opacity") != "0"]


def curve_over(dates):
    return chart(made_up_findings(topics=2, runs=1, by=None, words=False, dates=dates), "curves", 0)


@pytest.mark.parametrize(
    "name", [name for name in KINDS if name not in ("gaps", "framing", "part_curves", "subject_eras")]
)
def test_every_chart_saves_with_a_title_and_a_labelled_axis(findings, name, tmp_path):
    of_topic = KINDS[name].of_topic
    drawn = chart(findings, name, topic=0 if of_topic else None)
    drawn.save(tmp_path / "chart.svg")
    svg = ElementTree.parse(tmp_path / "chart.svg").getroot()
    assert texts(svg, "title-text")[-1].startswith("Topic 0: Navy") == of_topic
    assert texts(svg, "axis-title")
    alt.vconcat(drawn, drawn).to_dict()
    assert any(len(group) for group in svg.iter(f"{SVG}g") if "role-mark" in group.get("class", ""))


def test_a_chart_saves_as_png(findings, tmp_path):
    chart(findings, "words", "Navy").save(tmp_path / "words.png")
    assert (tmp_path / "words.png").read_bytes().startswith(b"\x89PNG")


def test_a_curve_holds_the_tables_figures_and_a_grey_line_for_each_run(findings):
    table, drawn = findings.curves.query("topic == 4"), chart(findings, "curves", 4)
    assert [(row["x"], row["period"]) for row in rows(drawn)] == [(int(year), year) for year in table["period"]]
    for field in ("share", "smooth", "low", "high"):
        np.testing.assert_allclose([row[field] for row in rows(drawn)], table[field], rtol=2e-3)
    np.testing.assert_allclose([row["run2"] for row in rows(drawn)], findings.arrays["run_curves"][4, 2], atol=2e-3)
    assert sum(path.get("stroke-width") == "0.8" for path in rendered(drawn).iter(f"{SVG}path")) == 4


def test_each_group_has_its_own_curve(findings):
    table = findings.group_curves.query("group == 'Tory' and topic == 2")
    shares = [row["share"] for row in rows(chart(findings, "group_curves", 2)) if row["group"].strip() == "Tory"]
    np.testing.assert_allclose(shares, table["share"], rtol=2e-3)


def test_a_handover_shows_both_curves_and_their_sum(findings):
    early, late, total = np.reshape([row["smooth"] for row in rows(chart(findings, "handover", 1))], (3, -1))
    np.testing.assert_allclose([*early, *late], findings.curves.query("topic < 2")["smooth"], rtol=2e-3)
    np.testing.assert_allclose(total, early + late, atol=2e-4)


def test_topics_and_themes_share_a_chart_or_get_panels(findings):
    together, apart = (chart(findings, "curves", [4, "Navy", "War"], panels=panels) for panels in (False, True))
    names = ["Topic 4: w4a, w4b, w4c", "Navy", "War"]
    assert [name[2:].strip() for name in texts(rendered(together), "legend-label")] == names
    assert [name.strip() for name in texts(rendered(apart), "title-text")][:3] == names
    for name, table in [(names[0], findings.curves.query("topic == 4")), ("War", findings.curves.query("topic == 6"))]:
        for field in ("share", "smooth", "low", "high"):
            drawn = [row[field] for row in rows(together) if row["subject"].strip() == name]
            np.testing.assert_allclose(drawn, table[field], rtol=2e-3)


def test_effects_are_dots_with_intervals_and_hollow_where_they_may_be_chance(findings):
    table = findings.effects.query("topic < 6")
    drawn = chart(findings, "effects", plain=True)
    for field in ("estimate", "low", "high"):
        np.testing.assert_allclose([row[field] for row in rows(drawn)], table[field], rtol=1e-3)
    svg = rendered(drawn)
    assert sum(path.get("fill") == "white" for path in svg.iter(f"{SVG}path")) == (table["fdr"] > 0.05).sum()
    assert [text.strip() for text in texts(svg, "title-text")] == [
        f"party: {g} against Whig" for g in ("Tory", "Radical")
    ]


def test_an_intercept_and_a_splines_coefficients_are_not_drawn():
    findings = made_up_findings(topics=1, time=None, groups=list("abcde"))
    terms = {"term": ["Intercept", "s(year)[1]", "age", "party[T.b]"], "column": ["", "year", "age", "party"]}
    findings.tables["effects"] = findings.effects.assign(**terms)
    assert [row["effect"].strip() for row in rows(chart(findings, "effects"))] == ["age", "party: b against a"]


def test_a_contrast_in_an_interaction_says_where_it_holds():
    findings = made_up_findings(topics=1, time=None)
    findings.tables["effects"] = findings.effects.assign(
        term=["party[T.b]", "party[T.b]:age"], column=["party", "party:age"]
    )
    labels = [row["effect"].strip() for row in rows(chart(findings, "effects"))]
    assert labels == ["party: b against Whig (where age is zero or the reference)", "party[T.b]:age"]


def test_charts_go_together_and_the_plain_form_has_no_title(findings):
    charts = [chart(findings, "curves", 0, plain=True), chart(findings, "group_curves", [0, 1], plain=True)]
    svg = rendered(alt.vconcat(*charts, chart(findings, "words", [0, 1], plain=True), chart(findings, "map")))
    assert len(texts(svg, "title-subtitle")) == 1  # the map's
    assert {"w0a", "w1a"} < {text.strip() for text in texts(svg, "axis-label")}
    assert len([path for path in svg.iter(f"{SVG}path") if path.get("opacity") == "0.55"]) == 12 + 2 * 3 * 12


def test_a_long_period_stands_in_the_middle_of_its_dates():
    findings = made_up_findings(
        topics=1, by=None, dates=[(f"{1980 + 20 * n}…", 1980.0 + 20 * n, n, False) for n in range(3)]
    )
    findings.curves.loc[2, ["position", "end"]] = 2023.5, 2027  # the texts end in 2026
    for name in ("curves", "drift_words"):
        assert [row["x"] for row in rows(chart(findings, name, 0))][:3] == [1989.5, 2009.5, 2023]


def test_the_map_does_not_round_a_figure_across_its_threshold():
    findings = made_up_findings(topics=2)
    findings.topics["reproducibility"] = [0.8972, 0.95]
    assert [row["reproducibility_shown"] for row in rows(chart(findings, "map"))] == ["0.897", "0.95"]


def test_the_map_and_the_matrix_put_each_figure_on_its_topic(findings):
    points = rows(chart(findings, "map", variable="party"))
    assert [point["tag"] for point in points] == ["0 Navy", "1", "2", "3", "4", "5"]
    excess = findings.drift.query("variable == 'party'")["excess"]
    np.testing.assert_allclose([point["excess"] for point in points], excess, atol=1e-4)
    matrix = findings.arrays["correlation"]
    cells = {(cell["first"], cell["second"]): cell["correlation"] for cell in rows(chart(findings, "correlation"))}
    assert cells == pytest.approx({tuple(at): matrix[*at] for at in np.argwhere(matrix > 0.05)}, abs=1e-3)


def test_an_outlying_first_period_shifts_no_figure():
    dates = [(str(year), year, year - 1700, year == 1700) for year in (1700, 1803, 1804)]
    findings = made_up_findings(topics=2, dates=dates)
    for name in ("curves", "group_curves", "handover"):
        assert {(row["period"], row["x"]) for row in rows(chart(findings, name, 0))} == {("1803", 1803), ("1804", 1804)}


def test_outlying_periods_stay_off_the_axis():
    years = [1803, 1804, 1805, 1820, 1821, 1925]
    svg = rendered(curve_over([(str(year), year, year - 1803, year == 1925) for year in years]))
    assert max(int(label) for label in texts(svg, "axis-label") if label.isdigit()) <= 1821
    assert "13 documents dated 1925" in texts(svg, "title-subtitle")[0]


@pytest.mark.parametrize(
    ("first", "days", "count", "expected"),
    [
        ("1642-01-01", 1, 3, r"[123] Jan 1642"),
        ("1641-12-30", 7, 30, r"[A-Z][a-z]{2} 164[12]"),
        ("1999-12-31", 1, 1, r"31 Dec 1999"),
        ("0800-01-01", 365, 40, r"8[0-4]\d"),
    ],
)
def test_early_dates_and_short_periods_get_readable_axes(first, days, count, expected):
    dates = []
    for step in range(count):
        day = datetime.date.fromisoformat(first) + datetime.timedelta(days * step)
        length = datetime.date(day.year, 12, 31).timetuple().tm_yday
        dates.append((str(day), day.year + (day.timetuple().tm_yday - 1) / length, step, False))
    labels = [label for label in texts(rendered(curve_over(dates)), "axis-label") if "%" not in label]
    assert len(set(labels)) == len(labels) >= min(count, 3)
    assert all(re.fullmatch(expected, label) for label in labels), labels


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trends", 0], "The charts are: map"),
        (["curves"], "shows one topic"),
        (["curves", []], "shows one topic"),
        (["curves", [0, "Peace"]], "one of these names.*It is 'Peace'"),
        (["words", "War"], "topics only"),
        (["effects", 0, "year"], "It has: party"),
        (["map", 0], "Leave out topic"),
        (["curves", 6], "from 0 to 5"),
        (["curves", -1], "from 0 to 5"),
        (["curves", ""], "from 0 to 5"),
        (["curves", 0, "volume"], "It has: year"),
        (["handover", 3], "part of a handover"),
    ],
)
def test_a_chart_that_cannot_be_drawn_says_why(findings, arguments, message):
    with pytest.raises(InputError, match=message):
        chart(findings, *arguments)
