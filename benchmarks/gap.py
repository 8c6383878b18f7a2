"""CPU time of one Gamma-Poisson iteration beside one of scikit-learn's KL NMF, on one thread and the same counts.

    python benchmarks/gap.py 20news.jsonl.gz --topics 50

Each tool is fitted for a few iterations and for more, and the difference is divided by the extra iterations, so that
neither pays for its set-up. Both update the documents and then the words in each iteration.
"""

import argparse
import time
import warnings

import numpy as np
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from topiccheck.build import build_corpus
from topiccheck.models import gap
from topiccheck.models.family import Settings, State
from topiccheck.options import Options


def fit_ours(tokens, topics, iterations):
    settings = Settings("gap", topics, 1, iterations, *gap.default_priors(topics), optimize_every=0, seed=1)
    (run,) = gap.advance(tokens, settings, [State(0)], lambda sweeps: False)
    return int(run.trace[-1, 0])


def fit_sklearn(counts, topics, iterations):
    model = NMF(
        topics, init="random", solver="mu", beta_loss="kullback-leibler", tol=0, max_iter=iterations, random_state=1
    )
    return model.fit(counts).n_iter_


def seconds_per_iteration(fit, data, topics, few, more):
    fit(data, topics, 1)  # compiles
    measured = []
    for iterations in (few, more):
        start = time.process_time()
        done = fit(data, topics, iterations)
        measured.append((time.process_time() - start, done))
    seconds, iterations = np.diff(measured, axis=0)[0]
    return seconds / iterations


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--topics", type=int, default=50)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)

    tokens = build_corpus(arguments.data, Options(split="none", cleanup="none"))[0].tokens
    counts = tokens.counts()
    print(f"{counts.shape[0]:,} documents, {counts.shape[1]:,} words, {counts.nnz:,} counts, K = {arguments.topics}")
    with threadpool_limits(1):
        ours = seconds_per_iteration(fit_ours, tokens, arguments.topics, 10, 60)
        theirs = seconds_per_iteration(fit_sklearn, counts, arguments.topics, 2, 12)
    print(f"topiccheck    {1000 * ours:8.1f} ms an iteration")
    print(f"scikit-learn  {1000 * theirs:8.1f} ms an iteration, {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main()
