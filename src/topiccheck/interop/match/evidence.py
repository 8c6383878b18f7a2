"""Testing a match of documents against their content, which catches what counts and ids cannot.

Each test takes a sample of documents, and asks whether a document's own row fits it better than another's does.
"""

import re

import numpy as np

from topiccheck.corpus.columns import listing
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.errors import InputError
from topiccheck.kernels.counts import histogram
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run
from topiccheck.notes import Note

_SAMPLE = 300
_ELSEWHERE = 5000
_FEWEST = 20  # documents that must tell the two apart
_LOST = 0.3  # Another's row wins half the time under a wrong match, and seldom under the right one.
_UNSEEN = 0.1  # of the model's probability


def require_fitting_texts(corpus: Corpus, model: str, source: str) -> None:
    """The start of a text should hold the words that the model has for it."""
    if corpus.tokens is None or corpus.excerpts is None:
        return
    own, other = _pairs(len(corpus.rows))
    texts = {d: set(re.findall(r"\w+", corpus.excerpts[d].casefold())) for d in own}
    margins = []
    for document, another in zip(own, other, strict=True):
        words = {corpus.vocabulary[word].casefold() for word in np.unique(_words(corpus, document))}
        fits = [_share_known(texts[d], words) for d in (document, another)]
        margins.append(fits[0] - fits[1] if texts[document] and texts[another] else 0)
    if lost := _lost(corpus, own, np.array(margins)):
        raise InputError(
            f"The texts in {source} are not those of the documents in {model}, as for the ids {lost}. Put its rows in "
            "the model's order, or give both the same ids. If the column is not the modelled text, rename it."
        )


