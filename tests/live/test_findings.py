"""Kept findings follow every later change, go into a Word document, and know whether their test still holds."""

import base64
import html
import io
import re
import shutil
import zipfile
from urllib.parse import urlencode

import docx
import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.judgements.kept import kept_findings, latest_test
from topiccheck.report.prose.wording import points
from topiccheck.workflows.asking.inherit import _matches

from support.addresses import SUBJECTS, audited, topic_of
from support.browser import DESK, POINTS, VIEW, assert_whole, centre, chromium, downloaded, settle, visiting
from support.live import InProcess, Refused, opened

ODD = "<b>R&D\x01\x7f {{x}}"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    audited().save(folder := tmp_path_factory.mktemp("kept"))
    return folder


@pytest.fixture
def server(saved, tmp_path):
    return InProcess(shutil.copytree(saved, tmp_path / "study"))


@pytest.fixture(scope="module")
def farming():
    return topic_of(audited(), "farming")


def keep(server, **settings):
    return server.step("keep", value=urlencode(settings, True))


def shown(server, result="."):
    """The text of each finding in the view."""
    sections = server.job("own/findings", {}, result=result).split('<section class="finding">')[1:]
    return [html.unescape(re.sub("<script.*?</script>|<.*?>", "", one)) for one in sections]


def slope(server, topic):
    """Per year, as the formula gives it for the study as it now is."""
    effects = tc.load(server.served.home.root).ask(effects="year").effects
    return f"{points(effects.query(f'topic == {topic}').set_index('term')['estimate']['year'])} percentage points"


def undo(server):
    server.job("undo", {"id": server.ask("state")["undo"]["id"]})


def test_a_finding_follows_names_settings_divisions_and_undo(server, farming):
    assert [keep(server, about=f"topic-{farming}", kind="change")["kept"] for _ in range(2)] == [1, 1]
    server.step("name", topic=farming, value="Land")
    [first] = shown(server)
    assert "“Land” falls" in first
    assert slope(server, farming) in first
    server.step("settings", settings={"where": ["year>=1990"]})
    assert slope(server, farming) not in first
    assert slope(server, farming) in shown(server)[0]
    undo(server)
    server.step("divide", topic=farming)
    assert all(part in shown(server)[0] for part in ("“Land (part 1)”", "divided", slope(server, farming)))
    undo(server)
    [one] = kept_findings(tc.load(server.served.home.root)._study.topics)
    assert server.step("remove-finding", value=one)["kept"] == 0
    undo(server)
    assert shown(server) == [first]
    server.step("settings", settings={"time": [""]})
    assert "no figure any more" in shown(server)[0]


def test_a_theme_and_a_subject_are_followed_under_new_names_until_they_are_gone(server, farming):
    pair = [farming, topic_of(audited(), "war")]
    server.step("join", topics=pair, value="Land")
    sheet = (result := tc.load(server.served.home.root)).sample(80)
    about = sheet["text"].map(lambda text: sum(word in SUBJECTS["health"] for word in text.split()) > 10)
    result.ask(codes=sheet.assign(subjects=np.where(about, "care", "none"))).save(server.served.home.root)
    keep(server, about="theme-0", name="Land", kind="change")
    keep(server, about="subject-0", name="care", kind="change")
    with pytest.raises(Refused):
        keep(server, about="theme-0", name="Another tab’s", kind="change")
    server.step("join", topics=pair, value="Soil")
    assert not server.edit_subject("name", "care", "nursing")
    theme, subject = shown(server)
    assert "share of the theme “Soil”" in theme
    assert "corrected share of the subject “nursing”" in subject
    server.step("join", topics=pair, value="")
    assert "“Land” has no figure any more" in shown(server)[0]


def test_a_new_fit_takes_over_the_findings_whose_topics_it_has(server):
    for topic in range(4):
        keep(server, about=f"topic-{topic}", kind="change")
    name = server.ask("fit/again", {"option": "topics", "value": "3"})
    assert server.fitted(name)["state"] == "done"
    matches = _matches(*(tc.load(server.served.home.root / one)._study.fit for one in (".", name)))
    assert 0 < len(matches) < 4
    for topic, text in zip(range(4), shown(server, name), strict=True):
        assert (f"share of topic {matches[topic]} " if topic in matches else "no figure any more") in text


def test_the_document_has_each_finding_with_its_picture_and_keeps_text_as_text(server, farming):
    with pytest.raises(Refused):
        server.job("findings", {})
    root = server.served.home.root
    server.job("columns", b"id,side\n" + b"".join(b"%d,a\x02<%d\n" % (n, n % 2) for n in range(1, 25)), name="more.csv")
    server.step("name", topic=farming, value=ODD)
    keep(server, about=f"topic-{farming}", kind="change")
    keep(server, about=f"topic-{farming}", kind="groups", column="side", allowing=["year"])
    keep(server, q="wheat harvest", by="party")
    document = docx.Document(io.BytesIO(base64.b64decode(server.job("findings", {}))))
    text = "\n".join(paragraph.text for paragraph in document.paragraphs)
    for finding in shown(server):
        assert re.sub("[\x01\x02]", "\ufffd", re.search(r"Finding \d\s+(.*) Copy", finding)[1]) in text
    assert "<b>R&D\ufffd" in text
    assert "We analysed" in text
    assert f"Leading words. {tc.load(root).topics['words'][farming].split()[0]}, " in text
    assert "findings.docx" in zipfile.ZipFile(io.BytesIO(server.send("zip/results", {})[1])).namelist()
    assert [picture.width.inches for picture in document.inline_shapes] == [6, 6, 6]
    assert not re.search(rf"--[a-z]|\[T\.|{re.escape(str(root))}", text)


