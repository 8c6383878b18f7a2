import numpy as np

from topiccheck.questions.variables import read_variables
from topiccheck.report.page import passages as reading
from topiccheck.report.page.passage_priority import wishes
from topiccheck.report.subjects import subjects

from support.findings import made_up_study


def gathered(study):
    return reading.gather_reading(study, read_variables(study.corpus, study.options)[0], subjects(study.findings))


def test_ordinary_passages_are_drawn_by_the_topics_tokens_in_them():
    shares, weights = np.array([0.8, 0.1, 0.1]), np.array([10.0, 20, 100])
    draws = [
        wishes(np.arange(3), shares, weights, None, [], np.full(3, -1), np.random.default_rng(seed))
        for seed in range(400)
    ]
    first = [draw.loc[draw["kind"] == "ordinary", "document"].iloc[0] for draw in draws]
    np.testing.assert_allclose(np.bincount(first) / 400, [0.4, 0.1, 0.5], atol=0.07)


def test_each_period_has_its_most_typical_passage_and_a_theme_has_its_topics_sum():
    study = made_up_study(each=30)
    found, shares = gathered(study), study.ensemble.reported.doc_topic.dense()
    ids = [int(passage["id"].removeprefix("speech-")) for block in found.blocks for passage in block]
    for subject, column in [(2, shares[:, 2]), (6, shares[:, :2].sum(axis=1))]:
        held = np.zeros(len(column))
        for mention in found.mentions[subject]:
            held[ids[mention["passage"]]] = mention["share"]
        np.testing.assert_allclose(held[held > 0], column[held > 0], atol=1e-3)
        np.testing.assert_allclose(held.reshape(12, -1).max(axis=1), column.reshape(12, -1).max(axis=1), atol=1e-3)


def test_a_small_budget_goes_first_to_every_topic_and_cuts_no_passage(monkeypatch):
    monkeypatch.setattr(reading, "BUDGET", {1: 9000})
    found = gathered(made_up_study())
    passages = [passage for block in found.blocks for passage in block]
    assert 8000 < sum(len(passage["text"].encode()) for passage in passages) <= 9000
    assert all(passage["text"].endswith(passage["id"]) for passage in passages)
    for mentions in found.mentions:
        assert {"typical all", "ordinary all"} <= {why for mention in mentions for why in mention["why"]}
