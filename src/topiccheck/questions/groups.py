"""Which groups can be compared, and whether a column suggests that the units are not independent."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import counted, listing, plain
from topiccheck.corpus.types import Corpus, Variable
from topiccheck.notes import Note

MIN_GROUP_UNITS = 3  # of a group that is compared: fewer cannot show how much its own units differ
MANY_VALUES = 10  # a column of numbers with fewer distinct values may hold codes for groups
# A value "hardly varies" within a column's groups if knowing the group cuts the errors of guessing it to this part.
ERRORS_LEFT = 0.25


def small_groups(codes: np.ndarray, unit: np.ndarray, n_groups: int) -> np.ndarray:
    """bool [group]: it has documents, but in too few units. codes and unit are [document]."""
    units = np.bincount(_pairs(codes, unit)[0], minlength=n_groups)
    return (units > 0) & (units < MIN_GROUP_UNITS)


def comparable(variable: Variable) -> Variable:
    """A grouping in which the documents of too small a group have no value. Time is left as it is."""
    if variable.is_time:
        return variable
    codes = np.where(
        small_groups(variable.codes, variable.unit, len(variable.labels))[variable.codes], -1, variable.codes
    )
    return replace(variable, codes=codes, moment=codes)


def small_groups_note(name: str, labels: Sequence[str], small: np.ndarray) -> list[Note]:
    if not small.any():
        return []
    names = listing(np.array(labels)[small], 10)
    text = (
        f'Left {counted(int(small.sum()), "group")} of "{name}" out of the comparisons, for having fewer than '
        f"{MIN_GROUP_UNITS} units: {names}. To include a small group, merge it with another in your table."
    )
    return [Note.warning("small-groups", text)]


def larger_unit_note(corpus: Corpus, unit: np.ndarray, name: str, codes: np.ndarray, numeric: bool) -> list[Note]:
    """Name the columns whose groups each hold several units and nearly one value of `name`, as countries do of region.

    unit and codes are [document]. A number, such as a country's wealth, may have a value for each of those groups.
    """
    values, found = _pairs(codes, unit)[0], []
    n_units, n_values = len(np.unique(unit[codes >= 0])), len(np.unique(values))
    skipped = {"id", "tokens", "dropped", plain(name)}
    fewest = n_values + (0 if numeric and n_values >= MANY_VALUES else 1)
    for column in (column for column in corpus.table if plain(column) not in skipped and n_values > 1):
        cells = corpus.table[column].iloc[corpus.rows]
        larger = np.where((codes >= 0) & (cells != ""), pd.factorize(cells)[0], -1)
        n_larger = len(np.unique(larger[larger >= 0]))
        if not fewest <= n_larger <= n_units / 2 or (larger >= 0).sum() < (codes >= 0).sum() / 2:
            continue
        rows = pd.DataFrame({"larger": larger, "value": codes, "unit": unit})[larger >= 0].drop_duplicates()
        counts = rows.groupby(["larger", "value"]).size()
        # A group of one unit agrees with itself, so only the further units of each group are evidence.
        errors = (len(rows) - counts.groupby("larger").max().sum()) / (len(rows) - n_larger or 1)
        if len(rows) >= 2 * n_larger and errors < ERRORS_LEFT * (1 - np.bincount(values).max() / len(values)):
            found.append((n_larger, str(column)))
    if not found:
        return []
    count, column = min(found)
    others = f" The same holds for {listing(other for _, other in sorted(found)[1:])}." if len(found) > 1 else ""
    flag = f'--unit "{column}"' if " " in column else f"--unit {column}"
    text = (
        f'"{name}" hardly varies within "{column}", which has {count:,} values for {n_units:,} units.{others} If texts '
        f'with the same "{column}" resemble each other, the intervals for "{name}" are too narrow. Use {flag}.'
    )
    return [Note.warning("larger-unit", text, "intervals")]


def _pairs(codes: np.ndarray, unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs of a group and a unit."""
    stride = int(unit.max(initial=0)) + 1
    return np.divmod(np.unique((codes.astype(np.int64) * stride + unit)[codes >= 0]), stride)
