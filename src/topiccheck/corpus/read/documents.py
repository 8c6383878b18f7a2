"""Whatever the user gives as input, as a stream of documents: a text and its other columns."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import narwhals as nw
import pandas as pd

from topiccheck.corpus.columns import Record, as_text, find_column, no_column
from topiccheck.corpus.read import counts, folders, tables
from topiccheck.corpus.read.decoding import decoded, display_name, guess_warning, open_bytes, peek, suffix
from topiccheck.corpus.read.delimited import looks_like_table
from topiccheck.corpus.read.exports import without_notices
from topiccheck.corpus.read.nested import from_bytes, is_objects
from topiccheck.corpus.read.tables import TABLE_SUFFIXES
from topiccheck.corpus.read.text_cells import Document, Text, cell_text, join_sentences
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options

__all__ = ["CountsFound", "Text", "list_inputs", "read_documents"]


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
        return _expanded(data, text_column)
    if _is_frame(data) or counts.is_matrix(data):
        return [data]
    if isinstance(data, bytes) or not isinstance(data, Iterable):
        raise InputError(f"A {type(data).__name__} is not a corpus. Give a path, a data frame or a list of texts.")
    items = list(data)
    if items and all(map(_is_frame_object, items)):
        return items
    if items and all(map(tables.is_path, items)) and _are_paths(items):
        return [path for item in items for path in _expanded(item, text_column)]
    return [items]


def read_documents(
    source: Any, alone: bool, options: Options, notes: list[Note], verbatim: bool = False
) -> Iterator[Document]:
    """The documents of one input. `alone` says that it is the only one. `verbatim` abstracts keep their notices."""
    name = tables.source_name(source, "the input")
    documents = join_sentences(_documents(source, alone, options, notes), name, notes)
    return without_notices(documents, name, options.text, not verbatim, notes)


def _documents(source: Any, alone: bool, options: Options, notes: list[Note]) -> Iterator[Document]:
    if counts.is_matrix(source):
        raise CountsFound(counts.matrix_tokens(source))
    if isinstance(source, list) and not (source and all(isinstance(item, Mapping) for item in source)):
        texts = (from_bytes(item, options.encoding, "The list") for item in source)
        yield from ((cell_text(text, "The list", options.text), {}) for text in texts)
    elif not tables.is_path(source):
        yield from _texts(tables.read_records(source, options, options.text, notes), "The data frame", options)
    elif (files := folders.list_files(source)) is not None:
        yield from folders.folder_documents(source, files, alone, options, notes)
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
    named = (*TABLE_SUFFIXES, *folders.LAID_OUT, ".txt", ".zip")
    return any(isinstance(item, os.PathLike) for item in items) or all(
        len(item) < 1000 and (item == "-" or os.path.exists(item) or suffix(item) in named) for item in items
    )


def _expanded(pattern: Any, text_column: str) -> list[Any]:
    """Windows leaves wildcards to the program. A folder or an archive of tables stands for those tables."""
    pattern = os.path.expanduser(pattern)
    paths = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern)) or [pattern]
    return [
        file for path in paths for file in folders.tables_among(folders.list_files(path) or {}, text_column) or [path]
    ]


def _texts(records: Iterable[Record], name: str, options: Options) -> Iterator[Document]:
    column = None
    others: dict[str, int] = {}  # the longest cell of each column
    for record in records:
        key = column if column in record else find_column(record, options.text)
        column = key or column
        if column is None:
            lengths = {other: len(as_text(cell)) for other, cell in record.items() if not _holds_objects(cell)}
            others |= {other: max(others.get(other, 0), length) for other, length in lengths.items()}
        yield cell_text(record.pop(key), name, key) if key else "", record
    if column is None and others:
        longest = max(others, key=others.__getitem__)
        raise no_column(name, options.text, list(others), "--text", longest if others[longest] > 10 else None)
    if column is None:
        raise InputError(f"{name} has no documents. Give a table with a header, and a row for each text.")


def _holds_objects(cell: Any) -> bool:
    return isinstance(cell, Mapping) or is_objects(cell)


def _file(path: Any, alone: bool, options: Options, notes: list[Note]) -> Iterator[Document]:
    name = display_name(path)
    record = folders.file_record(Path(path).as_posix(), Path(path).parent.name, options)
    with open_bytes(path) as stream:
        if (whole := folders.laid_out_text(stream, name)) is not None:
            if not whole.strip():
                notes.append(Note("warning", f"Found no text in {name}. A scan needs OCR first."))
            elif alone and not options.split:
                notes.append(Note("warning", f"{name} is a single document. Cut it into several with --split 150."))
            yield whole, record
            return
        if tables.is_binary_table(stream):
            yield from _texts(tables.stream_records(stream, path, options, options.text, notes), name, options)
            return
        guesses: list[str] = []
        with decoded(stream, name, options.encoding, guesses) as text:
            notes += guess_warning(guesses)
            if counts.holds_counts(text):
                raise CountsFound(*counts.parse_counts(text, name))
            prose = suffix(path) not in TABLE_SUFFIXES and os.fspath(path) != "-" and options.text == Options.text
            if (
                not prose
                or tables.is_json(text, path)
                or tables.holds_references(text)
                or looks_like_table(text, options.text)
            ):
                yield from _texts(tables.text_records(text, path, options, options.text, notes), name, options)
            elif alone and not options.split:
                notes.append(Note("choice", f'{name} has no header with "text", so each line is one document.'))
                if peek(text, 100).lstrip().lower().startswith(("<?xml", "<!doctype", "<html")):
                    remedy = "Put the texts in a table, with a row for each document."
                    notes.append(Note("warning", f"{name} is XML or HTML, whose tags may count as words. {remedy}"))
                yield from ((line, {}) for line in text if line.strip())
            else:
                yield text.read(), record