def fitting_words(corpus: Corpus, run: Run, model: str, source: str) -> list[Note]:
    """Whether the shares belong to these documents, and any given words to these topics.

    Only a fit that is no better than chance is refused. Weights such as c-TF-IDF are no probabilities, and a model of
    embeddings never saw these words, so a right match can be a loose one.
    """
    if corpus.tokens is None:
        return []
    own, other = _pairs(len(corpus.rows), min(_SAMPLE, len(corpus.rows) // 2) if run.topic_word is None else _SAMPLE)
    used = [_words(corpus, document)[:200] for document in own]
    distinct = np.unique(np.concatenate(used))
    if run.topic_word is None:
        weights = _words_elsewhere(corpus.tokens, run.doc_topic, own, distinct)
    else:
        weights = run.topic_word.take_columns(distinct).dense()
    # How much more a word belongs to a topic than to the others. That depends on neither its frequency nor a zero.
    leaning = weights / np.maximum(weights.sum(axis=0), 1e-300) - weights.any(axis=0) / len(weights)
    margins = np.zeros(len(own))
    for n, (words, *shares) in enumerate(zip(used, run.doc_topic.dense(own), run.doc_topic.dense(other), strict=True)):
        if shares[0].any() and shares[1].any():
            margins[n] = round((shares[0] - shares[1]) @ leaning[:, np.searchsorted(distinct, words)].sum(axis=1), 6)
    if not (lost := _lost(corpus, own, margins)):
        return []
    if run.topic_word is None:
        text = (
            f"The topics in {model} have little to do with the words in {source}, as for the ids {lost}. Check that "
            "documents have the same order or ids in both."
        )
        return [Note.warning("topics-unrelated-to-words", text)]
    advice = (
        "Check that documents have the same order or ids in both, that --word-list names the counts' words, and that "
        "--topic-words has the topics in the model's order."
    )
    if any(scores.sum() > 3 * np.linalg.norm(scores) for scores in (margins, np.sign(margins))):  # standard errors
        text = f"The shares in {model} fit the words in {source} only loosely. {advice}"
        return [Note.warning("shares-fit-loosely", text)]
    raise InputError(
        f"The shares in {model} do not fit the words in {source}, as for the ids {lost}. {advice} If all that is "
        "right, leave out --topic-words, and the words are found from the texts."
    )


def _words_elsewhere(tokens: Tokens, doc_topic: Distributions, sample: np.ndarray, words: np.ndarray) -> np.ndarray:
    """[topic, one of these words]: its rate in the topic's documents, in a sample of those outside this one."""
    others = np.setdiff1d(_pairs(tokens.n_documents, _ELSEWHERE)[0], sample)
    counts = tokens.select(np.isin(np.arange(tokens.n_documents), others)).counts()
    shares = doc_topic.dense(others)
    return (counts[:, words].T @ shares).T / np.maximum(counts.sum(axis=1) @ shares, 1e-12)[:, None]


def same_fit(a: Distributions, b: Distributions, rows: np.ndarray) -> bool:
    """Whether two models give these rows the same shares, but for rounding or a cut-off."""
    if a.shape[1] != b.shape[1] or not len(rows):
        return False
    sample = rows[_pairs(len(rows))[0]]
    left, right = a.dense(sample), b.dense(sample)
    both, placed = (left > 0) & (right > 0), left.any(axis=1) | right.any(axis=1)
    if (both.sum(axis=1) > 1).mean() > 0.2:  # else the cut-off leaves too little to tell fits apart
        left, right = (
            part * both / np.maximum((part * both).sum(axis=1, keepdims=True), 1e-12) for part in (left, right)
        )
    return bool(np.quantile(np.abs(left - right).max(axis=1) + (placed & ~both.any(axis=1)), 0.98) < 1e-3)


def unrelated(a: Distributions, b: Distributions) -> bool:
    """Whether no topic of one model correlates with any of the other beyond chance, as if the rows were shuffled."""
    rows = _pairs(a.shape[0], 2000)[0]
    if len(rows) < 100:
        return False
    parts = [part - part.mean(axis=0) for part in (a.dense(rows), b.dense(rows))]
    left, right = (part / np.maximum(np.linalg.norm(part, axis=0), 1e-12) for part in parts)
    return bool(np.median((left.T @ right).max(axis=1)) < 4 / np.sqrt(len(rows)))


def unseen_words(corpus: Corpus, run: Run) -> list[Note]:
    """A warning where much of the model's probability is on words that the corpus lacks, as when they are stems."""
    if corpus.tokens is None or run.topic_word is None:
        return []
    mass = run.topic_word.mean(run.doc_topic.mean(corpus.weights))
    mass[histogram(corpus.tokens.words, corpus.tokens.n_words) > 0] = 0
    if mass.sum() < _UNSEEN:
        return []
    words = listing((corpus.vocabulary[word] for word in np.argsort(-mass)[:3] if mass[word] > 0), 3)
    text = (
        f"{mass.sum():.0%} of the model's probability is on words that the corpus lacks, such as {words}. The checks "
        "miss those. Give the counts that it was fitted on, or its own words with --pretokenized."
    )
    return [Note.warning("unseen-words", text)]


def _share_known(text: set[str], words: set[str]) -> float:
    """Of a text's words. One is known by its beginning too, since a model's words may be stems."""
    known = (any(word[:end] in words for end in range(min(3, len(word)), len(word) + 1)) for word in text)
    return sum(known) / max(len(text), 1)


def _pairs(n_documents: int, size: int = _SAMPLE) -> tuple[np.ndarray, np.ndarray]:
    sample = np.random.default_rng(0).choice(n_documents, min(size, n_documents), replace=False)
    return sample, np.roll(sample, 1)


def _words(corpus: Corpus, document: int) -> np.ndarray:
    assert corpus.tokens is not None
    return corpus.tokens.words[corpus.tokens.starts[document] : corpus.tokens.starts[document + 1]]


def _lost(corpus: Corpus, documents: np.ndarray, margins: np.ndarray) -> str:
    """The ids that fit worse than another's row, if there are too many."""
    decided, lost = np.count_nonzero(margins), np.sort(documents[margins < 0])
    return listing(corpus.table["id"].iloc[corpus.rows[lost]]) if _FEWEST <= decided < len(lost) / _LOST else ""
