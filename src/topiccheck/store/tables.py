"""The tables and the summary as users get them, in Python and on disk."""

import math
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.catalogue import TABLES, view
from topiccheck.checks.findings import Findings
from topiccheck.corpus.copies import counted_as
from topiccheck.corpus.types import Corpus
from topiccheck.models.distributions import Distributions

_NAME_COLUMNS = {"topic": "name", "early_topic": "early_name", "late_topic": "late_name"}


def public_tables(findings: Findings) -> dict[str, pd.DataFrame]:
    """The tables that get a file, by its stem."""
    views = {name: view(findings, name) for name, table in TABLES.items() if table.file != "never"}
    wanted = (name for name, rows in views.items() if len(rows) or TABLES[name].file == "always")
    return {name: _declared_first(with_names(views[name], findings), name) for name in wanted}


def public_table(findings: Findings, name: str) -> pd.DataFrame:
    """A copy, with its declared columns first, and the user's names for its topics."""
    return _declared_first(with_names(view(findings, name), findings), name)


def _declared_first(table: pd.DataFrame, name: str) -> pd.DataFrame:
    return table.reindex(columns=list(dict.fromkeys([*TABLES[name].columns.split(), *table.columns])))


def with_names(table: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    table, names = table.reset_index(drop=True).copy(), topic_names(findings)
    for topic, column in _NAME_COLUMNS.items():
        if names and topic in table:
            table[column] = pd.Series(["" if pd.isna(at) else names[at] for at in table[topic]], dtype="str")
    return table


def topic_names(findings: Findings) -> list[str]:
    """[topic]: the user's name for it, or "". An empty list where no topic has one."""
    names = findings.topics[["topic", "name"]].sort_values("topic")["name"].fillna("").tolist()
    return names if any(names) else []


def summary_record(findings: Findings) -> dict[str, Any]:
    """What summary.json holds. A figure that is unknown is None."""
    return _strict({**findings.summary, "notes": [note.record() for note in findings.notes]})


def documents_frame(
    corpus: Corpus, doc_topic: Distributions, holdout_shares: Distributions | None = None
) -> pd.DataFrame:
    """A row per input row: id, tokens, dropped, the input's other columns, and every topic's share."""
    columns = share_columns(doc_topic)
    shares = np.full((len(corpus.table), len(columns)), np.nan)
    for rows, part in share_sources(corpus, doc_topic, holdout_shares):
        for block, values in part.blocks():
            shares[rows[block]] = values
    return pd.concat(
        [described_rows(corpus, doc_topic, holdout_shares), pd.DataFrame(shares, columns=columns, copy=False)], axis=1
    )


def share_columns(doc_topic: Distributions) -> list[str]:
    return [f"topic_{topic}" for topic in range(doc_topic.shape[1])]


def share_sources(
    corpus: Corpus, doc_topic: Distributions, holdout_shares: Distributions | None
) -> list[tuple[np.ndarray, Distributions]]:
    """The rising row numbers and the shares of the modelled documents, of the held-out ones, and of their copies."""
    sources = [(corpus.rows, doc_topic)]
    if corpus.holdout_rows is not None and holdout_shares is not None:
        sources.append((corpus.holdout_rows, holdout_shares))
    original = counted_as(corpus.table)
    copies = np.flatnonzero(original != np.arange(len(original)))
    for rows, shares in sources.copy():
        if len(own := copies[np.isin(original[copies], rows)]):
            sources.append((own, shares.take_rows(np.searchsorted(rows, original[own]))))
    return sources


def described_rows(corpus: Corpus, doc_topic: Distributions, holdout_shares: Distributions | None) -> pd.DataFrame:
    """The columns before the shares."""
    table = corpus.table.reset_index(drop=True)
    if corpus.holdout_rows is not None:
        table["holdout"] = table.index.isin(corpus.holdout_rows)
    main = np.full(len(table), -1)
    for rows, part in share_sources(corpus, doc_topic, holdout_shares):
        main[rows] = part.largest()
    if "main_topic" not in table:  # an input's own column keeps its name
        table["main_topic"] = pd.Series(main, dtype="Int64").mask(main < 0)
    return table


def _strict(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
