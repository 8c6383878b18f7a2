import numpy as np
import pytest
from scipy import sparse

from topiccheck.ensemble.align import Pairs, best_match, compare_columns
from topiccheck.ensemble.consensus import build_ensemble, compare_runs
from topiccheck.ensemble.pool import pool
from topiccheck.ensemble.workers import open_workers
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run
from topiccheck.options import Options

from support.generated import lda_corpus
from support.lda import fit, plain_counts, settings


def test_columns_are_compared_as_numpy_does():
    truth = lda_corpus(documents=5000, length=5)
    a = fit(truth.tokens, settings(runs=1, topics=4, iterations=5))[0].doc_topic
    overlap, correlation = compare_columns(a, Distributions.from_matrix(truth.doc_topic))
    np.testing.assert_allclose(overlap, a.dense().T @ truth.doc_topic, rtol=1e-9)
    np.testing.assert_allclose(correlation, np.corrcoef(a.dense().T, truth.doc_topic.T)[:4, 4:], atol=1e-9)


def as_runs(matrices):
    return [Run(Distributions.from_matrix(matrix)) for matrix in matrices]


@pytest.mark.parametrize("used", [0.05, 1])
def test_sparse_and_dense_moments_are_those_of_numpy(used):
    rng = np.random.default_rng(0)
    counts = [
        sparse.csr_array(rng.poisson(3, (400, k)) * (rng.random((400, k)) < used), dtype=np.float32)
        for k in (30, 20, 25)
    ]
    shares = [Distributions.from_counts(part, rng.uniform(0.01, 0.3, part.shape[1])) for part in counts]
    pairs, plain = Pairs.of(shares), np.cov(np.hstack([part.dense() for part in shares]).T, bias=True)
    np.testing.assert_allclose(
        np.block([[pairs.covariance(a, b) for b in range(3)] for a in range(3)]), plain, atol=1e-7
    )
    adder = pairs.adder(rng.integers(-1, 7, 75), 7)
    np.testing.assert_allclose(pairs.with_sums(adder), plain @ adder, atol=1e-6)


def test_shuffled_noisy_copies_are_put_back_in_one_order():
    rng = np.random.default_rng(0)
    truth, orders = rng.dirichlet(np.full(12, 0.2), 300), [rng.permutation(12) for _ in range(6)]
    copies = as_runs((truth + rng.dirichlet(np.full(12, 0.2), 300))[:, order] / 2 for order in orders)
    clusters = pool(compare_runs(copies), np.arange(6), 12)
    assert len(set(zip(np.concatenate(orders), clusters, strict=True))) == len(set(clusters)) == 12


def test_a_topic_that_a_run_splits_is_whole_again_and_runs_may_differ_in_size():
    truth = lda_corpus(topics=4)
    shares, part = truth.doc_topic, np.random.default_rng(0).uniform(0.3, 0.7, (300, 1))
    split = np.hstack([shares[:, :1] * part, shares[:, 1:], shares[:, :1] * (1 - part)])
    ensemble = consensus(truth, as_runs([shares, shares[:, ::-1], split]))
    order = np.argsort(-(truth.tokens.lengths @ shares))
    np.testing.assert_allclose(ensemble.reported.doc_topic.dense(), shares[:, order], atol=1e-6)
    np.testing.assert_allclose(ensemble.gather(2, split.T).T, shares[:, order], atol=1e-6)


@pytest.fixture(scope="module")
def fitted():
    truth = lda_corpus(seed=3)
    return truth, fit(truth.tokens, settings(runs=8, iterations=150))


def consensus(truth, runs, jobs=1):
    with open_workers(Options(jobs=jobs)) as workers:
        return build_ensemble(runs, truth.tokens, 1, workers)[0]


def test_the_consensus_adds_up_each_cluster(fitted):
    ensemble, lengths = consensus(*fitted), fitted[0].tokens.lengths
    model, members = ensemble.reported, np.eye(5)[ensemble.pooled]
    pooled = np.hstack([run.doc_topic.dense() for run in ensemble.runs])
    np.testing.assert_allclose(model.doc_topic.dense(), pooled @ members / 8, atol=1e-4)
    np.testing.assert_allclose(model.doc_topic.dense().sum(axis=1), 1, atol=1e-6)
    words = (members.T * (lengths @ pooled)) @ np.vstack([run.topic_word.dense() for run in ensemble.runs])
    np.testing.assert_allclose(model.topic_word.dense(), words / words.sum(axis=1, keepdims=True), rtol=1e-4)
    np.testing.assert_allclose(model.alpha, np.concatenate([run.alpha for run in ensemble.runs]) @ members / 8)
    assert (np.diff(model.doc_topic.mean(lengths)) <= 1e-6).all()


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
