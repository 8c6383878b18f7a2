"""Reading the topics' words for a model that came without them."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from topiccheck import limits
from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.ids import repeated
from topiccheck.corpus.read.counts import name_words
from topiccheck.corpus.read.files import open_bytes
from topiccheck.corpus.read.tables import is_path, source_name
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.interop.tables.cells import (
    ModelTable,
    TableColumn,
    numbered,
    read_model_table,
    read_stream,
    topic_order,
)
from topiccheck.interop.tables.share_table import VALUE_TITLES, as_matrix, pivot
from topiccheck.interop.tools import mallet_words
from topiccheck.interop.types import Foreign
from topiccheck.models.from_arrays import scaled_rows
from topiccheck.notes import Note
from topiccheck.options import Options

Weights = tuple[Any, list[str] | None, list[str] | None]  # [topic, word], the topics' labels and the words


def with_topic_words(model: Foreign, source: Any, options: Options) -> tuple[Foreign, bool]:
    """Return the model with its topics' words, and whether their order can name the columns of unnamed counts."""
    name, n_topics = source_name(source, "topic_words"), model.run.n_topics
    if model.run.topic_word is not None:
        raise InputError(f"{model.name} has its topics' words already. Leave out --topic-words.")
    long = None
    if is_path(source):
        with open_bytes(source) as stream:
            counts = mallet_words.read_counts(stream, name, n_topics, options)
            table = None if counts else read_stream(stream, source, options)
    else:
        counts, table = None, read_model_table(source, name, options) if hasattr(source, "columns") else None
    if table is not None:
        long = _long(table)
        weights, labels, words = long or _wide(table, n_topics)
    else:
        weights, labels, words = counts or (as_matrix(source, name), None, None)
    if words is None and weights.shape[0] != n_topics == weights.shape[1]:
        weights, labels = weights.T, None
    if not sparse.issparse(weights) and np.nan_to_num(weights).max() <= 0:  # logarithms, as stm keeps them
        weights = np.exp(weights)
    weights = sparse.csr_array(weights)[_topic_rows(labels, weights.shape[0], model, name)]
    if words is None:
        _, words = name_words(Tokens(np.empty(0, np.int32), np.zeros(1), weights.shape[1]), options.word_list, None)
        words = words or [f"word_{word}" for word in range(weights.shape[1])]
    if twice := repeated(words):
        raise InputError(f"{name} has the word {listing(twice)} twice. Keep one.")
    if len(words) > limits.MAX_VOCABULARY:
        raise InputError(f"{name} has more than {limits.MAX_VOCABULARY:,} words, the limit. Drop rare ones.")
    if (weights.data < 0).any():  # as with BM25 or LSA
        raise InputError(
            f"{name} holds negative weights, which cannot be read as probabilities. Leave out --topic-words, and the "
            "words are found from the texts in --corpus."
        )
    topic_word, _ = scaled_rows(weights, lambda topic: f"{name}, topic {topic},")
    notes = model.notes
    if long and weights.nnz < n_topics * len(words) and np.ptp(np.diff(weights.indptr)) == 0:
        text = (
            f"{name} lists only {counted(weights.nnz // n_topics, 'word')} of each topic, so all other words are "
            "ignored, and drift among them is missed. Give every word's probability if you can."
        )
        notes += (Note.warning("top-words-only", text),)
    run, documents = replace(model.run, topic_word=topic_word), replace(model.documents, vocabulary=words)
    return replace(model, run=run, documents=documents, notes=notes), long is None


def _long(table: ModelTable) -> Weights | None:
    """A row per topic and word, with a header, or without one as in MALLET's --topic-word-weights-file."""
    topic, word, value = table.find("topic"), table.find("word", "term", "token", "feature"), table.find(*VALUE_TITLES)
    if len(table.columns) == 3 and not any(column.title for column in table.columns):
        topic, word, value = table.columns
    if not (topic and word and value) or word.is_numeric or not value.is_numeric or not repeated(topic.texts()):
        return None
    weights, rows, words = pivot(table, topic, word, value)
    labels = topic.texts()
    return weights, [labels[row] for row in rows], words


def _wide(table: ModelTable, n_topics: int) -> Weights:
    """A row per topic under a header of words, or a row per word with a column for each topic."""
    columns, names = list(table.columns), None
    while len(columns) > 1 and not columns[0].is_fractional and _names_rows(columns[0], table):
        names = columns.pop(0).texts()
    weights, titles = table.matrix(columns), [column.title for column in columns]
    if abs(len(columns) - n_topics) < abs(len(table) - n_topics):
        weights, titles, names = weights.T, names or [], titles
    by_number = all(map(numbered, titles)) and len({parts[0] for parts in map(numbered, titles) if parts}) <= 1
    return weights, names if names and any(names) else None, titles if any(titles) and not by_number else None


def _names_rows(column: TableColumn, table: ModelTable) -> bool:
    """Whether a column names the rows: it holds text, or counts up from about 0, or alone lacks a title."""
    counts = column.numbers[0] in (-1, 0, 1) and np.array_equal(np.diff(column.numbers), np.ones(len(table) - 1))
    return not column.is_numeric or counts or (not column.title and any(other.title for other in table.columns))


def _topic_rows(labels: list[str] | None, n_rows: int, model: Foreign, name: str) -> list[int]:
    """The row for each of the model's topics: by label or number where those fit, else in order."""
    own = model.labels or list(map(str, range(model.run.n_topics)))
    if labels is not None:
        for key in (str, lambda label: (numbered(label) or (0, label))[1]):
            rows = {key(label): row for row, label in enumerate(labels)}
            found = [rows.pop(key(label), None) for label in own]
            # Only BERTopic's -1 for outliers may be left over.
            if None not in found and len(labels) - len(own) == sum(str(spare).startswith("-1") for spare in rows):
                return [row for row in found if row is not None]
    if n_rows != len(own):
        raise InputError(
            f"{name} has the words of {counted(n_rows, 'topic')}, and {model.name} has {len(own):,}. "
            "Give a row per topic and a column per word, or the columns topic, word and probability."
        )
    return list(range(n_rows)) if labels is None else topic_order(labels)
