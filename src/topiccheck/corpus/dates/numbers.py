"""What a column of numbers means as dates. A reading that is implausible, or one of two, is refused."""

import datetime
import re
from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from topiccheck.corpus.columns import listing
from topiccheck.corpus.dates import spellings
from topiccheck.corpus.dates.spellings import NUMBER, PER_SECOND, Reader, whole
from topiccheck.errors import InputError

LIKELY_YEARS = range(1000, 2101)
MEANINGS = {
    "number": "ordered numbers, not as years",
    "excel": "Excel's day numbers",
    "digits": "dates with the year first",
    **dict.fromkeys(PER_SECOND, "Unix times"),
}

_EXCEL_DAYS = range(10_000, 75_000)  # 1927 to 2105
_PLACEHOLDER = re.compile(r"(0+|-1|-9+|99+)(\.0*)?")
_MOST = 0.8  # of the rows, which a reading must explain


def placeholders(rows: Mapping[str, int]) -> set[str]:
    """The values, such as 0 and -99, that stand for a missing date, since no other number is near. rows counts each."""
    marks = {value for value in rows if _PLACEHOLDER.fullmatch(value) and NUMBER.fullmatch(value)}
    if not marks or len(marks) == len(rows):
        return set()
    others = np.array([whole(value) for value in rows if value not in marks and NUMBER.fullmatch(value)], float)
    far = {value for value in marks if (abs(others - whole(value)) >= 100).all()}
    return {value for value in far if whole(value) <= 0 or rows[value] > 1}  # a single 9999 may be a slip


def kind_of_numbers(rows: Mapping[str, int], name: str) -> str | None:
    """A key of MEANINGS, or None for years and for a column of written dates. rows counts each value."""
    values = [value for value in rows if NUMBER.fullmatch(value)]
    if not values:
        return None
    numbers = np.array([whole(value) for value in values], float)
    size, small = float(np.median(abs(numbers))), (numbers < LIKELY_YEARS.start).mean() > 0.1
    day_numbers = ((numbers >= _EXCEL_DAYS.start) & (numbers < _EXCEL_DAYS.stop)).mean() > 0.3
    if not day_numbers and len(values) <= len(rows) / 2:
        return None
    if rival := _rival(values, numbers):
        raise _refusal(name, values, *rival)
    if not day_numbers and size < 100_000:
        return "number" if small or size >= LIKELY_YEARS.stop else None
    if day_numbers:
        readers = {} if small else {"excel": spellings.NUMBER_FORMATS["excel"]}
    else:
        readers = {"digits": spellings.run_of_digits} | _unix_readers(numbers, size)
    sample = {value: rows[value] for value in values[:: len(values) // 1000 + 1]}
    fitting = [kind for kind, reader in readers.items() if _plausible_share(reader, sample) >= _MOST]
    # Few Unix times happen to spell a date and an hour, so several that all do are no accident.
    if len(fitting) == 1 or (fitting and (len(values) >= 4 or size >= 10**10)):
        return fitting[0]
    if fitting:
        raise _refusal(name, values, "may be Unix times, or dates with the year first", "unix or %Y%m%d%H")
    cause = "give no plausible dates, whether as years, as year, month and day, as Excel's days or as Unix times"
    raise _refusal(name, values, cause, "and their pattern, such as %d%m%Y or %y%m%d, or excel, unix or unix-ms")


def _refusal(name: str, values: list[str], cause: str, formats: str) -> InputError:
    return InputError(
        f'The numbers in "{name}" ({listing(values)}) {cause}. Write the dates in full, or give --date-format '
        f"{formats}. --date-format number takes them as ordered numbers, such as volumes."
    )


def _rival(values: list[str], numbers: np.ndarray) -> tuple[str, str] | None:
    """Why the plain reading of these numbers is in doubt, and the formats that would settle it."""
    distinct = np.unique(numbers).astype(np.int64) if abs(numbers).max() < 10**6 else np.array([-1])
    if distinct[0] < 0 or len(distinct) < 2:
        return None
    short, gap = distinct < 100, np.diff(distinct).max()
    if short.all() and gap >= 10 and (gap > 2 * (100 + distinct[0] - distinct[-1]) or "00" in values):
        return "look like two-digit years that run into a new century", "%y"
    if short.mean() > 0.1 and not short.all() and all(number in LIKELY_YEARS for number in distinct[~short].tolist()):
        return "mix two-digit years with full ones", "%Y to use only the full ones"
    hundreds, last = np.divmod(distinct, 100)
    monthly = ((last >= 1) & (last <= 12)).all()
    if monthly and len(distinct) >= 8 and len(set(hundreds)) > 1 and distinct[-1] < 10_000:
        return "may be two-digit years followed by months", "%y%m or %Y"
    if len(distinct) >= 8 and all(n // 10 in LIKELY_YEARS and 1 <= n % 10 <= 4 for n in distinct.tolist()):
        return "may be years followed by quarters, which should be written as 2015Q1", "excel"
    if monthly and len(distinct) > 2 and distinct[0] >= 100_000 and np.isin(hundreds % 100, range(1, 13)).all():
        unusual = hundreds[0] < 1800 or len(set(last)) == 1
        return (
            ("may be a year and a month, or a two-digit year, a month and a day", "%Y%m or %y%m%d") if unusual else None
        )
    return None


def _unix_readers(numbers: np.ndarray, size: float) -> dict[str, Reader]:
    """The unit of Unix time that puts such numbers more than three years from 1970, or else makes them whole days."""
    for kind, per_second in PER_SECOND.items():
        if size < 10**10 * per_second:
            days = (numbers % (86_400 * per_second) == 0).all()
            # Nineteen digits that do not end in zeros are more often the ids of posts.
            ids = kind == "unix-ns" and (np.round(numbers / 1e6) * 1e6 != numbers).mean() > 0.5
            return {kind: spellings.NUMBER_FORMATS[kind]} if (days or size >= 10**8 * per_second) and not ids else {}
    return {}


def _plausible_share(reader: Reader, rows: Mapping[str, int]) -> float:
    """The share of the rows that this reading puts between the year 1000 and next year."""
    plausible, latest = 0, datetime.date.today().year + 1
    for value, number in rows.items():
        with suppress(ValueError, ArithmeticError):
            year = reader(value)[0]
            spelt = len(value) == 8 and value.startswith(str(year))  # few other numbers make a valid day
            plausible += number * (spelt or LIKELY_YEARS.start <= year <= latest)
    return plausible / sum(rows.values())


def keeps_years(rows: Mapping[str, int]) -> bool:
    """Excel leaves a bare year as it is. Only other early day numbers show that 1950 is a day in 1905."""
    early = range(LIKELY_YEARS.stop, _EXCEL_DAYS.start)
    return not any(whole(value) in early for value in rows if NUMBER.fullmatch(value))
