"""A coder's way from an audit, through the page, to a validated report."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.report.page.audit import Page

from support import browser, other_browsers
from support.other_browsers import press, shown

WORDS = {
    "Navy": "ship navy fleet sailor harbour anchor cannon admiral frigate convoy mast",
    "Corn": "corn wheat bread harvest farmer barley plough mill acre granary oats",
    "Stage": "stage opera actor ballet comedy curtain scene chorus tragedy ticket encore",
}
MARKUP = "</script><img src=x> =1+1"


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    """Speeches of three paragraphs. The topics of the stage and of corn bear each other's names."""
    random, folder = np.random.default_rng(0), tmp_path_factory.mktemp("coding")
    lists = [words.split() for words in WORDS.values()]
    paragraphs = [f"{' '.join(random.choice(lists[random.integers(3)], 25))} <iframe src=x> <!--" for _ in range(240)]
    texts = ["\n\n".join(paragraphs[at : at + 3]) for at in range(0, 240, 3)]
    result = tc.audit(texts, split="paragraph", more_stopwords="iframe,src", topics=3, runs=2, iterations=60, jobs=1)
    swapped = {"Navy": "Navy", "Corn": "Stage", "Stage": "Corn"}
    result = result.ask(names=[swapped[subject_of(words)] for words in result.topics["words"]])
    result.save(folder / "result")
    result.sample(out=folder / "sheet.csv", count=90)
    return folder


def subject_of(text):
    return next(subject for subject, words in WORDS.items() if text.split()[0] in words.split())


def test_the_page_holds_nothing_of_the_models_answer(audited):
    task = json.loads(re.search(r'id="task">(.*?)</script>', (audited / "sheet.html").read_text("utf-8"))[1])
    assert {key for passage in task["passages"] for key in passage} == {"id", "mark", "text", "before", "after"}
    assert {key for words in task["wordSets"] for key in words} == {"id", "words"}
    assert [subject["name"] for subject in task["subjects"]] == sorted(WORDS)
    for passage in task["passages"]:
        assert (bool(passage["before"]), bool(passage["after"])) == (passage["id"][-1] != "1", passage["id"][-1] != "3")


@pytest.mark.parametrize("opened", [other_browsers.firefox, other_browsers.webkit])
def test_the_file_works_and_remembers_in_other_browsers(audited, opened):
    with opened() as driver:
        driver.get((audited / "sheet.html").as_uri())
        shown(driver, "body[data-ready] #coder").send_keys("Ann")
        press(driver, "button", "Code under this name")
        press(driver, "button", "Go to the passages")
        press(driver, "#none")
        shown(driver, "#count", "1 of 90")
        driver.refresh()
        assert shown(driver, "#place", "Passage").text == "Passage 2 of 90"
        assert "Ann" in shown(driver, "#whose").text


def test_from_an_audit_to_a_downloaded_sheet_and_back(audited):
    def opened(page, path):
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")

    def kept(page, button, name):
        (audited / name).write_bytes(browser.downloaded(page, page.locator(button)).read_bytes())
        return audited / name

    sheet = pd.read_csv(audited / "sheet.csv")
    truth = [subject_of(text) for text in sheet["text"]]
    with browser.chromium() as chromium:
        with browser.visiting(chromium, audited / "sheet.html") as page:
            opened(page, audited / "sheet.html")
            browser.code_as(page, "First")
            page.get_by_label("The definition of Navy").fill(f"Ships; {MARKUP}")
            page.click("text=Go to the passages")
            assert page.inner_text("#text") == sheet["text"][0]
            for key in ("Enter", "0", "Backspace", "+", *"Tax", "Enter"):
                page.keyboard.press(key)
            assert (page.inner_text("#place"), page.inner_text("#ticked")) == ("Passage 1 of 90", "Tax")
            page.keyboard.press("t")
            for row, subject in enumerate(truth[:80]):
                if row == 40:
                    opened(page, audited / "sheet.html")
                page.keyboard.press(f"Shift+{subject[0]}")
            page.click("nav >> text=Look back")
            page.locator("#sought").press_sequentially("NAVY")
            navy = [str(row + 1) for row in range(80) if truth[row] == "Navy"]
            assert page.locator("#coded button").all_inner_texts() == navy
            page.locator("#coded button").last.click()
            assert (page.inner_text("#place"), page.inner_text("#ticked")) == (f"Passage {navy[-1]} of 90", "Navy")
            page.click("text=Word test")
            for _ in range(6):
                kinds = [subject_of(word) for word in page.locator("#choices span").all_inner_texts()]
                page.keyboard.press(str(1 + kinds.index(min(kinds, key=kinds.count))))
            first = kept(page, "#done [data-act=download]", "first.csv")
            page.click("nav >> text=Subjects")
            copy = kept(page, "[data-act=copyPage]", "copy.html")
        with browser.visiting(chromium, copy) as page:
            opened(page, copy)
            browser.code_as(page, "Second")
            assert page.get_by_label("The definition of Navy").input_value() == f"Ships; {MARKUP}"
            assert page.inner_text("#count") == "0 of 90 coded"
            page.click("text=Go to the passages")
            for key in ("0", "0", *(f"Shift+{subject[0]}" for subject in truth[2:25])):
                page.keyboard.press(key)
            second = kept(page, "header [data-act=download]", "second.csv")

        result = tc.load(audited / "result").ask(codes=[first, second])
        coding = result._study.coding
        assert coding.codes["First"] == {sheet["id"][row]: [truth[row]] for row in range(80)}
        assert coding.definitions["Navy"] == f"Ships; {MARKUP}"
        assert set(result.disagreements["id"]) == set(sheet["id"][:2])
        assert result.intrusion["found"].tolist() == [2, 2, 2]
        result.save(audited / "result")
        with browser.visiting(chromium, audited / "result/report.html") as page:
            page.goto((audited / "result/report.html").as_uri())
            browser.settle(page)
            said = page.inner_text("[data-section=validation]")
            assert "Reading has tested 3 names, and confirmed 1." in said
            assert "Two coders coded 80 passages" in said
            for topic, name in enumerate(result.topics["name"]):
                browser.go(page, f"topic-{topic}")
                outcome = "confirmed" if name == "Navy" else "did not confirm"
                assert f"Reading {outcome} this topic as “{name}”" in page.inner_text(browser.VIEW)


@pytest.mark.parametrize(
    ("rows", "cell", "overview", "topic"),
    [
        (slice(10), None, "not yet enough codes", "not enough codes to judge"),
        (slice(40), "none", "not yet enough codes", "not enough codes to judge"),
        (slice(None, None, 2), None, "may not be a random sample", "not enough codes to judge"),
    ],
)
def test_the_report_says_what_poor_codes_cannot_show(audited, rows, cell, overview, topic):
    sheet = pd.read_csv(audited / "sheet.csv")[rows]
    sheet["subjects"] = cell or sheet["text"].map(subject_of).replace({"Corn": "Land", "Stage": "Land"})
    result = tc.load(audited / "result")
    land = result.topics["topic"][result.topics["name"] != "Navy"].tolist()
    if set(sheet["subjects"]) == {"none"}:
        sheet = sheet.assign(subjects=[*sheet["subjects"][:-1], "empty means none"])
    page = Page(result.ask(codes=["none", sheet], themes={"Land": land})._study)
    assert overview in page.whole(parcels={})
    assert topic in page.view(page.overview.themes[0]["link"])
