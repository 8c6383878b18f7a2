"""CSV that Excel and pandas both open as it is, and in which a user's text never becomes a formula."""

import csv
import os
import re
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd

from topiccheck.corpus.columns import listing
from topiccheck.errors import InputError
from topiccheck.store.disk import explain_disk, replacing

ENCODING = "utf-8-sig"  # Excel needs the byte order mark to see UTF-8
UNENCODABLE = "backslashreplace"  # half of a surrogate pair, as in a scraped text or an undecodable file name
LINE_END = "\r\n"

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = r"[+-][0-9]*(?:[.,][0-9]+)*(?<=[0-9])\.?(?:[eE][+-]?[0-9]+)?%?"
_ALWAYS_TEXT = ("id", "word", "words", "shared_words")


def write_csv(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    with explain_disk(Path(path)), replacing(Path(path)) as file:
        guarded(frame).to_csv(file, index=False, encoding=ENCODING, errors=UNENCODABLE, lineterminator=LINE_END)


def rewrite_csv(frame: pd.DataFrame, path: Path) -> None:
    """write_csv, unless the file there has a column that this table lacks, which may hold the user's notes."""
    if path.exists():
        with explain_disk(path), open(path, encoding=ENCODING, errors="replace", newline="") as file:
            header = next(csv.reader([file.readline()]), [])
        ours = set(guarded(frame[:0]).columns)
        if lost := [name for name in header if name not in ours and not re.fullmatch(r"topic_\d+", name)]:
            raise InputError(f'{path} has a column "{listing(lost[:1])}", which would be lost. Choose another --out.')
    write_csv(frame, path)


def guarded(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with an apostrophe before each header and cell that a spreadsheet would run."""
    columns = {place: _guarded(column, name not in _ALWAYS_TEXT) for place, (name, column) in enumerate(frame.items())}
    return pd.DataFrame(columns, copy=False).set_axis(_guarded(pd.Series(frame.columns), True).tolist(), axis=1)


def csv_lines(rows: Iterable[Iterable[Any]]) -> list[bytes]:
    """Each row in UTF-8 and without its line end, for a caller that appends cells."""
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append), lineterminator=LINE_END).writerows(rows)
    return [line.removesuffix(LINE_END).encode(errors=UNENCODABLE) for line in lines]


def _guarded(column: pd.Series, numbers_allowed: bool) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    cells = column.astype(object)
    risky = pd.Series([isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) for cell in cells], cells.index, bool)
    if not risky.any():
        return column
    if numbers_allowed:
        risky[risky] = ~cells[risky].str.fullmatch(_NUMBER).to_numpy(bool)
    cells[risky] = ["'" + cell for cell in cells[risky]]
    return cells
