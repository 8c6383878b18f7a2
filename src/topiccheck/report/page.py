"""report.html: the overview as HTML, each kind of chart once, and each topic's own page packed until it is opened."""

import base64
import zlib
from collections.abc import Iterator
from typing import Any

import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.report import sparklines
from topiccheck.report.answer import Answer, build_answer
from topiccheck.report.charts import KINDS
from topiccheck.report.figure import Figure, title_lines
from topiccheck.report.methods import methods_paragraph, references
from topiccheck.report.shell import render_fragment, render_page
from topiccheck.report.subjects import drift_variables, of_variable, time_variable, variables

_TOPIC_TABLES = ("drift", "movement", "eras", "excerpts")


class _Drawings:
    """The charts that templates ask for. Each kind is built and stored once, whatever the number of topics.

    A kind keeps the columns of its first drawing. Later ones hold only those that differ, so not the dates again.
    """

    def __init__(self, findings: Findings, answer: Answer) -> None:
        self._findings, self._answer = findings, answer
        self._figures: dict[str, Figure | None] = {}
        self.kinds: dict[str, dict[str, Any]] = {}

    def __call__(self, name: str, variable: str | None = None, topic: int = 0) -> dict[str, Any] | None:
        """What parts.figure takes, or None where there is no such chart."""
        kind = f"{name}/{variable}"
        if kind not in self._figures:
            self._figures[kind] = KINDS[name].build(self._findings, variable)
        figure = self._figures[kind]
        if figure is None or (columns := figure.columns(topic)) is None:
            return None
        if kind not in self.kinds:
            self.kinds[kind] = {"spec": figure.unfilled().to_dict(validate=False), "columns": columns}
        own = {field: values for field, values in columns.items() if values != self.kinds[kind]["columns"][field]}
        subject = title_lines(self._answer.topics[topic]["caption"]) if KINDS[name].of_topic else []
        return {"title": figure.title, "key": figure.key, "subject": subject, "kind": kind, "columns": own}


def render_report(findings: Findings) -> str:
    answer, time = build_answer(findings), time_variable(findings)
    drawings = _Drawings(findings, answer)
    context = {
        "answer": answer,
        "summary": findings.summary,
        "options": findings.summary["options"],
        "time": time,
        "patchy": time is not None and _is_patchy(findings, time),
        "variables": variables(findings),
        "handovers": findings.handovers.to_dict("records"),
        "draw": drawings,
    }
    return render_page(
        "report.html",
        **context,
        notes=findings.notes,
        levels={name: _levels(findings, name) for name in drift_variables(findings)},
        sparklines=sparklines.sparklines(findings),
        sparkline_size=(sparklines.WIDTH, sparklines.HEIGHT),
        methods=methods_paragraph(findings),
        references=references(findings),
        topic_pages=[_packed(page) for page in _topic_pages(findings, context)],
    )


def _is_patchy(findings: Findings, time: str) -> bool:
    """Whether fewer than half of the calendar's periods have a band, in the average topic."""
    periods = of_variable(findings.periods, time)
    steps = periods.loc[~periods["outlying"].astype(bool), "step"]
    banded = of_variable(findings.trends, time)["low"].count() / len(findings.topics)
    return len(steps) > 3 and banded < (steps.max() - steps.min() + 1) / 2


def _levels(findings: Findings, variable: str) -> dict[int, dict[str, Any]]:
    return of_variable(findings.drift, variable).set_index("topic")[["level", "excess"]].to_dict("index")


def _topic_pages(findings: Findings, context: dict[str, Any]) -> Iterator[str]:
    tables = {name: _records_by_topic(getattr(findings, name)) for name in _TOPIC_TABLES}
    for row in context["answer"].topics:
        own = {name: records.get(row["topic"], []) for name, records in tables.items()}
        yield render_fragment("topic.html", row=row, **own, **context)


def _records_by_topic(table: pd.DataFrame) -> dict[int, list[dict[str, Any]]]:
    records: dict[int, list[dict[str, Any]]] = {}
    for record in table.to_dict("records"):
        records.setdefault(record["topic"], []).append(record)
    return records


def _packed(html: str) -> str:
    return base64.b64encode(zlib.compress(html.encode(errors="replace"))).decode()
