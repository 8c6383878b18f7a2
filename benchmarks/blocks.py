"""What sampling in blocks gains from more cores, and whether it finds what the exact sampler finds.

python benchmarks/blocks.py cores hansard-commons.jsonl.gz --topics 50 --sweeps 100
python benchmarks/blocks.py quality 20news.jsonl.gz --topics 20 --sweeps 500
"""

import argparse
import heapq
import time
from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np

from topiccheck.build import build_corpus
from topiccheck.checks.heldout.perplexity import completion_perplexity
from topiccheck.ensemble.align import best_match, compare_columns
from topiccheck.ensemble.fit import fit_ensemble, settings_of
from topiccheck.ensemble.schedule import fit_runs
from topiccheck.ensemble.workers import open_workers
from topiccheck.models import lda
from topiccheck.models.family import State
from topiccheck.options import Options
from topiccheck.stages import Stages


def seconds(tokens, settings, jobs):
    with open_workers(Options(jobs=jobs)) as workers:
        fit_runs(tokens, replace(settings, iterations=1), workers)  # loads the machine code
        start = time.perf_counter()
        fit_runs(tokens, settings, workers)
        return time.perf_counter() - start


def span(tasks, threads):
    """How long these tasks take if each free thread takes the next."""
    ends = [0.0] * threads
    for task in tasks:
        heapq.heapreplace(ends, ends[0] + task)
    return max(ends)


def time_one_batch(tokens, settings):
    """On two threads: the whole time, that outside any round, each round's tasks, and the mean wait in a round."""
    rounds, walls = [], []
    with open_workers(Options(jobs=2)) as workers:

        def spread(task, count):
            def timed(number):
                start = time.perf_counter()
                task(number)
                times[number] = time.perf_counter() - start

            times, start = np.zeros(count), time.perf_counter()
            workers.spread(timed, count, 2)
            walls.append(time.perf_counter() - start)
            rounds.append(times)

        start = time.perf_counter()
        lda.advance(tokens, settings, [State(run) for run in range(8)], lambda sweep: False, spread)
        whole = time.perf_counter() - start
    return whole, whole - sum(walls), rounds, np.mean(np.subtract(walls, [span(tasks, 2) for tasks in rounds]))


def cores(corpus, settings):
    tokens, one = corpus.tokens, replace(settings, runs=1)
    sixteen = seconds(tokens, settings, 2)
    eight, alone, rounds, wait = time_one_batch(tokens, replace(settings, runs=8))
    print(f"On two cores, 16 runs take {sixteen:.1f} s and 8 take {eight:.1f} s: {eight / sixteen:.2f}.")
    first, second = np.min([[seconds(tokens, one, jobs) for jobs in (1, 2)] for _ in range(2)], axis=0)
    print(f"One run takes {first:.1f} s on one core and {second:.1f} s on two: {first / second:.2f} times as fast.")
    print(f"One exact run takes {seconds(tokens, replace(one, exact=True), 1):.1f} s.")
    print(f"A block takes {np.median(np.concatenate(rounds)) * 1e3:.1f} ms, and a round waits {wait * 1e3:.2f} ms.")
    print(f"{alone:.1f} s of a batch are outside the rounds.")
    for n_cores in (2, 8, 16):
        threads = n_cores // 2  # for each of two batches. Every helper is taken to add a wait.
        estimate = alone + sum(span(tasks, threads) + wait * (threads - 1) for tasks in rounds)
        print(f"Estimate for 16 runs on {n_cores} cores: {estimate:.1f} s, {sixteen / estimate:.1f} times as fast.")


def quality(corpus, settings, seeds):
    shares = {}
    with open_workers(Options()) as workers:
        for seed in range(1, 2 * seeds + 1):  # no seed serves twice, since runs from one start stay alike
            name = f"{'exact' if seed % 2 else 'blocks'} {seed}"
            own = replace(settings, seed=seed, exact=seed % 2 == 1)
            ensemble, _ = fit_ensemble(corpus.tokens, own, workers, Stages(None))
            scores = list(workers.map(completion_perplexity, ((run, corpus.holdout, 1) for run in ensemble.runs)))
            error = np.std(scores, ddof=1) / np.sqrt(len(scores))
            print(f"{name}: the runs' held-out perplexity is {np.mean(scores):.1f} ± {error:.1f}.", flush=True)
            shares[name] = ensemble.reported.doc_topic
    agreements = defaultdict(list)
    for first, second in combinations(shares, 2):
        correlation = compare_columns(shares[first], shares[second])[1]
        agreement = correlation[range(settings.topics), best_match(correlation)].mean()
        for name in (first, second, " and ".join(sorted([first.split()[0], second.split()[0]]))):
            agreements[name].append(agreement)
    for name, values in sorted(agreements.items()):
        print(f"{name}: consensuses agree at a mean of {np.mean(values):.3f} and a median of {np.median(values):.3f}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("study", choices=["cores", "quality"])
    parser.add_argument("data")
    parser.add_argument("--topics", type=int, default=50)
    parser.add_argument("--sweeps", type=int, default=100)
    parser.add_argument("--runs", type=int, default=16, help="for quality")
    parser.add_argument("--seeds", type=int, default=2, help="for quality: the fits with each sampler")
    args = parser.parse_args()
    options = Options(topics=args.topics, iterations=args.sweeps)
    if args.study == "cores":
        cores(build_corpus(args.data, options)[0], settings_of(options))
    else:
        options = replace(options, holdout=0.05, runs=args.runs)
        quality(build_corpus(args.data, options)[0], settings_of(options), args.seeds)


if __name__ == "__main__":
    main()
