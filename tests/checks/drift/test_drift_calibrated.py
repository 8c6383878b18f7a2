import itertools

import numpy as np
import pytest
from scipy import stats

from topiccheck.checks.drift.calibrated import permute_units

from support.information import as_table, follows, plain_mi, plain_parts


def by_era(counts, eras):
    return counts @ np.eye(eras.max() + 1, dtype=int)[eras]


@pytest.mark.parametrize("eras", [[0, 0, 0, 1, 1, 1], [0, 0, 1, 2, 3, 4]], ids=["few eras", "many groups"])
def test_permutations_follow_the_enumerated_distribution(eras):
    counts = np.array([[5, 1, 0, 0, 2, 1], [0, 3, 3, 0, 0, 0], [1, 1, 1, 4, 0, 7], [0, 0, 0, 9, 0, 0]])
    eras = np.array(eras)
    parts = np.array([plain_parts(by_era(counts, np.array(order))) for order in itertools.permutations(eras)])
    found = permute_units(as_table(counts), eras, np.random.default_rng(0), 30_007)
    assert found.observed == pytest.approx(parts[0].sum())
    assert follows(found.reference, parts.sum(axis=1), np.full(720, 1 / 720)) > 0.001
    assert found.word_excess == pytest.approx(parts[0] - parts.mean(axis=0), abs=0.002)
    assert found.word_excess.sum() == pytest.approx(found.excess)
    assert found.p_value == pytest.approx(np.mean(parts.sum(axis=1) >= parts[0].sum() - 1e-12), abs=0.01)


def test_permutations_have_the_distribution_of_a_plain_stratified_version():
    rng = np.random.default_rng(0)
    sizes = rng.permutation(np.arange(5, 53))  # six strata of eight, with no ties
    counts = np.array([rng.multinomial(size, rng.dirichlet(np.full(30, 0.2))) for size in sizes]).T
    eras = np.digitize(sizes + rng.normal(0, 8, 48), [25, 37, 45])  # later units are larger
    strata = np.argsort(sizes).reshape(6, 8)
    plain = []
    for _ in range(1500):
        shuffled = eras.copy()
        shuffled[strata] = rng.permuted(eras[strata], axis=1)
        plain.append(plain_mi(by_era(counts, shuffled)))
    assert stats.ks_2samp(permute_units(as_table(counts), eras, rng, 1500).reference, plain).pvalue > 0.001


def test_false_alarms_keep_their_rate_far_into_the_tail():
    """Six copies of one document make a long, lumpy tail, which a curve fitted to 20 permutations would miss."""
    rng = np.random.default_rng(0)
    counts = np.column_stack([rng.multinomial(20, np.full(8, 1 / 8), 24), np.zeros(24, int)]).T
    counts[:, ::4] = 0
    counts[-1, ::4] = 20
    table, trials = as_table(counts), 5000
    p_values = [permute_units(table, rng.permutation(24) % 4, rng, 20, 20_000).p_value for _ in range(trials)]
    for level in (0.05, 0.01, 0.002, 0.0005):
        low, high = stats.binom.interval(0.999, trials, level)
        assert low <= np.less_equal(p_values, level).sum() <= high


def test_a_higher_limit_lowers_only_an_unsettled_p_value():
    eras = np.arange(40) % 2
    counts = np.array([3 + eras, 4 - eras])
    low, high = (permute_units(as_table(counts), eras, np.random.default_rng(0), 50, limit) for limit in (100, 5000))
    assert (low.p_value, high.p_value, high.settled) == (0.05, 0.001, False)
    assert low.excess == high.excess


@pytest.mark.parametrize("eras", [np.zeros(30, int), np.arange(30)], ids=["one era", "a group for each unit"])
def test_nothing_is_reported_where_permuting_changes_nothing(eras):
    rng = np.random.default_rng(0)
    assert permute_units(as_table(1 + rng.poisson(2, (5, 30))), eras, rng, 100) is None


def test_nothing_is_reported_where_size_decides_the_era():
    """Short notes and long speeches share no word, but only the one mixed stratum could show it."""
    long = np.arange(1100) >= 1003
    counts = np.array([~long * 20, long * 200]) * (1 + np.arange(1100) % 3)
    assert permute_units(as_table(counts), long.astype(int), np.random.default_rng(0), 100) is None
