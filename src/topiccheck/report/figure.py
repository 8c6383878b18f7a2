"""A kind of chart: specified once, then filled with one topic's rows, by Python or by the page.

Field names are always ours. Users' text is only ever a value in a row, or the literal text of a title.
"""

import math
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from topiccheck.report.theme import styled

Columns = dict[str, list[Any]]

_ROWS = {"name": "rows"}  # one object, by which Altair knows that layers share their data


@dataclass(frozen=True)
class Figure:
    spec: alt.TopLevelMixin  # without data
    title: str
    key: str  # how to read it
    # From a topic's number to its rows, or None where it has none. A chart of the whole model ignores the number.
    columns: Callable[[int], Columns | None]

    def unfilled(self) -> alt.TopLevelMixin:
        """With the title that it has when it stands alone, in a file or a notebook."""
        chart = styled(self.spec)
        chart.title = {"text": title_lines(self.title), "subtitle": textwrap.wrap(self.key, 115)}
        return chart

    def filled(self, columns: Columns, subject: str) -> alt.TopLevelMixin:
        chart = self.unfilled()
        chart.title["text"][:0] = title_lines(subject)
        chart.datasets = {"rows": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]}
        return chart


def title_lines(text: str) -> list[str]:
    return textwrap.wrap(text, 85)


def blank(**properties: Any) -> alt.Chart:
    """The start of a spec, whose rows come later as a named dataset."""
    return alt.Chart(_ROWS, **properties)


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
    """From each field's name to "Title", or "Title|number format"."""
    return [
        alt.Tooltip(f"{field}:Q", title=title, format=form) if form else alt.Tooltip(f"{field}:N", title=title)
        for field, text in fields.items()
        for title, _, form in [text.partition("|")]
    ]


def by_topic(frame: pd.DataFrame) -> Callable[[int], dict[str, np.ndarray]]:
    """Quick access to each topic's rows of a table, as arrays."""
    arrays = {name: column.to_numpy() for name, column in frame.items()}
    rows = frame.groupby("topic").indices
    return lambda topic: {name: values[rows.get(topic, [])] for name, values in arrays.items()}
