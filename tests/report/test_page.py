"""The pages as a reader meets them. They share one browser."""

from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.judgements.names import read_labels
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.report.page.audit import render_report

from support import resources
from support.browser import (
    PHONE,
    POINTS,
    VIEW,
    assert_whole,
    centre,
    downloaded,
    figure,
    find,
    go,
    listed,
    settle,
    unfold,
)
from support.findings import made_up_findings, made_up_study
from support.studies import speeches

AWKWARD = """</script><b>"'[a.b]\\{{x}}&lt;"""


@pytest.fixture(scope="module")
def study():
    return made_up_study(length=25)


@pytest.fixture(scope="module")
def report(study):
    return render_report(study)


def test_a_reader_sorts_searches_opens_a_topic_and_comes_back_by_keyboard(visit, report, study):
    page = visit(report)
    assert page.inner_text("h1") == "2 of the 6 topics are sound"
    assert page.locator("#named h3").all_inner_texts() == ["Topic 0: Navy"]
    assert page.locator("#usable h3").all_inner_texts() == ["Topic 3: w3a, w3b, w3c"]
    assert_whole(page)
    for query, topics in [("W4T", [4]), ("navy", [0]), ("medicaid", [5]), ("medic", [5]), ("2", [2]), ("absent", [])]:
        assert find(page, query) == topics
    page.get_by_role("link", name="Topics", exact=True).click()

    order = study.findings.topics.sort_values("reproducibility", ascending=False)["topic"].tolist()
    for expected in (order, order[::-1]):
        page.get_by_role("button", name="Reproducibility").press("Enter")
        assert listed(page) == expected
    page.select_option("#verdict", "sound")
    assert sorted(listed(page)) == [0, 3]

    link = page.locator("#table a[href='#topic-3']")
    link.focus()
    place = page.evaluate("scrollY")
    link.press("Enter")
    settle(page, "Topic 3")
    assert "The reason for topic 3." in page.inner_text(VIEW)
    curve = figure(page, "curves")
    assert curve.get_by_role("img", name="Share over time. Topic 3").count() == 1
    curve.locator("summary").press("Enter")
    shares = study.findings.curves.query("topic == 3")["share"]
    curve.locator("table").wait_for()
    cells = curve.locator("td:nth-child(2)").all_inner_texts()
    np.testing.assert_allclose([float(cell.rstrip("%")) / 100 for cell in cells], shares, rtol=0.01)

    page.go_back()
    settle(page, "topics are sound")
    assert page.evaluate("[scrollY, document.activeElement.hash]") == [place, "#topic-3"]
    assert place > 0


def test_a_point_stands_at_its_date_and_opens_its_passages_whole(visit, report, study):
    page = visit(report)
    go(page, "topic-0")
    curve = figure(page, "curves")
    for year in (1802, 1810):
        tick = curve.locator(".role-axis-label text", has_text=str(year))
        assert centre(curve.locator(POINTS).nth(year - 1800))[0] == pytest.approx(centre(tick)[0], abs=1.5)

    curve.locator(POINTS).nth(7).click(force=True)
    page.wait_for_selector(".about:has-text('1807')")
    shares = study.ensemble.reported.doc_topic.dense()[:, 0]
    best = 7 * 12 + shares[7 * 12 : 8 * 12].argmax()
    passage = page.locator(".reader blockquote").first
    party = study.corpus.table["party"][best]
    assert passage.locator(".source").first.inner_text() == f"1807 · {party} · Mr Fox"
    assert f"{shares[best]:.0%} in this topic" in passage.inner_text()
    passage.get_by_role("button", name="Read it whole").click()
    assert passage.locator(".text").inner_text() == study.corpus.passages([best])[0]
    assert passage.locator("mark").all_inner_texts() == [f"W0{'ABCDEFGHIJ'[at % 10]}" for at in range(25)]
    page.get_by_label("Ordinary").check()
    page.wait_for_selector(".about:has-text('Drawn at random from 1807')")
    assert page.inner_text(".reader .more-command") == "topiccheck passages DIR --topic 0 --period 1807 --ordinary"

    page.get_by_label("Most typical").check()
    page.get_by_label("Period").select_option("")
    page.get_by_label("Only passages with this word or phrase").fill(f"of SPEECH-{best}")
    page.wait_for_selector(f".about:has-text('1 has “of SPEECH-{best}”')")
    assert page.locator(".reader mark.hit").all_inner_texts() == [f"of speech-{best}"]

    assert "The wording changes, and the subject holds." in page.inner_text(VIEW)
    early, late = (page.locator(f"[data-era={side}] .source b").all_inner_texts() for side in ("early", "late"))
    assert max(early) < "1804" < "1808" < min(late)
    unfold(page)
    assert_whole(page)


