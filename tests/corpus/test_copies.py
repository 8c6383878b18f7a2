from collections import Counter

import numpy as np
import pytest

import topiccheck as tc
from topiccheck.kernels.copies import resemblance

from support.inputs import build, saved
from support.notes import note

VOCABULARY = np.array([f"w{number}" for number in range(500)])


def stories(n, length, seed=1):
    return np.random.default_rng(seed).choice(VOCABULARY, (n, length)).tolist()


def test_resemblance_is_the_share_of_runs_in_common():
    words = np.random.default_rng(1).integers(4, size=150).astype(np.int32)
    first, second = (Counter(zip(one, one[1:], one[2:], strict=False)) for one in (words[:60], words[60:]))
    assert resemblance(words, 0, 58, 60, 88) == pytest.approx((first & second).total() / (first | second).total())


def test_reprints_are_found_and_texts_that_share_a_half_are_not():
    own, other = stories(100, 100), stories(100, 50, 2)
    edited = [["Reuters", *story[:40], "said", *story[42:90]] for story in own]
    halves = [story[:50] + rest for story, rest in zip(own, other, strict=True)]
    texts = [" ".join(story) for story in own + edited + halves]
    corpus = build(texts)
    assert corpus.table["copy_of"].tolist() == [""] * 100 + [str(n) for n in range(1, 101)] + [""] * 100
    assert "100 duplicated documents" in note(corpus, "copies-kept")
    dropped, without = build(texts, drop_copies=True), build(texts[:100] + texts[200:])
    assert dropped.table["dropped"].tolist() == [""] * 100 + ["copy"] * 100 + [""] * 100
    assert dropped.vocabulary == without.vocabulary
    assert np.array_equal(dropped.tokens.words, without.tokens.words)


def test_short_texts_must_be_the_same_to_the_letter():
    table = build(["I like the navy", "I do not like the navy", "I like the navy", "", ""]).table
    assert table["copy_of"].tolist() == ["", "", "1", "", ""]


def test_a_reprint_goes_wherever_its_parts_were_cut():
    story, other = stories(2, 200)
    corpus = build([" ".join(story), " ".join(other[:10] + story[:170])], split=20, drop_copies=True)
    assert set(corpus.source[corpus.rows]) == {0}


def test_a_paper_in_two_databases_is_known_by_its_doi(tmp_path):
    scopus = "Title,Year,DOI,Abstract\nOne,1990,10.1/A,navy ships\nTwo,1991,10.1/b,corn\nThree,1991,10.1/b,gold\n"
    saved(tmp_path, "a.csv", scopus)
    saved(
        tmp_path, "b.txt", "PT\tTI\tAB\tPY\tEA\tDI\nJ\tOne\tnavy fleet\t1990\t\t10.1/a\nJ\tNew\tbread\t\tJUN 1992\t\n"
    )
    for text in ("Abstract", "AB"):
        table = build(tmp_path, text=text).table
        assert table["copy_of"].tolist() == ["", "", "", "1", ""]
        assert table["Year"].tolist() == table["PY"].tolist() == ["1990", "1991", "1991", "1990", "1992"]


def test_no_text_is_typical_twice_and_new_copies_get_their_shares():
    texts = [" ".join(story) for story in stories(40, 30)] + ["comet orbit nebula galaxy " * 8] * 20
    result = tc.audit(texts, topics=3, runs=2, iterations=30, jobs=1)
    typical = result._study.findings.passages.query("kind == 'typical'")
    assert texts[-1].strip() in set(typical["text"])
    assert not typical.duplicated(["topic", "text"]).any()
    result = tc.audit(texts, topics=3, runs=2, iterations=30, jobs=1, drop_copies=True)
    assert result.documents["topic_0"].notna().sum() == 41
    assert result.apply(texts[-2:])["topic_0"].notna().all()
