"""How well a run predicts documents that it never saw: de Waal and Barnard's equation 1, estimated in two ways."""

import math

import numpy as np

from topiccheck import kernels
from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.workers import Workers
from topiccheck.models.assign import word_table
from topiccheck.models.family import infer
from topiccheck.models.run import Run

PARTICLES = 20
TASK_WORK = 2**27  # tokens times topics times particles in one task, about a second


def split_halves(tokens: Tokens, seed: int) -> tuple[Tokens, Tokens]:
    """A random half of each document's tokens, rounded up, and the others.

    The halves are random because counts arrive sorted by word, where neither the first half nor every other token is.
    """
    documents = np.repeat(np.arange(tokens.n_documents, dtype=np.int32), tokens.lengths)
    shuffled = tokens.words[np.argsort(documents + np.random.default_rng(seed).random(len(documents)) / 2)]
    hidden = (np.arange(len(documents)) - tokens.starts[documents]) % 2 == 1
    starts = np.concatenate([[0], np.cumsum(tokens.lengths // 2)])
    return (
        Tokens(shuffled[~hidden], tokens.starts - starts, tokens.n_words),
        Tokens(shuffled[hidden], starts, tokens.n_words),
    )


def completion_perplexity(run: Run, tokens: Tokens, seed: int) -> float:
    """Infer each document's shares from half of its tokens, and score the other half. NaN if none has two tokens."""
    assert run.topic_word is not None
    seen, hidden = split_halves(tokens, seed)
    if not len(hidden.words):
        return math.nan
    counts, word_topic = hidden.counts(), kernels.poisson.padded(word_table(run.topic_word))
    total = 0.0
    for rows, shares in infer(run, seen, seed).doc_topic.blocks():
        starts = counts.indptr[rows.start : rows.stop + 1]
        total += kernels.poisson.log_likelihood(
            starts, counts.indices, counts.data, kernels.poisson.padded(shares), word_topic
        )
    return math.exp(-total / len(hidden.words))


def left_to_right(run: Run, tokens: Tokens, seed: int, workers: Workers, particles: int = PARTICLES) -> np.ndarray:
    """float64 [document]: an estimate of log p(w_d) under LDA with the run's topics and alpha."""
    assert run.topic_word is not None
    word_topic = workers.share(word_table(run.topic_word))
    seeds = np.random.SeedSequence(seed).generate_state(tokens.n_documents, np.uint64)
    task = tokens.starts[:-1] // max(1, TASK_WORK // (run.n_topics * particles))
    edges = [*np.unique(task, return_index=True)[1], tokens.n_documents]

    def arguments(first: int, last: int) -> tuple:
        starts = tokens.starts[first : last + 1]
        words = tokens.words[starts[0] : starts[-1]]
        return words, starts - starts[0], word_topic, run.alpha, particles, seeds[first:last]

    return np.concatenate(list(workers.map(_score, map(arguments, edges, edges[1:]))))


def _score(*arguments: np.ndarray) -> np.ndarray:
    """A plain function, which reaches a cluster's workers by name."""
    return kernels.left_to_right.log_probabilities(*arguments)
