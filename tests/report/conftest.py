from contextlib import ExitStack

import pytest

from support.browser import DESK, chromium, settle, visiting


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def visit(browser, tmp_path):
    def visit(html, device=DESK, address=""):
        (path := tmp_path / "report.html").write_text(html, encoding="utf-8")
        page = visits.enter_context(visiting(browser, path, **device))
        page.goto(path.as_uri() + address)
        settle(page)
        return page

    with ExitStack() as visits:
        yield visit
