"""Learning every passage's shares of the subjects from the coded ones.

Several simple models each score the subjects: their frequency, the words of their names, and ridge regressions on the
words, the topics' shares and the embeddings. These then label the uncoded passages, whose words teach one more model.
The scores are added up with the weights that best predict codes which the models did not see, and a softmax turns them
into shares. So a source that says nothing gets no weight, and the whole is one linear model, stored as plain arrays.
Last, a passage's neighbours in the input count in the same way, since a speech or book keeps to a subject for a while.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np
import scipy
from scipy import linalg, special

from topiccheck.checks.subjects.codes import Codes
from topiccheck.checks.subjects.features import Background, Features, PassageFeatures, spread

FOLDS = 5
MAX_TAUGHT = 5_000  # coded passages. More gain little, and time grows with their cube.
RIDGE = 1.0
EMBEDDING_WEIGHT = 1.5
RARITY = 0.35  # ridge scores shrink with a subject's frequency, and log-odds do not. This power of it is divided out.
NEIGHBOUR_PRIOR = 0.1  # of an average passage, added to the two neighbours
WORD_PRIOR = 0.3  # the tf-idf weight with which a word is taken to be used like any other


@dataclass(frozen=True)
class Model:
    """The scores of the subjects, and of "none", are linear in what a passage has. Arrays are [..., subject + 1]."""

    words: np.ndarray
    topics: np.ndarray
    embeddings: np.ndarray
    base: np.ndarray

    def scores(self, passages: PassageFeatures) -> np.ndarray:
        dense = passages.topics @ self.topics + passages.embeddings @ self.embeddings
        return passages.words @ self.words + dense + self.base

    def shares(self, passages: PassageFeatures) -> np.ndarray:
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
    named = _from_names(background, codes.descriptions)

    def best(scores_of: Callable[[int], np.ndarray]) -> np.ndarray:
        """[source]: their weights. The function gives a fold's scores, as [coded in that fold, subject, source]."""
        order = np.argsort(folds[documents], kind="stable")
        return _mixture(np.concatenate([scores_of(fold) for fold in range(FOLDS)]), shares[order], weights[order])

    def combined() -> list[Model]:
        held = [_take(coded, ~keep) for keep in kept]
        mixture = best(lambda fold: np.stack([one.scores(held[fold]) for one in (*sources[fold], named)], axis=2))
        return [_mixed([*own, named], mixture) for own in sources]

    in_pool = np.isin(documents, background.pool)
    for own, model, keep in zip(sources, combined(), kept, strict=True):
        labels = model.shares(background.passages)
        labels[np.searchsorted(background.pool, documents[keep & in_pool])] = shares[keep & in_pool]
        own.append(_from_labels(background, labels))
    models, frequencies = combined(), [own[0].base for own in sources]

    def in_context(fold: int, passages: PassageFeatures) -> np.ndarray:
        return _with_neighbours(models[fold].scores(passages), frequencies[fold])

    around, places = _around(documents, len(tokens))
    nearby = features.of(around)
    mixture = best(lambda fold: in_context(fold, nearby)[places[~kept[fold]]])
    learned, unseen = np.empty((2, len(tokens), shares.shape[1]), np.float32)
    for block in features.blocks():
        around, places = _around(block, len(tokens))
        passages = features.of(around)
        learned[block] = special.softmax(in_context(FOLDS, passages)[places] @ mixture, axis=1)
        for fold in range(FOLDS):
            inside = folds[block] == fold
            unseen[block[inside]] = special.softmax(in_context(fold, passages)[places[inside]] @ mixture, axis=1)
    learned[codes.documents] = codes.shares
    return Learned(models[-1], learned, unseen)


