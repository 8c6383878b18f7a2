"""The codes that surveys, R and databases write for a missing value. The rest of a column tells them from real ones."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import counted, listing, plain
from topiccheck.corpus.numbers import mostly_numbers, read_numbers
from topiccheck.notes import Note

# Capitals matter, since Nan and Null are names. "None" and "unknown" are answers, and so are not listed.
_MARK = re.compile(r"NA|na|NaN|nan|NAN|NaT|NULL|null|\\N|(?i:#?n/a|<na>|n\.a\.?|#null!|\(null\))|[-–—?.]")
_CODE = re.compile(r"(?:[-−][1-9]|[-−]?(?:9*[789]|77+|88+)|[-−]66+)(?:[.,]0+)?|[-−]?99+[.,]9+")
_REGIONS = {"EU", "EMEA", "APAC", "LATAM"}  # beside which NA is North America
_PILE = 3  # this many texts with just the same outlying number are no accident


def without_missing_codes(
    cells: pd.Series, source: np.ndarray, name: str, real: Collection[str], is_measured: bool, notes: list[Note]
) -> pd.Series:
    """Return the cells, with those emptied that stand for a missing value.

    source[cell] is the text that it belongs to, and the values in `real` always stay. `is_measured` is false where
    numbers only name groups or dates, so that a 9 among them is not taken for a code.
    """
    if not any(_MARK.fullmatch(value) or _CODE.fullmatch(value) for value in cells.unique().tolist()):
        return cells
    texts = pd.DataFrame({"cell": cells.to_numpy(), "source": source}).drop_duplicates()["cell"].value_counts()
    texts = texts.drop("", errors="ignore")
    marks = [value for value in texts.index if _MARK.fullmatch(value)]
    others = texts.drop(marks)
    found = [mark for mark in marks if not _is_a_name(mark, others.index)] + _number_codes(others, is_measured)
    if not (found := sorted(value for value in found if plain(value) not in map(plain, real))):
        return cells
    text = f'In "{name}", took {listing(found)} for a missing value ({counted(int(texts[found].sum()), "text")}).'
    notes.append(Note.choice("missing-codes", f"{text} If it is a real value, add --not-missing={found[0]}"))
    return cells.mask(cells.isin(found), "")


def _is_a_name(mark: str, others: pd.Index) -> bool:
    """NA is Namibia among codes of two letters, and a dash is a value beside a plus."""
    if mark in ("NA", "na"):
        alike = others.str.fullmatch("[A-Z]{2}" if mark.isupper() else "[a-z]{2}")
        return 2 * alike.sum() > len(others) or not _REGIONS.isdisjoint(others)
    return mark == "-" and "+" in others


def _number_codes(texts: pd.Series, is_measured: bool) -> list[str]:
    """Return the values that are codes such as -99. `texts` counts the texts that have each value."""
    suspect = np.array([bool(_CODE.fullmatch(value)) for value in texts.index], bool)
    if not suspect.any():
        return []
    numbers = read_numbers(texts.index)[0]
    suspect[suspect] = [bool(_CODE.fullmatch(f"{number:.15g}")) for number in numbers[suspect]]  # not 9,000
    suspect |= np.isin(numbers, numbers[suspect])  # the same number in another spelling
    if not np.isfinite(numbers[~suspect]).any():  # among words, a code stands out by being a number
        return list(texts.index[suspect & ((numbers < 0) | (numbers >= 97))]) if (~suspect).any() else []
    if not mostly_numbers(numbers):
        return list(texts.index[suspect & (numbers <= -66)])
    known = np.isfinite(numbers)
    counts = texts[known].groupby(numbers[known]).sum()
    return list(texts.index[np.isin(numbers, _lying_apart(counts, set(numbers[suspect]), is_measured))])


def _lying_apart(counts: pd.Series, suspects: set[float], is_measured: bool) -> list[float]:
    """Return the suspects that lie apart from the other numbers. `counts` has the texts with each number, sorted."""
    if counts.index[0] == -counts.index[-1] and counts.index[-1] < 10:  # a scale such as -2, -1, 1, 2
        return []
    while True:  # each suspect that proves real may bring another within reach, as 97 does 98
        others = counts.drop(list(suspects))
        codes = {code for code in suspects if _is_code(code, counts, others, is_measured)}
        if codes == suspects:
            return sorted(codes)
        suspects = codes


def _is_code(code: float, counts: pd.Series, others: pd.Series, is_measured: bool) -> bool:
    """Whether a number means "missing": it lies beyond a gap, and is far out, or common, or past a scale's end."""
    values = others.index.to_numpy()
    low, high = values[0], values[-1]
    gap, step = max(low - code, code - high), np.diff(values).max(initial=0) or 1
    only_negative = code < 0 <= low
    if only_negative:
        step = min(step, 1)
    elif len(values) < 2:
        return False
    if gap >= 3 * step and (gap >= 10 if only_negative else abs(code) >= max(66, 3 * high, -3 * low)):
        return not 0 < code < 99 or 99 in counts.index or counts[code] >= _PILE  # a single 88 may well be a count
    # The number nearest to the code is common where a scale ends, and rare where a tail thins out.
    ends_sharply = others.iloc[0 if code < low else -1] >= max(5, others.sum() / 20)
    unlikely = (gap >= 2 * step and ends_sharply) or (gap >= 3 * step and counts[code] >= _PILE)
    if code < 0:
        return unlikely and (high > 1 or code < -1 if only_negative else code <= -7 and gap >= high - low)
    if code < 10:
        is_scale = low in (0, 1) and step == 1
        return unlikely and is_scale and is_measured and 9 in counts.index
    # Someone may well be 77 or 88 when all others are younger, so only the nines count here.
    nines = 10.0 ** len(str(int(code))) - 1
    return unlikely and gap > (high - low) / 10 and code in (nines - 2, nines - 1, nines) and nines in counts.index
