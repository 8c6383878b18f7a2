"""The live page speaks of its own controls, and never of a flag, a command or a folder of the server."""

import re

import pytest

import topiccheck as tc

from support.addresses import addresses
from support.browser import DESK, VIEW, chromium, code_as, settle, visiting
from support.live import FOR_THE_TERMINAL, opened

# All the page's text, also what is folded away or in a tooltip, but for the methods and the box with the command.
TEXT = """() => {
    const body = document.body.cloneNode(true);
    for (const exempt of body.querySelectorAll("script, #citable, #command")) exempt.remove();
    const hints = [...body.querySelectorAll("*")].flatMap((one) => [one.title, one.placeholder, one.ariaLabel]);
    return [body.textContent, ...hints.filter(Boolean)].join(" ");
}"""
REFUSED = "Failed to load resource"  # what the browser logs of each refusal


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A hurried fit of odd texts, so that it has much advice."""
    root = tmp_path_factory.mktemp("studies")
    texts = addresses().assign(score=lambda table: ["NA", "1.5", "2.5"] * (len(table) // 3))
    with opened(root) as server, chromium() as browser:
        name = server.upload({"odd.csv": texts.to_csv(index=False).encode()})
        choices = {
            "time": "year",
            "by": ["party"],
            "split": "paragraph",
            "topics": "7",
            "runs": "2",
            "iterations": "12",
        }
        server.ask("fit/audit", choices | {"text": "text", "more_stopwords": "tonigth"}, result=name)
        assert server.fitted(name)["state"] == "done"
        server.step("divide", result=name, topic=0)
        server.step("join", result=name, topics=[1, 2], value="Both")
        server.job("draw", {"count": 30}, result=name)
        ids = tc.load(root / name)._study.coding.queue
        server.code("Ann", {one: ["Both"] * (number % 2) for number, one in enumerate(ids)}, result=name)
        server.step("keep", result=name, value="about=topic-1&kind=change")
        assert server.fitted(server.ask("fit/again", {"option": "robustness"}, result=name))["state"] == "done"
        yield server, browser, root, name


def assert_plain(page, root):
    text = page.evaluate(TEXT)
    found = [text[max(0, one.start() - 80) : one.end() + 40] for one in FOR_THE_TERMINAL.finditer(text)]
    assert found == [], page.url
    assert str(root.parent) not in text


def follow(page, address):
    page.evaluate(
        """address => new Promise((shown) => {
            addEventListener("viewshown", shown, {once: true});
            location.hash = address;
        })""",
        address,
    )


def test_every_view_that_a_link_leads_to(site):
    server, browser, root, name = site
    with visiting(browser, server.address, **DESK) as page:
        page.goto(server.address)
        assert_plain(page, root)
        page.click(".studies a")
        settle(page)
        seen, waiting, advised = set(), ["#topics", "#search?q=army"], set()
        while waiting:
            follow(page, waiting.pop())
            assert_plain(page, root)
            advised |= set(page.eval_on_selector_all("a.advice", "links => links.map((link) => link.hash)"))
            for link in page.eval_on_selector_all("a[href^='#']", "links => links.map((link) => link.hash)"):
                if (view := link.partition("?")[0]) and view not in seen and view != "#topics":
                    seen.add(view)
                    waiting.append(link)
        assert {"#topic-7", "#theme-0", "#model", "#differences", "#figure", "#text", "#settings", "#refit"} <= seen
        assert len(advised) > 8
        for link in advised:  # each leads to its control, or to the study that can have it
            follow(page, link)
            assert page.locator(f"{VIEW} .advised").is_visible(), link
        fits = page.eval_on_selector_all(".fits a[data-result]", "links => links.map((link) => link.href)")
        assert fits
        for address in fits:
            page.goto(address)
            assert_plain(page, root)
        page.goto(f"{server.address.replace('/?', '/coder?')}&result={name}")
        code_as(page, "Ben")
        assert_plain(page, root)


def test_errors_and_warnings_and_the_advice_in_them(site):
    server, browser, root, name = site
    before = set((root / name).glob("fit*"))
    with visiting(browser, server.address, expected=REFUSED, **DESK) as page:
        page.goto(f"{server.address}&result={name}")
        settle(page)
        page.locator(f"{VIEW} .warning a", has_text="1,000 iterations").first.click()
        page.wait_for_selector(".advised #setting-iterations")
        assert page.input_value("#setting-iterations") == "1000"
        for view, field, typed, cause in [
            ("refit", "topics", "900", "384 documents"),
            ("refit", "runs", "--seed", "'--seed'"),
            ("refit", "more-stopwords", "armmy", "did you mean army"),
            ("refit", "keywords", "army", "a name and its words"),
            ("settings", "effects", "party + colour", "colour"),
            ("settings", "where", "year", "not a condition"),
            ("settings", "date-format", "%q", "%q"),
        ]:
            follow(page, f"{view}?at={field}")
            page.fill(f"#setting-{field}", typed)
            page.keyboard.press("Enter")
            output = page.locator(f"{VIEW} form output", has_text=cause)
            output.evaluate("output => output.textContent = output.textContent.replace(\"'--seed'\", '')")
            assert_plain(page, root)
        assert set((root / name).glob("fit*")) == before

        follow(page, "refit?at=split&value=sentences")
        page.dblclick("#start-anew")
        page.wait_for_selector("#command:has-text('--split sentences')")
        assert "did you mean tonight" in page.inner_text("#notes")
        assert_plain(page, root)
        page.click("summary:has-text('More choices')")
        for field, typed in [("topics", "900"), ("min-count", "99999"), ("language", "zz"), ("encoding", "zz")]:
            page.fill(f"#setting-{field}", typed)
            page.click("#run")
            page.wait_for_selector("#fault:not([hidden])")
            assert_plain(page, root)
            page.fill(f"#setting-{field}", "")
        assert server.ask("fit", result=f"{name}-2")["state"] == "new"
        assert not (root / f"{name}-3").exists()

        for address in (f"{server.address}&result=gone", re.sub("token=.*", "", server.address)):
            assert not page.goto(address).ok
            assert_plain(page, root)
