"""The ways of drawing that several charts share: lines with bands, dots with intervals, verdicts, and panels."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.topics.grades import VERDICTS
from topiccheck.corpus.columns import natural_key
from topiccheck.report.charts import look
from topiccheck.report.charts.figure import Figure, as_keys
from topiccheck.report.charts.spec import Spec, field, independent, layer, mark, tooltips

SHARE_AXIS = {"title": "Share of the text", "format": ".3~%", "tickCount": 5}
DIFFERENCE_AXIS = {"title": "Difference (percentage points)", "labelExpr": "format(100 * datum.value, '.3~r')"}
BAND = {"low": "Low end|.3~p", "high": "High end|.3~p"}  # for tooltips
_LETTER = 7  # pixels


def line_figure(
    rows: pd.DataFrame, title: str, key: str, x: Spec, axis: dict, details: dict[str, str], series: str = ""
) -> Figure:
    """Return a line with its band and points, or one for each value of `series`. `details` is for the tooltips.

    The line is the column `smooth` and the points are `share`. Where those are missing, both are `estimate`. Columns
    like `run0` become grey lines. Rows with a `value` are predictions, and get no points, which would look like data.
    """
    details = {series: "Group"} | details if series else details
    draw = partial(_lines, rows, x, axis, tooltips(**details))
    panels = in_panels(draw(series, small=True), "subject", 2) | independent("x", "y")
    layouts = {"several": panels if series else with_own_colours(draw("subject")), "several in panels": panels}
    if series:
        layouts["one in panels"] = in_panels(draw("", small=True), series, 2) | independent("x")
        rows = rows.assign(**{series: as_keys(rows[series])})
    fields = dict.fromkeys([*details, "x", *rows.filter(regex=r"^(documents|event|run\d+)$")])
    return Figure(
        with_own_colours(draw(series)), title, key, rows.set_index("topic")[list(fields)], layouts, ("x", "value")
    )


def _lines(rows: pd.DataFrame, x: Spec, axis: dict, details: list[Spec], colour: str, small: bool = False) -> Spec:
    axis = axis | {"grid": True, "tickCount": 3 if small else 5}
    one = {"value": look.LINE}
    plain = {"stroke": one}, {"color": one}, {"color": one}
    stroked, filled, dotted = _series(colour, has_points="value" not in rows) if colour else plain
    line, point = (
        {"x": x, "y": field(f"{name if name in rows else 'estimate'}:Q", axis=axis)} for name in ("smooth", "share")
    )
    size = round(np.interp(rows["x"].nunique(), [20, 200], [34, 13]) * (0.6 if small else 1))
    seen = {"value": 0, "condition": {"test": "datum.documents > 0", "value": 0.55}}
    shown = {"opacity": {"value": 0} if "value" in rows else seen, "tooltip": details}
    layers = [
        mark("rule", {"y": {"datum": 0}}, color=look.GREY),
        mark("area", {"x": x, "y": field("low:Q", axis=axis), "y2": field("high")} | filled, opacity=0.15),
        mark("line", line | stroked, strokeWidth=2, strokeJoin="round"),
        mark("point", point | dotted | shown, filled=True, size=size),
    ]
    if "value" in rows:
        foot = {"x": x, "y": {"value": "height"}}
        layers.append(mark("tick", foot, {"filter": "datum.documents > 0"}, color=look.INK, orient="vertical", size=10))
    if "event" in rows:
        layers.append(mark("point", point, {"filter": "datum.event"}, size=size + 70, color=look.INK, strokeWidth=1))
    if not colour and (runs := [name for name in rows if re.fullmatch(r"run\d+", name)]):
        each = {"x": x, "y": field("value:Q", axis=axis), "detail": field("key:N")}
        layers.insert(0, mark("line", each, {"fold": runs}, color=look.GREY, strokeWidth=0.8, opacity=0.5))
    return layer(*layers, width=look.WIDTH // 2 - 30 if small else look.WIDTH, height=130 if small else 280)


def _series(name: str, has_points: bool) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """Return the channels of lines, bands and points that tell a field's values apart, in colour or in grey."""
    sign = f"{list(look.SHAPES.values())}[datum.index % {len(look.SHAPES)}]"
    label = f"{sign} + ' ' + datum.label" if has_points else "datum.label"
    legend = {"orient": "top", "columns": 2, "labelLimit": 0, "labelExpr": _in_lines(label, 40)}
    legend |= {"symbolType": "stroke", "symbolSize": 900, "symbolOpacity": 1, "symbolStrokeWidth": 2.2}
    shown, hidden = {"title": None, "sort": None, "legend": legend}, {"sort": None, "legend": None}
    lines = {
        "stroke": field(f"{name}:N", scale={"range": look.SERIES}, **shown),
        "strokeDash": field(f"{name}:N", scale={"range": look.DASHES}, **shown),
    }
    bands = {"color": field(f"{name}:N", scale={"range": look.SERIES}, **hidden)}
    return lines, bands, bands | {"shape": field(f"{name}:N", scale={"range": list(look.SHAPES)}, **hidden)}


