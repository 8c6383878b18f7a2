from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import sparse

from topiccheck.checks.topics.fates import commonest_fate
from topiccheck.checks.topics.stability import check_stability
from topiccheck.ensemble.align import best_match
from topiccheck.ensemble.consensus import compare_runs
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run

RNG = np.random.default_rng(0)


def check(matrices, anchored=True):
    runs = [Run(m if isinstance(m, Distributions) else Distributions.from_matrix(np.array(m))) for m in matrices]
    pairs = compare_runs(runs)
    matches = np.stack(
        [np.arange(runs[0].n_topics), *(best_match(pairs.correlation(0, b)) for b in range(1, len(runs)))]
    )
    return check_stability(Ensemble(runs[0], tuple(runs), matches, anchored), pairs), matches


def test_the_worked_value():
    first = [[0.8, 0.1, 0.1], [0.1, 0.7, 0.2], [0.2, 0.2, 0.6], [0.5, 0.4, 0.1]]
    second = [[0.2, 0.1, 0.7], [0.6, 0.3, 0.1], [0.1, 0.8, 0.1], [0.3, 0.1, 0.6]]
    found, matches = check([first, second])
    assert matches[1].tolist() == [2, 0, 1]
    assert found.summary["stability"] == pytest.approx(0.961298, abs=1e-6)


def test_agrees_with_plain_numpy():
    runs = [RNG.dirichlet(np.ones(4), 50) for _ in range(4)]
    found, matches = check(runs, anchored=False)
    scores, own = [], []
    for a, b in combinations(range(4), 2):
        r = np.corrcoef(runs[a].T, runs[b].T)[:4, 4:]
        best = max(permutations(range(4)), key=lambda order: (runs[a] * runs[b][:, order]).sum())
        scores.append(r[range(4), best].mean())
        own.append(r[matches[a], matches[b]])
    assert found.summary["stability"] == pytest.approx(np.mean(scores), abs=1e-6)
    np.testing.assert_allclose(found.topics["stability"], np.mean(own, axis=0), atol=1e-6)


def test_fates():
    parts = RNG.dirichlet(np.full(9, 0.05), 3000)
    mine = np.column_stack([parts[:, 0], parts[:, 1] + parts[:, 2], parts[:, 3], parts[:, 4], parts[:, 5]])
    other = np.column_stack([parts[:, 0], parts[:, 1], parts[:, 2], parts[:, 3] + parts[:, 4], parts[:, 6:]])
    found = check([mine, other, other])[0]
    titles, stability = [f"topic {topic}" for topic in range(5)], found.topics["stability"]
    assert [commonest_fate(own, titles) for own in found.arrays["fates"][1:]] == [
        "splits in two",
        "merges with topic 3",
        "merges with topic 2",
        "vanishes",
    ]
    assert stability[0] >= 0.8 > stability[1] >= 0.6 > stability[4]


def test_only_the_given_model_s_pairs_count_and_no_match_scores_zero():
    mine = RNG.dirichlet(np.ones(3), 200)
    topics = check([mine, mine[:, :2], mine[:, :2]])[0].topics
    np.testing.assert_allclose(topics["stability"], [1, 1, 0], atol=1e-6)


def test_a_topic_without_tokens_is_not_stable():
    counts = np.column_stack([RNG.integers(1, 90, (100, 2)), np.zeros(100)])
    shares = Distributions.from_counts(sparse.csr_array(counts), np.full(3, 0.1))
    assert shares.dense()[:, 2].std() > 0
    np.testing.assert_allclose(check([shares, shares])[0].topics["stability"], [1, 1, 0], atol=1e-6)
