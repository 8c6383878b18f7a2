"""Generated corpora in which one topic joins two planted subjects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from topiccheck.corpus.types import Tokens

from support.generated import Generated, _draw, _repeat_earlier, dated_corpus, made_up_words

OWN = 60  # words of each subject


@dataclass(frozen=True)
class Joined:
    whole: Generated  # in which topic 0 is both subjects
    second: np.ndarray  # bool [token]: it is of topic 0's second subject
    group: np.ndarray  # [document]: "a" or "b"

    def frame(self):
        return self.whole.frame().assign(group=self.group)

    def shares(self):
        """The planted topics' shares of each document's tokens."""
        lengths = self.whole.tokens.lengths
        return pd.crosstab(np.arange(len(lengths)).repeat(lengths), self.whole.assignments, normalize="index").values

    def subject_shares(self):
        """[document, subject]: the two subjects' shares of its tokens."""
        tokens, first = self.whole.tokens, (self.whole.assignments == 0) & ~self.second
        counts = np.add.reduceat(np.column_stack([first, self.second]).astype(int), tokens.starts[:-1])
        return counts / tokens.lengths[:, None]


def joined_corpus(seed=0, *, early=0.5, late=0.5, gap=0.0, shared=0.0, mixed=False, burst=0.3, **more):
    """A dated corpus in which some documents' tokens of topic 0 are of a second subject, with words of its own.

    early, late: the chance of that, in each half of the years. Group "a" has `gap` more of it, and "b" as much less.
    shared: the part of either subject's tokens that is in words which both use.
    mixed: a document may hold both subjects, in proportions from a beta distribution.
    """
    rng, plain = np.random.default_rng([seed, 1]), dated_corpus(seed, burst=burst, **more)
    tokens, n_documents = plain.tokens, plain.tokens.n_documents
    group, document = rng.choice(["a", "b"], n_documents), np.arange(n_documents).repeat(tokens.lengths)
    chance = np.where(plain.years > np.median(plain.years), late, early) + np.where(group == "a", gap, -gap)
    part = rng.beta(chance + 1e-9, 1 - chance + 1e-9) if mixed else rng.random(n_documents) < chance
    second = (plain.assignments == 0) & (rng.random(len(document)) < part[document])

    zipf, n_words = 1 / np.arange(3, OWN + 3), tokens.n_words + 2 * OWN
    first, other, common = np.zeros((3, n_words))
    first[: tokens.n_words], other[-OWN:], common[-2 * OWN : -OWN] = plain.topic_word[0], *[zipf / zipf.sum()] * 2
    sources, inside = (1 - shared) * np.array([first, other]) + shared * common, plain.assignments == 0
    words, subject = tokens.words.copy(), second[inside].astype(int)
    words[inside] = _repeat_earlier(rng, _draw(rng, sources, subject), 2 * document[inside] + subject, burst)
    topic_word = np.pad(plain.topic_word, ((0, 0), (0, 2 * OWN)))
    topic_word[0] = np.bincount(subject, minlength=2) @ sources / len(subject)
    tokens, vocabulary = Tokens(words, tokens.starts, n_words), made_up_words(n_words)
    return Joined(
        Generated(tokens, vocabulary, plain.assignments, plain.doc_topic, topic_word, plain.years), second, group
    )
