"""A reader's visit to a page, in Chromium. It fails on a console error or a network request."""

import re
from contextlib import contextmanager

from support import resources

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
VIEW = "main:not([hidden])"
DESK = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 360, "height": 720}, "has_touch": True, "is_mobile": True}
POINTS = ".role-mark.mark-symbol path"
_DRAWN = f"[...document.querySelectorAll('{VIEW} .chart')].every(c => !c.checkVisibility() || c.role === 'img')"


@contextmanager
def chromium():
    executable = resources.program("chromium")
    with resources.package("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=QUIET)


@contextmanager
def visiting(browser, place, expected=(), **device):
    """`place` is a file, or the address of our own server. A fault that begins as `expected` is allowed."""
    page, faults = browser.new_page(**device), []
    own = place.partition("?")[0] if isinstance(place, str) else place.as_uri()
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda sent: sent.url.startswith((own, "blob:", "data:")) or faults.append(sent.url))
    page.set_default_timeout(30_000)
    yield page
    page.close()
    assert [fault for fault in faults if not fault.startswith(expected)] == [], faults


def settle(page, heading=""):
    """Wait for the view with this heading, and for its charts."""
    page.wait_for_selector("body[data-ready]")
    page.locator(f"{VIEW} h1", has_text=heading).wait_for(state="attached")
    page.wait_for_function(_DRAWN)


def go(page, address, heading=""):
    page.evaluate("address => location.hash = address", address)
    settle(page, heading or address.replace("-", " "))


def code_as(page, name):
    page.fill("#coder", name)
    page.keyboard.press("Enter")
    page.wait_for_selector(f"#whose:has-text('{name}')")
    page.wait_for_selector("#who", state="hidden")


def listed(page):
    links = page.eval_on_selector_all("#table tbody tr:not([hidden]) a", "links => links.map(link => link.hash)")
    return [int(link.removeprefix("#topic-").partition("?")[0]) for link in links]


def find(page, query):
    page.fill("#search", query)
    page.locator("#shown", has_text=f"“{query}”").wait_for()
    return listed(page)


def unfold(page):
    page.eval_on_selector_all(f"{VIEW} details.check", "all => all.forEach(details => details.open = true)")
    settle(page)


def figure(page, kind):
    return page.locator(f"{VIEW} figure[data-kind^='{kind}/']").first


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def assert_whole(page):
    """Each chart has marks and all its text, nothing sticks out sideways, and no missing value shows through."""
    faults = page.eval_on_selector_all(
        f"{VIEW} .chart",
        """charts => charts.filter(chart => chart.checkVisibility()).flatMap(chart => {
            const frame = chart.querySelector('svg').getBoundingClientRect();
            const shown = [...chart.querySelectorAll('text:not([opacity="0"])')].filter(text => text.textContent);
            const cut = shown.filter(text => {
                const {left, right} = text.getBoundingClientRect();
                return left < frame.left - 2 || right > frame.right + 2;
            });
            const empty = chart.querySelector('.role-mark > *') ? [] : [chart.ariaLabel];
            return [...cut.map(text => text.textContent), ...empty];
        })""",
    )
    assert faults == [], faults
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    missing = r"\b(nan|NaN|undefined|null|false(?! alarm| discovery))\b|\bNone\b(?![. ])"
    assert not (shown := re.search(missing, page.inner_text(VIEW))), shown
