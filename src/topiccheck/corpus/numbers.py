"""A column of text as numbers. The whole column settles whether 1,200 has a decimal mark or one between thousands."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import listing
from topiccheck.corpus.dates.column import is_blank
from topiccheck.errors import InputError

_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([,. '’\xa0\u202f])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)([,.])[0-9]+)?")
_OTHER_MARK = {",": ".", ".": ","}


class TwoReadingsError(InputError):
    """Nothing in a column says what its numbers mean, such as whether 1.200 is near one or over a thousand."""


def read_numbers(cells: Any, decimal_mark: str | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's number (NaN if blank, infinite if no number), and whether it could be read in two ways.

    `decimal_mark` is the option --decimal. It settles only what the column leaves open.
    """
    text = np.strings.replace(np.asarray(cells, np.dtypes.StringDType()), "−", "-")
    text = np.strings.strip(np.strings.rstrip(text, "% \xa0"))
    numbers = pd.to_numeric(np.strings.replace(text, ",", ".").astype(object), errors="coerce").astype(float)
    marked = {mark: np.strings.find(text, mark) >= 0 for mark in ",."}
    decimal, either = Counter[str](), np.zeros(len(text), bool)
    for at in np.flatnonzero(np.isnan(numbers) | (abs(numbers) >= 1) & (marked[","] | marked["."])):
        cell = text[at]
        if not (match := _GROUPED.fullmatch(cell)):
            numbers[at] = np.inf if np.isnan(numbers[at]) and not is_blank(cell) else numbers[at]
        elif np.isnan(numbers[at]):
            numbers[at] = float(cell.replace(match[1], "").replace(",", "."))
            decimal[match[2] or _OTHER_MARK.get(match[1], "")] += 1
            marked[","][at] = marked["."][at] = False
        else:
            either[at] = True
    for mark in ",.":
        decimal[mark] += (marked[mark] & np.isfinite(numbers) & ~either).sum()
    is_open = bool(decimal[","]) == bool(decimal["."])
    has_comma = decimal_mark == "comma" if is_open and decimal_mark else decimal[","] > decimal["."]
    thousands = either & marked["." if has_comma else ","]
    numbers[thousands] = np.round(1000 * numbers[thousands])
    return numbers, either & (is_open and not decimal_mark)


def column_numbers(cells: pd.Series, name: str, decimal_mark: str | None, relative: bool = False) -> np.ndarray:
    """Return a column's numbers. If they can be read in two ways, raise an error that asks for --decimal.

    Where only `relative` sizes matter, as for weights, 1.234 and 2.500 give the same result in both readings.
    """
    codes, distinct = pd.factorize(cells)
    numbers, doubtful = read_numbers(distinct, decimal_mark)
    if doubtful.any() and mostly_numbers(numbers):
        written, certain = distinct[doubtful], numbers[np.isfinite(numbers) & ~doubtful]
        marks = {"point" if "." in cell else "comma" for cell in written}
        if relative and len(marks) == 1 and (certain < 10).all() and (certain % 1 == 0).all():
            return read_numbers(distinct, marks.pop())[0][codes]
        point, comma = (read_numbers(written[:1], mark)[0][0] for mark in ("point", "comma"))
        raise TwoReadingsError(
            f'The numbers in "{name}" can be read in two ways: {listing(written, 3)}. If {written[0]} means '
            f"{point:g}, add --decimal point. If it means {comma:g}, add --decimal comma."
        )
    return numbers[codes]


def mostly_numbers(numbers: np.ndarray) -> bool:
    """One mistyped cell does not make a column of numbers into one of words."""
    return bool(np.isfinite(numbers).sum() > np.isinf(numbers).sum())
