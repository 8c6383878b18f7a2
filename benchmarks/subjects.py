"""What a coded sample is worth: learned shares, corrected intervals and the test of a topic's name.

    python benchmarks/subjects.py CORPORA RESULT                        # an audit of the manifestos
    python benchmarks/subjects.py CORPORA RESULT --embeddings FILE.npy  # a vector for each row of documents.csv
    python benchmarks/subjects.py CORPORA RESULT --label label          # any audit whose documents have a known label

The manifestos are audited with --time year --by party --unit manifesto --topics 30. The UK Policy Agendas Project coded
each of their sentences. A simulated reader ticks every area that holds a quarter of a passage, and the largest.
"""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from topiccheck.checks.subjects.codes import read_codes
from topiccheck.checks.subjects.correction import Corrections, Evidence, corrected_mean
from topiccheck.checks.subjects.draw import draw_passages, passage_ids
from topiccheck.checks.subjects.features import describe, survey
from topiccheck.checks.subjects.learner import learn
from topiccheck.checks.subjects.reading import CodedMeasure
from topiccheck.checks.trends.regression import Regression
from topiccheck.judgements.coding import Coding
from topiccheck.questions.question import Question
from topiccheck.store.archive import load_study

RARE = 0.025


class Reader:
    """Knows every passage's true shares, and codes any sample from them."""

    def __init__(self, study, truth):
        self.study, self.truth = study, truth.drop(columns="none", errors="ignore")
        ticks = (truth >= 0.25) | truth.eq(truth.max(axis=1), axis=0)
        ticks = ticks[self.truth.columns] & (self.truth > 0)
        self.full = ticks.div(ticks.sum(axis=1), axis=0).fillna(0)
        self.lists = {one: list(ticks.columns[row]) for one, row in zip(ticks.index, ticks.to_numpy(), strict=True)}

    def code(self, count, seed, topics=()):
        draw = draw_passages(self.study, count, topics, seed)
        coding = Coding(draws=(draw,), codes={"reader": {one: self.lists[one] for one in draw.ids}})
        return read_codes(coding, self.study.corpus)

    def aligned(self, shares, codes):
        """[passage, area], with zeros for an area that the sample lacks."""
        table = pd.DataFrame(shares[:, :-1], columns=codes.subjects)
        return table.reindex(columns=self.truth.columns, fill_value=0).to_numpy(float)


def true_shares(study, corpora, label):
    ids = passage_ids(study.corpus)
    if label:
        return pd.get_dummies(study.corpus.table[label].iloc[study.corpus.rows].set_axis(ids), dtype=float)
    words = pd.read_csv(corpora / "uk-manifestos-codes.csv", index_col="id").loc[ids]
    return words.div(words.sum(axis=1), axis=0).fillna(0)


def correlation(first, second):
    """The mean over the columns. One that is constant counts as 0."""
    return np.mean([np.corrcoef(a, b)[0, 1] if a.std() else 0 for a, b in zip(first.T, second.T, strict=True)])


def follow(reader, learned, codes, manifestos):
    shares, truth = reader.aligned(learned.shares, codes), reader.truth.to_numpy()
    others = np.delete(np.arange(len(truth)), codes.documents)
    found = {"passages not coded": correlation(shares[others], truth[others])}
    if manifestos is not None:
        found["curves"] = correlation(manifestos @ shares, manifestos @ truth)
    weights = reader.study.corpus.weights
    found["points off in the share"] = 100 * np.abs(weights @ (shares - reader.full.to_numpy())).mean() / weights.sum()
    return found


def intervals(reader, predictions, codes, regressions):
    """A row per learner, figure and area: whether the interval holds the full coding's value, and its width."""
    weights, full, sample = reader.study.corpus.weights, reader.full.to_numpy(), codes.documents
    for learner, predicted in predictions.items():
        evidence = Evidence(predicted, codes.chances, sample, full[sample])
        figures = {"share": (corrected_mean(evidence, weights), weights @ full / weights.sum())}
        for name, (regression, truth) in regressions.items():
            figures[name] = next(Corrections(evidence, regression).estimates(np.eye(2)[1:])), truth
        for name, (estimate, truth) in figures.items():
            holds = (estimate.value - estimate.below <= truth) & (truth <= estimate.value + estimate.above)
            columns = {"learner": learner, "figure": name, "area": reader.truth.columns, "holds": holds}
            yield pd.DataFrame(columns | {"width": estimate.below + estimate.above})


