import numpy as np
import pandas as pd
import pytest

from topiccheck.store import documents
from topiccheck.store.tables import documents_frame

from support.studies import random_study

IDS = ["=a", 'b,"c"', "line\nbreak", "é", "cr\rhere", "-7", *map("d{}".format, range(24))]
SHOWN = ["'=a", *IDS[1:5], "'-7", *IDS[6:]]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(documents, "BLOCK_CELLS", 4000)


def true_shares(study):
    frame = documents_frame(study.corpus, study.ensemble.reported.doc_topic, study.fit.holdout_shares)
    return frame.filter(like="topic_").to_numpy()


@pytest.mark.parametrize("n_topics", [1, 3, 200, 4096])
def test_the_wide_table_has_every_row_and_its_shares_sum_to_one(n_topics, tmp_path):
    study = random_study(n_rows=30, n_topics=n_topics, id=IDS, level=["-5", None] * 15)
    assert documents.write_documents(study, tmp_path) == []
    read = pd.read_csv(tmp_path / "documents.csv")
    assert list(read)[:7] == ["id", "tokens", "dropped", "level", "holdout", "main_topic", "topic_0"]
    assert read["id"].tolist() == SHOWN
    assert read["level"].sum() == -75
    shares = read.filter(like="topic_").to_numpy()
    np.testing.assert_allclose(shares, true_shares(study), rtol=1e-7, atol=1.1e-8)
    np.testing.assert_allclose(shares[read["dropped"].isna()].sum(axis=1), 1, rtol=1e-12)


@pytest.mark.parametrize(("n_topics", "names"), [(3, ["=Navy", "", "Corn, é"]), (200, None), (2000, None)])
def test_past_the_limit_the_larger_shares_go_to_a_long_table(n_topics, names, tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_WIDE_CELLS", 30 * n_topics - 1)
    study = random_study(n_rows=30, n_topics=n_topics, names=names, id=IDS)
    [note] = documents.write_documents(study, tmp_path)
    assert "document_topics.csv" in note.text
    rows = pd.read_csv(tmp_path / "documents.csv")
    assert list(rows) == ["id", "tokens", "dropped", "holdout", "main_topic"]
    assert rows["id"].tolist() == SHOWN

    expected = [
        (SHOWN[row], topic, share)
        for row, shares in enumerate(true_shares(study))
        for topic, share in enumerate(shares)
        if share >= 0.01 or (share > 0 and topic == shares.argmax())
    ]
    read = pd.read_csv(tmp_path / "document_topics.csv", keep_default_na=False)
    assert list(zip(read["id"], read["topic"], strict=True)) == [entry[:2] for entry in expected]
    np.testing.assert_allclose(read["share"], [entry[2] for entry in expected], atol=1e-8)
    if names:
        assert dict(zip(read["topic"], read["name"], strict=True)) == {0: "'=Navy", 1: "", 2: "Corn, é"}
