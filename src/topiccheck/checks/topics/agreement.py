"""Every way that we offer of aligning two models' topics and scoring the result."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from topiccheck.ensemble.align import Pairs, compare_columns
from topiccheck.models.distributions import BLOCK_CELLS, Distributions
from topiccheck.models.run import Run

ALIGNMENTS = ("overlap", "correlation", "kl", "word_correlation", "word_kl")
MATCHINGS = ("hungarian", "greedy")
SCORES = ("correlation", "word_correlation", "word_kl", "jaccard", "cooccurrence")
NEED_WORDS = ("word_correlation", "word_kl", "jaccard")
DISTANCES = ("kl", "word_kl")  # lower is closer

FLOOR = 1e-12  # stands for a probability of 0 inside a logarithm


@dataclass(frozen=True)
class Agreement:
    """Two models' matched topics. Where their numbers of topics differ, the surplus is absent."""

    topics: np.ndarray  # int64 [match], rising: the first model's
    matches: np.ndarray  # int64 [match]: the second model's
    scores: np.ndarray  # float64 [match]
    score: float


def agree(
    a: Run, b: Run, align: str = "overlap", matching: str = "hungarian", score: str = "correlation", top_words: int = 10
) -> Agreement:
    """The defaults are de Waal and Barnard's. Both runs have the same documents, and the same words if any."""
    matrices = _Matrices(a, b)
    closeness = getattr(matrices, align) * (-1 if align in DISTANCES else 1)
    topics, matches = (
        _greedy(closeness) if matching == "greedy" else scipy.optimize.linear_sum_assignment(closeness, maximize=True)
    )
    if score == "cooccurrence":
        return _cooccurrence(a.doc_topic, b.doc_topic, topics, matches)
    if score == "jaccard":
        first, second = (_top_words(words, top_words) for words in matrices.words)
        pairs = [(first[topic], second[match]) for topic, match in zip(topics, matches, strict=True)]
        scores = np.array([len(x & y) / max(len(x | y), 1) for x, y in pairs])
    else:
        scores = getattr(matrices, score)[topics, matches]
    return Agreement(topics, matches, scores, float(scores.mean()))


def pair_scores(aligned: Pairs, scored: Pairs, pairs: list[tuple[int, int]]) -> np.ndarray:
    """[pair of runs]: de Waal and Barnard's score, with topics aligned on some documents and scored on any."""
    matchings = (scipy.optimize.linear_sum_assignment(aligned.overlap(*pair), maximize=True) for pair in pairs)
    return np.array([scored.correlation(*pair)[match].mean() for pair, match in zip(pairs, matchings, strict=True)])


@dataclass
class _Matrices:
    """Matrices [topic of a, topic of b] under the names that users give them, each computed when it is first needed."""

    a: Run
    b: Run

    @cached_property
    def _documents(self) -> tuple[np.ndarray, np.ndarray]:
        return compare_columns(self.a.doc_topic, self.b.doc_topic)

    @cached_property
    def words(self) -> list[np.ndarray]:
        return [run.topic_word.dense() for run in (self.a, self.b) if run.topic_word is not None]

    @property
    def overlap(self) -> np.ndarray:
        return self._documents[0]

    @property
    def correlation(self) -> np.ndarray:
        return self._documents[1]

    @cached_property
    def kl(self) -> np.ndarray:
        """Between the topics' distributions over documents."""
        tables = self.a.doc_topic, self.b.doc_topic
        n_documents = tables[0].shape[0]
        sizes = [np.maximum(table.mean(np.ones(n_documents)) * n_documents, FLOOR) for table in tables]
        step = max(1, BLOCK_CELLS // max(map(len, sizes)))
        total = np.zeros((self.a.n_topics, self.b.n_topics))
        for first in range(0, n_documents, step):
            p, q = (table.dense(slice(first, first + step)) / size for table, size in zip(tables, sizes, strict=True))
            total += _symmetric_kl(p.T, q.T)
        return total

    @cached_property
    def word_kl(self) -> np.ndarray:
        return _symmetric_kl(*self.words)

    @cached_property
    def word_correlation(self) -> np.ndarray:
        p, q = map(_standardised, self.words)
        return np.clip(p @ q.T, -1, 1)


def _standardised(rows: np.ndarray) -> np.ndarray:
    """Centred rows of length 1. A constant row becomes zeros."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    varies = np.ptp(rows, axis=1, keepdims=True) > 0
    return np.divide(centred, np.linalg.norm(centred, axis=1, keepdims=True), out=np.zeros_like(rows), where=varies)


def _symmetric_kl(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """[row of p, row of q]: (KL(p || q) + KL(q || p)) / 2 = sum (p - q)(log p - log q) / 2, in nats."""
    log_p, log_q = np.log(np.maximum(p, FLOOR)), np.log(np.maximum(q, FLOOR))
    own = (p * log_p).sum(axis=1)[:, None] + (q * log_q).sum(axis=1)
    return np.maximum(own - p @ log_q.T - log_p @ q.T, 0) / 2


def _greedy(closeness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Take the closest pair of topics that are still free, again and again."""
    match = np.full(len(closeness), -1)
    taken: set[int] = set()
    order = np.unravel_index(np.argsort(-closeness, axis=None, kind="stable"), closeness.shape)
    for topic, other in zip(*order, strict=True):
        if match[topic] < 0 and other not in taken:
            match[topic] = other
            taken.add(other)
            if len(taken) == min(closeness.shape):
                break
    return np.flatnonzero(match >= 0), match[match >= 0]


def _top_words(topic_word: np.ndarray, count: int) -> list[set[int]]:
    return [{word for word in np.argsort(-row, kind="stable")[:count] if row[word] > 0} for row in topic_word]


def _cooccurrence(a: Distributions, b: Distributions, topics: np.ndarray, matches: np.ndarray) -> Agreement:
    """The share of documents whose largest topics are a matched pair: of all, and of those that each topic leads."""
    first, second = (table.largest() for table in (a, b))
    match = np.append(np.full(a.shape[1], -2), -1)  # a document in no topic agrees with one in none
    match[topics] = matches
    same = match[first] == second
    scores = (np.bincount(first + 1, same, len(match)) / np.maximum(np.bincount(first + 1, minlength=len(match)), 1))[
        1:
    ]
    return Agreement(topics, matches, scores[topics], float(same.mean()))
