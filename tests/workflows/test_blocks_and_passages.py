"""What is done to texts by default holds through everything that is later done with a result."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.report.prose.methods import write_methods
from topiccheck.workflows.fitting.refit import refit
from topiccheck.workflows.sharing.remake import remake

from support.notes import codes, note
from support.studies import speeches
from support.unpacking import unpacked

QUICK = {"topics": 3, "runs": 2, "iterations": 20, "replications": 10, "jobs": 1, "time": "year", "by": "party"}
FOOTER = "Promoted by the secretary 4711 on behalf of our movement.\n\nSubscribe to the newsletter, or read the policy."


def with_footer(data, footer=FOOTER):
    return data.assign(text=data["text"].mask(data["party"] == data["party"][0], data["text"] + f"\n\n{footer}"))


@pytest.fixture(scope="module")
def plain():
    return speeches(24, 1200)


@pytest.fixture(scope="module")
def planted(plain, tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    tc.audit(with_footer(plain), out=folder, **QUICK)
    return folder


def test_a_footer_on_one_partys_texts_changes_no_finding(plain, planted):
    expected, found = tc.audit(plain, **QUICK), tc.load(planted)
    for name in ("topics", "documents", "text_shares", "curves", "predictions", "joint_tests", "drift"):
        assert len(getattr(expected, name))
        pd.testing.assert_frame_equal(getattr(found, name), getattr(expected, name), check_dtype=False)
    assert pd.read_csv(planted / "blocks.csv")["text"].tolist() == [" ".join(FOOTER.split())]
    assert "did not count blocks" in write_methods(found._study).text
    assert "did not count blocks" not in write_methods(expected._study).text


def test_whole_texts_keep_their_shares(plain, planted):
    passages, whole = pd.read_csv(planted / "documents.csv"), pd.read_csv(planted / "text_shares.csv")
    assert (len(passages), whole["id"].tolist()) == (24 * 12, list(range(1, 25)))
    own = passages[passages["id"].str.startswith("3#")]
    assert whole["topic_1"][2] == pytest.approx(np.average(own["topic_1"], weights=own["tokens"]), abs=1e-6)
    kept = tc.audit(plain, split="none", **QUICK)
    assert kept.documents["id"].tolist() == kept.text_shares["id"].tolist() == [str(row) for row in range(1, 25)]
    assert "passages from" not in write_methods(kept._study).text


def test_new_texts_are_cut_as_the_old_were_whatever_their_length(planted):
    result, new = tc.load(planted), speeches(2, 300, seed=3)
    assert result.apply(new)["id"].tolist() == ["1#1", "1#2", "1#3", "2#1", "2#2", "2#3"]
    assert result.apply(with_footer(new)).equals(result.apply(new))
    assert result.apply(new, whole_texts=True)["id"].tolist() == ["1", "2"]
    assert result.apply(new, split="none")["id"].tolist() == ["1", "2"]
    assert len(tc.audit(speeches(), **QUICK).apply(speeches(2, 3000))) == 2


def test_another_fit_keeps_the_blocks_out_unless_they_are_put_back(planted):
    result = tc.load(planted)
    again = refit(planted, more_stopwords=["sailor"])
    assert "newsletter" not in again.word_probabilities
    assert again.blocks.equals(result.blocks)
    assert again.apply(with_footer(new := speeches(2, 300))).equals(again.apply(new))
    back = refit(planted, cleanup="none")
    assert "newsletter" in back.word_probabilities
    assert (len(back.blocks), back.documents["id"].tolist()) == (0, result.documents["id"].tolist())


@pytest.mark.parametrize("options", [{}, {"no_texts": True}, {"split": "paragraph"}])
def test_a_replication_finds_the_same_words(plain, tmp_path, options):
    with_footer(plain).to_csv(source := tmp_path / "speeches.csv", index=False)
    tc.audit(source, **QUICK, **options).export("replication", tmp_path / "folder")
    assert not (tmp_path / "folder/tokens.npz").exists()
    matches, lines = remake(tmp_path / "folder", [source] if "no_texts" in options else [])
    assert matches, lines
    assert "blocks.csv: matches" in lines


@pytest.mark.parametrize("asked", [{"no_texts": True}, {"where": "party!=PARTY"}])
def test_a_block_is_not_quoted_from_texts_that_are_withheld(plain, planted, tmp_path, asked):
    asked = {name: value is True or value.replace("PARTY", plain["party"][0]) for name, value in asked.items()}
    result = tc.load(planted).ask(**asked)
    result.save(tmp_path / "result")
    result.export("replication", tmp_path / "folder")
    assert "blocks-removed" in codes(result)
    assert "4711" in note(tc.load(planted), "blocks-removed")
    assert re.search(r"<td[^>]*>Promoted by the secretary 4711", unpacked(planted / "report.html"))
    assert not [path for path in ("result/report.html", "folder") if "secretary 4711" in unpacked(tmp_path / path)]


def test_a_checked_model_keeps_its_rows_and_its_words(plain):
    result = tc.check([row % 3 for row in range(24)], corpus=with_footer(plain), replications=10, jobs=1)
    assert len(result.documents) == 24
    assert "newsletter" in result.word_probabilities


def test_an_earlier_releases_result_keeps_its_rules(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "fixtures/format-3", tmp_path / "old")
    result = tc.load(folder)
    word = result.word_probabilities.columns[0]
    rows = result.apply([f"@{word} " * 3000] * 2)
    assert rows["tokens"].tolist() == [3000, 3000]
    assert refit(folder, min_count=1, iterations=10, runs=2).apply([f"@{word}"])["tokens"].tolist() == [1]


def test_a_model_function_is_given_the_texts_without_their_blocks():
    data, seen = speeches(), []

    def model(texts, seed):
        seen[:] = texts
        return [(row + seed) % 3 for row in range(len(texts))]

    tc.audit(with_footer(data), model=model, runs=2, replications=10, jobs=1)
    assert seen == data["text"].tolist()
