"""--where: conditions on columns, which choose the rows to keep. They are parsed, and never run."""

import difflib
import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import counted, listing, plain
from topiccheck.corpus.dates.column import Dates, is_blank, read_dates
from topiccheck.corpus.dates.spellings import DAY, HOUR
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.questions.units import column_values

_CONDITION = re.compile(r"""("[^"]+"|'[^']+'|[^<>=!≥≤≠]+?)\s*([<>=!≥≤≠]+)\s*(.*)""", re.DOTALL)
_SIGNS = {"==": "=", "<>": "!=", "≠": "!=", "≥": ">=", "≤": "<="} | {s: s for s in ("=", "!=", "<", "<=", ">", ">=")}
_ANOTHER = re.compile(r"[<>=≥≤≠]")
_ABOUT_TIME = re.compile(r"date|time|year|day|created|published", re.IGNORECASE)
_MONTHS_IN = np.array([0, 0, 1, 3, 12, 120])  # [precision]
_FORMS = 'Write a column, a sign (= != < <= > >=) and a value, in quotes, as in --where "year>=1945".'


@dataclass(frozen=True)
class Condition:
    written: str
    column: str
    sign: str
    value: str

    def __str__(self) -> str:
        return f'--where "{listing([self.written])}"'


def parse_conditions(options: Options) -> list[Condition]:
    return [_parse(written.strip()) for written in options.where]


def _parse(written: str) -> Condition:
    wholly_quoted = re.fullmatch(r"'[^']*'", written)  # Windows's command line passes single quotes on
    match = _CONDITION.fullmatch(written[1:-1] if wholly_quoted else written)
    if not match:
        hint = "" if _ANOTHER.search(written) else " Without quotes, the command line takes > and < for itself."
        raise InputError(f'--where "{written}" is not a condition. {_FORMS}{hint}')
    column, sign, value = match.groups()
    condition = Condition(written, _unquoted(column), _SIGNS.get(sign, ""), _unquoted(value))
    if not condition.sign:
        raise InputError(f"{condition} has the unknown sign {sign}. {_FORMS}")
    if condition.value == value and _ANOTHER.search(value):
        raise InputError(f"{condition} holds more than one condition. Give each its own --where, and all must hold.")
    if not condition.value and condition.sign not in ("=", "!="):
        raise InputError(f"{condition} has no value after {sign}. {_FORMS}")
    return condition


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(r""""[^"]*"|'[^']*'""", text) else text


def rows_to_keep(table: pd.DataFrame, source: np.ndarray, options: Options, notes: list[Note]) -> np.ndarray:
    """bool [row]: whether every condition holds for the input document that the row is, or is a part of."""
    first = np.flatnonzero(np.diff(source, prepend=-1))
    conditions, keep = parse_conditions(options), np.ones(len(first), bool)
    for condition in conditions:
        cells = _cells(table.drop(columns=["tokens", "dropped"]), source, condition, options).iloc[first]
        cells = cells.reset_index(drop=True)
        holds = (_equal if condition.sign in ("=", "!=") else _ordered)(cells, condition, options, notes)
        if not holds.any():
            raise InputError(f'{condition} keeps no row. "{condition.column}" holds {_contents(cells)}.')
        keep &= holds
    asked = " ".join(map(str, conditions))
    if not keep.any():
        raise InputError(
            f"No row meets all of {asked}. To keep either of two values, list them in one condition, as in "
            '--where "party=lab,con".'
        )
    notes.append(Note("choice", f"Kept {keep.sum():,} of {counted(len(keep), 'row')} ({asked})."))
    return keep[source]


def _cells(table: pd.DataFrame, source: np.ndarray, condition: Condition, options: Options) -> pd.Series:
    if plain(condition.column) == plain(options.text):
        raise InputError(f"{condition} names the column of texts. It can test any other column.")
    try:
        return column_values(table, source, condition.column, "--where")
    except InputError:
        close = difflib.get_close_matches(condition.column, list(table.columns), 1)
        remedy = f'Did you mean "{listing(close)}"?' if close else "--meta can add one."
        raise InputError(
            f'{condition}: the input has no column "{condition.column}". It has: {listing(table.columns, 20)}. {remedy}'
        ) from None


def _contents(cells: pd.Series) -> str:
    values, numbers = cells[cells != ""].unique(), _numbers(cells)
    if len(values) > 10 and np.isfinite(numbers).mean() > 0.5:
        return f"{cells[np.nanargmin(numbers)]} to {cells[np.nanargmax(numbers)]}"
    return listing(values, 10) or "only empty cells"


