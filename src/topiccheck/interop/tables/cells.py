"""A table of numbers as R, pandas and spreadsheets write it: with or without a header and row names."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, islice
from typing import IO, Any

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import GUARD, as_text, listing, plain
from topiccheck.corpus.numbers import mostly_numbers, read_numbers
from topiccheck.corpus.read import delimited, tables
from topiccheck.corpus.read.decoding import decoded
from topiccheck.corpus.read.files import FilePath, display_name, open_bytes, peek
from topiccheck.errors import InputError
from topiccheck.options import Options

_TEXT = np.dtypes.StringDType()
_NUMBERED = re.compile(r"(\D*?)((?<![^\W_])-?\d{1,9}|\d{1,9})(?:\.0+)?((?:[\W_].*)?)", re.DOTALL)

Rows = Iterable[tuple[int, list[str]]]


@dataclass(frozen=True, eq=False)
class TableColumn:
    title: str  # "" for row names, or where the table has no header
    cells: np.ndarray  # [row]: text, or numbers

    @cached_property
    def numbers(self) -> np.ndarray:
        """float64 [row]: NaN where a cell is blank, and infinite where it is not a number."""
        return self.cells.astype(float) if self.cells.dtype.kind in "biuf" else _numbers(self.cells)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most cells are numbers. One mistyped cell must not turn a topic into metadata."""
        return mostly_numbers(self.numbers)

    @cached_property
    def is_fractional(self) -> bool:
        return self.is_numeric and bool((self.numbers[np.isfinite(self.numbers)] % 1 != 0).any())

    def texts(self) -> list[str]:
        return [GUARD.sub("", as_text(cell)) for cell in self.cells.tolist()]


@dataclass(frozen=True)
class ModelTable:
    name: str
    columns: list[TableColumn]
    lines: np.ndarray | None = None  # int64 [row], for a file
    written: np.ndarray | None = None  # bool [row, and row of nothing but separators]

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def place(self, row: int) -> str:
        return f"{self.name}, row {row}," if self.lines is None else f"{self.name}, line {self.lines[row]:,},"

    def find(self, *titles: str) -> TableColumn | None:
        """The column with the first of these titles that there is."""
        return next((c for title in titles for c in self.columns if plain(c.title) == plain(title)), None)

    def matrix(self, columns: list[TableColumn]) -> np.ndarray:
        """float64 [row, column], NaN where blank."""
        for column in columns:
            if len(wrong := np.flatnonzero(np.isinf(column.numbers))):
                raise InputError(
                    f'{self.place(wrong[0])} holds "{listing([column.cells[wrong[0]]])}" where a number belongs. '
                    "Write it like 0.25, with no mark between thousands."
                )
        return np.column_stack([column.numbers for column in columns])


def numbered(label: str) -> tuple[str, int, str] | None:
    """What stands before a topic's number, the number, and what follows: for V1, Topic 3 or -1_ship_navy."""
    match = _NUMBERED.fullmatch(label.strip())
    return match and (plain(match[1]), int(match[2]), match[3])


def topic_order(labels: list[str]) -> list[int]:
    """By number where each has one, since tools sort topic_10 before topic_2."""
    numbers = [parts[1] for parts in map(numbered, labels) if parts]
    return np.argsort(numbers).tolist() if len(set(numbers)) == len(labels) else list(range(len(labels)))


def read_model_table(source: Any, name: str, options: Options) -> ModelTable:
    """A table file or a data frame."""
    if not tables.is_path(source):
        return _of_frame(source, name)
    with open_bytes(source) as stream:
        return read_stream(stream, source, options)


def read_stream(stream: IO[bytes], path: FilePath, options: Options) -> ModelTable:
    name = display_name(path)
    if peek(stream, 4) == b"PAR1":
        return _of_records(path, options)
    if not tables.is_binary_table(stream):
        with decoded(stream, name, options.encoding) as text:
            if tables.is_json(text, path):
                return _of_records(path, options)
            return _of_rows(delimited.read_numbers(text, name), name)
    rows = max(tables.read_sheets(stream, name).values(), key=lambda rows: sum(map(len, rows)), default=[])
    first = delimited.header_by_shape(rows[: delimited.HEAD_ROWS])
    return _of_rows(enumerate(rows[first:], first + 1), name)


def _of_records(path: FilePath, options: Options) -> ModelTable:
    return _of_frame(pd.DataFrame(list(tables.read_records(path, options, None, [])), dtype=object), display_name(path))


