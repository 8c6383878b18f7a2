"""A column of text as dates, each as precise as it was written. The whole column settles what one value cannot."""

import datetime
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.dates import numbers as date_numbers
from topiccheck.corpus.dates import spellings
from topiccheck.corpus.dates import uncertain as uncertain_dates
from topiccheck.corpus.dates.hours import in_universal_time, read_hours, within_few_days, zone_of
from topiccheck.corpus.dates.spellings import DAY, HOUR, MONTH, NUMBER_FORMATS, QUARTER, YEAR, Date, Reader
from topiccheck.errors import InputError
from topiccheck.notes import Note

YEARS_IN = np.array([1 / 8766, 1 / 365, 1 / 12, 1 / 4, 1, 10])  # [precision]
_MONTHS_IN = np.array([0, 0, 1, 3, 12, 120])

_BLANK = re.compile(r"\W*(|#?n/?a|nan|nat|null|none|[ns]\.? ?d|s\. ?a|o\. ?[jd]|no date|unknown|undated|missing)\W*")
_SHORT_YEAR = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d|(\d\d?[- ])?[a-z]{3,9}[- ](\d\d?,? )?'?\d\d|['’]\d\d|\d\d/\d\d")
_DECIMAL_YEAR = re.compile(r"([0-9]{4})\.([0-9]+)")
_ZERO_DATE = re.compile(r"0+([-/.]0+){2}|1900-01-00")
# What programs write for an empty date: their day zero, or the last day that they can hold.
_EMPTY_DAYS = {(1970, 1, 1), (1969, 12, 31), (1900, 1, 1), (1899, 12, 30), (1899, 12, 31), (1, 1, 1), (9999, 12, 31)}


@dataclass(frozen=True)
class _Guess:
    """A reading that the user should check, which is reported with the range of dates that it gave."""

    code: str
    reading: str
    remedy: str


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
    notes: tuple[Note, ...] = ()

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

    def hours(self) -> tuple[np.ndarray, np.ndarray]:
        """int64 [date]: its start and its end, in hours since 1970 began."""
        start = 24 * self.days + self.hour
        months = (12 * (self.year - 1970) + self.month - 1 + _MONTHS_IN[self.precision]).astype("datetime64[M]")
        end = months.astype("datetime64[h]").astype(np.int64)
        return start, np.select([self.precision == HOUR, self.precision == DAY], [start + 1, start + 24], end)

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
    return len(value) < 20 and bool(_BLANK.fullmatch(value.lower()))


def read_dates(column: pd.Series, name: str, date_format: str | None, period: str | int | None = None) -> Dates:
    """A value that is missing, impossible or unreadable gets code -1. A column that is mostly unreadable is refused."""
    codes, distinct = pd.factorize(column.astype("str").fillna(""))
    written = ["" if is_blank(value) else " ".join(value.split()) for value in distinct.tolist()]
    rows, guesses, form = np.bincount(codes), list[_Guess](), date_format
    if form and form.lower() not in NUMBER_FORMATS:
        values = written
        dates = _read_by_format(values, form, name, guesses)
    else:
        form = form and form.lower()
        values = _plain_values(written, rows, name, form, guesses)
        reader, form = (NUMBER_FORMATS[form], form) if form else _column_reader(_tally(values, rows), name, guesses)
        dates = _parse(values, reader)
    _require_readable(
        [value and shown for value, shown in zip(values, written, strict=True)], dates, rows, name, date_format
    )
    dates = _coarsened(_without_empty_days(dates, rows))
    hours = [-1] * len(dates)
    if period == "hour" or (period is None and within_few_days(dates, rows)):
        hours = read_hours(written, dates, rows, form, period == "hour")
    if max(hours) >= 0 and len(set(zones := list(map(zone_of, written))) - {None}) > 1:
        dates, hours = in_universal_time(written, dates, hours, zones)
        guesses.append(_Guess("time-zones-differ", f'Put the hours in "{name}" into UTC, since their zones differ', ""))
    timed = [d and (*d[:3], max(h, 0), HOUR if h >= 0 else d[3]) for d, h in zip(dates, hours, strict=True)]
    order = sorted({date for date in timed if date}, key=lambda date: (*date[:4], -date[4]))
    rank = {date: number for number, date in enumerate(order)}
    year, month, day, hour, precision = np.array(order, np.int64).T
    codes = np.array([rank[date] if date else -1 for date in timed])[codes]
    found = Dates(codes, year, month, day, hour, precision, form != "number")
    labels = found.labels() if guesses else [""]
    notes = (
        Note.choice(one.code, f"{one.reading}, which gave {labels[0]} to {labels[-1]}. {one.remedy}".strip())
        for one in guesses
    )
    return replace(found, notes=tuple(notes))