def _numbers(cells: pd.Series) -> np.ndarray:
    """float64 [cell], or NaN. 1,200 is a thousand and two hundred, and 1,5 is one and a half."""
    cells = cells.where(~cells.str.fullmatch(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"), cells.str.replace(",", ""))
    return pd.to_numeric(cells.str.replace(",", "."), errors="coerce").to_numpy(float, na_value=np.nan)


def _is_about_time(condition: Condition, options: Options) -> bool:
    return plain(condition.column) == plain(options.time or "") or bool(_ABOUT_TIME.search(condition.column))


def _equal(cells: pd.Series, condition: Condition, options: Options, notes: list[Note]) -> np.ndarray:
    """A value matches whatever its case, a number however it is written, and a year or month each date within it."""
    keys = cells.map(_key)
    listed = [condition.value] if (keys == _key(condition.value)).any() else re.split("[,|]", condition.value)
    found = np.zeros(len(cells), bool)
    for value in (_unquoted(value.strip()) for value in listed):
        same = (keys == _key(value)).to_numpy()
        if re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?", value):
            same = same | (_numbers(cells) == float(value))
        if _is_about_time(condition, options) and re.search(r"\d{4}", value):
            with suppress(InputError):  # then the column holds labels, such as "spring 1945"
                same = same | (_against_date(cells, condition, value, options)[0] == 0)
        if not same.any():
            close = difflib.get_close_matches(value, cells.unique()[:10_000].tolist(), 1)
            remedy = f'Did you mean "{listing(close)}"?' if close else f"It holds {_contents(cells)}."
            text = f'In {condition}, no row has "{listing([value])}" in "{condition.column}". {remedy}'
            if condition.sign == "=" and len(listed) == 1:
                raise InputError(text)
            notes.append(Note("warning", text))
        found |= same
    return found if condition.sign == "=" else ~found


def _key(value: str) -> str:
    """As groups are told apart."""
    return plain(value).removesuffix(".")


def _ordered(cells: pd.Series, condition: Condition, options: Options, notes: list[Note]) -> np.ndarray:
    numbers, [number] = _numbers(cells), _numbers(pd.Series([condition.value], dtype="str"))
    filled = ~cells.map(is_blank).to_numpy(bool)
    numeric = np.isfinite(number) and np.isfinite(numbers).sum() > filled.sum() / 2
    # Against a year, 20150305 and c. 1851 are dates.
    odd = np.isnan(numbers[filled]).any() or (numeric and np.nanmedian(numbers) > 9999)
    if numeric and not (odd and _is_about_time(condition, options) and re.fullmatch(r"[12]\d{3}", condition.value)):
        side = np.sign(numbers - number)
    else:
        try:
            side, guesses = _against_date(cells, condition, condition.value, options)
        except InputError as error:
            raise InputError(
                f'{condition} needs numbers or dates on both sides, and "{condition.column}" holds {_contents(cells)}. '
                + (str(error) if cells.str.contains(r"\d").any() else "For words, use = or !=.")
            ) from None
        notes += guesses if plain(condition.column) != plain(options.time or "") else ()  # --time reports its own
    if (unknown := np.isnan(side)).any():
        examples = f" (such as {listing(odd_cells, 3)})" if len(odd_cells := cells[unknown & filled].unique()) else ""
        text = f'{condition} left out {counted(unknown.sum(), "row")} whose "{condition.column}" is missing'
        notes.append(Note("warning", f"{text}, unreadable or too vague to compare{examples}."))
    return {"<": side < 0, "<=": side <= 0, ">": side > 0, ">=": side >= 0}[condition.sign]


def _against_date(
    cells: pd.Series, condition: Condition, value: str, options: Options
) -> tuple[np.ndarray, list[Note]]:
    """float64 [cell]: -1 before the value's year, month, day or hour, 0 within it, 1 after it, and NaN if unknown."""
    hours = "hour" if re.search(r"\d:\d\d", value) else None
    own_format = plain(condition.column) == plain(options.time or condition.column)
    date_format = options.date_format if own_format else None
    dates = read_dates(cells, condition.column, date_format, hours)
    try:
        asked = read_dates(pd.Series([value]), condition.column, None, hours)
    except InputError:
        raise InputError(f'"{value}" is not a plain date. Write it as in 1945, 1945-05 or 1945-05-08.') from None
    if dates.calendar != asked.calendar:
        raise InputError("One side is a date, and the other is a plain number.")
    (start, end), (first, last) = _spans(dates), _spans(asked)
    side = np.select([end <= first, start >= last, (start >= first) & (end <= last)], [-1.0, 1.0, 0.0], np.nan)
    # A vague date is enough where all of it lies on the right or the wrong side: 1945 is not before 1945-01-01.
    if condition.sign in ("<", ">="):
        side[np.isnan(side) & (start >= first)] = 1
    elif condition.sign in (">", "<="):
        side[np.isnan(side) & (end <= last)] = -1
    return np.where(dates.codes >= 0, side[dates.codes], np.nan), list(dates.notes)


def _spans(dates: Dates) -> tuple[np.ndarray, np.ndarray]:
    """int64 [date]: its start and its end, in hours."""
    start = 24 * dates.days + dates.hour
    months = (12 * (dates.year - 1970) + dates.month - 1 + _MONTHS_IN[dates.precision]).astype("datetime64[M]")
    ends = [start + 1, start + 24]
    return start, np.select([dates.precision == HOUR, dates.precision == DAY], ends, months.astype("M8[h]").astype(int))
