"""Dates cut into periods: the choice of their length, their names, and dates far from the rest."""

import datetime
from dataclasses import dataclass

import numpy as np

from topiccheck.corpus.date_spellings import DAY, DECADE, MONTH, QUARTER, YEAR
from topiccheck.corpus.dates import Dates

Length = str | int  # a calendar period, or a number of years

BAND_UNITS = 10  # what a typical period needs for a band
PRECISION_NAMES = ("day", "month", "quarter", "year", "decade")

_CANDIDATES: tuple[Length, ...] = ("day", "week", "month", "quarter", "year", 2, 5, "decade", 20, 25, 50, 100)
_ROUND_NUMBERS = tuple(digit * 10**power for power in range(5) for digit in (1, 2, 5))[:-2]
_PER_YEAR: dict[Length, int] = {"day": 365, "week": 52, "month": 12, "quarter": 4}
_FEWEST_PERIODS, _MOST_PERIODS = 4, 1000  # of an automatic choice
_EPOCH = datetime.date(1970, 1, 1)


@dataclass(frozen=True)
class Periods:
    labels: list[str]
    positions: np.ndarray  # float64 [period]: its start, in decimal years


def _years(length: Length) -> int | None:
    return length if isinstance(length, int) else {"year": 1, "decade": 10}.get(length)


def fits(dates: Dates, length: Length) -> np.ndarray:
    """bool [date]: whether it is precise enough to lie in one period."""
    if years := _years(length):
        return dates.precision <= (DECADE if years % 10 == 0 else YEAR)
    return dates.precision <= {"month": MONTH, "quarter": QUARTER}.get(str(length), DAY)


def period_numbers(dates: Dates, length: Length) -> np.ndarray:
    """int64 [date]: its period, on a count in which neighbours differ by 1. Weeks begin on Monday."""
    if years := _years(length):
        return dates.year // years
    if length in ("day", "week"):
        return dates.days if length == "day" else (dates.days + 3) // 7
    return (12 * dates.year + dates.month - 1) // (1 if length == "month" else 3)


def describe(numbers: np.ndarray, length: Length, calendar: bool) -> Periods:
    """The names and starts of the periods with these numbers."""
    if years := _years(length):
        form = "{0}" if years == 1 else "{0}s" if years == 10 and calendar else "{0}–{1}"
        starts = numbers * years
        return Periods([form.format(start, start + years - 1) for start in starts.tolist()], starts.astype(float))
    if length == "month":
        return Periods([f"{n // 12:04}-{n % 12 + 1:02}" for n in numbers.tolist()], numbers / 12)
    if length == "quarter":
        return Periods([f"{n // 4:04}-Q{n % 4 + 1}" for n in numbers.tolist()], numbers / 4)
    days = [_EPOCH + datetime.timedelta(n if length == "day" else 7 * n - 3) for n in numbers.tolist()]
    labels = [day.isoformat() if length == "day" else "{:04}-W{:02}".format(*day.isocalendar()) for day in days]
    year_days = [day.replace(month=12, day=31).timetuple().tm_yday for day in days]
    positions = [day.year + (day.timetuple().tm_yday - 1) / n for day, n in zip(days, year_days, strict=True)]
    return Periods(labels, np.array(positions))


def choose_length(dates: Dates, units: np.ndarray, outlying: np.ndarray) -> Length:
    """The finest period whose median holds BAND_UNITS units, or else the longest that still leaves a curve.

    units is int64 [date]: how many units have that date. A period must be no finer than 95% of them. The empty periods
    in gaps of under a year count toward the median, or a parliament's recesses would make each trend a comb.
    """
    candidates = _CANDIDATES if dates.calendar else _ROUND_NUMBERS
    chosen = None
    for length in candidates:
        placed = fits(dates, length) & (units > 0)
        if units[placed].sum() < 0.95 * units.sum():
            continue
        placed &= ~outlying
        numbers, period = np.unique(period_numbers(dates, length)[placed], return_inverse=True)
        sizes = np.bincount(period, units[placed])
        if chosen is not None and len(sizes) < _FEWEST_PERIODS:
            break
        chosen = length
        gaps = np.diff(numbers) - 1
        recesses = np.zeros(gaps[gaps < _PER_YEAR.get(length, 0)].sum())
        if np.median([*sizes, *recesses]) >= BAND_UNITS and len(sizes) <= _MOST_PERIODS:
            break
    return chosen or candidates[-1]


def find_outlying(dates: Dates, documents: np.ndarray) -> np.ndarray:
    """bool [date]: among the first or last 5% of documents, and beyond a gap wider than all the others span.

    documents is int64 [date]: how many have that date.
    """
    outlying = np.zeros(len(documents), bool)
    present = np.flatnonzero(documents)
    if documents.sum() < 10:
        return outlying
    few = max(1, int(0.05 * documents.sum()))
    positions, ends = dates.positions[present], np.cumsum(documents[present])
    first, last = np.searchsorted(ends, [few, ends[-1] - few - 1], "right")
    step = (1 / 365, 1 / 12, 1 / 4, 1, 10)[dates.precision[present[first : last + 1]].max()]
    for gap in np.flatnonzero(np.diff(positions) > max(positions[last] - positions[first], 10 * step)):
        outlying[present[: gap + 1] if gap < first else present[gap + 1 :]] = True
    return outlying
