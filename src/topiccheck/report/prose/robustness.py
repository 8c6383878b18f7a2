"""Which of a saved result's findings hold in other fits, in words."""

from typing import Any

import pandas as pd

from topiccheck.checks.measures import topics_and_themes
from topiccheck.checks.settings.conclusions import CONCLUSIONS, CURVE, RULE
from topiccheck.checks.settings.follow import MATCHING
from topiccheck.corpus.columns import counted
from topiccheck.report.charts.robustness import Refits
from topiccheck.report.prose.references import Methods, section
from topiccheck.report.prose.wording import listed, points


def findings_shown(fits: Refits) -> list[dict[str, Any]]:
    """The clear findings of the saved result, each with its measure's `caption` and what it `says`."""
    every = topics_and_themes(fits.saved)
    rows = fits.conclusions[fits.conclusions["conclusion"].isin(CONCLUSIONS)].to_dict("records")
    return [
        row | {key: every[row["topic"]][key] for key in ("caption", "link", "verdict")} | {"says": _says(row)}
        for row in rows
    ]


def _says(row: dict[str, Any]) -> str:
    if row["finding"] == CURVE and row["direction"] not in ("rises", "falls"):
        return f"its share {row['direction']}"
    what = f"its share {row['direction']}" if row["finding"] == CURVE else row["finding"]
    others = (
        f" ({points(row['lowest'])} to {points(row['highest'])} over the fits)"
        if row["lowest"] < row["highest"]
        else ""
    )
    return f"{what}: {points(row['estimate'])} points{others}"


def answer(fits: Refits) -> str:
    others = f"{counted(len(fits.names) - 1, 'other fit')} ({'; '.join(fits.names[1:])})"
    if not (rows := findings_shown(fits)):
        return f"The saved result has no clear change over time and no clear effect to follow through {others}."
    return f"Of {counted(len(rows), 'clear finding')} followed through {others}: {_tally(rows)}."


def _tally(rows: list[dict[str, Any]]) -> str:
    conclusions = [row["conclusion"] for row in rows]
    return listed(f"{conclusions.count(word):,} {word}" for word in CONCLUSIONS)


def robustness_methods(table: pd.DataFrame, fits: Refits, summary: dict[str, Any]) -> Methods:
    options, rows = summary["options"], findings_shown(fits)
    sentences = [
        f"To test robustness, we fitted the texts again with topiccheck {summary['versions']['topiccheck']}, changing "
        f"one setting at a time: {'; '.join(fits.names[1:])}. Each fit was the consensus of "
        f"{counted(options['runs'], 'run')} from a new seed. We followed each of the original "
        f"{counted(table['topics'].iloc[0], 'topic')}, and any theme, to the topic or sum of topics whose shares "
        "correlated best with it, and estimated its curve and effects as before.",
        f"Of the {counted(len(rows), 'finding')} with a false discovery rate of at most {options['fdr_threshold']:g} "
        f"in the original fit, this rated {_tally(rows)}.",
    ]
    if unsettled := int(table["converged"].eq(False).sum()):
        sentences.append(
            f"In {unsettled} of the {len(table)} fits, the log-likelihood was still rising when the runs ended."
        )
    return Methods(summary["versions"]["topiccheck"], " ".join(sentences), [section("Robustness", MATCHING, RULE)])
