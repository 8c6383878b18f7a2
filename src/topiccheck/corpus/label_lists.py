"""Cells that hold one label or several, as people and language models write them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from topiccheck.corpus.columns import plain

_SEPARATOR = re.compile(r"[;；؛\n]")
_DECORATION = " .,:!*`\"'“”‘’"
_LEAD_IN = re.compile(r"^(?:\d{1,2}[.)] |[-•] |(?:topic|label|category|theme|answer)\**:)(?=\W*[^\W\d])")
_WRITTEN_LIST = re.compile(r"""\[\s*(?:(?:'[^']*'|"[^"]*")[\s,]*)*\]""")  # as Python and JSON write one


def label_key(label: str) -> str:
    """What farming, **Farming.**, "1. Farming" and "Topic: Farming" have in common."""
    return _LEAD_IN.sub("", plain(label).strip(_DECORATION)).strip(_DECORATION).replace(" & ", " and ")


def split_labels(cells: Sequence[str], known: Iterable[str] = ()) -> list[list[str]]:
    """The labels in each cell. A `known` label is never cut."""
    whole = set(map(label_key, known))
    lists = {cell: _pieces(cell, whole) for cell in dict.fromkeys(cells)}
    for mark in ",|/":
        labels = {label_key(label) for labels in lists.values() for label in labels}
        joined = _joined_by(mark, labels, whole)
        for cell, written in lists.items():
            parted = (label.split(mark) if label_key(label) in joined else [label] for label in written)
            lists[cell] = [piece.strip() for pieces in parted for piece in pieces if piece.strip()]
    return [lists[cell] for cell in cells]


def _pieces(cell: str, known: set[str]) -> list[str]:
    """Split a cell at its semicolons and line breaks, except within a known name that holds one."""
    if _WRITTEN_LIST.fullmatch(cell):
        return [item[1:-1] for item in re.findall(r"""'[^']*'|"[^"]*\"""", cell)]
    pieces, labels = [" ".join(piece.split()) for piece in _SEPARATOR.split(cell) if piece.strip()], []
    known = {name.replace("; ", ";") for name in known} if len(pieces) > 1 else known
    while pieces:
        length = next((n for n in (3, 2) if label_key(";".join(pieces[:n])) in known), 1)
        labels.append("; ".join(pieces[:length]))
        del pieces[:length]
    return labels


def _joined_by(mark: str, labels: set[str], known: set[str]) -> set[str]:
    """Return the labels that are really lists, with this mark between their items. "Law, Crime and Family" is not.

    A label is a list if each of its pieces is also used alone. Once two labels consist of pieces that turn up
    elsewhere, with one used alone, the mark is taken for a separator in other such labels too.
    """
    pieces = {label: set(map(label_key, label.split(mark))) - {""} for label in labels - known if mark in label}
    alone, uses = (labels | known) - pieces.keys(), Counter(piece for own in pieces.values() for piece in own)
    likely = {label for label, own in pieces.items() if own & alone}
    proven = [label for label in likely if all(piece in alone or uses[piece] > 1 for piece in pieces[label])]
    if len(proven) < 2:
        return {label for label in proven if pieces[label] <= alone}
    return {label for label, own in pieces.items() if label in likely or all(uses[piece] > 1 for piece in own)}
