"""The sheets of Excel and OpenDocument workbooks."""

import datetime
import warnings
from collections.abc import Mapping
from typing import IO, Any

from topiccheck.corpus.columns import as_text, find_column, listing
from topiccheck.corpus.read import archives, delimited, statistical
from topiccheck.corpus.read.files import peek
from topiccheck.errors import InputError
from topiccheck.notes import Note

Rows = list[list[str]]


def read_sheets(stream: IO[bytes], name: str, encoding: str | None = None) -> dict[str, Rows]:
    """The rows of each sheet of a workbook, or of each data frame in a statistical program's file."""
    import python_calamine

    if statistical.program_of(stream):
        return statistical.read_frames(stream, name, encoding)
    archives.require_plain_packing(stream, name)
    try:
        with warnings.catch_warnings(action="ignore"):  # about options of other versions, and styles
            book = python_calamine.CalamineWorkbook.from_filelike(stream)
            return {title: _rows(book.get_sheet_by_name(title), stream) for title in book.sheet_names}
    except Exception as error:  # the libraries fail on a damaged file in many ways
        raise InputError(
            f"{name} is not a workbook that can be read ({error}). "
            "Save a table as xlsx or CSV, and a document as docx or text. Unpack an archive."
        ) from error


def _rows(sheet: Any, stream: IO[bytes]) -> Rows:
    rows = sheet.to_python(skip_empty_area=False)
    stream.seek(0)
    if sheet.merged_cell_ranges is not None and peek(stream, 2) == b"PK":  # xlsx
        _restore_old_dates(rows, sheet.name, stream)
    cells = [list(map(as_text, row)) for row in rows]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        # A year or a party that is merged over several rows holds for each. A header or a text stands only once.
        if 0 < top < len(cells) and left < len(cells[top]) and not delimited.is_prose(cells[top][left]):
            for row in filter(any, cells[top + 1 : bottom + 1]):
                row[left] = cells[top][left]
    return cells


def _restore_old_dates(rows: list[list[Any]], title: str, stream: IO[bytes]) -> None:
    """calamine gives only the time of day of a date before 1900. openpyxl has the date, but is ten times slower."""
    if any(isinstance(cell, datetime.time) for row in rows for cell in row):
        import openpyxl

        sheet = openpyxl.load_workbook(stream, read_only=True, data_only=True)[title]
        for row, values in zip(rows, sheet.iter_rows(1, len(rows), 1, len(rows[0]), values_only=True), strict=False):
            row[:] = [new if isinstance(old, datetime.time) else old for old, new in zip(row, values, strict=True)]


def table_sheets(sheets: Mapping[str, Rows], name: str, key: str | None, notes: list[Note]) -> dict[str, int]:
    """The row of the header in each sheet that has the column `key` or, if none has, that begins as the first does."""
    heads = {title: rows[: delimited.HEAD_ROWS] for title, rows in sheets.items() if any(map(any, rows))}
    found = {title: at for title, rows in heads.items() if (at := delimited.header_with(rows, key)) is not None}
    starts = {title: found.get(title, delimited.header_by_shape(rows)) for title, rows in heads.items()}
    headers = {title: list(filter(None, rows[starts[title]])) for title, rows in heads.items()}
    first = next(iter(found or heads), "")
    read = found or {title: at for title, at in starts.items() if headers[title] == headers[first]}
    others = [title for title in heads if title not in read]
    for title in others if found else ():
        header = headers[title]
        alike = any(find_column(header, one) for one in headers[first]) or any(map(delimited.is_prose, header))
        if alike and len(header) == len(headers[first]) and any(map(delimited.is_prose, heads[title][-1])):
            raise InputError(
                f'The sheet "{title}" of {name} seems to go on from "{first}", but has no column "{key}". It begins: '
                f"{listing(header)}. Give it the same header, or remove it."
            )
    if len(heads) > 1:
        rest = f" The others have other columns: {listing(others, 20)}." if others else ""
        notes.append(Note.choice("sheets-read", f"Read these sheets of {name}: {listing(read, 20)}.{rest}"))
    return read
