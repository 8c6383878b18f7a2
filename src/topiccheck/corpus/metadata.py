"""The --meta table, joined to the documents by their ids, by columns that both have, or else by position."""

import re
from collections.abc import Iterator
from itertools import product
from unicodedata import normalize
from urllib.parse import unquote

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import counted, find_column, listing, plain, questions
from topiccheck.corpus.ids import are_row_numbers, repeated, require_distinct, require_rows_in_order
from topiccheck.corpus.read.tables import read_table, source_name
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options

_EXTENSION = re.compile(r"\.([^\W\d]\w{0,4}|0)$")  # or the .0 of a number that became a float
_ID_NAMES = ("id", "path", "file", "filename", "file name", "file_name", "doc_id", "name", "stem", "document")
_ID_WORD = re.compile(  # as in respondent_id, ResponseId, caseid, pid and serial no
    r"[a-z](?:Id|ID)$|(?i:(?:^|[\W_])(?:(?:[a-z]|case|doc|resp|respondent|response|user|uu)?id|ids|identifier|key|no|nr"
    r"|respondent|participant|serial)(?:$|[\W_]))"
)


def join_meta(
    ids: list[str] | None, columns: pd.DataFrame, options: Options, notes: list[Note]
) -> tuple[list[str] | None, pd.DataFrame]:
    """Add the columns of --meta. Documents without ids take those of the table."""
    if options.meta is None:
        return ids, columns
    name = source_name(options.meta, "The --meta table")
    meta = read_table(options.meta, options, next(iter(questions(options)), options.id or "id"), notes)
    id_column = find_column(meta.columns, options.id or "id")
    shared = [one for one in meta if one != id_column and find_column(columns.columns, one)]
    if ids is not None and (key := id_column or _column_of_ids(meta, ids, name)):
        rows = _rows_by_id(ids, meta[key].tolist(), name, notes)
        meta = meta.reindex(rows, fill_value="").reset_index(drop=True)
        _require_no_shuffle(columns, meta[shared], name, key)
        notes += [] if id_column else [Note.choice("meta-by-ids", f'Joined {name} by the ids in "{key}".')]
    elif pair := _paired_columns(columns, meta):
        rows = _rows_by_columns(columns[pair[:1]], meta[pair[1:]], name, notes)
        meta = meta.drop(columns=[key for key in pair[1:] if key in shared]).reindex(rows, fill_value="")
    elif shared and (len(meta) != len(columns) or _disagreement(columns, meta[shared])):
        ours = columns[[find_column(columns.columns, one) for one in shared]]
        if len(meta) == len(columns):
            _require_a_key(ours, meta[shared], name)
        meta = meta.drop(columns=shared).reindex(_rows_by_columns(ours, meta[shared], name, notes), fill_value="")
    else:
        _require_same_length(meta, len(columns), name, ids is not None)
        _require_no_other_order(ids, columns, meta, name, options)
        text = f"Joined {name} by position, since {'it has' if ids else 'the documents have'} no ids to join by."
        notes.append(Note.choice("meta-by-position", f"{text} Its rows are taken to be in the documents' order."))
        if ids is None and id_column is not None:
            ids = meta[id_column].tolist()
            require_distinct(ids, name)
    meta = meta.reset_index(drop=True)
    added = {}
    for column in meta.columns:
        present = find_column(columns.columns, column)
        if column == id_column and plain(column) == "id":
            continue
        if present is None:
            added[column] = meta[column]
        elif column != id_column and not columns[present].equals(meta[column]):
            added[f"{column}_meta"] = meta[column]
            text = f'The input and {name} differ in the column "{column}". The second is now "{column}_meta".'
            notes.append(Note.choice("meta-differs", text))
    return ids, pd.concat([columns, pd.DataFrame(added, index=columns.index)], axis=1)


def _is_key(cells: pd.Series) -> bool:
    """Whether most rows have a value, and no two the same."""
    given = cells[cells != ""]
    return 2 * len(given) > len(cells) > 1 and given.is_unique


def _is_named_as_ids(column: str) -> bool:
    return plain(column) in _ID_NAMES or bool(_ID_WORD.search(column))


