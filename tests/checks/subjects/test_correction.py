"""Corrected figures against a peer, and their intervals against a population whose every code is known."""

import numpy as np
import pytest

from topiccheck.checks.subjects.correction import Evidence, corrected_contrast, corrected_mean

from support.resources import package

SIZE = 3000


def population(random):
    """A common and a rare subject, with a learner that knows something, and one that is confidently wrong."""
    truth = (random.random((SIZE, 2)) < [0.3, 0.015]).astype(float)
    fair = np.clip(0.6 * truth * (random.random(truth.shape) < 0.7) + 0.1 * random.random(truth.shape), 0, 1)
    return truth, {"fair": fair, "useless": random.permutation(fair) + 0.2}


def test_a_corrected_mean_is_that_of_ppi_python_on_a_simple_random_sample():
    ppi, random = package("ppi_py"), np.random.default_rng(1)
    truth, learners = population(random)
    sample, predicted = random.permutation(SIZE)[:300], learners["fair"]
    ours = corrected_mean(Evidence(predicted, np.full(SIZE, 0.1), sample, truth[sample]), np.ones(SIZE))
    theirs = ppi.ppi_mean_pointestimate(truth[sample], predicted[sample], predicted, lam=1)
    np.testing.assert_allclose(ours.value, theirs, rtol=1e-12)
    low, high = ppi.ppi_mean_ci(truth[sample, 0], predicted[sample, 0], predicted[:, 0], alpha=0.05, lam=1)
    assert ours.below[0] + ours.above[0] == pytest.approx((high - low).item(), rel=0.2)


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
        evidence = Evidence(learners[learner], chances, sample, truth[sample])
        both = corrected_mean(evidence, weights), corrected_contrast(evidence, factors)
        value, below, above = (np.array([getattr(one, part) for one in both]) for part in ("value", "below", "above"))
        held.append((value - below <= true) & (true <= value + above))
        errors.append(value - true)
    assert np.mean(held, axis=0).min() >= 0.92
    assert np.mean(held, axis=0)[:, 0].max() <= 0.985
    assert (np.abs(np.mean(errors, axis=0)) < 0.2 * np.std(errors, axis=0)).all()


def test_coding_everything_leaves_no_doubt_and_a_group_without_codes_gets_no_figure():
    truth, learners = population(np.random.default_rng(3))
    whole = corrected_mean(Evidence(learners["useless"], np.ones(SIZE), np.arange(SIZE), truth), np.ones(SIZE))
    np.testing.assert_allclose(whole.value, truth.mean(axis=0))
    assert whole.below.max() == whole.above.max() == 0
    evidence = Evidence(learners["fair"], np.full(SIZE, 0.1), np.arange(300), truth[:300])
    assert np.isnan(corrected_contrast(evidence, np.where(np.arange(SIZE) < 298, 1.0, -1.0)).value).all()
