"""Models to be scored against each other, as runs over the same documents and the same words."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.corpus.ids import repeated, require_distinct
from topiccheck.corpus.read.tables import as_pandas
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError
from topiccheck.interop.match.matching import place_rows
from topiccheck.interop.recognise import read_plain
from topiccheck.interop.tables.cells import read_model_table
from topiccheck.interop.tables.share_table import as_matrix, find_shares, read_label_table, without_outliers
from topiccheck.interop.tools.gensim_pairs import is_pairs
from topiccheck.interop.types import Documents, Foreign
from topiccheck.models.distributions import Distributions
from topiccheck.models.from_arrays import scaled_rows
from topiccheck.models.run import Run
from topiccheck.notes import announce
from topiccheck.options import Options


def of_run(corpus: Corpus, run: Run, name: str) -> Foreign:
    rows = pd.Index(corpus.rows).get_indexer(range(len(corpus.table)))
    documents = Documents(name, rows < 0, corpus.table["id"].tolist(), vocabulary=corpus.vocabulary)
    return Foreign("result", documents, replace(run, doc_topic=run.doc_topic.take_rows(rows)))


def of_model(model: Any, name: str) -> Foreign:
    """Topics stay in the order of their columns. A frame's index names its rows, unless a column does."""
    if isinstance(frame := as_pandas(model), pd.DataFrame):
        return _of_frame(frame, name)
    return read_plain(model, name, Options(), _of_matrix) or _of_matrix(model, name)


def _of_matrix(matrix: Any, name: str) -> Foreign:
    doc_topic, totals = scaled_rows(as_matrix(matrix, name), lambda row: f"{name}, row {row},")
    return Foreign("shares", Documents(name, totals == 0), Run(doc_topic))


def _of_frame(frame: pd.DataFrame, name: str) -> Foreign:
    plain = frame.reset_index(drop=True).apply(lambda cells: cells * 1 if cells.dtype.kind == "b" else cells)
    table, index = read_model_table(plain, name, Options()), list(map(str, frame.index))
    if read := read_label_table(table, Options()):
        return replace(read, documents=replace(read.documents, ids=read.documents.ids or index))
    shares = find_shares(table, Options())
    announce(shares.notes)
    doc_topic, totals = scaled_rows(shares.weights, shares.rest.place)
    documents = Documents(name, totals == 0, shares.key.texts() if shares.key else index)
    return Foreign("shares", documents, Run(without_outliers(doc_topic, shares.labels)[0]))


def of_reference(model: Any, name: str) -> Foreign:
    """Known labels count from 0 as they first appear, and a document without one is left out. -1 marks a model's."""
    if np.asarray(model, object).ndim != 1 or is_pairs(model) or pd.Series(model).eq(-1).any():
        return of_model(model, name)
    labels = pd.Series(model)
    codes, _ = pd.factorize(labels.mask(labels.eq("")))
    ids = None if pd.api.types.is_integer_dtype(labels.index) else list(map(str, labels.index))
    shares = Distributions.from_matrix(sparse.eye_array(codes.max() + 1, format="csr")[codes])
    return Foreign("labels", Documents(name, codes < 0, ids), Run(shares))


def with_words(model: Foreign, table: Any) -> Foreign:
    """`table` is a matrix, a frame with a column for each word, or a frame of topic, word and probability."""
    name, table, words = f"topic_words of {model.name}", as_pandas(table), None
    if isinstance(table, pd.DataFrame):
        if {"topic", "word", "probability"} <= set(table.columns):
            table = table.groupby(["topic", "word"], dropna=False)["probability"].sum().unstack(fill_value=0)
        words = None if table.columns.equals(pd.RangeIndex(table.shape[1])) else list(map(str, table.columns))
    topic_word, totals = scaled_rows(as_matrix(table, name), lambda topic: f"{name}, row {topic},")
    if len(totals) != model.run.n_topics:
        raise InputError(f"{name} has {len(totals):,} rows, and needs one for each of {model.run.n_topics} topics.")
    run, documents = replace(model.run, topic_word=topic_word), replace(model.documents, vocabulary=words)
    return replace(model, run=run, documents=documents)


def on_shared_documents(models: list[Foreign]) -> list[Distributions]:
    """Rows are paired by id, or else by position. A document that one model has no shares for is left out of all."""
    first, sources = models[0].documents, [model.documents for model in models]
    if other := next((source for source in sources if len(source) != len(first)), None):
        raise InputError(
            f"{first.name} has {len(first):,} rows and {other.name} has {len(other):,}. "
            "Each needs a row for each of the same documents, and a column for each topic."
        )
    counting = list(map(str, range(len(first))))  # names no documents, unless another has them in another order
    if not any(source.ids != counting and set(source.ids or ()) == set(counting) for source in sources):
        sources = [replace(source, ids=None) if source.ids == counting else source for source in sources]
    roster, rows = next((source for source in sources if source.ids), first), np.empty((len(models), len(first)), int)
    for source, row in zip(sources, rows, strict=True):
        row[:] = np.arange(len(first))
        if source.ids not in (None, roster.ids):
            for one in (source, roster):
                require_distinct(one.ids or [], one.name)
            row[:] = place_rows(replace(roster, empty=np.zeros(len(first), bool)), source)
    if (rows != np.arange(len(first))).any() and (unnamed := [source.name for source in sources if not source.ids]):
        raise InputError(f"The models order their ids differently, and {unnamed[0]} has no ids. Give it them too.")
    rows = rows[:, ~np.any([source.empty[row] for source, row in zip(sources, rows, strict=True)], axis=0)]
    if rows.shape[1] < 2:
        raise InputError("Fewer than two documents have shares in every model, so there is nothing to correlate.")
    return [model.run.doc_topic.take_rows(row) for model, row in zip(models, rows, strict=True)]


def in_one_vocabulary(models: list[Foreign]) -> list[Any]:
    """A word that a model lacks has probability 0 in it. Without names, the columns are paired by position."""
    if lacking := [model.name for model in models if model.run.topic_word is None]:
        raise InputError(f"This measure compares words, and {lacking[0]} has none. Give them in topic_words.")
    tables: list[Any] = [model.run.topic_word for model in models]
    names = [model.documents.vocabulary for model in models if model.documents.vocabulary]
    if all(words == names[0] for words in names) and len({table.shape[1] for table in tables}) == 1:
        return tables
    if len(names) < len(models) or any(map(repeated, names)):
        raise InputError("The models' words differ. Give each in topic_words a frame with one column for each word.")
    union = pd.Index([word for words in names for word in words]).unique()
    moves = [sparse.eye_array(len(union), format="csr")[union.get_indexer(words)] for words in names]
    return [Distributions(t.observed @ m, t.row_weight, t.prior @ m) for t, m in zip(tables, moves, strict=True)]