def test_the_test_stands_beside_each_finding_until_its_figure_changes(server, farming):
    def methods():
        return server.send("")[1].decode().partition('id="citable"')[2].partition("</div>")[0]

    server.step("effects", value="party * year")
    keep(server, about=f"topic-{farming}", kind="change")
    keep(server, about=f"topic-{farming}", kind="gap", column="party", group="Whig", reference="Tory")
    assert "robustness" not in methods()
    name, again = (server.ask("fit/again", {"option": "robustness"}) for _ in range(2))
    assert (again, server.fitted(name)["error"], server.ask("test")["done"]) == (name, "", True)
    root = server.served.home.root
    table = pd.read_csv(root / name / "robustness.csv").query(f"topic == {farming}")
    assert not table["finding"].str.contains(r"\[T\.|is zero").any()
    [_, gap] = latest_test(tc.load(root)._study.topics)["findings"].values()
    [own] = table[table["finding"].str.contains("Whig against Tory .change")].to_dict("records")
    assert [gap["lowest"], gap["highest"]] == pytest.approx([own["lowest"], own["highest"]], rel=1e-3)
    assert gap["lowest"] < gap["highest"]
    server.step("name", topic=farming, value="Land")
    keep(server, about=f"topic-{farming}", kind="after", date="1990")
    tested, unclear, later = shown(server)
    assert "it is rated robust." in tested
    assert "gets no rating. The topic itself was found in 4 of the 4 other fits." in unclear
    assert "not been tested" in later
    assert "To test robustness" in methods()
    assert b"out of date" not in (page := server.send("", result=name)[1])
    assert b'href="?result=.&amp;token=secret#findings"' in page
    server.step("settings", settings={"where": ["year>=1985"]})
    assert "out of date" in shown(server)[0]
    assert all(part in methods() for part in ("To test robustness", "out of date"))
    assert b"This test is out of date" in server.send("", result=name)[1]
    undo(server)
    assert shown(server)[0] == tested
    assert server.fitted(again := server.ask("fit/again", {"option": "robustness"}))["error"] == ""
    assert [b"This test is out of date" in server.send("", result=one)[1] for one in (name, again)] == [True, False]
    assert server.send("")[1].count(b"(an earlier test)") == 1


def test_a_finding_that_is_not_clear_still_says_where_its_topic_was_lost(server, farming, monkeypatch):
    monkeypatch.setattr("topiccheck.workflows.comparing.record.PERSISTS", 1.1)  # no fit can have the topic
    keep(server, about=f"topic-{farming}", kind="gap", column="party", group="Whig", reference="Tory")
    assert server.fitted(server.ask("fit/again", {"option": "robustness"}))["error"] == ""
    assert re.search(r"found in 0 of the 4 other fits, and not with \d+ topics or", shown(server)[0])


def test_a_phrase_and_an_answer_are_kept_and_saved_in_a_browser(saved, tmp_path, farming):
    def press_keep():
        page.locator(f"{VIEW} .keep button").dblclick()
        page.wait_for_selector(f"{VIEW} .keep b")

    folder = shutil.copytree(saved, tmp_path / "study")
    with chromium() as browser, opened(folder) as own, visiting(browser, own.address, **DESK) as page:
        page.goto(f"{own.address}#search?q=army")
        page.wait_for_selector("#own-curve .chart[role=img]")
        page.mouse.click(*centre(page.locator(f"#own-curve {POINTS}").nth(3)))
        page.wait_for_selector("#uses h2:has-text('From 1983')")
        press_keep()
        page.goto(f"{own.address}#ask?about=topic-{farming}")
        page.check("[name=kind][value=change]")
        page.wait_for_selector("#answer:has-text('falls overall')")
        press_keep()
        page.click("nav a:has-text('Findings (2)')")
        settle(page, "Your findings")
        assert_whole(page)
        with downloaded(page, page.locator("#save-findings")).open("rb") as file:
            assert len(docx.Document(file).inline_shapes) == 2
        page.click("#undo")
        page.wait_for_function("document.querySelectorAll('section.finding').length === 1")


def test_an_open_page_takes_up_a_commands_change_when_its_reader_comes_back(saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "study")
    stale = "Failed to load resource: the server responded with a status of 409"  # a view of the figures before
    with chromium() as browser, opened(folder) as own, visiting(browser, own.address, stale, **DESK) as page:
        page.goto(own.address)
        for year, coming_back in (1985, "dispatchEvent(new Event('focus'))"), (1990, "location.hash = 'topic-0'"):
            settle(page)
            page.wait_for_load_state("networkidle")
            tc.load(folder).ask(where=f"year>={year}").save(folder)
            with page.expect_event("load"):
                page.evaluate(coming_back)
            settle(page)
            assert f"year>={year}" in page.inner_text("#undo")
