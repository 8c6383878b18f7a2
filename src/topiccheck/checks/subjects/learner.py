"""Learning every passage's shares of the subjects from the coded ones.

Several simple models each score the subjects: their frequency, and ridge regressions on the words, the topics' shares
and the embeddings. These then label the uncoded passages, whose words teach one more model. The scores are added up
with the weights that best predict codes which the models did not see, and a softmax turns them into shares. So a source
that says nothing gets no weight, and the whole is one linear model that is stored as plain arrays.
"""

from dataclasses import dataclass, fields

import numpy as np
from scipy import linalg, optimize, special

from topiccheck.checks.subjects.codes import Codes
from topiccheck.checks.subjects.features import Background, Features, Passages, spread

FOLDS = 5
MAX_TAUGHT = 5_000  # coded passages. More gain little, and time grows with their cube.
RIDGE = 1.5
EMBEDDING_WEIGHT = 1.5
SHARPER = 1.5  # the labels of uncoded passages are made this much more decided
WORD_PRIOR = 0.3  # the tf-idf weight with which a word is taken to be used like any other


@dataclass(frozen=True)
class Model:
    """The scores of the subjects, and of "none", are linear in what a passage has. Arrays are [..., subject + 1]."""

    words: np.ndarray
    topics: np.ndarray
    embeddings: np.ndarray
    base: np.ndarray

    def scores(self, passages: Passages) -> np.ndarray:
        dense = passages.topics @ self.topics + passages.embeddings @ self.embeddings
        return passages.words @ self.words + dense + self.base

    def shares(self, passages: Passages) -> np.ndarray:
        return special.softmax(self.scores(passages), axis=1)


@dataclass(frozen=True)
class Learned:
    model: Model
    shares: np.ndarray  # float32 [document, subject + 1]. A coded passage has its codes.
    unseen: np.ndarray  # the same, each from a model that did not see that passage's codes


def learn(features: Features, background: Background, codes: Codes, tokens: np.ndarray, seed: int) -> Learned:
    """tokens is [document]. The folds are fixed before the codes are seen, as the correction needs."""
    random = np.random.default_rng([seed, 1])
    folds = random.permutation(len(tokens)) % FOLDS
    taught = np.sort(random.permutation(len(codes.documents))[:MAX_TAUGHT])
    documents, shares, weights = codes.documents[taught], codes.shares[taught], codes.weights(tokens)[taught]
    coded = features.of(documents)
    kept = [folds[documents] != fold for fold in range(FOLDS + 1)]  # the last keeps them all
    sources = _regressions(coded, background, shares, weights, kept)
    first = _combine(sources, coded, shares, weights, folds[documents])
    in_pool = np.isin(documents, background.pool)
    for own, model, keep in zip(sources, first, kept, strict=True):
        labels = special.softmax(SHARPER * model.scores(background.passages), axis=1)
        labels[np.searchsorted(background.pool, documents[keep & in_pool])] = shares[keep & in_pool]
        own.append(_from_labels(background.passages, labels))
    models = _combine(sources, coded, shares, weights, folds[documents])

    learned, unseen = np.empty((2, len(tokens), shares.shape[1]), np.float32)
    for block in features.blocks():
        passages = features.of(block)
        learned[block] = models[-1].shares(passages)
        for fold in range(FOLDS):
            unseen[block[folds[block] == fold]] = models[fold].shares(_take(passages, folds[block] == fold))
    learned[codes.documents] = codes.shares
    return Learned(models[-1], learned, unseen)


