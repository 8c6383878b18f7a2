"""CSV and its kin: where the header is, what separates the cells, and every row under it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from typing import IO, Any

from topiccheck.corpus.columns import find_column, listing
from topiccheck.corpus.read import quoting
from topiccheck.corpus.read.files import peek
from topiccheck.errors import InputError
from topiccheck.notes import Note

HEAD_ROWS = 50  # a header is looked for this far down

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"  # in a table of one column, a comma is part of the text
_QUOTED_WITH_CAUSE = re.compile(r'(?m)(?:^|[,;\t])"[^"\n,;]*[,;][^"\n]*"(?:$|[,;\t])')

csv.field_size_limit(2**31 - 1)


def width(row: Sequence[str]) -> int:
    """The number of cells up to the last that holds something."""
    return next((number for number in range(len(row), 0, -1) if row[number - 1].strip()), 0)


def header_with(rows: Sequence[Sequence[str]], key: str | None) -> int | None:
    """The first and widest row that names `key`. A title may hold that word too, and so may a row of data."""
    found = [number for number, row in enumerate(rows) if key and find_column((c for c in row if len(c) < 200), key)]
    if not found:
        return None
    number = max(found, key=lambda number: width(rows[number]))
    above = [row for row in rows[:number] if width(row) >= width(rows[number])]
    adjoining = takewhile(lambda row: width(row) >= width(rows[number]), reversed(rows[:number]))
    among_data = len(list(adjoining)) > 1 or (above and any(cell.strip().isdigit() for cell in rows[number]))
    return None if among_data else number


def header_by_shape(rows: Sequence[Sequence[str]]) -> int:
    """The first row that is about as wide as most."""
    usual = _usual_width(rows)[0]
    return next((number for number, row in enumerate(rows) if width(row) >= max(min(usual, 2), usual - 1)), 0)


def is_prose(cell: str) -> bool:
    return cell.count(" ") >= 4


def lacks_header(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row is one more of the rest: it has a text, and ids or dates that are written like theirs."""
    shapes = quoting.column_shapes(rows[1:])
    alike = all(at < len(rows[0]) and quoting.shape(rows[0][at]) == shape for at, shape in shapes.items())
    # A survey's header has sentences too, but they are questions, or stand beside titles such as "Timestamp".
    sentences = [cell for cell in rows[0] if is_prose(cell) and not re.search(r"[?:]\s*$", cell)]
    recurs = any(cell and cell in row for cell in rows[0] for row in rows[1:])
    return alike and bool(sentences) and (bool(shapes) or recurs or width(rows[0]) == 1)


def has_header(text: IO[str], key: str) -> bool:
    """Whether a file that might be prose begins with a row of several cells, one of which is `key`."""
    line = peek(text, 10_000).partition("\n")[0]
    rows: Iterator[list[str]] = (next(_reader([line], separator), []) for separator in _SEPARATORS)
    return any(len(row) > 1 and find_column(row, key) and max(map(len, row)) < 200 for row in rows)


def looks_like_table(text: IO[str], key: str) -> bool:
    """Whether a file that might be prose has a header that names `key`, or as many tabs in nearly every line."""
    heads = _heads(text)
    for separator, rows in heads.items():
        fit, length = _header_fit(rows, key)
        on_top = header_with(rows, key) == 0
        if (fit > 0.8 and (length > 1 or on_top)) or (separator == "\t" and length > 1 and on_top):
            return True
    unquoted = [line.split("\t") for line in peek(text, 1 << 20).split("\n")[:HEAD_ROWS]]
    return any(
        _regularity(rows) > 0.9 and all(row[0] for row in rows[1:] if width(row)) for rows in (heads["\t"], unquoted)
    )


