"""LDA's joint probability written plainly, and short ways to fit runs."""

import numpy as np
from scipy.special import gammaln

from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.schedule import fit_runs
from topiccheck.ensemble.workers import open_workers
from topiccheck.models import samplers
from topiccheck.models.family import Settings
from topiccheck.options import Options

SAMPLERS = [samplers.DenseLanes, samplers.SparseLanes, samplers.DenseSingle, samplers.SparseSingle]


def tokens_of(documents, n_words):
    words = np.array([word for document in documents for word in document], np.int32)
    return Tokens(words, np.cumsum([0, *map(len, documents)]), n_words)


def plain_counts(tokens, z, n_topics):
    doc_topic, word_topic = np.zeros((tokens.n_documents, n_topics)), np.zeros((tokens.n_words, n_topics))
    np.add.at(doc_topic, (np.repeat(np.arange(tokens.n_documents), tokens.lengths), z), 1)
    np.add.at(word_topic, (tokens.words, z), 1)
    return doc_topic, word_topic


def log_joint(tokens, z, alpha, beta):
    """log p(words, z | alpha, beta)."""

    def dirichlet_multinomial(counts, prior):
        cells = (gammaln(counts + prior) - gammaln(prior)).sum()
        return cells - (gammaln(counts.sum(axis=1) + prior.sum()) - gammaln(prior.sum())).sum()

    doc_topic, word_topic = plain_counts(tokens, z, len(alpha))
    return dirichlet_multinomial(doc_topic, alpha) + dirichlet_multinomial(word_topic.T, np.full(tokens.n_words, beta))


def start(kind, tokens, n_topics, z, rng):
    return kind(tokens, n_topics, z, [rng.integers(1, 2**32, 4, dtype=np.uint32) for _ in z])


def settings(topics=5, runs=4, iterations=60, alpha=0.5, beta=0.01, optimize_every=10, seed=1):
    return Settings("lda", topics, runs, iterations, alpha, beta, optimize_every, seed)


def fit(tokens, chosen, jobs=1, **arguments):
    with open_workers(Options(jobs=jobs)) as workers:
        return fit_runs(tokens, chosen, workers, **arguments)


def assert_same_runs(first, second):
    assert len(first) == len(second)
    for a, b in zip(first, second, strict=True):
        np.testing.assert_array_equal(a.doc_topic.dense(), b.doc_topic.dense())
        np.testing.assert_array_equal(a.topic_word.dense(), b.topic_word.dense())
        np.testing.assert_array_equal(a.trace, b.trace)