def _tally(values: Sequence[str], rows: np.ndarray) -> Counter[str]:
    """How many rows have each value that is not blank."""
    tally: Counter[str] = Counter()
    for value, number in zip(values, rows.tolist(), strict=True):
        tally[value] += number
    del tally[""]
    return tally


def _parse(values: Sequence[str], reader: Reader) -> list[Date | None]:
    parsed: dict[str, Date | None] = dict.fromkeys(values)
    for value in filter(None, parsed):
        with suppress(ValueError, ArithmeticError):
            parsed[value] = reader(value)
    return [parsed[value] for value in values]


def _plain_values(
    written: list[str], rows: np.ndarray, name: str, form: str | None, guesses: list[_Guess]
) -> list[str]:
    """The values in lower case, without clocks, doubts, ranges and the numbers that stand for no date."""
    values = [spellings.without_clock(value[:100].lower()) for value in written]
    tally = _tally(values, rows)
    plain = {value: uncertain_dates.without_doubt(value) for value in tally}
    if doubtful := [value for value in tally if plain[value] != value and re.search(r"\d{4}", plain[value])]:
        examples = listing(f"{value} as {plain[value]}" for value in doubtful[:3])
        number = counted(sum(tally[value] for value in doubtful), "uncertain date")
        guesses.append(
            _Guess(
                "uncertain-dates",
                f'Read {number} in "{name}" as exact ({examples})',
                "Empty any that you do not trust.",
            )
        )
    if years := uncertain_dates.first_years(set(plain.values())):
        examples = listing(f"{value} as {years[value]}" for value in sorted(years)[:3])
        remedy = "If they are months, give --date-format %Y-%m." if re.fullmatch(r"\d{4}-\d\d", min(years)) else ""
        guesses.append(
            _Guess("year-ranges", f'Read each range of years in "{name}" as its first year ({examples})', remedy)
        )
    decimals = {value: match for value in tally if (match := _DECIMAL_YEAR.fullmatch(value))}
    if not all(re.fullmatch("0+|0[1-9]|1[0-2]", match[2]) for match in decimals.values()):
        years |= {value: match[1] for value, match in decimals.items()}  # 1805.10 among 1805.75 is not October
    plain = {value: years.get(bare, bare) for value, bare in plain.items()}
    missing = set() if form == "number" else date_numbers.placeholders(tally)
    missing |= set(filter(_ZERO_DATE.fullmatch, tally))
    return ["" if not value or value in missing else plain[value] for value in values]


def _without_empty_days(dates: list[Date | None], rows: np.ndarray) -> list[Date | None]:
    """Blank a program's empty date, such as 1970-01-01, if several rows have it and it is far from the others."""
    suspects = {date for date in dates if date and date[3] == DAY and date[:3] in _EMPTY_DAYS}
    others = {date for date in dates if date and date not in suspects}
    if not suspects or len(others) < 3 or all(date[2] == 1 for date in others):
        return dates
    years = np.unique([date[0] for date in others])
    reach = 3 * np.diff(years).max(initial=1)
    empty = {
        date
        for date in suspects
        if not years[0] - reach <= date[0] <= years[-1] + reach and rows[[one == date for one in dates]].sum() > 1
    }
    return [None if date in empty else date for date in dates]


def _coarsened(dates: list[Date | None]) -> list[Date | None]:
    """If every date is the first day of a month, a quarter or a year, take the dates to be only that precise."""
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
    if not any(written):
        raise InputError(f'The column "{name}" holds no dates. Name another with --time.')
    if rows[unread].sum() < rows[[bool(value) for value in written]].sum() / 2:
        return
    examples = listing([written[number] for number in unread[:3]])
    if date_format:
        remedy = f'They do not fit --date-format "{date_format}". Mend it, or leave it out.'
    elif _SHORT_YEAR.fullmatch(spellings.without_clock(written[unread[0]].lower())):
        remedy = "Their years have two digits. Write the years in full, or give --date-format, such as %d/%m/%y."
    else:
        remedy = "Say how they are written with --date-format, such as %d/%m/%Y. For labels or groups, use --by."
    raise InputError(f'The column "{name}" has dates that cannot be read, such as {examples}. {remedy}')


