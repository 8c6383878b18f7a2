"""Document ids, and the --meta table joined to them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from unicodedata import normalize
from urllib.parse import unquote

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import counted, find_column, listing, no_column, plain, questions
from topiccheck.corpus.read.tables import read_table, source_name
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options

_EXTENSION = re.compile(r"\.([^\W\d]\w{0,4}|0)$")  # or the .0 of a number that became a float
_ID_NAMES = ("id", "path", "file", "filename", "file name", "file_name", "doc_id", "name", "stem", "document")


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
    twice = repeated(ids)
    named = [(name, origin, text) for name, origin, text in zip(ids, origins, fingerprints, strict=True) if name]
    # Files that each count from 1 are told apart. One document in two files is a mistake, unless copies are to go.
    apart = options.drop_copies or len({row[::2] for row in named}) == len(named)
    if twice and apart and len({row[:2] for row in named}) == len(named):
        text = f"Several inputs use the same ids ({listing(twice)}), so each id now begins with its input's name."
        notes.append(Note.choice("ids-prefixed", text))
        return [name and f"{origin}:{name}" for name, origin in zip(ids, origins, strict=True)]
    require_distinct(ids, origins[0] if len(set(origins)) == 1 and origins[0] != "input 1" else "The input")
    return ids if named else None


def overlap(table: pd.DataFrame, origins: list[str], fingerprints: list[int], options: Options) -> list[str]:
    """For downloads that overlap, a key that a record has in each. There, an id mostly comes with the same text."""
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


def join_meta(
    ids: list[str] | None, columns: pd.DataFrame, options: Options, notes: list[Note]
) -> tuple[list[str] | None, pd.DataFrame]:
    """Add the columns of --meta. Documents without ids take those of the table."""
    if options.meta is None:
        return ids, columns
    name = source_name(options.meta, "The --meta table")
    meta = read_table(options.meta, options, next(iter(questions(options)), options.id or "id"), notes)
    id_column = find_column(meta.columns, options.id or "id")
    key = None if ids is None else id_column or _matching_column(meta, ids)
    if ids is not None and key is not None:
        rows = _rows_by_id(ids, meta[key].tolist(), name, notes)
        meta = meta.reindex(rows, fill_value="").reset_index(drop=True)
    elif len(meta) != len(columns) and (shared := [one for one in meta if find_column(columns.columns, one)]):
        rows = _rows_by_columns(columns, meta[shared], name, notes)
        meta = meta.drop(columns=shared).reindex(rows, fill_value="").reset_index(drop=True)
    else:
        _require_same_length(meta, len(columns), name, ids is not None)
        if ids is not None and is_shuffled(ids):
            raise InputError(
                f"The documents' ids are row numbers in another order ({listing(ids)}), and {name} has no ids, so its "
                "rows could follow either. Give it a column id."
            )
        doubt = ids not in (None, filled(None, len(meta))) or (
            id_column is not None and is_shuffled(meta[id_column].tolist())
        )
        text = f"Joined {name} by position, since {'it has' if ids else 'the documents have'} no ids to join by."
        notes.append(
            (Note.warning if doubt else Note.choice)(
                "meta-by-position", f"{text} Its rows must be in the documents' order."
            )
        )
        if ids is None and id_column is not None:
            ids = meta[id_column].tolist()
            require_distinct(ids, name)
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
            notes.append(Note.warning("meta-differs", text))
    return ids, pd.concat([columns, pd.DataFrame(added, index=columns.index)], axis=1)


def _matching_column(meta: pd.DataFrame, ids: list[str]) -> str | None:
    """The column that holds the documents' ids under another name."""
    forms = {form for name in ids if name for form in _shorter_forms(name)}
    numeric = all(name.isdigit() for name in ids if name)  # any column of numbers might match those by chance
    for column in sorted(meta.columns, key=lambda column: plain(column) not in _ID_NAMES):
        if plain(column) in _ID_NAMES or not numeric:
            cells = {cell for cell in meta[column] if len(cell) < 1000}
            found = sum(not forms.isdisjoint(_shorter_forms(cell)) for cell in cells if cell)
            if found > min(len(meta), len(ids)) / 2:
                return column
    return None


def _rows_by_columns(columns: pd.DataFrame, keys: pd.DataFrame, name: str, notes: list[Note]) -> np.ndarray:
    """The row of a table of countries or years for each document, or -1. `keys` are the columns that both have."""
    theirs, ours = (
        [", ".join(map(plain, row)) for row in table.to_numpy()]
        for table in (keys, columns[[find_column(columns.columns, key) for key in keys]])
    )
    by = listing(keys.columns)
    if twice := repeated(theirs):
        raise InputError(
            f"{name} has {counted(len(keys), 'row')} for {counted(len(columns), 'document')}, and no ids to join "
            f"them by. The columns that both have ({by}) do not tell its rows apart, as with {listing(twice, 3)}. "
            "Give it a column of ids, or one row for each value."
        )
    rows = pd.Index(theirs).get_indexer(ours)
    lacking = listing(dict.fromkeys(key for key, row in zip(ours, rows, strict=True) if row < 0))
    if (rows < 0).all():
        raise InputError(f"{name} was to be joined by {by}, but has no row for any document, such as {lacking}.")
    notes.append(Note.choice("meta-by-columns", f"Joined {name} by {by}."))
    if lacking:
        text = f"{name} has no row for {counted(int((rows < 0).sum()), 'document')}, whose new cells are empty: "
        notes.append(Note.warning("meta-lacks-rows", f"{text}{lacking}."))
    return rows


def _require_same_length(meta: pd.DataFrame, n_rows: int, name: str, have_ids: bool) -> None:
    if len(meta) != n_rows:
        remedy = "Name its column of ids with --id" if have_ids else "Give it a row for each document, empty ones too"
        raise InputError(
            f"{name} has {counted(len(meta), 'row')} for {counted(n_rows, 'document')}, "
            f"and there are no shared ids to join them by. {remedy}."
        )


def is_shuffled(ids: list[str]) -> bool:
    """Whether ids are the row numbers in another order."""
    return any(
        set(ids) == set(numbers) and ids != numbers
        for numbers in (list(map(str, range(first, first + len(ids)))) for first in (0, 1))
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
        notes.append(
            Note.warning(
                "meta-spare-rows", f"{name} has {counted(len(unused), 'row')} with no document: {listing(unused)}."
            )
        )
    return rows
