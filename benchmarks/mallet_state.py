"""Time and memory of reading a MALLET state, beside gzip -dc. Needs gzip, and Linux or macOS.

python benchmarks/mallet_state.py [TOKENS]
"""

import gzip
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

WORDS, TOPICS, LENGTH = 50_000, 100, 200


def write_state(path: Path, n_tokens: int, source: str) -> None:
    """Words by Zipf's law, and about five topics in each document."""
    rng = np.random.default_rng(0)
    cumulative = np.cumsum(1 / np.arange(10, WORDS + 10))
    words = np.array([f" {word} word{word:x} ".encode() for word in range(WORDS)], object)
    topics = np.array([b"%d\n" % topic for topic in range(TOPICS)], object)
    positions = np.array([b"%d" % position for position in range(LENGTH)], object)
    with gzip.open(path, "wb", 6) as file:  # the level that Java uses
        file.write(b"#doc source pos typeindex type topic\n#alpha : " + b"0.05 " * TOPICS + b"\n#beta : 0.01\n")
        for document in range(n_tokens // LENGTH):
            head = f"{document} {source.format(document)} ".encode()
            drawn = words[np.searchsorted(cumulative, rng.random(LENGTH) * cumulative[-1])]
            chosen = topics[rng.choice(rng.integers(TOPICS, size=5), LENGTH)]
            file.write(b"".join(head + positions + drawn + chosen))


def read(path: str, warm_up: str) -> None:
    """In a process of its own, so that the peak is the reader's. Compiling or loading the kernels is not timed."""
    from topiccheck.interop.match.assemble import assemble
    from topiccheck.interop.recognise import read_inputs
    from topiccheck.options import Options

    for state in (warm_up, path):
        start = time.process_time()
        assemble(*read_inputs(state, None, None, Options()), Options())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(time.process_time() - start, peak)


def main(n_tokens: int) -> None:
    print("source | gzip -dc (s) | reading (s) | ratio | peak memory (MiB)")
    for source in ("NA", "C:\\My texts\\speeches\\speech {}.txt"):
        with tempfile.TemporaryDirectory() as folder:
            state, small = Path(folder, "state.gz"), Path(folder, "small.gz")
            write_state(state, n_tokens, source)
            write_state(small, 10 * LENGTH, source)
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run(["gzip", "-dc", state], stdout=subprocess.DEVNULL, check=True)
            unzipping = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            reading, peak = map(
                float, subprocess.check_output([sys.executable, __file__, "read", state, small]).split()
            )
        print(
            f"{source} | {unzipping:.2f} | {reading:.2f} | {reading / unzipping:.1f} | {peak / 2**20:.0f}", flush=True
        )


if __name__ == "__main__":
    if sys.argv[1:2] == ["read"]:
        read(*sys.argv[2:])
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000)
