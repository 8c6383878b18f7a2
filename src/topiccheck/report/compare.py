"""A comparison as a page, and as a notebook cell."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from topiccheck.checks.settings.recommend import MARGIN
from topiccheck.notes import Note
from topiccheck.report.compare_charts import AXIS_TITLES, KINDS
from topiccheck.report.shell import render_fragment, render_page
from topiccheck.report.wording import number

# A column's heading and its decimals.
FIGURES = {
    "stability": ("Stability", 2),
    "stability_holdout": ("Held-out stability", 2),
    "stable_topics": ("Stable topics", 0),
    "perplexity": ("Perplexity", 1),
    "agreement": ("Agreement", 2),
    "label_correlation": ("Label correlation", 2),
    "label_accuracy": ("Label accuracy", 2),
}


def render_comparison(
    recommendation: str, table: pd.DataFrame, topics: pd.DataFrame, summary: dict[str, Any], notes: Sequence[Note]
) -> str:
    charts = {}
    for name, (build, _) in KINDS.items():
        if figure := build(table, topics, summary):
            spec = figure.filled(figure.columns(0) or {}, "").to_dict(validate=False)
            charts[name] = {"drawing": {"title": figure.title, "spec": spec}, "key": figure.key}
    context = {"recommendation": recommendation, "summary": summary, "notes": notes, "margin": MARGIN}
    return render_page("compare.html", charts=charts, **context, **_cells(table, summary))


def render_comparison_summary(
    recommendation: str, table: pd.DataFrame, summary: dict[str, Any], notes: Sequence[Note]
) -> str:
    return render_fragment("compare_answer.html", recommendation=recommendation, notes=notes, **_cells(table, summary))


def _cells(table: pd.DataFrame, summary: dict[str, Any]) -> dict[str, Any]:
    """The settings that vary and the figures that are known, as text."""
    varied = [name for name in AXIS_TITLES if name == "topics" or len(summary["options"][name]) > 1]
    cells = {
        AXIS_TITLES[name]: [value if isinstance(value, str) else f"{value:g}" for value in table[name]]
        for name in varied
    }
    figures = {name: shown for name, shown in FIGURES.items() if name != "agreement" or table["series"].nunique() > 1}
    for name in summary["variables"]:
        figures[f"drifting_topics_{name}"] = f"Topics that vary with {name}", 0
        figures[f"excess_{name}"] = f"Median excess by {name}", 3
    for name, (heading, decimals) in figures.items():
        if name in table and table[name].notna().any():
            cells[heading] = [number(value, decimals) for value in table[name]]
    return {
        "headings": list(cells),
        "rows": list(zip(table["recommended"], zip(*cells.values(), strict=True), strict=True)),
    }
