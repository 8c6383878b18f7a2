import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.errors import InputError
from topiccheck.questions.question import Question
from topiccheck.questions.where import in_groups, in_period

from support.inputs import build
from support.notes import note
from support.seasons import case_of

FRAME = pd.DataFrame(
    {
        "text": ["ships\n\nsailors", "corn", "gold", "sugar", "slaves"],
        "year": ["1944", "1945.0", "1946", "", "c. 1950"],
        "date": ["31/12/1944", "08/05/1945", "31/12/1945", "01/01/1946", "n.d."],
        "stamp time": ["19441231", "19450508", "19451231", "19460101", "19500101"],
        "role": ["Chair", "member", " chair ", "", "Smith, J."],
        "votes": ["9", "10", "1,200", "-3", "2.5"],
        "Datum": ["19441231", "19450508", "19451231", "19460101", "19500101"],
        "candidate votes": ["900", "20000", "30000", "40000", "41000"],
        "votes to date": ["19000", "20000", "30000", "40000", "41000"],
        "score": ["0,985", "1,034", "2,017", "3,000", "2,000"],
        "ages": ["18-24", "20", "25-34", "18-24", ""],
    }
)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("year>=1945", "235"),
        ("YEAR < 1945", "1"),
        ("year=1945", "2"),
        ("role!=chair", "245"),
        ("role == 'CHAIR'", "13"),
        ("role=chair,member", "123"),
        ("role=Smith, J.", "5"),
        ("role!=", "1235"),
        ("votes>9", "23"),
        ("'votes<=2.5'", "45"),
        ("date<=1945", "123"),
        ("date>1945", "4"),
        ("date=1945", "23"),
        ("date>=1945-05-09", "34"),
        ("date<8 May 1945", "1"),
        ("stamp time>=1946", "45"),
        ("Datum>=1946", "45"),
        ("Datum=1945", "23"),
        ("candidate votes>=2000", "2345"),
        ("votes to date>=2000", "12345"),
        ("score>2", "34"),
        ("score=1,034", "2"),
        ("year=1945-1949", "23"),
        ("year=1945-49,1950s", "235"),
        ("year!=1940 to 1945", "345"),
        ("date=..1945-05", "12"),
        ("date=1945-W19", "2"),
        ("date>1944–1945", "4"),
        ("votes=2..9", "15"),
        ("ages=18-24", "14"),
        ("id>3", "45"),
        (["year>=1945", "role!=chair"], "25"),
    ],
)
def test_conditions_keep_their_rows_under_their_own_ids(where, kept):
    corpus = build(FRAME, where=where)
    assert "".join(corpus.table["id"]) == kept
    assert corpus.passages(range(len(kept))) == [FRAME["text"][int(row) - 1] for row in kept]
    assert sorted(corpus.vocabulary) == sorted(" ".join(corpus.passages(range(len(kept)))).split())
    assert f"{len(kept)} of 5 rows" in note(corpus, "where")


def test_rows_that_cannot_be_compared_and_values_that_never_occur_are_named():
    assert '1 row whose "year"' in note(build(FRAME, where="year>1900"), "where-cannot-compare")
    assert "2 rows" in note(build(FRAME, where="year>=1945-06"), "where-cannot-compare")
    assert '"bishop"' in note(build(FRAME, where="role!=bishop"), "value-in-no-row")
    with pytest.raises(InputError, match=r'"member"\?'):
        build(FRAME, where="role!=membr")


@pytest.mark.parametrize(("mark", "thousands", "decimals"), [(",", "point", "comma"), (".", "comma", "point")])
def test_numbers_that_can_be_read_in_two_ways_get_a_question(mark, thousands, decimals):
    frame = FRAME.assign(pay=["950", f"1{mark}200", f"3{mark}500", "80", ""])
    for condition in ("pay>100", "pay!=100..9000"):
        with pytest.raises(InputError, match=f"means 1200, add --decimal {thousands}"):
            build(frame, where=condition)
    assert len(build(frame, where="pay>100", decimal=thousands).table) == 3
    assert len(build(frame, where="pay>100", decimal=decimals).table) == 1


def test_a_year_is_not_compared_with_what_may_be_excels_days():
    frame = FRAME.assign(Tag=range(38351, 38356))  # from 30 December 2004
    with pytest.raises(InputError, match="2005-01-01"):
        build(frame, where="Tag>=2005")
    assert len(build(frame, where="Tag>=2005-01-01").table) == 3


def test_periods_and_groups_of_passages_are_read_as_conditions_are():
    columns = {"date": ["1989-12-31", "1990-01-02", "1994-03-05", "2000-02-02"], "party": ["lab", "Lab.", "con", "con"]}
    case = case_of(columns, np.ones((4, 1)), np.ones(4), time="date", by="party")
    question = Question(case.corpus, case.options)
    for period, kept in {"1990s": [1, 2], "1990-1999": [1, 2], "1994-03": [2], "1994..": [2, 3], 1989: [0]}.items():
        assert np.flatnonzero(in_period(question, period)).tolist() == kept
    for group in ("lab", "party=lab", "party!=con", {"party": "LAB."}, ["date<=1994", "lab"]):
        assert np.flatnonzero(in_groups(question, group)).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("year", "not a condition.*Without quotes"),
        ("year=>1945", "unknown sign =>"),
        ("year>", "no value"),
        ("year>1940 and role=chair", "more than one condition"),
        ("yaer>1940", "no column.*year"),
        ("text=corn", "column of texts"),
        ("role=membr", 'Did you mean "member"'),
        ("role>chair", "use = or !="),
        ("date>soon", "not a plain date"),
        ("votes>5000", "keeps no row"),
        (["role=chair", "role=member"], "No row meets all"),
        ("role=__import__('os').getcwd()", "no row has"),
    ],
)
def test_a_mistake_names_its_cause(where, message):
    with pytest.raises(InputError, match=message):
        build(FRAME, where=where)


def test_columns_of_meta_choose_whole_documents_and_counts():
    meta = FRAME.drop(columns="text")
    corpus = build(FRAME[["text"]], meta=meta, where="role=chair", split="paragraph")
    assert (corpus.table["id"].tolist(), corpus.source.tolist()) == (["1#1", "1#2", "3#1"], [0, 0, 1])
    assert build(np.eye(5, dtype=int), meta=meta, where="role=chair").vocabulary == ["word_0", "word_2"]


def test_only_the_kept_rows_decide_the_language():
    texts = ["the ships of the king are in port"] * 3 + ["les navires du roi sont dans le port"]
    corpus = build({"text": texts, "lang": ["en"] * 3 + ["fr"]}, where="lang=fr")
    assert sorted(corpus.vocabulary) == ["navires", "port", "roi"]


def test_apply_has_its_own_conditions_and_the_results_rules(tmp_path):
    frame = pd.DataFrame({"text": ["ships sailed", "corn taxes"] * 10, "year": range(20)})
    tc.audit(frame, where="year>=4", lemmas=True, topics=2, runs=1, iterations=10, jobs=1).save(tmp_path)
    result = tc.load(tmp_path)
    assert (len(result.documents), len(result.apply(frame)), len(result.apply(frame, where="year<3"))) == (16, 20, 3)
    assert result.apply(["sails, taxed"])["tokens"].item() == 2
