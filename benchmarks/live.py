"""How long the live page's user waits, on a copy of a saved result with dates.

python benchmarks/live.py RESULT [--phrase "corn laws"]
"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import topiccheck as tc

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.live import opened


def report(name, request, variants):
    seconds = []
    for variant in variants:
        started = time.perf_counter()
        request(variant)
        seconds.append(time.perf_counter() - started)
    print(f"{name}: {statistics.median(seconds):.2f} seconds (the slowest of {len(seconds)}: {max(seconds):.2f})")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("result", type=Path)
    parser.add_argument("--phrase", default="corn laws")
    given = parser.parse_args()
    result, topics = tc.load(given.result), range(5)
    dates, phrases = result.summary["options"]["time"], [given.phrase, "the", "al-qaida", "zzz", "one, two"]
    report("the first occurrences, which reads all texts", result.occurrences, [given.phrase])
    report("further occurrences", result.occurrences, phrases)
    clicks = [{"phrase": given.phrase, "period": period} for period in result.curves["period"].unique()[:5]]
    with tempfile.TemporaryDirectory() as scratch, opened(shutil.copytree(given.result, f"{scratch}/copy")) as server:
        report("the first screen", server.send, [""])
        report("a topic's page", lambda topic: server.ask("view", name=f"topic-{topic}"), topics)
        asked = [{"measure": topic, "kind": "typical", "count": 16} for topic in topics]
        report("its passages", lambda one: server.ask("read/passages", one), asked)
        report("a neighbour", lambda row: server.ask("read/rows", {"first": row, "last": row}), range(9, 5000, 999))
        report("preparing to search, with progress", lambda _: server.job("read/prepare", {}), [None])
        report("a search, with its curve", lambda phrase: server.ask("read/search", {"phrase": phrase}), phrases)
        report("its uses in one period", lambda one: server.ask("read/search", one), clicks)
        report("saving a name", lambda topic: server.step("name", topic=topic, value=f"Name {topic}"), topics)
        formulas = [dates, f"s({dates})", f"s({dates}, df=4)"]
        report("a formula, with progress", lambda formula: server.step("effects", value=formula), formulas)


if __name__ == "__main__":
    main()
