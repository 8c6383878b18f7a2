"""The tables and the summary as users get them, in Python and on disk."""

import dataclasses
import math
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.corpus.types import Corpus
from topiccheck.models.shares import Shares

# Outside scripts rely on these columns and their order. Whatever else a table has follows them.
FIXED_COLUMNS = {
    "topics": "topic words share stability verdict reason",
    "topic_words": "topic word probability",
    "drift": "variable topic tokens mi mi_rep_mean mi_rep_sd mi_p q q_rep_mean q_rep_sd q_p excess p_value fdr level",
    "drift_words": "variable topic word mi excess peak",
    "trends": "variable topic period documents share low high",
    "group_trends": "variable by group topic period documents share low high",
    "handovers": "variable early_topic late_topic overlap turn shared_words",
    "movement": "variable topic mi excess p_value fdr moves shape_agreement",
}
ONLY_WITH_ROWS = ("group_trends", "handovers", "movement")
_NAME_COLUMNS = {"topic": "name", "early_topic": "early_name", "late_topic": "late_name"}


def public_tables(findings: Findings) -> dict[str, pd.DataFrame]:
    """Each table but the documents', by the stem of its file."""
    names = topic_names(findings)
    tables = {}
    for stem, fixed in FIXED_COLUMNS.items():
        table = getattr(findings, stem).reset_index(drop=True)
        if table.empty and stem in ONLY_WITH_ROWS:
            continue
        for topic, name in _NAME_COLUMNS.items():
            if names and topic in table:
                table[name] = pd.Series([names[number] for number in table[topic]], dtype="str")
        tables[stem] = table.reindex(columns=list(dict.fromkeys([*fixed.split(), *table.columns])))
    return tables


def topic_names(findings: Findings) -> list[str]:
    """[topic]: the user's name for it, or "". An empty list where no topic has one."""
    names = findings.topics.sort_values("topic")["name"].fillna("").tolist()
    return names if any(names) else []


def summary_record(findings: Findings) -> dict[str, Any]:
    """What summary.json holds. A figure that is unknown is None."""
    return _strict({**findings.summary, "notes": [dataclasses.asdict(note) for note in findings.notes]})


def documents_frame(corpus: Corpus, doc_topic: Shares, holdout_shares: Shares | None = None) -> pd.DataFrame:
    """A row per input row: id, tokens, dropped, the input's other columns, and every topic's share."""
    columns = share_columns(doc_topic)
    shares = np.full((len(corpus.table), len(columns)), np.nan)
    for rows, part in share_sources(corpus, doc_topic, holdout_shares):
        for block, values in part.blocks():
            shares[rows[block]] = values
    return pd.concat([described_rows(corpus), pd.DataFrame(shares, columns=columns, copy=False)], axis=1)


def share_columns(doc_topic: Shares) -> list[str]:
    return [f"topic_{topic}" for topic in range(doc_topic.shape[1])]


def share_sources(corpus: Corpus, doc_topic: Shares, holdout_shares: Shares | None) -> list[tuple[np.ndarray, Shares]]:
    """The rising row numbers and the shares of the modelled documents, then of the held-out ones."""
    if corpus.holdout_rows is None or holdout_shares is None:
        return [(corpus.rows, doc_topic)]
    return [(corpus.rows, doc_topic), (corpus.holdout_rows, holdout_shares)]


def described_rows(corpus: Corpus) -> pd.DataFrame:
    """The columns before the shares."""
    table = corpus.table.reset_index(drop=True)
    if corpus.holdout_rows is not None:
        table["holdout"] = table.index.isin(corpus.holdout_rows)
    return table


def _strict(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
