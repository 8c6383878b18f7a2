"""Charts of drift: one topic against its reference distributions, and Mimno and Blei's Figures 1 and 2."""

import altair as alt
import numpy as np

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import measures
from topiccheck.report.charts.figure import Columns, Figure, as_keys, by_topic, rounded, tooltips
from topiccheck.report.charts.look import GREY, INK, LINE, WIDTH
from topiccheck.report.charts.timeline import drift_timeline
from topiccheck.report.variables import drift_variables, of_variable, time_variable

MOST_WORDS = 12

_NAMES = {"mi": "MI", "q": "Q"}
_AXES: dict[str, dict[str, object]] = {
    "mi": {"title": "Mutual information (nats)", "tickCount": 4},
    "q": {"title": "Q score", "tickCount": 4, "format": ".3~s"},
}
_ROWS = alt.Y("row:N", sort=None, axis={"title": None})


def calibrated(findings: Findings, variable: str | None) -> Figure | None:
    shuffled = "dates" if variable == time_variable(findings) else "groups"
    key = (
        f"The diamond is how closely the topic's words are tied to the {shuffled}. Each grey stroke is the same "
        f"figure with the {shuffled} shuffled among the texts. The distance between them is the excess."
    )
    draws = findings.arrays.get(f"era_mi_perm/{variable}")
    return _reference(findings, variable, "era_mi", draws, "Shuffled", f"Against shuffled {shuffled}", key)


def replicated(findings: Findings, variable: str | None, statistic: str) -> Figure | None:
    key = "The diamond is the observed value. Each grey stroke is a replication, with the topic's words drawn afresh."
    draws = findings.arrays.get(f"{statistic}_rep/{variable}")
    return _reference(findings, variable, statistic, draws, "Replicated", f"{_NAMES[statistic]} against the model", key)


def _reference(
    findings: Findings, variable: str | None, field: str, draws: np.ndarray | None, row: str, title: str, key: str
) -> Figure | None:
    if draws is None or variable not in drift_variables(findings):
        return None
    observed = of_variable(findings.drift, variable).set_index("topic")[field].astype(float).to_dict()

    def columns(topic: int) -> Columns | None:
        values = draws[topic][np.isfinite(draws[topic])]
        if not (len(values) and np.isfinite(observed[topic])):
            return None
        return {"row": ["Observed"] + [row] * len(values), "value": rounded([observed[topic], *values])}

    x = alt.X("value:Q", scale={"zero": False, "padding": 14}, axis=_AXES["q" if field == "q" else "mi"])
    base = alt.Chart().encode(x=x, y=_ROWS, tooltip=tooltips(row="Kind", value="Value|,.4~r"))
    strokes = base.transform_filter("datum.row != 'Observed'").mark_tick(color=GREY, opacity=0.6, size=18)
    diamond = base.transform_filter("datum.row == 'Observed'").mark_point(
        shape="diamond", filled=True, size=150, color=LINE, opacity=1
    )
    return Figure(alt.layer(diamond, strokes, width=WIDTH, height=60), title, key, columns)


def drift_words(findings: Findings, variable: str | None) -> Figure | None:
    table = of_variable(findings.drift_words, variable)
    if variable is None or table.empty:
        return None
    rows_of = by_topic(table[table["excess"] > 0].groupby("topic").head(MOST_WORDS))
    timeline = drift_timeline(findings) if variable == time_variable(findings) and len(findings.curves) else None

    def columns(topic: int) -> Columns | None:
        rows = rows_of(topic)
        labels = [f"{word} · {peak}" if peak else word for word, peak in zip(rows["word"], rows["peak"], strict=True)]
        result: Columns = {"row": as_keys(labels), "excess": rounded(rows["excess"])}
        if timeline:
            result["x"] = [timeline.x.get(peak) for peak in rows["peak"]]
        return result if labels else None

    base = alt.Chart(width=WIDTH, height={"step": 21}).encode(
        y=alt.Y("row:N", sort=None, axis={"title": None, "grid": timeline is not None}),
        tooltip=tooltips(row="Word and peak", excess="Excess|.2~r"),
    )
    if timeline is None:
        x = alt.X("excess:Q", axis={"title": "The word's part of the excess", "tickCount": 4})
        key = "The words most tied to one group, each with the group where it stands out."
        return Figure(base.mark_bar(color=LINE, size=12).encode(x=x), f"Words that differ by {variable}", key, columns)
    size = alt.Size("excess:Q", scale={"range": [15, 260]}, legend=None)
    spec = base.mark_circle(color=LINE, opacity=0.85, invalid="break-paths-show-domains").encode(
        timeline.encoding, size
    )
    key = "The words most tied to one time, each at the period where it peaks. A larger point adds more to the drift."
    return Figure(spec, "When the mismatching words peak", f"{key} {timeline.aside}".strip(), columns)


