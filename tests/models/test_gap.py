import dataclasses

import numpy as np
import pytest
from scipy import optimize, stats

from topiccheck.corpus.types import Tokens
from topiccheck.models import gap
from topiccheck.models.distributions import Distributions
from topiccheck.models.family import Settings, State, infer
from topiccheck.models.run import Run

from support.generated import lda_corpus

CORPUS = lda_corpus(1, documents=120, topics=4, words=90, length=50, alpha=0.1)
TOKENS = CORPUS.tokens
SETTINGS = Settings("gap", 4, 1, 60, 0.1, 0.01, 0, 7)


def fit(tokens=TOKENS, state=None, **changes):
    settings = dataclasses.replace(SETTINGS, **changes)
    return gap.advance(tokens, settings, [state or State(0)], lambda sweeps: False)[0]


def states(settings):
    """Pause after every iteration."""
    state = State(0)
    while isinstance(state := gap.advance(TOKENS, settings, [state], lambda sweeps: True)[0], State):
        yield state


def factors(state, settings):
    """X and B of the model as Canny writes it, with shape a and scale b."""
    a = 1 + settings.alpha
    b = TOKENS.lengths.mean() / (settings.topics * a)
    x, words = (state.arrays[name][:, : settings.topics].astype(float) for name in ("doc_topic", "word_topic"))
    return x / (1 + 1 / b), (words / words.sum(axis=0)).T, a, b


def log_posterior(state, settings):
    x, words, a, b = factors(state, settings)
    return (
        stats.poisson.logpmf(TOKENS.counts().toarray(), x @ words).sum()
        + stats.gamma.logpdf(x, a, scale=b).sum()
        + settings.beta * np.log(words).sum()
    )


@pytest.mark.parametrize("topics", [3, 8, 19])
def test_an_iteration_is_cannys(topics):
    settings = dataclasses.replace(SETTINGS, topics=topics, iterations=3)
    before, after = states(settings)
    x, words, a, b = factors(before, settings)
    counts = TOKENS.counts().toarray()
    x = (x * ((counts / (x @ words)) @ words.T) + a - 1) / (1 + 1 / b)
    words = words * (x.T @ (counts / (x @ words))) + settings.beta
    np.testing.assert_allclose(factors(after, settings)[0], x, rtol=1e-5)
    np.testing.assert_allclose(factors(after, settings)[1], words / words.sum(axis=1, keepdims=True), rtol=1e-5)


@pytest.mark.parametrize(("topics", "alpha"), [(4, 0.1), (12, 0.001), (12, 2.0)])
def test_the_log_posterior_never_falls_and_the_trace_follows_it(topics, alpha):
    settings = dataclasses.replace(SETTINGS, topics=topics, alpha=alpha, iterations=101)
    values = np.array([log_posterior(state, settings) for state in states(settings)]) / len(TOKENS.words)
    assert np.diff(values).min() > -1e-12  # the rounding of this test's own sums
    trace = fit(topics=topics, alpha=alpha, iterations=90).trace
    np.testing.assert_allclose(np.diff(trace[:, 1]), np.diff(values[9:90:10]), atol=1e-6)


def test_planted_topics_are_recovered_and_the_run_ends_early():
    run = fit(iterations=1000)
    overlap = np.minimum(CORPUS.topic_word[:, None], run.topic_word.dense()).sum(axis=2)
    planted, found = optimize.linear_sum_assignment(overlap, maximize=True)
    assert overlap[planted, found].min() > 0.9
    assert np.abs(run.doc_topic.dense()[:, found] - CORPUS.doc_topic).mean() < 0.05
    assert np.mean(run.assignments == found[CORPUS.assignments]) > 0.9
    assert gap.MIN_ITERATIONS <= run.trace[-1, 0] < 1000
    assert run.trace[-1, 1] - run.trace[-2, 1] < gap.TOLERANCE


def test_pauses_and_blocks_change_nothing(monkeypatch):
    whole = fit()
    monkeypatch.setattr(gap, "BLOCK_WORK", 3000)
    *_, last = states(SETTINGS)
    for resumed in (fit(state=last), fit(state=last)):  # a state can be used twice
        np.testing.assert_array_equal(resumed.doc_topic.dense(), whole.doc_topic.dense())
        np.testing.assert_array_equal(resumed.topic_word.dense(), whole.topic_word.dense())
        np.testing.assert_array_equal(resumed.assignments, whole.assignments)
        np.testing.assert_allclose(resumed.trace, whole.trace, rtol=1e-12)
    assert not np.array_equal(fit(state=State(1)).assignments, whole.assignments)


def test_sparse_shares_are_within_a_negligible_count_of_the_fit():
    settings = dataclasses.replace(SETTINGS, topics=40, iterations=31)
    *_, state = states(settings)
    shares = fit(topics=40, iterations=30).doc_topic
    weights = state.arrays["doc_topic"]
    assert np.abs(shares.dense() * weights.sum(axis=1, keepdims=True) - weights).max() < gap.NEGLIGIBLE
    assert shares.observed.nnz < weights.size / 2


def test_dead_topics_and_unseen_words_give_proper_distributions():
    tokens = Tokens(np.array([0, 1, 0, 1, 1], np.int32), np.array([0, 2, 2, 5]), 4)
    run = fit(tokens, topics=30, alpha=1e-6, beta=1e-6, iterations=300)
    assert len(np.unique(run.assignments)) < 30
    for shares in (run.doc_topic, run.topic_word, infer(run, Tokens(np.int32([3]), np.array([0, 1]), 4), 1).doc_topic):
        assert (shares.dense() > 0).all()
        np.testing.assert_allclose(shares.dense().sum(axis=1), 1, rtol=1e-6)
    assert np.isfinite(run.trace).all()


def test_inference_finds_the_mode(monkeypatch):
    monkeypatch.setattr(gap, "NEGLIGIBLE", 0)
    topic_word, alpha = np.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]]), np.array([0.5, 0.1])
    run = Run(Distributions.from_matrix(np.eye(2)), Distributions.from_matrix(topic_word), alpha=alpha, family="gap")
    words = np.int32([0, 0, 1, 2, 2, 2])

    def loss(share):
        shares = np.array([share, 1 - share])
        return -np.log(shares @ topic_word)[words].sum() - alpha @ np.log(shares)

    best = optimize.minimize_scalar(loss, bounds=(1e-6, 1 - 1e-6)).x
    assert infer(run, Tokens(words, np.array([0, 6]), 3), 1).doc_topic.dense()[0, 0] == pytest.approx(best, abs=1e-4)


def test_a_documents_inference_depends_on_its_own_words_alone():
    run, keep = fit(), np.arange(120) % 7 == 3
    everyone, some = infer(run, TOKENS, 5), infer(run, TOKENS.select(keep), 5)
    np.testing.assert_array_equal(some.doc_topic.dense(), everyone.doc_topic.dense()[keep])
    np.testing.assert_array_equal(some.assignments, everyone.assignments[np.repeat(keep, TOKENS.lengths)])
