"""What users give to tc.stability, as runs over the same documents and the same words."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype
from scipy import sparse

from topiccheck.checks.topics.labels import indicators
from topiccheck.errors import InputError
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run
from topiccheck.workflows.result import Result


@dataclass(frozen=True)
class _Model:
    name: str  # in a message
    doc_topic: Distributions  # [document with shares, topic]
    place: np.ndarray  # int64 [row as given]: its document, or -1 where it has no shares
    ids: pd.Index | None = None  # [row as given]
    topic_word: Distributions | None = None
    vocabulary: pd.Index | None = None


def read_runs(models: Any, topic_words: Any, reference: Any, need_words: bool) -> list[Run]:
    """The reference, if any, and then the models. A document that one of them has no shares for is left out of all."""
    if isinstance(models, Result):
        read = [_of_result(models, run, f"run {n}") for n, run in enumerate(models._study.ensemble.runs)]
    else:
        read = [_read_model(model, f"models[{n}]") for n, model in enumerate(_listed(models, "models"))]
    if reference is not None:
        read.insert(0, _read_model(reference, "reference", labels_allowed=True))
    if len(read) < 2:
        raise InputError(f"Stability compares two models or more, but there is {len(read) or 'none'}. Fit another.")
    if topic_words is not None:
        tables = _listed(topic_words, "topic_words")
        if len(tables) != len(read):
            raise InputError(f"topic_words needs a matrix for each of the {len(read)} models, but has {len(tables)}.")
        read = [_with_words(model, table) for model, table in zip(read, tables, strict=True)]
    words = _in_one_vocabulary(read) if need_words else [None] * len(read)
    return list(map(Run, _on_shared_documents(_with_text_ids(read)), words))


def _listed(values: Any, name: str) -> list[Any]:
    single = isinstance(values, str) or getattr(values, "ndim", 3) < 3 or hasattr(values, "columns")
    if single or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list with an entry for each model, as in [first, second].")
    return list(values.values() if isinstance(values, Mapping) else values)


def _of_result(result: Result, run: Run, name: str) -> _Model:
    corpus = result._study.corpus
    place = np.full(len(corpus.table), -1)
    place[corpus.rows] = np.arange(len(corpus.rows))
    ids, vocabulary = pd.Index(corpus.table["id"]), pd.Index(corpus.vocabulary)
    return _Model(name, run.doc_topic, place, ids, run.topic_word, vocabulary)


def _read_model(model: Any, name: str, labels_allowed: bool = False) -> _Model:
    if isinstance(model, Result):
        return _of_result(model, model._study.ensemble.reported, name)
    if isinstance(model, str | os.PathLike):
        raise InputError(f"{name} is a path. Give pandas.read_csv(path) for a table, or tc.load(path) for a result.")
    model, ids = _as_pandas(model), None
    if isinstance(model, pd.DataFrame):
        model, ids = _topic_columns(model, name)
    elif labels_allowed and np.asarray(model, object).ndim == 1:
        given = pd.Series(model)
        codes, labels = pd.factorize(given.mask(given.eq("")), sort=False)
        ids = None if is_integer_dtype(given.index) else given.index  # as in a column of a filtered frame
        return _Model(name, indicators(codes[codes >= 0], len(labels)), _places(codes >= 0), ids)
    shares, used = _normalised(model, name)
    return _Model(name, shares, _places(used), ids)


def _as_pandas(value: Any) -> Any:
    frame = nw.from_native(value, eager_only=True, pass_through=True) if not isinstance(value, pd.DataFrame) else None
    return pd.DataFrame({c: frame[c].to_numpy() for c in frame.columns}) if isinstance(frame, nw.DataFrame) else value


def _topic_columns(frame: pd.DataFrame, name: str) -> tuple[pd.DataFrame, pd.Index | None]:
    """The columns named like topic_0 where there are some, else all but the ids."""
    key = next((column for column in frame.columns if str(column).strip().lower() == "id"), None)
    ids = frame.index if key is None else pd.Index(frame[key].astype(str))
    named = [column for column in frame.columns if re.fullmatch(r"topic[ _.]?\d+", str(column).strip(), re.IGNORECASE)]
    table = frame[named] if named else frame.loc[:, frame.columns != key]
    if len(extra := table.columns.difference(_likely_topics(table.select_dtypes(["number", "bool"])), sort=False)):
        raise InputError(f'{name} has a column "{extra[0]}" that is not a topic\'s shares. Drop it, or call it "id".')
    return table, ids


def _likely_topics(numbers: pd.DataFrame) -> pd.Index:
    """The columns but those that cannot be of one kind with the rest, such as a year, which would outweigh them."""
    values = np.nan_to_num(numbers.to_numpy(float, na_value=np.nan))
    small, whole = values.max(axis=0, initial=0) <= 1.001, (values == values.round()).all(axis=0)
    totals = values[:, small].sum(axis=1)
    totals = totals[totals > 0]
    if small.sum() > 1 and len(totals) and np.median(totals) > 0.5 and np.quantile(totals, 0.8) < 1.05:
        return numbers.columns[small]  # shares, perhaps rounded or without the smallest
    return numbers.columns if whole.all() else numbers.columns[small | ~whole]


def _only_counts(index: pd.Index) -> bool:
    return index.equals(pd.RangeIndex(len(index)))


def _with_text_ids(models: list[_Model]) -> list[_Model]:
    """An index that only counts the rows names no documents, unless another frame's numbers are in another order."""
    indexes = [model.ids for model in models if model.ids is not None]
    renumbered = any(is_integer_dtype(index) and not _only_counts(index) for index in indexes)

    def text(ids: pd.Index | None) -> pd.Index | None:
        return None if ids is None or (_only_counts(ids) and not renumbered) else pd.Index(list(map(str, ids)))

    return [replace(model, ids=text(model.ids)) for model in models]


