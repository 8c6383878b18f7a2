"""Fit LDA once with one tool, in a process of its own, and print its seconds, peak MiB and log-likelihood as JSON.

samplers.py calls this. Every tool gets the same tokens and fixed priors. Its time runs from a loaded corpus to a
fitted model, and its last state is scored by one formula.
"""

import gzip
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

ALPHA_SUM, BETA = 5.0, 0.01


def fit_topiccheck(words, starts, topics, sweeps, threads, runs, folder):
    from topiccheck.corpus.types import Tokens
    from topiccheck.ensemble.schedule import fit_runs
    from topiccheck.ensemble.workers import open_workers
    from topiccheck.models.family import Settings
    from topiccheck.options import Options

    tokens = Tokens(words, starts, int(words.max()) + 1)
    with open_workers(Options(jobs=threads)) as workers:
        for iterations in (1, sweeps):  # the first loads the machine code
            settings = Settings("lda", topics, runs, iterations, ALPHA_SUM / topics, BETA, 0, 1)
            start = time.perf_counter()
            fitted = fit_runs(tokens, settings, workers)
    return time.perf_counter() - start, own_peak(), np.mean([run.trace[-1, 1] for run in fitted])


def fit_tomotopy(words, starts, topics, sweeps, threads, runs, folder):
    import tomotopy

    model = tomotopy.LDAModel(k=topics, alpha=ALPHA_SUM / topics, eta=BETA, seed=1)
    model.optim_interval = 0
    for document in as_text(words, starts):
        model.add_doc(document)
    start = time.perf_counter()
    model.train(sweeps, workers=threads)
    seconds, peak = time.perf_counter() - start, own_peak()
    state = np.vstack([np.column_stack([np.full(len(d), n), d.words, d.topics]) for n, d in enumerate(model.docs)])
    return seconds, peak, log_likelihood(state, topics)


def fit_topica(words, starts, topics, sweeps, threads, runs, folder):
    import topica

    corpus = topica.Corpus.from_documents(list(as_text(words, starts)))
    model = topica.LDA(topics, alpha_sum=ALPHA_SUM, beta=BETA, optimize_interval=0, seed=1, num_threads=threads)
    start = time.perf_counter()
    model.fit(corpus, iters=sweeps - 1, num_samples=1, sample_interval=1, keep_theta_draws=False, check_every=sweeps)
    seconds, peak = time.perf_counter() - start, own_peak()
    model.save_state(str(folder / "state.gz"))
    return seconds, peak, log_likelihood(read_state(folder / "state.gz"), topics)


def import_into_mallet(words, starts, folder):
    lines = (f"{number}\tx\t{' '.join(document)}\n" for number, document in enumerate(as_text(words, starts)))
    (folder / "texts").write_text("".join(lines))
    load = ["--input", "texts", "--output", "corpus", "--keep-sequence", "--token-regex", r"\S+"]
    subprocess.run(["mallet", "import-file", *load], cwd=folder, check=True)


def fit_mallet(words, starts, topics, sweeps, threads, runs, folder):
    import_into_mallet(words, starts, folder)
    train = (
        f"mallet train-topics --input corpus --num-topics {topics} --num-iterations {sweeps} --num-threads {threads} "
        f"--alpha {ALPHA_SUM} --beta {BETA} --random-seed 1 --show-topics-interval 0 --output-state state.gz"
    )
    marks = {}
    with subprocess.Popen(train.split(), cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr:  # its own log marks where sampling begins and ends
            marks[line.split(":")[0]] = time.perf_counter()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    return marks["Total time"] - marks["total tokens"], peak, log_likelihood(read_state(folder / "state.gz"), topics)


TOOLS = {"topiccheck": fit_topiccheck, "tomotopy": fit_tomotopy, "MALLET": fit_mallet, "topica": fit_topica}


def own_peak():
    """getrusage would count the memory of the process that started this one."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def as_text(words, starts):
    return ([f"w{word}" for word in document] for document in np.split(words, starts[1:-1]))


def read_state(path):
    with gzip.open(path, "rt") as lines:
        return np.loadtxt(lines, dtype=np.int32, usecols=(0, 3, 5))


def log_likelihood(state, topics):
    """log p(words, topics) per token, from rows of (document, word, topic)."""
    from scipy.special import gammaln

    def dirichlet_multinomial(rows, columns, width, prior):
        cells = np.unique(rows.astype(np.int64) * width + columns, return_counts=True)[1]
        totals = gammaln(np.bincount(rows) + width * prior) - gammaln(width * prior)
        return (gammaln(cells + prior) - gammaln(prior)).sum() - totals.sum()

    document, word, topic = state.T
    total = dirichlet_multinomial(document, topic, topics, ALPHA_SUM / topics)
    return (total + dirichlet_multinomial(topic, word, word.max() + 1, BETA)) / len(state)


if __name__ == "__main__":
    tool, corpus, *numbers = sys.argv[1:]
    with np.load(corpus) as arrays, tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(TOOLS[tool](arrays["words"], arrays["starts"], *map(int, numbers), Path(scratch))))