def _column_of_ids(meta: pd.DataFrame, ids: list[str], name: str) -> str | None:
    """The column that holds the documents' ids under another name."""
    forms, fitting = {form for one in ids if one for form in _shorter_forms(one)}, []
    numeric = all(one.isdigit() for one in ids if one)  # then ages or years may match some of them by chance
    for column in sorted(meta.columns, key=lambda column: plain(column) not in _ID_NAMES):
        cells = {cell for cell in meta[column] if 0 < len(cell) < 1000}
        found = sum(not forms.isdisjoint(_shorter_forms(cell)) for cell in cells)
        if found <= min(len(meta), len(ids)) / 2:
            continue
        if plain(column) in _ID_NAMES or not numeric:
            return column
        if _is_key(meta[column]) and (_is_named_as_ids(column) or found >= 0.9 * len(ids)):
            fitting.append(column)
    if not (fitting := [column for column in fitting if _is_named_as_ids(column)] or fitting):
        return None
    first = meta[fitting[0]]
    may_be_ranks = not _is_named_as_ids(fitting[0]) and are_row_numbers(first.tolist()) and first.tolist() != ids
    if may_be_ranks or not all(first.equals(meta[column]) for column in fitting):
        raise InputError(
            f"The documents' ids are numbers, and {name} may have them in {listing(fitting)}. If so, call the right "
            "column id. If its rows are simply in the documents' order, give it a column id with their ids."
        )
    return fitting[0]


def _paired_columns(columns: pd.DataFrame, meta: pd.DataFrame) -> list[str]:
    """A column of the input and one of the table that hold the same ids, whatever their names. Empty if none do."""
    ours, theirs = ([name for name in table if _is_key(table[name])] for table in (columns, meta))
    for pair in sorted(product(ours, theirs), key=lambda pair: -sum(map(_is_named_as_ids, pair))):
        own, other = columns[pair[0]], meta[pair[1]]
        found = own.isin(other).mean()
        if found > 0.5 if all(map(_is_named_as_ids, pair)) else found == 1 and not are_row_numbers(own.tolist()):
            return list(pair)
    return []


def _disagreement(columns: pd.DataFrame, shared: pd.DataFrame) -> dict[str, np.ndarray]:
    """For each column that differs between two tables of one length, the rows in which it does."""
    rows = {}
    for name in shared:
        own, other = (
            cells.map(plain).to_numpy() for cells in (columns[find_column(columns.columns, name)], shared[name])
        )
        if len(differing := np.flatnonzero((own != other) & (own != "") & (other != ""))):
            rows[name] = differing
    return rows


def _require_no_shuffle(columns: pd.DataFrame, shared: pd.DataFrame, name: str, key: str) -> None:
    """Refuse a join that puts a shared column's values at other rows. Its ids are then likely just row numbers."""
    for column, rows in _disagreement(columns, shared).items():
        if len(rows) > max(2, len(shared) / 10) and sorted(shared[column]) == sorted(
            columns[find_column(columns.columns, column)]
        ):
            raise InputError(
                f'Joined by "{key}", {name} has the input\'s values of "{column}" at other documents, so these ids may '
                f'not be the documents\'. Correct them. If they are right, rename its column "{column}".'
            )


def _require_a_key(ours: pd.DataFrame, theirs: pd.DataFrame, name: str) -> None:
    """Refuse tables that disagree row by row, unless the columns that both have identify each row."""
    keys = _keys(theirs)
    if repeated(keys) or not set(_keys(ours)) <= set(keys):
        column, rows = next(iter(_disagreement(ours, theirs).items()))
        raise InputError(
            f'{name} has no ids, and its "{column}" differs from the input\'s in {counted(len(rows), "row")}, '
            f"first in row {rows[0] + 1}. Give both a column id. If the rows are in the same order, rename that column."
        )


def _require_no_other_order(
    ids: list[str] | None, columns: pd.DataFrame, meta: pd.DataFrame, name: str, options: Options
) -> None:
    """Refuse to join by position where ids suggest that the two tables have orders of their own."""
    require_rows_in_order(ids or [], "The input", name)
    ours, theirs = (
        [one for one in table if _is_named_as_ids(one) and _is_key(table[one])] for table in (columns, meta)
    )
    has_texts = find_column(meta.columns, options.text_columns[0])  # then it is the corpus itself
    for column in [] if has_texts else [one for one in theirs if plain(one) != "name"]:
        cells = meta[column].tolist()
        if ids is not None or ours:
            own = ids or columns[ours[0]].tolist()
            raise InputError(
                f'The documents have ids ({listing(own, 3)}), and {name} has others in "{column}" '
                f"({listing(cells, 3)}). Give both the same ids, in a column id. If the rows are in the same order, "
                f'remove "{column}" instead.'
            )
        require_rows_in_order(cells, f'The column "{column}" of {name}', "the input")


