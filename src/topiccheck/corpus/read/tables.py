"""Any table, in a file or in memory, as a stream of records. A large file is never held whole."""

import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import IO, Any

import narwhals as nw
import pandas as pd

from topiccheck.corpus.columns import Columns, as_text, counted, distinct_names, find_column, listing, questions
from topiccheck.corpus.read import delimited
from topiccheck.corpus.read.decoding import FilePath, decoded, display_name, open_bytes, peek, suffix
from topiccheck.errors import InputError, import_extra
from topiccheck.notes import Note
from topiccheck.options import Options

Record = dict[str, Any]

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".parquet", ".xlsx", ".xlsm", ".xls", ".ods", *JSON_SUFFIXES)

_JSON_START = re.compile(r"[^\s\ufeff]")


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
    columns = Columns()
    for record in read_records(source, options, key, [] if notes is None else notes):
        columns.add(record)
    if not columns.n_rows:
        raise InputError(f"{source_name(source)} has no rows. Give a table with a header and rows under it.")
    return columns.frame()


def read_records(source: Any, options: Options, key: str | None, notes: list[Note]) -> Iterator[Record]:
    if is_path(source):
        with open_bytes(source) as stream:
            yield from stream_records(stream, source, options, key, notes)
    else:
        yield from _frame_records(source, "The data frame", _needed(options, key))


def is_binary_table(stream: IO[bytes]) -> bool:
    return peek(stream, 4) in (b"PAR1", b"PK\3\4", b"\xd0\xcf\x11\xe0")


def is_json(text: IO[str], path: FilePath) -> bool:
    start = "".join(peek(text, 1000).split())
    return suffix(path) in JSON_SUFFIXES or start.startswith(('{"', "[{"))


def stream_records(
    stream: IO[bytes], path: FilePath, options: Options, key: str | None, notes: list[Note]
) -> Iterator[Record]:
    """The records of an open file. Its content tells its format."""
    name = display_name(path)
    if peek(stream, 4) == b"PAR1":
        yield from _parquet_records(stream, name, _needed(options, key))
    elif is_binary_table(stream):
        yield from _row_records(_sheet_rows(read_sheets(stream, name), name, key, notes), name, options, key, notes)
    else:
        with decoded(stream, name, options.encoding) as text:
            yield from text_records(text, path, options, key, notes)


def text_records(
    text: io.TextIOWrapper, path: FilePath, options: Options, key: str | None, notes: list[Note]
) -> Iterator[Record]:
    name = display_name(path)
    if not options.encoding and not text.encoding.lower().startswith("utf"):
        notes.append(Note("choice", f"Read {name} as {text.encoding}. If its letters look wrong, set --encoding."))
    if is_json(text, path):
        return _json_records(text, name, key or options.text)
    return _row_records(delimited.read_rows(text, name, key), name, options, key, notes)


def read_sheets(stream: IO[bytes], name: str) -> dict[str, list[list[str]]]:
    """The rows of each sheet of a workbook."""
    calamine = import_extra("python_calamine", "excel", f"Reading the workbook {name}")
    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
        return {
            sheet: [list(map(as_text, row)) for row in book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)]
            for sheet in book.sheet_names
        }
    except (calamine.CalamineError, OSError, ValueError) as error:
        raise InputError(
            f"{name} is not a workbook that can be read ({error}). Save it again as xlsx or CSV, or unpack an archive."
        ) from error


def _needed(options: Options, key: str | None) -> list[str | None]:
    return [key, options.id or "id", *questions(options)]


def _row_records(
    rows: Iterator[tuple[int, list[str]]], name: str, options: Options, key: str | None, notes: list[Note]
) -> Iterator[Record]:
    line, header = next(rows, (1, []))
    if line > 1:
        notes.append(Note("choice", f"Took line {line} of {name} as the header, and skipped what is above it."))
    names = distinct_names(header, name, _needed(options, key))
    named, short = delimited.width(header), []
    for line, row in rows:
        filled = delimited.width(row)
        if filled == 0 or row == header or (filled == 1 and row[0] == "```"):  # a fence, if pasted from Markdown
            continue
        if filled > len(names):
            raise InputError(
                f"{name}, line {line}, has {filled} cells, but the header has {len(names)} ({listing(names)}). "
                "Put quotation marks around any text that holds the separator, or name the further columns."
            )
        if len(row) < named:
            short.append(line)
        yield dict(zip(names, chain(row, [""] * (len(names) - len(row))), strict=False))
    if short:
        text = (
            f"{name} has {counted(len(short), 'row')} with fewer cells than the header (line {listing(short)}). The "
            "last cells were taken as empty. Check for a cut-off file, or a line break in a text without quotes."
        )
        notes.append(Note("warning", text))


