"""What a language model's codes are worth, alone and with a person's sample. No server is needed.

    python benchmarks/reader.py CORPORA RESULT

RESULT is an audit of the manifestos, as for subjects.py, whose simulated person codes the samples here too. In place of
a server, a function replays uk-manifestos-model-labels.csv, which is model-labelled. The useless model gives each
passage the labels of another. The biased one misses 60% of Labour's subjects, and finds "economy" in a further 15% of
the Conservatives' passages.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from subjects import Reader as Person
from subjects import correlation, report, true_shares

import topiccheck as tc
from topiccheck.checks.subjects.by_model import found_by_model, together
from topiccheck.checks.subjects.differential import compare_errors
from topiccheck.checks.subjects.draw import passage_ids
from topiccheck.checks.subjects.reading import CodedMeasure
from topiccheck.store.archive import load_study

SOME, ALL = 1500, 10**6  # passages that the model codes
WITH_READER, WITHOUT = 200, 250  # passages that the person codes


def made_up_models(labels, party):
    random = np.random.default_rng(0)
    biased = labels & ~((party == "lab")[:, None] & (random.random(labels.shape) < 0.6))
    biased["economy"] |= (party == "con") & (random.random(len(party)) < 0.15)
    useless = labels.sample(frac=1, random_state=0).set_axis(labels.index)
    return {"replayed": labels, "useless": useless, "biased": biased}


def read(folder, corpora, texts, labels, count):
    """Return the result of a copy of the folder, after a function has given these labels."""
    known = dict(zip(texts, (list(labels.columns[row]) for row in labels.to_numpy()), strict=True))

    def replay(passages, definitions):
        return [known[text] for text in passages]

    with tempfile.TemporaryDirectory() as scratch:
        result = tc.load(shutil.copytree(folder, Path(scratch, "result")))
        return result.ask(reader=replay, read=count, codes=corpora / "uk-manifestos-definitions.csv")


def follow(result, person):
    """How the result's shares follow the coders' shares of the areas. One that is withheld counts as 0."""
    corpus, truth = person.study.corpus, person.areas.to_numpy()
    shares = result.subject_documents.set_index("id").reindex(person.areas.index, columns=person.areas.columns)
    members = pd.get_dummies(corpus.table["manifesto"].iloc[corpus.rows]).to_numpy().T * corpus.weights
    members /= members.sum(axis=1, keepdims=True)
    shares = shares.fillna(0).to_numpy(float)
    # The coders' shares of a passage add up to at most 1, where ours say how likely it is to be about each subject.
    parts = shares / shares.sum(axis=1, keepdims=True).clip(min=1)
    found = {"passages": correlation(shares, truth), "as parts of a passage": correlation(parts, truth)}
    return found | {"curves": correlation(members @ shares, members @ truth)}


def errs_by_party(study, codes, labels):
    """Return whether the report would say so, for each subject that it tests."""
    said = labels[codes.subjects].to_numpy(float)[codes.documents].T
    measures = {subject: CodedMeasure(own, own == 1, codes) for subject, own in enumerate(said)}
    return compare_errors(measures, study.question.groupings, 0.05).groupby("subject")["differs"].first()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("result", type=Path)
    parser.add_argument("--draws", type=int, default=100)
    args = parser.parse_args()
    study = load_study(args.result)
    person, ids = Person(study, true_shares(study, args.corpora, None), None, False), passage_ids(study.corpus)
    labels = pd.read_csv(args.corpora / "uk-manifestos-model-labels.csv", index_col="id")["subjects"][ids]
    labels = labels.str.replace(" ", "").str.get_dummies(";")[person.areas.columns].astype(bool)
    models = made_up_models(labels, study.corpus.table["party"].iloc[study.corpus.rows].to_numpy())
    texts, predicted = study.corpus.passages(np.arange(len(ids))), {}
    for name, count in (("replayed", SOME), ("replayed", ALL), ("useless", ALL), ("biased", SOME), ("biased", ALL)):
        result, case = read(args.result, args.corpora, texts, models[name], count), f"{name}, {min(count, len(ids))}"
        print(f"{case}, with no person's codes:", pd.Series(follow(result, person)).round(3).to_dict(), flush=True)
        found = found_by_model(result._study.findings)
        predicted[case] = pd.DataFrame(found.shares, columns=found.subjects)
    rows, alarms = [], []
    for seed in range(1, args.draws + 1):
        for count in (WITHOUT, WITH_READER):
            codes, learned = person.code(count, seed)
            rows.append(person.figures(codes, learned.unseen).assign(case=f"no model, {count} codes", seed=seed))
        for case, shares in predicted.items():
            unseen = together(learned, shares[codes.subjects].to_numpy(), codes, seed).unseen
            rows.append(person.figures(codes, unseen).assign(case=case, seed=seed))
        alarms.append({name: errs_by_party(study, codes, own).any() for name, own in models.items()})
    print(f"With a model, the person codes {WITH_READER} passages.")
    report(pd.concat(rows, ignore_index=True), person)
    print("Some subject is said to err differently by party in:", pd.DataFrame(alarms).mean().round(2).to_dict())


if __name__ == "__main__":
    main()