def _of_rows(rows: Rows, name: str) -> ModelTable:
    lines, written, blocks, widths = [], [], [], []
    rows = iter(rows)
    head = list(islice(rows, 1000))
    # In a single column, a blank row is a document without a label, unless the whole file is double-spaced.
    single = all(len(row) <= 1 for _, row in head) and any(row for _, row in head[1::2])
    rows = _with_blank_cells([*head, *rows]) if single else chain(head, rows)
    while block := list(islice(rows, 1000)):
        filled = [single or any(map(str.strip, row)) for _, row in block]
        written += [kept for kept, (_, row) in zip(filled, block, strict=True) if kept or len(row) > 1]
        block = list(compress(block, filled))
        lines += [line for line, _ in block]
        widths += [len(row) for _, row in block]
        blocks.append(np.array([cell for _, row in block for cell in row], _TEXT))
    if len(lines) < 2:
        raise InputError(f"{name} has fewer than two rows. Give a table of numbers.")
    cells, width = np.strings.strip(np.concatenate(blocks)), int(np.bincount(widths[1:]).argmax())
    starts, sizes = np.cumsum([0, *widths[:-1]]), np.array(widths)
    for row in np.flatnonzero(sizes != width).tolist():
        surplus = cells[starts[row] + width : starts[row] + sizes[row]]
        if (surplus != "").any() or sizes[row] < width - (row == 0):
            raise InputError(
                f"{name}, line {lines[row]:,}, has {sizes[row]} cells, and most rows have {width}. "
                "Mend or remove that line, or write the table again."
            )
    first = ([""] * (width - widths[0]) + cells[: widths[0]].tolist())[:width]  # R leaves out the row names' title
    body = [cells[starts[1:] + column] for column in range(width)]
    columns = [TableColumn(title, column) for title, column in zip(first, body, strict=True)]
    if not (headed := widths[0] < width or _is_header(columns)):
        columns = [TableColumn("", cells[starts + column]) for column in range(width)]
    columns = [column for column in columns if column.title or (column.cells != "").any()]
    return ModelTable(name, columns, np.array(lines[headed:]), np.array(written[written.index(True) + headed :]))


def _with_blank_cells(rows: list[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    """Give each empty line one blank cell, and drop those at either end of the file."""
    held = [at for at, (_, row) in enumerate(rows) if row]
    return ((line, row or [""]) for line, row in rows[held[0] : held[-1] + 1])


def _is_header(columns: list[TableColumn]) -> bool:
    """Whether the first row is a header: it has words above numbers, or it just numbers the columns."""
    numeric = [column for column in columns if column.is_numeric]
    titles = _numbers(np.array([column.title for column in numeric], _TEXT))
    if np.isinf(titles).any() or not numeric:
        return True
    is_index = not columns[0].title and columns[0].is_numeric and not columns[0].is_fractional  # row numbers
    if is_index and (len(columns) == 2 or len(numeric) == 1):
        return True
    titles = titles[~np.isnan(titles)]
    if len(titles) < 2 or (titles % 1 != 0).any() or len(set(titles)) < len(titles):
        return False
    if any(column.is_fractional for column in numeric):
        return set(titles) != {0, 1} or [column.title for column in numeric[-2:]] == ["0", "1"]  # else two shares
    return titles[0] in (-1, 0, 1) and bool((np.diff(titles) == 1).all())


def _of_frame(source: Any, name: str) -> ModelTable:
    if not isinstance(source := tables.as_pandas(source), pd.DataFrame):
        raise InputError(f"{name} is a {type(source).__name__}. Give a model, a matrix, a data frame or a path.")
    if source.empty:
        raise InputError(f"{name} is an empty table. Give a table of numbers.")
    named = list(source.items())
    if not source.index.equals(pd.RangeIndex(len(source))) or source.index.name is not None:
        levels = map(source.index.get_level_values, range(source.index.nlevels))
        named[:0] = [(level.name, level.to_series()) for level in levels]
    columns = []
    for title, cells in named:
        if pd.api.types.is_integer_dtype(cells) and not cells.hasnans:
            values = cells.to_numpy(np.int64)
        elif pd.api.types.is_float_dtype(cells):
            values = cells.to_numpy(float, na_value=np.nan)
        else:
            values = np.array(list(map(_written, cells)), _TEXT)
        columns.append(TableColumn(re.sub(r"^Unnamed: \d+$", "", as_text(title)), values))
    return ModelTable(name, columns)


def _written(cell: Any) -> str:
    """A list of labels or of pairs keeps its brackets, as it would in a CSV file."""
    cell = cell.tolist() if isinstance(cell, np.ndarray) else cell
    return as_text(repr(cell) if isinstance(cell, list | tuple) else cell)


def _numbers(cells: np.ndarray) -> np.ndarray:
    with suppress(ValueError):
        return cells.astype(float)
    numbers, doubtful = read_numbers(cells)
    # A tool's shares and weights may well be 1.000 or 12.345, but its counts are not written as 1.200 beside 950.
    doubtful &= (np.strings.find(cells, ",") >= 0) | (np.isfinite(numbers) & (numbers >= 100) & ~doubtful).any()
    return np.where(doubtful, np.inf, numbers) / np.where(np.strings.endswith(cells, "%"), 100, 1)
