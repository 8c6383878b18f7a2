"""Audit a generated corpus of Mimno and Blei's size, and print the time by stage and the peak memory. Needs Linux.

    python benchmarks/scale.py FOLDER --topics 300
    python benchmarks/scale.py FOLDER --topics 300 --fraction 0.1

The corpus has 543,112 documents of skewed lengths, 55M tokens, 50,000 words by Zipf's law, 300 topics and 305 volumes.
It is written to FOLDER once, and the audit goes there too.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

DOCUMENTS, TOKENS, WORDS, TOPICS, VOLUMES = 543_112, 55_000_000, 50_000, 300, 305


def generate(path, fraction):
    rng = np.random.default_rng(1)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    spelled = np.array(["".join(parts) + "x" for parts in itertools.product(syllables, repeat=3)][:WORDS], object)
    # A frequent word belongs to many topics, and a rare one to few.
    zipf = 1 / np.arange(20, WORDS + 20) ** 1.1
    topic_word = rng.gamma(3000 * zipf / zipf.sum(), size=(TOPICS, WORDS))
    topic_word = (topic_word / topic_word.sum(axis=1, keepdims=True)).cumsum()
    slopes = rng.normal(size=TOPICS)
    with path.with_suffix(".part").open("w") as file:
        file.write("volume,text\n")
        for volume, documents in enumerate(np.array_split(np.arange(round(DOCUMENTS * fraction)), VOLUMES)):
            lengths = np.ceil(rng.lognormal(np.log(TOKENS / DOCUMENTS) - 0.5, 1, len(documents))).astype(int)
            prior = np.exp(slopes * (volume / VOLUMES - 0.5))
            doc_topic = rng.dirichlet(5 * prior / prior.sum(), len(documents)).cumsum()
            topics = draw(rng, doc_topic, np.repeat(np.arange(len(documents)), lengths), TOPICS)
            words = spelled[draw(rng, topic_word, topics, WORDS)]
            file.writelines(f"{volume + 1},{' '.join(part)}\n" for part in np.split(words, lengths.cumsum()[:-1]))
    path.with_suffix(".part").rename(path)


def draw(rng, running, rows, width):
    """A column for each of `rows`, from the running sum of a table whose rows sum to 1."""
    return np.clip(np.searchsorted(running, rows + rng.random(len(rows))) - rows * width, 0, width - 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--topics", type=int, default=300)
    parser.add_argument("--runs", type=int, default=4)
    parser.add_argument("--fraction", type=float, default=1.0)
    args = parser.parse_args()
    args.folder.mkdir(exist_ok=True)
    corpus, out = args.folder / f"corpus-{args.fraction}.csv", args.folder / f"audit-{args.fraction}-{args.topics}"
    if not corpus.exists():
        generate(corpus, args.fraction)
    flags = f"--time volume --period 1 --min-count 1 --topics {args.topics} --runs {args.runs} --iterations 20"
    command = [sys.executable, "-m", "topiccheck", "audit", corpus, "--out", out, "--quiet", *flags.split()]
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        sys.exit("The audit failed.")
    summary = json.loads((out / "summary.json").read_text("utf-8"))
    seconds, tokens = summary["seconds"], summary["tokens"]
    print({key: summary[key] for key in ("documents", "tokens", "vocabulary", "topics")}, seconds, sep="\n")
    print(f"Peak memory {usage.ru_maxrss / 2**20:.2f} GiB, CPU time {usage.ru_utime + usage.ru_stime:.0f} s")
    print(f"Fitting: {seconds['fit'] / (tokens * args.runs * 20) * 1e9:.1f} ns per token, sweep and run")
    print(f"Whole audit: {sum(seconds.values()) / tokens * 1e6:.2f} µs per token")


if __name__ == "__main__":
    main()
