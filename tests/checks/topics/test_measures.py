"""Reproducibility, continuity and focus against plain versions of their formulas and planted truth."""

from types import SimpleNamespace

import numpy as np
import pytest

from topiccheck.checks.declare import Case
from topiccheck.checks.topics import continuity
from topiccheck.checks.topics.focus import focus
from topiccheck.checks.topics.reproducibility import score_halves, split_runs
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.ensemble.align import Pairs
from topiccheck.ensemble.types import Ensemble
from topiccheck.ensemble.workers import open_workers
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run
from topiccheck.options import Options

from support.generated import dated_corpus

RNG = np.random.default_rng(0)


def test_focus_is_the_mean_share_over_a_topic_s_own_tokens():
    shares, lengths = RNG.dirichlet([0.1, 1, 5], 200), RNG.integers(5, 90, 200).astype(float)
    overall = np.average(shares, 0, lengths)
    own = np.array([np.average(column, weights=column * lengths) for column in shares.T])
    np.testing.assert_allclose(focus(Distributions.from_matrix(shares), lengths), (own - overall) / (1 - overall))
    np.testing.assert_allclose(focus(Distributions.from_matrix(np.eye(3)), np.ones(3)), 1)
    np.testing.assert_allclose(focus(Distributions.from_matrix(np.full((3, 2), 0.5)), np.ones(3)), 0)


def test_reproducibility_correlates_the_nearest_topics_of_two_halves():
    truth = RNG.dirichlet(np.full(4, 0.2), 300)
    runs = [
        np.column_stack([0.7 * truth + 0.2 * RNG.dirichlet(np.ones(4), 300), RNG.random(300) / 10]) for _ in range(6)
    ]
    pairs, pooled = Pairs.of([Distributions.from_matrix(run) for run in runs]), np.hstack(runs)
    halves, members = split_runs(pairs, 5, 0, 1), np.tile(np.arange(5), 6)
    between, near = score_halves(pairs, pairs.adder(members, 5), np.ones(5, int), halves, 5)
    for split, labels in enumerate(halves):
        sides = np.maximum(labels, 0).reshape(6, 5).max(axis=1) >= 5
        assert sides.sum() == 3
        clusters = pooled @ np.eye(11)[labels][:, :10]
        for topic, reported in enumerate((pooled @ np.eye(5)[members]).T):
            r = np.array([np.corrcoef(reported, cluster)[0, 1] for cluster in clusters.T])
            first, second = r[:5].argmax(), 5 + r[5:].argmax()
            assert between[split, topic] == pytest.approx(np.corrcoef(clusters.T)[first, second], abs=1e-4)
            assert near[split, topic] == pytest.approx(min(r[first], r[second]), abs=1e-4)
    assert between[:, :4].min() > 0.95 > 0.3 > np.minimum(between, near)[:, 4].max()


def continuity_of(truth, assignments):
    rows = np.arange(truth.tokens.n_documents)
    corpus = Corpus(None, rows, rows, Tokens(**vars(truth.tokens)), truth.vocabulary)
    run = Run(Distributions.from_matrix(truth.doc_topic), assignments=assignments.astype(np.uint16))
    with open_workers(Options(jobs=1)) as workers:
        case = Case(
            SimpleNamespace(corpus=corpus, time=truth.time()), Ensemble(run, (run,), None, True), Options(), workers
        )
        return continuity.check.run(case).topics["continuity"]


@pytest.mark.parametrize(("swapped", "most"), [(0, 1.05), (0.5, 0.9), (1, 0.1)])
def test_continuity_falls_as_late_passages_are_swapped_between_two_subjects(swapped, most):
    truth = dated_corpus(swing=0)
    chosen = np.repeat((truth.years >= 1920) & (RNG.random(800) < swapped), truth.tokens.lengths)
    values = continuity_of(truth, np.where(chosen & (truth.assignments < 2), 1 - truth.assignments, truth.assignments))
    assert values[:2].max() < most
    assert values[2 if swapped else 0 :].min() > 0.95
