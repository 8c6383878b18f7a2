"""A model's table whose rows are numbered out of order, beside a corpus that has no ids.

Either the table was sorted after the fit, and its numbers are the corpus's rows, or the corpus was shuffled with it.
The two files look the same in both cases, so the documents' words decide.
"""

from dataclasses import replace

import numpy as np

from topiccheck.corpus.columns import listing
from topiccheck.corpus.ids import require_rows_in_order
from topiccheck.corpus.types import Tokens
from topiccheck.interop.types import Documents, Foreign
from topiccheck.models.distributions import Distributions
from topiccheck.notes import Note

_SAMPLE = 2000  # documents
_SHUFFLES = 30
_BEYOND_CHANCE = 5  # standard deviations of the shuffles


def in_corpus_order(model: Foreign, corpus: Documents) -> Foreign:
    """The model, sorted by its ids if that is the order of the corpus."""
    own, ids = model.documents, model.documents.ids or []
    numbered = len(ids) == len(corpus) and all(name.isdecimal() for name in ids)
    if not numbered or corpus.ids is not None or corpus.tokens is None or own.tokens is not None:
        return model
    rows, order = np.arange(len(ids)), np.array(sorted(range(len(ids)), key=lambda row: int(ids[row])))
    if np.array_equal(order, rows):
        return model
    as_written, by_number = _fits(model.run.doc_topic, corpus.tokens, [rows, order])
    if max(as_written, by_number) < _BEYOND_CHANCE:
        require_rows_in_order(ids, own.name, corpus.name)
    if by_number < max(as_written, _BEYOND_CHANCE):
        return model
    text = (
        f"Sorted {own.name} by its numbers ({listing(ids, 3)}), since its topics then fit the texts of {corpus.name}."
    )
    columns = None if own.columns is None else own.columns.iloc[order].reset_index(drop=True)
    return replace(
        model,
        documents=replace(own, ids=[ids[row] for row in order], empty=own.empty[order], columns=columns),
        run=replace(model.run, doc_topic=model.run.doc_topic.take_rows(order)),
        notes=(*(note for note in model.notes if note.code != "ids-doubtful"), Note.choice("rows-sorted", text)),
    )


def _fits(doc_topic: Distributions, tokens: Tokens, orders: list[np.ndarray]) -> np.ndarray:
    """Return for each order of the model's rows how well words go with topics, in standard deviations over chance."""
    draw = np.random.default_rng(0)
    sample = draw.permutation(tokens.n_documents) < _SAMPLE
    present = (tokens.select(sample).counts() > 0).astype(float)
    spread = np.maximum(present.sum(axis=0), 1)
    scale = np.maximum(present.sum(axis=1), 1)[:, None] ** -0.5  # so that a few long texts do not decide

    def association(shares: np.ndarray) -> float:
        return ((present.T @ ((shares - shares.mean(axis=0)) * scale)) ** 2).sum(axis=1) @ (1 / spread)

    tables = [doc_topic.dense(order[sample]).astype(float) for order in orders]
    chance = [association(draw.permutation(tables[0])) for _ in range(_SHUFFLES)]
    return (np.array(list(map(association, tables))) - np.mean(chance)) / max(float(np.std(chance)), 1e-9)
