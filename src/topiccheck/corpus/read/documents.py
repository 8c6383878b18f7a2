"""Whatever the user gives as input, as a stream of documents: a text and its other columns."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, Literal

import narwhals as nw
import pandas as pd

from topiccheck.corpus.columns import Record, as_text, find_column, no_column, plain
from topiccheck.corpus.read import counts, folders, tables
from topiccheck.corpus.read.cleaning import Cleaning, cleaned
from topiccheck.corpus.read.decoding import decoded, guess_warning
from topiccheck.corpus.read.delimited import has_header, looks_like_table
from topiccheck.corpus.read.files import display_name, open_bytes, peek, suffix
from topiccheck.corpus.read.formats import unknown
from topiccheck.corpus.read.formats.reader import START, SUFFIXES, FileReader, is_binary_document
from topiccheck.corpus.read.nested import from_bytes, is_objects
from topiccheck.corpus.read.references import find_field
from topiccheck.corpus.read.tables import TABLE_SUFFIXES
from topiccheck.corpus.read.text_cells import (
    Document,
    Turns,
    asks_for_speaker,
    cell_text,
    counts_error,
    join_sentences,
)
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options, is_split

_LINK = re.compile(r"https?://\S+")
_WORD_COLUMNS = ("word", "term", "token", "feature", "lemma", "ngram")
_COUNT_COLUMNS = ("count", "n", "freq", "frequency", "tf")


class CountsFound(Exception):
    """The input holds counts, not texts. Standard input can be read only once, so they come along."""

    def __init__(self, tokens: Tokens, open_ended: bool = False) -> None:
        self.tokens, self.open_ended = tokens, open_ended


def list_inputs(data: Any, options: Options, notes: list[Note]) -> list[Any]:
    """The separate inputs in `data`: paths, data frames, or one list of texts."""
    series = nw.from_native(data, series_only=True, pass_through=True) if not _is_frame(data) else None
    if isinstance(data, pd.Series) and data.index.name is not None:
        return [data.rename(options.text_columns[0]).to_frame()]
    if isinstance(series, nw.Series):
        return [series.to_list()]
    if tables.is_path(data):
        return _expanded(data, options, notes)
    if _is_frame(data) or counts.is_matrix(data):
        return [data]
    if isinstance(data, bytes) or not isinstance(data, Iterable):
        raise InputError(f"A {type(data).__name__} is not a corpus. Give a path, a data frame or a list of texts.")
    items = list(data)
    if items and all(map(_is_frame_object, items)):
        return items
    if items and all(map(tables.is_path, items)) and _are_paths(items):
        return [path for item in items for path in _expanded(item, options, notes)]
    return [items]


def read_documents(
    source: Any, alone: bool, options: Options, notes: list[Note], cleaning: Cleaning
) -> Iterator[Document]:
    """The documents of one input. `alone` says that it is the only one."""
    name, reader = tables.source_name(source, "the input"), FileReader(options, typed=cleaning == "all")
    documents = join_sentences(_documents(source, alone, reader, notes), name, notes)
    by_speaker = asks_for_speaker(options) and "speaker" not in reader.of_meta
    for text, record in cleaned(documents, name, options.text_columns, cleaning, notes):
        if by_speaker and isinstance(text, str) and not find_column(record, "speaker"):  # a transcript in a cell
            text = reader.turns(text) or text
        yield text, record
    notes += reader.notes()


def _documents(source: Any, alone: bool, reader: FileReader, notes: list[Note]) -> Iterator[Document]:
    options = reader.options
    column = options.text_columns[0]
    if counts.is_matrix(source):
        raise CountsFound(counts.matrix_tokens(source))
    if isinstance(source, list) and not (source and all(isinstance(item, Mapping) for item in source)):
        texts = (from_bytes(item, options.encoding, "The list") for item in source)
        yield from ((cell_text(text, "The list", column), {}) for text in texts)
    elif not tables.is_path(source):
        yield from _texts(tables.read_records(source, options, column, notes), "The data frame", options, notes)
    elif (files := folders.list_files(source, notes)) is not None:
        yield from _texts(folders.folder_records(source, files, alone, reader, notes), str(source), options, notes)
    else:
        yield from _file(source, alone, reader, notes)


def _is_frame_object(data: Any) -> bool:
    return isinstance(data, pd.DataFrame) or isinstance(
        nw.from_native(data, pass_through=True), nw.DataFrame | nw.LazyFrame
    )


def _is_frame(data: Any) -> bool:
    return isinstance(data, Mapping) or _is_frame_object(data)


def _are_paths(items: list[Any]) -> bool:
    """Strings may be texts. They are paths if each exists or is named like a file."""
    named = (*TABLE_SUFFIXES, *folders.LAID_OUT, *SUFFIXES, ".txt", ".zip")
    return any(isinstance(item, os.PathLike) for item in items) or all(
        len(item) < 1000 and (item == "-" or os.path.exists(item) or suffix(item) in named) for item in items
    )


def _expanded(pattern: Any, options: Options, notes: list[Note]) -> list[Any]:
    """Windows leaves wildcards to the program. A folder or an archive of tables stands for those tables."""
    pattern = os.path.expanduser(pattern)
    paths = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern)) or [pattern]
    return [file for path in paths for file in folders.tables_in(path, options, notes) or [path]]


def _texts(records: Iterable[Record], name: str, options: Options, notes: list[Note]) -> Iterator[Document]:
    """Take the text out of each record. Some records may lack the text's column, but not all."""
    found: dict[str, str | None] = dict.fromkeys(options.text_columns)
    others: dict[str, int] = {}  # the longest cell of each column
    numbers = True  # whether those cells are whole numbers, apart from an id
    for number, record in enumerate(records):
        if not number:
            _refuse_long_counts(record, name, options)
        cells: list[Any] = []
        for asked, column in found.items():
            key = column if column in record else find_field(record, asked)
            found[asked] = key or column
            cell = record.pop(key) if key else ""
            cells.append(cell if isinstance(cell, str | Turns) else cell_text(cell, name, key or asked))
        if None in found.values():
            written = {other: as_text(cell) for other, cell in record.items() if not _holds_objects(cell)}
            others |= {other: max(others.get(other, 0), len(_LINK.sub("", cell))) for other, cell in written.items()}
            labels = [cell for cell in written.values() if cell and not cell.isdecimal()]
            numbers = numbers and len(" ".join(labels).split()) <= 1
        if len(cells) > 1:
            yield tuple(" ".join(cell) if isinstance(cell, list) else str(cell) for cell in cells), record
        else:
            yield cells[0], record
    for asked, column in found.items():
        if column is None and numbers and len(others) > 1 and max(others.values()) <= 10:
            raise InputError(
                f"{no_column(name, asked, list(others), '--text')} If these are counts of words, pass them in Python "
                "as a matrix: audit(table.fillna(0).to_numpy(int), word_list=list(table.columns))."
            )
        if column is None and others:
            likely = max(others, key=lambda one: others[one])
            guess = likely if others[likely] > 10 and not any(found.values()) else None
            raise no_column(name, asked, [*filter(None, found.values()), *others], "--text", guess)
        if column is None:
            raise InputError(f'{name} has no documents in "{asked}". Give a table with a header, and a row for each.')
        if plain(column) != plain(asked):
            text = f'{name} has no "{asked}", so the same field was read from "{column}".'
            notes.append(Note.choice("text-field-renamed", text))


