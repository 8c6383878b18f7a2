"""What a coded sample is worth: learned shares, corrected intervals and the test of a topic's name.

    python benchmarks/subjects.py CORPORA RESULT                        # an audit of the manifestos
    python benchmarks/subjects.py CORPORA RESULT --embeddings FILE.npy  # a vector for each row of documents.csv
    python benchmarks/subjects.py CORPORA RESULT --label label          # any audit whose documents have a known label

The manifestos are audited with --time year --by party --unit manifesto --topics 30. The UK Policy Agendas Project coded
each of their sentences. A simulated reader ticks every area that holds a quarter of a passage, and the largest. It also
ticks four made-up subjects: one that holds three areas, one within an area, and two that cut across them all.
"""

import argparse
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from topiccheck.checks.subjects.codes import read_codes
from topiccheck.checks.subjects.correction import Corrections, Estimate, Evidence
from topiccheck.checks.subjects.draw import draw_passages, passage_ids
from topiccheck.checks.subjects.features import describe, survey
from topiccheck.checks.subjects.learner import learn
from topiccheck.checks.subjects.reading import CodedMeasure
from topiccheck.checks.trends.regression import Regression
from topiccheck.judgements.coding import Coding
from topiccheck.store.archive import load_study

RARE = 0.025
AIMED, ADDED_AFTER = 150, 250  # passages
MADE_UP = ["public services", "taxes", "children", "Europe"]


class Reader:
    """Knows every passage's subjects, and codes any sample."""

    def __init__(self, study, truth, embeddings, made_up):
        self.study, self.areas, corpus = study, truth.drop(columns="none", errors="ignore"), study.corpus
        ticks = ((truth >= 0.25) | truth.eq(truth.max(axis=1), axis=0))[self.areas.columns] & (self.areas > 0)
        if made_up:
            says = pd.Series(corpus.passages(np.arange(len(ticks))), ticks.index).str.lower().str.contains
            parent = ticks[["health", "education", "welfare"]].any(axis=1)
            ticks[MADE_UP] = np.transpose([parent, ticks["economy"] & says("tax"), says("child|young"), says("europe")])
        self.ticks, self.doc_topic = ticks, study.ensemble.reported.doc_topic
        self.features = describe(corpus, self.doc_topic, embeddings)
        self.background = survey(self.features, study.ensemble, corpus, study.options.seed)
        self.tokens = (self.doc_topic.dense() * corpus.weights[:, None]).T @ self.areas  # [topic, area]

    def code(self, count, seed, topics=(), late=(), dropped=()):
        """The reader thinks of each `late` subject at its first passage after 250, and goes back through up to 60."""
        draw = draw_passages(self.study, count, topics, seed)
        ticks, random = self.ticks.loc[draw.ids].drop(columns=list(dropped)), np.random.default_rng(seed)
        asked = pd.DataFrame(True, ticks.index, ticks.columns)
        for subject in late:
            met = ADDED_AFTER + np.append(ticks[subject][ADDED_AFTER:], True).argmax()
            asked.iloc[random.choice([0, 60]) : met, asked.columns.get_loc(subject)] = False
        codes, unasked = (
            {"reader": {one: list(cells.columns[row]) for one, row in zip(draw.ids, cells.to_numpy(), strict=True)}}
            for cells in (ticks & asked, ~asked)
        )
        codes = read_codes(Coding(draws=(draw,), codes=codes, unasked=unasked), self.study.corpus)
        return codes, learn(self.features, self.background, codes, seed)

    def figures(self, codes, predicted):
        """A row per subject and figure: its corrected value and interval, and the value of the full coding."""
        evidence, weights = Evidence.of(predicted, codes), self.study.corpus.weights
        full, mean = self.ticks[codes.subjects].to_numpy(float), Estimate.of(evidence, weights / weights.sum())
        low, high = mean.interval().clip(0, 1)
        columns = {"estimate": mean.value, "low": low, "high": high, "true": weights @ full / weights.sum()}
        parts = [pd.DataFrame(columns | {"figure": "share", "subject": codes.subjects})]
        for design in self.study.question.designs:
            # In place of the learned shares goes the full coding, whose effect is then the column "learned".
            corrections = Corrections(evidence, Regression(design, weights), full, self.doc_topic)
            table = corrections.table(design.terms[1:2], np.eye(len(design.terms))[1:2], tested=False)
            parts.append(table.assign(figure=table["column"], subject=codes.subjects, true=table["learned"]))
        table = pd.concat(parts)[["subject", "figure", "estimate", "low", "high", "true"]]
        return table.assign(holds=table["true"].between(table["low"], table["high"]), width=table.eval("high - low"))


def true_shares(study, corpora, label):
    ids = passage_ids(study.corpus)
    if label:
        return pd.get_dummies(study.corpus.table[label].iloc[study.corpus.rows].set_axis(ids), dtype=float)
    words = pd.read_csv(corpora / "uk-manifestos-codes.csv", index_col="id").loc[ids]
    return words.div(words.sum(axis=1), axis=0).fillna(0)


def correlation(first, second):
    """The mean over the columns. One that is constant counts as 0."""
    return np.mean([np.corrcoef(a, b)[0, 1] if a.std() else 0 for a, b in zip(first.T, second.T, strict=True)])


def follow(reader, codes, learned):
    """How the learner follows the coders' shares of the areas, also where a result would withhold its shares."""
    corpus, truth = reader.study.corpus, reader.areas.to_numpy()
    shares = pd.DataFrame(learned.shares, columns=codes.subjects).reindex(columns=reader.areas.columns, fill_value=0)
    shares, others = shares.to_numpy(float), np.delete(np.arange(len(truth)), codes.documents)
    found = {"passages not coded": correlation(shares[others], truth[others])}
    if "manifesto" in corpus.table:
        members = pd.get_dummies(corpus.table["manifesto"].iloc[corpus.rows]).to_numpy().T * corpus.weights
        members /= members.sum(axis=1, keepdims=True)
        found["curves"] = correlation(members @ shares, members @ truth)
    return found


