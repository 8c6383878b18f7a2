"""How long a user waits for a new question to a saved result, in CPU-seconds.

    python benchmarks/questions.py hansard-commons.jsonl.gz [--keep FOLDER]
    python benchmarks/questions.py sotu.jsonl.gz --beside OTHER_CHECKOUT [--keep FOLDER]

The first form puts each question to the result in memory. The second runs three commands and one formula with both
checkouts in turn, each on its own audit, and needs Linux. Audits stay in FOLDER, and are used again.
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOTU = {"where": "year>=1945", "split": "paragraph", "topics": 25, "runs": 8, "iterations": 200}
AUDITS = {
    "sotu": SOTU | {"time": "year", "by": "party"},
    "hansard": {"time": "date", "topics": 40, "runs": 2, "iterations": 60},
}
FORMULAS = {
    "sotu": ["party + year", "party + s(year)", "party * s(year, df=4)"],
    "hansard": ["date", "s(date)", "s(date, df=4)"],
}
CONDITIONS = {"sotu": "year>={}", "hansard": "date>={}"}
YEARS = {"sotu": (1960, 1970, 1980), "hansard": (1810, 1815, 1820)}
FORMULA_IN_MEMORY = """
import statistics, sys, timeit, time, topiccheck
result = topiccheck.load(sys.argv[1]).ask(effects="party + year")
ask = lambda: result.ask(effects="party + s(year)")
print(statistics.median(timeit.repeat(ask, "import gc; gc.enable()", time.process_time, repeat=3, number=1)))
"""


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def run(checkout, keep, *arguments):
    """Return what Python prints with this checkout, and its CPU-seconds. As in an install, its bytecode is kept."""
    environment = os.environ | {"PYTHONPATH": str(checkout / "src"), "PYTHONDONTWRITEBYTECODE": ""}
    environment.setdefault("PYTHONPYCACHEPREFIX", str(keep / "bytecode"))
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([sys.executable, *map(str, arguments)], env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def one_round(checkout, keep, audit):
    copy, names = keep / "asked", keep / "names.csv"
    names.write_text("topic,name\n1,Named\n", "utf-8")
    commands = {
        "report --names": ["report", copy, "--names", names],
        "passages": ["passages", copy, "--topic", 1],
        "report --divide": ["report", copy, "--divide", 3],
    }
    seconds = {}
    for name, arguments in commands.items():
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(audit, copy)
        seconds[name] = run(checkout, keep, "-m", "topiccheck", *arguments)[1]
    return seconds | {"party + s(year), in memory": float(run(checkout, keep, "-c", FORMULA_IN_MEMORY, audit)[0])}


def beside(corpus, other, keep, rounds):
    checkouts = {keep / "this": Path(__file__).resolve().parents[1], keep / "other": other.resolve()}
    flags = [part for name, value in AUDITS["sotu"].items() for part in (f"--{name}", value)]
    for audit, checkout in checkouts.items():
        if not audit.exists():
            run(checkout, keep, "-m", "topiccheck", "audit", corpus, *flags, "--seed", 1, "--out", audit)
    found = [[one_round(checkout, keep, audit) for audit, checkout in checkouts.items()] for _ in range(rounds)]
    for name in found[0][0]:  # the least of each, since the first round may have code to compile
        ours, theirs = (min(one[name] for one in own) for own in zip(*found, strict=True))
        print(f"{name}: {ours:.2f} CPU-seconds against {theirs:.2f}, a ratio of {ours / theirs:.2f}")


def in_memory(corpus, keep):
    import topiccheck as tc

    [name] = [name for name in AUDITS if name in corpus.name]
    if not (folder := keep / name).exists():
        tc.audit(corpus, out=folder, seed=1, **AUDITS[name])
    result, seconds = timed(lambda: tc.load(folder))
    print(f"loading: {seconds:.2f} CPU-seconds")
    result, seconds = timed(lambda: result.ask(names={0: "First"}))
    print(f"a name, as the first question: {seconds:.2f} CPU-seconds")
    shutil.copytree(folder, copy := keep / "asked", dirs_exist_ok=True)
    questions = {
        "a name": [{"names": {topic: "Named"}} for topic in (1, 2, 3)],
        "a formula": [{"effects": formula} for formula in FORMULAS[name]],
        "a condition": [{"where": CONDITIONS[name].format(year)} for year in YEARS[name]],
        "a theme": [{"themes": {"Joined": [topic, topic + 1]}} for topic in (1, 2, 3)],
        "a division": [{"divide": topic} for topic in (1, 2, 3)],
    }
    for kind, variants in questions.items():
        seconds = [timed(lambda one=one: result.ask(**one))[1] for one in variants]
        print(f"{kind}: {statistics.median(seconds):.2f} CPU-seconds (the slowest of three: {max(seconds):.2f})")
    print(f"saving a name: {timed(lambda: result.save(copy))[1]:.2f} CPU-seconds")
    shutil.rmtree(copy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--beside", type=Path, help="Another checkout of topiccheck.")
    parser.add_argument("--keep", type=Path, help="Keep the audits in this folder.")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (keep := (given.keep or Path(scratch)).resolve()).mkdir(parents=True, exist_ok=True)
        if given.beside:
            beside(given.corpus, given.beside, keep, given.rounds)
        else:
            in_memory(given.corpus, keep)


if __name__ == "__main__":
    main()
