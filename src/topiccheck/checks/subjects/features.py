"""What the learner sees of a passage: its words, its topics' shares, and perhaps its embedding."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.distributions import Distributions

POOL = 10_000  # passages, coded or not, that show which words go together
LATENT = 200  # dimensions of tf-idf
LATENT_WEIGHT = 0.7  # beside 1 for the words themselves, and 1 for their topics
TOPIC_WEIGHT = 0.65  # of a passage's own topics in its place, beside 1 for its words and 1 for its embedding
MAX_RUN_TOPICS = 600  # of all the runs together
STEM = 5  # words that begin with this many of the same letters are taken for forms of one
BLOCK = 10_000  # passages


@dataclass(frozen=True)
class PassageFeatures:
    words: sparse.csr_array  # float32 [passage, word]: tf-idf, in rows of length 1
    topics: np.ndarray  # float32 [passage, topic]: the roots of the shares
    embeddings: np.ndarray  # float32 [passage, dimension], in rows of length 1. Without any, no columns.


@dataclass(frozen=True)
class Features:
    """A corpus, ready to give any of its passages to the learner. None of this depends on the codes."""

    tokens: Tokens | None
    doc_topic: Distributions
    embeddings: np.ndarray | None  # [document, dimension]
    idf: np.ndarray  # float32 [word]

    def of(self, documents: np.ndarray) -> PassageFeatures:
        """Return the features of these documents, whose numbers must be in rising order."""
        words = sparse.csr_array((len(documents), 0), dtype=np.float32)
        if self.tokens is not None:
            words = self.tokens.select(np.isin(np.arange(self.tokens.n_documents), documents)).counts()
            words.data = (1 + np.log(words.data)) * self.idf[words.indices]
            words.data /= np.repeat(np.sqrt(words.power(2).sum(axis=1)), np.diff(words.indptr))
        vectors = np.empty((len(documents), 0)) if self.embeddings is None else self.embeddings[documents]
        vectors = unit_rows(vectors.astype(np.float32))
        return PassageFeatures(words, np.sqrt(self.doc_topic.dense(documents), dtype=np.float32), vectors)

    def blocks(self) -> list[np.ndarray]:
        count = self.doc_topic.shape[0]
        return [np.arange(start, min(start + BLOCK, count)) for start in range(0, count, BLOCK)]


@dataclass(frozen=True)
class Background:
    """What the corpus shows without any codes."""

    pool: np.ndarray  # int64, rising: a random part of the documents
    passages: PassageFeatures  # of the pool
    directions: np.ndarray  # float32 [word, direction]: words that are used alike lie close together
    kin: sparse.csr_array  # float32 [word, form]: half of a word is itself, and half is its stem
    forms: pd.Index  # [form]: the words, and then their stems with a hyphen
    idf: np.ndarray  # [word]

    def places(self, passages: PassageFeatures) -> np.ndarray:
        """float32 [passage, dimension], in rows of length 1: passages about the same things lie close together."""
        words = passages.words @ self.directions - self.passages.words.mean(axis=0) @ self.directions
        vectors = passages.embeddings - self.passages.embeddings.mean(axis=0)
        return unit_rows(np.hstack([unit_rows(words), TOPIC_WEIGHT * passages.topics, unit_rows(vectors)]))

    def words_of(self, texts: list[str]) -> np.ndarray:
        """float32 [word, text]: the idf of its words. For one that the corpus lacks, those with its stem stand in."""
        found = np.zeros((len(self.forms), len(texts)), np.float32)
        for place, text in enumerate(texts):
            for word in re.findall(r"\w+", text.casefold()):
                found[self.forms == (word if word in self.forms else _stem(word)), place] = 1
        return self.kin @ found * self.idf[:, None]


def describe(corpus: Corpus, doc_topic: Distributions, embeddings: np.ndarray | None) -> Features:
    idf = np.empty(0, np.float32)
    if corpus.tokens is not None:
        holders = np.bincount(corpus.tokens.counts().indices, minlength=corpus.tokens.n_words)
        idf = (1 + np.log((1 + len(corpus.rows)) / (1 + holders))).astype(np.float32)
    return Features(corpus.tokens, doc_topic, embeddings, idf)


def survey(features: Features, ensemble: Ensemble, corpus: Corpus, seed: int) -> Background:
    """Return the background. Its directions are the leading singular vectors of tf-idf, and several runs' topics."""
    from sklearn.utils.extmath import randomized_svd  # slow to import

    random = np.random.default_rng([seed, 0])
    pool = np.sort(random.permutation(len(corpus.rows))[:POOL])
    passages = features.of(pool)
    words, parts = passages.words, [np.empty((len(features.idf), 0), np.float32)]
    if words.nnz:
        state = int(random.integers(2**31))
        latent = randomized_svd(words, min(LATENT, *words.shape), n_iter=3, random_state=state)[2].T
        parts.append(LATENT_WEIGHT * latent / spread(words @ latent))
        if (topics := _word_topics(ensemble, corpus.weights)).shape[0] == words.shape[1]:
            parts.append(topics / spread(words @ topics))
    spelled = [word.casefold() for word in corpus.vocabulary[: len(features.idf)]]
    places, forms = pd.factorize(pd.Index([*spelled, *map(_stem, spelled)], dtype=object))
    halves = np.full(len(places), np.sqrt(0.5), np.float32), (np.tile(np.arange(len(spelled)), 2), places)
    kin = sparse.csr_array(halves, shape=(len(spelled), len(forms)))
    return Background(pool, passages, np.hstack(parts, dtype=np.float32), kin, forms, features.idf)


def _stem(word: str) -> str:
    return f"{word[:STEM]}-"


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Return the rows scaled to length 1. One that is as good as zero stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def spread(values: np.ndarray) -> float:
    """Return the root mean square distance of the rows from their mean, or 1 if they are all the same."""
    found = float(np.sqrt(values.var(axis=0, dtype=float).sum()))
    return found if found > 1e-6 else 1.0


def _word_topics(ensemble: Ensemble, weights: np.ndarray) -> np.ndarray:
    """float32 [word, topic of any run]: the part of the word's tokens that the topic has."""
    parts, room = [], MAX_RUN_TOPICS
    for run in ensemble.runs:
        if run.topic_word is not None and room > 0:
            sizes = run.doc_topic.mean(weights)
            largest = np.sort(np.argsort(-sizes, kind="stable")[:room])
            parts.append((run.topic_word.dense(largest) * sizes[largest, None]).astype(np.float32))
            room -= len(largest)
    tokens = np.vstack(parts).T if parts else np.empty((0, 0), np.float32)
    return tokens / np.maximum(tokens.sum(axis=1, keepdims=True), 1e-30)