def readings(reader, codes):
    """Topics that are mostly one area: under its name, under any other, and added to another area's topic."""
    shares, tokens = reader.doc_topic.dense(codes.documents), reader.tokens
    best = {area: tokens[area].idxmax() for area in tokens if area in codes.subjects}
    best = {area: topic for area, topic in best.items() if tokens[area][topic] > tokens.loc[topic].sum() / 2}
    for area, other in product(best, best):
        cases = {"the right name": [area]} if area == other else {"a wrong name": [other], "joined": [area, other]}
        for case, areas in cases.items():
            measure = CodedMeasure.of(shares, [best[one] for one in areas], codes)
            yield case, measure.judge(area, codes.subjects.index(area)).outcome


def scenarios(reader, count, seed, codes, learned):
    """The corrected figures of each way to code, from one seed. The subjects that are late or aimed at take turns."""
    even, subjects, areas = reader.figures(codes, learned.unseen), reader.ticks.columns, reader.areas.columns
    yield "even", even
    yield "nested and cross-cutting", even[even["subject"].isin(MADE_UP)]
    yield "a useless learner", reader.figures(codes, np.random.default_rng(seed).permutation(learned.unseen))
    yield "the codes alone", reader.figures(codes, np.full_like(learned.unseen, np.nanmean(codes.ticked, axis=0)))
    late = subjects[seed % 6 :: 6]
    codes, learned = reader.code(count, seed, late=late, dropped=subjects.difference(late))
    yield "added part-way", reader.figures(codes, learned.unseen)
    area = areas[seed % len(areas)]
    for name, topics in (("aimed", [reader.tokens[area].idxmax()]), ("not aimed", [])):
        codes, learned = reader.code(AIMED, seed, topics, dropped=[] if topics else subjects.difference([area]))
        figures = reader.figures(codes, learned.unseen) if codes.subjects else even[:0]
        yield f"{AIMED} {name}: that subject", figures[figures["subject"] == area]
        yield f"{AIMED} {name}: the others", figures[figures["subject"] != area]


def moved_by_others(reader, count, seed, codes, learned):
    """The most that a corrected figure or an end of its interval moves without half the subjects, over its width."""
    fewer, relearned = reader.code(count, seed, dropped=reader.ticks.columns[seed % 2 :: 2])
    after = reader.figures(fewer, relearned.unseen).set_index(["subject", "figure"])
    before = reader.figures(codes, learned.unseen).set_index(["subject", "figure"]).loc[after.index]
    ends = ["estimate", "low", "high"]
    return (after[ends] - before[ends]).abs().div(before["width"], axis=0).max(axis=None)


def report(table, reader):
    weights = reader.study.corpus.weights
    rare = reader.ticks.columns[weights @ reader.ticks / weights.sum() < RARE]
    given, keys = table.dropna(subset="low"), ["case", "figure"]
    each = given.groupby(keys, sort=False)
    columns = {"intervals": each.size(), "withheld": table["low"].isna().groupby([table[key] for key in keys]).sum()}
    columns |= {"hold": each["holds"].mean()}
    columns[f"{len(rare)} rare"] = given[given["subject"].isin(rare)].groupby(keys)["holds"].mean()
    columns["worst subject"] = given.groupby([*keys, "subject"])["holds"].mean().groupby(keys).min()
    columns["width in points"] = 100 * each["width"].mean()
    columns["error"] = 100 * given.eval("(estimate - true) ** 2").groupby([given[key] for key in keys]).mean() ** 0.5
    print(pd.DataFrame(columns).round(3).to_string())


def report_aims(table):
    given = table.dropna(subset="low")
    widths = given[given["case"].str.endswith("that subject")].pivot(index=["figure", "seed"], columns="case")["width"]
    ratios = (widths.iloc[:, 0] / widths.iloc[:, 1]).dropna().groupby("figure")
    print("Aimed width over even width, as a median:", ratios.median().round(2).to_dict())
    print("The aimed one is narrower in:", ratios.agg(lambda ratio: (ratio < 1).mean()).round(2).to_dict())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("result", type=Path)
    parser.add_argument("--embeddings")
    parser.add_argument("--label")
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--draws", type=int, default=120)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--learn-only", action="store_true", help="leave out the intervals")
    args = parser.parse_args()
    study = load_study(args.result)
    embeddings = args.embeddings and np.load(args.embeddings)[study.corpus.rows]
    reader = Reader(study, true_shares(study, args.corpora, args.label), embeddings, not args.label)
    followed, rows, judged, moved = [], [], Counter(), []
    for seed in range(args.first_seed, args.first_seed + args.draws):
        coded = reader.code(args.count, seed)
        followed.append(follow(reader, *coded))
        if not args.learn_only:
            rows += [table.assign(case=case, seed=seed) for case, table in scenarios(reader, args.count, seed, *coded)]
            judged.update(readings(reader, coded[0]))
            moved += [moved_by_others(reader, args.count, seed, *coded)] if len(moved) < 10 else []
    print(pd.DataFrame(followed).mean().round(3).to_string())
    if rows:
        report(table := pd.concat(rows, ignore_index=True), reader)
        report_aims(table)
        print(f"Without half of the subjects, a figure moves by at most {max(moved):.1g} of its interval.")
        print(pd.Series(judged).unstack(fill_value=0).to_string() if judged else "No topic is mostly one area.")


if __name__ == "__main__":
    main()