def readings(reader, codes):
    """Topics that are mostly one area: under its name, under any other, and added to another area's topic."""
    shares, weights = reader.study.ensemble.reported.doc_topic.dense(), reader.study.corpus.weights
    tokens = (shares * weights[:, None]).T @ reader.truth
    best = {area: tokens[area].idxmax() for area in codes.subjects}
    best = {area: topic for area, topic in best.items() if tokens[area][topic] > tokens.loc[topic].sum() / 2}
    for area, other in product(best, best):
        cases = {"the right name": [area]} if area == other else {"a wrong name": [other], "joined": [area, other]}
        for case, areas in cases.items():
            measure = CodedMeasure.of(
                shares[codes.documents], [best[one] for one in areas], codes, codes.weights(weights)
            )
            yield case, measure.judge(area, codes.subjects.index(area))[0]


def effects_of(reader):
    """The regressions on party and on year, each with the full coding's coefficient."""
    study, found = reader.study, {}
    for formula in ("party", "year"):
        design = Question(study.corpus, replace(study.options, effects=formula)).designs[0]
        root = np.sqrt(study.corpus.weights)[:, None]
        truth = np.linalg.lstsq(design.matrix[design.row] * root, reader.full.to_numpy() * root)[0][1]
        found[formula] = Regression(design, study.corpus.weights), truth
    return found


def report_intervals(rows, reader):
    weights = reader.study.corpus.weights
    rare = reader.full.columns[weights @ reader.full / weights.sum() < RARE]
    by_area = pd.concat(rows).groupby(["learner", "figure", "area"]).mean()
    by_area["ratio"] = by_area["width"] / by_area.loc["codes alone", "width"].reindex(by_area.index.droplevel(0)).values
    each = by_area.groupby(["learner", "figure"])
    of_rare = by_area[by_area.index.isin(rare, level="area")].groupby(["learner", "figure"])
    columns = {"hold": each["holds"].mean(), f"{len(rare)} rare areas": of_rare["holds"].mean()}
    columns |= {"worst area": each["holds"].min(), "width over codes alone": each["ratio"].mean()}
    print(pd.DataFrame(columns).round(3).to_string())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("result", type=Path)
    parser.add_argument("--embeddings")
    parser.add_argument("--label")
    parser.add_argument("--topic", type=int, action="append", default=[], help="aim the draws")
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--draws", type=int, default=100)
    args = parser.parse_args()
    study = load_study(args.result)
    corpus, weights = study.corpus, study.corpus.weights
    reader = Reader(study, true_shares(study, args.corpora, args.label))
    embeddings = args.embeddings and np.load(args.embeddings)[corpus.rows]
    features = describe(corpus, study.ensemble.reported.doc_topic, embeddings)
    background = survey(features, study.ensemble, corpus, study.options.seed)
    manifestos, regressions = None, {}
    if not args.label:
        manifestos = pd.get_dummies(corpus.table["manifesto"].iloc[corpus.rows]).to_numpy().T * weights
        manifestos, regressions = manifestos / manifestos.sum(axis=1, keepdims=True), effects_of(reader)
    followed, rows, judged = [], [], []
    for seed in range(1, args.draws + 1):
        codes = reader.code(args.count, seed, args.topic)
        learned = learn(features, background, codes, weights, seed)
        followed.append(follow(reader, learned, codes, manifestos))
        unseen = reader.aligned(learned.unseen, codes)
        predictions = {"learned": unseen, "useless": np.random.default_rng(seed).permutation(unseen)}
        predictions["codes alone"] = (
            np.tile(codes.weights(weights) @ reader.aligned(codes.shares, codes), (len(unseen), 1)) / args.count
        )
        rows += intervals(reader, predictions, codes, regressions)
        judged += readings(reader, codes)
    print(pd.DataFrame(followed).mean().round(3).to_string())
    report_intervals(rows, reader)
    if judged:
        print(pd.DataFrame(judged, columns=["topic", "reading"]).value_counts().unstack(fill_value=0).to_string())


if __name__ == "__main__":
    main()
