"""Remake the results of de Waal and Barnard, "Evaluating Topic Models with Stability".

    python examples/de_waal_barnard.py cranfield.jsonl.gz 20news.jsonl.gz --out de-waal-barnard

Each corpus is a table with a column "text". The newsgroups, which may be left out, also have "label".
"""

import argparse
from pathlib import Path

import altair as alt
import pandas as pd

import topiccheck as tc

RUNS = 8
WAYS = {  # of comparing two runs: the alignment and the score
    "documents": {"align": "overlap", "score": "correlation"},
    "words": {"align": "word_correlation", "score": "word_correlation"},
    "word_kl": {"align": "word_kl", "score": "word_kl"},
    "jaccard": {"score": "jaccard"},
    "cooccurrence": {"score": "cooccurrence"},
}


def repeatability(matches):
    """Score a run's topics against half of the other runs, then against the rest: the mean correlation of the two."""
    mirrored = matches.assign(first=matches["second"], second=matches["first"], topic=matches["match"])
    correlations = []
    for _, own in pd.concat([matches, mirrored]).groupby("first"):
        scores = own.pivot(index="topic", columns="second", values="score")
        correlations.append(scores.iloc[:, ::2].mean(axis=1).corr(scores.iloc[:, 1::2].mean(axis=1)))
    return pd.Series(correlations)


def score_runs(result):
    """Table 1 is the row "documents" and Table 2 the row "labels". The others test the conjecture about words."""
    for way, options in WAYS.items():
        found = tc.stability(result, **options)
        yield way, found.pairs["score"]
        yield f"{way}_repeatability", repeatability(found.matches)
    if "label" in result.documents:
        yield "labels", tc.stability(result, reference=result.documents["label"]).pairs["score"]


def fit(arguments):
    common = {"cleanup": "strict", "topics": arguments.topics, "runs": RUNS, "jobs": arguments.jobs, "exact": True}
    common |= {"split": "none", "drop_copies": False}  # the paper classifies whole texts, and counts them all
    corpora = {"cranfield": (arguments.cranfield, 1000), "newsgroups": (arguments.newsgroups, 300)}
    rows = []
    for corpus, (data, iterations) in corpora.items():
        for model in ("lda", "gap") if data else ():
            result = tc.audit(data, model=model, iterations=arguments.iterations or iterations, **common)
            size = {name: result.summary[name] for name in ("documents", "vocabulary", "tokens", "converged")}
            for measure, scores in score_runs(result):
                spread = scores.agg(["mean", "std", "min", "max"]).to_dict()
                rows.append({"corpus": corpus, "model": model, "measure": measure, **spread, **size})
            pd.DataFrame(rows).to_csv(arguments.out / "tables.csv", index=False)
            result.chart("correlation").save(arguments.out / f"correlation-{corpus}-{model}.png")  # Figures 7 and 8
    shrinking = tc.compare(
        arguments.cranfield, vocabulary=range(100, 20, -10), iterations=arguments.iterations, **common
    )
    shrinking.table.to_csv(arguments.out / "figure-6.csv", index=False)


def draw_figure_6(table):
    """The bars are one standard deviation over the pairs of runs, or over the runs."""
    base = alt.Chart(table, width=300, height=220)
    base = base.encode(alt.X("vocabulary:Q", title="Vocabulary kept (%)").scale(domain=[105, 25], nice=False))
    sets = base.transform_fold(["stability", "stability_holdout"]).mark_line(point=True)
    sets = sets.transform_calculate(set="datum.key == 'stability' ? 'training set' : 'test set'").encode(
        alt.Y("value:Q", title="Document correlation").scale(domain=[0, 1]),
        alt.Color("set:N", title=None, sort="descending").legend(orient="bottom-left"),
    )
    perplexity = base.mark_line(point=True).encode(alt.Y("perplexity:Q", title="Perplexity of the test set"))

    def bars(name):
        ends = {"low": f"datum.{name} - datum.{name}_sd", "high": f"datum.{name} + datum.{name}_sd"}
        return base.transform_calculate(**ends).mark_rule(color="#4c78a8").encode(y="low:Q", y2="high:Q")

    return (sets + bars("stability")) | (perplexity + bars("perplexity"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cranfield")
    parser.add_argument("newsgroups", nargs="?")
    parser.add_argument("--out", type=Path, default="de-waal-barnard")
    parser.add_argument("--topics", type=int, default=20, help="the paper does not say")
    parser.add_argument("--iterations", type=int, help="default: 1000 on Cranfield, 300 on the newsgroups")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--redraw", action="store_true", help="fit nothing, and use the tables in --out")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    if not arguments.redraw:
        fit(arguments)
    draw_figure_6(pd.read_csv(arguments.out / "figure-6.csv")).save(arguments.out / "figure-6.svg")
    print(pd.read_csv(arguments.out / "tables.csv").round(3).to_string(index=False))


if __name__ == "__main__":
    main()
