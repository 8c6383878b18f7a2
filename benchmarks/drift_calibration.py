"""Measure the false alarms and the power of the drift checks. docs/validation.md quotes what this prints.

python benchmarks/drift_calibration.py null | sizes | fitted
python benchmarks/drift_calibration.py shuffled AUDIT_FOLDER
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import topiccheck as tc
from topiccheck.checks.drift.calibrated import permute_units
from topiccheck.checks.drift.counts import split_by_topic
from topiccheck.checks.drift.eras import UnitIndex, cut_eras
from topiccheck.checks.drift.levels import check_drift
from topiccheck.ensemble.workers import open_workers
from topiccheck.options import Options

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.generated import dated_corpus
from support.information import drift_of

FLAGGED = ["drifts", "strong"]


def null():
    """p-values of 10,000 bursty topics that rise and fall but keep their words, on the true assignments."""
    p_values, rng = [], np.random.default_rng(0)
    for seed in range(1250):
        corpus = dated_corpus(seed, documents=300, topics=8, swing=2)
        units = UnitIndex.of(corpus.time())
        for passages in split_by_topic(corpus.tokens, corpus.assignments, corpus.n_topics):
            by_unit = passages.count_by(units.of_document)
            p_values.append(permute_units(by_unit, cut_eras(by_unit, units), rng, 100, 100_000).p_value)
    for level in (0.5, 0.05, 0.01, 0.001, 0.0003):
        low, high = stats.binom.interval(0.95, len(p_values), level)
        print(f"p <= {level}: {np.less_equal(p_values, level).sum()} of {len(p_values)}, expected {low:g} to {high:g}")


def sizes():
    """One change, of 8% of a topic's tokens, in topics of three sizes with ten seeds each."""
    rows = []
    for documents in (125, 500, 5000):
        for seed in range(10):
            corpus = dated_corpus(seed, documents=documents, topics=2, years=120, change=0.08, swing=0)
            rows.append({"documents": documents, **drift_of(corpus, replications=40).drift.iloc[0]})
    table = pd.DataFrame(rows).eval("drifts = level == 'drifts'").groupby("documents")
    print(table.agg({"tokens": "mean", "excess": ["mean", "std"], "drifts": "sum", "mi": "mean"}))


def fitted():
    """Ten fitted corpora of ten topics without a change, and ten of five topics with a change of 15% in one."""
    for model in ({"runs": 1}, {"runs": 4}, {"runs": 4, "model": "gap"}):
        unchanged, found = [], 0
        options = {"time": "year", "iterations": 100, "replications": 40, "jobs": 1, **model}
        for seed in range(10):
            unchanged.append(tc.audit(dated_corpus(seed, documents=600, topics=10).frame(), topics=10, **options).drift)
            corpus = dated_corpus(seed, change=0.15)
            result = tc.audit(corpus.frame(), topics=5, **options)
            topic = corpus.topic_like(0, result.word_probabilities.to_numpy(), result.word_probabilities.columns)
            found += result.drift["level"][topic] in FLAGGED
        print(model, summarise(pd.concat(unchanged)), f"changes found: {found} of 10")


def shuffled(folder):
    """A saved audit's own assignments, with the dates shuffled among its distinct dates five times."""
    study = tc.load(folder)._study
    corpus, model, rng = study.corpus, study.ensemble.reported, np.random.default_rng(0)
    time = study.question.time
    print("real dates:", summarise(study.findings.drift[study.findings.drift["variable"] == time.name]))
    period_of = np.full(time.moment.max() + 2, -1, np.int32)  # the last place is for -1, no date
    period_of[time.moment] = time.codes
    variables = []
    for _ in range(5):
        moment = np.append(rng.permutation(len(period_of) - 1), -1)[time.moment]
        variables.append(replace(time, name=f"shuffle {len(variables)}", moment=moment, codes=period_of[moment]))
    variables.append(replace(variables[0], name="shuffle 0, each document a unit", unit=np.arange(len(time.unit))))
    with open_workers(options := Options(jobs=1)) as workers:
        state = corpus.tokens, model.assignments, model.n_topics
        for name, rows in check_drift(*state, corpus.vocabulary, variables, options, workers).drift.groupby("variable"):
            print(f"{name}:", summarise(rows))


def summarise(rows):
    return (
        f"{rows['level'].isin(FLAGGED).sum()} of {len(rows)} flagged, {(rows['level'] == 'unclear').sum()} unclear; "
        f"p <= 0.05 in {(rows['p_value'] <= 0.05).sum()}, by the paper's MI in {(rows['mi_p'] <= 0.05).sum()}; "
        f"excess median {rows['excess'].median():.4f}, largest {rows['excess'].max():.4f};"
    )


if __name__ == "__main__":
    studies = {study.__name__: study for study in (null, sizes, fitted, shuffled)}
    if len(sys.argv) < 2 or sys.argv[1] not in studies:
        sys.exit(__doc__)
    studies[sys.argv[1]](*sys.argv[2:])
