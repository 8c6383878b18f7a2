"""The questions of shared/cases, each with its right answer."""

import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.errors import InputError
from topiccheck.questions.units import group_codes

from support.inputs import build
from support.notes import note
from support.resources import shared_path


def audit(name, **options):
    return tc.audit(shared_path(f"cases/{name}"), topics=4, runs=1, iterations=20, replications=10, jobs=1, **options)


@pytest.mark.parametrize(
    ("name", "where", "rows"),
    [("base.csv", "year=1990-1999", 100), ("decimal-comma.csv", "score>2", 21), ("datum.csv", "Datum>=2005", 30)],
)
def test_conditions_keep_the_right_rows(name, where, rows):
    assert len(build(shared_path(f"cases/{name}"), where=where).table) == rows


def test_the_passages_of_a_group_are_those_of_all_its_spellings():
    result = audit("full-stop.csv", by="party")
    parties = result.documents.set_index("id")["party"]
    assert set(parties[result.read(0, group="party=lab", count=300)["id"]]) == {"lab", "lab."}


def test_a_final_mark_makes_no_group_of_its_own():
    codes, labels = group_codes(pd.Series(["Lord North", "Lord North,", "LORD NORTH:", "Lord North", "Mr. Fox."]))
    assert (codes.tolist(), labels) == ([0, 0, 0, 0, 1], ["Lord North", "Mr. Fox."])


def test_formulas_on_dates():
    result = audit("covariates.csv", time="date", effects="I(date > 2011)")
    after = (pd.to_datetime(result.documents["date"]).dt.year > 2011).sum()
    assert result.predictions.set_index("value")["documents"]["date > 2011"].iloc[0] == after
    for formula, count in {"splines::bs(date)": 3, "s(as.numeric(date))": 10}.items():
        assert result.ask(effects=formula).joint_tests["coefficients"][0] == count
    with pytest.raises(InputError, match="--unit region"):
        result.ask(effects="(1 | region)")


def test_a_surveys_code_for_no_answer_is_named():
    assert "(20 texts)" in note(audit("survey-minus-99.csv", effects="age"), "missing-codes")
