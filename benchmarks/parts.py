"""How well topics that join two subjects are pointed out and divided, and what that costs.

python benchmarks/parts.py planted --corpora 20          # generated corpora, with bursty documents
python benchmarks/parts.py effects --corpora 20          # opposite group effects that cancel
python benchmarks/parts.py health sotu.jsonl.gz          # health and social security, for three seeds
python benchmarks/parts.py cost RESULT                   # a saved result: its parts, and CPU times
"""

import argparse
import logging
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import topiccheck as tc
from topiccheck.checks.declare import Case
from topiccheck.checks.run import run_checks
from topiccheck.ensemble.workers import open_workers

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.joined import OWN, joined_corpus

PLANTED = {
    "half each": {},
    "a quarter of the passages": {"early": 0, "late": 0.5},
    "30% of words shared": {"early": 0, "late": 1, "shared": 0.3},
    "both of these, at all dates": {"early": 0.25, "late": 0.25, "shared": 0.3},
    "mixed within documents": {"mixed": True},
    "very bursty": {"burst": 0.6},
}
SINGLE = 0.95  # of a fitted topic's words, in one planted subject
QUICK = {"replications": 10, "jobs": 1}


def planted(corpora):
    """First the planted topics are given as the model. Then five topics are fitted to the six subjects.

    A fitted topic is joined if it has most of two subjects. One that is neither that nor single is a blend.
    """
    for name, settings in PLANTED.items():
        found = defaultdict(list)
        for seed in range(corpora):
            truth = joined_corpus(seed, **settings)
            joined, *single = tc.check(truth.shares(), corpus=truth.frame(), runs=1, **QUICK).topics["two_parts"]
            found["given joined"].append(joined)
            found["given single"] += single
            result = tc.audit(truth.frame(), topics=5, runs=4, iterations=100, seed=seed, **QUICK)
            words = result.word_probabilities.reindex(columns=truth.whole.vocabulary, fill_value=0).to_numpy()
            subjects = np.delete(words.reshape(5, -1, OWN).sum(axis=2), -2, axis=1)  # without the shared words
            subjects *= result.topics[["share"]].to_numpy()
            for own, pointed_out in zip(subjects, result.topics["two_parts"], strict=True):
                is_joined, is_single = (own > subjects.sum(axis=0) / 2).sum() > 1, own.max() >= SINGLE * own.sum()
                found[f"fitted {'joined' if is_joined else 'single' if is_single else 'blend'}"].append(pointed_out)
        print(f"{name}:", ", ".join(f"{kind} {sum(one)}/{len(one)}" for kind, one in sorted(found.items())), flush=True)


def effects(corpora):
    """The planted topics are given as the model, since a fit need not join the two subjects."""
    for gap in (0.25, 0):
        warned, ratios, held = 0, [], []
        for seed in range(corpora):
            truth = joined_corpus(seed, gap=gap)
            runs = [truth.shares(), truth.shares()[:, ::-1]]
            result = tc.check(runs, corpus=truth.frame(), by="group", runs=2, **QUICK)
            warned += "in opposite ways" in result.topics["reason"][0]
            if gap:
                weights = truth.whole.tokens.lengths
                a, b = (np.average(truth.subject_shares(), 0, weights * (truth.group == group)) for group in "ab")
                found = result.ask(divide=0).effects.query("topic in (0, 5)").sort_values("estimate")
                ratios += list(found["estimate"] / np.sort(b - a))
                held += list((found["low"] < np.sort(b - a)) & (np.sort(b - a) < found["high"]) & (found["fdr"] < 0.05))
        print(f"Gap of {gap}: {warned} of {corpora} warned.", flush=True)
        if gap:
            print(f"Estimates are {min(ratios):.2f} to {max(ratios):.2f} of the true effects.")
            print(f"{sum(held)} of {len(held)} are beyond chance, with an interval that holds the truth.")


def health(data, iterations):
    for seed in (1, 2, 3):
        options = {"where": "year>=1945", "split": "paragraph", "topics": 25, "runs": 8, "iterations": iterations}
        result = tc.audit(data, seed=seed, **options, **QUICK)
        words = result.word_probabilities[["health", "social"]].mul(result.topics["share"], axis=0)
        topic = int(words.min(axis=1).argmax())
        divided = result.ask(divide=topic)
        before, after = result.documents, divided.documents
        error = (after[f"topic_{topic}"] + after["topic_25"] - before[f"topic_{topic}"]).abs().max()
        print(f"Seed {seed}: {result.topics['words'][topic]}; pointed out: {result.topics['two_parts'][topic]}")
        for part in divided.topics.loc[[topic, 25]].itertuples():
            print(f"  {part.verdict} ({part.reproducibility:.2f}): {part.words}")
        print(f"  The parts' sum is off by at most {error:.0e}.", flush=True)


def cost(folder):
    result = tc.load(folder).ask(jobs=1)
    for topic, parts in result.parts.groupby("topic"):
        words = (" ".join(own.split()[:6]) for own in parts["own_words"])
        print(topic, " | ".join(words), result.topics["hides"][topic], result.topics["in_turn"][topic])
    print(f"{len(result.parts) // 2} of {len(result.topics)} topics have two parts.")
    study, topic = result._study, int(result.parts["topic"][0])
    with open_workers(study.options) as workers:
        case = Case(study.question, study.ensemble, study.options, workers)
        timed("The check", lambda: run_checks(case, ["parts.find", "parts.apart"]))
    timed("A new theme", lambda: result.ask(themes={"New": [0, 1]}))
    timed("A division", lambda: result.ask(divide=topic))


def timed(name, step):
    start = time.process_time()
    step()
    print(f"{name}: {time.process_time() - start:.2f} CPU-seconds", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["planted", "effects", "health", "cost"])
    parser.add_argument("path", nargs="?")
    parser.add_argument("--corpora", type=int, default=20)
    parser.add_argument("--iterations", type=int, default=200)
    given = parser.parse_args()
    logging.getLogger("topiccheck").setLevel(logging.ERROR)
    steps = {
        "planted": lambda: planted(given.corpora),
        "effects": lambda: effects(given.corpora),
        "health": lambda: health(given.path, given.iterations),
        "cost": lambda: cost(given.path),
    }
    steps[given.what]()


if __name__ == "__main__":
    main()