def _regressions(
    coded: PassageFeatures, background: Background, shares: np.ndarray, weights: np.ndarray, kept: list[np.ndarray]
) -> list[list[Model]]:
    """[fold][source]. Ridge regression is solved in its dual form, since there are fewer codes than words."""
    pool, directions, kin = background.passages, background.directions, background.kin
    usual = pool.words.mean(axis=0)
    placed = coded.words @ directions - usual @ directions
    topic_mean, topic_scale = pool.topics.mean(axis=0), 1 / spread(pool.topics)
    vector_mean, vector_scale = pool.embeddings.mean(axis=0), EMBEDDING_WEIGHT / spread(pool.embeddings)
    topics, vectors = (coded.topics - topic_mean) * topic_scale, (coded.embeddings - vector_mean) * vector_scale
    forms, usual_forms = coded.words @ kin, usual @ kin
    overlap = forms @ usual_forms
    word_kernel = (forms @ forms.T).toarray() - overlap - overlap[:, None] + usual_forms @ usual_forms
    word_kernel += placed @ placed.T

    blank, sources = _blank(coded, shares.shape[1]), []
    for keep in kept:
        totals = weights[keep] @ shares[keep] + 0.5
        errors = (shares[keep] - totals / totals.sum()) * (totals / totals.mean()) ** -RARITY

        def dual(kernel: np.ndarray, errors: np.ndarray = errors) -> np.ndarray:
            return linalg.solve(kernel + RIDGE * np.eye(len(kernel)), errors, assume_a="pos").astype(np.float32)

        factors = dual(word_kernel[np.ix_(keep, keep)])
        by_word = kin @ (forms[keep].T @ factors - np.outer(usual_forms, factors.sum(axis=0)))
        by_word += directions @ (placed[keep].T @ factors)
        by_topic = topic_scale * topics[keep].T @ dual(topics[keep] @ topics[keep].T)
        own = [
            replace(blank, base=np.log(totals / totals.sum(), dtype=np.float32)),
            replace(blank, words=by_word, base=-usual @ by_word),
            replace(blank, topics=by_topic, base=-topic_mean @ by_topic),
        ]
        if vectors.size:
            by_vector = vector_scale * vectors[keep].T @ dual(vectors[keep] @ vectors[keep].T)
            own.append(replace(blank, embeddings=by_vector, base=-vector_mean @ by_vector))
        sources.append(own)
    return sources


def _from_names(background: Background, descriptions: list[str]) -> Model:
    """A subject's score is a passage's likeness to those that use the words of its name and definition."""
    pool, directions = background.passages, background.directions
    usual, uses = pool.words.mean(axis=0), pool.words @ background.words_of([*descriptions, ""])
    centres = directions.T @ (pool.words.T @ uses - np.outer(usual, uses.sum(axis=0)))
    by_word = directions @ (centres / np.maximum(np.linalg.norm(centres, axis=0), 1e-6))
    return replace(_blank(pool, uses.shape[1]), words=by_word, base=-usual @ by_word)


def _from_labels(background: Background, labels: np.ndarray) -> Model:
    """A word or stem counts by the log of how much more its passages have of a subject than others do."""
    pool, kin, usual = background.passages, background.kin, labels.mean(axis=0) + 1e-9
    own, every = kin.T @ (pool.words.T @ labels), pool.words.sum(axis=0) @ kin
    rates = (own + WORD_PRIOR * usual) / (every[:, None] + WORD_PRIOR)
    return replace(_blank(pool, labels.shape[1]), words=kin @ np.log(rates / usual, dtype=np.float32))


def _around(documents: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The documents with their neighbours, rising, and the place of each among them."""
    around = np.unique(np.clip(documents[:, None] + [-1, 0, 1], 0, count - 1))
    return around, np.searchsorted(around, documents)


def _with_neighbours(scores: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """[passage, subject, source]: its scores, what the passages on both sides suggest, and the log frequencies."""
    shares = np.pad(special.softmax(scores, axis=1), ((1, 1), (0, 0)))
    beside = np.log(NEIGHBOUR_PRIOR + (shares[:-2] + shares[2:]) / np.exp(frequencies))
    return np.stack([scores, beside, np.broadcast_to(frequencies, scores.shape)], axis=2)


def _mixture(scores: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[source]: the weights, none negative, with which scores[coded, subject, source] best predict the shares."""
    flat = scores.reshape(-1, scores.shape[2]).astype(float)

    def loss(mixture: np.ndarray) -> tuple[float, np.ndarray]:
        logs = special.log_softmax((flat @ mixture).reshape(shares.shape), axis=1)
        slope = (weights[:, None] * (np.exp(logs) - shares)).ravel() @ flat
        return -weights @ (shares * logs).sum(axis=1) + 0.01 * mixture @ mixture, slope + 0.02 * mixture

    start = np.eye(scores.shape[2])[0]
    return scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(start)).x


def _mixed(models: list[Model], mixture: np.ndarray) -> Model:
    pairs = list(zip(mixture.astype(np.float32), models, strict=True))
    sums = (sum(weight * getattr(one, part.name) for weight, one in pairs) for part in fields(Model))
    return Model(*map(np.asarray, sums))


def _blank(passages: PassageFeatures, width: int) -> Model:
    sizes = passages.words.shape[1], passages.topics.shape[1], passages.embeddings.shape[1]
    words, topics, embeddings = (np.zeros((size, width), np.float32) for size in sizes)
    return Model(words, topics, embeddings, np.zeros(width, np.float32))


def _take(passages: PassageFeatures, keep: np.ndarray) -> PassageFeatures:
    return PassageFeatures(passages.words[keep], passages.topics[keep], passages.embeddings[keep])