def _keys(table: pd.DataFrame) -> list[str]:
    return [", ".join(map(plain, row)) for row in table.to_numpy()]


def _rows_by_columns(columns: pd.DataFrame, keys: pd.DataFrame, name: str, notes: list[Note]) -> np.ndarray:
    """The row of a table of countries or years for each document, or -1. Both hold only the columns to join by."""
    ours, theirs = _keys(columns), _keys(keys)
    by = listing(keys.columns)
    if twice := repeated(theirs):
        raise InputError(
            f"{name} has {counted(len(keys), 'row')} for {counted(len(columns), 'document')}, and no ids to join "
            f"them by. The columns that both have ({by}) do not tell its rows apart, as with {listing(twice, 3)}. "
            "Give it a column of ids, or one row for each value."
        )
    row_of = {key: row for row, key in enumerate(theirs) if key}
    rows = np.array([row_of.get(key, -1) for key in ours])
    lacking = listing(dict.fromkeys(key for key, row in zip(ours, rows, strict=True) if row < 0))
    if (rows < 0).all():
        raise InputError(f"{name} was to be joined by {by}, but has no row for any document, such as {lacking}.")
    notes.append(Note.choice("meta-by-columns", f"Joined {name} by {by}."))
    if lacking:
        text = f"{name} has no row for {counted(int((rows < 0).sum()), 'document')}, whose new cells are empty: "
        notes.append(Note.choice("meta-lacks-rows", f"{text}{lacking}."))
    return rows


def _require_same_length(meta: pd.DataFrame, n_rows: int, name: str, have_ids: bool) -> None:
    if len(meta) != n_rows:
        remedy = "Name its column of ids with --id" if have_ids else "Give it a row for each document, empty ones too"
        raise InputError(
            f"{name} has {counted(len(meta), 'row')} for {counted(n_rows, 'document')}, "
            f"and there are no shared ids to join them by. {remedy}."
        )


def _shorter_forms(name: str) -> Iterator[str]:
    """An id as a path, then with ever fewer of its folders, each with and without its extension."""
    name = unquote(name) if name.startswith("file:") else name
    parts = normalize("NFC", name).replace("\\", "/").removeprefix("./").split("/")
    for first in range(len(parts)):
        path = "/".join(parts[first:])
        yield path
        if extension := _EXTENSION.search(path):
            yield path[: extension.start()]


def _rows_by_id(ids: list[str], keys: list[str], name: str, notes: list[Note]) -> np.ndarray:
    """The row of the table for each document, or -1 for a document whose id is not known."""
    require_distinct(keys, name)
    exact = {key: row for row, key in enumerate(keys) if key}
    rows = np.array([exact.get(document, -1) for document in ids], np.int64)
    if unmatched := [number for number in np.flatnonzero(rows < 0) if ids[number]]:
        whole = {next(_shorter_forms(key)): row for key, row in exact.items()}
        shortened: dict[str, int] = {}
        for key, row in exact.items():
            for form in _shorter_forms(key):
                shortened[form] = row if shortened.get(form, row) == row else -1
        for number in unmatched:
            forms = list(_shorter_forms(ids[number]))
            rows[number] = next((whole[form] for form in forms if form in whole), shortened.get(forms[0], -1))
    unused = [keys[row] or f"row {row + 1}" for row in np.setdiff1d(np.arange(len(keys)), rows)]
    if missing := [ids[number] for number in unmatched if rows[number] < 0]:
        spare = f" Its ids without a document: {listing(unused)}." if unused else ""
        raise InputError(
            f"{name} has no row for {counted(len(missing), 'document')}: {listing(missing, 10)}.{spare} "
            "Add their rows, with empty cells if need be, or name the right column of ids with --id."
        )
    if shared := repeated([keys[row] for row in rows[rows >= 0]]):
        raise InputError(f"In {name}, the ids {listing(shared)} each fit several documents. Write their whole paths.")
    if len(unused) > (rows < 0).sum():
        text = f"{name} has {counted(len(unused), 'row')} with no document: {listing(unused)}."
        notes.append(Note.choice("meta-spare-rows", text))
    return rows
