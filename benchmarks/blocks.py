"""What sampling in blocks gains from more cores.

python benchmarks/blocks.py hansard-commons.jsonl.gz --topics 50 --sweeps 60
"""

import argparse
import heapq
import time
from dataclasses import replace

import numpy as np

from topiccheck.build import build_corpus
from topiccheck.ensemble.fit import settings_of
from topiccheck.ensemble.schedule import fit_runs
from topiccheck.ensemble.workers import open_workers
from topiccheck.models import lda
from topiccheck.models.family import State
from topiccheck.options import Options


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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--topics", type=int, default=50)
    parser.add_argument("--sweeps", type=int, default=60, help="more would begin on a sample")
    args = parser.parse_args()
    options = Options(topics=args.topics, iterations=args.sweeps, split="none", cleanup="none")
    cores(build_corpus(args.data, options)[0], settings_of(options))


if __name__ == "__main__":
    main()
