"""The size and speed of a very large report, from made-up findings. Needs Playwright and Chromium.

Run it from the project's root: PYTHONPATH=tests python benchmarks/report.py [--topics 1000] [--periods 300]
"""

import argparse
import tempfile
import time
from pathlib import Path

import psutil

from topiccheck.report.page.audit import render_report

from support.browser import chromium, go, settle, visiting
from support.findings import made_up_study


def browser_seconds() -> float:
    children = psutil.Process().children(recursive=True)
    return sum(sum(child.cpu_times()[:2]) for child in children if "chrom" in child.name())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int, default=1000)
    parser.add_argument("--periods", type=int, default=300)
    arguments = parser.parse_args()
    study = made_up_study(arguments.topics, arguments.periods, runs=16, each=60, length=25)  # more text than fits
    started = time.process_time()
    html = render_report(study).encode()
    print(f"write: {time.process_time() - started:.0f} CPU-seconds, {len(html) / 1e6:.1f} MB")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        (path := Path(folder) / "report.html").write_bytes(html)
        with visiting(browser, path) as page:
            steps = {
                "load": lambda: (page.goto(path.as_uri()), settle(page)),
                "sort": lambda: page.locator("#table th.figure span").first.click(),
                "search": lambda: (page.fill("#search", "w7c"), page.wait_for_selector("#shown:not(:empty)")),
                "open a topic": lambda: go(page, "topic-7"),
            }
            for name, step in steps.items():
                before = browser_seconds()
                step()
                print(f"{name}: {browser_seconds() - before:.1f} CPU-seconds")


if __name__ == "__main__":
    main()
