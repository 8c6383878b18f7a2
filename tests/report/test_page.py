"""The report as a reader meets it, in Chromium. Every visit fails on a console error or a network request."""

import re
from dataclasses import replace

import numpy as np
import pytest

from topiccheck.notes import Note
from topiccheck.report.page import render_report

from support import resources
from support.findings import made_up_findings

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
AWKWARD = """</script><b>"'[a.b]\\{{x}}&lt;"""
CHARTS = "main:not([hidden]) .chart"
ALL_DRAWN = f"[...document.querySelectorAll('{CHARTS}')].every(c => !c.checkVisibility() || c.querySelector('svg'))"


@pytest.fixture(scope="module")
def browser():
    executable = resources.program("chromium")
    with resources.package("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    page, path, faults = browser.new_page(viewport={"width": 1280, "height": 720}), tmp_path / "report.html", []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda sent: sent.url.startswith((path.as_uri(), "blob:", "data:")) or faults.append(sent.url))

    def visit(html, width=1280):
        path.write_text(html, encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 720})
        page.goto(path.as_uri())
        page.wait_for_function(ALL_DRAWN)
        return page

    yield visit
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def findings():
    return made_up_findings()


@pytest.fixture(scope="module")
def report(findings):
    return render_report(findings)


def open_topic(page, topic):
    page.locator(f"#table a[href='#topic-{topic}']").press("Enter")
    page.wait_for_selector(f"#topic:not([hidden]) h1:has-text('Topic {topic}')")
    page.wait_for_function(ALL_DRAWN)


def listed(page):
    links = page.eval_on_selector_all("#table tbody tr:not([hidden]) a", "links => links.map(link => link.hash)")
    return [int(link.removeprefix("#topic-")) for link in links]


def titles(page):
    return page.locator("main:not([hidden]) figcaption strong").all_text_contents()


def chart_of(page, title):
    return page.locator("main:not([hidden]) figure", has=page.get_by_text(title, exact=True)).first


def assert_whole(page):
    """Each chart has marks, nothing sticks out sideways, and no missing value shows through."""
    marks = "charts => charts.filter(c => c.checkVisibility()).map(c => c.querySelectorAll('.role-mark > *').length)"
    assert all(page.eval_on_selector_all(CHARTS, marks))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not re.search(r"\b(nan|NaN|undefined|null)\b|\bNone\b(?![. ])", page.inner_text("main:not([hidden])"))


def test_a_reader_sorts_searches_and_opens_a_topic_with_the_keyboard(visit, report, findings):
    page = visit(report)
    assert page.inner_text("h1") == "2 of the 6 topics are sound"
    assert page.locator(".verdicts .unreliable li").first.bounding_box()["y"] < 720
    assert_whole(page)

    by_stability = findings.topics.sort_values("stability", ascending=False)["topic"].tolist()
    page.get_by_role("button", name="Stability").press("Enter")
    assert listed(page) == by_stability
    page.get_by_role("button", name="Stability").press("Enter")
    assert listed(page) == by_stability[::-1]
    for query, topics in [("W4C", [4]), ("navy", [0]), ("nothing", [])]:
        page.fill("#search", query)
        assert listed(page) == topics
    page.fill("#search", "")
    page.select_option("#verdict", "sound")
    assert sorted(listed(page)) == [0, 3]
    page.select_option("#verdict", "")

    open_topic(page, 0)
    assert "The reason for topic 0." in page.inner_text("#topic")
    assert {"Share over time", "The handover", "Share by party", "Share over time, by party"} < set(titles(page))
    assert {"Against shuffled dates", "MI against the model", "When the mismatching words peak"} < set(titles(page))
    assert_whole(page)
    trend = chart_of(page, "Share over time")
    assert trend.locator(".mark-symbol path").count() == 12
    assert trend.locator(".mark-symbol path[fill=white]").count() == 1
    assert trend.locator(".mark-line").count() == 4 + 2  # each run, then the thin line and the firm one

    with page.expect_download() as download:
        trend.get_by_role("button", name="SVG").click()
    assert "Topic 0: Navy" in download.value.path().read_text(encoding="utf-8")

    page.go_back()
    page.wait_for_selector("#overview:not([hidden])")
    assert page.evaluate("document.activeElement.hash") == "#topic-0"