def _regressions(
    coded: Passages, background: Background, shares: np.ndarray, weights: np.ndarray, kept: list[np.ndarray]
) -> list[list[Model]]:
    """[fold][source]. Ridge regression is solved in its dual form, since there are fewer codes than words."""
    pool, directions = background.passages, background.directions
    usual = pool.words.mean(axis=0)
    placed = coded.words @ directions - usual @ directions
    topic_mean, topic_scale = pool.topics.mean(axis=0), 1 / spread(pool.topics)
    vector_mean, vector_scale = pool.embeddings.mean(axis=0), EMBEDDING_WEIGHT / spread(pool.embeddings)
    topics, vectors = (coded.topics - topic_mean) * topic_scale, (coded.embeddings - vector_mean) * vector_scale
    overlap = coded.words @ usual
    word_kernel = (coded.words @ coded.words.T).toarray() - overlap - overlap[:, None] + usual @ usual
    word_kernel += placed @ placed.T

    blank, sources = _blank(coded, shares.shape[1]), []
    for keep in kept:
        totals = weights[keep] @ shares[keep] + 0.5
        errors = shares[keep] - totals / totals.sum()

        def dual(kernel: np.ndarray, errors: np.ndarray = errors) -> np.ndarray:
            return linalg.solve(kernel + RIDGE * np.eye(len(kernel)), errors, assume_a="pos").astype(np.float32)

        factors = dual(word_kernel[np.ix_(keep, keep)])
        by_word = coded.words[keep].T @ factors - np.outer(usual, factors.sum(axis=0))
        by_word += directions @ (placed[keep].T @ factors)
        by_topic = topic_scale * topics[keep].T @ dual(topics[keep] @ topics[keep].T)
        by_vector = vector_scale * vectors[keep].T @ dual(vectors[keep] @ vectors[keep].T)
        sources.append(
            [
                Model(blank.words, blank.topics, blank.embeddings, np.log(totals / totals.sum())),
                Model(by_word, blank.topics, blank.embeddings, -usual @ by_word),
                Model(blank.words, by_topic, blank.embeddings, -topic_mean @ by_topic),
                Model(blank.words, blank.topics, by_vector, -vector_mean @ by_vector),
            ]
        )
    return sources


def _from_labels(pool: Passages, labels: np.ndarray) -> Model:
    """A word counts by the log of how much more its passages have of a subject than others do."""
    usual, blank = labels.mean(axis=0) + 1e-9, _blank(pool, labels.shape[1])
    rates = (pool.words.T @ labels + WORD_PRIOR * usual) / (pool.words.sum(axis=0)[:, None] + WORD_PRIOR)
    return Model(np.log(rates / usual, dtype=np.float32), blank.topics, blank.embeddings, blank.base)


def _combine(
    sources: list[list[Model]], coded: Passages, shares: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> list[Model]:
    """[fold]: the sum of its sources, with the same few weights in every fold."""
    scores = np.empty((*shares.shape, len(sources[0])))
    for fold, own in enumerate(sources[:FOLDS]):
        held = _take(coded, folds == fold)
        scores[folds == fold] = np.stack([model.scores(held) for model in own], axis=2)

    def loss(mixture: np.ndarray) -> tuple[float, np.ndarray]:
        logs = special.log_softmax(scores @ mixture, axis=1)
        slope = np.einsum("ps,psm->m", weights[:, None] * (np.exp(logs) - shares), scores)
        return -weights @ (shares * logs).sum(axis=1) + 0.01 * mixture @ mixture, slope + 0.02 * mixture

    start = np.eye(scores.shape[2])[0]
    mixture = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(start)).x
    return [
        Model(*(_mixed([getattr(model, part.name) for model in own], mixture) for part in fields(Model)))
        for own in sources
    ]


def _mixed(arrays: list[np.ndarray], mixture: np.ndarray) -> np.ndarray:
    return np.tensordot(mixture.astype(np.float32), np.array(arrays, np.float32), 1)


def _blank(passages: Passages, width: int) -> Model:
    sizes = passages.words.shape[1], passages.topics.shape[1], passages.embeddings.shape[1]
    words, topics, embeddings = (np.zeros((size, width), np.float32) for size in sizes)
    return Model(words, topics, embeddings, np.zeros(width, np.float32))


def _take(passages: Passages, keep: np.ndarray) -> Passages:
    return Passages(passages.words[keep], passages.topics[keep], passages.embeddings[keep])
