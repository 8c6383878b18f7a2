"""Seeded corpora whose truth is known: plain LDA, and bursty dated documents with an optional change of words."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from topiccheck.corpus.types import Tokens, Variable

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


@dataclass(frozen=True)
class Generated:
    tokens: Tokens  # every document, the empty ones too
    vocabulary: list[str]
    assignments: np.ndarray  # int16 [token]
    doc_topic: np.ndarray  # [document, topic]: the shares that the tokens were drawn from
    topic_word: np.ndarray  # [topic, word]: the probabilities, averaged over the two sides of any change
    years: np.ndarray  # int64 [document], rising
    old_words: tuple[str, ...] = ()  # topic 0 uses these only before the change
    new_words: tuple[str, ...] = ()  # and these only after it

    @property
    def n_topics(self):
        return len(self.topic_word)

    @property
    def changed_words(self):
        return {*self.old_words, *self.new_words}

    def texts(self):
        words = np.array(self.vocabulary)[self.tokens.words]
        return [" ".join(part) for part in np.split(words, self.tokens.starts[1:-1])]

    def frame(self):
        """Columns id, year and text."""
        return pd.DataFrame({"id": [f"d{d}" for d in range(len(self.years))], "year": self.years, "text": self.texts()})

    def time(self, period=1):
        """The years as the checks take them, in periods of so many years, with each document its own unit."""
        dates, moment = np.unique(self.years, return_inverse=True)
        steps, periods = np.unique(self.years // period, return_inverse=True)
        return Variable(
            name="year",
            labels=[str(step * period) for step in steps],
            codes=periods.astype(np.int32),
            moment=moment.astype(np.int32),
            unit=np.arange(len(moment), dtype=np.int32),
            moment_labels=[str(date) for date in dates],
            positions=(steps * period).astype(float),
            outlying=np.zeros(len(steps), bool),
            period_length=period,
        )

    def topic_like(self, topic, topic_word, vocabulary):
        """The row of a fitted [topic, word] matrix that shares the most probability with a true topic."""
        truth = pd.Series(self.topic_word[topic], self.vocabulary).reindex(vocabulary, fill_value=0).to_numpy()
        return int(np.minimum(topic_word, truth).sum(axis=1).argmax())


def made_up_words(n):
    """Distinct alphabetic words, in alphabetical order, that no stop list or clean-up removes."""
    return ["".join(parts) + "x" for parts in itertools.islice(itertools.product(SYLLABLES, repeat=3), n)]


def lda_corpus(seed=0, *, documents=300, topics=5, words=250, length=60, alpha=0.2, beta=0.05, empty=0):
    """Documents drawn from LDA itself. `alpha` is a number or [topic]. The years, 1900 to 1939, mean nothing."""
    rng = np.random.default_rng(seed)
    topic_word = rng.dirichlet(np.full(words, beta), topics)
    doc_topic = rng.dirichlet(np.broadcast_to(alpha, topics), documents)
    starts, document = _lay_out(rng, 1 + rng.poisson(length - 1, documents), empty)
    assignments = _draw(rng, doc_topic, document)
    tokens = Tokens(_draw(rng, topic_word, assignments), starts, words)
    years = 1900 + np.arange(documents) * 40 // documents
    return Generated(tokens, made_up_words(words), assignments.astype(np.int16), doc_topic, topic_word, years)


def dated_corpus(
    seed=0,
    *,
    documents=800,
    topics=5,
    words_per_topic=60,
    length=80,
    years=40,
    change=0.0,
    burst=0.3,
    swing=1.0,
    empty=0,
):
    """Bursty documents from 1900 on, whose topics rise and fall.

    change: midway through topic 0's tokens, five old words that hold this share of it give way to five new ones.
        That makes an excess of about change * ln 2.
    burst: the chance that a token repeats an earlier token of its topic in its document.
    swing: how far a topic's log prior moves either way. Even topics rise, odd ones fall, and topic 0 stays level.
    empty: how many documents, chosen at random, have no words.
    """
    rng = np.random.default_rng(seed)
    year = np.arange(documents) * years // documents
    slopes = swing * rng.uniform(0.5, 1, topics) * (-1) ** np.arange(topics) * (np.arange(topics) > 0)
    prior = np.exp(np.outer(np.linspace(-1, 1, years), slopes))
    doc_topic = rng.gamma((prior / prior.sum(axis=1, keepdims=True))[year] * 1.5) + 1e-12
    doc_topic /= doc_topic.sum(axis=1, keepdims=True)
    starts, document = _lay_out(rng, np.ceil(length * rng.lognormal(-0.18, 0.6, documents)).astype(int), empty)
    assignments = _draw(rng, doc_topic, document)

    # Each topic has words of its own by Zipf's law, and a twentieth of its tokens spread over every topic's words.
    n_plain = topics * words_per_topic
    zipf = 1 / np.arange(3, words_per_topic + 3)
    plain = 0.95 * np.kron(np.eye(topics), zipf / zipf.sum()) + 0.05 / n_plain
    sources = np.pad(plain, ((0, 0), (0, 10 if change else 0)))
    vocabulary = made_up_words(sources.shape[1])
    source, topic_word = assignments, sources
    if change:
        before, after = (1 - change) * sources[[0, 0]]
        before[-10:-5] = after[-5:] = change / 5
        token_year = year[document]
        late = (assignments == 0) & (token_year > np.median(token_year[assignments == 0]))
        source = np.where(late, topics, assignments)
        sources, topic_word = np.vstack([before, sources[1:], after]), np.vstack([(before + after) / 2, sources[1:]])
    words = _repeat_earlier(rng, _draw(rng, sources, source), document * topics + assignments, burst)

    tokens = Tokens(words, starts, len(vocabulary))
    changed = tuple(vocabulary[n_plain : n_plain + 5]), tuple(vocabulary[n_plain + 5 :])
    return Generated(tokens, vocabulary, assignments.astype(np.int16), doc_topic, topic_word, 1900 + year, *changed)


def _lay_out(rng, lengths, empty):
    """Where each document starts, and each token's document."""
    lengths[rng.choice(len(lengths), empty, replace=False)] = 0
    return np.concatenate([[0], np.cumsum(lengths)]), np.repeat(np.arange(len(lengths)), lengths)


def _draw(rng, probabilities, rows):
    """For each of `rows`, a column in proportion to that row of the probabilities."""
    width = probabilities.shape[1]
    cell = np.searchsorted(probabilities.cumsum(), rows + rng.random(len(rows)), side="right")
    return np.clip(cell - rows.astype(np.int64) * width, 0, width - 1).astype(np.int32)


def _repeat_earlier(rng, words, group, chance):
    """Make each token, by chance, a copy of an earlier one of its group. Each word's probability stays as it was."""
    order = np.argsort(group, kind="stable")
    first = np.searchsorted(group[order], group[order])
    place = np.arange(len(words))
    origin = np.where(rng.random(len(words)) < chance, first + rng.integers(np.maximum(place - first, 1)), place)
    while (origin[origin] != origin).any():
        origin = origin[origin]
    words[order] = words[order[origin]]
    return words
