"""The sheets of Excel and OpenDocument workbooks."""

from collections.abc import Iterator, Mapping
from typing import IO

from topiccheck.corpus.columns import as_text, listing
from topiccheck.corpus.read import archives, delimited
from topiccheck.errors import InputError, import_extra
from topiccheck.notes import Note


def read_sheets(stream: IO[bytes], name: str) -> dict[str, list[list[str]]]:
    """The rows of each sheet of a workbook."""
    archives.require_plain_packing(stream, name)
    calamine = import_extra("python_calamine", "excel", f"Reading the workbook {name}")
    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
        return {
            sheet: [list(map(as_text, row)) for row in book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)]
            for sheet in book.sheet_names
        }
    except (calamine.CalamineError, OSError, ValueError) as error:
        raise InputError(
            f"{name} is not a workbook that can be read ({error}). "
            "Save a table as xlsx or CSV, and a document as docx or text. Unpack an archive."
        ) from error


def sheet_rows(
    sheets: Mapping[str, list[list[str]]], name: str, key: str | None, notes: list[Note]
) -> Iterator[tuple[int, list[str]]]:
    headers = {sheet: delimited.header_with(rows[: delimited.HEAD_ROWS], key) for sheet, rows in sheets.items()}
    fitting = [sheet for sheet in sheets if headers[sheet] is not None] or [sheet for sheet in sheets if sheets[sheet]]
    if not fitting:
        return iter(())
    if len(fitting) > 1:
        text = f"Read only the sheet {listing(fitting[:1])} of {name}. Save {listing(fitting[1:])} apart to use them."
        notes.append(Note.warning("sheets-left-out", text))
    elif others := [sheet for sheet in sheets if sheets[sheet] and sheet not in fitting]:
        text = f'Read the sheet {listing(fitting)} of {name}, since no other has "{key}": {listing(others)}.'
        notes.append(Note.choice("sheet-chosen", text))
    rows, header = sheets[fitting[0]], headers[fitting[0]]
    header = delimited.header_by_shape(rows[: delimited.HEAD_ROWS]) if header is None else header
    return enumerate((row if any(row) else [] for row in rows[header:]), header + 1)