def _places(used: np.ndarray) -> np.ndarray:
    return np.where(used, np.cumsum(used) - 1, -1)


def _normalised(values: Any, name: str) -> tuple[Distributions, np.ndarray]:
    """The rows that hold anything, scaled to sum to 1, and bool [row] for which those are."""
    if not sparse.issparse(values):
        try:
            values = np.array(values.astype(float) if isinstance(values, pd.DataFrame) else values, float)
        except (TypeError, ValueError) as error:
            raise InputError(f"{name} must be a matrix of numbers, with rows of one length: {error}") from error
        if values.ndim == 2:
            values[np.isnan(values).all(axis=1)] = 0
    if values.ndim != 2 or 0 in values.shape:
        raise InputError(f"{name} must be a matrix with rows and columns, but its shape is {values.shape}.")
    matrix = sparse.csr_array(values, dtype=float)
    if len(bad := np.flatnonzero(~np.isfinite(matrix.data) | (matrix.data < 0))):
        row = np.searchsorted(matrix.indptr, bad[0], side="right") - 1
        place = f"row {row}, column {matrix.indices[bad[0]]}"
        raise InputError(f"{name} has {matrix.data[bad[0]]} in {place}. Give shares, weights or counts of 0 or more.")
    totals = matrix.sum(axis=1)
    used = totals > 0
    return Distributions.from_matrix(sparse.diags_array(1 / totals[used]) @ matrix[used]), used


def _on_shared_documents(models: list[_Model]) -> list[Distributions]:
    """Rows are paired by id among the models that have ids, and otherwise by position."""
    first, named = models[0], [model for model in models if model.ids is not None]
    for model in models:
        if len(model.place) != len(first.place):
            raise InputError(
                f"{first.name} has {len(first.place):,} rows and {model.name} has {len(model.place):,}. "
                "Each needs a row for each of the same documents, and a column for each topic."
            )
    places = np.array([model.place if model.ids is None else _by_id(model, named[0], models) for model in models])
    places = places[:, (places >= 0).all(axis=0)]
    if places.shape[1] < 2:
        raise InputError("Fewer than two documents have shares in every model, so there is nothing to correlate.")
    return [
        model.doc_topic
        if np.array_equal(rows, np.arange(model.doc_topic.shape[0]))
        else model.doc_topic.take_rows(rows)
        for model, rows in zip(models, places, strict=True)
    ]


def _by_id(model: _Model, first: _Model, models: list[_Model]) -> np.ndarray:
    assert model.ids is not None
    assert first.ids is not None
    if model.ids.equals(first.ids):
        return model.place
    for one, ids in ((model, model.ids), (first, first.ids)):
        if ids.has_duplicates:
            raise InputError(f'{one.name} has the id "{ids[ids.duplicated()][0]}" twice, so its rows cannot be paired.')
    rows = model.ids.get_indexer(first.ids)
    if (rows < 0).any():
        raise InputError(
            f'{first.name} has the document "{first.ids[rows < 0][0]}" and {model.name} does not. '
            "Give models of the same documents, or plain arrays to pair the rows by position."
        )
    if unnamed := [other.name for other in models if other.ids is None]:
        raise InputError(f"{first.name} and {model.name} order their ids differently, and {unnamed[0]} has no ids.")
    return model.place[rows]


def _with_words(model: _Model, table: Any) -> _Model:
    """`table` is a matrix, a frame with a column for each word, or a frame of topic, word and probability."""
    if table is None:
        return model
    name, table, vocabulary = f"topic_words of {model.name}", _as_pandas(table), None
    if isinstance(table, pd.DataFrame):
        if {"topic", "word", "probability"} <= set(table.columns):
            table = table.groupby(["topic", "word"], dropna=False)["probability"].sum().unstack(fill_value=0)
        vocabulary = None if _only_counts(table.columns) else table.columns.map(str)
    topic_word, used = _normalised(table, name)
    if len(used) != model.doc_topic.shape[1]:
        raise InputError(f"{name} has {len(used):,} rows, and needs one for each of {model.doc_topic.shape[1]} topics.")
    spread = sparse.eye_array(len(used), format="csr")[:, used]  # a dead topic keeps its row, with no words
    return replace(model, topic_word=Distributions.from_matrix(spread @ topic_word.observed), vocabulary=vocabulary)


def _in_one_vocabulary(models: list[_Model]) -> list[Any]:
    """A word that a model lacks has probability 0 in it. Without names, the columns are paired by position."""
    tables, names = [], []
    for model in models:
        if model.topic_word is None:
            raise InputError(f"This measure compares words, and {model.name} has none. Give them in topic_words.")
        tables.append(model.topic_word)
        names += [] if model.vocabulary is None else [model.vocabulary]
    same_names = all(words.equals(names[0]) for words in names)
    if same_names and len({table.shape[1] for table in tables}) == 1:
        return tables
    if len(names) < len(models) or any(words.has_duplicates for words in names):
        raise InputError("The models' words differ. Give each in topic_words a frame with one column for each word.")
    union = names[0].append(names[1:]).unique()
    moves = [sparse.eye_array(len(union), format="csr")[union.get_indexer(words)] for words in names]
    return [
        Distributions(table.observed @ move, table.row_weight, table.prior @ move)
        for table, move in zip(tables, moves, strict=True)
    ]
