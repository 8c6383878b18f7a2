"""A whole study in the browser: from a file to named, divided and coded subjects, a figure and the methods."""

import shlex

import pytest

import topiccheck as tc

from support import other_browsers
from support.addresses import SUBJECTS, addresses, audited, topic_of
from support.browser import DESK, POINTS, VIEW, assert_whole, chromium, code_as, downloaded, find, go, settle, visiting
from support.live import opened
from support.other_browsers import END, TAB, press, shown
from support.studies import speeches

MARKUP = "<img src=x onerror=alert(1)>"


def subject_of(text):
    return max(SUBJECTS, key=lambda subject: sum(word in SUBJECTS[subject].split() for word in text.split()))


def click(page, label):
    page.get_by_role("button", name=label, exact=True).locator("visible=true").first.click()


def step(page, label, done):
    """Press a button after which the page is drawn anew."""
    with page.expect_event("load"):
        click(page, label)
    saved(page, done)


def saved(page, done):
    page.locator("#status", has_text=done).wait_for()
    settle(page)


def test_a_whole_study(tmp_path):
    texts = addresses().rename(columns={"text": "speech", "president": MARKUP})
    texts.to_csv(source := tmp_path / "my speeches.csv", index=False, sep=";")
    folder = tmp_path / "topiccheck-studies" / "my-speeches"
    with opened(cwd=tmp_path) as server, chromium() as browser, visiting(browser, server.address, **DESK) as page:
        page.set_default_timeout(180_000)
        page.goto(server.address)
        page.set_input_files("#files", source)
        page.wait_for_selector("#outlook:not([hidden])")
        assert MARKUP in page.inner_text("#rows thead")
        assert [page.input_value(f"[name={name}]") for name in ("text", "time")] == ["speech", "year"]
        page.select_option("[name=split]", "paragraph")
        page.check("[name=by][value=party]")
        page.fill("[name=topics]", "4")
        page.locator("#words button", has_text="tonight").click()
        page.wait_for_selector("#command:has-text('tonight')")
        command = shlex.split(page.inner_text("#command"))
        assert {"--split", "paragraph", "--by", "party", "--topics", "4", str(folder)} <= set(command)
        assert "384 passages" in page.inner_text("#size")
        assert "Expect" in page.inner_text("#time")
        click(page, "Find and check the topics")
        page.wait_for_selector("#table")

        result = tc.load(folder)
        assert "tonight" not in set(result.topic_words["word"])
        topics = {subject: topic_of(result, subject) for subject in SUBJECTS}
        assert sorted(topics.values()) == [0, 1, 2, 3]
        go(page, f"topic-{topics['thanks']}")
        step(page, "Divide it in two", f"Divided topic {topics['thanks']} into {topics['thanks']} and 4")
        names = {"health": "health", "war": "war", "farming": MARKUP}
        for subject, name in names.items():
            go(page, f"topic-{topics[subject]}")
            page.locator(f"{VIEW} [data-field=name]").fill(name)
            page.keyboard.press("Enter")
            saved(page, f"Named topic {topics[subject]} “{name}”")
        go(page, f"topic-{topics['thanks']}")
        for label, done in [("Set it aside", "aside"), ("Undo", "Undone"), ("Redo", "Redone")]:
            step(page, label, done)
        assert tc.load(folder).topics["set_aside"].tolist() == [topic == topics["thanks"] for topic in range(5)]
        assert find(page, "social security") == [topics["health"]]
        page.locator("#found").get_by_role("link", name="Whole text").click()
        settle(page, "1983")

        go(page, "next", "topics")
        page.get_by_label("Ask a formula").first.fill("party + s(year)")
        step(page, "Ask a formula", "the formula. Saved")
        assert_whole(page)

        go(page, "next", "topics")
        click(page, "Code a sample")
        code_as(page, "Ann")
        click(page, "Go to the passages")
        for done in range(120):
            name = names.get(subject_of(page.inner_text("#text")))
            key = page.locator("#subjects button", has_text=name).locator("kbd").inner_text() if name else "0"
            page.keyboard.press(key)
            if name:
                page.keyboard.press("Enter")
            if done == 60:
                page.wait_for_load_state("networkidle")
                page.wait_for_timeout(1000)
                page.reload()
                page.wait_for_selector("#count:has-text('61 of')")
        step(page, "Use my codes", "Used the codes of 120 passages")
        assert "Reading has tested 3 names, and confirmed 3." in page.inner_text("[data-section=validation]")
        subjects = tc.load(folder).subjects.set_index("subject")
        assert subjects["topic"].to_dict() == {name: topics[subject] for subject, name in names.items()}

        for subject in ("health", "farming"):
            page.locator(f"#table [data-pick='{topics[subject]}']").check()
        page.locator(".masthead nav").get_by_role("link", name="Figure").click()
        page.wait_for_selector("#composed .chart[role=img]")
        assert "&lt;img src=x" in downloaded(page, page.get_by_role("button", name="SVG")).read_text("utf-8")
        page.locator("#study summary", has_text="Files").click()
        methods = downloaded(page, page.get_by_role("button", name="Save the methods")).read_text("utf-8")
        assert "120 passages" in methods
        report = downloaded(page, page.get_by_role("button", name="Save the report")).read_text("utf-8")
        assert "Confirmed by reading" in report
        assert server.address.partition("token=")[2] not in report
        assert page.locator("img").count() == 0
    assert {path.name for path in tmp_path.iterdir()} == {source.name, "topiccheck-studies"}


