"""Learning from the coded passages how likely every passage is to be about a subject.

Several simple models each score the subject: the words of its name, and ridge regressions on the words, the topics'
shares and the embeddings. These then label the uncoded passages, whose words teach one more model. A logistic
regression adds up the scores, with the weights that best predict codes which the models did not see. So a source that
says nothing gets little weight, and the whole is one linear model, stored as plain arrays. In the corpus itself, two
more sources count in the same way: the codes of the most similar passages, and a passage's neighbours in the input,
since a speech or book keeps to a subject for a while.

Subjects stand side by side in the arrays only for speed. What is learned of one never depends on another's codes.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy import linalg, special

from topiccheck.checks.subjects.codes import Teaching
from topiccheck.checks.subjects.features import Background, Features, PassageFeatures, spread, unit_rows

FOLDS = 5
MAX_TAUGHT = 5_000  # coded passages. More gain little, and time grows with their cube.
RIDGE = 1.0
EMBEDDING_WEIGHT = 1.5
RARITY = 0.35  # ridge scores shrink with a subject's frequency, and log-odds do not. This power of it is divided out.
NEIGHBOUR_PRIOR = 0.1  # of an average passage, added to the two neighbours
WORD_PRIOR = 0.3  # the tf-idf weight with which a word is taken to be used like any other
# What each source usually weighs, and how far that varies. A subject's few passages cannot settle the weights alone.
USUAL = {"words": (3.5, 1.5), "topics": (0.6, 0.5), "embeddings": (1, 0.7), "name": (12, 4), "like the name": (2, 1)}
USUAL_LABELS = (0.2, 0.1)  # of the self-trained model, which takes over about half of the others' weight
# Of the linear model, the neighbours' shares, similar passages, and passages that are similar with their neighbours.
# The first list is for a corpus whose neighbours correlate at IN_ORDER or more, and the second for one in no order.
USUAL_IN_ORDER = [(0.4, 0.1), (0.45, 0.12), (0.9, 0.4), (1.1, 0.5)]
USUAL_IN_NO_ORDER = [(0.6, 0.15), (0, 0.01), (1.2, 0.4), (0, 0.01)]
IN_ORDER = 0.25
NEIGHBOUR_WEIGHT = 0.35  # of each neighbour in that last likeness, beside 1 for the passage itself
SIMILAR_RIDGE = 0.15


@dataclass(frozen=True)
class Model:
    """A subject's log-odds are linear in what a passage has. Arrays are [..., subject]."""

    words: np.ndarray
    topics: np.ndarray
    embeddings: np.ndarray
    base: np.ndarray

    def scores(self, passages: PassageFeatures) -> np.ndarray:
        dense = passages.topics @ self.topics + passages.embeddings @ self.embeddings
        return passages.words @ self.words + dense + self.base

    def put(self, subjects: np.ndarray, other: "Model", theirs: np.ndarray | slice = slice(None)) -> None:
        """Give these subjects the weights that the other model has for `theirs`."""
        for part in fields(Model):
            getattr(self, part.name)[..., subjects] = getattr(other, part.name)[..., theirs]


@dataclass(frozen=True)
class Learned:
    model: Model
    shares: np.ndarray  # float32 [document, subject]. A coded passage has its code.
    unseen: np.ndarray  # the same, each from a model that did not see that passage's code


