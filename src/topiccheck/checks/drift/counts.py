"""Tokens regrouped by topic, and counted into sparse tables of words by periods, units or eras."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.workers import Workers

T = TypeVar("T")
CHUNK_TOKENS = 200_000  # small topics share a task until it has this many tokens


@dataclass(frozen=True)
class WordCounts:
    """Counts with no empty row or column."""

    counts: sparse.csr_array  # int32 [row, column]
    words: np.ndarray  # [row], rising: its word id
    codes: np.ndarray  # [column], rising: its period, unit or era

    @cached_property
    def totals(self) -> np.ndarray:
        """int64 [row]: N(w)."""
        return self.counts.sum(axis=1, dtype=np.int64)

    @cached_property
    def sizes(self) -> np.ndarray:
        """int64 [column]: N(t)."""
        return self.counts.sum(axis=0, dtype=np.int64)

    def merge(self, codes: np.ndarray) -> "WordCounts":
        """Add up the columns that have the same codes[column]."""
        distinct, members = _members(codes)
        return WordCounts(self.counts @ members.T, self.words, distinct)


@dataclass(frozen=True)
class PassageTokens:
    """Some or all of the tokens of some documents, such as those assigned to one topic."""

    tokens: Tokens
    documents: np.ndarray  # [passage]: the document that it is from

    def count_by(self, codes: np.ndarray) -> WordCounts:
        """Words by codes[document], without the documents whose code is -1."""
        distinct, members = _members(np.where(self.tokens.lengths > 0, codes[self.documents], -1))
        counts = (members @ self.tokens.matrix(np.int32)).T.tocsr()
        words = np.flatnonzero(np.diff(counts.indptr))
        return WordCounts(counts[words], words, distinct)


def _members(codes: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
    """The distinct codes but -1, and int32 [code, item] with a 1 where the item has the code."""
    items = np.argsort(codes, kind="stable").astype(np.int32)[np.count_nonzero(codes < 0) :]
    distinct, starts = _runs(codes[items])
    ones = np.ones(len(items), np.int32)
    return distinct, sparse.csr_array((ones, items, starts.astype(np.int32)), shape=(len(distinct), len(codes)))


def _runs(rising: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values, none negative, and [value + 1]: where each starts."""
    starts = np.flatnonzero(np.diff(rising, prepend=np.int32(-1)))
    return rising[starts], np.append(starts, len(rising))


def split_by_topic(tokens: Tokens, assignments: np.ndarray, n_topics: int) -> list[PassageTokens]:
    """[topic]: the tokens that assignments[token] gives it. Those in no topic, which have n_topics, are left out."""
    # Transposing is a stable counting sort that keeps repeated entries, and needs no int64 for each token.
    entries = (tokens.words, assignments.astype(np.int32), tokens.starts.astype(np.int32))
    by_topic = sparse.csr_array(entries, shape=(tokens.n_documents, n_topics + 1)).tocsc()
    topics = []
    for start, end in zip(by_topic.indptr[:-2], by_topic.indptr[1:-1], strict=True):
        documents, starts = _runs(by_topic.indices[start:end])
        topics.append(PassageTokens(Tokens(by_topic.data[start:end], starts, tokens.n_words), documents))
    return topics


def map_topics(
    workers: Workers, check: Callable[..., T], topics: Iterable[tuple[int, PassageTokens]], *args: Any
) -> Iterator[T]:
    """Yield check(topic, passages, *args) for each topic in order, from tasks of a few topics each."""
    chunks: list[list[tuple[int, PassageTokens]]] = []
    size = CHUNK_TOKENS
    for topic, passages in topics:
        if size >= CHUNK_TOKENS:
            chunks.append([])
            size = 0
        chunks[-1].append((topic, passages))
        size += len(passages.tokens.words)
    for results in workers.map(_check_chunk, ((check, chunk, *args) for chunk in chunks)):
        yield from results


def _check_chunk(check: Callable[..., T], chunk: list[tuple[int, PassageTokens]], *args: Any) -> list[T]:
    return [check(topic, passages, *args) for topic, passages in chunk]
