import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.interop.tools import mallet_export, pyldavis

from support.peers import mallet, planted, shares_of, true_shares
from support.resources import package


@pytest.fixture(scope="module")
def result():
    """With words that MALLET's defaults would cut, fold or drop."""
    frame, odd = planted().frame(), ["Émile", ",", "1805", "corn laws", "corn_laws", "#alpha"]
    texts = [[odd[number % 6], *text.split()] if text else [] for number, text in enumerate(frame["text"])]
    frame = frame.assign(id=frame["id"] + " a\tb", text=texts)
    return tc.audit(frame, topics=4, runs=2, iterations=60, stopwords="none", jobs=1)


def test_mallet_goes_on_from_our_state(result, tmp_path):
    result.export("mallet", tmp_path)
    commands = [line for line in (tmp_path / "README.txt").read_text().splitlines() if line.startswith("mallet ")]
    for command in commands:
        mallet(command, tmp_path)
    theirs, used = pd.read_csv(tmp_path / "doc-topics.txt", sep="\t", header=None), result.documents["dropped"] == ""
    assert theirs[1].tolist() == result.documents["id"].str.replace("\t", " ").tolist()
    assert np.diag(np.corrcoef(theirs[used].iloc[:, 2:].T, shares_of(result)[used].T)[:4, 4:]).min() > 0.95
    before, after = (
        gzip.decompress((tmp_path / name).read_bytes()).splitlines() for name in ("state.gz", "continued.gz")
    )
    assert [line.split()[:-1] for line in before[3:]] == [line.split()[:-1] for line in after[3:]]
    assert before != after
    np.testing.assert_allclose(np.array(after[1].split()[2:], float), result._study.ensemble.reported.alpha)


def test_the_manual_gives_the_same_commands():
    manual = (Path(__file__).parents[2] / "docs" / "other-tools.md").read_text("utf-8")
    assert all(command in manual for command in mallet_export.commands(50))


def test_words_with_spaces_stay_distinct():
    assert mallet_export._without_spaces(["a b", "a_b", "a\xa0b"]) == ["a_b_", "a_b", "a_b__"]


@pytest.mark.parametrize("most_cells", [pyldavis.MAX_CELLS, 10])
def test_pyldavis_draws_our_topics_in_our_order(result, tmp_path, monkeypatch, most_cells):
    monkeypatch.setattr(pyldavis, "MAX_CELLS", most_cells)
    result.export("pyldavis", tmp_path / "model.json")
    peer = package("pyLDAvis")
    drawn = peer.prepare(**json.loads((tmp_path / "model.json").read_text()), n_jobs=1, lambda_step=0.5)
    np.testing.assert_allclose(drawn.topic_coordinates["Freq"] / 100, result.topics["share"], atol=1e-6)
    for topic, words in enumerate(result.topics["words"]):
        assert drawn.sorted_terms(topic + 1)["Term"].iloc[0] == words.split()[0]
    assert "circle n is" in peer.prepared_data_to_html(drawn)


@pytest.mark.parametrize(("format", "out", "file"), [("mallet", "", "state.gz"), ("pyldavis", "a.json", "a.json")])
def test_only_our_own_files_are_replaced(result, tmp_path, format, out, file):
    result.export(format, tmp_path / out)
    result.export(format, tmp_path / out)
    (tmp_path / file).write_bytes(gzip.compress(b"months of work"))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(tc.InputError, match="did not write it"):
        result.export(format, tmp_path / out)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_failed_export_leaves_nothing(result, tmp_path, monkeypatch):
    def fail(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(mallet_export, "_state_lines", fail)
    with pytest.raises(tc.InputError, match="disk is full"):
        result.export("mallet", tmp_path)
    assert not list(tmp_path.iterdir())


def test_what_cannot_be_exported_is_named(result, tmp_path):
    with pytest.raises(tc.InputError, match="mallet or pyldavis"):
        result.export("gensim", tmp_path)
    with pytest.raises(tc.InputError, match="--topic-words"):
        tc.check(true_shares(planted())).export("pyldavis", tmp_path / "a.json")
    with pytest.raises(tc.InputError, match="--corpus"):
        tc.check(true_shares(planted()), topic_words=planted().topic_word).export("mallet", tmp_path)
