import numpy as np
import pytest

from topiccheck.ensemble.align import Pairs, align_together, best_match, compare_columns
from topiccheck.ensemble.consensus import build_ensemble
from topiccheck.ensemble.workers import open_workers
from topiccheck.models.distributions import Distributions
from topiccheck.options import Options

from support.generated import lda_corpus
from support.lda import fit, plain_counts, settings


def test_columns_are_compared_as_numpy_does():
    truth = lda_corpus(documents=5000, length=5)
    a = fit(truth.tokens, settings(runs=1, topics=4, iterations=5))[0].doc_topic
    overlap, correlation = compare_columns(a, Distributions.from_matrix(truth.doc_topic))
    np.testing.assert_allclose(overlap, a.dense().T @ truth.doc_topic, rtol=1e-9)
    np.testing.assert_allclose(correlation, np.corrcoef(a.dense().T, truth.doc_topic.T)[:4, 4:], atol=1e-9)


def test_shuffled_noisy_copies_are_put_back_in_one_order():
    rng = np.random.default_rng(0)
    truth, orders = rng.dirichlet(np.full(12, 0.2), 300), [rng.permutation(12) for _ in range(6)]
    copies = [
        Distributions.from_matrix((truth + rng.dirichlet(np.full(12, 0.2), 300))[:, order] / 2) for order in orders
    ]
    matches = align_together(Pairs.of(copies, [(a, b) for a in range(6) for b in range(a, 6)]))
    assert len({tuple(order[match]) for order, match in zip(orders, matches, strict=True)}) == 1


@pytest.fixture(scope="module")
def fitted():
    truth = lda_corpus(seed=3)
    return truth, fit(truth.tokens, settings(runs=8, iterations=150))


def consensus(truth, runs, jobs=1):
    with open_workers(Options(jobs=jobs)) as workers:
        return build_ensemble(runs, truth.tokens, 1, workers)[0]


def test_the_consensus_is_the_mean_of_the_aligned_runs(fitted):
    ensemble = consensus(*fitted)
    model, aligned = ensemble.reported, list(zip(ensemble.runs, ensemble.matches, strict=True))
    words = np.mean([run.topic_word.dense()[match] for run, match in aligned], axis=0)
    np.testing.assert_allclose(model.topic_word.dense(), words, rtol=1e-5)
    shares = np.mean([run.doc_topic.dense()[:, match] for run, match in aligned], axis=0)
    np.testing.assert_allclose(model.doc_topic.dense(), shares, atol=1e-4)
    np.testing.assert_allclose(model.doc_topic.dense().sum(axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(model.alpha, np.mean([run.alpha[match] for run, match in aligned], axis=0))
    assert (np.diff(model.doc_topic.mean(fitted[0].tokens.lengths)) <= 1e-6).all()


def test_its_shares_and_tokens_describe_the_same_planted_topics(fitted):
    truth, model = fitted[0], consensus(*fitted).reported
    correlation = compare_columns(model.doc_topic, Distributions.from_matrix(truth.doc_topic))[1]
    assert correlation[np.arange(5), best_match(correlation)].min() > 0.95
    counts = plain_counts(truth.tokens, model.assignments, 5)[0]
    by_tokens = Distributions.from_matrix(counts / counts.sum(axis=1, keepdims=True))
    assert np.diag(compare_columns(model.doc_topic, by_tokens)[1]).min() > 0.97
    np.testing.assert_array_equal(consensus(*fitted, jobs=3).reported.assignments, model.assignments)


def test_a_single_run_is_reported_as_it_is(fitted):
    runs = fit(fitted[0].tokens, settings(runs=1, iterations=10))
    assert consensus(fitted[0], runs).reported is runs[0]
