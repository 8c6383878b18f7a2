"""A kind of chart: specified once, then filled with rows, by Python or by the page.

Field names are always ours. Users' text is only ever a value in a row, or the literal text of a title.
"""

import math
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from topiccheck.report.charts.look import DASHES, SERIES, SHAPES

Columns = dict[str, list[Any]]
Rows = dict[str, np.ndarray]

ROWS = {"name": "rows"}  # stands for the rows that come later
MOST_TOGETHER = len(SERIES)  # more measures than this get panels
_LETTER = 7  # pixels


@dataclass(frozen=True)
class Figure:
    spec: alt.TopLevelMixin  # without rows
    title: str
    key: str  # how to read it
    # From a measure's number to its rows, or None where it has none. A chart of the whole model ignores the number.
    columns: Callable[[int], Columns | None]
    # Other specs, by layout_name. They also read each row's `subject`, and its place among them, `order`.
    layouts: dict[str, alt.TopLevelMixin] = field(default_factory=dict)

    def holding(self, data: dict[str, Any], layout: str = "one") -> alt.TopLevelMixin:
        chart = self.layouts.get(layout, self.spec).copy(deep=True)
        _without_descriptions(chart)
        chart.data = data
        return chart

    def filled(
        self, rows: list[dict[str, Any]], measure: str = "", layout: str = "one", plain: bool = False
    ) -> alt.TopLevelMixin:
        """As it stands alone, in a file or a notebook. The plain form leaves the title and key to a paper's caption."""
        chart = self.holding({"values": rows}, layout)
        if not plain:
            text = [*textwrap.wrap(measure, 85), *textwrap.wrap(self.title, 85)]
            chart.title = {"text": text, "subtitle": textwrap.wrap(self.key, 115), "anchor": "start", "offset": 12}
        return chart


def layout_name(measures: int, panels: bool) -> str:
    return ("several" if measures > 1 else "one") + (" in panels" if panels or measures > MOST_TOGETHER else "")


def _without_descriptions(chart: Any) -> None:
    """Vega-Lite would write each mark's description as an expression, with users' text inside it."""
    if isinstance(chart, alt.FacetChart):
        _without_descriptions(chart.spec)
    elif isinstance(chart, alt.LayerChart):
        for layer in chart.layer:
            _without_descriptions(layer)
    else:
        chart.mark = alt.MarkDef(type=chart.mark) if isinstance(chart.mark, str) else chart.mark
        chart.mark.aria = False


def in_panels(chart: alt.TopLevelMixin, name: str, columns: int, order: str = "order") -> alt.FacetChart:
    """A panel for each value of the field `name`."""
    header = {"title": None, "labelAnchor": "start", "labelPadding": 2, "labelFontWeight": "bold"}
    header |= {"labelExpr": _in_lines("datum.value", int(chart.width / _LETTER)), "labelBaseline": "bottom"}
    panel = alt.Facet(f"{name}:N", sort={"field": order, "op": "min"}, header=header)
    return chart.facet(panel, data=ROWS, columns=columns, spacing=18)


def series(name: str) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """The channels of lines, bands and points by which the field's values differ, in grey too. No name is cut."""
    sign = f"{list(SHAPES.values())}[datum.index % {len(SHAPES)}]"
    legend = {"orient": "top", "columns": 2, "labelLimit": 0, "labelExpr": _in_lines(f"{sign} + ' ' + datum.label", 40)}
    legend |= {"symbolType": "stroke", "symbolSize": 900, "symbolOpacity": 1, "symbolStrokeWidth": 2.2}
    shown, hidden = {"title": None, "sort": None, "legend": legend}, {"sort": None, "legend": None}
    lines = {
        "stroke": alt.Stroke(f"{name}:N", scale={"range": SERIES}, **shown),
        "strokeDash": alt.StrokeDash(f"{name}:N", scale={"range": DASHES}, **shown),
    }
    bands = {"color": alt.Color(f"{name}:N", scale={"range": SERIES}, **hidden)}
    return lines, bands, bands | {"shape": alt.Shape(f"{name}:N", scale={"range": list(SHAPES)}, **hidden)}


def _in_lines(text: str, letters: int) -> str:
    """From Vega's expression for a text, one for its lines of at most so many letters."""
    line = rf"regexp('(.{{1,{letters}}})(\\s+|$)|(\\S{{{letters}}})', 'g')"
    return rf"split(trim(replace({text}, {line}, '$1$3\n')), '\n')"


def with_own_colours(chart: alt.LayerChart) -> alt.LayerChart:
    """Beside other charts it would otherwise share their colours and legend. Each layer needs every series' rows."""
    return chart.resolve_scale(**dict.fromkeys(("color", "stroke", "strokeDash", "shape"), "independent"))


def records(columns: Columns, **constants: Any) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) | constants for row in zip(*columns.values(), strict=True)]


def rounded(values: Any, figures: int = 4) -> list[float | None]:
    """For JSON: this many significant figures of the largest value, and None for what is not finite."""
    values = np.asarray(values, float)
    finite = np.isfinite(values)
    largest = np.abs(values[finite]).max(initial=0)
    decimals = figures - 1 - math.floor(math.log10(largest)) if largest > 1e-12 else 0
    result = values.round(decimals).astype(object)
    result[~finite] = None
    return result.tolist()


def as_keys(texts: Iterable[str]) -> list[str]:
    """Users' texts as the rows or panels of a chart. Vega would take "constructor" for a part of its own objects.

    It does not draw the space that sets them apart.
    """
    return [f"{text} " for text in texts]


def tooltips(**fields: str) -> list[alt.Tooltip]:
    """From each field's name to "Title", or "Title|number format". They are also the page's table of values."""
    return [
        alt.Tooltip(f"{field}:Q", title=title, format=form) if form else alt.Tooltip(f"{field}:N", title=title)
        for field, text in fields.items()
        for title, _, form in [text.partition("|")]
    ]


def by_topic(frame: pd.DataFrame) -> Callable[[int], Rows]:
    """Quick access to each topic's rows of a table, as arrays."""
    arrays = {name: column.to_numpy() for name, column in frame.items()}
    rows = frame.groupby("topic").indices
    return lambda topic: {name: values[rows.get(topic, [])] for name, values in arrays.items()}
