"""A column of text as numbers. The whole column settles whether 1,200 has a decimal mark or one between thousands."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import listing
from topiccheck.corpus.dates.column import is_blank
from topiccheck.notes import Note

_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([,. '’\xa0\u202f])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)([,.])[0-9]+)?")
_OTHER_MARK = {",": ".", ".": ","}


def read_numbers(cells: Any) -> tuple[np.ndarray, np.ndarray]:
    """float64 [cell], NaN for a blank and infinite for what is no number. Then bool [cell]: its mark was guessed."""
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
    thousands = either & marked["." if decimal[","] > decimal["."] else ","]
    numbers[thousands] = np.round(1000 * numbers[thousands])
    if decimal[","] or decimal["."]:
        return numbers, either & bool(decimal[","] and decimal["."])
    return numbers, thousands | either & ((abs(numbers) >= 100) & ~either).any()  # 1.200 beside 950


def column_numbers(cells: pd.Series, name: str, notes: list[Note]) -> np.ndarray:
    """The numbers of read_numbers, with a warning where their marks were guessed."""
    codes, distinct = pd.factorize(cells)
    numbers, guessed = read_numbers(distinct)
    if guessed.any():
        examples = listing((f"{distinct[at]} as {numbers[at]:g}" for at in np.flatnonzero(guessed)), 2)
        remedy = "If that is wrong, write the numbers with a decimal point, and no mark between thousands."
        notes.append(Note.warning("number-marks-guessed", f'In "{name}", read {examples}. {remedy}'))
    return numbers[codes]


def mostly_numbers(numbers: np.ndarray) -> bool:
    """One mistyped cell does not make a column of numbers into one of words."""
    return bool(np.isfinite(numbers).sum() > np.isinf(numbers).sum())
