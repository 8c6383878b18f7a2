"""What reading a corpus costs, beside another checkout, and how the searches for copies and for blocks grow.

    python benchmarks/reading.py hansard-commons.jsonl.gz [--beside OTHER/src]

The larger corpus repeats the texts ten times, each time with the words renumbered, so that it has ten times the copies
and blocks.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from topiccheck.build import build_corpus
from topiccheck.corpus.copies import originals
from topiccheck.corpus.text import repeats
from topiccheck.corpus.types import Tokens
from topiccheck.corpus.uncounted import block_table
from topiccheck.options import Options

READ = """
import json, sys, time
from topiccheck.options import Options
from topiccheck.build import build_corpus
started = time.process_time()
build_corpus(sys.argv[1], Options(jobs=1, **json.loads(sys.argv[2])))
print(time.process_time() - started)
"""


def read_seconds(corpus, source, options):
    environment = os.environ | {"PYTHONPATH": str(source)}
    return float(subprocess.check_output([sys.executable, "-c", READ, corpus, json.dumps(options)], env=environment))


def search_copies(tokens, times):
    rng = np.random.default_rng(0)
    words = [rng.permutation(tokens.n_words).astype(tokens.words.dtype)[tokens.words] for _ in range(times)]
    starts = np.append(0, np.cumsum(np.tile(tokens.lengths, times))).astype(tokens.starts.dtype)
    rows = np.arange(len(starts) - 1)
    repeated, started = Tokens(np.concatenate(words), starts, tokens.n_words), time.process_time()
    found = originals(repeated, rows.tolist(), rows, [])
    return time.process_time() - started, int((found != rows).sum())


def search_blocks(codes, times):
    others = [codes.words ^ np.uint32(number << 24) for number in range(times)]
    starts = np.append(0, np.cumsum(np.tile(codes.lengths, times)))
    repeated, started = Tokens(np.concatenate(others), starts, 0), time.process_time()
    found = repeats.find_runs(repeated, repeats.block_hashes(repeated, np.ones(len(starts) - 1, int)))
    return time.process_time() - started, len(found.start)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--beside", type=Path)
    given = parser.parse_args()
    if given.beside:
        here = Path(__file__).parents[1] / "src"
        ways = [(here, {}), (here, {"split": "none"}), (given.beside, {})]
        *ours, other = np.min([[read_seconds(given.corpus, *way) for way in ways] for _ in range(5)], axis=0)
        for seconds, how in zip(ours, ("by default", "with --split none"), strict=True):
            print(f"Reading {how}: {seconds:.1f} CPU-seconds, {seconds / other:.2f} times the other's (best of five).")
    corpus = build_corpus(given.corpus, Options(split="none"))[0]
    codes = repeats.coded(corpus.texts.take(range(len(corpus.table))))
    in_blocks = block_table(corpus)["words"].sum() / repeats.lengths_in_words(codes).sum()
    print(f"Blocks take {in_blocks:.2%} of the words.")
    for what, search, words in (("Copies", search_copies, corpus.tokens), ("Runs in blocks", search_blocks, codes)):
        (once, few), (tenfold, many) = search(words, 1), search(words, 10)
        print(f"{what}: {few} in {once:.2f} CPU-seconds. At ten times the size, {many} in {tenfold:.2f}.")


if __name__ == "__main__":
    main()
