"""Charts of drift: one topic against its reference distributions, and Mimno and Blei's Figures 1 and 2."""

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import measures
from topiccheck.report.charts.figure import Figure, as_keys
from topiccheck.report.charts.look import GREY, INK, LINE, WIDTH
from topiccheck.report.charts.spec import Spec, field, layer, mark, tooltips
from topiccheck.report.charts.timeline import drift_timeline
from topiccheck.report.variables import drift_variables, of_variable, time_variable

MOST_WORDS = 12

_NAMES = {"mi": "MI", "q": "Q"}
_AXES: dict[str, dict[str, object]] = {
    "mi": {"title": "Mutual information (nats)", "tickCount": 4},
    "q": {"title": "Q score", "tickCount": 4, "format": ".3~s"},
}
_ROWS = field("row:N", sort=None, axis={"title": None})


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
    findings: Findings, variable: str | None, column: str, draws: np.ndarray | None, row: str, title: str, key: str
) -> Figure | None:
    if draws is None or variable not in drift_variables(findings):
        return None
    observed = of_variable(findings.drift, variable)[column].to_numpy(float)
    values = np.column_stack([observed, draws])
    topic, draw = np.nonzero(np.isfinite(values) & np.isfinite(observed)[:, None])
    rows = pd.DataFrame({"topic": topic, "row": np.where(draw, row, "Observed"), "value": values[topic, draw]})
    x = field("value:Q", scale={"zero": False, "padding": 14}, axis=_AXES["q" if column == "q" else "mi"])
    base = {"x": x, "y": _ROWS, "tooltip": tooltips(row="Kind", value="Value|,.4~r")}
    strokes = mark("tick", base, {"filter": "datum.row != 'Observed'"}, color=GREY, opacity=0.6, size=18)
    is_observed = {"filter": "datum.row == 'Observed'"}
    diamond = mark("point", base, is_observed, shape="diamond", filled=True, size=150, color=LINE, opacity=1)
    return Figure(layer(diamond, strokes, width=WIDTH, height=60), title, key, rows.set_index("topic"))


def drift_words(findings: Findings, variable: str | None) -> Figure | None:
    table = of_variable(findings.drift_words, variable)
    if variable is None or table.empty:
        return None
    table = table[table["excess"] > 0].groupby("topic").head(MOST_WORDS).set_index("topic")
    labels = (" · ".join(filter(None, pair)) for pair in zip(table["word"], table["peak"], strict=True))
    rows = table[["excess"]].assign(row=as_keys(labels))
    # Drift is tested in all the texts. Under a condition, the time axis has only the kept texts' periods, not these.
    is_time, is_narrowed = variable == time_variable(findings), findings.summary["options"].get("subset")
    timeline = drift_timeline(findings) if is_time and len(findings.curves) and not is_narrowed else None
    room = {"width": WIDTH, "height": {"step": 21}}
    base = {
        "y": field("row:N", sort=None, axis={"title": None, "grid": timeline is not None}),
        "tooltip": tooltips(row="Word and peak", excess="Excess|.2~r"),
    }
    if timeline is None:
        x = field("excess:Q", axis={"title": "The word's part of the excess", "tickCount": 4})
        noun = "period" if is_time else "group"
        key = f"The words most tied to one {noun}, each with the {noun} where it stands out."
        bars = mark("bar", base | {"x": x}, color=LINE, size=12)
        return Figure(bars | room, f"Words that differ by {variable}", key, rows)
    rows["x"] = table["peak"].map(timeline.x)
    size = field("excess:Q", scale={"range": [15, 260]}, legend=None)
    points = base | {"x": timeline.encoding, "size": size}
    spec = mark("circle", points, color=LINE, opacity=0.85, invalid="break-paths-show-domains") | room
    key = "The words most tied to one time, each at the period where it peaks. A larger point adds more to the drift."
    return Figure(spec, "When the mismatching words peak", f"{key} {timeline.aside}", rows)


def replications(findings: Findings, variable: str | None, statistic: str) -> Figure | None:
    """Mimno and Blei's Figure 2."""
    table = of_variable(findings.drift, variable).dropna(subset=[statistic, f"{statistic}_rep_mean"])
    if table.empty or variable not in drift_variables(findings):
        return None
    name = _NAMES[statistic]
    rows = table.set_index("topic")[[statistic, f"{statistic}_rep_mean"]].set_axis(["observed", "replicated"], axis=1)
    rows = rows.join(pd.DataFrame(measures(findings))[["caption", "link"]]).rename(columns={"caption": "label"})
    top = 1.05 * float(rows[["observed", "replicated"]].max(axis=None)) or 1
    scale, axis = {"domain": [0, top], "nice": False}, _AXES[statistic]
    places = {
        "x": field("observed:Q", scale=scale, axis=axis | {"title": f"Observed {name}"}),
        "y": field("replicated:Q", scale=scale, axis=axis | {"title": f"Mean replicated {name}"}),
        "tooltip": tooltips(label="Topic", observed="Observed|,.3~r", replicated="Replicated|,.3~r"),
    }
    ends: Spec = {"x": {"datum": 0}, "y": {"datum": 0}, "x2": {"datum": top}, "y2": {"datum": top}}
    points = mark("point", places, color=LINE, size=40)
    diagonal: Spec = mark("rule", ends, color=GREY, strokeDash=[4, 3]) | {"data": {"values": [{}]}}
    key = (
        f"Each point is a topic. On the dashed line, its words vary with {variable} only as much as the model expects."
    )
    spec = layer(points, diagonal, width=420, height=300)
    return Figure(spec, f"Observed and replicated {name}, by {variable}", key, rows.reset_index(drop=True))


def words_and_topics(findings: Findings, variable: str | None, statistic: str) -> Figure | None:
    """Mimno and Blei's Figure 1."""
    table = of_variable(findings.corpus_change, variable)
    table = table[table["statistic"] == statistic]
    if table.empty or variable not in drift_variables(findings):
        return None
    names = [f"{level.capitalize()}, {kind}" for level in table["level"] for kind in ("observed", "replicated")]
    values = table[["observed", "rep_mean"]].to_numpy(float).ravel()
    rows = pd.DataFrame({"row": names, "value": values, "observed": [True, False] * len(table)})
    scale = {"domainMax": 1.3 * float(values.max()) or 1}  # room for the figures
    x = field("value:Q", scale=scale, axis=_AXES[statistic])
    base = {"x": x, "y": _ROWS, "tooltip": tooltips(row="Kind", value="Value|,.4~r")}
    colour = {"value": GREY, "condition": {"test": "datum.observed", "value": LINE}}
    text = field("value:Q", format=_AXES[statistic].get("format", ".3~r"))
    bars = mark("bar", base | {"color": colour}, size=16)
    figures = mark("text", base | {"text": text}, align="left", dx=4, color=INK)
    key = f"How closely single words and whole topics are tied to {variable}, each beside what chance alone would give."
    spec = layer(bars, figures, width=WIDTH, height={"step": 26})
    return Figure(spec, f"Words against topics: {_NAMES[statistic]}, by {variable}", key, rows)
