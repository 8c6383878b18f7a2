import itertools

import numpy as np
import pytest
from scipy import stats

from topiccheck.kernels.replicate import _alias_table, replicate

from support.information import cross, follows, plain_mi, plain_q


def seeds(n):
    return np.random.default_rng(0).bit_generator.random_raw(n)


@pytest.mark.parametrize("totals", [[7], [5, 5, 5], [10**9 - 2, 1, 1], 1 + 10_000 // np.arange(1, 500)])
def test_the_alias_table_gives_each_word_its_share(totals):
    totals = np.array(totals, np.int64)
    word, alias, threshold = _alias_table(totals).T
    own = threshold / 2**32
    shares = (np.bincount(word, own) + np.bincount(alias, 1 - own, len(totals))) / len(totals)
    np.testing.assert_allclose(shares, totals / totals.sum(), rtol=0, atol=2**-31)


def test_replications_follow_the_enumerated_distribution():
    totals, sizes = np.array([3, 2, 1]), np.array([1, 2, 3])
    outcomes = np.array(list(itertools.product(range(3), repeat=6)))
    tables = [cross(words, np.repeat(np.arange(3), sizes)) for words in outcomes]
    probabilities = (totals / 6)[outcomes].prod(axis=1)
    for draws, statistic in zip(replicate(totals, sizes, seeds(40_000)), (plain_mi, plain_q), strict=True):
        assert follows(draws, [statistic(table) for table in tables], probabilities) > 0.001


@pytest.mark.parametrize(
    ("totals", "sizes"),
    [(1 + 300 // np.arange(1, 200), np.arange(1, 60)), (np.array([15_000, 900, 99, 1]), np.array([9000, 6999, 1]))],
    ids=["sparse", "large counts"],
)
def test_replications_have_the_distribution_of_a_plain_version(totals, sizes):
    rng = np.random.default_rng(1)
    tables = [rng.multinomial(sizes, totals / totals.sum()).T for _ in range(600)]
    for draws, statistic in zip(replicate(totals, sizes, seeds(600)), (plain_mi, plain_q), strict=True):
        assert stats.ks_2samp(draws, [statistic(table) for table in tables]).pvalue > 0.001


def test_a_replication_depends_on_its_own_seed_alone():
    totals, sizes = np.array([30, 20, 10]), np.array([25, 35])
    np.testing.assert_array_equal(replicate(totals, sizes, seeds(9))[:, 4:], replicate(totals, sizes, seeds(9)[4:]))
