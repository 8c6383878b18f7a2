"""The charts of a page. Each kind's specs are stored once, whatever the number of topics."""

from collections.abc import Callable
from typing import Any

from topiccheck.report.charts.figure import MOST_TOGETHER, ROWS, Figure
from topiccheck.report.charts.look import PAGE_CONFIG


class Drawings:
    """Templates call it for a chart. It builds only those that they ask for.

    A kind keeps the columns of its first drawing. Later ones hold only those that differ, so not the dates again.
    """

    def __init__(self, build: Callable[[str, str | None], Figure | None]) -> None:
        self._build = build
        self._figures: dict[str, Figure | None] = {}
        self.kinds: dict[str, dict[str, Any]] = {}

    def __call__(self, name: str, variable: str | None = None, topic: int | None = None) -> dict[str, Any] | None:
        """What parts.figure takes, or None where there is no such chart."""
        kind = f"{name}/{variable}"
        if kind not in self._figures:
            self._figures[kind] = self._build(name, variable)
        figure = self._figures[kind]
        if figure is None or (columns := figure.columns(topic or 0)) is None:
            return None
        if kind not in self.kinds:
            specs = {
                layout: figure.holding(ROWS, layout).to_dict(validate=False) for layout in ("one", *figure.layouts)
            }
            self.kinds[kind] = {"title": figure.title, "key": figure.key, "layouts": specs, "columns": columns}
        own = {field: values for field, values in columns.items() if values != self.kinds[kind]["columns"][field]}
        return {"title": figure.title, "key": figure.key, "kind": kind, "parts": [{"subject": topic, "columns": own}]}

    def record(self) -> dict[str, Any]:
        """For scripts/charts.js, once every chart has been asked for."""
        return {"kinds": self.kinds, "config": PAGE_CONFIG, "mostTogether": MOST_TOGETHER}