def test_names_survive_a_reload_reach_the_figure_and_are_read_back(visit, report, study, tmp_path):
    names = {0: "Navy", 1: '=1+1, "corn"', 4: f"<i>é{AWKWARD}"}
    page = visit(report)
    page.click("#naming")
    for topic in (1, 4):
        page.get_by_label(f"The name of topic {topic}").fill(names[topic])
        page.get_by_label(f"The theme of topic {topic}").fill("@sea; <b>")
        page.locator(f"#table [data-pick='{topic}']").check()
    page.reload()
    settle(page)
    assert page.inner_text("#table a[href='#topic-4']") == f"Topic 4: {names[4]}"
    page.click("#naming")
    files = {}
    for name in ("names", "themes"):
        files[name] = tmp_path / f"my-{name}.csv"
        files[name].write_bytes(downloaded(page, page.locator(f"[data-download={name[:-1]}]")).read_bytes())
    assert pd.read_csv(files["names"])["name"][1] == f"'{names[1]}"  # which no spreadsheet runs
    assert read_labels(files["names"], "name", 6, Options()) == names
    assert read_labels(files["themes"], "theme", 6, Options()) == {0: "War", 1: "@sea; <b>", 4: "@sea; <b>"}

    go(page, "figure", "A figure")
    page.wait_for_selector("#composed .chart[role=img]")
    svg = ElementTree.parse(downloaded(page, page.get_by_role("button", name="SVG"))).getroot()
    words = {text.strip() for text in svg.itertext()}
    assert {f"● {names[1]}", f"▲ {names[4]}", "Share of the text"} < words
    assert "Share over time" not in words
    data = pd.read_csv(downloaded(page, page.get_by_role("button", name="CSV")))
    curves = study.findings.curves.query("topic in (1, 4)")
    assert data["subject"].unique().tolist() == [f"'{names[1]}", names[4]]
    np.testing.assert_allclose(data[["period", "share", "low"]], curves[["period", "share", "low"]].astype(float), 2e-3)

    go(page, "model", "all right")
    figure(page, "map").locator(POINTS).nth(4).hover(force=True)
    assert f"Topic 4: {names[4]}" in page.inner_text("#tip")


def test_users_text_shows_as_typed(visit):
    time, by, groups = f"year{AWKWARD}", f"by{AWKWARD}", (AWKWARD, "constructor", "__proto__")
    page = visit(render_report(made_up_study(topics=3, time=time, by=by, groups=groups, text=AWKWARD)))
    overview = page.text_content("#overview")
    for text in ["Topic 0: Navy", "Theme: War", "w1a", "sea", "kind", "Two documents are empty"]:
        assert text + AWKWARD in overview
    assert page.title().startswith(f"speeches{AWKWARD}")
    go(page, "topic-0")
    for text in ["Sir", "Mr Fox", "By by", "w0a"]:
        assert text + AWKWARD in page.inner_text(VIEW)
    assert time in figure(page, "curves").locator("svg text").all_text_contents()
    assert set(groups) < {text[2:] for text in figure(page, "group_curves").locator("svg text").all_text_contents()}
    go(page, "theme-0", "Theme: War")
    assert page.locator(f"{VIEW} .reader blockquote").count() == 4


def test_print_repeats_the_headings_and_shows_the_filter(visit):
    page = visit(render_report(made_up_study(topics=120, periods=3, by=None, words=False)))
    page.select_option("#verdict", "caution")
    sheets = resources.package("pypdfium2").PdfDocument(page.pdf())
    texts = [sheet.get_textpage().get_text_range() for sheet in sheets]
    first = next(
        at for at, text in enumerate(texts) if "Showing 40 of 120 topics: those with the verdict caution" in text
    )
    last = next(at for at, text in enumerate(texts) if at >= first and "Topic 118" in text)
    assert last > first
    assert "Verdict" in texts[last]


