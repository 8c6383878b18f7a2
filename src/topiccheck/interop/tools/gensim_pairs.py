"""gensim's lists: for each document, pairs of a topic and its share, or of a word and its weight."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from topiccheck.errors import InputError

_PAIR = re.compile(r"[(\[](?:np\.int\d+\()?(\d+)\)?,? (?:np\.float\d+\()?(\d*\.\d+(?:e-\d+)?|\de-\d+)\)?[)\]]")


def is_pairs(documents: Any) -> bool:
    """A whole number beside a fraction tells a pair from a row of two shares, or from two labels."""
    if not isinstance(documents, list | tuple) or not all(isinstance(pairs, list | tuple) for pairs in documents):
        return False
    kinds = (int | np.integer, float | np.floating)
    return any(documents) and all(
        isinstance(pair, list | tuple) and len(pair) == 2 and all(map(isinstance, pair, kinds))
        for pairs in documents[:1000]
        for pair in pairs
    )


def written_pairs(cells: Sequence[str]) -> list[list[tuple[int, float]]] | None:
    """The pairs in a column whose cells are like "(0, 0.5)" or "[(0, 0.5), (3, 0.4)]". None for any other column."""
    if any(_PAIR.sub("", cell).strip("[], ") for cell in cells):
        return None
    pairs = [[(int(topic), float(share)) for topic, share in _PAIR.findall(cell)] for cell in cells]
    return pairs if any(pairs) else None


def pair_matrix(documents: list[Any], name: str, width: int) -> sparse.csr_array:
    """[document, number], at least this wide."""
    try:
        numbers, values = np.array([pair for pairs in documents for pair in pairs], float).reshape(-1, 2).T
        shape = len(documents), max(width, int(numbers.max()) + 1)
        rows = np.repeat(np.arange(len(documents)), list(map(len, documents)))
        return sparse.csr_array((values, (rows, numbers.astype(np.int64))), shape=shape)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold, for each document, pairs of a number from 0 and a weight.") from error
