"""A column of text as dates, each as precise as it was written. The whole column settles what one value cannot."""

import datetime
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from statistics import median

import numpy as np
import pandas as pd
from dateutil import parser

from topiccheck.corpus.columns import listing
from topiccheck.errors import InputError
from topiccheck.notes import Note

DAY, MONTH, QUARTER, YEAR, DECADE = range(5)  # precisions

Date = tuple[int, int, int, int]  # year, month, day, precision

_BLANK = {"", "na", "n/a", "nan", "nat", "null", "none", "#n/a", "-", "?", "n.d.", "unknown", "undated"}
_CLOCK = re.compile(
    r"(?<=\d)(?:t|,? +(?:at )?)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?[a-z]{0,4} ?(?:[+-][\d:]+)?$"
)
_NUMBER = re.compile(r"(-?[0-9]{1,15})(?:\.0*)?")
_DECIMAL = re.compile(r"([0-9]{4,13})[.,][0-9]+|([12]),([0-9]{3})(?:\.0+)?")
_YEAR_FIRST = re.compile(r"(\d{3,4})(?:[-/.年] ?(\d\d?))(?:[-/.月] ?(\d\d?))?[.日月]?")
_YEAR_LAST = re.compile(r"(?:(\d\d?)[-/. ] ?)?(\d\d?)[-/. ] ?(\d{4})")
_QUARTER = re.compile(r"(?P<year>\d{4})[- ]?q(?P<quarter>[1-4])|q(?P<first>[1-4])[- /]?(?P<last>\d{4})")
_SHORT_YEAR = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d|(\d\d?[- ])?[a-z]{3,9}[- ](\d\d?,? )?'?\d\d")


