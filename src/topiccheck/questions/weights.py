"""How much each document counts in curves and effects: by its words or as a text, and by any survey weight."""

import numpy as np

from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.numbers import column_numbers
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.questions.units import column_values


def document_weights(corpus: Corpus, options: Options, notes: list[Note]) -> np.ndarray:
    """Return each document's weight, or 0 if it is left out. They add up to the tokens of those that are kept."""
    weights = corpus.weights
    if options.per == "text":  # the parts of a split text share its one vote by their lengths
        text = corpus.source[corpus.rows]
        weights = weights / np.maximum(np.bincount(text, weights), 1)[text]
        notes.append(Note.choice("per-text", "In curves and effects, each whole text counts equally (--per text)."))
    if options.weights is not None:
        weights = weights * _survey_weights(corpus, options.weights, options, notes)
    return weights * (corpus.weights[weights > 0].sum() / weights.sum())


def _survey_weights(corpus: Corpus, name: str, options: Options, notes: list[Note]) -> np.ndarray:
    """float64 [document]: how many people it stands for, and 0 where that is missing."""
    cells = column_values(corpus.table, corpus.source, name, "--weights", options, notes).iloc[corpus.rows]
    weights = column_numbers(cells, name, options.decimal, relative=True)
    if (odd := (weights < 0) | (weights > 1e100)).any():
        raise InputError(
            f'--weights needs numbers of 0 or more, but "{name}" holds {listing(cells[odd].unique())}. '
            "Correct those cells, or empty them to leave their documents out."
        )
    if (kept := weights * corpus.weights > 0).sum() < 2:
        raise InputError(f'Fewer than two documents have a weight above 0 in "{name}". Name another with --weights.')
    if not kept.all():
        ids = corpus.table["id"].iloc[corpus.rows[~kept]]
        text = f'Curves and effects leave out {counted(len(ids), "document")} whose "{name}" is missing or 0'
        notes.append(Note.choice("missing-weights", f"{text}: {listing(ids)}."))
    span = f"{weights[kept].min():g} to {weights[kept].max():g}"
    counts = "a text counts by" if options.per == "text" else "a document counts by its length times"
    notes.append(Note.choice("weights", f'In curves and effects, {counts} "{name}" ({span}).'))
    return np.where(kept, weights, 0) / weights[kept].max()