def read_rows(
    text: IO[str], name: str, key: str | None, notes: list[Note], trust_quotes: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line and its cells, from the header on."""
    heads = _heads(text)
    if inner := next((one for one in heads if _has_rows_in_quotes(heads[one], one, key)), None):
        notes.append(Note.choice("rows-in-quotes", f"Removed the quotation marks around whole rows of {name}."))
        text = _without_outer_quotes(text, inner)
        heads = _heads(text)
    separator = max(heads, key=lambda s: (_header_fit(heads[s], key), _regularity(heads[s])))
    rows = heads[separator]
    header = header_with(rows, key)
    header = header_by_shape(rows) if header is None else header
    if not rows:
        return
    if len(rows[header]) == 1:
        separator = _NO_SEPARATOR
    titles = _reader(text, separator)
    for _ in islice(titles, header):
        pass
    first = titles.line_num + 1
    shapes = quoting.column_shapes(rows[header + 1 :])
    spans = _spans(_quoted_rows(text, separator, first), separator, shapes)
    text.seek(0)
    spans.needed = bool(_QUOTED_WITH_CAUSE.search(peek(text, 1 << 20)))
    quoted = (trust_quotes and spans.bad is None) or _quotes_enclose(spans, name, separator, notes)
    lines = islice(text, first - 1, None)
    if quoted:
        yield from _quoted_rows(lines, separator, first)
    else:
        yield from ((number, _split_line(line, separator)) for number, line in enumerate(lines, first))


def read_numbers(text: IO[str], name: str) -> Iterator[tuple[int, list[str]]]:
    """As read_rows, for a table that holds no prose. numpy.savetxt and R's write.table put spaces between cells."""
    lines = [line for line in peek(text, 1 << 20).splitlines()[:HEAD_ROWS] if line.strip()]
    title, *rows = list(map(_between_spaces, lines)) or [[]]
    named = len(title) > 1 or len({row[0] for row in rows if row}) == len(rows)  # R gives its row names no title
    spaced = named and _usual_width(rows)[0] > 1
    if not spaced and len(title) == 1 and find_column(("label", "labels", "topic", "topics"), title[0]):
        return read_rows(text, name, title[0], [])  # a single column, whatever marks its labels hold
    if not spaced or sum(any(mark in line for mark in _SEPARATORS) for line in lines) > len(lines) / 2:
        return read_rows(text, name, None, [])
    return enumerate(map(_between_spaces, text), 1)


def _between_spaces(line: str) -> list[str]:
    return next(_reader([line.strip().removeprefix("#").strip()], " "))


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _heads(text: IO[str]) -> dict[str, list[list[str]]]:
    """The first rows under each separator."""
    start = peek(text, 1 << 20)
    return {separator: list(islice(_reader(io.StringIO(start), separator), HEAD_ROWS)) for separator in _SEPARATORS}


def _has_rows_in_quotes(rows: Sequence[Sequence[str]], separator: str, key: str | None) -> bool:
    """Whether single cells hold whole rows. Excel saves a table so after it has opened it with the wrong separator."""
    cells = (io.StringIO(row[0], newline="") for row in rows if len(row) == 1)
    inner: list[list[str]] = [next(_reader(cell, separator), []) for cell in cells]
    header = inner[0] if rows and len(rows[0]) == 1 else next(iter(rows), [])
    whole = sum(len(row) == len(header) for row in inner)
    return len(header) > 1 and bool(key and find_column(header, key)) and whole > max(2, 0.9 * len(inner))


def _without_outer_quotes(text: IO[str], separator: str) -> IO[str]:
    unwrapped = io.StringIO(newline="")
    writer = csv.writer(unwrapped, delimiter=separator)
    for row in _reader(text, separator):
        if len(row) == 1:
            unwrapped.write(row[0] + "\n")
        else:
            writer.writerow(row)
    unwrapped.seek(0)
    return unwrapped


def _header_fit(rows: Sequence[Sequence[str]], key: str | None) -> tuple[float, int]:
    """Return the fraction of later rows that are as long as the header that names `key`, and that length."""
    header = header_with(rows, key)
    if header is None:
        return -1, 0
    alike = [len(row) == len(rows[header]) for row in rows[header + 1 :] if width(row)]
    return sum(alike) / max(len(alike), 1), len(rows[header])


def _usual_width(rows: Sequence[Sequence[str]]) -> tuple[int, float]:
    """The commonest width of the rows that are not blank, and the share that have it."""
    widths = Counter(filter(None, map(width, rows)))
    usual = max(widths, key=lambda size: (widths[size], size), default=0)
    return usual, widths[usual] / max(widths.total(), 1)


def _regularity(rows: Sequence[Sequence[str]]) -> float:
    usual, share = _usual_width(rows)
    return share if usual > 1 else 0


class _BadQuote(Exception):
    """A quoted cell that begins on the line in args[0] does not end as it should."""


def _quoted_rows(lines: Iterable[str], separator: str, first: int) -> Iterator[tuple[int, list[str]]]:
    line, reader = first, _reader(lines, separator, strict=True)
    try:
        for row in reader:
            yield line, row
            line = first + reader.line_num
    except csv.Error as error:
        raise _BadQuote(line) from error


def _spans(rows: Iterator[tuple[int, list[str]]], separator: str, shapes: dict[int, str]) -> quoting.Spans:
    spans, n_columns = quoting.Spans(), 0
    try:
        for line, row in rows:
            n_columns = n_columns or len(row)
            quoting.judge(spans, line, row, n_columns, separator, shapes)
    except _BadQuote as error:
        spans.bad = error.args[0]
    return spans


def _quotes_enclose(spans: quoting.Spans, name: str, separator: str, notes: list[Note]) -> bool:
    """Whether quotation marks enclose cells. Many programs write tabs without quoting, so one may be just that."""
    bad, unsure = spans.bad, sorted(spans.swallowing + spans.doubtful)
    if bad is None and len(spans.texts) >= 3 * len(spans.swallowing) and (spans.careful or not unsure):
        if unsure and len(spans.texts) < 20:
            text = (
                f"{name} quotes its cells, so lines between quotation marks were read as one text (from line "
                f"{listing(unsure)}). If they are rows of their own, remove the mark that opens them."
            )
            notes.append(Note.choice("quote-spans-lines", text))
        return True
    if separator in ("\t", _NO_SEPARATOR) and not spans.texts and (bad or (spans.swallowing and not spans.escaped)):
        first = spans.swallowing[0] if spans.swallowing else bad
        text = f"Read each line of {name} as a row, and the quotation mark on line {first} as text."
        notes.append(Note.choice("quote-as-text", text))
        return False
    if bad:
        raise InputError(
            f"{name}, line {bad}: a quotation mark opens a cell and does not close it. Put the whole cell in "
            'quotes and write each quotation mark inside it twice (""), or save the table as xlsx or JSON Lines.'
        )
    raise InputError(
        f"{name}, line {(spans.swallowing or unsure)[0]}: a quotation mark opens a cell and takes in the rows that "
        "follow. If they are rows, remove that mark. If they are one text, add --verbatim or save the table as xlsx."
    )


def _split_line(line: str, separator: str) -> list[str]:
    cells = line.removesuffix("\n").split(separator) if line.strip() else []
    for number, cell in enumerate(cells):
        if cell.startswith('"'):
            with suppress(csv.Error):
                cells[number] = next(_reader([cell], separator, strict=True))[0]
    return cells
