"""Time our LDA sampler beside tomotopy, MALLET and topica, and print a Markdown table. Needs Linux.

    python benchmarks/samplers.py FOLDER                                           the whole table
    python benchmarks/samplers.py FOLDER --corpus sotu --topics 100                one cell

FOLDER holds the corpora as JSON Lines. The peers need `pip install tomotopy topica`, and mallet on the PATH.
Our runs share all the threads. A peer makes one run on one thread, and is credited with as many at once as we have
threads, which is faster than its own threading.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from tools import TOOLS

from topiccheck.build import build_corpus
from topiccheck.models.schedule import STAGES
from topiccheck.options import Options

CORPORA = {
    "sotu": ("sotu.jsonl.gz", "paragraph"),
    "newsgroups": ("20news.jsonl.gz", None),
    "hansard": ("hansard-commons.jsonl.gz", None),
}
CONTENDER = 1.4  # a peer that is this much slower than the best is not tried on the next, larger corpus


def save(path, split, target):
    """Save the corpus's tokens, and count them."""
    tokens = build_corpus(path, Options(split=split or "none", cleanup="none"))[0].tokens
    np.savez(target, words=tokens.words, starts=tokens.starts)
    return len(tokens.words)


def measure(tool, corpus, topics, sweeps, threads=1, runs=1):
    """One core's seconds for each run, the peak MiB, and the log-likelihood per token."""
    command = [sys.executable, Path(__file__).with_name("tools.py"), tool, corpus, topics, sweeps, threads, runs]
    child = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if child.returncode:
        sys.exit(f"{child.stderr}\n{tool} failed. Leave it out with --peers.")
    seconds, memory, likelihood = json.loads(child.stdout.splitlines()[-1])
    return seconds * threads / runs, memory, likelihood


def processor():
    lines = dict(map(str.strip, line.partition(":")[::2]) for line in Path("/proc/cpuinfo").read_text().splitlines())
    vectors = [name for name in ("avx2", "avx512f") if name in lines.get("flags", "").split()]
    name = f"{lines.get('model name', platform.processor())}, family {lines.get('cpu family', '?')}"
    return f"{name}, {os.cpu_count()} cores, {' '.join(vectors)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpus", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--topics", nargs="+", type=int, default=[20, 100, 300, 1000])
    parser.add_argument("--peers", nargs="+", choices=list(TOOLS)[1:], default=list(TOOLS)[1:])
    parser.add_argument("--sweeps", type=int, default=30)
    parser.add_argument("--runs", type=int, default=16)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    if args.sweeps > STAGES[-1].sweeps:
        parser.error("Our longer fits begin on a sample, so their sweeps cannot be compared. See settled.py.")

    print(f"{processor()}\n\nEach cell: a core's nanoseconds per token, sweep and run; peak MiB; log-likelihood.\n")
    tools, contenders = ["topiccheck", *args.peers], dict.fromkeys(args.topics, args.peers)
    print(f"| Corpus | K | Our speed over the fastest peer's | {' | '.join(tools)} |\n{'|---' * (3 + len(tools))}|")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.threads) as cores:
        for name in args.corpus:
            file, split = CORPORA[name]
            steps = args.sweeps * save(args.folder / file, split, corpus := Path(scratch, "corpus.npz"))
            for topics, peers in contenders.items():
                time = partial(measure, corpus=corpus, topics=topics, sweeps=args.sweeps)
                found = dict(zip(peers, cores.map(time, peers), strict=True))
                best = min(found.values())[0]
                contenders[topics] = [peer for peer in peers if found[peer][0] < CONTENDER * best]
                found["topiccheck"] = ours = time("topiccheck", threads=args.threads, runs=args.runs)
                cells = {tool: f"{t / steps * 1e9:.1f}; {mib:.0f}; {fit:.3f}" for tool, (t, mib, fit) in found.items()}
                row = [name, str(topics), f"{best / ours[0]:.1f}", *(cells.get(tool, "") for tool in tools)]
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
