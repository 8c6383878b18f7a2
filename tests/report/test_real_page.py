"""The page of a real audit, opened from a file."""

import shlex
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.cli.commands import app

from support import other_browsers, resources
from support.addresses import PARAGRAPHS, addresses, audited, page_of, topic_of
from support.browser import PHONE, POINTS, VIEW, assert_whole, centre, downloaded, figure, find, go, settle
from support.other_browsers import TAB, press, shown

CLIPBOARD = """() => {
    const setData = DataTransfer.prototype.setData;
    DataTransfer.prototype.setData = function (type, text) {
        (window.copied ??= {})[type] = text;
        setData.call(this, type, text);
    };
}"""


@pytest.fixture(scope="module")
def result():
    return audited()


@pytest.fixture(scope="module")
def report(result, tmp_path_factory):
    return page_of(result, tmp_path_factory.mktemp("real") / "out")


def paragraphs(year):
    return addresses().set_index("year")["text"][year].split("\n\n")


def test_a_search_leads_to_a_passage_its_neighbours_its_whole_text_and_a_citation(visit, report, result):
    page = visit(report)
    page.evaluate(CLIPBOARD)
    for query, subject, hit in [
        ("al-qaida", "war", "Al-Qaida"),
        ("Iraq's", "war", "Iraq’s"),
        ("the economy", "farming", "The economy"),  # and not "Theft … economy"
        ("social security", "health", "Social Security"),  # and not "social. Security"
    ]:
        assert find(page, query) == [topic_of(result, subject)]
        assert page.locator("#found mark.hit").all_inner_texts() == [hit]
    page.fill("#search", '"protect social"')
    page.wait_for_selector("#found h2:has-text('1 passage has “protect social”')")

    passage, whole = page.locator("#found blockquote"), paragraphs(1983)
    passage.get_by_role("button", name="Before").click()
    passage.get_by_role("button", name="After").click()
    passage.locator(".neighbour").nth(1).wait_for()
    assert passage.locator(".text").all_inner_texts() == whole[4:7]
    passage.get_by_role("button", name="Cite").click()
    assert page.evaluate("copied['text/plain']").startswith("Bell, Tory, 1983: text 4, paragraph 6")
    passage.get_by_role("link", name="Whole text").click()
    settle(page, "Bell · 1983")
    assert page.locator(f"{VIEW} .text").all_inner_texts() == whole
    assert page.inner_text(f"{VIEW} .chosen .text") == whole[5]


def test_a_reload_keeps_the_period_the_group_and_the_order_of_the_draw(visit, report, result):
    topic = topic_of(result, "health")
    page = visit(report, address=f"#topic-{topic}")
    page.get_by_label("Ordinary").check()
    page.get_by_label("party", exact=True).select_option("Tory")
    page.get_by_label("Period").select_option("2002")
    page.wait_for_selector(".about:has-text('from 2002, Tory')")
    page.reload()
    page.wait_for_selector(".about:has-text('Drawn at random from 2002, Tory')")
    drawn = result.read(topic, period=2002, group="Tory", ordinary=True, count=4)
    assert page.locator(".reader .text").all_inner_texts() == drawn["text"].tolist()


def test_the_commands_of_the_next_steps_work_and_the_first_screen_follows(visit, report, result, tmp_path):
    thanks, war, health = (topic_of(result, subject) for subject in ("thanks", "war", "health"))
    page = visit(report)
    assert page.inner_text("h1") == "All 4 topics are sound"
    assert page.inner_text("h1 + p").startswith("A sound topic comes back")
    assert page.inner_text("#usable h2") == "These come back, and have not been read"
    assert result.summary["evidence"] in page.inner_text("#summary")
    go(page, f"topic-{thanks}")
    assert result.summary["evidence"] in page.locator(f"{VIEW} .research").first.inner_text()

    def step(label):
        page.locator(VIEW).get_by_role("button", name=label, exact=True).first.click()
        return page.locator(f"{VIEW} .step:has(> button:text-is('{label}')) code").first.inner_text()

    def command(field, text):
        page.locator(f"{VIEW} [data-field={field}]").fill(text)
        page.keyboard.press("Tab")
        file = downloaded(page, page.locator("#status").get_by_role("button", name=f"Download my-{field}s.csv"))
        (tmp_path / f"my-{field}s.csv").write_bytes(file.read_bytes())
        return page.inner_text("#status code").replace("my-", f"{tmp_path.as_posix()}/my-")

    commands = [step("Set it aside")]
    for topic in (war, health):
        go(page, f"topic-{topic}")
        joining = command("theme", "State")
    commands += [joining, command("name", "Health")]
    go(page, "next", "topics are sound")
    page.get_by_label("Choose the unit").select_option("president")
    page.get_by_label("Ask a formula").first.fill("party + year")
    commands += [step("Choose the unit"), step("Ask a formula")]

    result.save(folder := tmp_path / "out")
    flags = [word for one in commands for word in shlex.split(one.removeprefix("topiccheck report DIR"))]
    done = CliRunner().invoke(app, ["report", str(folder), *flags])
    assert done.exit_code == 0, done.output
    assert "3 sound, 0 to use with caution, 0 unreliable, 1 set aside" in done.stdout
    assert "thank" not in done.stdout
    after = tc.load(folder)
    assert after.topics["name"][health] == "Health"
    assert {"year", "party[T.Whig]"} <= set(after.effects["term"]) or {"year", "party[T.Tory]"} <= set(
        after.effects["term"]
    )

    page = visit((folder / "report.html").read_text("utf-8"))
    assert page.inner_text("h1") == "All 3 topics are sound"
    links = page.locator(f"#overview a[href='#topic-{thanks}']")
    assert links.evaluate_all("links => links.map(link => link.closest('[id]').id)") == ["aside", "table"]
    assert "presidents for" in page.inner_text("#summary")
    go(page, "theme-0", "Theme: State")
    page.locator(f"{VIEW} [data-theme-of]").fill("Nation")
    page.keyboard.press("Tab")
    file = downloaded(page, page.locator("#status").get_by_role("button", name="Download"))
    assert file.read_text("utf-8-sig").count('"Nation"') == 2
    go(page, f"topic-{thanks}")
    assert step("Bring it back") == "topiccheck report DIR --set-aside none"


