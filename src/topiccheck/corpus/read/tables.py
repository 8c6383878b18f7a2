"""Any table, in a file or in memory, as a stream of records. A large file is never held whole."""

import os
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

import narwhals as nw
import pandas as pd

from topiccheck.corpus.columns import Record, TableBuilder, counted, distinct_names, find_column, listing, questions
from topiccheck.corpus.read import archives, bibtex, delimited, openalex, parlamint, statistical, tagged
from topiccheck.corpus.read.decoding import decoded, guess_warning
from topiccheck.corpus.read.exports import without_survey_headers
from topiccheck.corpus.read.files import FilePath, display_name, open_bytes, peek, suffix
from topiccheck.corpus.read.frames import frame_records
from topiccheck.corpus.read.json_files import json_records
from topiccheck.corpus.read.nested import flattened
from topiccheck.corpus.read.parquet import parquet_records
from topiccheck.corpus.read.workbooks import read_sheets, table_sheets
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
REFERENCE_SUFFIXES = (".ris", ".bib", ".nbib", ".ciw", ".enw")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".dta", ".sav", ".zsav", ".rds", ".rda", ".rdata")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".parquet", *_WORKBOOK_SUFFIXES, *JSON_SUFFIXES, *REFERENCE_SUFFIXES)


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def source_name(source: Any, otherwise: str = "The table") -> str:
    return display_name(source) if is_path(source) else otherwise


def as_pandas(value: Any) -> Any:
    """Another library's data frame as one of pandas, and anything else as it is."""
    frame = None if isinstance(value, pd.DataFrame) else nw.from_native(value, eager_only=True, pass_through=True)
    return pd.DataFrame({c: frame[c].to_numpy() for c in frame.columns}) if isinstance(frame, nw.DataFrame) else value


def read_table(source: Any, options: Options, key: str | None, notes: list[Note] | None = None) -> pd.DataFrame:
    """A table file or a data frame, with every cell as text. The column `key`, if there, locates the header."""
    columns = TableBuilder()
    for record in read_records(source, options, key, [] if notes is None else notes):
        columns.add(record)
    if not columns.n_rows:
        raise InputError(f"{source_name(source)} has no rows. Give a table with a header and rows under it.")
    return columns.frame()


def read_records(source: Any, options: Options, key: str | None, notes: list[Note]) -> Iterator[Record]:
    if is_path(source):
        packed = [member for member in archives.members(source) or [] if suffix(member) in TABLE_SUFFIXES]
        packed = [member for member in packed if not member.name.startswith("__MACOSX")]
        source = packed[0] if len(packed) == 1 else source
        with open_bytes(source) as stream:
            yield from stream_records(stream, source, options, key, notes)
    else:
        records = frame_records(source, "The data frame", _needed(options, key))
        yield from _tidy(records, "the data frame", options, key, notes)


def is_binary_table(stream: IO[bytes]) -> bool:
    return peek(stream, 4) in (b"PAR1", b"PK\3\4", b"\xd0\xcf\x11\xe0") or bool(statistical.program_of(stream))


def is_json(text: IO[str], path: FilePath) -> bool:
    start = "".join(peek(text, 1000).split())
    return suffix(path) in JSON_SUFFIXES or start.startswith(('{"', "[{"))


def holds_references(text: IO[str]) -> bool:
    return tagged.dialect_of(text) is not None or bibtex.is_bibtex(text)


def stream_records(
    stream: IO[bytes], path: FilePath, options: Options, key: str | None, notes: list[Note]
) -> Iterator[Record]:
    """The records of an open file. Its content tells its format."""
    name = display_name(path)
    if peek(stream, 4) == b"PAR1":
        yield from _tidy(parquet_records(stream, name, _needed(options, key)), name, options, key, notes)
    elif is_binary_table(stream):
        sheets = read_sheets(stream, name, options.encoding)
        headers = table_sheets(sheets, name, key, notes)
        for title, header in headers.items():
            rows = enumerate((row if any(row) else [] for row in sheets[title][header:]), header + 1)
            for record in _row_records(rows, name, options, key, notes):
                yield record if len(headers) == 1 or find_column(record, "sheet") else record | {"sheet": title}
    else:
        guesses: list[str] = []
        with decoded(stream, name, options.encoding, guesses) as text:
            notes += guess_warning(guesses)
            yield from text_records(text, path, options, key, notes)


