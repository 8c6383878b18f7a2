"""A condition on a column, as --where, --period, --group and I() give it. It is parsed, and never run."""

import datetime
import difflib
import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import listing, plain
from topiccheck.corpus.dates.column import Dates, read_dates
from topiccheck.corpus.dates.numbers import LIKELY_YEARS
from topiccheck.corpus.numbers import TwoReadingsError, column_numbers, mostly_numbers, read_numbers
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.questions.units import group_key

SIGN = re.compile(r"[<>=≥≤≠]")
_CONDITION = re.compile(r"""("[^"]+"|'[^']+'|[^<>=!≥≤≠]+?)\s*([<>=!≥≤≠]+)\s*(.*)""", re.DOTALL)
_SIGNS = {"==": "=", "<>": "!=", "≠": "!=", "≥": ">=", "≤": "<="} | {s: s for s in ("=", "!=", "<", "<=", ">", ">=")}
_RANGE = re.compile(r"(-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?)\s*(?:-|–|to)\s*(-?[1-9][0-9]*(?:\.[0-9]+)?)")
_LIKELY_EXCEL_DAYS = range(20_000, 50_000)  # 1954 to 2036


@dataclass(frozen=True)
class Condition:
    asked: str  # how a message quotes it
    column: str
    sign: str
    value: str


def parse_condition(written: str, flag: str) -> Condition:
    written = written.strip()
    asked = f'{flag} "{listing([written])}"'
    forms = f'Write a column, a sign (= != < <= > >=) and a value, in quotes, as in {flag} "year>=1945".'
    wholly_quoted = re.fullmatch(r"'[^']*'", written)  # Windows's command line passes single quotes on
    if not (match := _CONDITION.fullmatch(written[1:-1] if wholly_quoted else written)):
        hint = "" if SIGN.search(written) else " Without quotes, the command line takes > and < for itself."
        raise InputError(f"{asked} is not a condition. {forms}{hint}")
    column, sign, value = match.groups()
    if sign not in _SIGNS:
        raise InputError(f"{asked} has the unknown sign {sign}. {forms}")
    if _unquoted(value) == value and SIGN.search(value):
        raise InputError(f"{asked} holds more than one condition. Give each its own {flag}, and all must hold.")
    if not _unquoted(value) and _SIGNS[sign] not in ("=", "!="):
        raise InputError(f"{asked} has no value after {sign}. {forms}")
    return Condition(asked, _unquoted(column), _SIGNS[sign], _unquoted(value))


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(r""""[^"]*"|'[^']*'""", text) else text


def meets(cells: pd.Series, condition: Condition, options: Options, notes: list[Note]) -> np.ndarray:
    """float64 [cell]: 1 or 0, and NaN where the cell is missing, unreadable or too vague to be put in order."""
    if condition.sign in ("=", "!="):
        return 1.0 * (_equal(cells, condition, options, notes) == (condition.sign == "="))
    try:
        start, end, first, last = _spans(cells, condition.column, condition.value, options, notes)
    except TwoReadingsError:
        raise
    except InputError as error:
        cause = error if cells.str.contains(r"\d").any() else "For words, use = or !=."
        holds = f'"{condition.column}" holds {contents(cells)}'
        raise InputError(f"{condition.asked} needs numbers or dates on both sides, and {holds}. {cause}") from None
    border = first if condition.sign in ("<", ">=") else last
    return np.select([end <= border, start >= border], ["<" in condition.sign, ">" in condition.sign], np.nan)


def contents(cells: pd.Series) -> str:
    values = cells[cells != ""].unique()
    numbers = read_numbers(values)[0]
    if len(values) > 3 and mostly_numbers(numbers):
        values = values[np.argsort(numbers)[: np.isfinite(numbers).sum()]]
        return f"{values[0]} to {values[-1]}"
    return listing(values, 10) or "only empty cells"


def _equal(cells: pd.Series, condition: Condition, options: Options, notes: list[Note]) -> np.ndarray:
    """Return bool [cell]: whether it has the value, in any case or notation, or lies within it if that is a span."""
    keys, found = cells.map(group_key), np.zeros(len(cells), bool)
    listed = [condition.value] if (keys == group_key(condition.value)).any() else re.split("[,|]", condition.value)
    for value in (_unquoted(value.strip()) for value in listed):
        same = (keys == group_key(value)).to_numpy()
        is_code = re.fullmatch(r"0\d+|\d{16,}", value)  # 007 is not 7
        if re.search(r"\d", value) and not is_code and not (same.any() and _RANGE.fullmatch(value)):
            try:
                start, end, first, last = _spans(cells, condition.column, value, options, notes)
                same = same | (start >= first) & (end <= last)
            except InputError as error:  # mostly, the column holds labels such as "spring 1945"
                if isinstance(error, TwoReadingsError) and not same.any():
                    raise
        if not same.any():
            close = not value.isdecimal() and difflib.get_close_matches(value, cells.unique()[:10_000].tolist(), 1)
            remedy = f'Did you mean "{listing(close)}"?' if close else f"It holds {contents(cells)}."
            text = f'In {condition.asked}, no row has "{listing([value])}" in "{condition.column}". {remedy}'
            if condition.sign == "=" and len(listed) == 1:
                raise InputError(text)
            if close:  # a slip would keep the rows that were to go, or lose those that were to stay
                raise InputError(f"{text} Correct that value, or leave it out.")
            notes.append(Note.choice("value-in-no-row", text))
        found |= same
    return found