def _read_by_format(values: list[str], date_format: str, name: str, guesses: list[_Guess]) -> list[Date | None]:
    fields = set(re.findall("%(.)", date_format))
    if not fields & set("YyGcx") or len(fields) < len(re.findall("%.", date_format)):
        raise InputError(
            f'--date-format "{date_format}" must name the year, and each part once. '
            "Write it as in %d/%m/%Y, with %d for the day, %m or %B for the month and %Y for the year."
        )
    dates = _parse(values, partial(spellings.by_format, date_format=date_format))
    if "y" not in fields:
        return dates
    now = datetime.date.today().year
    future = any(date and date[0] > now for date in dates)
    window = f"{now - 99} to {now}" if future else "1969 to 2068"
    dates = [(date[0] - 100, *date[1:]) if date and date[0] > now else date for date in dates]
    years = [date[0] for date in dates if date]
    if years and max(years) - min(years) >= 95:  # neighbouring years have landed a century apart
        raise InputError(
            f'The two-digit years in "{name}" would run from {min(years)} to {max(years)}, so some may be in the wrong '
            "century. Write the years in full, and use %Y."
        )
    remedy = "Write them in full if they are older."
    guesses.append(_Guess("two-digit-years", f'Read the two-digit years in "{name}" as {window}', remedy))
    return dates


def _column_reader(rows: Counter[str], name: str, guesses: list[_Guess]) -> tuple[Reader, str | None]:
    """How to read each value, and what kind of numbers the column holds, if any."""
    written = partial(spellings.written_date, day_first=_day_first(rows, name, guesses))
    kind = date_numbers.kind_of_numbers(rows, name)
    if kind is None:
        return written, None
    remedy = "--date-format number would take them as they are."
    if kind == "number":
        remedy = "If they are dates, say how they are written with --date-format, such as %y."
    guesses.append(_Guess("numbers-as-dates", f'Read the numbers in "{name}" as {date_numbers.MEANINGS[kind]}', remedy))
    if kind in ("number", "digits"):
        return NUMBER_FORMATS.get(kind, written), kind
    years = kind != "excel" or date_numbers.keeps_years(rows)
    return partial(_number_or_written, numbered=NUMBER_FORMATS[kind], written=written, years=years), kind


def _number_or_written(value: str, numbered: Reader, written: Reader, years: bool) -> Date:
    if spellings.NUMBER.fullmatch(value) and not (years and spellings.whole(value) in date_numbers.LIKELY_YEARS):
        return numbered(value)
    return written(value)


def _day_first(values: Collection[str], name: str, guesses: list[_Guess]) -> bool:
    """Whether 03/05/1805 is in May. A number above 12 tells, and a few slips do not outweigh the rest."""
    pairs = {value: (int(m[1]), int(m[2])) for value in values if (m := spellings.YEAR_LAST.fullmatch(value)) and m[1]}
    day_first = [value for value, (a, b) in pairs.items() if b <= 12 < a <= 31]
    month_first = [value for value, (a, b) in pairs.items() if a <= 12 < b <= 31]
    open_values = [value for value, (a, b) in pairs.items() if a != b and min(a, b) > 0 and max(a, b) <= 12]
    fewer, more = sorted([len(day_first), len(month_first)])
    if more > 4 * fewer or not (more or open_values):
        first = "day" if len(day_first) > len(month_first) else "month"
        if open_values:
            reading = (
                f'Read the dates in "{name}" with the {first} first, as in {max(day_first, month_first, key=len)[0]}'
            )
            guesses.append(_Guess("day-month-order", reading, "--date-format would settle it."))
        return first == "day"
    cause = (
        f"mixes dates with the day first ({day_first[0]}) and the month first ({month_first[0]})"
        if more
        else f"does not show whether the day or the month comes first in {open_values[0]}"
    )
    mark = re.findall(r"\D+", (day_first or open_values)[0])[0]
    raise InputError(
        f'The column "{name}" {cause}. Add --date-format "%d{mark}%m{mark}%Y" or --date-format "%m{mark}%d{mark}%Y".'
    )