def _sheet_rows(
    sheets: Mapping[str, list[list[str]]], name: str, key: str | None, notes: list[Note]
) -> Iterator[tuple[int, list[str]]]:
    headers = {sheet: delimited.header_with(rows[: delimited.HEAD_ROWS], key) for sheet, rows in sheets.items()}
    fitting = [sheet for sheet in sheets if headers[sheet] is not None] or [sheet for sheet in sheets if sheets[sheet]]
    if not fitting:
        return iter(())
    if len(fitting) > 1:
        text = f"Read only the sheet {listing(fitting[:1])} of {name}. Save {listing(fitting[1:])} apart to use them."
        notes.append(Note("warning", text))
    rows, header = sheets[fitting[0]], headers[fitting[0]]
    header = delimited.header_by_shape(rows[: delimited.HEAD_ROWS]) if header is None else header
    return enumerate(rows[header:], header + 1)


def _json_records(text: IO[str], name: str, key: str) -> Iterator[Record]:
    values = _json_values(text, name)
    first = list(islice(values, 2))
    items = _json_table(first[0], key) if len(first) == 1 else chain(first, values)
    for item in items:
        inner = item if isinstance(item, list) and item and isinstance(item[0], dict) else [item]
        yield from (record if isinstance(record, dict) else {key: record} for record in inner)


def _json_values(text: IO[str], name: str) -> Iterator[Any]:
    """The values of JSON Lines one by one, or those of a file in which they span lines."""
    start = next((line.strip() for line in text if line.strip()), "")
    text.seek(0)
    decoder = json.JSONDecoder(strict=False)
    for line, content in enumerate(text, 1) if start[:1] + start[-1:] in ("{}", "[]") else [(1, text.read())]:
        end, content = 0, content.rstrip()
        while opening := _JSON_START.search(content, end):
            try:
                value, end = decoder.raw_decode(content, opening.start())
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{name}, line {line + getattr(error, 'lineno', 1) - 1}, is not valid JSON "
                    f"({getattr(error, 'msg', 'too deep or too long')}). Mend that line, or export the file again."
                ) from error
            yield value


def _json_table(value: Any, key: str) -> Iterable[Any]:
    """The rows of a file that is one JSON value."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if not find_column(value, key):  # a wrapper, such as {"data": [...]}
        tables = (inner for inner in value.values() if isinstance(inner, list) and inner and isinstance(inner[0], dict))
        return next((rows for rows in tables if find_column(rows[0], key)), [value])
    if not all(isinstance(cells, dict | list) for cells in value.values()):
        return [value]
    # By column: {column: [cell]}, or {column: {row: cell}} as pandas writes it.
    columns = {name: cells if isinstance(cells, dict) else dict(enumerate(cells)) for name, cells in value.items()}
    rows = dict.fromkeys(chain.from_iterable(columns.values()))
    return ({name: cells.get(row) for name, cells in columns.items()} for row in rows)


def _parquet_records(stream: IO[bytes], name: str, needed: Sequence[str | None]) -> Iterator[Record]:
    parquet = import_extra("pyarrow.parquet", "parquet", f"Reading the Parquet file {name}")
    try:
        file = parquet.ParquetFile(stream)
        names = distinct_names(file.schema_arrow.names, name, needed)
        for batch in file.iter_batches(2048):
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield {n: cell for n, cell in zip(names, row, strict=True) if not n.startswith("__index_level_")}
    except InputError:
        raise
    except (OSError, ValueError, OverflowError, NotImplementedError) as error:
        raise InputError(f"{name} is not a whole Parquet file ({listing([error])}). Export it again.") from error


def _frame_records(source: Any, name: str, needed: Sequence[str | None]) -> Iterator[Record]:
    if isinstance(source, Mapping | list):
        try:
            source = pd.DataFrame(source, dtype=object)
        except ValueError as error:
            raise InputError(f"The columns do not make a table ({error}). Give lists of one length.") from error
    if isinstance(source, pd.Series):
        source = source.to_frame()
    rows: Iterable[tuple[Any, ...]]
    if isinstance(source, pd.DataFrame):
        if any(level is not None and level not in source.columns for level in source.index.names):
            source = source.reset_index(allow_duplicates=True)
        header, rows = list(source.columns), source.itertuples(index=False, name=None)
    else:
        frame = nw.from_native(source, pass_through=True)
        frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
        if not isinstance(frame, nw.DataFrame):
            raise InputError(f"A {type(source).__name__} is not a table. Give a data frame or the path of a file.")
        header, rows = frame.columns, frame.iter_rows()
    names = distinct_names(header, name, needed)
    return (dict(zip(names, row, strict=True)) for row in rows)