def text_records(
    text: IO[str], path: FilePath, options: Options, key: str | None, notes: list[Note]
) -> Iterator[Record]:
    name = display_name(path)
    if is_json(text, path):
        return _tidy(json_records(text, name, key or options.text_columns[0]), name, options, key, notes)
    if suffix(path) in REFERENCE_SUFFIXES or not delimited.has_header(text, key or options.text_columns[0]):
        if dialect := tagged.dialect_of(text):
            return tagged.tagged_records(text, dialect)
        if suffix(path) == ".bib" or bibtex.is_bibtex(text):
            return bibtex.bibtex_records(text, name)
    if speeches := parlamint.table_of(text, path):
        return parlamint.parlamint_records(text, speeches, name, options.encoding)
    return _row_records(delimited.read_rows(text, name, key, notes, options.verbatim), name, options, key, notes)


def _tidy(
    records: Iterator[Record], name: str, options: Options, key: str | None, notes: list[Note]
) -> Iterator[Record]:
    """Flatten the records of formats whose cells may hold lists and objects, and drop a survey's extra headers."""
    records = flattened(map(openalex.with_abstract, records), name, _needed(options, key), options.encoding, notes)
    return records if options.verbatim else without_survey_headers(records, name, notes)


def _needed(options: Options, key: str | None) -> list[str | None]:
    return [key, *options.text_columns[1:], options.id or "id", *questions(options)]


def _row_records(
    rows: Iterator[tuple[int, list[str]]], name: str, options: Options, key: str | None, notes: list[Note]
) -> Iterator[Record]:
    """Make records from the formats that have a header and rows of text under it."""
    head = list(islice(rows, delimited.HEAD_ROWS))
    cells = [row for _, row in head]
    if cells and key == options.text_columns[0] and not find_column(cells[0], key) and delimited.lacks_header(cells):
        notes.append(Note.choice("no-header", f"{name} has no header, so its columns are column_1 and so on."))
        head.insert(0, (head[0][0], [""] * len(cells[0])))
    records = map(openalex.with_abstract, _under_header(chain(head, rows), name, options, key, notes))
    return records if options.verbatim else without_survey_headers(records, name, notes)


def _under_header(
    rows: Iterator[tuple[int, list[str]]], name: str, options: Options, key: str | None, notes: list[Note]
) -> Iterator[Record]:
    line, header = next(rows, (1, []))
    if line > 1:
        text = f"Took line {line} of {name} as the header, and skipped what is above it."
        notes.append(Note.choice("header-line", text))
    names = distinct_names(header, name, _needed(options, key))
    named, short, repeats, halves = delimited.width(header), [], [], list[int]()
    previous = 0  # the cells of the row above, if it was short
    for line, row in rows:
        filled = delimited.width(row)
        blank = filled == 0 and (len(names) > 1 or not row)  # in a single column, "" is an empty text
        if row == header and named:
            repeats.append(line)
        if blank or row == header or (filled == 1 and row[0] == "```"):  # a fence, if pasted from Markdown
            continue
        if filled > len(names):
            raise InputError(
                f"{name}, line {line}, has {filled} cells, but the header has {len(names)} ({listing(names)}). "
                "Put quotation marks around any text that holds the separator, or name the further columns."
            )
        if len(row) < named:
            goes_on = " " in row[0] and find_column(options.text_columns, names[previous - 1])
            if goes_on and previous + len(row) == named + 1:  # it has the rest of a text, and the cells after that
                halves.append(line)
            short.append(line)
        previous = len(row) if len(row) < named else 0
        yield dict(zip(names, chain(row, [""] * (len(names) - len(row))), strict=False))
    if repeats:
        text = f"Skipped the header of {name} where it stands again (line {listing(repeats)})."
        notes.append(Note.choice("header-repeated", text))
    if halves and len(short) == 2 * len(halves):  # a program that omits empty cells would leave single short rows too
        raise InputError(
            f"{name}, line {halves[0]}, seems to be the rest of the row above it, so its cells would be in the wrong "
            "columns. Put quotation marks around a text that holds a line break. If these are two rows, end each with "
            "a separator for every empty cell."
        )
    if short:
        text = (
            f"{name} has {counted(len(short), 'row')} with fewer cells than the header (line {listing(short)}). The "
            "last cells were taken as empty. Check for a cut-off file, or a line break in a text without quotes."
        )
        notes.append(Note.warning("short-rows", text))
