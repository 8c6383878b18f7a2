"""Whether a quoted cell that spans lines is one text, or rows that a stray quotation mark has swallowed."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

_SAMPLE = 200  # rows that show what each column's cells look like


@dataclass
class Spans:
    """The first lines of the rows that have such a cell."""

    texts: list[int] = field(default_factory=list)
    doubtful: list[int] = field(default_factory=list)
    swallowing: list[int] = field(default_factory=list)
    escaped: bool = False  # whether one has a doubled quotation mark, as a program that quotes would write it
    needed: bool = False  # whether some cell on one line is quoted because it holds a separator
    bad: int | None = None  # the line of a quoted cell that does not end as it should

    @property
    def careful(self) -> bool:
        """Whether a program put the quotation marks there. Stray ones seldom make so many pairs."""
        return self.escaped or self.needed or len(self.texts) + len(self.doubtful) >= 5


def shape(cell: str) -> str:
    return re.sub(r"\d+", "9", cell.strip().strip('"')) if len(cell) < 60 else ""


def column_shapes(rows: Iterable[Sequence[str]]) -> dict[int, str]:
    """For each column of ids, dates or numbers, the form of its cells: "d9" for d1 and d25."""
    shapes: dict[int, Counter[str]] = {}
    for _, row in zip(range(_SAMPLE), rows, strict=False):
        for column, cell in enumerate(row):
            shapes.setdefault(column, Counter())[shape(cell)] += 1
    usual = {column: (*counts.most_common(1)[0], counts.total()) for column, counts in shapes.items()}
    return {column: form for column, (form, n, total) in usual.items() if "9" in form and n >= 0.8 * total}


def judge(spans: Spans, line: int, row: Sequence[str], width: int, separator: str, shapes: dict[int, str]) -> None:
    """Add this row to one of the lists, if a cell of it spans lines, or has taken in cells that the row lacks."""
    short = separator == "\t" and len(row) < width
    doubts = [
        _doubt(row, column, width, separator, shapes)
        for column, cell in enumerate(row)
        if "\n" in cell or (short and "\t" in cell)
    ]
    if max(doubts, default=0) or (doubts and any("\n" in cell for cell in row)):
        (spans.texts, spans.doubtful, spans.swallowing)[max(doubts)].append(line)
        spans.escaped |= any('"' in cell and "\n" in cell for cell in row)


def _doubt(row: Sequence[str], column: int, width: int, separator: str, shapes: dict[int, str]) -> int:
    """0 for a text, 2 for rows, and 1 between. Swallowed rows begin with the rest of the row that holds the cell."""
    cell, tabs = row[column], separator == "\t"
    if width == 1:
        return int("\n\n" not in cell and '"' not in cell)
    first, *later = (line.split(separator) for line in cell.split("\n"))
    later = [cells for cells in later if any(cells)]

    def is_key(cells: list[str], start: int, at: int) -> bool:
        """Prose too has lines such as "1805, the year" and "1,000 men", but their numbers do not count on."""
        value, after = cells[at - start], cells[at - start + 1 :]
        if shape(value) != shapes[at]:
            return False
        steps = _number(value) - _number(row[at]) if at < len(row) else 0
        prose = not tabs and (value.startswith(" ") or bool(after and re.match(r" |\d{3}\b", after[0])))
        return shapes[at][0].isalpha() or (len(cells) > 1 and (0 < abs(steps) <= len(later) or not prose))

    def resembles_a_row(cells: list[str], start: int = 0) -> bool:
        return any(is_key(cells, start, at) for at in shapes if start <= at < start + len(cells))

    alike = sum(map(resembles_a_row, later)) + resembles_a_row(first, column)
    # If the quote closes before the last row's key, that key lands in another column.
    keys = [(shapes[at], _number(row[at]) + len(later)) for at in shapes if at < column and later]
    alike += any((shape(value), _number(value)) in keys for value in row[column + 1 :]) and len(first) > 1
    parted = [len(cells) > 1 and bool(cells[0]) and (tabs or not cells[1].startswith(" ")) for cells in later]
    in_step = bool(later) and len(first) >= width - column and len(later[-1]) == column + 1
    in_step &= all(len(cells) >= width for cells in later[:-1]) and all(parted[: len(later) - (column == 0)])
    if alike > len(later) / 2 or (not shapes and (in_step or (tabs and bool(later) and all(parted)))):
        return 2
    return int(bool(alike or (tabs and any(parted))))


def _number(cell: str) -> int:
    return int(re.sub(r"\D", "", cell[:60]) or 0)
