"""Which groups can be compared."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.types import Unit, Variable
from topiccheck.notes import Note

MIN_GROUP_UNITS = 3  # of a group that is compared: fewer cannot show how much its own units differ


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


def small_groups_note(name: str, labels: Sequence[str], small: np.ndarray, unit: Unit | None) -> list[Note]:
    if not small.any():
        return []
    among = f" of the study's {unit.in_words}" if unit else " units"
    text = (
        f'Left {counted(int(small.sum()), "group")} of "{name}" out of the comparisons, for having fewer than '
        f"{MIN_GROUP_UNITS}{among}: {listing(np.array(labels)[small], 10)}. To include a small group, merge it with "
        "another in your table."
    )
    return [Note.omitted("small-groups", text)]


def _pairs(codes: np.ndarray, unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs of a group and a unit."""
    stride = int(unit.max(initial=0)) + 1
    return np.divmod(np.unique((codes.astype(np.int64) * stride + unit)[codes >= 0]), stride)
