import numpy as np
import pandas as pd
import pytest

import topiccheck as tc

from support.generated import dated_corpus
from support.resources import corpus_path

TRUTH = dated_corpus(change=0.2, empty=3)
FRAME = TRUTH.frame().assign(party=lambda frame: np.where(frame.index % 2, "red", "blue"))
SETTINGS = {"topics": 5, "runs": 4, "iterations": 150}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    return tc.audit(FRAME, time="year", by="party", out=folder, **SETTINGS), folder


def test_only_the_drifting_topic_is_said_to_change_its_wording(saved):
    result = saved[0]
    words = result.word_probabilities
    drifting = TRUTH.topic_like(0, words.to_numpy(), list(words))
    assert result.topics["drift"].tolist() == ["strong" if k == drifting else "steady" for k in range(5)]
    assert result.topics["wording_changes"].tolist() == [k == drifting for k in range(5)]
    assert set(result.topics["verdict"]) == {"sound"}
    assert any(word in result.topics["reason"][drifting] for word in TRUTH.changed_words)


def test_every_table_describes_the_same_topics(saved):
    result = saved[0]
    documents = result.documents
    assert documents["id"].tolist() == FRAME["id"].tolist()
    used = documents[documents["dropped"] == ""]
    assert len(used) == result.summary["documents"] == len(FRAME) - 3
    shares = used.filter(like="topic_").to_numpy()
    np.testing.assert_allclose(np.average(shares, axis=0, weights=used["tokens"]), result.topics["share"], atol=1e-6)
    tokens = result.drift.query("variable == 'year'")["tokens"]
    np.testing.assert_allclose(tokens / tokens.sum(), result.topics["share"], atol=0.01)
    red = (used["party"] == "red").to_numpy()
    share = result.predictions.query("value == 'red'")["estimate"]
    np.testing.assert_allclose(np.average(shares[red], axis=0, weights=used["tokens"][red]), share, atol=1e-6)


def test_typical_passages_are_from_different_periods(saved):
    excerpts, documents = saved[0].passages.query("kind == 'typical'"), saved[0].documents.set_index("id")
    assert (excerpts.groupby("topic")["period"].nunique() >= 4).all()
    for row in excerpts.itertuples():
        assert row.share == pytest.approx(documents[f"topic_{row.topic}"][row.id], abs=1e-6)
        assert row.share > 0.6
        assert FRAME.set_index("id")["text"][row.id].startswith(row.text[:50])


def test_jobs_change_no_table(saved):
    other = tc.audit(FRAME, time="year", by="party", jobs=3, **SETTINGS)
    for table in ("topics", "documents", "drift", "drift_words", "curves"):
        pd.testing.assert_frame_equal(getattr(other, table), getattr(saved[0], table), check_exact=True)


def test_a_new_question_gives_what_a_new_audit_would(saved):
    question = {"time": "year", "period": "decade", "by": (), "names": {0: "War"}}
    asked, fresh = tc.load(saved[1]).ask(**question), tc.audit(FRAME, **question, **SETTINGS)
    for table in ("topics", "drift", "curves"):
        pd.testing.assert_frame_equal(getattr(asked, table), getattr(fresh, table))
    assert sorted(map(str, asked.summary["notes"])) == sorted(map(str, fresh.summary["notes"]))
    assert asked.curves["period"].nunique() == 4
    assert asked.topics["name"][0] == "War"
    with pytest.raises(tc.InputError, match="topics is not an option"):
        asked.ask(topics=3)


def test_choices_are_stored():
    summary = tc.audit(FRAME, time="year", runs=1, iterations=5).summary
    assert (summary["options"]["topics"], summary["options"]["period"], summary["options"]["seed"]) == (15, "year", 1)
    assert summary["notes"][0]["code"] == "not-converged"
    assert summary["stability"] is None


def test_independent_audits_of_cranfield_agree_better_than_single_runs():
    audits = [tc.audit(corpus_path("cranfield.jsonl.gz"), topics=20, seed=seed) for seed in (1, 2)]
    agreement = float(tc.stability([audit.documents.filter(like="topic_").dropna() for audit in audits]))
    assert agreement >= 0.84
    assert agreement > audits[0].summary["stability"] + 0.1