def _refuse_long_counts(record: Record, name: str, options: Options) -> None:
    """Refuse a table with a row for each word of each document, as tidytext and quanteda write them."""
    word, count = (
        next(filter(None, (find_column(record, one) for one in names)), None)
        for names in (_WORD_COLUMNS, _COUNT_COLUMNS)
    )
    if word and count and (find_column(record, options.text_columns[0]) or word) == word and len(record) < 10:
        document = next((column for column in record if column not in (word, count)), "document")
        if all(len(as_text(cell)) < 60 for cell in record.values()):
            repeated = f'table.loc[table.index.repeat(table["{count}"])]'
            raise counts_error(name, f'{repeated}.groupby("{document}")["{word}"].agg(" ".join)')


def _holds_objects(cell: Any) -> bool:
    return isinstance(cell, Mapping) or is_objects(cell)


def _file(path: Any, alone: bool, reader: FileReader, notes: list[Note]) -> Iterator[Document]:
    name, options = display_name(path), reader.options
    column = options.text_columns[0]
    with open_bytes(path) as stream:
        if is_binary_document(stream, name):
            yield from _whole_file(stream, path, alone, reader, notes)
            return
        if tables.is_binary_table(stream):
            yield from _texts(tables.stream_records(stream, path, options, column, notes), name, options, notes)
            return
        guesses: list[str] = []
        with decoded(stream, name, options.encoding, guesses) as text:
            if counts.holds_counts(text):
                raise CountsFound(*counts.parse_counts(text, name))
            layout = _layout(text, path, alone, reader)
            notes += guess_warning(guesses) if layout != "whole" else []
            if layout == "table":
                yield from _texts(tables.text_records(text, path, options, column, notes), name, options, notes)
            elif layout == "lines":
                message = f'{name} has no header with "text", so each line is one document.'
                notes.append(Note.choice("line-documents", message))
                yield from ((line, {}) for line in text if line.strip())
        if layout == "whole":
            stream.seek(0)
            yield from _whole_file(stream, path, alone, reader, notes)


