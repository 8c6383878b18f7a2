"""Scored settings side by side: how they agree, which topics persist, and which number of topics to use."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.settings.persistence import trace_lineages
from topiccheck.checks.settings.recommend import recommend, score
from topiccheck.checks.settings.score import Scored
from topiccheck.checks.topics.agreement import agree
from topiccheck.models.family import Settings
from topiccheck.models.run import Run
from topiccheck.notes import Note

FIRST_COLUMNS = ["model", "topics", "vocabulary", "documents"]
FIRST_FIGURES = ["stability", "stability_holdout", "agreement", "perplexity"]
# Columns keep the places that they had when they were released, so the later ones come last, in this order.
LATER = ["sound_topics", "sound_share", "unreliable_topics", "verdict", "reproducibility", "continuity", "focus"]
LATER += ["score", "coherence", "exclusivity", "reason"]
WORDING = {
    "model": "{}",
    "vocabulary": "{}% of words",
    "documents": "{}% of documents",
    "alpha": "alpha {}",
    "beta": "beta {}",
}


def tabulate(
    asked: Sequence[tuple[dict[str, Any], Settings]], scored: Sequence[Scored]
) -> tuple[pd.DataFrame, pd.DataFrame, str, list[Note]]:
    """A row per setting, a row per setting and topic, the recommendation, and warnings.

    A series is the settings that differ only in the number of topics. The recommendation speaks of the first.
    """
    varied = [name for name in WORDING if len({values[name] for values, _ in asked}) > 1]
    rows, first_of_size = [], dict[int, Scored]()
    for (values, settings), one in zip(asked, scored, strict=True):
        series = ", ".join(WORDING[name].format("default" if values[name] is None else values[name]) for name in varied)
        used = {
            "alpha": settings.alpha,
            "beta": settings.beta,
            "seed": settings.seed,
            "series": series or settings.model,
        }
        agreement = _agreement(first_of_size.setdefault(settings.topics, one), one)
        rows.append(values | one.figures | used | {"agreement": agreement, "recommended": False})
    table = pd.DataFrame(rows).assign(score=score)
    table = table.reindex(columns=list(dict.fromkeys([*FIRST_COLUMNS, *FIRST_FIGURES, *table.columns])))

    sentences, topics = [], []
    for name, members in table.groupby("series", sort=False):
        best, sentence = recommend(members)
        table.loc[members.index, "recommended"] = members["topics"] == best
        sentences.append(
            f"{sentence} This is for: {name}. The table marks the choice for the others."
            if varied and best
            else sentence
        )
        rising = members["topics"].sort_values()
        for row, lineages in zip(
            rising.index, trace_lineages([scored[row].doc_topic for row in rising.index]), strict=True
        ):
            keys = pd.DataFrame({"series": name, "topics": rising[row]}, index=lineages.index)
            topics.append(pd.concat([keys, scored[row].topics, lineages], axis=1))
    return _in_order(table), _in_order(pd.concat(topics, ignore_index=True)), sentences[0], _warnings(table)


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    return table[sorted(table, key=lambda column: LATER.index(column) if column in LATER else -1)]


def _agreement(first: Scored, other: Scored) -> float:
    """de Waal and Barnard's score between two settings' consensus topics, on the documents that both modelled."""
    if first is other:
        return 1.0
    _, left, right = np.intersect1d(first.rows, other.rows, assume_unique=True, return_indices=True)
    if len(left) < 2:
        return np.nan
    return agree(Run(first.doc_topic.take_rows(left)), Run(other.doc_topic.take_rows(right))).score


def _warnings(table: pd.DataFrame) -> list[Note]:
    notes = []
    if unsettled := int(table["converged"].eq(False).sum()):
        text = (
            f"The runs were still improving when they ended, in {unsettled} of {len(table)} settings, so their figures "
            "and the recommendation may change. Raise --iterations."
        )
        notes.append(Note.warning("settings-not-converged", text))
    if table["vocabulary"].nunique() > 1 and table["perplexity"].notna().any():
        text = (
            "Do not compare perplexity across vocabularies: it falls whenever words are removed, whether or not the "
            "model is better. Compare their stability instead."
        )
        notes.append(Note.warning("perplexity-across-vocabularies", text))
    return notes
