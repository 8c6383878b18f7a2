"""From what length texts are better cut into passages, judged by the people who coded the UK party manifestos.

    python benchmarks/cutting.py CORPORA

CORPORA is the folder with the uk-manifestos files, whose sentences the UK Policy Agendas Project coded. Consecutive
passages are joined into texts of each length, which are fitted whole and cut. Either way each whole text gets shares.
The figure is how an area's best topic correlates with its coded share over the texts, as a mean over the 20 areas.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import topiccheck as tc


def joined(passages, codes, length):
    """Texts of about this many words, each from one manifesto, and their coded shares of the areas."""
    words = passages["text"].str.split().str.len()
    place = words.groupby(passages["manifesto"]).cumsum() // length
    text = passages.groupby(["manifesto", place]).ngroup()
    coded = codes.loc[passages["id"]].groupby(text.to_numpy()).sum()
    shares = coded.div(coded.sum(axis=1), axis=0).drop(columns="none").fillna(0)
    return passages["text"].groupby(text).agg(" ".join).tolist(), shares


def match(texts, coded, split, seed):
    result = tc.audit(texts, split=split, topics=30, runs=8, iterations=300, seed=seed, jobs=1)
    shares = result.text_shares.filter(regex=r"^topic_\d+$")
    return np.mean([shares.corrwith(coded[area]).max() for area in coded])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--lengths", type=int, nargs="+", default=[300, 600, 1200, 2400])
    parser.add_argument("--splits", nargs="+", default=["none", "sentences:100", "sentences:200"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    args = parser.parse_args()
    passages = pd.read_json(args.corpora / "uk-manifestos.jsonl.gz", lines=True)
    codes = pd.read_csv(args.corpora / "uk-manifestos-codes.csv", index_col="id")
    for length in args.lengths:
        texts, coded = joined(passages, codes, length)
        for split in args.splits:
            figures = [match(texts, coded, split, seed) for seed in args.seeds]
            each = ", ".join(f"{figure:.3f}" for figure in figures)
            print(
                f"{len(texts):,} texts of {length:,} words, --split {split}: {np.mean(figures):.3f} ({each})",
                flush=True,
            )


if __name__ == "__main__":
    main()
