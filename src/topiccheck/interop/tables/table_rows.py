"""What a model's table says about its documents beside their topics: ids and metadata."""

import re

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import distinct_names, listing, no_column, plain
from topiccheck.corpus.ids import repeated, require_distinct
from topiccheck.interop.tables.cells import ModelTable, TableColumn
from topiccheck.notes import Note
from topiccheck.options import Options

_ID_TITLES = ("id", "doc_id", "docid", "document_id", "document_no", "document", "doc", "filename", "file", "path")


def id_column(table: ModelTable, options: Options) -> TableColumn | None:
    if options.id and (column := table.find(options.id)):
        return column
    if options.id and options.meta is None and not table.find(*_ID_TITLES):
        raise no_column(table.name, options.id, [column.title for column in table.columns if column.title], "--id")
    if column := table.find(*_ID_TITLES):
        return column
    # Row names have no title. Where there are both, as in MALLET's layout, names say more than numbers.
    untitled = [column for column in table.columns[:2] if not column.title and not column.is_fractional]
    distinct = [column for column in untitled if not repeated(column.texts())]
    for column in distinct:
        if not column.is_numeric:
            return column
    first = table.columns[0]
    beside = any(column.title or column.is_fractional for column in table.columns)
    # A single column is all that stood beside the labels. Out of order, its numbers must not be lost.
    reordered = len(table.columns) == 1 and (first.numbers[1:] < first.numbers[:-1]).any()
    return first if first in distinct and (beside or reordered or counts_rows(first)) else None


def counts_rows(column: TableColumn) -> bool:
    return any(np.array_equal(column.numbers, np.arange(len(column.cells)) + first) for first in (0, 1))


def read_ids(key: TableColumn | None, table: ModelTable, notes: list[Note]) -> list[str] | None:
    if key is None or (plain(key.title) in ("", "document_no") and counts_rows(key)):
        return None
    ids = key.texts()
    if all(re.fullmatch(r"\d+\.0", name) for name in ids):  # whole numbers that passed through floats
        ids = [name.removesuffix(".0") for name in ids]
    require_distinct(ids, table.name)
    if plain(key.title) != "id":
        column = f'column "{listing([key.title])}"' if key.title else "row names"
        text = f"Took the {column} of {table.name} as the documents' ids: {listing(ids, 3)}."
        doubt = not key.title and key.is_numeric  # perhaps what is left of a data frame's row numbers
        notes.append(
            Note.warning("ids-doubtful", f"{text} Check that they are ids.")
            if doubt
            else Note.choice("ids-taken", text)
        )
    return ids


def is_ours(table: ModelTable) -> bool:
    """Whether this is a result's documents.csv."""
    return bool(table.find("tokens") and table.find("dropped"))


def read_metadata(key: TableColumn | None, table: ModelTable, n_rows: int) -> pd.DataFrame:
    ours = ("tokens", "dropped", "main_topic") if is_ours(table) else ()
    kept = [
        column
        for column in table.columns
        if plain(column.title) not in ("id", *ours)
        and (column.title or (column is not key and not counts_rows(column)))
    ]
    names = distinct_names([column.title for column in kept], table.name, [])
    cells = {name: column.texts() for name, column in zip(names, kept, strict=True)}
    return pd.DataFrame(cells, index=pd.RangeIndex(n_rows), dtype="str")
