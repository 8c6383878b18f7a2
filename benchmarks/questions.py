"""What a new question costs, as a share of the audit's CPU time.

    python benchmarks/questions.py sotu.jsonl.gz
    python benchmarks/questions.py hansard-commons.jsonl.gz [--out FOLDER]

Each question is put to the saved result, after one that is not timed. Saving is timed apart.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import topiccheck as tc
from topiccheck.report.page.audit import render_report

SOTU = {"where": "year>=1945", "split": "paragraph", "topics": 25, "runs": 8, "iterations": 200}
AUDITS = {"sotu": SOTU | {"time": "year", "by": "party"}, "hansard": {"time": "date", "split": "none"}}
FORMULAS = {
    "sotu": ["party + year", "party + s(year)", "party * s(year, df=4)"],
    "hansard": ["date", "s(date)", "s(date, df=4)"],
}


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def coded(result, seed):
    """A sheet of 400 passages. Each is coded as the one of 20 topics that holds most of it."""
    sheet = result.sample(400, seed=seed)
    shares = result.documents.set_index("id").filter(like="topic_").iloc[:, :20]
    return sheet.assign(subjects=shares.loc[sheet["id"]].idxmax(axis=1).str.replace("topic_", "Subject ").to_numpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--out", type=Path, help="Keep the audit in this folder.")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    [name] = [name for name in AUDITS if name in arguments.corpus.name]
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.out or Path(scratch, "audit")
        audit, whole = timed(lambda: tc.audit(arguments.corpus, out=folder, seed=arguments.seed, **AUDITS[name]))
        print(f"audit: {whole:.1f} CPU-seconds. Seconds by stage: {audit.summary['seconds']}")
        result = tc.load(folder).ask(names={0: "First"})
        result.save(copy := Path(scratch, "asked"))
        questions = {
            "a name": [{"names": {topic: "Named"}} for topic in (1, 2, 3)],
            "a formula": [{"effects": formula} for formula in FORMULAS[name]],
            "a theme": [{"themes": {"Joined": [topic, topic + 1]}} for topic in (1, 2, 3)],
            "a division": [{"divide": topic} for topic in (1, 2, 3)],
            "400 codes": [{"codes": coded(result, seed)} for seed in (1, 2, 3)],
        }
        for kind, variants in questions.items():
            answers, seconds = zip(*(timed(lambda one=one: result.ask(**one)) for one in variants), strict=True)
            saving, middle = timed(lambda answer=answers[-1]: answer.save(copy))[1], statistics.median(seconds)
            print(
                f"{kind}: {middle:.2f} CPU-seconds, {middle / whole:.2%} of the audit "
                f"(the slowest of three: {max(seconds) / whole:.2%}). Saving it: {saving:.1f}."
            )
        print(f"the page: {timed(lambda: render_report(result._study))[1]:.1f} CPU-seconds")


if __name__ == "__main__":
    main()