def replications(findings: Findings, variable: str | None, statistic: str) -> Figure | None:
    """Mimno and Blei's Figure 2."""
    table = of_variable(findings.drift, variable).dropna(subset=[statistic, f"{statistic}_rep_mean"])
    if table.empty or variable not in drift_variables(findings):
        return None
    name, labels = _NAMES[statistic], [row["caption"] for row in measures(findings)]
    columns: Columns = {
        "label": [labels[topic] for topic in table["topic"]],
        "link": [f"topic-{topic}" for topic in table["topic"]],
        "observed": rounded(table[statistic]),
        "replicated": rounded(table[f"{statistic}_rep_mean"]),
    }
    top = 1.05 * float(table[[statistic, f"{statistic}_rep_mean"]].max(axis=None)) or 1
    scale, axis = {"domain": [0, top], "nice": False}, _AXES[statistic]
    points = alt.Chart().mark_point(color=LINE, size=40)
    points = points.encode(
        x=alt.X("observed:Q", scale=scale, axis=axis | {"title": f"Observed {name}"}),
        y=alt.Y("replicated:Q", scale=scale, axis=axis | {"title": f"Mean replicated {name}"}),
        tooltip=tooltips(label="Topic", observed="Observed|,.3~r", replicated="Replicated|,.3~r"),
    )
    diagonal = alt.Chart({"values": [{}]}).mark_rule(color=GREY, strokeDash=[4, 3])
    diagonal = diagonal.encode(x=alt.datum(0), y=alt.datum(0), x2=alt.datum(top), y2=alt.datum(top))
    key = (
        f"Each point is a topic. On the dashed line, its words vary with {variable} only as much as the model expects."
    )
    spec = alt.layer(points, diagonal, width=420, height=300)
    return Figure(spec, f"Observed and replicated {name}, by {variable}", key, lambda _: columns)


def words_and_topics(findings: Findings, variable: str | None, statistic: str) -> Figure | None:
    """Mimno and Blei's Figure 1."""
    table = of_variable(findings.corpus_change, variable)
    table = table[table["statistic"] == statistic]
    if table.empty or variable not in drift_variables(findings):
        return None
    columns: Columns = {
        "row": [f"{level.capitalize()}, {kind}" for level in table["level"] for kind in ("observed", "replicated")],
        "value": [rounded([value])[0] for value in table[["observed", "rep_mean"]].to_numpy(float).ravel()],
        "observed": [True, False] * len(table),
    }
    scale = {"domainMax": 1.3 * float(table[["observed", "rep_mean"]].max(axis=None)) or 1}  # room for the figures
    x = alt.X("value:Q", scale=scale, axis=_AXES[statistic])
    base = alt.Chart().encode(x=x, y=_ROWS, tooltip=tooltips(row="Kind", value="Value|,.4~r"))
    bars = base.mark_bar(size=16).encode(alt.ColorValue(GREY, condition={"test": "datum.observed", "value": LINE}))
    figures = base.mark_text(align="left", dx=4, color=INK).encode(
        text=alt.Text("value:Q", format=_AXES[statistic].get("format", ".3~r"))
    )
    key = f"How closely single words and whole topics are tied to {variable}, each beside what chance alone would give."
    spec = alt.layer(bars, figures, width=WIDTH, height={"step": 26})
    return Figure(spec, f"Words against topics: {_NAMES[statistic]}, by {variable}", key, lambda _: columns)
