"""Whatever the user gives as input, as a stream of documents: a text and its other columns."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from topiccheck.corpus.columns import as_text, counted, find_column, listing, no_column
from topiccheck.corpus.read import counts, tables
from topiccheck.corpus.read.decoding import NotText, decoded, display_name, open_bytes, open_text, suffix
from topiccheck.corpus.read.delimited import looks_like_table
from topiccheck.corpus.read.tables import TABLE_SUFFIXES, Record
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options

Text = str | list[str]  # a list is a text already cut into words
Document = tuple[Text, Record]

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}


class CountsFound(Exception):
    """The input holds counts, not texts. Standard input can be read only once, so they come along."""

    def __init__(self, tokens: Tokens, open_ended: bool = False) -> None:
        self.tokens, self.open_ended = tokens, open_ended


def list_inputs(data: Any, text_column: str) -> list[Any]:
    """The separate inputs in `data`: paths, data frames, or one list of texts."""
    series = nw.from_native(data, series_only=True, pass_through=True) if not _is_frame(data) else None
    if isinstance(data, pd.Series) and data.index.name is not None:
        return [data.rename(text_column).to_frame()]
    if isinstance(series, nw.Series):
        return [series.to_list()]
    if tables.is_path(data):
        return _expanded(data)
    if _is_frame(data) or counts.is_matrix(data):
        return [data]
    if isinstance(data, bytes) or not isinstance(data, Iterable):
        raise InputError(f"A {type(data).__name__} is not a corpus. Give a path, a data frame or a list of texts.")
    items = list(data)
    if items and all(map(_is_frame_object, items)):
        return items
    if items and all(map(tables.is_path, items)) and _are_paths(items):
        return [path for item in items for path in _expanded(item)]
    return [items]


def read_documents(source: Any, alone: bool, options: Options, notes: list[Note]) -> Iterator[Document]:
    """The documents of one input. `alone` says that it is the only one."""
    if counts.is_matrix(source):
        raise CountsFound(counts.matrix_tokens(source))
    if isinstance(source, list) and not (source and all(isinstance(item, Mapping) for item in source)):
        yield from ((_as_document(item), {}) for item in source)
    elif not tables.is_path(source):
        yield from _texts(tables.read_records(source, options, options.text, notes), "The data frame", options)
    elif os.path.isdir(source):
        yield from _folder(Path(source), alone, options, notes)
    else:
        yield from _file(source, alone, options, notes)


def _is_frame_object(data: Any) -> bool:
    return isinstance(data, pd.DataFrame) or isinstance(
        nw.from_native(data, pass_through=True), nw.DataFrame | nw.LazyFrame
    )


def _is_frame(data: Any) -> bool:
    return isinstance(data, Mapping) or _is_frame_object(data)


def _are_paths(items: list[Any]) -> bool:
    """Strings may be texts. They are paths if each exists or is named like a file."""
    named = (*TABLE_SUFFIXES, ".txt")
    return any(isinstance(item, os.PathLike) for item in items) or all(
        len(item) < 1000 and (item == "-" or os.path.exists(item) or suffix(item) in named) for item in items
    )


def _expanded(path: Any) -> list[Any]:
    """Windows leaves wildcards to the program. A folder of tables stands for those tables."""
    path = os.path.expanduser(path)
    if os.path.isdir(path):
        files = _files_in(Path(path))
        return files if files and all(suffix(file) in TABLE_SUFFIXES for file in files) else [path]
    return [path] if os.path.exists(path) else sorted(glob.glob(path)) or [path]


def _as_document(value: Any) -> Text:
    if isinstance(value, list | tuple | np.ndarray):
        return [word if isinstance(word, str) else as_text(word) for word in value]
    return value if isinstance(value, str) else as_text(value)


def _texts(records: Iterable[Record], name: str, options: Options) -> Iterator[Document]:
    column = None
    others: dict[str, int] = {}  # the longest cell of each column
    for record in records:
        key = column if column in record else find_column(record, options.text)
        column = key or column
        if column is None:
            others |= {other: max(others.get(other, 0), len(as_text(cell))) for other, cell in record.items()}
        yield _as_document(record.pop(key) if key else ""), record
    if column is None and others:
        longest = max(others, key=others.__getitem__)
        raise no_column(name, options.text, list(others), "--text", longest if others[longest] > 10 else None)
    if column is None:
        raise InputError(f"{name} has no documents. Give a table with a header, and a row for each text.")


def _file(path: Any, alone: bool, options: Options, notes: list[Note]) -> Iterator[Document]:
    name = display_name(path)
    with open_bytes(path) as stream:
        if tables.is_binary_table(stream):
            yield from _texts(tables.stream_records(stream, path, options, options.text, notes), name, options)
            return
        with decoded(stream, name, options.encoding) as text:
            if counts.holds_counts(text):
                raise CountsFound(*counts.parse_counts(text, name))
            prose = suffix(path) not in TABLE_SUFFIXES and os.fspath(path) != "-" and options.text == Options.text
            if not prose or tables.is_json(text, path) or looks_like_table(text, options.text):
                yield from _texts(tables.text_records(text, path, options, options.text, notes), name, options)
            elif alone and not options.split:
                notes.append(Note("choice", f'{name} has no header with "text", so each line is one document.'))
                yield from ((line, {}) for line in text if line.strip())
            else:
                yield text.read(), {"id": Path(path).as_posix(), "folder": Path(path).parent.name}


def _files_in(folder: Path) -> list[Path]:
    def wanted(name: str) -> bool:
        return not name.startswith((".", "~$")) and name.lower() not in _CLUTTER

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}. Allow access, or move it away.")

    files: list[Path] = []
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        ours = "store" in folders and any(Path(parent, "store").glob("topiccheck.*"))
        if (ours and seen) or os.path.realpath(parent) in seen:  # an earlier result, or a link that leads back
            folders.clear()
            continue
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(filter(wanted, folders))
        files += [Path(parent, name) for name in names if wanted(name)]
    return sorted(files, key=Path.as_posix)


def _folder(folder: Path, alone: bool, options: Options, notes: list[Note]) -> Iterator[Document]:
    """Each file is a document. Its path is its id, and its subfolder is the column `folder`."""
    given = (options.meta, options.stopwords, options.phrases, options.names)
    side_files = {Path(path).resolve() for path in given if tables.is_path(path)}
    side_names = {path.name for path in side_files}
    top = folder if alone else folder.parent
    skipped, n_read = [], 0
    for file in _files_in(folder):
        if file.name in side_names and file.resolve() in side_files:
            continue
        path = file.relative_to(top)
        text = _plain_text(file, options)
        if text is None:
            skipped.append(path.as_posix())
        else:
            n_read += 1
            yield text, {"id": path.as_posix(), "folder": "/".join(path.parts[:-1])}
    if not n_read:
        others = f" It holds {listing(skipped)}." if skipped else ""
        raise InputError(f"The folder {folder} has no text files.{others} Save each document as plain text.")
    if skipped:
        text = f"Left out {counted(len(skipped), 'file')} in {folder}, as not plain text: {listing(skipped)}."
        notes.append(Note("warning", text))


def _plain_text(file: Path, options: Options) -> str | None:
    if suffix(file) in (*TABLE_SUFFIXES, ".pdf", ".rtf") or not file.is_file():
        return None
    try:
        with open_text(file, options.encoding) as text:
            return text.read()
    except NotText:
        if options.encoding or suffix(file) == ".txt":
            raise
        return None
