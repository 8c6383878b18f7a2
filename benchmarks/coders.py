"""How well an audit's topics, and its verdicts, follow the people who coded the UK party manifestos.

    python benchmarks/coders.py CORPORA                  # audits with seeds 11 to 16
    python benchmarks/coders.py CORPORA --keywords       # the 20 keyword topics of an audit with 26
    python benchmarks/coders.py CORPORA --result DIR     # a saved audit of uk-manifestos.jsonl.gz

CORPORA is the folder with the three uk-manifestos files. The UK Policy Agendas Project coded every sentence into one of
20 policy areas. A topic is matched with the area that most of its tokens were coded as. Its share is then correlated
with that area's over the passages, and as a curve over the 16 manifestos, where passages count by their tokens.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import topiccheck as tc
from topiccheck.report.prose.overview import build_overview


def follow_coders(result, corpora, areas=None):
    """The topics table with the columns area, passages and curves. `areas` fixes the first topics' areas."""
    documents = result.documents.query("dropped == ''").set_index("id")
    codes = pd.read_csv(Path(corpora) / "uk-manifestos-codes.csv", index_col="id").loc[documents.index]
    coded = codes.div(codes.sum(axis=1), axis=0).drop(columns="none").fillna(0)
    shares, tokens = documents.filter(regex=r"^topic_\d+$"), documents["tokens"]
    if areas is None:
        areas = (shares.mul(tokens, axis=0).T @ coded).idxmax(axis=1)
    manifesto = documents.index.str.split("-").str[0]

    def curve(values):
        return (values * tokens).groupby(manifesto).sum() / tokens.groupby(manifesto).sum()

    rows = [
        (area, shares[topic].corr(coded[area]), curve(shares[topic]).corr(curve(coded[area])))
        for topic, area in zip(shares, areas, strict=False)
    ]
    return result.topics[: len(rows)].join(pd.DataFrame(rows, columns=["area", "passages", "curves"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(11, 17))
    parser.add_argument("--result", type=Path, nargs="+")
    for flag in ("--keywords", "--lemmas", "--find-phrases"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--topics", type=int, default=30)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    options = {"topics": args.topics, "lemmas": args.lemmas, "find_phrases": args.find_phrases, "jobs": args.jobs}
    if args.keywords:
        options |= {"topics": 26, "keywords": args.corpora / "uk-manifestos-keywords.txt"}
    data = args.corpora / "uk-manifestos.jsonl.gz"
    audits = (tc.audit(data, time="year", unit="manifesto", seed=seed, **options) for seed in args.seeds)
    tables = []
    for result in map(tc.load, args.result) if args.result else audits:
        table = follow_coders(result, args.corpora, result.topics["name"][:20] if args.keywords else None)
        sound, figures = table["verdict"] == "sound", table[["passages", "curves"]]
        best = figures.groupby(table["area"]).max().reindex(table["area"].unique())
        print(f"Seed {result.summary['options']['seed']}: {sound.sum()} of {len(table)} topics are sound.")
        print("  Sound:", ", ".join(sorted(set(table["area"][sound]))))
        print("  All topics:", *np.round(figures.mean(), 3), " best of each area:", *np.round(best.mean(), 3))
        print("  The sound ones lead the rest by", *np.round(figures[sound].mean() - figures[~sound].mean(), 3))
        first = [row["topic"] for row in build_overview(result._study.findings).unread[:6]]
        print("  The first six that are shown:", *np.round(figures.loc[first].mean(), 3), flush=True)
        tables.append(table.assign(first=table["topic"].isin(first)))
    every = pd.concat(tables, ignore_index=True)
    by_verdict = every.groupby(np.where(every["verdict"] == "sound", "sound", "not sound"))
    print(by_verdict.agg(topics=("area", "size"), passages=("passages", "mean"), curves=("curves", "mean")).round(2))
    print("The first six that are shown:", *every.query("first")[["passages", "curves"]].mean().round(3))


if __name__ == "__main__":
    main()
