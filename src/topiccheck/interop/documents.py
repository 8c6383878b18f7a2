"""The corpus that the user gives beside a model: counts, texts or lists of words."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from topiccheck.build import build_corpus, encode_corpus
from topiccheck.corpus import copies
from topiccheck.corpus.columns import find_column
from topiccheck.corpus.ids import filled
from topiccheck.corpus.read.counts import is_matrix, matrix_tokens
from topiccheck.corpus.read.files import suffix
from topiccheck.corpus.read.tables import TABLE_SUFFIXES, is_path, read_records, source_name
from topiccheck.corpus.types import Tokens
from topiccheck.interop.types import Documents
from topiccheck.options import Options


def read_corpus(data: Any, vocabulary: list[str] | None, options: Options) -> Documents:
    """In the model's vocabulary where it has one. Counts without a word list must have that vocabulary's order."""
    has_ids = _has_column(data, options.id or "id", options)  # else --id is about the model's table, or --meta
    options = replace(options, meta=None, id=options.id if has_ids else None)
    options = replace(options, split="none", drop_copies=False)  # the rows must be the model's
    options = replace(options, cleanup=options.cleanup or "none")  # which has seen their blocks and handles too
    if vocabulary is not None and isinstance(data, list) and is_matrix(data):  # pairs do not state their width
        pairs = matrix_tokens(data)
        words = vocabulary if options.word_list is None or is_path(options.word_list) else options.word_list
        data = replace(pairs, n_words=max(pairs.n_words, len(words))).counts()
    corpus = build_corpus(data, options)[0] if vocabulary is None else encode_corpus(data, options, vocabulary)
    assert corpus.tokens is not None
    n_rows, ids = len(corpus.table), corpus.table["id"].tolist()
    tokens = spread_tokens(corpus.tokens, corpus.rows, n_rows)
    choices = (note for note in corpus.notes if note.kind == "choice" and note.code != "copies-kept")
    return Documents(
        name=source_name(data, "the corpus"),
        empty=tokens.lengths == 0,
        ids=ids if has_ids or ids != filled(None, n_rows) else None,
        tokens=tokens,
        vocabulary=corpus.vocabulary,
        columns=corpus.table.drop(columns=["id", "tokens", "dropped", copies.COLUMN], errors="ignore"),
        excerpts=corpus.excerpts and spread_texts(corpus.excerpts, corpus.rows, n_rows),
        texts=corpus.texts,
        rules=corpus.rules,
        choices=tuple(choices) if vocabulary is None else (),
    )


def texts_of_meta(options: Options) -> Any:
    """--meta as the corpus, if it has the texts."""
    return (
        options.meta
        if options.meta is not None and _has_column(options.meta, options.text_columns[0], options)
        else None
    )


def _has_column(data: Any, name: str, options: Options) -> bool:
    is_table = suffix(data) in TABLE_SUFFIXES if is_path(data) else hasattr(data, "columns") or isinstance(data, dict)
    return (
        is_table and find_column(next(read_records(data, options, options.text_columns[0], []), {}), name) is not None
    )


def spread_tokens(tokens: Tokens, rows: np.ndarray, n_rows: int) -> Tokens:
    """The same documents at these rising rows, with empty ones between them."""
    lengths = np.zeros(n_rows + 1, np.int64)
    lengths[rows + 1] = tokens.lengths
    return Tokens(tokens.words, lengths.cumsum(), tokens.n_words)


def spread_texts(texts: Iterable[str], rows: np.ndarray, n_rows: int) -> list[str]:
    placed = dict(zip(rows.tolist(), texts, strict=True))
    return [placed.get(row, "") for row in range(n_rows)]
