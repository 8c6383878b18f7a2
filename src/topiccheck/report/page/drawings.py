"""The charts of a page. Each kind's specs are stored once, whatever the number of topics."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from topiccheck.checks.measures import Measure
from topiccheck.report.charts.catalogue import subject_labels
from topiccheck.report.charts.figure import MOST_TOGETHER, ROWS, Figure
from topiccheck.report.charts.look import PAGE_CONFIG


class Drawings:
    """Builds the charts that templates ask for, by calling it.

    To keep the page small, the first measure's columns are stored once, with the kind of chart. Each drawing then holds
    only the columns that differ from those, and so does not repeat the dates.
    """

    def __init__(self, build: Callable[[str, str | None], Figure | None], measures: Sequence[Measure] = ()) -> None:
        self._measures = measures
        self._figure = functools.cache(build)
        self._shared = functools.cache(lambda *kind: self._figure(*kind).columns(0) or {})  # type: ignore[union-attr]
        self._drawn: dict[str, tuple[str, str | None]] = {}

    def __call__(self, name: str, variable: str | None = None, topic: int | None = None) -> dict[str, Any] | None:
        """Return the drawing for the macro parts.figure, or None if there is no such chart."""
        figure, kind = self._figure(name, variable), f"{name}/{variable or ''}"
        if figure is None or (columns := figure.columns(topic or 0)) is None:
            return None
        self._drawn[kind] = name, variable
        own = {field: values for field, values in columns.items() if values != self._shared(name, variable).get(field)}
        labels = subject_labels(self._measures[topic], name) if topic is not None and self._measures else {}
        key = f"{figure.key} {labels.get('remark', '')}".strip()
        return {"title": figure.title, "key": key, "kind": kind, "parts": [{"measure": topic, "columns": own} | labels]}

    def kind(self, name: str, variable: str | None) -> dict[str, Any]:
        """Return the specs and shared columns of one kind of chart, as scripts/charts/specs.js reads them."""
        figure = self._figure(name, variable)
        assert figure is not None
        specs = {layout: figure.holding(ROWS, layout) for layout in ("one", *figure.layouts)}
        return {"title": figure.title, "key": figure.key, "layouts": specs, "columns": self._shared(name, variable)}

    def record(self) -> dict[str, Any]:
        """The settings of all charts, and the kinds that have been drawn so far."""
        kinds = {kind: self.kind(*of) for kind, of in self._drawn.items()}
        return {"kinds": kinds, "config": PAGE_CONFIG, "mostTogether": MOST_TOGETHER}


def drawing_with_kind(figure: Figure, measure: Measure | None = None) -> dict[str, Any] | None:
    """Return what parts.figure takes for a chart that is made for one request, and so brings its own specs."""
    number = measure["topic"] if measure else None
    draw = Drawings(lambda *_: figure, {number: measure} if measure else ())  # type: ignore[arg-type]
    drawing = draw("own", topic=number)
    return drawing and drawing | {"specs": draw.kind("own", None)}