def test_the_page_forbids_requests(browser, report):
    page = browser.new_page()
    page.set_content(report)
    violated = page.evaluate(
        """() => new Promise(resolve => {
            addEventListener("securitypolicyviolation", event => resolve(event.effectiveDirective));
            fetch("data:,").then(() => resolve("allowed"), () => {});
        })"""
    )
    page.close()
    assert violated == "connect-src"


def test_users_text_shows_as_typed(visit):
    time, by, groups = f"year{AWKWARD}", f"by{AWKWARD}", (AWKWARD, "constructor", "__proto__")
    page = visit(render_report(made_up_findings(topics=3, time=time, by=by, groups=groups, text=AWKWARD)))
    overview = page.inner_text("#overview")
    for text in ["speeches", "Topic 0: Navy", "w1a", "Wording by by", "sea", "kind", "Two documents are empty"]:
        assert text + AWKWARD in overview
    assert page.title().startswith(f"speeches{AWKWARD}")
    chart_of(page, "Stability against drift").locator(".role-mark.mark-symbol path").first.hover(force=True)
    assert f"Topic 0: Navy{AWKWARD}" in page.inner_text("#vg-tooltip-element")

    open_topic(page, 0)
    for text in ["speech-0", "rose to speak", "By by", "w0a"]:
        assert text + AWKWARD in page.inner_text("#topic")
    assert time in chart_of(page, "Share over time").locator("svg text").all_text_contents()
    for title in (f"Share by {by}", f"Share over time, by {by}"):
        assert set(groups) < set(chart_of(page, title).locator("svg text").all_text_contents())
    assert_whole(page)


@pytest.mark.parametrize(
    ("settings", "overview", "topic", "words"),
    [
        ({"time": None, "by": None, "extras": False}, "Stability against size", "Most frequent words", "not checked"),
        ({"time": None}, "Stability against difference by party", "Words that differ by party", "Perplexity 1,234"),
        ({"runs": 1, "by": None}, "Size against drift", "Share over time", "One run cannot show"),
        ({"topics": 1, "periods": 1, "by": None}, "Two runs, topic by topic", "Share over time", "The only topic"),
        ({"words": False, "by": None}, "Stability against size", "Share over time", "came without its words"),
    ],
    ids=["no variable", "groups alone", "one run", "one topic and one period", "a bare table"],
)
def test_the_page_is_whole_on_a_phone_with_little_to_show(visit, settings, overview, topic, words):
    page = visit(render_report(made_up_findings(**settings)), width=360)
    assert overview in titles(page)
    assert words in page.inner_text("#overview")
    assert_whole(page)
    open_topic(page, 0)
    assert topic in titles(page)
    assert_whole(page)


def test_a_topic_that_could_not_be_tested_says_so_and_sorts_last(visit):
    findings = made_up_findings(topics=3, by=None)
    figures = findings.drift.columns.difference(["variable", "topic", "tokens", "units", "level"])
    findings.drift.loc[0, figures], findings.drift.loc[0, "level"] = np.nan, "untestable"
    findings.movement.loc[0, ["p_value", "shape_agreement"]] = np.nan
    findings.drift_words.loc[findings.drift_words["topic"] == 0, "excess"] = np.nan
    page = visit(render_report(findings))
    for order in ([2, 1, 0], [1, 2, 0]):
        page.get_by_role("button", name="Drift").click()
        assert listed(page) == order
    open_topic(page, 0)
    assert "too few comparable texts" in page.inner_text("#topic")
    assert "Against shuffled dates" not in titles(page)
    assert_whole(page)


def test_lack_of_convergence_comes_before_any_verdict():
    findings = made_up_findings(time=None, by=None, converged=False)
    findings = replace(findings, notes=(Note("warning", "Still improving."), *findings.notes))
    body = render_report(findings).partition("<body>")[2]
    assert body.index("Still improving.") < body.index("sound, so far") < body.index("Two documents are empty")


def test_a_thousand_topics_over_300_periods_are_small_and_usable(visit):
    html = render_report(made_up_findings(topics=1000, periods=300, runs=16, by=None))
    assert len(html.encode()) < 25_000_000
    page = visit(html)
    assert 1000 <= chart_of(page, "Two runs, topic by topic").locator(".role-mark.mark-rect path").count() <= 5000
    page.fill("#search", "999")
    assert listed(page) == [999]
    open_topic(page, 999)
    assert chart_of(page, "Share over time").locator(".mark-line").count() == 16 + 2
