import numpy as np
import pandas as pd
import pytest

import topiccheck as tc

from support.peers import planted, shares_of, state_text, true_shares

FRAME = planted().frame()


def topic_columns(table):
    return table.filter(regex=r"^topic_\d+$").to_numpy()


@pytest.fixture(scope="module")
def result():
    meta = FRAME[["id", "year"]]
    return tc.audit(FRAME[["id", "text"]], meta=meta, time="year", topics=4, runs=2, iterations=60, replications=10)


def test_known_documents_get_about_their_own_shares(result):
    table, used = result.apply(FRAME), result.documents["dropped"] == ""
    assert table.columns.tolist() == result.documents.columns.tolist()
    assert table["dropped"].tolist() == result.documents["dropped"].tolist()
    assert np.abs(topic_columns(table) - shares_of(result))[used].mean() < 0.02
    alone = result.apply([FRAME["text"][7].upper() + " unheard"])
    np.testing.assert_array_equal(topic_columns(alone)[0], topic_columns(table)[7])


def test_documents_without_known_words_keep_their_rows(result):
    table = result.apply(["unheard words", ""])
    assert table["dropped"].tolist() == ["no words in the vocabulary", "empty"]
    assert np.isnan(topic_columns(table)).all()


def test_a_checked_model_applies_under_its_own_numbers(tmp_path):
    (tmp_path / "state").write_text(state_text(planted()))
    table = tc.check(tmp_path / "state", runs=1).apply(FRAME)
    assert np.nanmean(np.abs(topic_columns(table) - true_shares(planted()))) < 0.03
    with pytest.raises(tc.InputError, match="--topic-words"):
        tc.check(true_shares(planted())).apply(FRAME)


def test_only_an_earlier_table_is_replaced(result, tmp_path):
    result.save(tmp_path)
    for rows in (3, 5):
        tc.load(tmp_path).apply(FRAME[:rows], out=tmp_path / "new.csv")
        assert len(pd.read_csv(tmp_path / "new.csv")) == rows
    FRAME.to_csv(tmp_path / "texts.csv")
    for name, message in (("texts.csv", "did not write it"), ("documents.csv", "belongs to the result")):
        with pytest.raises(tc.InputError, match=message):
            result.apply(FRAME, out=tmp_path / name)
    with pytest.raises(tc.InputError, match="is an input"):
        result.apply(FRAME[:5], meta=tmp_path / "new.csv", out=tmp_path / "new.csv")
