import json
from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.store.tables import documents_frame, public_tables, summary_record

from support.studies import random_study


def test_without_a_question_some_tables_are_only_headers():
    tables = public_tables(random_study().findings)
    assert {stem: len(table) for stem, table in tables.items()} == {
        "topics": 3,
        "topic_words": 2,
        "drift": 0,
        "drift_words": 0,
        "passages": 0,
    }
    assert " ".join(tables["topics"]) == "topic words share stability verdict reason name"
    assert " ".join(tables["topic_words"]) == "topic word probability"
    assert " ".join(tables["drift_words"]) == "variable topic word mi excess peak"


def test_names_follow_every_topic_number():
    findings = random_study(names=["Navy", "", "Corn"]).findings
    findings = replace(findings, handovers=pd.DataFrame({"early_topic": [2], "late_topic": [1]}))
    tables = public_tables(findings)
    assert tables["topic_words"]["name"].tolist() == ["Navy", "Navy"]
    assert tables["handovers"][["early_name", "late_name"]].to_numpy().tolist() == [["Corn", ""]]
    assert list(tables["drift"])[-1] == "name"
    assert "name" not in findings.topic_words


def test_the_summary_is_strict_json():
    summary = {"a": np.float32("nan"), "b": {"c": [np.inf, np.int64(2)]}, "d": np.bool_(True)}
    text = json.dumps(summary_record(Findings(summary=summary)), allow_nan=False)
    assert json.loads(text) == {"a": None, "b": {"c": [None, 2]}, "d": True, "notes": []}


def test_each_row_has_its_own_shares():
    study = random_study(n_rows=6, party="Whig")
    frame = documents_frame(study.corpus, study.ensemble.reported.doc_topic, study.fit.holdout_shares)
    assert " ".join(frame) == "id tokens dropped party holdout main_topic topic_0 topic_1 topic_2"
    assert frame["holdout"].tolist() == [False, False, False, True, False, False]
    shares = frame[["topic_0", "topic_1", "topic_2"]].to_numpy()
    assert np.isnan(shares[1]).all()
    np.testing.assert_array_equal(shares[[0, 2, 4, 5]], study.ensemble.reported.doc_topic.dense())
    np.testing.assert_array_equal(shares[[3]], study.fit.holdout_shares.dense())
