import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from topiccheck.checks.catalogue import TABLES
from topiccheck.checks.run import run_checks
from topiccheck.checks.trends.curves import MAX_GROUPS
from topiccheck.checks.trends.trace import run_shares
from topiccheck.models.distributions import Distributions

from support.notes import note
from support.seasons import case_of, curves_of, ensemble_of, groups, years


def flat_curves(*variables, topics=2):
    shares = np.random.default_rng(0).dirichlet(np.ones(topics), len(variables[0].codes))
    return curves_of(ensemble_of(shares), np.ones(len(shares)), *variables)


def test_tables_hold_the_weighted_means_of_the_documents_that_have_a_value():
    random = np.random.default_rng(0)
    counts = random.poisson(3, (300, 3))
    shares, weights = (
        Distributions.from_counts(sparse.csr_array(counts), np.array([0.1, 0.5, 1])),
        counts.sum(axis=1) + 1.0,
    )
    time, party = years(random.integers(-1, 4, 300), np.arange(300) // 3), groups(random.integers(-1, 2, 300))
    found = curves_of(ensemble_of(shares), weights, time, party)
    for table in ("curves", "group_curves"):
        assert list(getattr(found, table)) == TABLES[table].columns.split()
    assert (len(found.curves), len(found.group_curves)) == (3 * 4, 3 * 4 * 2)
    members = {label: v.codes == index for v in (time, party) for index, label in enumerate(v.labels)}
    for row in pd.concat([found.curves, found.group_curves]).itertuples():
        inside = members[row.period] & members.get(row.group, True)
        assert row.share == pytest.approx(np.average(shares.dense()[inside, row.topic], weights=weights[inside]))
        assert row.documents == inside.sum()
        assert row.units == len(set(time.unit[inside]))


def test_runs_are_read_through_their_matches_whatever_their_number_of_topics():
    shares = np.random.default_rng(1).dirichlet(np.ones(3), 60)
    fewer = np.column_stack([shares[:, 1] + shares[:, 2], shares[:, 0]])
    ensemble, time = ensemble_of(shares, fewer, matches=[[0, 1, 2], [1, 0, -1]]), years(np.arange(60) // 20)
    first, second = run_shares(ensemble, np.ones(60), time)
    np.testing.assert_allclose(second, [first[0], first[1] + first[2], [np.nan] * 3], rtol=1e-6)
    found = curves_of(ensemble, np.ones(60), time)
    width = (found.curves["high"] - found.curves["low"]).groupby(found.curves["topic"]).mean()
    assert width[1] > 2 * max(width[0], width[2])
    singles, smooth = found.arrays["run_curves"], found.curves["smooth"].to_numpy().reshape(3, 3)
    np.testing.assert_allclose(singles[:, 0], smooth, atol=1e-6)
    np.testing.assert_allclose(singles[:, 1], [smooth[0], smooth[1] + smooth[2], [np.nan] * 3], atol=0.02)


def test_a_group_of_one_unit_is_named_and_makes_no_topic_differ():
    shares = np.vstack([np.random.default_rng(10).dirichlet([20, 20], 20).repeat(2, axis=0), [1, 0]])
    case = case_of({"party": ["a", "b"] * 20 + ["lone"]}, shares, np.ones(41), by="party")
    found = run_checks(case, ["trends.periods", "trends.effects"])
    assert found.joint_tests["fdr"].gt(0.05).tolist() == [True, True]
    assert "lone" in note(found, "small-groups")
    assert found.periods["documents"].tolist() == [20, 20, 1]


def test_a_few_groups_keep_their_curves_even_if_they_take_turns():
    found = flat_curves(years(np.arange(80) // 10), groups(np.arange(80) // 20 % 2))
    assert found.group_curves.query("group == 'g1' and topic == 0")["period"].tolist() == [
        "1902",
        "1903",
        "1906",
        "1907",
    ]
    assert not found.notes


def test_many_groups_nested_in_time_get_a_note_and_no_curves():
    found = flat_curves(years(np.arange(400) // 20), groups(np.arange(400) // 10, "volume"))
    assert found.group_curves.empty
    assert '"volume"' in note(found, "groups-without-curves")


def test_only_the_largest_of_many_groups_get_curves():
    group = np.arange(30).repeat(np.arange(10, 40))
    found = flat_curves(years(np.arange(len(group)) % 5), groups(group))
    assert set(found.group_curves["group"]) == {f"g{index}" for index in range(30 - MAX_GROUPS, 30)}
    assert "20 of the 30" in note(found, "groups-without-curves")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("documents", [1, 50])
def test_one_topic_has_a_share_of_one(documents):
    found = flat_curves(years(np.arange(documents) // 10), groups([0] * documents), topics=1)
    assert found.curves["share"].tolist() == pytest.approx([1] * len(found.curves))
    assert not found.topics["moves"].any()
