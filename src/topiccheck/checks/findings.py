"""What the checks found, as the store keeps it and the report shows it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.notes import Note


@dataclass(frozen=True, init=False)
class Findings:
    """Each table is also an attribute. In a table, `variable` names the --time column or a --by column."""

    tables: dict[str, pd.DataFrame]
    arrays: dict[str, np.ndarray]
    summary: dict[str, Any]  # what summary.json holds, apart from the notes
    notes: tuple[Note, ...]

    def __init__(
        self,
        tables: Mapping[str, pd.DataFrame] | None = None,
        arrays: Mapping[str, np.ndarray] | None = None,
        summary: Mapping[str, Any] | None = None,
        notes: tuple[Note, ...] = (),
        **named: pd.DataFrame,
    ) -> None:
        vars(self).update(tables={**(tables or {}), **named}, arrays=dict(arrays or {}))
        vars(self).update(summary=dict(summary or {}), notes=notes)

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in vars(self).get("tables", ()):
            raise AttributeError(name)
        return self.tables[name]


@dataclass(frozen=True)
class CheckAnswer:
    """One check's findings, kept for as long as its inputs stay the same."""

    key: str  # the fingerprint of those inputs
    findings: Findings
    inner: dict[str, "CheckAnswer"]  # the answers of the checks that it ran on other sets


def merge(*parts: Findings) -> Findings:
    """Several findings as one. Their `topics` and `themes` tables stand side by side, and other tables end to end."""
    tables = {}
    for name in dict.fromkeys(name for part in parts for name in part.tables):
        given = [part.tables[name] for part in parts if name in part.tables]
        filled = [table for table in given if len(table)] or given[:1]
        tables[name] = (_beside if name in ("topics", "themes") else _below)(filled) if filled[1:] else filled[0]
    arrays = {name: array for part in parts for name, array in part.arrays.items()}
    summary = reduce(_update, (part.summary for part in parts), dict[str, Any]())
    return Findings(tables, arrays, summary, tuple(dict.fromkeys(note for part in parts for note in part.notes)))


def _beside(tables: list[pd.DataFrame]) -> pd.DataFrame:
    key = "topic" if "topic" in tables[0] else "theme"
    keys = tables[0][[key]]
    # The rows mostly stand in the same order, and then a join would be slow.
    aligned = (
        table.reset_index(drop=True) if np.array_equal(keys[key], table[key]) else keys.merge(table, "left", key)
        for table in tables
    )
    joined = pd.concat(aligned, axis=1)
    again = joined.columns.duplicated()
    if twice := [column for column in joined.columns[again] if column != key]:
        raise ValueError(f"Two checks give {key}s the column {twice[0]}.")
    return joined.loc[:, ~again]


def _below(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True)


def _update(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    nested = {key: {**old[key], **value} for key, value in new.items() if isinstance(value, dict) and key in old}
    return old | new | nested
