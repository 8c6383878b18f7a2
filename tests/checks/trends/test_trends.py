import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from topiccheck.checks.catalogue import TABLES
from topiccheck.checks.trends.periods import MAX_GROUPS
from topiccheck.models.distributions import Distributions

from support.seasons import ensemble_of, groups, trends_of, years


def flat_trends(*variables, topics=2):
    shares = np.random.default_rng(0).dirichlet(np.ones(topics), len(variables[0].codes))
    return trends_of(ensemble_of(shares), np.ones(len(shares)), variables)


def test_tables_hold_the_weighted_means_of_the_documents_that_have_a_value():
    random = np.random.default_rng(0)
    counts = random.poisson(3, (300, 3))
    shares, weights = (
        Distributions.from_counts(sparse.csr_array(counts), np.array([0.1, 0.5, 1])),
        counts.sum(axis=1) + 1.0,
    )
    time, party = years(random.integers(-1, 4, 300), np.arange(300) // 3), groups(random.integers(-1, 2, 300))
    found = trends_of(ensemble_of(shares), weights, [time, party])
    for table in ("trends", "group_trends", "movement", "periods"):
        assert list(getattr(found, table)) == TABLES[table].columns.split()
    assert (len(found.trends), len(found.group_trends), len(found.periods)) == (3 * 6, 3 * 4 * 2, 6)
    members = {label: v.codes == index for v in (time, party) for index, label in enumerate(v.labels)}
    for row in pd.concat([found.trends, found.group_trends]).itertuples():
        inside = members[row.period] & members.get(row.group, True)
        assert row.share == pytest.approx(np.average(shares.dense()[inside, row.topic], weights=weights[inside]))
        assert row.documents == inside.sum()
        assert row.units == len(set((time if row.variable == "year" else party).unit[inside]))
    assert found.periods["documents"].tolist() == [inside.sum() for inside in members.values()]


def test_runs_are_read_through_their_matches_whatever_their_number_of_topics():
    shares = np.random.default_rng(1).dirichlet(np.ones(3), 60)
    fewer = np.column_stack([shares[:, 1] + shares[:, 2], shares[:, 0]])
    ensemble = ensemble_of(shares, fewer, matches=[[0, 1, 2], [1, 0, -1]])
    found = trends_of(ensemble, np.ones(60), [years(np.arange(60) // 20)])
    first, second = found.arrays["run_trends/year"]
    assert first.dtype == np.float32
    np.testing.assert_allclose(second, [first[0], first[1] + first[2], [np.nan] * 3], rtol=1e-6)
    assert found.movement["shape_agreement"][0] == pytest.approx(1)
    assert np.isnan(found.movement["shape_agreement"][2])
    width = (found.trends["high"] - found.trends["low"]).groupby(found.trends["topic"]).mean()
    assert width[1] > 2 * max(width[0], width[2])


def test_a_few_groups_keep_their_trends_even_if_they_take_turns():
    found = flat_trends(years(np.arange(80) // 10), groups(np.arange(80) // 20 % 2))
    assert found.group_trends.query("group == 'g1' and topic == 0")["period"].tolist() == [
        "1902",
        "1903",
        "1906",
        "1907",
    ]
    assert not found.notes


def test_many_groups_nested_in_time_get_a_note_and_no_trends():
    found = flat_trends(years(np.arange(400) // 20), groups(np.arange(400) // 10, "volume"))
    assert found.group_trends.empty
    assert [note.kind for note in found.notes] == ["omitted"]
    assert '"volume"' in found.notes[0].text


def test_only_the_largest_of_many_groups_get_trends():
    group = np.arange(30).repeat(np.arange(10, 40))
    found = flat_trends(years(np.arange(len(group)) % 5), groups(group))
    assert set(found.group_trends["group"]) == {f"g{index}" for index in range(30 - MAX_GROUPS, 30)}
    assert "20 of the 30 groups" in found.notes[0].text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("documents", [1, 50])
def test_one_topic_has_a_share_of_one(documents):
    found = flat_trends(years(np.arange(documents) // 10), groups([0] * documents), topics=1)
    assert found.trends["share"].tolist() == pytest.approx([1] * len(found.trends))
    assert not found.movement["moves"].any()


def test_no_variables_give_empty_tables():
    assert trends_of(ensemble_of(np.eye(2)), np.ones(2), []).trends.empty