def folds_of(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's fold, and its rank for when codes exceed MAX_TAUGHT. Neither depends on any code."""
    random = np.random.default_rng([seed, 1])
    return random.permutation(count) % FOLDS, random.permutation(count)


def learn(features: Features, background: Background, codes: Teaching, seed: int) -> Learned:
    folds, turns = folds_of(count := features.doc_topic.shape[0], seed)
    turn, model = turns[codes.documents], blank_model(background.passages, len(codes.subjects))
    shares, unseen = np.empty((2, count, len(codes.subjects)), np.float32)
    patterns, pattern = np.unique(~np.isnan(codes.ticked), axis=1, return_inverse=True)
    for number, asked in enumerate(patterns.T):  # the subjects that were asked of the same passages are learned at once
        alike = np.flatnonzero(pattern.ravel() == number)
        taught = np.sort(np.flatnonzero(asked)[np.argsort(turn[asked])[:MAX_TAUGHT]])
        cells = np.ix_(taught, alike)
        documents = codes.documents[taught]
        lesson = _Lesson(documents, folds[documents], codes.ticked[cells], codes.learner_weights[cells])
        models = _models(features, background, lesson, [codes.descriptions[subject] for subject in alike])
        shares[:, alike], unseen[:, alike] = _in_context(features, background, models, lesson, folds)
        model.put(alike, models[FOLDS])
    shares[codes.documents] = np.where(np.isnan(codes.ticked), shares[codes.documents], codes.ticked)
    return Learned(model, shares, unseen)


@dataclass(frozen=True)
class _Lesson:
    """The codes for cross-validation. Each fold learns from the others, and a last one, numbered FOLDS, from all."""

    documents: np.ndarray  # [coded], rising
    folds: np.ndarray  # [coded]
    ticked: np.ndarray  # [coded, subject]
    weights: np.ndarray  # [coded, subject]

    def frequency(self, fold: int) -> np.ndarray:
        """Return [subject]: the part of the fold's passages that have it, kept away from 0 and 1."""
        weights = self.weights * (self.folds != fold)[:, None]
        return ((weights * self.ticked).sum(axis=0) + 0.5) / (weights.sum(axis=0) + 1)

    def errors(self, fold: int) -> np.ndarray:
        """Return [passage of the fold, subject]: what a ridge regression has to predict."""
        frequency = self.frequency(fold)
        return (self.ticked[self.folds != fold] - frequency) * (frequency * (1 - frequency)) ** -RARITY

    def mixtures(self, scores_of: Callable[[int], np.ndarray], usual: list[tuple[float, float]]) -> list[np.ndarray]:
        """Return for each fold [subject, source + 1]: the sources' weights, and then an intercept.

        The function gives a fold's scores of the passages that it did not see, as [passage, subject, source].
        """
        scores = np.ones((*self.ticked.shape, len(usual) + 1))
        for fold in range(FOLDS):
            scores[self.folds == fold, :, :-1] = scores_of(fold)
        return [
            _logistic(scores, self.ticked, self.weights * (self.folds != fold)[:, None], usual)
            for fold in range(FOLDS + 1)
        ]


def _models(features: Features, background: Background, lesson: _Lesson, descriptions: list[str]) -> list[Model]:
    """Return a model for each fold."""
    coded, named = features.of(lesson.documents), _from_names(background, descriptions)
    sources = [own | named for own in _regressions(coded, background, lesson)]
    held = [_take(coded, lesson.folds == fold) for fold in range(FOLDS)]

    def combined(usual: list[tuple[float, float]]) -> list[Model]:
        mixtures = lesson.mixtures(
            lambda fold: np.stack([one.scores(held[fold]) for one in sources[fold].values()], axis=2), usual
        )
        return [_mixed(list(own.values()), mixture) for own, mixture in zip(sources, mixtures, strict=True)]

    in_pool, usual = np.isin(lesson.documents, background.pool), [USUAL[name] for name in sources[0]]
    for fold, model in enumerate(combined(usual)):
        labels, known = special.expit(model.scores(background.passages)), in_pool & (lesson.folds != fold)
        labels[np.searchsorted(background.pool, lesson.documents[known])] = lesson.ticked[known]
        sources[fold]["labels"] = _from_labels(background, labels)
    return combined([*((mean / 2, deviation) for mean, deviation in usual), USUAL_LABELS])


def _in_context(
    features: Features, background: Background, models: list[Model], lesson: _Lesson, folds: np.ndarray
) -> np.ndarray:
    """Return [2, document, subject]: the shares from all the codes, and those from each document's own fold."""

    def surroundings(documents: np.ndarray) -> tuple[PassageFeatures, np.ndarray, list[np.ndarray]]:
        """Return their and their neighbours' features, their rows there, and their places alone and in context."""
        around = np.unique(np.clip(documents[:, None] + [-1, 0, 1], 0, len(folds) - 1))
        passages, rows = features.of(around), np.searchsorted(around, documents)
        places = background.places(passages)
        return passages, rows, [places[rows], unit_rows(places + NEIGHBOUR_WEIGHT * _beside(places))[rows]]

    similar = [_from_similar(known, lesson) for known in surroundings(lesson.documents)[2]]

    def sources_of(documents: np.ndarray) -> Callable[[int], np.ndarray]:
        """Return a function from a fold to its scores of these documents, as [document, subject, source]."""
        passages, rows, places = surroundings(documents)
        alike = [regression(own) for regression, own in zip(similar, places, strict=True)]

        def of_fold(fold: int) -> np.ndarray:
            own = models[fold].scores(passages)
            beside = np.log(NEIGHBOUR_PRIOR + _beside(special.expit(own)) / lesson.frequency(fold))
            return np.stack([own[rows], beside[rows], *(scores[fold] for scores in alike)], axis=2)

        return of_fold

    coded = sources_of(lesson.documents)
    ordered = np.clip(_neighbours_correlation(features, background) / IN_ORDER, 0, 1)
    usual = ordered * np.array(USUAL_IN_ORDER) + (1 - ordered) * np.array(USUAL_IN_NO_ORDER)
    mixtures = lesson.mixtures(lambda fold: coded(fold)[lesson.folds == fold], usual.tolist())
    shares = np.empty((2, len(folds), lesson.ticked.shape[1]), np.float32)
    for block in features.blocks():
        scores = sources_of(block)
        for fold, mixture in enumerate(mixtures):
            inside = (folds[block] == fold) | (fold == FOLDS)
            odds = (scores(fold)[inside] * mixture[:, :-1]).sum(axis=2) + mixture[:, -1]
            shares[int(fold < FOLDS), block[inside]] = special.expit(odds)
    return shares


def _neighbours_correlation(features: Features, background: Background) -> float:
    """Return how far a passage's place resembles the next one's, in up to a thousand pairs across the corpus."""
    count = features.doc_topic.shape[0]
    firsts = np.arange(0, count - 1, max(2, count // 1000))
    places = background.places(features.of(np.sort(np.r_[firsts, firsts + 1])))
    places -= places.mean(axis=0)
    return float(2 * (places[::2] * places[1::2]).sum() / max((places**2).sum(), 1e-9))


def _beside(values: np.ndarray) -> np.ndarray:
    """Return for each row the sum of the rows before and after it."""
    padded = np.pad(values, ((1, 1), (0, 0)))
    return padded[:-2] + padded[2:]


def _from_similar(known: np.ndarray, lesson: _Lesson) -> Callable[[np.ndarray], np.ndarray]:
    """Return a ridge regression with a Gaussian kernel on the coded passages' places, which are `known`.

    It is a function from other passages' places to their scores, as [fold, passage, subject].
    """
    factors = np.zeros((FOLDS + 1, *lesson.ticked.shape), np.float32)

    def kernel(places: np.ndarray) -> np.ndarray:
        return np.exp(2 * (places @ known.T - 1))

    among = kernel(known)
    for fold in range(FOLDS + 1):
        keep = lesson.folds != fold
        factors[fold, keep] = _dual(among[np.ix_(keep, keep)], lesson.errors(fold), SIMILAR_RIDGE)

    def scores(places: np.ndarray) -> np.ndarray:
        return np.hstack([kernel(part) @ factors for part in np.array_split(places, len(places) // 2000 + 1)])

    return scores


def _dual(kernel: np.ndarray, errors: np.ndarray, ridge: float = RIDGE) -> np.ndarray:
    """Return a ridge regression's factor for each coded passage. There are fewer of those than of words."""
    if len(kernel) == 0:
        return np.empty(errors.shape, np.float32)
    return linalg.solve(kernel + ridge * np.eye(len(kernel)), errors, assume_a="pos").astype(np.float32)


def _regressions(coded: PassageFeatures, background: Background, lesson: _Lesson) -> list[dict[str, Model]]:
    """Return each fold's ridge regressions, by what they read."""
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

    blank, sources = blank_model(coded, lesson.ticked.shape[1]), []
    for fold in range(FOLDS + 1):
        keep, errors = lesson.folds != fold, lesson.errors(fold)
        factors = _dual(word_kernel[np.ix_(keep, keep)], errors)
        by_word = kin @ (forms[keep].T @ factors - np.outer(usual_forms, factors.sum(axis=0)))
        by_word += directions @ (placed[keep].T @ factors)
        by_topic = topic_scale * topics[keep].T @ _dual(topics[keep] @ topics[keep].T, errors)
        own = {
            "words": replace(blank, words=by_word, base=-usual @ by_word),
            "topics": replace(blank, topics=by_topic, base=-topic_mean @ by_topic),
        }
        if vectors.size:
            by_vector = vector_scale * vectors[keep].T @ _dual(vectors[keep] @ vectors[keep].T, errors)
            own["embeddings"] = replace(blank, embeddings=by_vector, base=-vector_mean @ by_vector)
        sources.append(own)
    return sources


def _from_names(background: Background, descriptions: list[str]) -> dict[str, Model]:
    """Score a passage by the words of a subject's name and definition, and by its likeness to those that use them."""
    pool, directions, words = background.passages, background.directions, background.words_of(descriptions)
    usual, uses = pool.words.mean(axis=0), pool.words @ words
    centres = directions.T @ (pool.words.T @ uses - np.outer(usual, uses.sum(axis=0)))
    by_word = {"name": unit_rows(words.T).T, "like the name": directions @ unit_rows(centres.T).T}
    blank = blank_model(pool, len(descriptions))
    return {source: replace(blank, words=weights, base=-usual @ weights) for source, weights in by_word.items()}


def _from_labels(background: Background, labels: np.ndarray) -> Model:
    """Return a model in which a word's weight is how much higher a subject's log-odds are in passages with it."""
    pool, kin, usual = background.passages, background.kin, labels.mean(axis=0).clip(1e-4, 1 - 1e-4)
    own, every = kin.T @ (pool.words.T @ labels), pool.words.sum(axis=0) @ kin
    rates = ((own + WORD_PRIOR * usual) / (every[:, None] + WORD_PRIOR)).clip(1e-6, 1 - 1e-6)
    by_word = kin @ (special.logit(rates) - special.logit(usual)).astype(np.float32)
    return replace(blank_model(pool, labels.shape[1]), words=by_word, base=-pool.words.mean(axis=0) @ by_word)


def _logistic(
    scores: np.ndarray, ticked: np.ndarray, weights: np.ndarray, usual: list[tuple[float, float]]
) -> np.ndarray:
    """Return [subject, source]: the weights with which scores[coded, subject, source] best predict the codes.

    Each has a normal prior with the `usual` mean and deviation, but for the last, which is the intercept. They are
    found by Newton's method, whose steps are kept short while it is still far off.
    """
    mean, deviation = np.array([*usual, (0, 10)]).T
    scores, found = scores.transpose(1, 2, 0), np.zeros((ticked.shape[1], len(mean)))
    for _ in range(100):
        shares = special.expit((found[:, None] @ scores)[:, 0])
        slope = scores @ (weights.T * (ticked.T - shares))[..., None] - ((found - mean) / deviation**2)[..., None]
        bend = (scores * (weights.T * shares * (1 - shares))[:, None]) @ scores.transpose(0, 2, 1)
        step = np.linalg.solve(bend + np.diag(deviation**-2), slope)[..., 0]
        change = np.abs(step[:, None] @ scores).max(axis=2)
        found += step / np.maximum(change / 5, 1)
        if change.max() < 1e-4:
            break
    return found


def _mixed(models: list[Model], mixture: np.ndarray) -> Model:
    *weights, intercept = mixture.T.astype(np.float32)
    pairs = list(zip(weights, models, strict=True))
    total = Model(*(np.asarray(sum(w * getattr(one, part.name) for w, one in pairs)) for part in fields(Model)))
    return replace(total, base=total.base + intercept)


def blank_model(passages: PassageFeatures, width: int) -> Model:
    sizes = passages.words.shape[1], passages.topics.shape[1], passages.embeddings.shape[1]
    words, topics, embeddings = (np.zeros((size, width), np.float32) for size in sizes)
    return Model(words, topics, embeddings, np.zeros(width, np.float32))


def _take(passages: PassageFeatures, keep: np.ndarray) -> PassageFeatures:
    return PassageFeatures(passages.words[keep], passages.topics[keep], passages.embeddings[keep])
