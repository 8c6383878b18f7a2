"""Remake the results of Mimno and Blei, "Measuring Confidence in Temporal Topic Models".

    python examples/mimno_blei.py hansard-commons.jsonl.gz --out mimno-blei

The corpus is a table with the columns "text" and "volume", such as hansard_xml.py writes.
"""

import argparse
from pathlib import Path

import altair as alt
import pandas as pd

import topiccheck as tc

NAVAL = {"ships", "ship", "vessels", "admiralty", "navy", "naval"}
TABLES = ("topics", "drift", "drift_words", "corpus_change")
NAMES = {"mi": "Mutual information", "q": "Q"}


def fit(arguments):
    for topics in arguments.topics:
        # With one run, the checks see that run's last Gibbs state, as in the paper.
        settings = {"topics": topics, "runs": 1, "iterations": arguments.iterations, "jobs": arguments.jobs}
        result = tc.audit(arguments.data, by="volume", exact=True, split="none", cleanup="none", **settings)
        print({name: result.summary[name] for name in ("topics", "documents", "tokens", "vocabulary", "converged")})
        for name in TABLES:
            getattr(result, name).to_csv(arguments.out / f"{name}-{topics}.csv", index=False)


def read(arguments, name):
    return pd.concat([pd.read_csv(arguments.out / f"{name}-{k}.csv").assign(K=k) for k in arguments.topics])


def summarise(drift):
    """For one model, the figures of the paper's section 4 and of the caption of its Figure 2."""
    figures = {"topics_with_tokens": len(drift)}
    for name in NAMES:
        observed, mean, sd = drift[name], drift[f"{name}_rep_mean"], drift[f"{name}_rep_sd"]
        figures[f"{name}_sds_above"] = ((observed - mean) / sd).mean()
        figures[f"{name}_r"] = observed.corr(mean)
        figures[f"{name}_ratio"], figures[f"{name}_ratio_sd"] = (mean / observed).agg(["mean", "std"])
    return pd.Series(figures)


def draw_figure_1(change):
    change = change.assign(model=change["K"].map("K = {}".format).where(change["level"] == "topics", "words"))
    change = change.drop_duplicates(["model", "statistic"]).rename(columns={"rep_mean": "replicated"})
    bars = alt.Chart(width=280, height=200).transform_fold(["observed", "replicated"]).mark_bar()
    bars = bars.encode(alt.X("model:N", sort=None, title=None).axis(labelAngle=0), alt.Color("key:N", title=None))
    return alt.hconcat(
        *(
            bars.properties(data=change[change["statistic"] == name]).encode(
                alt.Y("value:Q", title=title), xOffset="key:N"
            )
            for name, title in NAMES.items()
        )
    )


def draw_figure_2(drift):
    def panel(name):
        points = alt.Chart(drift[["K", name, f"{name}_rep_mean"]], width=200, height=200)
        axis = {"format": "~g" if name == "mi" else "~s", "tickCount": 4}
        x = alt.X(f"{name}:Q", title=f"{NAMES[name]}, observed", axis=axis)
        y = alt.Y(f"{name}_rep_mean:Q", title="Mean of the replications", axis=axis)
        diagonal = points.mark_line(color="grey", strokeWidth=1).encode(x, y=f"{name}:Q")
        return (points.mark_circle(size=14).encode(x, y) + diagonal).facet(column="K:O")

    return alt.vconcat(*map(panel, NAMES))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--out", type=Path, default="mimno-blei")
    parser.add_argument("--topics", type=int, nargs="+", default=[150, 300, 1000])
    parser.add_argument("--iterations", type=int, default=200, help="the paper has 2000")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--redraw", action="store_true", help="fit nothing, and use the tables in --out")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    if not arguments.redraw:
        fit(arguments)

    topics, drift, words, change = (read(arguments, name) for name in TABLES)
    drift = drift[drift["mi_rep_sd"] > 0]
    draw_figure_1(change).save(arguments.out / "figure-1.svg")
    draw_figure_2(drift).save(arguments.out / "figure-2.png")
    print(change.to_string(index=False), drift.groupby("K").apply(summarise).T.round(3), sep="\n\n")
    for k, own in topics.groupby("K"):
        naval = own.iloc[own["words"].map(lambda top: len(NAVAL & set(top.split()))).argmax()]
        mismatching = words[(words["K"] == k) & (words["topic"] == naval["topic"])].nlargest(6, "mi")
        print(f"\nK = {k}, topic {naval['topic']}: {naval['words']}")
        print(mismatching[["word", "mi", "excess", "peak"]].round(4).to_string(index=False))


if __name__ == "__main__":
    main()