def _layout(text: IO[str], path: Any, alone: bool, reader: FileReader) -> Literal["table", "lines", "whole"]:
    """Whether a text file is a table, has a document on each line, or must be read as a whole."""
    name, options, start = display_name(path), reader.options, peek(text, START)
    column = options.text_columns[0]
    if suffix(path) in TABLE_SUFFIXES or tables.is_json(text, path):
        return "table"
    prose = os.fspath(path) != "-" and options.text == Options.text and not tables.holds_references(text)
    if (reader.knows(start, name) or (prose and reader.turns(start))) and not has_header(text, column):
        return "whole"
    unknown.refuse_pictures(start, name)
    unknown.refuse_structure(start, name, options.verbatim)
    if not prose or looks_like_table(text, column) or (unknown.is_tabbed(start) and not options.verbatim):
        return "table"
    return "lines" if alone and not is_split(options.split) else "whole"


def _whole_file(stream: IO[bytes], path: Any, alone: bool, reader: FileReader, notes: list[Note]) -> Iterator[Document]:
    """If the only input is one transcript, each turn is a document."""
    name, options = display_name(path), reader.options
    records = reader.records(stream, Path(path).as_posix(), Path(path).parent.name)
    if alone and len(records) > 1:
        records = [record | {"id": record["id"].removeprefix(f"{Path(path).as_posix()}:")} for record in records]
        records = [{key: one[key] for key in one if not re.fullmatch(r"folder|name_\d", key)} for one in records]
    documents = list(_texts(records, name, options, notes))
    first, record = documents[0]
    if not any(str(text).strip() for text, _ in documents):
        notes.append(Note.warning("no-text-in-file", f"Found no text in {name}. A scan needs OCR first."))
    elif alone and len(documents) == 1 and not is_split(options.split):
        if isinstance(first, Turns):
            notes.append(Note.choice("turn-documents", f"Each turn in {name} is one document."))
            turns = enumerate(zip(first.speakers, first.texts, strict=True), 1)
            documents = [(turn, record | {"id": number, "speaker": speaker}) for number, (speaker, turn) in turns]
        elif suffix(path) in (".srt", ".vtt") and isinstance(first, str):
            notes.append(Note.choice("cue-documents", f"{name} names no speakers, so each run of cues is a document."))
            documents = [(part, record | {"id": number}) for number, part in enumerate(first.split("\n\n"), 1)]
    yield from documents
