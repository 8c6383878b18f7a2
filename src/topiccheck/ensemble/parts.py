"""The two parts of one topic, found by fitting two topics to its own tokens."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from topiccheck import kernels
from topiccheck.corpus.types import Tokens

FOLDS = 4
STARTS = (0.5, 0.2)  # in each fold, the first part's size at the start. An even start alone would miss a small part.
SWEEPS, FINAL_SWEEPS = 30, 10
SEARCH_PRIORS = (0.5, 4.0)  # of a document and a word, in tokens. With less, a fit follows its chance start.
FINAL_PRIORS = (0.2, 1.0)
MOST_TOKENS, MOST_PER_DOCUMENT = 30_000, 50  # in the search
LEAST_DOCUMENTS = 20
BEYOND_CHANCE = 5.0  # standard errors
SEPARATION, AGREEMENT, SMALLEST = 0.12, 0.7, 0.1  # from which two parts are clear


@dataclass(frozen=True)
class Search:
    leaning: np.ndarray  # float64 [word]: the first part's share of its uses
    size: float  # the first part's share of the topic
    agreement: float  # the correlation of the leanings with those of fits from other starts, on other samples
    separation: float  # that of two words' leanings in one unseen document, or 0 if chance explains it

    @property
    def clear(self) -> bool:
        return self.separation >= SEPARATION and self.agreement >= AGREEMENT and SMALLEST <= self.size <= 1 - SMALLEST


@dataclass(frozen=True)
class Cut:
    """The first part's share of a topic."""

    by_document: np.ndarray  # float64 [document]
    by_word: np.ndarray  # float64 [word]
    by_token: np.ndarray  # float64 [the topic's token]
    size: float

    def swapped(self) -> "Cut":
        return Cut(1 - self.by_document, 1 - self.by_word, 1 - self.by_token, 1 - self.size)


def stream(seed: int, topic: int, *more: int) -> np.random.Generator:
    """The same for the check and for a division, so that dividing gives the parts that were shown."""
    return np.random.default_rng([seed, topic, int.from_bytes(b"part"), *more])


def search(own: Tokens, random: np.random.Generator) -> Search:
    """Fit the parts several times, each without some of the documents, and try them on those. `own` is the topic's."""
    sample = _sample(own, random)
    if sample.n_documents < LEAST_DOCUMENTS:
        return Search(random.uniform(0.3, 0.7, own.n_words), 0.5, 0.0, 0.0)
    fold, leanings, sums = random.permutation(sample.n_documents) % FOLDS, [], np.zeros(3)
    for number in range(FOLDS):
        seen, unseen = sample.select(fold != number), sample.select(fold == number)
        starts = [(size * random.uniform(0.6, 1.4, seen.n_documents)).repeat(seen.lengths) for size in STARTS]
        leanings.append(_leaning(seen, _best(seen, starts, SWEEPS), SEARCH_PRIORS))
        sums += _pair_sums(unseen, leanings[-1])
    first = _best(sample, [leaning[sample.words] for leaning in leanings], SWEEPS // 2)
    leaning, (products, squares, variance) = _leaning(sample, first, SEARCH_PRIORS), sums
    agreement = np.mean([abs(likeness(leaning, other, sample.words)) for other in leanings])
    separation = products / squares if products > BEYOND_CHANCE * np.sqrt(max(variance, 1)) else 0.0
    return Search(leaning, float(first.mean()), float(agreement), float(separation))


def cut(own: Tokens, found: Search, documents: np.ndarray, n_documents: int) -> Cut:
    """Carry the parts over to all of the topic's tokens. documents[document of `own`] is its number in the corpus."""
    first = found.leaning[own.words]
    kernels.parts.update_parts(own.words, own.starts, own.n_words, first, FINAL_PRIORS, FINAL_SWEEPS)
    size, prior, document = _size(first), FINAL_PRIORS[0], documents.repeat(own.lengths)
    inside, lengths = (np.bincount(document, values, n_documents) for values in (first, None))
    return Cut((inside + prior * size) / (lengths + prior), _leaning(own, first, FINAL_PRIORS), first, size)


def with_other_documents(found: Cut, own: Tokens, documents: np.ndarray, counts: sparse.csr_array) -> Cut:
    """A consensus gives a topic a share of many documents in which it has no token. Their words decide its parts there.

    counts is [document, word]. A word speaks for as many of the topic's tokens as it gives the topic on average.
    """
    held = np.bincount(own.words, minlength=own.n_words) / np.maximum(counts.sum(axis=0), 1)
    first, whole = (counts @ np.column_stack([held * found.by_word, held]).astype(np.float32)).T
    by_document = (first + FINAL_PRIORS[0] * found.size) / (whole.astype(float) + FINAL_PRIORS[0])
    by_document[documents] = found.by_document[documents]
    return replace(found, by_document=by_document.clip(0, 1))


def likeness(a: np.ndarray, b: np.ndarray, words: np.ndarray) -> float:
    """The correlation of two leanings [word], over the tokens words[token]."""
    return float(_standardised(a[words]) @ _standardised(b[words]) / max(len(words), 1))


def _sample(own: Tokens, random: np.random.Generator) -> Tokens:
    """Each word once in a document, since a text that repeats a word has not thereby a subject of its own."""
    document = np.arange(own.n_documents).repeat(own.lengths)
    kept = random.random(len(document)) * own.lengths[document] < MOST_PER_DOCUMENT
    kept &= (random.random(own.n_documents) * kept.sum() < MOST_TOKENS)[document]
    document, words = np.divmod(np.unique(document[kept] * own.n_words + own.words[kept]), own.n_words)
    lengths = np.bincount(document)
    return Tokens(words.astype(np.int32), np.append(0, lengths.cumsum()), own.n_words).select(lengths > 1)


def _pair_sums(tokens: Tokens, leaning: np.ndarray) -> np.ndarray:
    """Over tokens: a standardised leaning times the mean of the others in its document, and its square.

    The third figure is the variance that the first would have if words met by chance.
    """
    values, others = _standardised(leaning[tokens.words]), tokens.lengths - 1
    total, square, fourth = (np.add.reduceat(values**power, tokens.starts[:-1]) for power in (1, 2, 4))
    return np.sum([(total**2 - square) / others, square, 2 * (square**2 - fourth) / others**2], axis=1)


def _best(tokens: Tokens, starts: list[np.ndarray], sweeps: int) -> np.ndarray:
    fits = [
        kernels.parts.update_parts(tokens.words, tokens.starts, tokens.n_words, one, SEARCH_PRIORS, sweeps)
        for one in starts
    ]
    return starts[int(np.argmax(fits))]


def _size(first: np.ndarray) -> float:
    return float((first.sum() + 1) / (len(first) + 2))


def _leaning(tokens: Tokens, first: np.ndarray, priors: tuple[float, float]) -> np.ndarray:
    inside, uses = (np.bincount(tokens.words, values, tokens.n_words) for values in (first, None))
    return (inside + priors[1] * _size(first)) / (uses + priors[1])


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / max(values.std(), 1e-9) if len(values) else values
