"""Corrected figures against a peer, and their intervals against a population whose every code is known."""

import numpy as np
import pytest

from topiccheck.checks.subjects.correction import Estimate, Evidence

from support.resources import package

SIZE = 3000
MEAN = np.full(SIZE, 1 / SIZE)


def evidence_of(predicted, chances, sample, truth):
    return Evidence(predicted, np.broadcast_to(np.reshape(chances, (-1, 1)), predicted.shape), sample, truth[sample])


def population(random):
    """A common and a rare subject, with a learner that knows something, and one that is confidently wrong."""
    truth = (random.random((SIZE, 2)) < [0.3, 0.015]).astype(float)
    fair = np.clip(0.6 * truth * (random.random(truth.shape) < 0.7) + 0.1 * random.random(truth.shape), 0, 1)
    return truth, {"fair": fair, "useless": random.permutation(fair) + 0.2}


def test_a_corrected_mean_is_that_of_ppi_python_on_a_simple_random_sample():
    ppi, random = package("ppi_py"), np.random.default_rng(1)
    truth, learners = population(random)
    sample, predicted = random.permutation(SIZE)[:300], learners["fair"]
    ours = Estimate.of(evidence_of(predicted, 0.1, sample, truth), MEAN)
    theirs = ppi.ppi_mean_pointestimate(truth[sample], predicted[sample], predicted, lam=1)
    np.testing.assert_allclose(ours.value, theirs, rtol=1e-12)
    low, high = ppi.ppi_mean_ci(truth[sample, 0], predicted[sample, 0], predicted[:, 0], alpha=0.05, lam=1)
    assert np.ptp(ours.interval()[:, 0]) == pytest.approx((high - low).item(), rel=0.2)


@pytest.mark.parametrize("learner", ["fair", "useless"])
def test_intervals_hold_the_full_coding_with_unequal_chances_and_for_a_rare_subject(learner):
    random = np.random.default_rng(2)
    truth, learners = population(random)
    weights, side = random.integers(20, 200, SIZE).astype(float), random.random(SIZE) < 0.4
    chances = weights * (0.2 + learners["fair"][:, 0])  # aimed at the first subject
    chances *= 400 / chances.sum()
    factors = weights * np.where(side, 1 / weights[side].sum(), -1 / weights[~side].sum())
    true, held, errors = np.array([weights @ truth / weights.sum(), factors @ truth]), [], []
    for _ in range(400):
        sample = np.flatnonzero(random.random(SIZE) < chances)
        evidence = evidence_of(learners[learner], chances, sample, truth)
        both = [Estimate.of(evidence, one) for one in (weights / weights.sum(), factors)]
        value, (low, high) = np.array([one.value for one in both]), np.stack([one.interval() for one in both], axis=1)
        held.append((low <= true) & (true <= high))
        assert ((both[1].p_value() <= 0.05) == ((low[1] > 0) | (high[1] < 0))).all()
        errors.append(value - true)
    assert np.mean(held, axis=0).min() >= 0.92
    assert np.mean(held, axis=0)[:, 0].max() <= 0.985
    assert (np.abs(np.mean(errors, axis=0)) < 0.2 * np.std(errors, axis=0)).all()


def test_coding_everything_leaves_no_doubt_and_a_group_without_codes_gets_no_figure():
    truth, learners = population(np.random.default_rng(3))
    whole = Estimate.of(evidence_of(learners["useless"], 1.0, np.arange(SIZE), truth), MEAN)
    np.testing.assert_allclose(whole.interval(), [truth.mean(axis=0)] * 2)
    evidence = evidence_of(learners["fair"], 0.1, np.arange(300), truth)
    assert np.isnan(Estimate.of(evidence, np.where(np.arange(SIZE) < 298, 1 / 298, -1 / (SIZE - 298))).value).all()
