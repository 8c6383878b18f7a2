"""A kind of chart: specified once, then filled with rows, by Python or by the page.

Field names are always ours. Users' text is only ever a value in a row, or the literal text of a title.
"""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.report.charts.look import SERIES
from topiccheck.report.charts.spec import Spec

ROWS = {"name": "rows"}  # stands for the rows that come later
MOST_TOGETHER = len(SERIES)  # more measures than this get panels


@dataclass(frozen=True)
class Figure:
    spec: Spec  # without rows
    title: str
    key: str  # how to read it
    # A column for each field. If the index is named "topic", each measure has its own rows, under its number.
    rows: pd.DataFrame
    # Specs for several measures or panels, by layout_name. They need two more fields in each row: `subject`, which is
    # the name of the row's measure, and `order`, which is that measure's place among those shown.
    layouts: dict[str, Spec] = field(default_factory=dict)
    exact: tuple[str, ...] = ("x",)  # the fields that are not rounded

    def columns(self, topic: int = 0) -> dict[str, list[Any]] | None:
        """One measure's rows as JSON values, or None if it has none. A chart of the whole model ignores the number."""
        places: Any = self._places.get(topic, []) if self.rows.index.name == "topic" else np.arange(len(self.rows))
        if not len(places):
            return None
        return {name: _as_json(values[places], name in self.exact) for name, values in self._arrays.items()}

    def records(self, topic: int = 0, **constants: Any) -> list[dict[str, Any]]:
        columns = self.columns(topic) or {}
        return [dict(zip(columns, row, strict=True)) | constants for row in zip(*columns.values(), strict=True)]

    @cached_property
    def _places(self) -> dict[int, np.ndarray]:
        return self.rows.groupby(level="topic").indices

    @cached_property
    def _arrays(self) -> dict[str, np.ndarray]:
        return {name: column.to_numpy() for name, column in self.rows.items()}

    def holding(self, data: dict[str, Any], layout: str = "one") -> Spec:
        return self.layouts.get(layout, self.spec) | {"data": data}

    def filled(self, rows: list[dict[str, Any]], caption: str = "", layout: str = "one", plain: bool = False) -> Spec:
        """Return the spec with its rows, for a file or a notebook. The `plain` form has no title and no key."""
        chart = self.holding({"values": rows}, layout)
        if not plain:
            text = [*textwrap.wrap(caption, 85), *textwrap.wrap(self.title, 85)]
            chart["title"] = {
                "text": text,
                "subtitle": textwrap.wrap(self.key.strip(), 115),
                "anchor": "start",
                "offset": 12,
            }
        return chart


def layout_name(measures: int, panels: bool) -> str:
    return ("several" if measures > 1 else "one") + (" in panels" if panels or measures > MOST_TOGETHER else "")


def _as_json(values: np.ndarray, exact: bool) -> list[Any]:
    """Return values for JSON. A float is rounded to four figures unless `exact`, and is None if it is not finite."""
    if values.dtype.kind != "f":
        return values.tolist()
    finite = np.isfinite(values)
    numbers = np.where(finite, values, 0).astype(float)
    if not exact:
        scale = 10 ** np.maximum(3 - np.floor(np.log10(np.maximum(np.abs(numbers), 1e-300))), 0)
        numbers = np.round(numbers * scale) / scale
    return np.where(finite, numbers.astype(object), np.array(None)).tolist()


def as_keys(texts: Iterable[str]) -> list[str]:
    """Add a space to each of the user's labels, so that Vega can use it as the key of a row or a panel.

    Without it, Vega would take a word such as "constructor" for a property of its own objects. The space is not drawn.
    """
    return [f"{text} " for text in texts]
