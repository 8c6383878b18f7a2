"""A hurried user puts a language model to work in the live page: presses twice, reloads, stops, and goes on."""

import html
import re
import threading

import pandas as pd
import pytest

import topiccheck as tc

from support.browser import DESK, chromium, code_as, settle, visiting
from support.language_model import DEFINITIONS, audited, completion, language_model, subjects_of
from support.live import InProcess, Refused, opened
from support.resources import package

MARKUP = '<img src=x onerror="document.title=1">'


def button(page, name):
    return page.get_by_role("button", name=name).locator("visible=true").first


def test_from_an_address_to_a_tested_model(tmp_path, monkeypatch):
    package("openai")
    expect = package("playwright.sync_api").expect
    expect.set_options(timeout=60_000)
    monkeypatch.setenv("OPENAI_API_KEY", key := "sk-made-up-for-this-test")
    audited(time="year").save(tmp_path)
    released = threading.Event()

    def instead(asked):
        if asked.body and not asked.subjects and "Arts" in str(asked.answer()):
            return completion({"name": MARKUP, "definition": MARKUP, "kind": "rhetoric"})
        if len(model.asked) > 50:
            released.wait(60)

    with (
        language_model(instead) as model,
        opened(tmp_path) as server,
        chromium() as browser,
        visiting(browser, server.address, **DESK) as page,
    ):
        page.goto(f"{server.address}#next")
        page.get_by_role("link", name="Use a language model").click()
        page.fill("#url", model.url)
        button(page, "List its models").click()
        page.select_option("#models", "wise")
        expect(page.locator("[data-part=name]")).to_contain_text(model.url)
        assert [asked.path for asked in model.asked] == ["/v1/models"]
        button(page, "suggest names").dblclick()
        button(page, "Accept all 2").dblclick()
        expect(page.locator("[data-define]")).to_have_count(2)
        expect(page.locator("[data-part=suggestions]")).to_contain_text(MARKUP)
        page.fill("#new-name", "Arts")
        page.press("#new-name", "Enter")
        page.get_by_label("Arts", exact=True).fill(DEFINITIONS["Arts"])
        button(page, "five passages").click()
        expect(page.locator(".trial")).to_have_count(5)
        assert len(model.asked) == 1 + 3 + 5
        assert model.asked[-1].subjects == DEFINITIONS
        shown = {asked.text for asked in model.asked[4:]}

        page.fill("#count", "100")
        expect(page.locator("[data-part=code]")).to_contain_text("95 passages")
        button(page, "Send, and code").dblclick()
        button(page, "Stop").wait_for()
        page.reload()
        while len(model.asked) < 54:
            page.wait_for_timeout(50)
        with page.expect_response("**/reader/stop?*"):
            button(page, "Stop").click()
        released.set()
        expect(page.locator("[data-part=code]")).to_contain_text("The figures use")
        assert len(model.asked) == 54
        button(page, "go on coding").click()
        expect(page.locator("[data-part=code]")).to_contain_text("100 drawn passages")
        assert len({asked.text for asked in model.asked[4:]}) == len(model.asked[4:]) == 100
        assert key not in page.content() + page.evaluate("JSON.stringify(localStorage)")

        button(page, "Code a sample").click()
        code_as(page, "Ann")
        study = tc.load(tmp_path)._study
        texts, [draw] = study.fit.passages.texts(), study.coding.draws
        assert shown.isdisjoint(texts[one] for one in draw.ids[:120])
        server.code("Ann", {one: subjects_of(texts[one]) for one in draw.ids})
        page.goto(f"{server.address}#reader")
        settle(page)
        expect(page.locator("#reader-subjects tbody tr")).to_have_count(3)
        expect(page.locator("#reader-subjects")).to_contain_text("Alpha")
    agreement = tc.load(tmp_path).reader_agreement.set_index("subject")["alpha"]
    pd.testing.assert_series_equal(agreement, pd.Series(1.0, sorted(DEFINITIONS)), check_names=False)


def test_nothing_is_sent_but_what_the_notice_said(tmp_path):
    package("openai")
    audited().ask(names=["Navy", "", ""]).save(tmp_path)
    server = InProcess(tmp_path)
    with language_model() as model:
        choices = {"url": model.url, "model": "wise", "count": 10}

        def notice():
            view = server.job("reader/view", choices)
            return {"notice": html.unescape(re.search(r'data-send="code" data-notice="(.*?)"', view)[1])}

        old = notice()
        with pytest.raises(Refused, match="Nothing was sent"):
            server.job("reader/code", choices | old | {"count": 20})
        server.step("name", topic=1, value="Corn")
        with pytest.raises(Refused, match="Nothing was sent"):
            server.job("reader/code", choices | old)
        assert not model.asked
        server.job("reader/code", choices | notice())
        assert [list(asked.subjects) for asked in model.asked] == [["Corn", "Navy"]] * 10
