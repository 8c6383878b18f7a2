import pickle

import numpy as np
import pytest

import topiccheck as tc

from support.peers import planted, shares_of
from support.resources import package

WORDS = [[*text.split(), f"rare{number}"] for number, text in enumerate(planted().texts()[:60])]


def tomotopy_shares(model):
    return np.array([doc.get_topic_dist() for doc in model.docs])


def trained(kind="LDAModel", **settings):
    model = getattr(package("tomotopy"), kind)(k=3, seed=1, min_cf=3, rm_top=2, **settings)
    for words in WORDS:
        model.add_doc(words)
    model.train(20, workers=1)
    return model


@pytest.mark.parametrize("weight", ["ONE", "IDF", "PMI"])
def test_a_file_gives_what_tomotopy_gives(tmp_path, weight):
    model = trained(tw=package("tomotopy").TermWeight[weight])
    model.save(str(tmp_path / "model"))
    saved, live = tc.check(tmp_path / "model", runs=1), tc.check(model, runs=1)
    used = saved.documents["dropped"] == ""
    assert used.tolist() == [len(words) > 1 for words in WORDS]  # rare words were removed
    np.testing.assert_allclose(shares_of(saved)[used], tomotopy_shares(model)[used], atol=1e-5)
    np.testing.assert_allclose(saved.word_probabilities, [model.get_topic_word_dist(k) for k in range(3)], atol=1e-5)
    assert saved.word_probabilities.columns.tolist() == list(model.used_vocabs)
    states = [result._study for result in (saved, live)]
    counts = [np.bincount(s.corpus.tokens.words * 3 + s.ensemble.reported.assignments) for s in states]
    np.testing.assert_array_equal(*counts)


def test_a_file_is_never_unpickled(tmp_path, monkeypatch):
    trained().save(str(tmp_path / "model"))
    expected = tc.check(tmp_path / "model", runs=1).topics  # Numba needs pickle to load its kernels
    monkeypatch.delattr(pickle, "loads")
    assert tc.check(tmp_path / "model", runs=1).topics.equals(expected)


@pytest.mark.parametrize("kind", ["DMRModel", "CTModel", "PTModel"])
def test_other_kinds_are_read_live_and_their_files_get_the_lines(tmp_path, kind):
    model = trained(kind)
    np.testing.assert_allclose(shares_of(tc.check(model, runs=1))[5], tomotopy_shares(model)[5], atol=1e-6)
    model.save(str(tmp_path / "model"))
    with pytest.raises(tc.InputError, match=r"another kind(.|\n)*tc\.check"):
        tc.check(tmp_path / "model")


def test_a_kind_whose_file_begins_like_ldas(tmp_path):
    model = package("tomotopy").HDPModel(seed=1)
    model.add_doc(WORDS[1])
    model.train(1, workers=1)
    model.save(str(tmp_path / "model"))
    for given, message in ((model, "HDPModel"), (tmp_path / "model", "another kind")):
        with pytest.raises(tc.InputError, match=message):
            tc.check(given)


def test_uids_are_ids(tmp_path):
    tomotopy = package("tomotopy")
    corpus = tomotopy.utils.Corpus()
    for number, words in enumerate([WORDS[1], [], WORDS[2], WORDS[3]]):
        corpus.add_doc(words, uid=f"é{number}")
    model = tomotopy.LDAModel(k=2, corpus=corpus)
    model.train(1, workers=1)
    model.save(str(tmp_path / "model"))
    meta = {"id": ["é3", "é2", "é1", "é0"], "place": [3, 2, 1, 0]}
    for given in (model, tmp_path / "model"):
        assert tc.check(given, meta=meta, runs=1).documents["place"].tolist() == ["0", "2", "3"]
    model.save(str(tmp_path / "model"), full=False)
    with pytest.raises(tc.InputError, match="full=True"):
        tc.check(tmp_path / "model")
