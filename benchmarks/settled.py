"""The time to a settled audit, beside tomotopy and MALLET making as many runs of the same held-out perplexity.

    python benchmarks/settled.py CORPORA --keep FOLDER --corpus newsgroups

The corpora and FOLDER are those of audits.py. Times are CPU time on one core. A peer makes one run, which is counted as
often as an audit has runs. It estimates its priors as we do, and is scored every 50 sweeps, by its last state or the
mean of its last two, whichever is better. Reading the corpus and saving its states are not counted against it.
"""

import argparse
import gzip
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from audits import CORPORA, HERE, audit, prepare, score
from scipy import sparse
from tools import ALPHA_SUM, BETA, as_text, import_into_mallet

from topiccheck.checks.heldout.perplexity import completion_perplexity
from topiccheck.corpus.types import Tokens
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run
from topiccheck.options import Options

STEP, MOST_SWEEPS = 50, 1000


def tomotopy_states(tokens, topics):
    """Yield the CPU-seconds so far, each token's word and topic, alpha and beta, every STEP sweeps."""
    import tomotopy

    model = tomotopy.LDAModel(k=topics, alpha=ALPHA_SUM / topics, eta=BETA, seed=1)
    model.optim_interval, model.burn_in, seconds = 20, 100, 0
    for document in as_text(tokens.words, tokens.starts):
        model.add_doc(document)
    for _ in range(MOST_SWEEPS // STEP):
        start = time.process_time()
        model.train(STEP, workers=1)
        seconds += time.process_time() - start
        words, z = (np.concatenate([getattr(one, name) for one in model.docs]) for name in ("words", "topics"))
        yield seconds, np.array([int(word[1:]) for word in model.vocabs])[words], z, model.alpha.astype(float), BETA


def mallet_states(tokens, topics):
    """As tomotopy_states. MALLET logs every tenth sweep, and ten with a save count as long as the ten before."""
    train = (
        f"mallet train-topics --input corpus --num-topics {topics} --num-iterations {MOST_SWEEPS} --random-seed 1 "
        f"--alpha {ALPHA_SUM} --beta {BETA} --optimize-interval 20 --optimize-burn-in 100 --show-topics-interval 0 "
        f"--output-state state --output-state-interval {STEP}"
    )
    with tempfile.TemporaryDirectory() as folder:
        import_into_mallet(tokens.words, tokens.starts, Path(folder))
        with psutil.Popen(train.split(), cwd=folder, stderr=subprocess.PIPE, text=True) as script:
            next(line for line in script.stderr if line.startswith("total tokens"))
            java = [script, *script.children(recursive=True)][-1]
            tens, before = [], sum(java.cpu_times()[:2])
            try:
                for _ in (line for line in script.stderr if line.startswith("<")):
                    now = sum(java.cpu_times()[:2])
                    saved = (sweep := 10 * (len(tens) + 1)) % STEP == 0
                    tens.append(tens[-1] if saved else now - before)
                    before = now
                    if saved:
                        java.suspend()
                        yield sum(tens), *read_state(Path(folder, f"state.{sweep}"))
                        java.resume()
            finally:
                java.kill()


def read_state(path):
    with gzip.open(path, "rt") as lines:
        _, alpha, beta = (next(lines).partition(":")[2].split() for _ in range(3))
        state = pd.read_csv(lines, sep=" ", header=None, usecols=(4, 5))
    return state[4].str[1:].to_numpy(int), state[5].to_numpy(), np.array(alpha, float), float(beta[0])


def time_to(target, states, held_out):
    """The sweeps and CPU-seconds after which a run has this perplexity or is given up, and its perplexity then."""
    earlier = None
    for step, (seconds, words, z, alpha, beta) in enumerate(states, 1):  # noqa: B007
        counts = sparse.csr_array((np.ones(len(z)), (z, words)), shape=(len(alpha), held_out.n_words))
        tried, earlier = [counts] if earlier is None else [counts, (counts + earlier) / 2], counts
        nothing = Distributions.from_matrix(np.zeros((0, len(alpha))))
        topics = (Distributions.from_counts(one, np.full(held_out.n_words, beta)) for one in tried)
        perplexity = min(completion_perplexity(Run(nothing, one, alpha=alpha), held_out, 1) for one in topics)
        if perplexity <= target:
            break
    return step * STEP, seconds, perplexity


def main():
    peers = {"tomotopy": tomotopy_states, "MALLET": mallet_states}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--corpus", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--peers", nargs="+", choices=peers, default=list(peers))
    args = parser.parse_args()
    args.keep.mkdir(parents=True, exist_ok=True)
    print(
        "| Corpus | Tool | Sweeps | Perplexity of a run | CPU-seconds of an audit | Times ours |\n" + "|---" * 6 + "|"
    )
    for name in args.corpus:
        if not (corpus := args.keep / f"{name}.npz").exists():
            prepare(args.corpora / CORPORA[name], corpus)
        figures, arrays = score(corpus, audit(HERE, corpus, 1))["figures"], np.load(corpus)
        ours, target = figures["CPU-seconds of the fit"], figures["That of a single run"]
        print(f"| {name} | topiccheck | | {target:.0f} | {ours:.0f} | |", flush=True)
        tokens = Tokens(arrays["words"], arrays["starts"], int(arrays["n_words"]))
        held_out = Tokens(arrays["held_words"], arrays["held_starts"], tokens.n_words)
        for peer in args.peers:
            with closing(peers[peer](tokens, int(arrays["topics"]))) as states:
                sweeps, seconds, perplexity = time_to(target, states, held_out)
            over, seconds = "over " if perplexity > target else "", seconds * Options.runs
            cells = name, peer, sweeps, f"{perplexity:.0f}", f"{over}{seconds:.0f}", f"{over}{seconds / ours:.1f}"
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
