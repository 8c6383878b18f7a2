"""Dates cut into periods: the choice of their length, their names, and dates far from the rest."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from topiccheck.corpus.dates.column import YEARS_IN, Dates, decimal_years
from topiccheck.corpus.dates.spellings import DAY, DECADE, HOUR, MONTH, QUARTER, YEAR
from topiccheck.options import CALENDAR_PERIODS

Length = str | int  # a calendar period, or a number of years

BAND_UNITS = 10  # what a typical period needs for a band
PRECISION_NAMES = ("hour", "day", "month", "quarter", "year", "decade")

_CANDIDATES: tuple[Length, ...] = (*CALENDAR_PERIODS[:-1], 2, 5, "decade", 20, 25, 50, 100)
_ROUND_NUMBERS = tuple(digit * 10**power for power in range(5) for digit in (1, 2, 5))[:-2]
_PER_YEAR: dict[Length, int] = {"day": 365, "week": 52, "month": 12, "quarter": 4}
_FEWEST_PERIODS, _MOST_PERIODS = 4, 1000  # of an automatic choice
_MOST_FINE_PERIODS = 300  # what a chart can show
_EPOCH = datetime.date(1970, 1, 1)


@dataclass(frozen=True)
class Periods:
    labels: list[str]
    positions: np.ndarray  # float64 [period]: its start, in decimal years
    ends: np.ndarray


def _years(length: Length) -> int | None:
    return length if isinstance(length, int) else {"year": 1, "decade": 10}.get(length)


def fits(dates: Dates, length: Length) -> np.ndarray:
    """bool [date]: whether it is precise enough to lie in one period."""
    if years := _years(length):
        return dates.precision <= (DECADE if years % 10 == 0 else YEAR)
    return dates.precision <= {"hour": HOUR, "month": MONTH, "quarter": QUARTER}.get(str(length), DAY)


def period_numbers(dates: Dates, length: Length) -> np.ndarray:
    """int64 [date]: its period, on a count in which neighbours differ by 1. Weeks begin on Monday."""
    if years := _years(length):
        return dates.year // years
    if length == "hour":
        return 24 * dates.days + dates.hour
    if length in ("day", "week"):
        return dates.days if length == "day" else (dates.days + 3) // 7
    return (12 * dates.year + dates.month - 1) // (1 if length == "month" else 3)


def describe(numbers: np.ndarray, length: Length, calendar: bool) -> Periods:
    """The names and bounds of the periods with these numbers."""
    labels = [_label(number, length, calendar) for number in numbers.tolist()]
    return Periods(labels, _starts(numbers, length), _starts(numbers + 1, length))


def _label(number: int, length: Length, calendar: bool) -> str:
    if years := _years(length):
        form = "{0}" if years == 1 else "{0}s" if years == 10 and calendar else "{0}–{1}"
        return form.format(number * years, number * years + years - 1)
    if length == "month":
        return f"{number // 12:04}-{number % 12 + 1:02}"
    if length == "quarter":
        return f"{number // 4:04}-Q{number % 4 + 1}"
    if length == "week":
        return "{:04}-W{:02}".format(*(_EPOCH + datetime.timedelta(7 * number - 3)).isocalendar())
    if length == "hour":
        return f"{_EPOCH + datetime.timedelta(number // 24)} {number % 24:02}:00"
    return str(_EPOCH + datetime.timedelta(number))


def _starts(numbers: np.ndarray, length: Length) -> np.ndarray:
    if years := _years(length):
        return (numbers * years).astype(float)
    if length in ("month", "quarter"):
        return numbers / _PER_YEAR[length]
    return decimal_years(numbers if length == "hour" else 24 * (numbers if length == "day" else 7 * numbers - 3))


def _cuts(dates: Dates, units: np.ndarray, outlying: np.ndarray) -> Iterator[tuple[Length, np.ndarray, np.ndarray]]:
    """Each length that is no finer than 95% of the units' dates, with its periods' numbers and their units."""
    for length in _CANDIDATES if dates.calendar else _ROUND_NUMBERS:
        placed = fits(dates, length) & (units > 0)
        if units[placed].sum() >= 0.95 * units.sum():
            placed &= ~outlying
            numbers, period = np.unique(period_numbers(dates, length)[placed], return_inverse=True)
            yield length, numbers, np.bincount(period, units[placed])


def choose_length(dates: Dates, units: np.ndarray, outlying: np.ndarray) -> Length:
    """The finest period whose median holds BAND_UNITS units, or else the longest that still leaves a curve.

    units is int64 [date]: how many units have that date. The empty periods in gaps of under a year count toward the
    median, or a parliament's recesses would make each trend a comb.
    """
    chosen = None
    for length, numbers, sizes in _cuts(dates, units, outlying):
        if chosen is not None and len(sizes) < _FEWEST_PERIODS:
            break
        chosen = length
        gaps = np.diff(numbers) - 1
        recesses = np.zeros(gaps[gaps < _PER_YEAR.get(length, 0)].sum())
        if np.median([*sizes, *recesses]) >= BAND_UNITS and len(sizes) <= _MOST_PERIODS:
            break
    return chosen or _CANDIDATES[-1]


def choose_fine_length(dates: Dates, units: np.ndarray, outlying: np.ndarray, usual: Length) -> Length:
    """The finest period of which a chart can show all. Below a year and `usual`, most must hold a document.

    So one address each January makes years, and not months with eleven gaps between them.
    """
    reached = False
    for length, numbers, _ in _cuts(dates, units, outlying):
        reached |= length == usual
        filled = 2 * len(numbers) > numbers[-1] - numbers[0]
        if len(numbers) <= _MOST_FINE_PERIODS and (reached or filled or _years(length)):
            return length
    return usual


def find_outlying(dates: Dates, documents: np.ndarray) -> np.ndarray:
    """bool [date]: among the first or last 5% of documents, and beyond a gap wider than all the others span.

    documents is int64 [date]: how many have that date.
    """
    outlying = np.zeros(len(documents), bool)
    present = np.flatnonzero(documents)
    if documents.sum() < 10:
        return outlying
    few = max(1, int(0.05 * documents.sum()))
    positions, ends = dates.middles[present], np.cumsum(documents[present])
    first, last = np.searchsorted(ends, [few, ends[-1] - few - 1], "right")
    step = YEARS_IN[max(DAY, dates.precision[present[first : last + 1]].max())]
    for gap in np.flatnonzero(np.diff(positions) > max(positions[last] - positions[first], 10 * step)):
        outlying[present[: gap + 1] if gap < first else present[gap + 1 :]] = True
    return outlying
