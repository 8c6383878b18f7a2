import dataclasses

import numpy as np
import pytest

from topiccheck.checks.trends.periods import shape_agreement
from topiccheck.checks.trends.trace import mutual_information

from support.seasons import curves_of, draw_units, ensemble_of, sampled, sizes_of, waves, years


def movement(shares, weights, variable):
    return curves_of(ensemble_of(shares), weights, variable).topics


def test_mi_equals_its_plain_version():
    random = np.random.default_rng(0)
    counts = random.poisson(2, (7, 4)).astype(float)
    counts[2] = 0
    tokens = counts.sum(axis=1)
    for topic, mi in enumerate(mutual_information(counts / np.maximum(tokens, 1)[:, None], tokens)):
        joint = np.column_stack([counts[:, topic], counts.sum(axis=1) - counts[:, topic]]) / counts.sum()
        independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
        assert mi == pytest.approx(np.sum(joint[joint > 0] * np.log(joint[joint > 0] / independent[joint > 0])))


@pytest.mark.parametrize(("concentration", "units", "parts"), [(1, 100, 1), (3, 30, 4), (30, 10, 1), (100, 5, 4)])
def test_moving_topics_are_found_and_flat_ones_left_alone(concentration, units, parts):
    random = np.random.default_rng(3)
    samples = (draw_units(waves(12, 20, 1.5, random), units, concentration, random, 0.6, parts) for _ in range(20))
    moves = np.array([movement(*sample)["moves"] for sample in samples])
    assert moves[:, :10].mean() >= 0.7
    assert moves[:, 10:].mean() <= 0.08


def test_one_moving_topic_passes_among_five_hundred():
    random = np.random.default_rng(4)
    time = years(np.arange(10).repeat(30))
    shares = random.gamma(2, 1, (300, 500))
    shares[:, 7] *= np.exp(time.codes / 5 - 1)
    table = movement(shares / shares.sum(axis=1, keepdims=True), np.ones(300), time)
    assert table.loc[table["moves"], "topic"].tolist() == [7]


def test_a_flat_topic_does_not_move_because_one_run_merged_it_with_a_moving_one():
    random = np.random.default_rng(8)
    shares, weights, time = draw_units(waves(12, 4, 1.5, random), 100, 20, random)
    merged = np.column_stack([0 * weights, shares[:, 1:3], shares[:, 0] + shares[:, 3]])
    runs = ensemble_of(shares, shares, shares, merged)
    mean = ensemble_of((3 * shares + merged) / 4)
    for ensemble, moves in ((mean, True), (dataclasses.replace(runs, reported=mean.reported), False)):
        assert curves_of(ensemble, weights, time).topics["moves"][[0, 3]].tolist() == [True, moves]


def test_a_trend_is_found_with_one_unit_a_period():
    random = np.random.default_rng(5)
    assert movement(*draw_units(waves(100, 4, 1.5, random), 1, 50, random))["moves"][:2].all()


@pytest.mark.parametrize("variable", [years([0] * 40), years([0] * 4 + [1] * 4)])
def test_one_period_or_few_units_are_untestable(variable):
    shares = np.random.default_rng(6).dirichlet([1, 1], len(variable.codes))
    table = movement(shares, np.ones(len(shares)), variable)
    assert table[["curve_p", "curve_fdr"]].isna().all(axis=None)
    assert not table["moves"].any()


def test_a_constant_topic_is_flat_and_an_unused_one_untestable():
    table = movement(np.tile([0.3, 0.7, 0], (60, 1)), np.arange(1.0, 61), years(np.arange(60) // 10))
    np.testing.assert_array_equal(table["curve_p"], [1, 1, np.nan])


def test_shape_agreement_is_the_mean_correlation_of_the_runs_that_have_the_topic():
    random = np.random.default_rng(7)
    trends, tokens = random.random((4, 3, 9)), random.integers(1, 5, 9)
    trends[3, 1] = trends[1:, 2] = np.nan
    r = [np.corrcoef(trends[:runs, topic].repeat(tokens, axis=1)) for topic, runs in enumerate([4, 3])]
    every_pair = [matrix[np.triu_indices_from(matrix, 1)].mean() for matrix in r]
    with_first = [matrix[0, 1:].mean() for matrix in r]
    np.testing.assert_allclose(shape_agreement(trends, tokens, anchored=False), [*every_pair, np.nan])
    np.testing.assert_allclose(shape_agreement(trends, tokens, anchored=True), [*with_first, np.nan])


@pytest.mark.parametrize("concentration", [2, 10])
def test_flat_topics_do_not_move_where_some_periods_have_a_few_long_units(concentration):
    random = np.random.default_rng(9)
    period, lengths = np.arange(12).repeat([6] * 6 + [100] * 6), np.repeat([2000.0, 30.0], [36, 600])
    samples = (sampled(np.tile(sizes_of(20, random), (636, 1)), lengths, concentration, random) for _ in range(30))
    p_values = np.array([movement(shares, lengths, years(period))["curve_p"] for shares in samples])
    assert 0.005 <= (p_values <= 0.05).mean() <= 0.06
