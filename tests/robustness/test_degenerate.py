"""Corpora at the edge give a sensible result, written in full, or a clear refusal."""

import json

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck import limits

from support.studies import speeches

QUICK = {"topics": 3, "runs": 2, "iterations": 20, "replications": 10}


@pytest.fixture
def audit(tmp_path):
    def run(frame, **options):
        tc.audit(frame, out=tmp_path / "out", **QUICK | options)
        json.loads((tmp_path / "out" / "summary.json").read_text(), parse_constant=pytest.fail)
        documents = pd.read_csv(tmp_path / "out" / "documents.csv")
        assert len(documents) == len(frame)
        np.testing.assert_allclose(documents[documents["dropped"].isna()].filter(like="topic_").sum(axis=1), 1)
        result = tc.load(tmp_path / "out")
        assert result.topics["share"].sum() == pytest.approx(1)
        assert np.isfinite(result.topics["stability"]).all()
        return result

    return run


def with_long_document(words):
    frame = speeches()
    frame.loc[0, "text"] = "ship corn " * (words // 2)
    return frame


@pytest.mark.parametrize(
    ("make", "options", "cause"),
    [
        (lambda: speeches(1), {}, "one document"),
        (lambda: speeches(5), {"topics": 6}, "only 5 documents"),
        (lambda: speeches().assign(text=""), {}, "text"),
        (lambda: with_long_document(limits.MAX_DOCUMENT_TOKENS + 1), {"split": "none"}, "--split"),
        (lambda: speeches().reset_index(), {"by": "index"}, "different value in every row"),
    ],
    ids=["one document", "more topics than documents", "no text", "too long a document", "a group for each row"],
)
def test_refusals_name_the_cause_and_write_nothing(make, options, cause, audit, tmp_path):
    with pytest.raises(tc.InputError, match=cause):
        audit(make(), **options)
    assert not (tmp_path / "out").exists()


def test_one_period_cannot_show_drift(audit):
    result = audit(speeches().assign(year=1805), time="year")
    assert set(result.drift["level"]) == {"untestable"}
    assert "sound" not in set(result.topics["verdict"])


@pytest.mark.parametrize("model", ["lda", "gap"])
def test_one_topic_holds_everything(model, audit):
    result = audit(speeches(), topics=1, time="year", by="party", holdout=0.2, model=model)
    np.testing.assert_allclose(result.curves["share"], 1, rtol=1e-6)
    assert not result.topics["moves"].any()


@pytest.mark.parametrize("model", ["lda", "gap"])
def test_identical_documents_give_no_sound_topic_and_no_drift(model, audit):
    result = audit(speeches().assign(text=speeches()["text"][0]), time="year", model=model, drop_copies=False)
    assert "sound" not in set(result.topics["verdict"])
    assert not {"drifts", "strong"} & set(result.drift["level"])


def test_a_document_of_a_million_words(audit):
    result = audit(with_long_document(1_000_000), time="year", iterations=3, split="none")
    assert result.documents["tokens"][0] == 1_000_000
