"""Time our LDA sampler beside tomotopy, MALLET and topica, and print Markdown tables. Needs Linux.

    python benchmarks/samplers.py FOLDER                                           the whole table
    python benchmarks/samplers.py FOLDER --corpus sotu --topics 100 --repeats 1    one cell

FOLDER holds the corpora as JSON Lines. The peers need `pip install tomotopy topica`, and mallet on the PATH.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from tools import TOOLS

from topiccheck.corpus.build import build_corpus
from topiccheck.options import Options

CORPORA = {
    "sotu": ("sotu.jsonl.gz", "paragraph"),
    "newsgroups": ("20news.jsonl.gz", None),
    "hansard": ("hansard-commons.jsonl.gz", None),
}
CONTENDER = 1.5  # a peer that is this much slower than the best on one thread is not tried on two
CLOSE = 1.25  # and one that is this much slower than the best peer in a case is not timed again in it


def sample(path, split, size, target):
    """Save a random sample of whole documents with about `size` tokens, and describe it."""
    tokens = build_corpus(path, Options(split=split))[0].tokens
    tokens = tokens.select(np.random.default_rng(1).random(tokens.n_documents) < size / len(tokens.words))
    vocabulary, words = np.unique(tokens.words, return_inverse=True)
    np.savez(target, words=words.astype(np.int32), starts=tokens.starts)
    return len(words), f"{tokens.n_documents:,} documents, {len(words):,} tokens, {len(vocabulary):,} words"


def measure(tool, corpus, topics, sweeps, threads=1, runs=1, processes=1):
    """Seconds per run, the log-likelihood, and the peak MiB of one process."""
    command = [sys.executable, Path(__file__).with_name("tools.py"), tool, corpus, topics, sweeps, threads, runs]
    children = [subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) for _ in range(processes)]
    outputs = [child.communicate()[0] for child in children]
    if any(child.returncode for child in children):
        sys.exit(f"{tool} failed. Leave it out with --peers.")
    seconds, memory, likelihood = np.mean([json.loads(output.splitlines()[-1]) for output in outputs], axis=0)
    return seconds / (runs * processes), likelihood, memory


def cell(corpus, topics, args):
    """{(tool, case): its fastest measurement}. Many runs on threads are, for a peer, processes side by side."""
    found = {}

    def time(tool, case):
        threads = args.threads if "threads" in case else 1
        if "one run" in case:
            use = {"threads": threads}
        else:
            use = {"threads": threads, "runs": args.runs} if tool == "topiccheck" else {"processes": threads}
        result = measure(tool, corpus, topics, args.sweeps, **use)
        found[tool, case] = min(result, found.get((tool, case), result))

    def best_peers(case, factor):
        seconds = {peer: found[peer, case][0] for peer in args.peers if (peer, case) in found}
        return [peer for peer in seconds if seconds[peer] < factor * min(seconds.values())]

    threaded = ["many runs, threads", "one run, threads"] if args.threads > 1 else []
    for repeat in range(args.repeats):
        for peer in best_peers("one run", CLOSE) if repeat else args.peers:
            time(peer, "one run")
        for case in ["one run", "many runs", *threaded[:1]]:
            time("topiccheck", case)
        for case in threaded:
            for peer in best_peers(case, CLOSE) if repeat else best_peers("one run", CONTENDER):
                time(peer, case)
    return found


def rows(found, args, steps):
    """The cell's line in each of the three tables."""

    def peer(*cases):
        return min(value[0] for (tool, case), value in found.items() if tool != "topiccheck" and case in cases)

    single, many = found["topiccheck", "one run"], found["topiccheck", "many runs"]
    columns = [many, single, *(found[name, "one run"] for name in args.peers)]
    times = [f"{seconds / steps * 1e9:.0f}" for seconds, _, _ in columns]
    ratios = [peer("one run") / many[0], peer("one run") / single[0]]
    if args.threads > 1:
        spread = found["topiccheck", "many runs, threads"][0]
        ratios += [peer("many runs, threads", "one run, threads") / spread]
        ratios += [peer("one run", "one run, threads") / single[0], many[0] / spread]
    times[0] = f"{many[0] / steps * 1e9:.1f}"
    return (
        times + [f"{ratio:.2f}" for ratio in ratios],
        [f"{c[1]:.3f}" for c in columns],
        [f"{c[2]:.0f}" for c in columns],
    )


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
    parser.add_argument("--tokens", type=int, default=250_000, help="the size of each corpus's sample")
    parser.add_argument("--sweeps", type=int, default=100)
    parser.add_argument("--runs", type=int, default=16)
    parser.add_argument(
        "--repeats", type=int, default=2, help="each figure is the fastest of this many, taken in turns"
    )
    parser.add_argument("--threads", type=int, default=2, help="1 leaves out the cases with threads")
    args = parser.parse_args()

    print(processor())
    tools = [f"ours, {args.runs} runs", "ours, 1 run", *args.peers]
    ratios = [f"× {args.runs} runs", "× 1 run"]
    if args.threads > 1:
        ratios += [f"{ratio}, {args.threads} threads" for ratio in ratios] + [f"our gain from {args.threads} threads"]
    tables = {
        "Nanoseconds per token, sweep and run on one thread, and our speed over the fastest peer's": [tools + ratios],
        "Log-likelihood per token": [tools],
        "Peak memory in MiB": [tools],
    }
    labels = [["corpus", "K"]]
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.corpus:
            file, split = CORPORA[name]
            n_tokens, description = sample(
                args.folder / file, split, args.tokens, corpus := Path(scratch, "corpus.npz")
            )
            print(f"{name}: {description}", flush=True)
            for topics in args.topics:
                lines = rows(cell(corpus, topics, args), args, n_tokens * args.sweeps)
                print(name, topics, *lines[0], file=sys.stderr)
                labels.append([name, str(topics)])
                for table, line in zip(tables.values(), lines, strict=True):
                    table.append(line)
    for title, table in tables.items():
        lines = ["| " + " | ".join(label + line) + " |" for label, line in zip(labels, table, strict=True)]
        print(f"\n{title}\n", lines[0], "|---" * (2 + len(table[0])) + "|", *lines[1:], sep="\n")


if __name__ == "__main__":
    main()