def dots(y: Spec, fields: list[str], axis: dict, scale: dict, even: float, details: dict[str, str]) -> Spec:
    """Return dots with intervals, from the `fields` estimate, low and high. A line marks `even`, or no difference."""
    dot, low, high = fields
    fill = {"value": look.LINE, "condition": {"test": "datum.beyond_chance === false", "value": look.PAPER}}
    point = {"x": field(f"{dot}:Q", axis=axis, scale=scale), "y": y, "fill": fill, "tooltip": tooltips(**details)}
    return layer(
        mark("rule", {"x": {"datum": even}}, color=look.GREY),
        mark("rule", {"x": field(f"{low}:Q", axis=axis), "x2": field(high), "y": y}, color=look.LINE, strokeWidth=2),
        mark("point", point, color=look.LINE, size=50, opacity=1),
    )


def by_verdict() -> dict[str, Any]:
    """The channels that give a point the colour and shape of its `verdict`."""
    shown = {"title": None, "legend": {"orient": "top"}}
    return {
        "color": field("verdict:N", scale={"domain": list(VERDICTS), "range": look.VERDICT_COLOURS}, **shown),
        "shape": field("verdict:N", scale={"domain": list(VERDICTS), "range": look.VERDICT_SHAPES}, **shown),
    }


def largest(rows: pd.DataFrame, field: str, most: int) -> tuple[pd.DataFrame, str]:
    """Return the rows of the groups with the most documents, and a sentence if that leaves any out.

    They are in the order of the groups' names, so that a group has the same colour in every chart that shows them all.
    """
    sizes = rows.groupby(field, sort=False)["documents"].sum()
    rows = rows[rows[field].isin(sizes.nlargest(most).index)]
    rows = rows.sort_values(field, key=lambda groups: groups.map(natural_key), kind="stable")
    return rows, f"These are the {most} largest of {len(sizes):,} groups." if len(sizes) > most else ""


def in_panels(chart: Spec, name: str, columns: int, order: str = "order") -> Spec:
    """A panel for each value of the field `name`."""
    header = {"title": None, "labelAnchor": "start", "labelPadding": 2, "labelFontWeight": "bold"}
    header |= {"labelExpr": _in_lines("datum.value", int(chart["width"] / _LETTER)), "labelBaseline": "bottom"}
    panel = field(f"{name}:N", sort={"field": order, "op": "min"}, header=header)
    return {"facet": panel, "spec": chart, "columns": columns, "spacing": 18}


def _in_lines(text: str, letters: int) -> str:
    """Return a Vega expression that wraps the expression `text` into lines of at most so many letters."""
    line = rf"regexp('(.{{1,{letters}}})(\\s+|$)|(\\S{{{letters}}})', 'g')"
    return rf"split(trim(replace({text}, {line}, '$1$3\n')), '\n')"


def with_own_colours(chart: Spec) -> Spec:
    """Give a chart its own colours and legend beside other charts. Each layer must then have rows of all series."""
    return chart | independent("color", "stroke", "strokeDash", "shape")
