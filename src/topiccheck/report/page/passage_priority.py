"""Which documents a reader of one topic or theme would want, and how much."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from topiccheck.corpus.types import Variable

MOST_GROUPS = 30  # of a grouping, the largest

# What the first, second and later passages of each kind are worth, in each scope. A period's worths are scaled by the
# curve's height there, and more steeply for later passages. So the page's room goes first to every topic as a whole,
# then to its peaks, and last to its troughs.
WORTH: dict[str, dict[str, list[float]]] = {
    "all": {"typical": [100, 50, 30, 8, 6], "ordinary": [90, 40, 20, 7, 5, 3, 2, 2, 1, 1, 1, 1]},
    "era": {"typical": [25, 4]},
    "group": {"typical": [3, 0.5, 0.1], "ordinary": [2, 0.4]},
    "period": {"typical": [1, 0.8, 0.6], "ordinary": [0.5, 0.4]},
    "period and group": {"typical": [0.3, 0.05]},
}


def priorities(
    documents: np.ndarray,
    shares: np.ndarray,
    orders: dict[str, np.ndarray],
    eras: np.ndarray,
    weights: np.ndarray,
    time: Variable | None,
    groupings: Sequence[Variable],
) -> pd.DataFrame:
    """A row for each reason to hold a document: its `worth`, and whether it stands for the measure `overall`.

    `shares` and `eras` (0 for early, 1 for late, or -1) are [documents], and `weights` covers the corpus.
    `orders` has the positions in `documents` of each kind of passage, the first to show first.
    """
    scopes = [
        ("era", eras, np.ones(len(eras))),
        *_scopes(documents, shares * weights[documents], weights, time, groupings),
    ]
    parts = []
    for scope, cell, scale in scopes:
        for kind, worth in WORTH[scope].items():
            at, rank = best_in_cells(orders[kind], cell, len(worth))
            parts.append((at, np.array(worth)[rank] * scale[at] ** (1 + 2 * rank), np.full(len(at), scope == "all")))
    at, worths, overall = (np.concatenate(column) for column in zip(*parts, strict=True))
    return pd.DataFrame({"document": documents[at], "worth": worths, "overall": overall})


def best_in_cells(order: np.ndarray, cell: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The first `most` of `order` in each cell but -1, and the rank of each within its cell."""
    cells = cell[order] + 1
    sizes = np.bincount(cells)
    order = order[np.argsort(cells.astype(np.min_scalar_type(len(sizes))), kind="stable")]  # small types sort faster
    rank = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    kept = (rank < most) & (cell[order] >= 0)
    return order[kept], rank[kept]


def _scopes(
    documents: np.ndarray, tokens: np.ndarray, weights: np.ndarray, time: Variable | None, groupings: Sequence[Variable]
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield each way to divide the documents: its scope, each document's cell, and the factor for its worth."""
    even = np.ones(len(documents))
    yield "all", np.zeros(len(documents), int), even
    groups = [_largest_groups(grouping)[documents] for grouping in groupings]
    for group in groups:
        yield "group", group, even
    if time is None:
        return
    period, slots = time.codes[documents], len(time.labels) + 1
    curve = np.bincount(period + 1, tokens, slots) / np.maximum(np.bincount(time.codes + 1, weights, slots), 1e-12)
    if time.outlying is not None:
        curve[1:][time.outlying] = 0
    height = np.sqrt(curve / max(curve[1:].max(), 1e-12))[period + 1]
    yield "period", period, height
    for group in groups:
        yield "period and group", np.where((period < 0) | (group < 0), -1, group * slots + period), height


def _largest_groups(grouping: Variable) -> np.ndarray:
    """Return each document's group, or -1 if that is not among the largest."""
    largest = np.argsort(-np.bincount(grouping.codes + 1)[1:], kind="stable")[:MOST_GROUPS]
    return np.where(np.isin(grouping.codes, largest), grouping.codes, -1)
