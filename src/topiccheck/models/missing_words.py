"""Topics' words and tokens' topics for a model that came without them, found from its shares and the texts."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from topiccheck import kernels
from topiccheck.corpus.types import Tokens
from topiccheck.models.assign import draw_assignments
from topiccheck.models.distributions import Distributions
from topiccheck.models.from_arrays import words_of_state
from topiccheck.models.run import Run

ROUNDS = 30
BETA = 0.01
_ROUNDING = 1e-4  # by which a row of shares may miss 1 and still leave no text outside the topics


def with_words(run: Run, tokens: Tokens, seed: int) -> Run:
    """The run with topic_word and assignments. Its shares stay as they are, and n_topics marks a token in no topic.

    The words come from stochastic EM with the shares held fixed: draw each token's topic in proportion to
    theta_dk * phi_kw, count phi again, and repeat. The text in no topic takes part as one more topic.
    """
    if run.assignments is not None:
        return run
    shares = _with_remainder(run.doc_topic)
    n_columns = shares.shape[1]
    if run.topic_word is not None:
        words = run.topic_word if n_columns == run.n_topics else _with_usual_words(run.topic_word, tokens)
        return replace(run, assignments=draw_assignments(Run(shares, words), tokens, seed))
    words = Distributions.from_counts(sparse.csr_array((n_columns, tokens.n_words)), np.ones(tokens.n_words))
    certain = not shares.row_weight.any() and np.diff(shares.observed.indptr).max() == 1  # one topic a document
    for stream in np.random.SeedSequence(seed).generate_state(1 if certain else ROUNDS).tolist():
        assignments = draw_assignments(Run(shares, words), tokens, stream)
        words = words_of_state(tokens, assignments, n_columns, BETA)
    return replace(run, topic_word=words.take_rows(slice(run.n_topics)), assignments=assignments, beta=BETA)


def in_topics(doc_topic: Distributions) -> np.ndarray:
    """float64 [document]: the part of it that is in some topic."""
    totals = doc_topic.observed @ np.ones(doc_topic.shape[1]) + doc_topic.row_weight * doc_topic.prior.sum()
    return np.where(totals < 1 - _ROUNDING, totals, 1)


def tokens_in_topics(tokens: Tokens, assignments: np.ndarray, n_topics: int) -> tuple[Tokens, np.ndarray]:
    """The same documents and assignments without the tokens that are in no topic."""
    if assignments.max(initial=0) < n_topics:
        return tokens, assignments
    kept = assignments < n_topics
    starts = np.insert(kept.cumsum(dtype=np.int32), 0, 0)[tokens.starts].astype(np.int64)
    return Tokens(tokens.words[kept], starts, tokens.n_words), assignments[kept]


def _with_remainder(doc_topic: Distributions) -> Distributions:
    """One more column for the text in no topic, if there is any."""
    remainder = sparse.csr_array(1 - in_topics(doc_topic)[:, None])
    if not remainder.nnz:
        return doc_topic
    observed = sparse.hstack([doc_topic.observed, remainder], format="csr")
    return Distributions(observed, doc_topic.row_weight, np.append(doc_topic.prior, 0))


def _with_usual_words(topic_word: Distributions, tokens: Tokens) -> Distributions:
    """One more row for the text in no topic, with the words of the corpus at large."""
    usual = sparse.csr_array(kernels.counts.histogram(tokens.words, tokens.n_words)[None] / len(tokens.words))
    return Distributions.stacked([topic_word, Distributions(usual, np.zeros(1), topic_word.prior)])
