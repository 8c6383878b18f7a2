"""Everything that the checks found, as the store keeps it and the report shows it."""

from dataclasses import dataclass, field, fields
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.notes import Note


def _table(columns: str) -> Any:
    return field(default_factory=lambda: pd.DataFrame(columns=columns.split()))


@dataclass(frozen=True)
class Findings:
    """A table is empty, with its columns, where the input could not support its check.

    `variable` names the --time column or a --by column, and `period` is one of its labels.
    """

    # Always: topic name words share stability stability_level verdict reason fate coherence exclusivity.
    # With --time: drift (the level) excess moves shape_agreement handover (the partners' numbers).
    # With --holdout: stability_holdout. With --label: label label_correlation.
    topics: pd.DataFrame = _table("topic name words share stability stability_level verdict reason fate")
    topic_words: pd.DataFrame = _table("topic word probability")
    # excess = era_mi - era_mi_perm_mean
    drift: pd.DataFrame = _table(
        "variable topic tokens mi mi_rep_mean mi_rep_sd mi_p q q_rep_mean q_rep_sd q_p "
        "excess p_value fdr level units era_mi era_mi_perm_mean era_mi_perm_sd"
    )
    drift_words: pd.DataFrame = _table("variable topic word mi excess peak")
    # A topic's top words in each of its eras, or in each of its largest groups.
    eras: pd.DataFrame = _table("variable topic era first last tokens words")
    trends: pd.DataFrame = _table("variable topic period documents share low high units")
    group_trends: pd.DataFrame = _table("variable by group topic period documents share low high units")
    movement: pd.DataFrame = _table("variable topic mi excess p_value fdr moves shape_agreement")
    handovers: pd.DataFrame = _table("variable early_topic late_topic overlap turn shared_words")
    handover_trends: pd.DataFrame = _table("variable early_topic late_topic period documents share low high units")
    # Mimno and Blei's Figure 1. level is "words" or "topics", and statistic is "mi" or "q".
    corpus_change: pd.DataFrame = _table("variable level statistic observed rep_mean rep_sd")
    # A row per period of each variable. position, step and outlying are those of corpus.types.Variable.
    periods: pd.DataFrame = _table("variable period documents position step outlying")
    excerpts: pd.DataFrame = _table("topic id period share text")
    traces: pd.DataFrame = _table("run sweep log_likelihood")
    # "correlation": [topic, topic], two runs' document correlations, both in the reported topics' order.
    # "run_trends/VARIABLE": [run, topic, period], each run's own trend, NaN where it has no match.
    # "mi_rep/VARIABLE", "q_rep/VARIABLE", "era_mi_perm/VARIABLE": [topic, draw], up to 100 reference values.
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    # What summary.json holds, apart from the notes.
    summary: dict[str, Any] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()


def merge(*parts: Findings) -> Findings:
    """Several checks' findings as one. Their `topics` tables stand side by side, and other tables end to end."""
    merged: dict[str, Any] = {"notes": tuple(note for part in parts for note in part.notes)}
    for name in (entry.name for entry in fields(Findings) if entry.name not in merged):
        values = [getattr(part, name) for part in parts if len(getattr(part, name))]
        if name in ("arrays", "summary"):
            merged[name] = reduce(_update, values, dict[str, Any]())
        elif name == "topics" and values:
            merged[name] = reduce(lambda left, right: left.merge(right, on="topic", how="left"), values)
        elif values:
            merged[name] = pd.concat(values, ignore_index=True)
    return Findings(**merged)


def _update(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    nested = {key: {**old[key], **value} for key, value in new.items() if isinstance(value, dict) and key in old}
    return old | new | nested