@pytest.mark.parametrize("browser", [other_browsers.firefox, other_browsers.webkit])
def test_the_main_paths_work_in_other_browsers(browser, tmp_path):
    audited().save(folder := tmp_path / "out")
    war = topic_of(audited(), "war")
    with opened(folder) as server, browser() as driver:
        driver.set_window_size(1280, 900)
        driver.get(server.address)
        shown(driver, "body[data-ready]")
        shown(driver, "#search").send_keys("al-qaida")
        assert shown(driver, "#found h2", "“al-qaida”").text.startswith("1 passage has")
        press(driver, "#found a", f"Topic {war}")
        shown(driver, f"figure[data-kind^=curves] {POINTS}")
        shown(driver, "[data-field=name]").send_keys("Wa")
        driver.refresh()  # before Enter
        shown(driver, "body[data-ready] h1", ": Wa")
        shown(driver, "[data-field=name]").send_keys(END, "r", TAB)
        shown(driver, "#status", "“War”")
        press(driver, "button", "Divide it in two")
        shown(driver, "button", "Undo the division")
        press(driver, "body[data-ready] #undo:enabled")
        shown(driver, "body[data-ready]:not(:has([data-action=undivide])) #status", "Undone")  # once it is drawn anew
        press(driver, "button", "Code its passages")
        shown(driver, "body[data-ready] #coder").send_keys("Ann")
        press(driver, "button", "Code under this name")
        press(driver, "button", "Go to the passages")
        for done in range(3):
            press(driver, "#none")
            shown(driver, "#count", f"{done + 1} of")
        press(driver, "button", "Use my codes")
        shown(driver, "#status", "Used the codes of 3 passages")
    assert tc.load(folder).topics["name"].tolist() == ["War" if topic == war else "" for topic in range(4)]


def test_two_clicks_start_a_fit_again_without_a_word_of_its_provisional_topics(tmp_path):
    # The first fit stands still once it has shown its topics, so that it cannot end before the clicks.
    before = """
import time
from topiccheck.live.jobs import Job
keep, held = Job.keep, []
def keep_and_wait(job, note):
    keep(job, note)
    if hasattr(note, "topics") and not held:
        held.append(job)
        while not job._stopping:
            time.sleep(0.05)
Job.keep = keep_and_wait
"""
    with opened(tmp_path, before=before) as server, chromium() as browser:
        new = server.upload({"early.csv": addresses().to_csv(index=False).encode()})
        choices = {"split": "paragraph", "topics": "4", "runs": "2", "more_stopwords": "tonight"}
        server.ask("fit/audit", choices, result=new)
        with visiting(browser, server.address, **DESK) as page:
            page.set_default_timeout(180_000)
            page.goto(f"{server.address}&result={new}")
            word = page.locator("#early button").first.inner_text()
            assert page.locator("#early li").count() == 4
            assert page.is_hidden("#without")
            click(page, word)
            page.reload()
            click(page, f"Start again without {word}")
            page.wait_for_selector("#table")
    assert not {word, "tonight"} & set(tc.load(tmp_path / new).topic_words["word"])


def test_the_start_page_shows_a_footer_and_puts_it_back(tmp_path):
    footer = "Subscribe to our newsletter for weekly updates from the press office, or read the privacy policy."
    texts = speeches()
    texts.assign(text=texts["text"] + f"\n{footer}").to_csv(source := tmp_path / "pages.csv", index=False)
    with opened(cwd=tmp_path) as server, chromium() as browser, visiting(browser, server.address, **DESK) as page:
        page.set_default_timeout(180_000)
        page.goto(server.address)
        page.set_input_files("#files", source)
        page.wait_for_selector("#outlook:not([hidden])")
        assert "weekly updates from the press office" in page.inner_text("#blocks")
        assert "newsletter" not in page.inner_text("#words")
        click(page, "Count them after all")
        page.wait_for_selector("#command:has-text('--cleanup none')")
        assert "newsletter" in page.inner_text("#words")
        assert (page.is_checked("[name=cleanup]"), page.is_visible("#left-out")) == (True, False)
