import pickle
import textwrap
from functools import partial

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


KINDS = {
    **dict.fromkeys(["DMRModel", "CTModel", "PTModel", "LLDAModel", "DTModel"], ({"k": 3}, {})),
    "GDMRModel": ({"k": 3, "degrees": [1]}, {"numeric_metadata": [0.5]}),
    "SLDAModel": ({"k": 3, "vars": "l"}, {"y": [1.0]}),
    "PLDAModel": ({"latent_topics": 3}, {}),
    "MGLDAModel": ({"k_g": 2, "k_l": 2}, {}),
    "HDPModel": ({"initial_k": 3}, {}),
    "HLDAModel": ({}, {}),
}


def of_kind(kind, settings, extra):
    model = getattr(package("tomotopy"), kind)(seed=1, min_cf=3, **settings)
    for words in WORDS:
        model.add_doc(words, **extra)
    model.train(20, workers=1)
    return model


@pytest.mark.parametrize("kind", KINDS)
def test_the_lines_for_a_file_of_another_kind_work(tmp_path, kind):
    model = of_kind(kind, *KINDS[kind])
    model.save(str(tmp_path / "model"))
    with pytest.raises(tc.InputError, match=rf"tomotopy\.{kind}\.load") as refusal:
        tc.check(tmp_path / "model")
    lines = textwrap.dedent(str(refusal.value).partition("\n\n")[2])
    exec(lines.replace("tc.check(", "check("), found := {"check": partial(tc.check, runs=1)})
    assert found["result"].summary["documents"] >= len(WORDS) - 3
    if kind not in ("HDPModel", "HLDAModel"):
        np.testing.assert_allclose(shares_of(found["result"])[5], tomotopy_shares(found["model"])[5], atol=1e-5)


def test_a_class_is_not_guessed(tmp_path):
    of_kind("HPAModel", {"k1": 2, "k2": 2}, {}).save(str(tmp_path / "model"))
    with pytest.raises(tc.InputError, match=r"PAModel or HPAModel.*the class that saved it"):
        tc.check(tmp_path / "model")


def test_a_converted_hdp_is_trained_and_a_new_model_is_not():
    model = of_kind("HDPModel", *KINDS["HDPModel"]).convert_to_lda()[0]
    np.testing.assert_allclose(shares_of(tc.check(model, runs=1))[5], tomotopy_shares(model)[5], atol=1e-5)
    new = package("tomotopy").LDAModel(k=2)
    new.add_doc(WORDS[1])
    with pytest.raises(tc.InputError, match="no trained documents"):
        tc.check(new)


def test_its_own_corpus_serves_as_the_corpus():
    corpus = package("tomotopy").utils.Corpus()
    for words in WORDS:
        corpus.add_doc(words)
    model = trained()
    assert tc.check(model, corpus=corpus, runs=1).documents.equals(tc.check(model, corpus=WORDS, runs=1).documents)
    with pytest.raises(tc.InputError, match="Give the trained model"):
        tc.check(corpus)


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
