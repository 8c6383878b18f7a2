"""Whatever a program met in a release it still meets, but for the names that the changelog says are gone.

The lists of names were written by the releases themselves. The later tests follow the changelog's upgrade steps,
where no test beside the feature does.
"""

import gzip
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.build import build_corpus
from topiccheck.checks.subjects import embeddings
from topiccheck.options import Options

from support.surface import surface, texts

TESTS = Path(__file__).parent
FORMAT_3 = TESTS / "fixtures/format-3"


def words(text):
    """Return only the words, so that `audit --stable-threshold` also matches audit(stable_threshold=)."""
    return " " + " ".join(re.findall(r"[a-z0-9]\w*", text.lower().replace("-", "_"))) + " "


def announced():
    """Return the names in the first column of the changelog's tables that are headed "Gone"."""
    tables = re.findall(r"^\| Gone \|.*?\n\n", (TESTS.parent / "CHANGELOG.md").read_text("utf-8"), re.M | re.S)
    cells = re.findall(r"^\| (.*?) \|", "".join(tables), re.M)
    return [words(name) for cell in cells for name in re.findall("`(.*?)`", cell)]


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return set(surface(tmp_path_factory.mktemp("program")))


@pytest.mark.parametrize("release", ["bf6a5b3", "50dd6db", "cf73035"])
def test_exactly_the_announced_names_flags_files_and_columns_are_gone(release, today):
    released = json.loads(gzip.decompress((TESTS / f"fixtures/surface-{release}.json.gz").read_bytes()))
    gone = announced()
    expected = [name for name in released if any(one in words(name) for one in gone)]
    assert [name for name in released if name not in today] == expected


def assert_same_shares(old, new, keys):
    both = old.merge(new, on=keys, how="left", suffixes=("_old", ""))
    assert len(both) == len(old) > 0
    np.testing.assert_allclose(both["share"], both["share_old"], atol=1e-6)


def test_curves_and_predictions_have_the_shares_that_trends_had():
    old = tc.load(FORMAT_3)
    new = old.ask(effects=None, period=2)
    by_year, by_party = (old.trends[old.trends["variable"] == column] for column in ("year", "party"))
    assert_same_shares(by_year, new.curves, ["topic", "period"])
    renamed = new.predictions.rename(columns={"column": "variable", "value": "period", "estimate": "share"})
    assert_same_shares(by_party, renamed, ["variable", "topic", "period"])
    assert_same_shares(old.group_trends, new.group_curves, ["topic", "group", "period"])


def test_topics_and_joint_tests_have_the_tests_that_movement_had():
    new = tc.load(FORMAT_3).ask(effects=None)
    assert new.topics[["moves", "curve_p", "curve_fdr", "shape_agreement"]].notna().all(axis=None)
    assert new.joint_tests.dropna(subset="fdr")[["topic", "term"]].values.tolist() == [[n, "party"] for n in range(3)]


def test_the_thresholds_of_stability_judge_only_a_given_model():
    with pytest.raises(tc.InputError, match="stable_threshold"):
        tc.audit(texts(), stable_threshold=0.5)
    with pytest.raises(tc.InputError, match="--stable-threshold"):
        tc.load(FORMAT_3).ask(stable_threshold=0.7)
    shares = np.eye(3)[np.arange(240) % 3]
    checked = tc.check([shares, shares], stable_threshold=0.7)
    assert checked.summary["thresholds"]["reproducibility"][1] == 0.7


def test_an_old_subject_keeps_its_uncorrected_figures_and_gets_eras_in_place_of_a_peak():
    new = tc.load(FORMAT_3).ask(effects="party")
    pd.testing.assert_series_equal(new.subject_effects["estimate"], new.subject_effects["corrected"], check_names=False)
    assert new.subject_effects["learned"].notna().all()
    assert (new.subject_effects["learned"] != new.subject_effects["estimate"]).all()
    assert {"peak", "curve_peak", "event"}.isdisjoint(new.subjects)
    assert new.subject_eras.groupby("subject")["estimate"].count().to_dict() == {"Grain": 3, "Navy": 3}


def test_the_copies_of_names_and_codes_that_a_release_kept_are_still_read(tmp_path):
    store = shutil.copytree(FORMAT_3, tmp_path / "old") / "store"
    old = tc.load(FORMAT_3)
    shutil.copy(store / "coding.json", store / "coding-before-1.json")
    old.topics.to_csv(store / "names-before-1.csv", index=False, encoding="utf-8-sig")  # a copy of topics.csv
    cleared = old.ask(names=None, codes=None)
    assert cleared.subjects.empty
    again = cleared.ask(names=store / "names-before-1.csv", codes=store / "coding-before-1.json")
    assert again.topics["name"].tolist() == ["", "Navy", ""]
    assert again.subjects[["subject", "coded"]].values.tolist() == old.subjects[["subject", "coded"]].values.tolist()


def test_a_file_that_is_called_suggested_can_still_give_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("suggested").write_text("0, Grain\n")
    assert tc.load(FORMAT_3).ask(names="./suggested").topics["name"][0] == "Grain"


def test_the_outermost_element_reads_unknown_xml_as_one_text(tmp_path):
    path = tmp_path / "minutes.xml"
    path.write_text("<minutes><item>corn laws</item><item>navy estimates</item></minutes>")
    with pytest.raises(tc.InputError, match="--text minutes"):
        build_corpus(path, Options())
    corpus = build_corpus(path, Options(text="minutes"))[0]
    assert (len(corpus.table), sorted(corpus.vocabulary)) == (1, ["corn", "estimates", "laws", "navy"])


def test_clearing_a_sentence_model_and_naming_it_again_makes_its_vectors_anew(monkeypatch):
    made = []

    def embed(name, corpus, *rest):
        made.append(name)
        return np.random.default_rng(0).normal(size=(len(corpus.rows), 4)).astype(np.float16)

    monkeypatch.setattr(embeddings, "embed", embed)
    monkeypatch.setattr(embeddings, "_with_revision", str)
    result = tc.load(FORMAT_3).ask(embeddings="a/model").ask(embeddings="a/model")
    assert made == ["a/model"]
    result.ask(embeddings="none").ask(embeddings="a/model")
    assert made == ["a/model", "a/model"]