def test_on_a_phone_a_tap_opens_the_topic_under_it_and_no_labels_overprint(visit):
    study = made_up_study(topics=30, periods=3, by=None)
    study.findings.topics.loc[[4, 7, 10], ["reproducibility", "continuity"]] = [[0.5, 0.5], [0.59, 0.5], [0.59, 0.5]]
    page = visit(render_report(study), PHONE)
    go(page, "model", "all right")
    assert_whole(page)
    chart = figure(page, "map")
    boxes = chart.locator(".role-mark.mark-text").first.evaluate(
        "group => [...group.children].filter(text => text.textContent).map(text => text.getBoundingClientRect())"
    )
    assert len(boxes) >= 3
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or abs(a["top"] - b["top"]) >= 12
    chart.scroll_into_view_if_needed()
    page.touchscreen.tap(*centre(chart.locator(POINTS).nth(7)))
    page.wait_for_selector("#tip a")
    assert [text.split(":")[0] for text in page.locator("#tip a").all_inner_texts()] == ["Topic 7", "Topic 10"]
    page.touchscreen.tap(*centre(chart.locator(POINTS).nth(4)))
    settle(page, "Topic 4:")


@pytest.mark.parametrize(
    ("settings", "chart", "words"),
    [
        ({"time": None, "by": None, "extras": False, "runs": 1}, "words", "One run cannot show"),
        ({"time": None}, "effects", "The largest differences"),
        ({"topics": 1, "periods": 1, "by": None}, "curves", "The only topic"),
        ({"words": False, "by": None}, "curves", "came without its words"),
    ],
    ids=["no variable and one run", "groups alone", "one topic and one period", "a bare table"],
)
def test_the_page_is_whole_on_a_phone_with_little_to_show(visit, settings, chart, words):
    page = visit(render_report(made_up_study(**{"topics": 3} | settings)), PHONE)
    assert words in page.inner_text(VIEW)
    assert_whole(page)
    go(page, "topic-0")
    assert figure(page, chart).is_visible()
    assert "speech-" in page.inner_text(".reader")
    assert_whole(page)


def test_the_comparison_lists_its_topics_and_gives_details_on_a_tap(visit, tmp_path):
    quick = {"model": "gap", "iterations": 3, "replications": 10, "runs": 2, "jobs": 1}
    comparison = tc.compare(speeches().rename(columns={"year": AWKWARD}), topics=[2, 3], time=AWKWARD, **quick)
    comparison.table["converged"] = [True, False]
    comparison.save(tmp_path / "out")
    page = visit((tmp_path / "out" / "report.html").read_text("utf-8"), PHONE)
    unfold(page)
    assert_whole(page)
    text = page.inner_text(VIEW)
    assert all(", ".join(words.split()) in text for words in comparison.topics["words"])
    assert f"depend on “{AWKWARD}”" in page.inner_text("#citable")
    assert ["not settled" in row for row in page.locator("main > .scroll tbody tr").all_inner_texts()] == [False, True]
    point = figure(page, "perplexity").locator(POINTS).nth(1)
    point.scroll_into_view_if_needed()
    page.touchscreen.tap(*centre(point))
    page.wait_for_selector("#tip:has-text('Settled no')")


def test_the_page_forbids_requests_and_follows_a_dark_system(browser, report):
    page = browser.new_page(color_scheme="dark")
    page.set_content(report)
    violated = page.evaluate(
        """() => new Promise(resolve => {
            addEventListener("securitypolicyviolation", event => resolve(event.effectiveDirective));
            fetch("data:,").then(() => resolve("allowed"), () => {});
        })"""
    )
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.close()
    assert violated == "connect-src"
    assert background == "rgb(23, 27, 30)"


def test_lack_of_convergence_comes_before_any_verdict():
    findings = made_up_findings(time=None, by=None, converged=False)
    findings = replace(findings, notes=(Note.warning("not-converged", "Still improving.", "verdicts"), *findings.notes))
    body = render_report(replace(made_up_study(time=None, by=None), findings=findings)).partition("<body>")[2]
    assert body.index("Still improving.") < body.index("sound, so far") < body.index("Two documents are empty")
