"""A passage as the page's scripts get it: its text, where it is from, and its place in the whole text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import plain
from topiccheck.corpus.types import Corpus, Variable
from topiccheck.questions.evidence import OUR_COLUMNS

LONGEST = 200_000  # characters of one passage
MOST_DETAILS, LONGEST_DETAIL = 6, 160  # the input's other columns, which say where a passage is from


class Sources:
    """Describes rows of the corpus. A row that the model left out has no date or group, but is part of its text."""

    def __init__(
        self, corpus: Corpus, time: Variable | None, groupings: Sequence[Variable], columns: Sequence[str]
    ) -> None:
        """`columns` are those that may be shown with a passage, the most wanted first."""
        self.corpus, self.time, self.groupings = corpus, time, groupings
        self.document = np.full(len(corpus.table), -1)  # [row]
        self.document[corpus.rows] = np.arange(len(corpus.rows))
        self.first, self.last = _wholes(corpus, self.document, time or next(iter(groupings), None))
        asked = {plain(variable.name) for variable in [time, *groupings] if variable}
        others = [name for name in columns if name not in OUR_COLUMNS and plain(name) not in asked]
        some = corpus.table[others].iloc[:: 1 + len(corpus.table) // 2000].astype("str").fillna("")
        self._details = [name for name in others if some[name].str.len().mean() <= LONGEST_DETAIL][:MOST_DETAILS]

    def of_rows(self, codes: np.ndarray, rows: np.ndarray) -> list[int]:
        """Return codes[document] for each of these rows, or -1 for a row that the model left out."""
        return np.append(codes, -1)[self.document[rows]].tolist()

    def texts(self, rows: np.ndarray) -> list[str]:
        """Return the rows' texts, or as much of each as the result has kept."""
        if self.corpus.texts is not None:
            return self.corpus.texts.take(rows)
        starts = self.corpus.excerpts
        return [starts[document] if starts and document >= 0 else "" for document in self.document[rows]]

    def passages(self, rows: np.ndarray, texts: Sequence[str]) -> list[dict[str, Any]]:
        """Return a record for each row. Its `whole` has the first and last row of the text that it is part of."""
        table = self.corpus.table.iloc[rows]
        details = table[self._details].astype("str").fillna("").to_numpy()
        dates = [*((self.time and self.time.moment_labels) or []), ""]
        moments = self.of_rows(self.time.moment, rows) if self.time else [-1] * len(rows)
        groups = [(by, self.of_rows(by.codes, rows)) for by in self.groupings]
        return [
            {
                "row": row,
                "id": str(identifier),
                "date": dates[moments[at]],
                "groups": [by.labels[codes[at]] for by, codes in groups if codes[at] >= 0],
                "details": [
                    [name, cell[:LONGEST_DETAIL]] for name, cell in zip(self._details, details[at], strict=True) if cell
                ],
                "whole": [int(self.first[row]), int(self.last[row])],
                "text": text[:LONGEST],
            }
            | ({"cut": True} if len(text) > LONGEST else {})
            for at, (row, identifier, text) in enumerate(zip(rows.tolist(), table["id"], texts, strict=True))
        ]


def _wholes(corpus: Corpus, document: np.ndarray, variable: Variable | None) -> tuple[np.ndarray, np.ndarray]:
    """Return the first and last row of each row's whole text. If no text was cut, that is a run of rows of one unit."""
    whole = corpus.source
    if variable is not None and len(np.unique(whole)) == len(whole):
        whole = pd.Series(np.append(variable.unit, np.nan)[document]).ffill().bfill().to_numpy()
    run = np.cumsum(np.diff(whole, prepend=whole[0]) != 0)
    return np.searchsorted(run, run), np.searchsorted(run, run, "right") - 1
