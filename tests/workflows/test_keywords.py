from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.corpus.keywords import read_keywords
from topiccheck.models import lda
from topiccheck.models.family import State
from topiccheck.options import Options
from topiccheck.workflows.fitting import fitter as workflow

from support.generated import dated_corpus
from support.lda import settings

TRUTH = dated_corpus(topics=6, documents=500)
QUICK = {"runs": 8, "iterations": 100, "jobs": 1}


def words(subject, *ranks):
    return [TRUTH.vocabulary[60 * subject + rank] for rank in ranks]


@pytest.fixture(scope="module")
def result():
    keywords = {
        "third": [word.upper() for word in words(3, 0, 1, 2, 3)] + ["nowhere"],
        "first": words(1, 0, 1, 2),
        "unrelated": [words(subject, 9)[0] for subject in (0, 1, 2, 3, 5)],
        "lonely": words(4, 0),
    }
    return tc.audit(TRUTH.frame(), keywords=keywords, topics=6, **QUICK)


def test_keyword_topics_come_first_under_their_names_and_find_their_subjects(result):
    topics, shares = result.topics, result.documents.filter(regex=r"^topic_\d")
    assert topics["name"].tolist() == ["third", "first", "unrelated", "lonely", "", ""]
    for topic, subject in (0, 3), (1, 1):
        assert np.corrcoef(shares[f"topic_{topic}"], TRUTH.doc_topic[:, subject])[0, 1] > 0.95
        assert topics["verdict"][topic] == "sound"


def test_unrelated_words_and_a_shared_start_make_no_sound_topic(result):
    topics = result.topics
    assert "sound" not in set(topics["verdict"][2:4])
    assert "wandered" in topics["reason"][2]
    assert "one keyword" in topics["reason"][3]


def test_keywords_are_reported_and_kept_with_the_result(result, tmp_path):
    result.save(tmp_path)
    assert pd.read_csv(tmp_path / "keywords.csv").set_index("keyword")["status"]["nowhere"] == "absent"
    assert any("nowhere (third)" in note["text"] for note in result.summary["notes"])
    again = tc.load(tmp_path).ask(names={1: "Mine"}).topics
    assert again["name"][:2].tolist() == ["third", "Mine"]
    pd.testing.assert_series_equal(again["reproducibility"], result.topics["reproducibility"])


def test_each_run_starts_from_its_own_part_of_the_keywords():
    homes = [lda._keyword_homes([range(5), range(5, 7)], 9, np.random.default_rng(run)) for run in range(20)]
    assert len({tuple(home) for home in homes}) > 5
    assert all(0 < (home[:5] == 0).sum() < 5 and (home[5:7] == 1).sum() == 1 and home[7:].max() < 0 for home in homes)


@pytest.mark.parametrize(
    "source",
    [
        {"health": ["nhs", "waiting lists"], "crime": "police, prison"},
        "# mine\nhealth: nhs, waiting lists\n\ncrime : police; prison,\n",
        "Topic,Keyword\nhealth,nhs\nHealth.,waiting lists\ncrime,police\n,prison\n",
        'topic;keywords\nhealth;"nhs, waiting lists"\ncrime;police, prison\n',
        "health,crime\nnhs,police\nwaiting lists,prison\n",
        pd.DataFrame({"topic": ["health", "crime"], "words": ["nhs, waiting lists", "police, prison"]}),
        '{"health": ["nhs", "waiting lists"], "crime": ["police", "prison"]}',
    ],
)
def test_keywords_as_people_write_them(source, tmp_path):
    if isinstance(source, str):
        text, source = source, tmp_path / ("words.json" if source[0] == "{" else "words.csv")
        source.write_text(text, "utf-8-sig")
    assert read_keywords(source, Options()) == ["health: nhs, waiting lists", "crime: police, prison"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"keywords": {"a": ["nowhere"]}}, "None of the keywords of a"),
        ({"keywords": {"a": []}}, "no keywords for a"),
        ({"keywords": ["a: b", "c d"]}, 'the line "c d"'),
        ({"keywords": {"a": words(0, 0), "b": words(1, 0)}, "topics": 1}, "counts the 2 keyword topics"),
        ({"keywords": {"a": words(0, 0)}, "model": "gap"}, "lda only"),
    ],
)
def test_a_mistake_is_refused_before_any_fitting(given, message, monkeypatch):
    monkeypatch.setattr(workflow, "fit_ensemble", None)
    with pytest.raises(tc.InputError, match=message):
        tc.audit(TRUTH.frame(), **given)


def test_a_pause_changes_nothing_in_a_run_from_keywords():
    chosen = replace(settings(runs=4, topics=6, iterations=60), start=((0, 1, 2), (60, 61)))
    whole = lda.advance(TRUTH.tokens, chosen, [State(run) for run in range(4)], lambda sweep: False)
    states = [State(2)]
    while isinstance(states[0], State):
        states = lda.advance(TRUTH.tokens, chosen, states, lambda sweep: True)
    np.testing.assert_array_equal(states[0].doc_topic.dense(), whole[2].doc_topic.dense())
