"""The charts of a comparison. They read its table (a row per setting) and its topics (a row per setting and topic)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.settings.persistence import PERSISTS
from topiccheck.checks.settings.recommend import NEARLY, RULE
from topiccheck.errors import InputError
from topiccheck.report.charts import look
from topiccheck.report.charts.figure import Figure
from topiccheck.report.charts.marks import by_verdict
from topiccheck.report.charts.spec import as_altair, field, layer, mark, tooltips

AXIS_TITLES = {
    "topics": "Number of topics",
    "vocabulary": "Words kept (%)",
    "documents": "Documents kept (%)",
    "alpha": "Starting alpha",
    "beta": "Starting beta",
    "model": "Model",
}
MOST_LINEAGES = 50
_OF_A_TOPIC = {"topics": "Number of topics", "topic": "Topic", "words": "Words"}  # for tooltips


def _curve(
    column: str, title: str, axis: str, key: str, table: pd.DataFrame, topics: pd.DataFrame, summary: dict[str, Any]
) -> Figure | None:
    """One figure along the first setting that varies, with a line for each combination of the others."""
    if column not in table or table[column].isna().all():
        return None
    along, *others = [name for name in AXIS_TITLES if len(summary["options"][name]) > 1] or ["topics"]
    table = table.sort_values(along, kind="stable")
    lines = table["series"] if along == "topics" else table[others].astype(str).agg(_combination, axis=1)
    spread = table.get(f"{column}_sd", pd.Series(0, table.index)).fillna(0)
    rows = pd.DataFrame({"x": table[along], "line": lines if others else "", "value": table[column], "spread": spread})
    rows["recommended"] = np.where(table["recommended"], "yes", "no")
    rows["settled"] = np.where(table["converged"].eq(False), "no", "yes")
    names = rows["line"].unique().tolist()
    legend = {"orient": "top", "columns": 1 if max(map(len, names)) > 20 else 2, "labelLimit": 320} if others else None
    colour = field("line:N", scale={"domain": names, "range": look.SERIES}, title=None, legend=legend)
    shape = field("line:N", scale={"domain": names}, title=None, legend=legend)
    zero = column != "perplexity"
    whole = (
        {"format": ",d", "tickCount": int(min(5, max(1, table[column].max())))} if column.endswith("_topics") else {}
    )
    scale = {"zero": zero} if table[column].any() else {"domain": [0, 1]}
    base = {
        "x": field("x:O", sort=None, scale={"padding": 0.4}, axis={"title": AXIS_TITLES[along], "labelAngle": 0}),
        "y": field("value:Q", scale=scale, axis={"title": axis, "tickCount": 5, **whole}),
    }
    fields = {"x": AXIS_TITLES[along], "value": f"{axis}|,.4~r"}
    if spread.any():
        fields["spread"] = "Standard deviation|,.3~r"
    if others:
        fields["line"] = "Series"
    if column == "score" and along == "topics":
        rows["needed"] = NEARLY * table.groupby("series")["score"].transform("max")
        fields["needed"] = "A near tie from|,.3~r"
    details = tooltips(**fields, recommended="Recommended", settled="Settled")
    line = base | {"color": colour}
    layers = [
        mark("line", line),
        mark("point", line | {"shape": shape, "tooltip": details}, filled=True, size=75, opacity=1),
    ]
    if "no" in set(rows["settled"]):
        hollow = {"filter": "datum.settled == 'no'"}
        layers.append(mark("point", base | {"shape": shape}, hollow, filled=True, size=24, opacity=1, color=look.PAPER))
        key += " At a hollow point, the runs had not settled."
    if "needed" in rows:
        layers.append(mark("line", line | {"y": field("needed:Q")}, strokeDash=[4, 4], strokeWidth=1))
        key += f" The dashed line is at {NEARLY:.0%} of the best score: the points above it are nearly tied."
    if spread.any():
        ends = (
            {"calculate": f"datum.value {sign} datum.spread", "as": end} for end, sign in (("low", "-"), ("high", "+"))
        )
        layers.append(mark("rule", line | {"y": field("low:Q"), "y2": field("high")}, *ends))
        key += " Bars reach one standard deviation either way."
    if (table["recommended"] & table[column].notna()).any():
        layers.append(mark("point", base, {"filter": "datum.recommended == 'yes'"}, size=320, color=look.INK))
        key += " A ring marks the recommended number of topics."
    if not zero and table["vocabulary"].nunique() > 1:
        key += " It cannot be compared across vocabularies."
    return Figure(layer(*layers, width=look.WIDTH, height=260), title, key, rows)


def _combination(values: pd.Series) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items())


def _persistence(table: pd.DataFrame, topics: pd.DataFrame, summary: dict[str, Any]) -> Figure | None:
    series = table["series"].iloc[0]
    topics = topics[topics["series"] == series]
    if topics["topics"].nunique() < 2:
        return None
    lineages = topics.groupby("lineage").agg(
        span=("topics", "size"), start=("topics", "min"), stability=("stability", "mean"), words=("words", "last")
    )
    shown = lineages.sort_values(["span", "stability"], ascending=False).head(MOST_LINEAGES)
    shown = shown.sort_values(["start", "span"], ascending=[True, False])
    topics = topics.set_index("lineage").loc[shown.index].reset_index()
    labels = [f"{lineage}|{' '.join(shown['words'][lineage].split()[:3])}" for lineage in topics["lineage"]]
    details = {"lineage": "Lineage", **_OF_A_TOPIC, "verdict": "Verdict", "stability": "Stability|.2f"}
    sizes = sorted(table["topics"].unique().tolist())
    label = "slice(datum.value, indexof(datum.value, '|') + 1)"  # the number only keeps rows with the same words apart
    base = {
        "x": field(
            "topics:O", scale={"domain": sizes}, axis={"title": "Number of topics", "labelAngle": 0, "orient": "top"}
        ),
        "y": field("row:N", sort=None, axis={"title": None, "labelExpr": label, "grid": True, "labelLimit": 210}),
    }
    points = mark("point", base | by_verdict() | {"tooltip": tooltips(**details)}, filled=True, size=90, opacity=1)
    key = (
        "Each row follows one topic as the number of topics grows. The line goes on while the next model has a topic "
        f"in the same documents (a correlation of {PERSISTS} or more). A long row does not depend on the number chosen."
    )
    if len(shown) < len(lineages):
        key += f" These are the {len(shown)} longest of {len(lineages):,} rows."
    if table["series"].nunique() > 1:
        key += f" Series: {series}."
    line = mark("line", base | {"detail": field("row:N")}, color=look.GREY)
    spec = layer(line, points, width=look.WIDTH, height=18 * len(shown))
    return Figure(spec, "Which topics persist", key, topics[list(details)].assign(row=labels))


def _coherence(table: pd.DataFrame, topics: pd.DataFrame, summary: dict[str, Any]) -> Figure | None:
    """Each topic's coherence against its exclusivity, and each model's mean of the two."""
    series = table["series"].iloc[0]
    topics = topics[topics["series"] == series].dropna(subset=["coherence", "exclusivity"])
    if topics.empty:
        return None
    means = topics.groupby("topics", as_index=False)[["coherence", "exclusivity"]].mean()
    rows = pd.concat([means.assign(topic="mean", words=""), topics.astype({"topic": str})])
    details = _OF_A_TOPIC | {"coherence": "Coherence|.3f", "exclusivity": "Exclusivity|.3f"}
    sizes, legend = means["topics"].tolist(), {"title": "Number of topics", "orient": "top", "symbolOpacity": 1}
    base = {
        "x": field("coherence:Q", scale={"zero": False}, axis={"title": "Coherence (NPMI)", "tickCount": 6}),
        "y": field("exclusivity:Q", scale={"zero": False}, axis={"title": "Exclusivity", "tickCount": 5}),
    }
    points = base | {
        "color": field("topics:N", scale={"domain": sizes, "range": look.SERIES}, legend=legend),
        "shape": field("topics:N", scale={"domain": sizes}, legend=legend),
        "tooltip": tooltips(**details),
    }
    is_mean = "datum.topic == 'mean'"
    layers = [
        mark("point", points, {"filter": f"!({is_mean})"}, filled=True, size=30, opacity=0.4),
        mark("point", points, {"filter": is_mean}, filled=True, size=170, opacity=1),
        mark(
            "text", base | {"text": field("topics:N")}, {"filter": is_mean}, dy=-14, fontWeight="bold", color=look.INK
        ),
    ]
    key = (
        "A topic is coherent if its ten top words occur in the same documents, and exclusive if other topics do not "
        "use them. Up and to the right is better. Small marks are topics, and large ones each model's mean. "
        "Exclusivity tends to fall as topics are added, since more of them share each word."
    )
    if table["series"].nunique() > 1:
        key += f" Series: {series}."
    return Figure(layer(*layers, width=look.WIDTH, height=300), "Coherence and exclusivity", key, rows[list(details)])


def _agreement(table: pd.DataFrame, topics: pd.DataFrame, summary: dict[str, Any]) -> Figure | None:
    key = "How closely each setting's topics match those of the first setting with as many topics, which scores 1."
    if table["series"].nunique() < 2:
        return None
    return _curve("agreement", "Agreement between settings", "Agreement", key, table, topics, summary)


def _drift(table: pd.DataFrame, topics: pd.DataFrame, summary: dict[str, Any]) -> Figure | None:
    if not summary["variables"]:
        return None
    name = summary["variables"][0]
    key = f"How much more the median topic's words depend on {name} than they would by chance. Lower is steadier."
    return _curve(f"excess_{name}", "Drift", "Median excess", key, table, topics, summary)


# Each chart's builder, and what it needs.
KINDS: dict[str, tuple[Callable[..., Figure | None], str]] = {
    "score": (partial(_curve, "score", "The score behind the recommendation", "Score", RULE), "at least two runs"),
    "coherence_exclusivity": (_coherence, "topics of at least two words"),
    "sound_topics": (
        partial(_curve, "sound_topics", "Sound topics", "Sound topics", "How many topics an audit would call sound."),
        "at least two runs",
    ),
    "stability": (
        partial(
            _curve,
            "stability",
            "Stability",
            "Stability",
            "How closely two runs agree on which documents have which topics, from 0 to 1. Higher is better.",
        ),
        "at least two runs",
    ),
    "perplexity": (
        partial(
            _curve,
            "perplexity",
            "Perplexity",
            "Held-out perplexity",
            "How surprised a run is by the words of documents that it never saw. Lower is better.",
        ),
        "--holdout",
    ),
    "stable_topics": (
        partial(_curve, "stable_topics", "Stable topics", "Stable topics", "How many topics come back run after run."),
        "at least two runs",
    ),
    "agreement": (_agreement, "two settings with the same number of topics"),
    "label_correlation": (
        partial(
            _curve,
            "label_correlation",
            "Match with the labels",
            "Correlation",
            "How closely a run's topics follow the labels that they are aligned with, from 0 to 1.",
        ),
        "--label",
    ),
    "drift": (_drift, "--time or --by, with enough documents to test"),
    "persistence": (_persistence, "at least two numbers of topics"),
}


def comparison_chart(
    table: pd.DataFrame, topics: pd.DataFrame, summary: dict[str, Any], name: str, plain: bool = False
) -> Any:
    if name not in KINDS:
        raise InputError(f'There is no chart "{name}". The charts are: {", ".join(KINDS)}.')
    build, needs = KINDS[name]
    if (figure := build(table, topics, summary)) is None:
        raise InputError(f'This comparison cannot give the chart "{name}", which needs {needs}.')
    return as_altair(figure.filled(figure.records(), plain=plain))
