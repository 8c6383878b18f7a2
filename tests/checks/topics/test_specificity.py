import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.checks.topics.specificity import describe_specificity
from topiccheck.models import distributions
from topiccheck.models.distributions import Distributions
from topiccheck.report.prose.overview import build_overview


def described(topic_word, share, vocabulary=None):
    topic_word = np.array(topic_word, float)
    vocabulary = vocabulary or [f"w{number}" for number in range(topic_word.shape[1])]
    rows = Distributions.from_matrix(topic_word / topic_word.sum(axis=1, keepdims=True))
    return describe_specificity(rows, np.array(share, float), vocabulary)


def test_specificity_and_titles_follow_their_plain_formulas(monkeypatch):
    monkeypatch.setattr(distributions, "BLOCK_CELLS", 70)  # two topics at a time
    random = np.random.default_rng(0)
    topic_word, share = random.dirichlet([0.3] * 30, 5), random.dirichlet([2] * 5)
    overall = share @ topic_word
    given_word = share[:, None] * topic_word / overall
    information = (given_word * np.log(given_word / share[:, None])).sum(axis=0)
    found = described(topic_word, 0.8 * share)  # a fifth of the text is in no topic
    np.testing.assert_allclose(found["specificity"], topic_word @ information)
    best = np.argsort(-topic_word * np.log(topic_word / overall) * information)[:, :3]
    assert found["title"].tolist() == [" ".join(f"w{word}" for word in row) for row in best]


def test_a_title_has_no_common_word_and_no_two_forms_of_one():
    vocabulary = ["government", "school", "schools", "teacher", "exam results", "tax", "taxi rank", "vat"]
    found = described([[9, 6, 5, 4, 3, 0, 0, 0], [9, 0, 0, 0, 0, 6, 5, 4]], [0.5, 0.5], vocabulary)
    assert found["title"].tolist() == ["school teacher exam_results", "tax taxi_rank vat"]


def test_one_topic_has_its_commonest_words_for_a_title():
    found = described([[1, 4, 3, 2]], [1])
    assert (found["title"][0], found["specificity"][0]) == ("w1 w2 w3", pytest.approx(0, abs=1e-12))


def test_a_large_subject_with_words_of_its_own_is_not_general():
    assert not described(np.eye(4), [0.7, 0.1, 0.1, 0.1])["general"].any()


def test_rhetoric_comes_after_the_subjects_although_it_is_the_largest_topic():
    random, letters = np.random.default_rng(0), "bcdfg"
    subjects = [[f"{name}{a}{b}" for a in letters for b in letters] for name in ("navy", "corn", "bank", "mine")]
    common = [f"talk{a}{b}" for a in letters for b in letters]
    texts = [" ".join([*random.choice(subjects[n % 4], 16), *random.choice(common, 24)]) for n in range(240)]
    texts += [" ".join(random.choice(common, 40)) for _ in range(110)]
    shares = np.zeros((350, 5))
    shares[np.arange(240), 1 + np.arange(240) % 4], shares[240:, 0] = 1, 1
    result = tc.check([shares, shares], corpus=pd.DataFrame({"text": texts}), jobs=1)
    assert result.topics["share"].idxmax() == 0
    assert result.topics["general"].tolist() == [True, False, False, False, False]
    assert [title[:4] for title in result.topics["title"]] == ["talk", "navy", "corn", "bank", "mine"]
    overview = build_overview(result._study.findings)
    assert sorted(row["topic"] for row in overview.unread) == [1, 2, 3, 4]
    assert [row["topic"] for row in overview.general] == [0]
    assert build_overview(result.ask(names={0: "Talk"})._study.findings).general == []
