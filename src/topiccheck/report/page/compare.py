"""A comparison as a page, and as a notebook cell."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from topiccheck.checks.settings.persistence import PERSISTS
from topiccheck.notes import Note
from topiccheck.report.charts.compare import AXIS_TITLES, KINDS
from topiccheck.report.page.drawings import Drawings
from topiccheck.report.page.lineage import NEW_BELOW, family_rows
from topiccheck.report.page.shell import packed, render_fragment, render_page
from topiccheck.report.prose.compare_methods import comparison_methods
from topiccheck.report.prose.wording import number, percent

# A column's heading and its decimals, or None for a percentage.
FIGURES: dict[str, tuple[str, int | None]] = {
    "sound_topics": ("Sound topics", 0),
    "sound_share": ("Text in them", None),
    "score": ("Score", 2),
    "unreliable_topics": ("Unreliable topics", 0),
    "reproducibility": ("Reproducibility", 2),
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
    draw = Drawings(lambda name, _: KINDS[name][0](table, topics, summary))
    charts = {name: drawing for name in KINDS if (drawing := draw(name))}
    series = dict(list(topics.groupby("series", sort=False)))
    by_setting = topics.groupby(["series", "topics"])
    return render_page(
        "compare.html",
        recommendation=recommendation,
        summary=summary,
        notes=notes,
        charts=charts,
        parcels={"charts": packed(draw.record())},
        models=[
            (setting, by_setting.get_group((setting["series"], setting["topics"])).to_dict("records"))
            for setting in table.to_dict("records")
        ],
        families={
            name: (sorted(own["topics"].unique()), family_rows(own))
            for name, own in series.items()
            if own["topics"].nunique() > 1
        },
        several_series=len(series) > 1,
        new_below=NEW_BELOW,
        persists=PERSISTS,
        methods=comparison_methods(table, summary),
        **_cells(table, summary),
    )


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
            cells[heading] = [percent(value) if decimals is None else number(value, decimals) for value in table[name]]
    return {
        "headings": list(cells),
        "rows": list(
            zip(table["recommended"], table["converged"].eq(False), zip(*cells.values(), strict=True), strict=True)
        ),
    }