@dataclass(frozen=True)
class Dates:
    """The distinct dates of a column, in order. Plain ordered numbers are held as years."""

    codes: np.ndarray  # int64 [row]: index into the rest, or -1
    year: np.ndarray  # int64 [date]
    month: np.ndarray  # from 1
    day: np.ndarray  # from 1
    precision: np.ndarray
    calendar: bool  # false for numbers such as volumes
    notes: tuple[Note, ...]

    @property
    def days(self) -> np.ndarray:
        """int64 [date]: days since 1970 began."""
        months = (12 * (self.year - 1970) + self.month - 1).astype("datetime64[M]")
        return months.astype("datetime64[D]").astype(np.int64) + self.day - 1

    @property
    def positions(self) -> np.ndarray:
        """float64 [date]: decimal years."""
        return self.year + (self.month - 1 + (self.day - 1) / 31) / 12

    def labels(self) -> list[str]:
        forms = ("{0:04}-{1:02}-{2:02}", "{0:04}-{1:02}", "{0:04}-Q{3}", "{0}", "{0}s")
        fields = zip(self.year.tolist(), self.month.tolist(), self.day.tolist(), self.precision, strict=True)
        return [forms[precision].format(y, m, d, (m + 2) // 3) for y, m, d, precision in fields]


def is_blank(value: str) -> bool:
    return value.strip().lower() in _BLANK


def read_dates(column: pd.Series, name: str, date_format: str | None) -> Dates:
    """A value that is missing, impossible or unreadable gets code -1. A column that is mostly unreadable is refused."""
    codes, distinct = pd.factorize(column.astype("str").fillna(""))
    written = ["" if is_blank(value) else " ".join(value.split()) for value in distinct.tolist()]
    if not any(written):
        raise InputError(f'The column "{name}" holds no dates. Name another with --time.')
    notes: list[Note] = []
    if date_format and date_format.lower() not in _NUMBERED:
        values, parse = written, _format_parser(date_format, name, notes)
    else:
        values = [_CLOCK.sub("", value.lower()) if len(value) < 100 else "?" for value in written]
        parse = _column_parser(list(dict.fromkeys(filter(None, values))), name, date_format, notes)
    parsed: dict[str, Date | None] = dict.fromkeys(values)
    for value in filter(None, parsed):
        with suppress(ValueError, ArithmeticError):
            parsed[value] = parse(value)
    dates = [parsed[value] for value in values]
    _require_readable(written, dates, np.bincount(codes), name, date_format)
    order = sorted({date for date in dates if date}, key=lambda date: (*date[:3], -date[3]))
    rank = {date: number for number, date in enumerate(order)}
    year, month, day, precision = np.array(order, np.int64).T
    if len(order) > 2 and (day == 1).all() and parse is not _plain_number:  # years or months stored as dates
        precision = np.maximum(precision, YEAR if (month == 1).all() else QUARTER if (month % 3 == 1).all() else MONTH)
    codes = np.array([rank[date] if date else -1 for date in dates])[codes]
    return Dates(codes, year, month, day, precision, parse is not _plain_number, tuple(notes))


def _require_readable(
    written: Sequence[str], dates: Sequence[Date | None], rows: np.ndarray, name: str, date_format: str | None
) -> None:
    unread = [number for number, value in enumerate(written) if value and not dates[number]]
    if rows[unread].sum() < rows[[bool(value) for value in written]].sum() / 2 or not unread:
        return
    examples = listing([written[number] for number in unread[:3]])
    if date_format:
        remedy = f'They do not fit --date-format "{date_format}". Mend it, or leave it out.'
    elif _SHORT_YEAR.fullmatch(_CLOCK.sub("", written[unread[0]].lower())):
        remedy = "Their years have two digits. Write the years in full, or give --date-format, such as %d/%m/%y."
    else:
        remedy = "Say how they are written with --date-format, such as %d/%m/%Y. For labels or groups, use --by."
    raise InputError(f'The column "{name}" has dates that cannot be read, such as {examples}. {remedy}')


def _day(date: datetime.date, precision: int = DAY) -> Date:
    return date.year, date.month, date.day, precision


def _format_parser(date_format: str, name: str, notes: list[Note]) -> Callable[[str], Date]:
    fields = set(re.findall("%(.)", date_format))
    if not fields & set("YyGcx") or len(fields) < len(re.findall("%.", date_format)):
        raise InputError(
            f'--date-format "{date_format}" must name the year, and each part once. '
            "Write it as in %d/%m/%Y, with %d for the day, %m or %B for the month and %Y for the year."
        )
    if "y" in fields:
        text = f'The two-digit years in "{name}" were read as 1969 to 2068. Write them in full if they are older.'
        notes.append(Note("warning", text))
    precision = DAY if fields & set("djuwcx") else MONTH if fields & set("mbB") else YEAR

    def parse(value: str) -> Date:
        value = value if fields & set("HIcX") else _CLOCK.sub("", value.lower())
        try:
            return _day(datetime.datetime.strptime(value, date_format), precision)
        except ValueError:
            return _day(datetime.date.fromisoformat(value))  # a spreadsheet's typed dates among written ones
        except re.error as error:
            raise ValueError(value) from error

    return parse


def _whole(value: str) -> int:
    if match := _NUMBER.fullmatch(value):
        return int(match[1])
    if match := _DECIMAL.fullmatch(value):
        return int(match[1] or match[2] + match[3])
    raise ValueError(value)


def _plain_number(value: str) -> Date:
    if abs(number := _whole(value)) >= 10**9:
        raise ValueError(value)
    return number, 1, 1, YEAR


def _excel(value: str) -> Date:
    return _day(datetime.date(1899, 12, 30) + datetime.timedelta(_whole(value)))


def _unix(value: str, per_second: int = 1) -> Date:
    return _day(datetime.date(1970, 1, 1) + datetime.timedelta(seconds=_whole(value) // per_second))


_NUMBERED: dict[str, Callable[[str], Date]] = {
    "number": _plain_number,
    "excel": _excel,
    "unix": _unix,
    "unix-ms": partial(_unix, per_second=1000),
}


def _column_parser(values: list[str], name: str, date_format: str | None, notes: list[Note]) -> Callable[[str], Date]:
    if date_format:
        return _NUMBERED[date_format.lower()]
    numbers = [abs(_whole(value)) for value in values if _NUMBER.fullmatch(value) or _DECIMAL.fullmatch(value)]
    if len(numbers) > len(values) / 2:
        size = median(numbers)
        if size < 1000 or 3000 <= size < 10_000 or 75_000 <= size < 100_000:
            return _plain_number
        if 10_000 <= size < 75_000 or size >= 10**8:
            kind = "excel" if size < 10**8 else "unix" if size < 10**10 else "unix-ms"
            meaning = "Excel's day numbers" if kind == "excel" else "Unix times"
            text = f'Read the numbers in "{name}" as {meaning} (--date-format {kind}; "number" takes them as they are).'
            notes.append(Note("choice", text))
            return _NUMBERED[kind]
    return partial(_written_date, day_first=_day_first(values, name))


def _day_first(values: list[str], name: str) -> bool:
    """Whether 03/05/1805 is in May. A number above 12 tells, and a few slips do not outweigh the rest."""
    pairs = {value: (int(m[1]), int(m[2])) for value in values if (m := _YEAR_LAST.fullmatch(value)) and m[1]}
    day_first = [value for value, (a, b) in pairs.items() if b <= 12 < a <= 31]
    month_first = [value for value, (a, b) in pairs.items() if a <= 12 < b <= 31]
    open_values = [value for value, (a, b) in pairs.items() if a != b and 0 < min(a, b) and max(a, b) <= 12]
    fewer, more = sorted([len(day_first), len(month_first)])
    if more > 4 * fewer or not (more or open_values):
        return len(day_first) > len(month_first)
    cause = (
        f"mixes dates with the day first ({day_first[0]}) and the month first ({month_first[0]})"
        if more
        else f"does not show whether the day or the month comes first in {open_values[0]}"
    )
    mark = re.findall(r"\D+", (day_first or open_values)[0])[0]
    raise InputError(
        f'The column "{name}" {cause}. Add --date-format "%d{mark}%m{mark}%Y" or --date-format "%m{mark}%d{mark}%Y".'
    )


def _written_date(value: str, day_first: bool) -> Date:
    value = value.strip("[]")
    if _NUMBER.fullmatch(value) or (_DECIMAL.fullmatch(value) and not _YEAR_FIRST.fullmatch(value)):
        digits = str(_whole(value))  # 1805, 180503 or 18050503
        if len(digits) not in (3, 4, 6, 8):
            raise ValueError(value)
        return _from_parts(digits[:4], digits[4:6], digits[6:])
    if match := _YEAR_FIRST.fullmatch(value):
        return _from_parts(*match.groups())
    if match := _YEAR_LAST.fullmatch(value):
        a, b, year = match.groups()
        return _from_parts(year, b, a) if day_first or a is None else _from_parts(year, a, b)
    if match := _QUARTER.fullmatch(value):
        return int(match["year"] or match["last"]), 3 * int(match["quarter"] or match["first"]) - 2, 1, QUARTER
    if match := re.fullmatch(r"(\d{3}0)'?s", value):
        return int(match[1]), 1, 1, DECADE
    return _named_month(value)


def _from_parts(year: str, month: str | None, day: str | None) -> Date:
    """Catalogues write 00 for a month or day that is not known."""
    m, d = int(month or 0), int(day or 0)
    if d and not m:
        raise ValueError(year)
    return _day(datetime.date(int(year), m or 1, d or 1), DAY if d else MONTH if m else YEAR)


def _named_month(value: str) -> Date:
    """dateutil fills gaps from a default, so two defaults show which parts were written."""
    if not (re.search(r"(?<!\d)\d{4}(?!\d)|\d{8}t", value) and re.search("[a-z]", value)):
        raise ValueError(value)
    with warnings.catch_warnings(action="ignore"):
        a, b = (parser.parse(value, default=datetime.datetime(2000 + 4 * n, n, n), ignoretz=True) for n in (1, 3))
    if a.year != b.year or f"{a.year:04}" not in value:
        raise ValueError(value)
    if a.month != b.month:
        return a.year, 1, 1, YEAR
    return _day(a) if a.day == b.day else (a.year, a.month, 1, MONTH)
