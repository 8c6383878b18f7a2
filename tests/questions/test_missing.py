import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.cli.commands import app
from topiccheck.options import Options
from topiccheck.questions.question import Question
from topiccheck.questions.units import column_values
from topiccheck.questions.where import rows_to_keep

from support.notes import codes, note
from support.seasons import case_of

AGES = [*range(18, 81)] * 9
SCALE = [1, 2, 3, 4, 5] * 40
COUNTS = [0] * 90 + [1] * 50 + [2] * 20 + [3, 3, 5, 8, 13, 30, 70, 180, 420]


def emptied(values, flag="--effects", **options):
    table = pd.DataFrame({"x": list(map(str, values))})
    read = column_values(table, np.arange(len(table)), "x", flag, Options(**options))
    return set(table["x"][read == ""])


@pytest.mark.parametrize(
    ("others", "missing", "times"),
    [
        (AGES, "-99", 1),
        (AGES, "999", 1),
        (AGES, "-99.0 999 998", 26),
        (AGES, "99", 26),
        (AGES, "-1", 2),
        ([*AGES, 97, 99], "999", 5),
        (SCALE, "9", 1),
        (SCALE, "8 9", 7),
        (SCALE, "-1 -2 -9", 7),
        ([*SCALE, *[6, 7] * 40], "9", 7),
        ([*range(11)] * 9, "77 88 99", 2),
        ([*range(-10, 11)] * 5, "-66 -77 -88", 4),
        (range(0, 90_000, 1500), "-999", 20),
        (range(0, 90_000, 1500), "-9", 20),
        (range(1990, 2020), "9999", 1),
        (["0,5", "1,25", "0,75"], "-99 NA", 3),
        (["lab", "con"], "-99 999 NA NULL #N/A n/a nan \\N . ?", 3),
        (["SPD", "CDU"], "NA", 3),
    ],
)
def test_codes_are_missing_values(others, missing, times):
    assert emptied([*others, *missing.split() * times]) == set(missing.split())


@pytest.mark.parametrize(
    "values",
    [
        [*range(18, 98), 99, 99, 99],
        [*AGES, 99],
        [*AGES, *[88] * 40],
        [-2, -1, 0, 1, 2] * 20,
        [-2, -1, 1, 2] * 20,
        [-1, 0, 1, 2, 3] * 20,
        [-1, 1] * 20,
        [*range(1, 10)] * 20,
        [*range(-99, 100)],
        [*COUNTS, 999],
        [*range(20), 88],
        ["1,000", "2,000", "9,000", "0.5"] * 9,
        ["9", "09"],
        [*range(0, 2000, 7), *[999] * 9],
        [0] * 90 + [1] * 50 + [2] * 20 + [3] * 6 + [4, 4, 9],
        [3, 4, 5, 9] * 20,
        [*range(30), -4],
        [97, 98, 99] * 9,
        ["ZA", "BW", "NA"],
        ["NA", "EMEA", "APAC"],
        ["Catholic", "Muslim", "None", "Unknown"],
        ["Ann", "Nan", "Null"],
        ["+", "-"],
    ],
)
def test_real_values_stay(values):
    assert not emptied(values)


def test_a_digit_that_names_a_group_stays():
    assert not emptied([1, 2, 3, 9] * 20, "--by")
    assert not emptied([1, 2, 3, 9] * 20, by="x")


def test_the_user_can_say_that_a_value_is_real():
    values = ["lab", "con", "NA", "-99"]
    assert emptied(values, not_missing="NA") == {"-99"}
    assert not emptied(values, verbatim=True)


ROWS = np.arange(120)
COLUMNS = pd.DataFrame(
    {"age": 18 + ROWS % 60, "party": np.array(["con", "lab"])[ROWS % 2], "town": ROWS // 4, "weight": 1 + ROWS % 3}
).astype(str)


def with_code(code):
    return COLUMNS.apply(lambda column: column.mask((ROWS + len(column.name)) % 13 == 0, code))


@pytest.mark.parametrize("code", ["-99", "999", "NA", "NULL"])
def test_a_question_reads_a_code_as_it_reads_an_empty_cell(code):
    asked = {"by": "party", "unit": "town", "weights": "weight", "effects": "party + age"}
    cases = (case_of(with_code(cell), np.ones((120, 1)), np.ones(120), **asked) for cell in (code, ""))
    coded, blank = (Question(case.corpus, case.options) for case in cases)
    assert coded.groupings[0].labels == ["con", "lab"]
    for part in (lambda one: one.weights, lambda one: one.designs[0].unit.codes, lambda one: one.designs[0].row):
        np.testing.assert_array_equal(part(coded), part(blank))
    np.testing.assert_array_equal(coded.designs[0].matrix, blank.designs[0].matrix)
    assert len({one.text for one in coded.notes + coded.design_notes if one.code == "missing-codes"}) == 4
    assert "missing-codes" not in codes(blank.notes)


def test_a_condition_skips_codes_unless_it_names_them():
    table, notes = with_code("999").assign(tokens=1, dropped=""), []

    def kept(condition):
        return rows_to_keep(table, ROWS, Options(where=condition), notes).tolist()

    assert kept("age>60") == table["age"].astype(int).between(61, 77).tolist()
    assert "999" in note(notes, "missing-codes")
    assert kept("age!=999") == (table["age"] != "999").tolist()
    assert kept("party=") == kept("party=999") == (table["party"] == "999").tolist()


def test_the_advice_works_on_a_saved_result(tmp_path):
    shares = np.random.default_rng(1).dirichlet([1, 1], 120)
    result = tc.check(shares, meta=with_code("-99"), by="party", out=tmp_path)
    assert set(result.effects["reference"]) == {"con"}
    advice = note(result, "missing-codes").split()[-1]
    CliRunner().invoke(app, ["report", str(tmp_path), advice], catch_exceptions=False)
    assert set(tc.load(tmp_path).effects["reference"]) == {"-99"}
