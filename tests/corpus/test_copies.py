from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.checks.subset import Subset
from topiccheck.cli.commands import app
from topiccheck.kernels.copies import resemblance
from topiccheck.options import Options
from topiccheck.questions.question import Question
from topiccheck.workflows.sharing.remake import remake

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
    corpus = build(texts, drop_copies=False)
    assert corpus.table["copy_of"].tolist() == [""] * 100 + [str(n) for n in range(1, 101)] + [""] * 100
    assert "100 documents" in note(corpus, "copies-kept")
    dropped, without = build(texts), build(texts[:100] + texts[200:])
    assert dropped.table["dropped"].tolist() == [""] * 100 + ["copy"] * 100 + [""] * 100
    assert dropped.vocabulary == without.vocabulary
    assert np.array_equal(dropped.tokens.words, without.tokens.words)


def test_short_answers_and_set_formulas_are_not_copies():
    answers = ["The cost of living and the long waiting lists at our local hospital", "Immigration", ""] * 9
    assert "copy_of" not in build(answers).table
    formula = " ".join(VOCABULARY[:15])
    letters = [f"{' '.join(story)}\n\n{formula}" for story in stories(9, 40)]
    assert "copy_of" not in build(letters, split="paragraph").table
    assert build([formula, f"{formula} not", formula]).table["copy_of"].tolist() == ["", "", "1"]


def test_downloads_that_overlap_count_even_a_short_text_once(tmp_path):
    first = saved(tmp_path, "a.csv", "id,text\n1,navy\n2,corn\n3,gold\n")
    overlapping = saved(tmp_path, "b.csv", "id,text\n2,corn\n3,gold\n4,navy\n")
    assert build([first, overlapping]).table["dropped"].tolist() == ["", "", "", "copy", "copy", ""]
    next_wave = saved(tmp_path, "c.csv", "id,text\n1,navy\n2,gold\n3,corn\n")
    assert "copy_of" not in build([first, next_wave]).table


def test_equal_rows_of_counts_are_copies():
    counts = np.random.default_rng(1).poisson(1.0, (30, 40))
    counts[28:] = np.eye(40)[0] * 30
    table = build(sparse.csr_array(np.vstack([counts, counts[:2]]))).table
    assert table["copy_of"].tolist() == [""] * 30 + ["1", "2"]


def test_a_reprint_goes_wherever_its_parts_were_cut():
    story, other = stories(2, 200)
    corpus = build([" ".join(story), " ".join(other[:10] + story[:170])], split=20)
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
    result = tc.audit(texts, topics=3, runs=2, iterations=30, jobs=1, drop_copies=False)
    typical = result._study.findings.passages.query("kind == 'typical'")
    assert texts[-1].strip() in set(typical["text"])
    assert not typical.duplicated(["topic", "text"]).any()
    assert result.apply(texts[-2:])["topic_0"].notna().all()


FIT = {"topics": 3, "runs": 2, "iterations": 20, "replications": 10, "jobs": 1}
SURVEY = pd.DataFrame({"text": [" ".join(story) for story in stories(40, 40)], "party": ["con", "lab"] * 20})
FLOODED = pd.concat([SURVEY, SURVEY.iloc[[1] * 15]], ignore_index=True)


def test_copies_change_no_figure_and_have_their_originals_shares(tmp_path):
    clean = tc.audit(SURVEY, by="party", split=20, **FIT)
    flooded = tc.audit(FLOODED, by="party", split=20, out=tmp_path / "result", **FIT)
    pd.testing.assert_frame_equal(flooded.effects, clean.effects)
    columns = ["tokens", "topic_0", "topic_1", "topic_2"]
    written = pd.read_csv(tmp_path / "result" / "documents.csv")
    assert written["copy_of"].tolist()[80:] == ["2#1", "2#2"] * 15
    for table in (written, flooded.documents):
        np.testing.assert_allclose(table[columns][80:], clean.documents[columns].iloc[[2, 3] * 15], atol=1e-7)
    np.testing.assert_allclose(flooded.text_shares[columns], clean.text_shares[columns].iloc[[*range(40), *[1] * 15]])
    flooded.export("replication", tmp_path / "shared")
    assert remake(tmp_path / "shared")[0]


def test_a_given_models_copies_make_no_finding(tmp_path):
    shares = np.random.default_rng(1).dirichlet(np.ones(3), 40)[[*range(40), *[1] * 15]]
    asked = {"by": "party", "runs": 1, "min_count": 1, "jobs": 1}
    clean, flooded = tc.check(shares[:40], corpus=SURVEY, **asked), tc.check(shares, corpus=FLOODED, **asked)
    pd.testing.assert_frame_equal(flooded.effects, clean.effects)
    np.testing.assert_allclose(flooded.documents["topic_0"], shares[:, 0], atol=1e-6)
    flooded.documents.to_csv(tmp_path / "documents.csv", index=False)
    assert tc.check(tmp_path / "documents.csv", **asked).summary["documents"] == 40
    assert tc.check(shares, corpus=FLOODED, drop_copies=False, **asked).summary["documents"] == 55


def test_the_order_of_the_rows_gives_a_reprint_neither_its_group_nor_its_date():
    own = SURVEY.assign(year=np.arange(40) // 4 + 1990)
    table = pd.concat([own, own[:2].assign(party="lab", year=[1995, 1989])], ignore_index=True)
    for rows in (table, table[::-1]):
        corpus = build(rows.assign(id=[f"d{row}" for row in rows.index]))
        question = Question(corpus, Options(time="year", by="party", period="year"))
        time, party = question.variables
        first, second = (corpus.passages(range(40)).index(text) for text in SURVEY["text"][:2])
        assert [time.labels[code] for code in time.codes[[first, second]]] == ["1990", "1989"]
        assert party.codes[[first, second]].tolist() == [-1, 1]
        assert "1 repeated text " in note(question, "reprints-in-several-groups")
        assert Subset.of(Question(corpus, Options(subset="party=lab"))).kept.sum() == (party.codes == 1).sum() == 20


def test_the_command_can_keep_copies(tmp_path):
    FLOODED.to_csv(tmp_path / "texts.csv", index=False)
    for flags, documents in {"--drop-copies": 40, "--keep-copies": 55, "--exact": 40}.items():
        out = tmp_path / flags.strip("-")
        fit = ["--topics", "2", "--runs", "1", "--iterations", "5", "--out", str(out)]
        CliRunner().invoke(app, ["audit", str(tmp_path / "texts.csv"), flags, *fit], catch_exceptions=False)
        assert tc.load(out).summary["documents"] == documents