def _ends(value: str) -> tuple[str, str]:
    """The first and last value of a span such as 1990-1999, 1990-99, 1994-W05 or ..1972, where "" is no limit."""
    if ".." in value and value.strip(". "):
        low, _, high = value.partition("..")
        return _ends(low.strip())[0], _ends(high.strip())[1]
    if re.fullmatch(r"\d{4}-W\d\d", value):
        with suppress(ValueError):
            return str(datetime.date.fromisoformat(f"{value}-1")), str(datetime.date.fromisoformat(f"{value}-7"))
    if match := _RANGE.fullmatch(value):
        short_year = re.fullmatch(r"\d{4}\D+\d\d", value) and int(match[2]) > 12
        high = match[1][:2] + match[2] if short_year else match[2]
        return (match[1], high) if float(match[1]) <= float(high) else (value, value)
    return value, value


def _spans(cells: pd.Series, name: str, value: str, options: Options, notes: list[Note]) -> tuple[np.ndarray, ...]:
    """Return the start and end of each cell (NaN if unreadable), and then of the value. Ends are exclusive."""
    low, high = _ends(value)
    given, guesses = [end for end in (low, high) if end], list[Note]()
    numbers = column_numbers(pd.concat([cells, pd.Series(given, dtype="str")]), name, options.decimal)
    numbers, asked = numbers[: len(cells)], numbers[len(cells) :]
    is_time = plain(name) == plain(options.time or "")
    date_format = options.date_format if is_time or options.time is None else None
    hours = "hour" if re.search(r"\d:\d\d", value) else None
    dates = None
    if not np.isfinite(asked).all() or (not mostly_numbers(numbers) and re.search(r"\d{4}", value)):
        typed_date(given[0], hours)  # a value that is no date is refused before the whole column is read
        dates = read_dates(cells, name, date_format, hours)
    elif not np.isfinite(numbers).any():
        raise InputError("Write a date as in 1945, 1945-05 or 1945-05-08.")
    elif all(re.fullmatch(r"[12]\d{3}", end) for end in given) and _may_be_dates(numbers, name, is_time):
        with suppress(InputError):
            dates = read_dates(cells, name, date_format, hours)
    if dates is None:
        start = np.where(np.isfinite(numbers), numbers, np.nan)
        end, first, last = np.nextafter(start, np.inf), asked[:1], np.nextafter(asked[-1:], np.inf)
    else:
        start, end = (np.append(hour, np.nan)[dates.codes] for hour in dates.hours())
        earliest, latest = typed_date(given[0], hours), typed_date(given[-1], hours)
        if not dates.calendar == earliest.calendar == latest.calendar:
            raise InputError("One side is a date, and the other is a plain number.")
        first, last = earliest.hours()[0], latest.hours()[1]
        guesses = [] if is_time else list(dates.notes)  # --time reports its own
    notes += [note for note in guesses if note not in notes]
    return start, end, first if low else np.array([-np.inf]), last if high else np.array([np.inf])


def _may_be_dates(numbers: np.ndarray, name: str, is_time: bool) -> bool:
    """Whether numbers that are compared with a year may be dates, such as 20150305, or years beside "c. 1851"."""
    known = numbers[np.isfinite(numbers)]
    if (middle := np.median(known)) < 10_000:
        return bool(np.isinf(numbers).any()) and (is_time or int(middle) in LIKELY_YEARS)
    if is_time or ((known > 0) & (known < 10_000)).any():
        return is_time
    # Nothing in Excel's day numbers tells them from incomes or votes, so only the column "date" is read so.
    if middle >= 100_000 or plain(name) == "date":
        return True
    if not np.isin(known // 1, _LIKELY_EXCEL_DAYS).all():
        return False
    raise TwoReadingsError(
        f'All numbers in "{name}" are far above any year. If they are dates, compare them with a whole one, as in '
        "2005-01-01. If they are not, leave the condition out, since it cannot tell any rows apart."
    )


def typed_date(value: str, hours: str | None = None) -> Dates:
    """Read one date that the user typed."""
    with suppress(InputError):
        return read_dates(pd.Series([value]), "", None, hours)
    raise InputError(f'"{value}" is not a plain date. Write it as in 1945, 1945-05 or 1945-05-08.')
