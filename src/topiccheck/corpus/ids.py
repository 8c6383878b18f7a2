"""The documents' ids."""

from collections import Counter
from collections.abc import Collection, Sequence

import pandas as pd

from topiccheck.corpus.columns import counted, find_column, listing, no_column
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options


def repeated(ids: Sequence[str]) -> list[str]:
    return [name for name, times in Counter(ids).items() if times > 1 and name]


def require_distinct(ids: Sequence[str], place: str) -> None:
    if twice := repeated(ids):
        raise InputError(
            f"{place} has {counted(len(twice), 'id')} on more than one row: {listing(twice, 10)}. "
            "Give each row its own id, or name another column with --id."
        )


def take_ids(
    table: pd.DataFrame,
    origins: list[str],
    fingerprints: list[int],
    references: bool,
    options: Options,
    notes: list[Note],
) -> list[str] | None:
    """The documents' ids, if they have any. A column named id leaves the table."""
    column = find_column(table.columns, options.id or "id")
    if column is None and options.id and options.meta is not None:  # --id names the column of --meta
        column = find_column(table.columns, "id")
    elif column is None and options.id:
        raise no_column("The input", options.id, [*options.text_columns, *table.columns], "--id")
    elif not options.id and "ID" in table and len({"PT", "TI", "SO", "DE", "PY", "UT"} & set(table)) >= 3:
        column = find_column(table.columns, "UT")  # Web of Science keeps keywords under ID
    if column is None:
        return None
    if references and not options.id and repeated(table[column].tolist()):
        return None  # searches overlap, and databases number their records alike
    ids = (table.pop(column) if find_column([column], "id") else table[column]).tolist()
    twice, place = repeated(ids), origins[0] if len(set(origins)) == 1 and origins[0] != "input 1" else "The input"
    if "sheet" in table and repeated([name and f"{origin}:{name}" for name, origin in zip(ids, origins, strict=True)]):
        files = [f"{origin}:" for origin in origins] if len(set(origins)) > 1 else ""
        origins = (files + table["sheet"]).tolist()  # a workbook's sheets may each count from 1, as files do
    named = [(name, origin, text) for name, origin, text in zip(ids, origins, fingerprints, strict=True) if name]
    # Files that each count from 1 are told apart. One document in two files is a mistake, unless copies are to go.
    apart = options.drop_copies or len({row[::2] for row in named}) == len(named)
    if twice and apart and len({row[:2] for row in named}) == len(named):
        text = f"Several files or sheets use the same ids ({listing(twice)}), so each id now begins with their name."
        notes.append(Note.choice("ids-prefixed", text))
        return [name and f"{origin}:{name}" for name, origin in zip(ids, origins, strict=True)]
    require_distinct(ids, place)
    return ids if named else None


def overlap(table: pd.DataFrame, origins: list[str], fingerprints: list[int], options: Options) -> list[str]:
    """Return a key for each record if the inputs are overlapping downloads, where repeated ids repeat their texts."""
    column = find_column(table.columns, options.id or "id")
    if column is None or len(set(origins)) == 1:
        return []
    ids = table[column].tolist()
    keys = [name and str(hash((name, text))) for name, text in zip(ids, fingerprints, strict=True)]
    return keys if len(repeated(keys)) > 0.9 * len(repeated(ids)) else []


def filled(ids: Sequence[str] | None, n_rows: int) -> list[str]:
    """Ids, with the row number (from 1) where there is none."""
    if ids is None:
        return [str(row) for row in range(1, n_rows + 1)]
    return [name or f"row {row}" for row, name in enumerate(ids, 1)]


def are_row_numbers(values: Collection[str]) -> bool:
    """Whether these are the row numbers in any order, as ranks are too."""
    return any(set(values) == set(map(str, range(first, first + len(values)))) for first in (0, 1))


def is_shuffled(ids: list[str]) -> bool:
    """Whether ids are the row numbers in another order."""
    return are_row_numbers(ids) and ids != sorted(ids, key=int)


def require_rows_in_order(ids: list[str], name: str, other: str) -> None:
    """Refuse to join by position a table that numbers its rows in another order, where the other has no ids."""
    if is_shuffled(ids):
        raise InputError(
            f"{name} has row numbers in another order ({listing(ids)}), and {other} has no ids, so its rows could "
            "follow either order. Give both a column id, or sort the rows by those numbers if that makes them match."
        )
