"""What is typed and shown is kept, whether or not Enter follows, in the live page and in the page as one file."""

import time

import pandas as pd
import pytest

import topiccheck as tc

from support.addresses import audited
from support.browser import DESK, VIEW, chromium, code_as, go, settle
from support.live import opened

NAME, THEME = f"{VIEW} [data-field=name]", f"{VIEW} [data-field=theme]"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("typed")


@pytest.fixture(scope="module")
def server(root):
    with opened(root) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def folder(root):
    audited().save(folder := root / f"study-{len(list(root.iterdir()))}")
    return folder


@pytest.fixture
def open_tab(browser, server, folder):
    """Opens the live page of the folder at a view, or else a file. The browser outlives each tab."""

    def open_tab(place=""):
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{server.address}&result={folder.name}#{place}" if isinstance(place, str) else place.as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    context, faults = browser.new_context(**DESK), []
    context.on("weberror", lambda fault: faults.append(fault.error))
    yield open_tab
    context.close()
    assert faults == []


def stop_timers(page):
    """So that no pause in the typing can save the work."""
    page.evaluate("() => { window.setTimeout = () => 0; }")


def close(page):
    with page.expect_event("close"):
        page.close(run_before_unload=True)


def reload(page):
    page.reload()
    page.wait_for_selector("body[data-ready]")


def assert_soon(read, expected):
    deadline = time.monotonic() + 60
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.1)
    assert found == expected


def assert_saved(server, folder, field, expected):
    assert_soon(lambda: server.ask("state", result=folder.name)[field], expected)


def click(page, label):
    page.get_by_role("button", name=label, exact=True).locator("visible=true").first.click()


@pytest.mark.parametrize(("selector", "field"), [(NAME, "names"), (THEME, "themes")], ids=["name", "theme"])
def test_it_is_saved_when_the_tab_closes(open_tab, server, folder, selector, field):
    stop_timers(page := open_tab("topic-1"))
    page.locator(selector).press_sequentially("Navy")
    close(page)
    assert_saved(server, folder, field, ["", "Navy", "", ""])


def test_a_name_is_saved_after_a_pause_and_when_the_view_changes(open_tab, server, folder):
    page = open_tab("topic-1")
    page.locator(NAME).press_sequentially("Corn ")
    page.wait_for_selector("#status:has-text('Saved')")
    page.keyboard.type("laws")
    go(page, "topic-2")
    assert_saved(server, folder, "names", ["", "Corn laws", "", ""])
    assert tc.load(folder).topics["name"][1] == "Corn laws"


def test_a_name_survives_a_reload_that_overtakes_its_request(open_tab, server, folder):
    stop_timers(page := open_tab("topic-1"))
    page.evaluate("() => { window.fetch = () => new Promise(() => {}); }")
    page.locator(NAME).press_sequentially("Navy")
    reload(page)
    assert page.input_value(NAME) == "Navy"
    assert_saved(server, folder, "names", ["", "Navy", "", ""])


def test_two_tabs_keep_each_others_names_and_a_clash_is_put_to_the_reader(open_tab, server, folder):
    first, second = open_tab("topic-0"), open_tab("topic-1")
    for page, name in [(first, "Navy"), (second, "Corn")]:
        page.fill(NAME, name)
        page.wait_for_selector("#status:has-text('Saved')")
        if page is first:  # it opens topic 1 before that is named, or it would take up the name
            go(first, "topic-1")
    assert_saved(server, folder, "names", ["Navy", "Corn", "", ""])
    for typed, label, kept in [("Wheat", "Discard it", "Corn"), ("Bread", "Try again", "Bread")]:
        if label == "Try again":
            server.step("name", result=folder.name, topic=1, value="Oats")
        first.fill(NAME, typed)
        first.wait_for_selector(f"#status:has-text('“{typed}” was not saved')")
        assert first.input_value(NAME) == typed
        click(first, label)
        assert_saved(server, folder, "names", ["Navy", kept, "", ""])
        assert first.input_value(NAME) == kept


def test_naming_one_topic_after_another_needs_no_reload_though_codes_test_the_names(open_tab, server, folder):
    sheet = (result := tc.load(folder)).sample(40)
    result.ask(codes=sheet.assign(subjects=["war", "none"] * 20)).save(folder)
    page, loads = open_tab("topic-0"), []
    page.on("load", loads.append)
    for topic, name in enumerate(["Navy", "Corn", "Arts"]):
        page.fill(NAME, name)
        go(page, f"topic-{topic + 1}")
        page.wait_for_selector(f"#undo:has-text('{name}')")
        page.wait_for_load_state("networkidle")
    assert not loads
    assert_saved(server, folder, "names", ["Navy", "Corn", "Arts", ""])
    with page.expect_event("load"):
        page.evaluate("location.hash = 'topic-0'")


