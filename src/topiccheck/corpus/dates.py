"""A column of text as dates, each as precise as it was written. The whole column settles what one value cannot."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from topiccheck.corpus import date_spellings as spellings
from topiccheck.corpus.columns import listing
from topiccheck.corpus.date_spellings import DAY, HOUR, MONTH, NUMBER_FORMATS, QUARTER, YEAR, Date, Reader
from topiccheck.errors import InputError
from topiccheck.notes import Note

YEARS_IN = np.array([1 / 8766, 1 / 365, 1 / 12, 1 / 4, 1, 10])  # [precision]

_FEW_DAYS = 3  # dates that lie within so many days keep their hours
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
    hour: np.ndarray  # from 0
    precision: np.ndarray
    calendar: bool  # false for numbers such as volumes
    notes: tuple[Note, ...]

    @property
    def days(self) -> np.ndarray:
        """int64 [date]: days since 1970 began."""
        months = (12 * (self.year - 1970) + self.month - 1).astype("datetime64[M]")
        return months.astype("datetime64[D]").astype(np.int64) + self.day - 1

    @property
    def middles(self) -> np.ndarray:
        """float64 [date]: the middle of the hour, day, month, quarter, year or decade, in decimal years."""
        timed = decimal_years(24 * self.days + np.where(self.precision == HOUR, self.hour + 0.5, 12))
        return np.where(self.precision <= DAY, timed, self.year + (self.month - 1) / 12 + YEARS_IN[self.precision] / 2)

    def labels(self) -> list[str]:
        day = "{0:04}-{1:02}-{2:02}"
        forms = (day + " {4:02}:00", day, "{0:04}-{1:02}", "{0:04}-Q{3}", "{0}", "{0}s")
        fields = zip(*(a.tolist() for a in (self.year, self.month, self.day, self.hour, self.precision)), strict=True)
        return [forms[precision].format(y, m, d, (m + 2) // 3, h) for y, m, d, h, precision in fields]


def decimal_years(hours: np.ndarray) -> np.ndarray:
    """Hours since 1970 began, as years with a fraction."""
    year = np.floor(hours).astype(np.int64).astype("datetime64[h]").astype("datetime64[Y]")
    start, end = (one.astype("datetime64[h]").astype(np.int64) for one in (year, year + np.timedelta64(1, "Y")))
    return 1970 + year.astype(np.int64) + (hours - start) / (end - start)


def is_blank(value: str) -> bool:
    return value.strip().lower() in _BLANK


def read_dates(column: pd.Series, name: str, date_format: str | None, period: str | int | None = None) -> Dates:
    """A value that is missing, impossible or unreadable gets code -1. A column that is mostly unreadable is refused."""
    codes, distinct = pd.factorize(column.astype("str").fillna(""))
    written = ["" if is_blank(value) else " ".join(value.split()) for value in distinct.tolist()]
    if not any(written):
        raise InputError(f'The column "{name}" holds no dates. Name another with --time.')
    notes: list[Note] = []
    numbers = date_format.lower() if date_format else None
    if date_format and date_format.lower() not in NUMBER_FORMATS:
        values, reader = written, _format_reader(date_format, name, notes)
    else:
        values = _bare_years([spellings.without_clock(value[:100].lower()) for value in written])
        reader, numbers = (NUMBER_FORMATS[numbers], numbers) if numbers else _column_reader(values, name, notes)
    parsed: dict[str, Date | None] = dict.fromkeys(values)
    for value in filter(None, parsed):
        with suppress(ValueError, ArithmeticError):
            parsed[value] = reader(value)
    dates = _coarsened([parsed[value] for value in values])
    _require_readable(written, dates, np.bincount(codes), name, date_format)
    rows = np.bincount(codes)
    hours = [-1] * len(dates)
    if period == "hour" or (period is None and _within_few_days(dates, rows)):
        hours = _hours(written, dates, rows, numbers, period == "hour")
    timed = [d and (*d[:3], max(h, 0), HOUR if h >= 0 else d[3]) for d, h in zip(dates, hours, strict=True)]
    order = sorted({date for date in timed if date}, key=lambda date: (*date[:4], -date[4]))
    rank = {date: number for number, date in enumerate(order)}
    year, month, day, hour, precision = np.array(order, np.int64).T
    codes = np.array([rank[date] if date else -1 for date in timed])[codes]
    return Dates(codes, year, month, day, hour, precision, reader is not spellings.plain_number, tuple(notes))


def _within_few_days(dates: Sequence[Date | None], rows: np.ndarray) -> bool:
    """Whether nine rows in ten are too close together for a trend by day."""
    ordinals = {date: datetime.date(*date[:3]).toordinal() for date in set(dates) if date and date[3] == DAY}
    days = np.repeat([ordinals.get(date, 0) if date else 0 for date in dates], rows)
    return bool(days.any() and np.ptp(np.quantile(days[days > 0], [0.05, 0.95], method="nearest")) < _FEW_DAYS)


def _hours(
    written: Sequence[str], dates: Sequence[Date | None], rows: np.ndarray, numbers: str | None, asked: bool
) -> list[int]:
    """Each value's hour, or -1. Unless asked for, hours are kept only if nearly all rows have one, and they vary."""
    daily = np.array([bool(date and date[3] == DAY) for date in dates])
    hours = np.where(daily, [spellings.hour_of(value[:100].lower(), numbers) for value in written], -1)
    bare, timed = rows[daily & (hours < 0)].sum(), rows[hours >= 0].sum()
    if bare < timed / 10:  # spreadsheets and data frames write midnight as a bare day
        hours[daily & (hours < 0)] = 0
    usable = bare < timed / 10 and len(set(hours[daily])) > 3
    return hours.tolist() if asked or usable else [-1] * len(hours)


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


def _column_reader(values: list[str], name: str, notes: list[Note]) -> tuple[Reader, str | None]:
    """Numbers may be years, plain counts such as volumes, Excel's day numbers or Unix times. Their size tells."""
    values = list(dict.fromkeys(filter(None, values)))
    written = partial(spellings.written_date, day_first=_day_first(values, name))
    numbers = np.array([abs(spellings.whole(value)) for value in values if spellings.NUMBER.fullmatch(value)])
    if not len(numbers):
        return written, None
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
        return partial(_number_or_written, numbered=NUMBER_FORMATS[kind], written=written, years=years), kind
    plain = mostly_numbers and (small or _LIKELY_YEARS.stop <= size < 100_000)
    return spellings.plain_number if plain else written, None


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
