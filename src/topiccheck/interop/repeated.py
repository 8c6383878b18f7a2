"""Copies among the documents of another tool's model. It was fitted with them all, but our findings count one."""

from dataclasses import replace

import numpy as np

from topiccheck.corpus import copies
from topiccheck.corpus.columns import RENAMED
from topiccheck.corpus.types import Corpus
from topiccheck.models.run import Run


def without_copies(corpus: Corpus, runs: list[Run], drop: bool) -> tuple[Corpus, list[Run]]:
    """Name the copies in the corpus's table. With `drop`, also take them out of the corpus and the runs."""
    table, original = corpus.table.copy(), np.arange(len(corpus.table))
    original[corpus.rows] = corpus.rows[_originals(corpus)]
    kept = original[corpus.rows] == corpus.rows
    notes = copies.mark_copies(table, original, drop and kept.sum() > 1)
    corpus = replace(corpus, table=table, notes=(*corpus.notes, *notes))
    if not (table["dropped"] == copies.REASON).any():
        return corpus, runs
    return corpus.select(kept), [run.select(kept, corpus.tokens) for run in runs]


def _originals(corpus: Corpus) -> np.ndarray:
    """int64 [document]: the earlier document that it repeats, or itself."""
    documents, table = np.arange(len(corpus.rows)), corpus.table.iloc[corpus.rows]
    if corpus.tokens is not None and corpus.texts is not None:
        return copies.originals(corpus.tokens, list(map(hash, corpus.passages(documents))), documents)
    if corpus.tokens is not None:
        return copies.originals_of_words(corpus.tokens)
    if (named := copies.COLUMN + RENAMED) in table:  # the shares are those of an audit's documents.csv
        place = dict(zip(table["id"], documents.tolist(), strict=True))
        return np.array([place.get(name, own) for own, name in enumerate(table[named])])
    return documents