def test_offline_a_theme_is_renamed_at_each_key_without_swallowing_another(open_tab, folder, tmp_path):
    audited().ask(themes={"War": [0, 1], "Peace": [2, 3]}).save(tmp_path / "out")
    page = open_tab(tmp_path / "out" / "report.html")
    page.click("#naming")
    page.get_by_label("The name of topic 0").press_sequentially("Navy")
    page.get_by_label("Rename the theme Peace").fill("")
    page.keyboard.type("War debts")
    close(page)
    settle(page := open_tab(tmp_path / "out" / "report.html"))
    page.click("#naming")
    assert page.get_by_label("The name of topic 0").input_value() == "Navy"
    themes = [page.get_by_label(f"The theme of topic {topic}").input_value() for topic in range(4)]
    assert themes == ["War", "War", "War debts", "War debts"]


@pytest.mark.parametrize("live", [True, False], ids=["live", "offline"])
def test_a_coder_finds_every_field_as_it_was_left(open_tab, folder, tmp_path, live):
    if live:
        click(page := open_tab("next"), "Code a sample")
    else:
        tc.load(folder).sample(30, out=tmp_path / "sheet.csv")
        page = open_tab(tmp_path / "sheet.html")
    code_as(page, "Ann")
    page.fill("#more", "Nav")
    click(page, "Add")
    click(page, "Go to the passages")
    page.keyboard.press("n")
    page.locator("#find").press_sequentially("Ta")
    click(page, "Subjects")
    typed = {"#more": "Corn: bread", "[aria-label^='The name of']": "Navy"}
    for selector, text in typed.items():
        page.fill(selector, text)
    reload(page)
    assert {selector: page.input_value(selector) for selector in typed} == typed
    click(page, "Go to the passages")
    assert (page.inner_text("#ticked"), page.input_value("#find")) == ("Navy", "Ta")


def test_codes_that_wait_for_their_turn_are_saved_when_the_tab_closes(open_tab):
    click(page := open_tab("next"), "Code a sample")
    code_as(page, "Ann")
    # From now on the server gets each request, and the page hears no answer.
    page.evaluate("() => { const send = fetch; fetch = (...given) => (send(...given), new Promise(() => {})); }")
    click(page, "Go to the passages")
    page.keyboard.type("000")
    address, other = page.url, open_tab()
    close(page)

    def count():
        other.goto(address)
        other.wait_for_selector("body[data-ready]")
        return other.inner_text("#count").split()[0]

    assert_soon(count, "3")


def test_codes_given_while_the_server_is_down_reach_it_from_an_open_tab_and_from_a_closed_one(browser, tmp_path):
    def coded():
        return len(tc.load(folder)._study.coding.coded)

    def code_without_the_server():
        page.keyboard.type("00")
        page.wait_for_selector("#unsent:not([hidden])")

    audited().save(folder := tmp_path / "study")
    page = (context := browser.new_context(**DESK)).new_page()
    with opened(folder) as server:
        page.goto(f"{server.address}#next")
        settle(page)
        click(page, "Code a sample")
        code_as(page, "Ann")
        click(page, "Go to the passages")
    code_without_the_server()
    with opened(folder):
        page.wait_for_selector("#unsent", state="hidden")
        assert coded() == 2
    code_without_the_server()
    bookmark = page.url
    page.close()
    with opened(folder):
        context.new_page().goto(bookmark)
        assert_soon(coded, 4)
    context.close()


def test_one_undo_takes_back_a_name_that_was_typed_with_pauses(open_tab, folder):
    result = tc.load(folder)
    passages = result.documents["id"][:20]
    result.ask(codes=pd.DataFrame({"id": passages, "subjects": ["war", "health"] * 10})).save(folder)
    page, typed = open_tab("topic-1"), ""
    for words in ("Law", " and", " order"):
        page.locator(NAME).press_sequentially(words)
        assert_soon(lambda: tc.load(folder).topics["name"][1], typed := typed + words)
    page.wait_for_selector("#undo[title*='Law and order']")
    page.click("#undo", delay=600)
    assert_soon(lambda: tc.load(folder).topics["name"][1], "")
    page.wait_for_selector("text=Undone: Named topic 1")
    page.wait_for_function("field => document.querySelector(field)?.value === ''", arg=NAME)


SLOW_UNDO = """
import time
import topiccheck.live.saved as saved
saved.undo = lambda study, undo=saved.undo: time.sleep(3) or undo(study)
"""


def test_a_page_that_is_reloaded_during_an_undo_shows_its_outcome(browser, tmp_path):
    audited().ask(names=["", "Kept", "", ""]).ask(names=["", "Undone", "", ""]).save(tmp_path)
    with opened(tmp_path, before=SLOW_UNDO) as server, browser.new_page() as page:
        page.goto(f"{server.address}#topic-1")
        with page.expect_request("**/undo?*"):
            page.click("body[data-ready] #undo")
        page.reload()
        assert_soon(lambda: page.input_value(NAME), "Kept")
