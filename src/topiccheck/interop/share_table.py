"""Reading documents' shares from a matrix, or from a table that may have ids and metadata beside them."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck import limits
from topiccheck.corpus.columns import counted, distinct_names, listing, no_column, plain, questions
from topiccheck.corpus.metadata import repeated, require_distinct
from topiccheck.errors import InputError
from topiccheck.interop.cells import Column, Sheet, numbered
from topiccheck.interop.runs import require_topics, scaled_rows
from topiccheck.interop.types import Documents, Foreign
from topiccheck.models.run import Run
from topiccheck.notes import Note
from topiccheck.options import Options

VALUE_TITLES = ("share", "gamma", "theta", "beta", "probability", "prob", "proportion", "weight", "score", "value")
_ID_TITLES = ("id", "doc_id", "docid", "document_id", "document", "doc", "filename", "file", "path")
_TOLERANCE = 0.03  # by which rounded shares may miss 1


class ShareTable(NamedTuple):
    weights: Any  # [row, topic], as written
    labels: list[str]  # [topic]
    key: Column | None  # the ids
    rest: Sheet  # a row per document, and the columns that are not topics
    notes: list[Note]


def read_matrix(matrix: Any, name: str) -> Foreign:
    weights = as_matrix(matrix, name)
    require_topics(weights.shape[1], name)
    doc_topic, totals = scaled_rows(weights, lambda row: f"{name}, row {row},")
    notes = _scaling_notes(totals, Sheet(name, []))
    return Foreign("document-by-topic matrix", Documents(name, totals == 0), Run(doc_topic), notes=tuple(notes))


def as_matrix(values: Any, name: str) -> Any:
    try:
        matrix = values if sparse.issparse(values) else np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a matrix of numbers, with rows of one length.") from error
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"{name} must be a matrix with rows and columns, but its shape is {matrix.shape}.")
    return matrix


def find_shares(sheet: Sheet, options: Options) -> ShareTable:
    key, topic, value = _id_column(sheet, options), sheet.find("topic"), sheet.find(*VALUE_TITLES)
    topics, notes = _topic_columns(sheet, key, options)
    if key and topic and value and not (len(topics) > 1 and _sum_to_one(topics)):  # a row per document and topic
        weights, rows, labels = pivot(sheet, key, topic, value)
        others = [Column(column.title, column.cells[rows]) for column in sheet.columns if column not in (topic, value)]
        rest = Sheet(sheet.name, others, None if sheet.lines is None else sheet.lines[rows])
        return ShareTable(weights, labels, rest.find(key.title), rest, [])
    if not topics:
        titles = listing([column.title for column in sheet.columns if column.title], 10) or "no header"
        raise InputError(
            f"{sheet.name} is not a model that can be read. As a table, it has {titles}, but no columns of "
            "shares. Give a MALLET state or doc-topics file, a tomotopy model, or a table with a column per topic."
        )
    rest = replace(sheet, columns=[column for column in sheet.columns if column not in topics])
    return ShareTable(sheet.matrix(topics), [column.title for column in topics], key, rest, notes)


def read_shares(sheet: Sheet, options: Options) -> Foreign:
    if len(sheet.columns) > 2 * limits.MAX_TOPICS:  # whatever metadata it has
        require_topics(len(sheet.columns), sheet.name)
    weights, labels, key, sheet, notes = find_shares(sheet, options)
    require_topics(len(labels), sheet.name)
    order = topic_order(labels)
    doc_topic, totals = scaled_rows(weights[:, order], sheet.place)
    notes += _scaling_notes(totals, sheet)
    ids, columns = _ids(key, sheet, notes), _metadata(key, sheet, len(totals))
    documents = Documents(sheet.name, totals == 0, ids, columns=columns, written=None if key else sheet.written)
    labels = [labels[column] for column in order]
    from_zero = [(parts and parts[1:]) for parts in map(numbered, labels)] == [(k, "") for k in range(len(labels))]
    own = None if from_zero or not any(labels) else labels
    return Foreign("document-by-topic table", documents, Run(doc_topic), labels=own, notes=tuple(notes))


def pivot(sheet: Sheet, row: Column, column: Column, value: Column) -> tuple[sparse.csr_array, np.ndarray, list[str]]:
    """A long table as a matrix, with the table's first row for each of its rows, and its columns' labels."""
    (rows, _), (columns, labels) = (pd.factorize(np.array(part.texts(), object)) for part in (row, column))
    if len(again := np.flatnonzero(pd.Series(rows * len(labels) + columns).duplicated())):
        cells = listing([row.cells[again[0]], column.cells[again[0]]])
        raise InputError(f"{sheet.place(again[0])} repeats {cells}. Keep one row for each pair.")
    values = sheet.matrix([value])[:, 0]
    scaled_rows(values[:, None], sheet.place)  # only to name the line of a negative value
    return sparse.csr_array((np.nan_to_num(values), (rows, columns))), np.unique(rows, return_index=True)[1], [*labels]


def topic_order(labels: list[str]) -> list[int]:
    """By number where each has one, since tools sort topic_10 before topic_2."""
    numbers = [parts[1] for parts in map(numbered, labels) if parts]
    return np.argsort(numbers).tolist() if len(set(numbers)) == len(labels) else list(range(len(labels)))


def _id_column(sheet: Sheet, options: Options) -> Column | None:
    if options.id and (column := sheet.find(options.id)):
        return column
    if options.id and options.meta is None and not sheet.find(*_ID_TITLES):
        raise no_column(sheet.name, options.id, [column.title for column in sheet.columns if column.title], "--id")
    if column := sheet.find(*_ID_TITLES):
        return column
    # Row names have no title. Where there are both, as in MALLET's layout, names say more than numbers.
    untitled = [column for column in sheet.columns[:2] if not column.title and not column.is_fractional]
    distinct = [column for column in untitled if not repeated(column.texts())]
    for column in distinct:
        if not column.is_numeric:
            return column
    first = sheet.columns[0]
    beside = any(column.title or column.is_fractional for column in sheet.columns)
    return first if first in untitled and (first in distinct and (beside or _counts_rows(first))) else None


def _counts_rows(column: Column) -> bool:
    return any(np.array_equal(column.numbers, np.arange(len(column.cells)) + first) for first in (0, 1))


def _ids(key: Column | None, sheet: Sheet, notes: list[Note]) -> list[str] | None:
    if key is None or (not key.title and _counts_rows(key)):
        return None
    ids = key.texts()
    if all(re.fullmatch(r"\d+\.0", name) for name in ids):  # whole numbers that passed through floats
        ids = [name.removesuffix(".0") for name in ids]
    require_distinct(ids, sheet.name)
    if plain(key.title) != "id":
        column = f'column "{listing([key.title])}"' if key.title else "row names"
        text = f"Took the {column} of {sheet.name} as the documents' ids: {listing(ids, 3)}."
        doubt = not key.title and key.is_numeric  # perhaps what is left of a data frame's row numbers
        notes.append(Note("warning", f"{text} Check that they are ids.") if doubt else Note("choice", text))
    return ids


def _topic_columns(sheet: Sheet, key: Column | None, options: Options) -> tuple[list[Column], list[Note]]:
    """The first likely set of columns that sums to 1. Failing that, the numbered ones, or those with fractions."""
    asked = set(map(plain, questions(options)))
    free = [column for column in sheet.columns if column is not key and plain(column.title) not in asked]
    series = _numbered_series(free, sheet.name)
    numeric = [column for column in free if column.is_numeric and not (len(sheet) > 2 and _counts_rows(column))]
    small = [column for column in numeric if column.numbers[np.isfinite(column.numbers)].max() <= 1.001]
    fractions = [column for column in numeric if column.is_fractional or not np.nan_to_num(column.numbers).any()]
    fractions = fractions if any(column.is_fractional for column in fractions) else []
    likely = [series, small, [column for column in fractions if column in small], fractions, numeric]
    chosen = next(filter(_sum_to_one, likely), series or fractions or (numeric if len(numeric) > 1 else []))
    left = [column.title or "one without a title" for column in numeric if column not in chosen]
    if chosen is series or not left:
        return chosen, []
    text = (
        f"Took {counted(len(chosen), 'column')} of {sheet.name} as topics, and not {listing(left)}. "
        "If that is wrong, name the topics' columns topic_0, topic_1 and so on."
    )
    return chosen, [Note("choice" if _sum_to_one(chosen) else "warning", text)]


def _numbered_series(columns: list[Column], name: str) -> list[Column]:
    """Columns such as V1, V2 and V3: those named for topics if there are some, else the longest such series."""
    groups = defaultdict(list)
    for column in columns:
        if (parts := numbered(column.title)) and (column.is_numeric or np.isnan(column.numbers).all()):
            groups[parts[0]].append(column)
    ranks = {prefix: (len(group) > 1 and "topic" in prefix, len(group)) for prefix, group in groups.items()}
    prefix = max(ranks, key=ranks.__getitem__, default="")
    series = groups[prefix] if len(groups[prefix]) > 1 or "topic" in prefix else []
    if twice := repeated([column.title for column in series]):
        raise InputError(f"{name} has two columns named {listing(twice)}. Rename or remove one.")
    return series


def _sum_to_one(columns: list[Column]) -> bool:
    """Whether nearly all rows with anything in them sum to 1, or to 100 percent."""
    totals = np.asarray(sum(np.nan_to_num(column.numbers, posinf=0, neginf=0).clip(0, 1e9) for column in columns))
    totals = totals[totals > 0]
    return len(totals) > 0 and any((np.abs(totals / whole - 1) < _TOLERANCE).mean() >= 0.8 for whole in (1, 100))


def _scaling_notes(totals: np.ndarray, sheet: Sheet) -> list[Note]:
    used = totals > 0
    if not used.any():
        raise InputError(f"{sheet.name} has no shares above 0. Give a row of shares for each document.")
    usual = np.median(totals[used])
    whole = 100 if abs(usual / 100 - 1) < _TOLERANCE else 1
    odd = np.flatnonzero(used & (np.abs(totals / whole - 1) >= _TOLERANCE))
    if not len(odd):
        return []
    if len(odd) > used.sum() / 5:
        span = f"{totals[used].min():.3g} to {totals[used].max():.3g}"
        return [Note("warning", f"The rows of {sheet.name} sum to {span}. Each was scaled to sum to 1.")]
    if totals[row := odd[totals[odd].argmax()]] > 1.5 * whole:
        raise InputError(
            f"{sheet.place(row)} sums to {totals[row]:.4g}, and other rows sum to {whole}. "
            "Mend it, or remove it if it is a row of totals."
        )
    others = f", and {counted(len(odd) - 1, 'other row')} of it missed {whole} too" * (len(odd) > 1)
    return [
        Note("warning", f"{sheet.place(odd[0])} sums to {totals[odd[0]]:.3g}{others}. Rows were scaled to sum to 1.")
    ]


def _metadata(key: Column | None, sheet: Sheet, n_rows: int) -> pd.DataFrame:
    ours = ("tokens", "dropped") if sheet.find("tokens") and sheet.find("dropped") else ()
    kept = [
        column
        for column in sheet.columns
        if plain(column.title) not in ("id", *ours)
        and (column.title or (column is not key and not _counts_rows(column)))
    ]
    names = distinct_names([column.title for column in kept], sheet.name, [])
    cells = {name: column.texts() for name, column in zip(names, kept, strict=True)}
    return pd.DataFrame(cells, index=pd.RangeIndex(n_rows), dtype="str")
