"""A column of text as dates, each as precise as it was written. The whole column settles what one value cannot."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from topiccheck.corpus import date_spellings as spellings
from topiccheck.corpus.columns import listing
from topiccheck.corpus.date_spellings import MONTH, NUMBER_FORMATS, QUARTER, YEAR, Date, Reader
from topiccheck.errors import InputError
from topiccheck.notes import Note

_BLANK = {"", "na", "n/a", "nan", "nat", "null", "none", "#n/a", "-", "?", "n.d.", "unknown", "undated"}
_SHORT_YEAR = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d|(\d\d?[- ])?[a-z]{3,9}[- ](\d\d?,? )?'?\d\d")
_TWO_YEARS = re.compile(r"([0-9]{4}) ?[-/–] ?(?:[0-9]{2})?([0-9]{2})")
_DECIMAL_YEAR = re.compile(r"([0-9]{4})\.([0-9]+)")
_EXCEL_DAYS = range(10_000, 75_000)  # 1927 to 2105
_LIKELY_YEARS = range(1000, 2101)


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
    if date_format and date_format.lower() not in NUMBER_FORMATS:
        values, reader = written, _format_reader(date_format, name, notes)
    else:
        values = _bare_years([spellings.without_clock(value[:100].lower()) for value in written])
        reader = NUMBER_FORMATS[date_format.lower()] if date_format else _column_reader(values, name, notes)
    parsed: dict[str, Date | None] = dict.fromkeys(values)
    for value in filter(None, parsed):
        with suppress(ValueError, ArithmeticError):
            parsed[value] = reader(value)
    dates = _coarsened([parsed[value] for value in values])
    _require_readable(written, dates, np.bincount(codes), name, date_format)
    order = sorted({date for date in dates if date}, key=lambda date: (*date[:3], -date[3]))
    rank = {date: number for number, date in enumerate(order)}
    year, month, day, precision = np.array(order, np.int64).T
    codes = np.array([rank[date] if date else -1 for date in dates])[codes]
    return Dates(codes, year, month, day, precision, reader is not spellings.plain_number, tuple(notes))


def _bare_years(values: list[str]) -> list[str]:
    """1805-06 among 1812-13 is a session, and 1805.10 among 1805.75 is a decimal year. Both count as 1805."""
    sessions = {value: match for value in values if (match := _TWO_YEARS.fullmatch(value))}
    decimals = {value: match for value in values if (match := _DECIMAL_YEAR.fullmatch(value))}
    years: dict[str, re.Match[str]] = {}
    if len(sessions) > 1 and all((int(match[1]) + 1) % 100 == int(match[2]) for match in sessions.values()):
        years |= sessions
    if not all(re.fullmatch("0+|0[1-9]|1[0-2]", match[2]) for match in decimals.values()):
        years |= decimals
    return [years[value][1] if value in years else value for value in values]


def _coarsened(dates: list[Date | None]) -> list[Date | None]:
    """Dates that are all the first of a month, a quarter or a year stand for those."""
    known = {date for date in dates if date}
    if len(known) < 3 or any(day > 1 for _, _, day, _ in known):
        return dates
    months = {month for _, month, _, _ in known}
    finest = YEAR if months == {1} else QUARTER if months == {1, 4, 7, 10} else MONTH
    return [date and (*date[:3], max(date[3], finest)) for date in dates]


def _require_readable(
    written: Sequence[str], dates: Sequence[Date | None], rows: np.ndarray, name: str, date_format: str | None
) -> None:
    unread = [number for number, value in enumerate(written) if value and not dates[number]]
    if rows[unread].sum() < rows[[bool(value) for value in written]].sum() / 2 or not unread:
        return
    examples = listing([written[number] for number in unread[:3]])
    if date_format:
        remedy = f'They do not fit --date-format "{date_format}". Mend it, or leave it out.'
    elif _SHORT_YEAR.fullmatch(spellings.without_clock(written[unread[0]].lower())):
        remedy = "Their years have two digits. Write the years in full, or give --date-format, such as %d/%m/%y."
    else:
        remedy = "Say how they are written with --date-format, such as %d/%m/%Y. For labels or groups, use --by."
    raise InputError(f'The column "{name}" has dates that cannot be read, such as {examples}. {remedy}')


def _format_reader(date_format: str, name: str, notes: list[Note]) -> Reader:
    fields = set(re.findall("%(.)", date_format))
    if not fields & set("YyGcx") or len(fields) < len(re.findall("%.", date_format)):
        raise InputError(
            f'--date-format "{date_format}" must name the year, and each part once. '
            "Write it as in %d/%m/%Y, with %d for the day, %m or %B for the month and %Y for the year."
        )
    if "y" in fields:
        text = f'The two-digit years in "{name}" were read as 1969 to 2068. Write them in full if they are older.'
        notes.append(Note("warning", text))
    return partial(spellings.by_format, date_format=date_format)


def _column_reader(values: list[str], name: str, notes: list[Note]) -> Reader:
    """Numbers may be years, plain counts such as volumes, Excel's day numbers or Unix times. Their size tells."""
    values = list(dict.fromkeys(filter(None, values)))
    written = partial(spellings.written_date, day_first=_day_first(values, name))
    numbers = np.array([abs(spellings.whole(value)) for value in values if spellings.NUMBER.fullmatch(value)])
    if not len(numbers):
        return written
    size, mostly_numbers = np.median(numbers), len(numbers) > len(values) / 2
    small = (numbers < _LIKELY_YEARS.start).mean() > 0.1 and size < _EXCEL_DAYS.start
    day_numbers = ((numbers >= _EXCEL_DAYS.start) & (numbers < _EXCEL_DAYS.stop)).mean() > 0.3
    if day_numbers or (mostly_numbers and size >= 10**8):
        kind = "excel" if day_numbers else "unix" if size < 10**10 else "unix-ms"
        meaning = "Excel's day numbers" if day_numbers else "Unix times"
        text = f'Read the numbers in "{name}" as {meaning}. --date-format number would take them as they are.'
        notes.append(Note("choice", text))
        # Excel leaves a bare year as it is. Only other early day numbers show that 1950 is a day in 1905.
        years = not (day_numbers and ((numbers >= _LIKELY_YEARS.stop) & (numbers < _EXCEL_DAYS.start)).any())
        return partial(_number_or_written, numbered=NUMBER_FORMATS[kind], written=written, years=years)
    return spellings.plain_number if mostly_numbers and (small or _LIKELY_YEARS.stop <= size < 100_000) else written


def _number_or_written(value: str, numbered: Reader, written: Reader, years: bool) -> Date:
    if spellings.NUMBER.fullmatch(value) and not (years and spellings.whole(value) in _LIKELY_YEARS):
        return numbered(value)
    return written(value)


def _day_first(values: list[str], name: str) -> bool:
    """Whether 03/05/1805 is in May. A number above 12 tells, and a few slips do not outweigh the rest."""
    pairs = {value: (int(m[1]), int(m[2])) for value in values if (m := spellings.YEAR_LAST.fullmatch(value)) and m[1]}
    day_first = [value for value, (a, b) in pairs.items() if b <= 12 < a <= 31]
    month_first = [value for value, (a, b) in pairs.items() if a <= 12 < b <= 31]
    open_values = [value for value, (a, b) in pairs.items() if a != b and min(a, b) > 0 and max(a, b) <= 12]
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
