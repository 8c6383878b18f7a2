"""Time one replication of each drift check beside one sweep of the sparse Gibbs kernel, on one thread.

python benchmarks/drift.py hansard-commons.jsonl.gz --time date --topics 50 300
python benchmarks/drift.py --generate 55000000 --topics 300 1500 --sweeps 1
"""

import argparse
import time

import numpy as np

from topiccheck.build import build_corpus
from topiccheck.checks.drift.calibrated import permute_units
from topiccheck.checks.drift.corpus_change import check_corpus_change
from topiccheck.checks.drift.counts import split_by_topic
from topiccheck.checks.drift.eras import UnitIndex, cut_eras
from topiccheck.checks.drift.levels import check_drift
from topiccheck.checks.drift.published import draw_seeds, replicate_margins
from topiccheck.corpus.types import Tokens, Variable
from topiccheck.ensemble.workers import open_workers
from topiccheck.models.samplers import SparseSingle
from topiccheck.options import Options
from topiccheck.questions.variables import read_variables

WORDS, PERIODS, LENGTH = 50_000, 305, 101  # the shape of Mimno and Blei's corpus


def seconds(function, *args):
    start = time.process_time()
    function(*args)
    return time.process_time() - start


def generate(n_tokens, n_topics, rng):
    """Documents of a few topics each, with Zipf's law within each topic and over the corpus, and their true topics."""
    n_documents = n_tokens // LENGTH
    frequency = 1 / np.arange(10, WORDS + 10)
    pools = np.empty((n_topics, 2**16), np.uint16)
    for pool in pools:
        weights = frequency * rng.gamma(0.05, size=WORDS)
        pool[:] = np.repeat(np.arange(WORDS), rng.multinomial(len(pool), weights / weights.sum()))
    words, assignments = np.empty((n_documents, LENGTH), np.int32), np.empty((n_documents, LENGTH), np.uint16)
    for block in np.array_split(np.arange(n_documents), n_documents // 10_000 + 1):
        own = rng.integers(n_topics, size=(len(block), 16))
        assignments[block] = np.take_along_axis(own, np.minimum(rng.geometric(0.3, (len(block), LENGTH)), 16) - 1, 1)
        words[block] = pools[assignments[block], rng.integers(2**16, size=(len(block), LENGTH))]
    period = (np.arange(n_documents) * PERIODS // n_documents).astype(np.int32)
    labels, units = [str(p) for p in range(PERIODS)], np.arange(n_documents, dtype=np.int32)
    variable = Variable("volume", labels, period, period, units, labels, np.arange(float(PERIODS)))
    return Tokens(words.reshape(-1), np.arange(n_documents + 1) * LENGTH, WORDS), assignments.reshape(-1), variable


def fit(tokens, start, n_topics, sweeps):
    """The assignments after some sweeps, and the seconds of the fastest sweep."""
    sampler = SparseSingle(tokens, n_topics, [start], [np.ones(4, np.uint32)])
    priors = np.full((1, n_topics), 5 / n_topics), np.array([0.01])
    fastest = min(seconds(list, sampler.sweep(*priors)) for _ in range(sweeps))
    return sampler.assignments(0), fastest


def replication_seconds(tokens, assignments, n_topics, variable, replications, rng):
    """One replication of each check over all topics, with its share of setting the kernel up."""
    units, total = UnitIndex.of(variable), np.zeros(2)
    for passages in split_by_topic(tokens, assignments, n_topics):
        by_unit = passages.count_by(units.of_document)
        if len(by_unit.codes):
            by_period = by_unit.merge(units.period[by_unit.codes])
            total[0] += seconds(replicate_margins, by_period.totals, by_period.sizes, draw_seeds(rng, replications))
            total[1] += seconds(permute_units, by_unit, cut_eras(by_unit, units), rng, replications)
    return total / replications


def measure(tokens, start, n_topics, variables, arguments, rng):
    """Yield a line of the table for each variable."""
    assignments, sweep = fit(tokens, start, n_topics, arguments.sweeps)
    options, model = Options(jobs=1, replications=arguments.replications), (tokens, assignments, n_topics)
    scale = 1e9 / len(tokens.words)
    for variable in variables:
        each = replication_seconds(*model, variable, options.replications, rng)
        cells = [
            f"{len(tokens.words):,}",
            n_topics,
            f"{variable.name} ({len(variable.labels)})",
            f"{sweep * scale:.0f}",
        ]
        cells += [f"{cost * scale:.1f} ({cost / sweep:.3f})" for cost in each]
        if arguments.whole:
            with open_workers(options) as workers:
                cells.append(f"{seconds(check_drift, *model, range(tokens.n_words), [variable], options, workers):.1f}")
                cells.append(f"{seconds(check_corpus_change, *model, variable, options, workers):.1f}")
        yield " | ".join(map(str, cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("corpus", nargs="?")
    source.add_argument("--generate", type=int, metavar="TOKENS")
    parser.add_argument("--time", default="date")
    parser.add_argument("--by", nargs="*", default=[])
    parser.add_argument("--topics", type=int, nargs="+", default=[50, 300])
    parser.add_argument("--sweeps", type=int, default=30)
    parser.add_argument("--replications", type=int, default=100)
    parser.add_argument("--whole", action="store_true", help="also time the whole checks, with their tables")
    arguments, rng = parser.parse_args(), np.random.default_rng(1)

    tokens, start, variable = generate(10_000, 2, rng)
    list(measure(tokens, start, 2, [variable], arguments, rng))  # compiles
    if arguments.corpus:
        corpus, options = build_corpus(
            arguments.corpus, Options(time=arguments.time, by=arguments.by, split="none", cleanup="none")
        )
        tokens, variables = corpus.tokens, read_variables(corpus, options)[0]
    header = "tokens | K | variable | sweep, ns a token | paper's check, ns (sweeps) | calibrated check, ns (sweeps)"
    print(header + arguments.whole * " | drift, s | whole corpus, s")
    for n_topics in arguments.topics:
        if arguments.corpus:
            start = rng.integers(n_topics, size=len(tokens.words), dtype=np.uint16)
        else:
            tokens, start, *variables = generate(arguments.generate, n_topics, rng)
        for line in measure(tokens, start, n_topics, variables, arguments, rng):
            print(line, flush=True)


if __name__ == "__main__":
    main()
