"""What reading a corpus costs, beside another checkout, and how the search for copies grows.

    python benchmarks/reading.py hansard-commons.jsonl.gz [--beside OTHER/src]

The larger corpus repeats the texts ten times, each time with the words renumbered, so that it has ten times the copies.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from topiccheck.build import build_corpus
from topiccheck.corpus.copies import originals
from topiccheck.corpus.types import Tokens
from topiccheck.options import Options

READ = """
import sys, time
from topiccheck.options import Options
from topiccheck.workflows.fitting.audit import build_corpus
started = time.process_time()
build_corpus(sys.argv[1], Options(jobs=1))
print(time.process_time() - started)
"""


def read_seconds(corpus, source):
    environment = os.environ | {"PYTHONPATH": str(source)}
    return float(subprocess.check_output([sys.executable, "-c", READ, corpus], env=environment))


def search_copies(tokens, times):
    rng = np.random.default_rng(0)
    words = [rng.permutation(tokens.n_words).astype(tokens.words.dtype)[tokens.words] for _ in range(times)]
    starts = np.append(0, np.cumsum(np.tile(tokens.lengths, times))).astype(tokens.starts.dtype)
    rows = np.arange(len(starts) - 1)
    repeated, started = Tokens(np.concatenate(words), starts, tokens.n_words), time.process_time()
    found = originals(repeated, rows.tolist(), rows, [])
    return time.process_time() - started, int((found != rows).sum())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--beside", type=Path)
    given = parser.parse_args()
    if given.beside:
        sources = Path(__file__).parents[1] / "src", given.beside
        ours, other = np.min([[read_seconds(given.corpus, source) for source in sources] for _ in range(5)], axis=0)
        print(f"Reading: {ours:.1f} CPU-seconds, {ours / other:.2f} times the other's. Each is the best of five.")
    tokens = build_corpus(given.corpus, Options())[0].tokens
    (once, few), (tenfold, many) = search_copies(tokens, 1), search_copies(tokens, 10)
    print(
        f"Copies: {few} in {once:.2f} CPU-seconds. At ten times the size, {many} in {tenfold / once:.1f} times as long."
    )


if __name__ == "__main__":
    main()