def test_a_table_a_figure_and_a_print_are_fit_for_a_paper(visit, report, result):
    name = "Hospitals, doctors and the insurance of the sick in the years after the long war"
    health, war = topic_of(result, "health"), topic_of(result, "war")
    page = visit(report, address=f"#topic-{health}")
    page.locator(f"{VIEW} [data-field=name]").fill(name)
    sheets = resources.package("pypdfium2").PdfDocument(page.pdf())
    printed = " ".join(sheet.get_textpage().get_text_range() for sheet in sheets)
    assert "How often the topic uses each word" in printed
    assert "Share of the topic's words" in printed  # the axis of a chart in a closed section
    assert page.locator(f"{VIEW} details.check[open]").count() == 0

    go(page, f"figure?show=topic-{health}&show=topic-{war}&kind=curves/year", "A figure")
    page.wait_for_selector("#composed .chart[role=img]")
    svg = ElementTree.parse(downloaded(page, page.get_by_role("button", name="SVG"))).getroot()
    assert f"● {name}" in " ".join(text.strip() for text in svg.itertext())
    assert len({path.get("stroke-dasharray") for path in svg.iter()} - {None}) >= 2

    go(page, "topics", "topics are sound")
    page.evaluate(CLIPBOARD)
    page.locator("[data-section=topics]").get_by_role("button", name="Copy the table").click()
    table = ElementTree.fromstring(page.evaluate("copied['text/html']").replace("&nbsp;", " "))
    assert {one.tag for one in table.iter()} == {"table", "tr", "th", "td"}
    assert name in table[1 + health][0].text
    assert table[1 + health][2].text == f"{result.topics['share'][health]:.0%}"


def test_on_a_phone_a_tap_beside_a_dot_shows_its_passages(visit, report, result):
    page = visit(report, PHONE, f"#topic-{topic_of(result, 'health')}")
    assert_whole(page)
    dots = figure(page, "curves").locator(POINTS)
    dots.first.scroll_into_view_if_needed()
    places = [centre(dot) for dot in dots.all()[:24]]
    highest = min(range(24), key=lambda at: places[at][1])
    page.touchscreen.tap(places[highest][0], places[highest][1] - 4)
    page.wait_for_selector(f".about:has-text('from {1980 + highest}')")
    page.wait_for_function("document.querySelector('.reader .text').getBoundingClientRect().top < innerHeight - 50")
    go(page, "model", "The model is all right")
    assert page.locator("#diagnosis p").all_inner_texts() == ["Yes, all 4."] * 3
    assert_whole(page)


@pytest.mark.parametrize("opened", [other_browsers.firefox, other_browsers.webkit])
def test_the_main_paths_work_in_other_browsers(opened, report, result, tmp_path):
    (path := tmp_path / "report.html").write_text(report, encoding="utf-8")
    war = topic_of(result, "war")
    with opened() as driver:
        driver.set_window_size(1280, 900)
        driver.get(path.as_uri())
        shown(driver, "body[data-ready]")
        driver.execute_script(
            "window.faults = []; onerror = onunhandledrejection = fault => faults.push(String(fault.reason ?? fault))"
        )
        shown(driver, "#search").send_keys("al-qaida")
        assert shown(driver, "#found h2", "“al-qaida”").text.startswith("1 passage has")
        press(driver, "#found button", "After")
        assert shown(driver, "#found .neighbour .text").text == paragraphs(1990)[6]
        press(driver, "#found button", "Cite")
        assert shown(driver, "#found .citation").text.startswith("Dunn, Tory, 1990")
        press(driver, "#found a", "Whole text")
        shown(driver, ".whole .chosen", "Al-Qaida")
        assert len(driver.find_elements("css selector", ".whole .text")) == PARAGRAPHS
        driver.back()
        press(driver, "#found a", f"Topic {war}")
        shown(driver, "[data-field=name]").send_keys("War", TAB)
        shown(driver, "#status code", "--names")
        press(driver, "button", "Set it aside")
        shown(driver, ".step code", f"--set-aside {war}")
        press(driver, f"figure[data-kind^=curves] {POINTS}:nth-child(11)")
        shown(driver, ".about", "from 1990")
        press(driver, f"{VIEW} [data-pick]")
        press(driver, "nav a", "Figure")
        shown(driver, f"#composed {POINTS}")
        press(driver, "nav a", "Checks")
        shown(driver, f".map {POINTS}")
        assert driver.execute_script("return faults") == []
        driver.get(f"{path.as_uri()}#topic-{war}?period=1990")
        driver.refresh()
        shown(driver, ".about", "from 1990")
        shown(driver, "h1", f"Topic {war}: War")
