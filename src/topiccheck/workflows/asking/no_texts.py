"""What --no-texts leaves of a corpus, and a warning where that is still a whole text."""

from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.excerpts import EXCERPT_LENGTH, excerpt
from topiccheck.corpus.types import Corpus
from topiccheck.corpus.uncounted import without_quotation
from topiccheck.notes import Note


def without_texts(corpus: Corpus) -> Corpus:
    """Keep only the start of each text, and of other long cells, which may hold a copy or a translation of it."""
    table, notes, cut = corpus.table.copy(), [], []
    for name in table.columns.drop(["id", "tokens", "dropped"]):
        long = table[name].map(lambda cell: isinstance(cell, str) and len(cell) > EXCERPT_LENGTH + 1).to_numpy(bool)
        if long.any():
            table.loc[long, name] = table.loc[long, name].map(excerpt)
            cut.append(name)
    if cut:
        text = f"--no-texts also cut the long cells of these columns: {listing(cut, 20)}."
        notes.append(Note.choice("columns-cut", text))
    source = corpus.source[corpus.rows]
    starts = _first_parts(corpus.excerpts, source) if corpus.excerpts else []
    whole = np.array([bool(start) and not start.endswith("…") for start in starts], bool)
    if whole.any() and (n_whole := len(np.setdiff1d(source[whole], source[~whole]))):
        text = (
            f"Despite --no-texts, the first {EXCERPT_LENGTH} characters of each text are kept, which is the whole of "
            f"{counted(n_whole, 'text')}. If you may not pass those on, share only topics.csv, curves.csv, effects.csv "
            "and the charts."
        )
        notes.append(Note.warning("whole-texts-kept", text))
    earlier = map(without_quotation, corpus.notes)
    return replace(corpus, table=table, texts=None, excerpts=starts or None, notes=(*earlier, *notes))


def _first_parts(excerpts: list[str], source: np.ndarray) -> list[str]:
    """Return the excerpts of as many first parts of each text as fit the limit together, and "" for the later parts."""
    so_far = pd.Series([len(start.removesuffix("…")) for start in excerpts]).groupby(source).cumsum()
    is_first = np.diff(source, prepend=-1) != 0
    return [start if fits else "" for start, fits in zip(excerpts, is_first | (so_far <= EXCERPT_LENGTH), strict=True)]
