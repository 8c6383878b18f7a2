"""Survey weights: how many people each document stands for."""

import numpy as np

from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.numbers import column_numbers
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.questions.units import column_values


def survey_weights(corpus: Corpus, name: str | None, notes: list[Note]) -> np.ndarray:
    """float64 [document], 0 for one that is left out. They are scaled so that the others' tokens keep their total."""
    if name is None:
        return np.ones(len(corpus.rows))
    cells = column_values(corpus.table, corpus.source, name, "--weights").iloc[corpus.rows]
    weights = column_numbers(cells, name, notes)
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
        notes.append(Note.warning("missing-weights", f"{text}: {listing(ids)}."))
    span = f"{weights[kept].min():g} to {weights[kept].max():g}"
    notes.append(
        Note.choice("weights", f'In curves and effects, a document counts by its length times "{name}" ({span}).')
    )
    return np.where(kept, weights, 0) / np.average(weights[kept], weights=corpus.weights[kept])
