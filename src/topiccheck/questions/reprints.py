"""The date and the groups of a text that counts once, although its copies have others.

Which of them came first in the file is an accident. If it decided, a table sorted by newspaper would credit every
agency's story to the first paper, and one sorted from new to old would date each story by its last reprint.
"""

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import counted, plain
from topiccheck.corpus.copies import counted_as
from topiccheck.corpus.dates.column import read_dates
from topiccheck.notes import Note
from topiccheck.options import Options, is_split


def for_reprints(cells: pd.Series, table: pd.DataFrame, name: str, options: Options, notes: list[Note]) -> pd.Series:
    """Return a column's cells. Where a text's copies disagree, it has their earliest date, or else no value."""
    original = counted_as(table)
    rows = np.flatnonzero(np.bincount(original)[original] > 1)
    rows = rows[cells.iloc[rows] != ""]
    n_values = cells.iloc[rows].map(plain).groupby(original[rows]).nunique()
    if not len(disputed := n_values.index[n_values > 1].to_numpy()):
        return cells
    cells, noun = cells.copy(), "passage" if is_split(options.split) else "text"
    found = f'Found {counted(len(disputed), f"repeated {noun}")} whose copies do not all have the same "{name}".'
    if plain(name) != plain(options.time or ""):
        cells.iloc[disputed] = ""
        notes.append(
            Note.choice(
                "reprints-in-several-groups",
                f"{found} Each is counted once, with no value in that column.",
                f'no "{name}" for a {noun} whose copies differ in it',
            )
        )
        return cells
    date = read_dates(cells, name, options.date_format, options.period).codes
    rows = rows[date[rows] >= 0]
    earliest = pd.Series(date[rows], rows).groupby(original[rows]).idxmin()
    cells.iloc[earliest.index] = cells.to_numpy()[earliest.to_numpy(int)]
    message = f"{found} Each is counted once, at its earliest date."
    notes.append(Note.choice("reprints-dated-earliest", message, "the earliest date of a text's copies"))
    return cells
