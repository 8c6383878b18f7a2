"""A store that version 0.1.0 wrote. Later versions must open it as it is: never write it again to pass these tests."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc

from support.studies import assert_same

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"
KNOWN = json.loads((FIXTURE / "known.json").read_text())


@pytest.mark.parametrize("name", KNOWN)
def test_format_1_gives_its_known_values(name):
    known = pd.DataFrame(**KNOWN[name])
    table = getattr(tc.load(FIXTURE), name)
    pd.testing.assert_frame_equal(table.loc[known.index, known.columns], known, check_dtype=False, atol=1e-11, rtol=0)


def test_format_1_answers_a_new_question_and_reads_new_documents():
    result = tc.load(FIXTURE)
    assert (result.summary["documents_dropped"], result.summary["vocabulary"]) == (1, 15)
    documents = result.documents.query("dropped == '' and not holdout")
    trends = result.ask(period="decade").trends.query("variable == 'year'")
    np.testing.assert_allclose(
        trends["share"], np.average(documents.filter(like="topic_"), 0, documents["tokens"]), 1e-6
    )
    [navy] = result.topic_words.query("word == 'navy' and probability > 0.1")["topic"]
    assert result.apply(["navy fleet ship sailor " * 10])[f"topic_{navy}"].item() > 0.8


def test_format_1_is_written_out_again(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "old")
    tc.load(folder).save(folder)
    assert "Deuxième" in (folder / "report.html").read_text("utf-8")
    assert_same(tc.load(FIXTURE)._study, tc.load(folder)._study)
