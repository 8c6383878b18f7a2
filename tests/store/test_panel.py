import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.cli.commands import app
from topiccheck.store.panel import Panel

from support.generated import dated_corpus

TEXTS = dated_corpus(documents=40).frame()[["text", "year"]].assign(id=[f"t#{n}" for n in range(40)], note="=1")
TEXTS.loc[3, "text"] = ""
TOPICS = [f"topic_{topic}" for topic in range(4)]


@pytest.fixture(scope="module")
def result():
    options = {"topics": 4, "runs": 2, "iterations": 20, "replications": 10, "jobs": 1}
    return tc.audit(TEXTS, split=15, holdout=0.2, themes={"Sea": [0, 2], "id": [1]}, **options)


def means_of_parts(parts):
    parts = parts.dropna(subset="topic_0")
    text = parts["id"].str.rpartition("#")[0]
    sums = parts[TOPICS].mul(parts["tokens"], axis=0).groupby(text).sum()
    return sums.div(parts["tokens"].groupby(text).sum(), axis=0).reindex(TEXTS["id"])


def test_a_texts_shares_are_its_parts_weighted_by_tokens_with_the_held_out_too(result):
    table = result.text_shares
    assert table.columns.tolist() == ["id", "tokens", *TOPICS, "theme_Sea", "theme_id", "year", "note"]
    assert table["id"].tolist() == TEXTS["id"].tolist()
    assert table["topic_0"].isna().tolist() == (TEXTS["text"] == "").tolist()
    np.testing.assert_allclose(table[TOPICS], means_of_parts(result.documents), atol=1e-6)
    np.testing.assert_allclose(table["theme_Sea"], table.eval("topic_0 + topic_2"), atol=1e-6)
    np.testing.assert_allclose(
        result.theme_documents["theme_Sea"], result.documents.eval("topic_0 + topic_2"), atol=1e-6
    )


def test_the_files_hold_those_tables_and_follow_the_themes(result, tmp_path):
    result.save(tmp_path)
    for name in ("text_shares", "theme_documents"):
        written, table = pd.read_csv(tmp_path / f"{name}.csv"), getattr(result, name)
        assert written.columns.tolist() == table.columns.tolist()
        np.testing.assert_allclose(*(one.filter(regex="^(to|theme)") for one in (written, table)), atol=1e-6)
    assert set(pd.read_csv(tmp_path / "text_shares.csv")["note"]) == {"'=1"}
    result.ask(themes=None).save(tmp_path)
    assert not (tmp_path / "theme_documents.csv").exists()
    assert "theme_Sea" not in pd.read_csv(tmp_path / "text_shares.csv")


def test_apply_gives_themes_and_whole_texts(result, tmp_path):
    parts = result.apply(TEXTS)
    np.testing.assert_allclose(parts["theme_Sea"], parts.eval("topic_0 + topic_2"), atol=1e-6)
    result.save(folder := tmp_path / "result")
    TEXTS.to_csv(texts := tmp_path / "texts.csv", index=False)
    for _ in range(2):
        command = ["apply", str(folder), str(texts), "--whole-texts", "--out", str(tmp_path / "new.csv")]
        assert CliRunner().invoke(app, command).exit_code == 0
    np.testing.assert_allclose(pd.read_csv(tmp_path / "new.csv")[TOPICS], means_of_parts(parts), atol=1e-6)
    assert result.apply(["unheard"], whole_texts=True)[["tokens", "theme_Sea"]].isna().values.tolist() == [
        [False, True]
    ]
    assert len(result.apply(TEXTS, split=None, whole_texts=True)["id"].unique()) == 40


def test_a_texts_learned_subjects_are_the_mean_of_its_parts_that_have_them(result):
    study, parts = result._study, result.documents
    learned = pd.DataFrame({"id": parts["id"], "year": parts["topic_1"].astype("float32")})
    panel = Panel.of(
        study.corpus, study.ensemble.reported.doc_topic, study.fit.holdout_shares, study.topics.themes, learned
    )
    table = panel.by_text(study.corpus.source).frame()
    np.testing.assert_allclose(table["year (learned)"], table["topic_1"], atol=1e-6)
