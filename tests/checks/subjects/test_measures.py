"""The statistics of validation, against peers, plain formulas and known truths."""

import krippendorff
import numpy as np
import pytest
from scipy import stats

from topiccheck.checks.subjects.agreement import compare_coders
from topiccheck.checks.subjects.differential import same_errors
from topiccheck.checks.subjects.reading import correlation, proportion
from topiccheck.judgements.coding import Coding

from support.studies import random_study

SUBJECTS = ["corn", "navy", "trade"]


def coders(lists, unasked=(), unnamed=()):
    """lists[coder][passage] holds its subjects, or None where that coder left it out.

    The first coder was not asked about trade in the `unasked` passages.
    """
    corpus = random_study(n_rows=90).corpus
    ids = corpus.table["id"].to_numpy()[corpus.rows[corpus.weights > 0]]
    pairs = (zip(ids, own, strict=False) for own in lists)
    codes = {str(at): {one: given for one, given in own if given is not None} for at, own in enumerate(pairs)}
    return compare_coders(
        Coding(codes=codes, files=dict.fromkeys(unnamed, ""), unasked={"0": {ids[at]: ["trade"] for at in unasked}}),
        corpus,
        SUBJECTS,
    )


def test_alpha_is_that_of_the_krippendorff_package_with_three_coders_and_gaps():
    random = np.random.default_rng(0)
    values = np.where(random.random((3, 40)) < 0.7, random.integers(4, size=40), random.integers(4, size=(3, 40)))
    values = np.where(random.random(values.shape) < 0.25, np.nan, values)
    found = coders([[None if np.isnan(one) else SUBJECTS[int(one) : int(one) + 1] for one in own] for own in values])
    ticks = (np.where(np.isnan(values), np.nan, values == subject) for subject in range(3))
    np.testing.assert_allclose(found.alphas, [krippendorff.alpha(one, level_of_measurement="nominal") for one in ticks])
    assert found.differences["id"].nunique() == sum(len(set(own[~np.isnan(own)])) > 1 for own in values.T)


def test_each_subject_has_its_own_alpha_however_many_a_passage_has():
    ticks = np.random.default_rng(1).random((2, 60, 3)) < 0.4
    ticks[1, :45], ticks[0, :20, 2] = ticks[0, :45], False
    found = coders([[np.array(SUBJECTS)[row].tolist() for row in own] for own in ticks], unasked=range(20))
    values = ticks.astype(float)
    values[0, :20, 2] = np.nan
    expected = [krippendorff.alpha(values[..., subject], level_of_measurement="nominal") for subject in range(3)]
    np.testing.assert_allclose(found.alphas, expected)
    assert found.asked.tolist() == [60, 60, 40]
    assert found.differences["id"].nunique() == (np.abs(values[0] - values[1]) == 1).any(axis=1).sum()


def test_a_coder_who_only_inherited_the_yeses_of_a_subject_gives_it_no_alpha():
    """Trade was added above corn. Only the second coder went back for it."""
    first, second = [["corn", "trade"], ["navy"], []] * 20, [["corn", "trade"], ["navy", "trade"], []] * 20
    first[2] = ["corn", "trade"]
    found = coders([first, second], unasked=[at for at, own in enumerate(first) if "trade" not in own])
    assert (found.asked.tolist(), np.isnan(found.alphas).tolist()) == ([60, 60, 0], [False, False, True])


def test_coders_who_share_one_of_two_subjects_differ_on_the_other():
    first = [["corn"], ["navy"], []] * 6
    partly = coders([first, [["corn", "trade"], *first[1:]]])
    assert partly.alphas[:2].tolist() == [1, 1]
    assert partly.differences[["subjects", "differ_on"]].to_numpy().tolist() == [
        ["corn", "trade"],
        ["corn; trade", "trade"],
    ]
    assert np.isnan(coders([first[:9], first[:9]]).alphas).all()


def test_an_unnamed_sheet_that_may_be_a_copy_gives_no_alpha():
    first = [["corn"], ["navy"], ["trade"], []] * 15
    copy, other = [[], *first[1:]], [[]] * 8 + first[8:]
    assert np.isnan(coders([first, copy], unnamed=["1"]).alphas).all()
    assert coders([first, copy]).alphas.min() > 0.9
    assert coders([first, other], unnamed=["1"]).alphas.min() > 0.8


def test_a_proportion_has_wilsons_interval():
    found = proportion(np.arange(20) < 17, np.full(20, 3.0))
    assert (found.value, found.low, found.high) == pytest.approx(
        (0.85, *stats.binomtest(17, 20).proportion_ci(method="wilson"))
    )


def topic_and_codes(random, count, found=0.7):
    coded = (random.random(count) < 0.05).astype(float)
    return coded * (random.random(count) < found) * random.beta(3, 3, count) + random.beta(0.15, 8, count), coded


def test_the_interval_of_a_correlation_holds_for_a_subject_in_few_passages():
    random = np.random.default_rng(1)
    true, weights = np.corrcoef(*topic_and_codes(random, 400_000))[0, 1], random.uniform(0.5, 2, 400)
    found = [correlation(*topic_and_codes(random, 400), weights) for _ in range(400)]
    assert 0.92 <= np.mean([one.low <= true <= one.high for one in found]) <= 0.99
    shares, coded = topic_and_codes(random, 400)
    covariance = np.cov(shares, coded, aweights=weights)
    assert correlation(shares, coded, weights).value == pytest.approx(
        covariance[0, 1] / np.sqrt(np.diag(covariance).prod())
    )


def test_errors_differ_only_where_a_topic_finds_less_of_its_subject_in_one_group():
    random, group = np.random.default_rng(2), np.arange(800) % 2

    def alarms(found, kept):
        p_values = []
        for _ in range(300):
            shares, coded = topic_and_codes(random, 800, found)
            own = (coded == 0) | (random.random(800) < kept)
            p_values.append(same_errors(shares[own], coded[own], np.ones(own.sum()), group[own])[0])
        return np.mean(np.array(p_values) < 0.05)

    assert 0.015 < alarms(0.7, np.where(group, 1, 0.4)) < 0.08  # the subject differs, and the topic follows it
    assert alarms(np.where(group, 0.95, 0.3), 1) > 0.8
