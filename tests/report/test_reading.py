"""The passages that the offline page holds."""

import numpy as np
import pytest

from topiccheck.checks.find_passages import read_passages
from topiccheck.report.page import passages as reading
from topiccheck.report.page.audit import Page

from support.findings import made_up_study


def gathered(study):
    page = Page(study)
    found = reading.gather_reading(study, page.sources, page.overview.measures)
    return found.index, [passage for block in found.blocks for passage in block]


def test_each_period_has_its_most_typical_passage_and_a_theme_has_its_topics_sum():
    study = made_up_study(each=30)
    (index, passages), shares = gathered(study), study.ensemble.reported.doc_topic.dense()
    assert index["complete"]
    assert [passage["text"] for passage in passages] == study.corpus.passages(range(360))
    for measure, column in [(2, shares[:, 2]), (6, shares[:, :2].sum(axis=1))]:
        held = np.zeros(len(column))
        held[index["measures"][measure]["places"]] = np.array(index["measures"][measure]["percents"]) / 100
        np.testing.assert_allclose(held[held > 0], column[held > 0], atol=0.005)
        np.testing.assert_allclose(held.reshape(12, -1).max(axis=1), column.reshape(12, -1).max(axis=1), atol=0.005)


@pytest.mark.parametrize("budget", [30_000, 9_000_000])
def test_ordinary_passages_are_the_first_that_the_command_draws_and_in_its_order(monkeypatch, budget):
    monkeypatch.setattr(reading, "BUDGET", {1: budget})
    study = made_up_study(each=30)
    index, passages = gathered(study)
    assert index["complete"] == (budget > 30_000)
    for topic in (0, 4):
        drawn = [passages[place] for place in index["measures"][topic]["lists"]["all"]]
        assert len(drawn) >= 5
        expected = read_passages(study, topic, None, None, len(drawn), True)
        assert [passage["id"] for passage in drawn] == expected["id"].tolist()
        assert not expected["share"].is_monotonic_decreasing
        drawn = [passages[place] for place in index["measures"][topic]["lists"]["by party"]]
        whigs = [passage["id"] for passage in drawn if passage["groups"] == ["Whig"]]
        assert whigs == read_passages(study, topic, None, "Whig", len(whigs), True)["id"].tolist()


def test_a_small_budget_goes_first_to_every_topic_and_cuts_no_passage(monkeypatch):
    monkeypatch.setattr(reading, "BUDGET", {1: 9000})
    index, passages = gathered(made_up_study())
    assert 8000 < sum(len(passage["text"].encode()) for passage in passages) <= 9000
    assert all(passage["text"].endswith(passage["id"]) for passage in passages)
    assert all(own["places"] and own["lists"]["all"] for own in index["measures"])
