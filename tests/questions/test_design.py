import numpy as np
import pandas as pd
import pytest

from topiccheck.errors import InputError
from topiccheck.questions.question import Question

from support.notes import codes, note
from support.seasons import case_of

ROWS = np.arange(360)
COLUMNS = pd.DataFrame(
    {
        "Party": np.array(["con", "lab", "o'neill: [x]"])[ROWS % 3],
        "speaker": [f"s{row % 12}" for row in ROWS],
        "year": 1950 + ROWS % 41,
        "date": [f"{1950 + row % 41}-07-02" for row in ROWS],
        "Home town": np.array(["Hull", "York"])[ROWS // 180],
        "GDP (real)": [f"{row % 7},5" for row in ROWS],
        "pub-year": ROWS % 5,
        "age": ["" if row < 6 else "NA" if row < 9 else row % 50 for row in ROWS],
        "pages": ["12a" if row == 5 else row % 9 for row in ROWS],
        "title": [f"title {row}" for row in ROWS],
        "same": "x",
    }
)


def question(formula, columns=COLUMNS, **options):
    case = case_of(columns, np.ones((len(columns), 1)), np.ones(len(columns)), effects=formula, **options)
    return Question(case.corpus, case.options)


def design(*arguments, **options):
    return question(*arguments, **options).designs[0]


def notes(*arguments):
    return question(*arguments).design_notes


@pytest.mark.parametrize(
    ("formula", "last", "reference"),
    [
        ("~ party", "party[T.o'neill: [x]]", "con"),
        ("home town", "home town[T.York]", "Hull"),
        ("`Home town`:party + party", "Home town[T.York]:party[o'neill: [x]]", "Hull"),
        ("GDP (real)", "GDP (real)", ""),
        ("year + pub-year", "pub-year", ""),
        ("C(pub-year)", "C(`pub-year`)[T.4]", "0"),
        ("C(Home town, ref=“york”)", "C(`Home town`, ref='york')[T.Hull]", "York"),
        ('relevel(factor(pub-year), ref = "4")', "relevel(factor(`pub-year`), ref='4')[T.3]", "4"),
        ("ns(year, 3)", "ns(year, 3)[3]", ""),
        ("s(pub-year)", "s(`pub-year`)[4]", ""),
        ("splines::bs(year)", "bs(year)[3]", ""),
        ("s(as.numeric(year), 3)", "s(as.numeric(year), 3)[3]", ""),
        ("(party + pub-year)^2 - 1", "party[T.o'neill: [x]]:pub-year", "con"),
        ("I(party == 'lab')", "I(party == 'lab')", ""),
    ],
)
def test_terms_are_named_as_they_were_written(formula, last, reference):
    assert design(formula).terms.iloc[-1][["term", "reference"]].tolist() == [last, reference]


@pytest.mark.parametrize(
    ("formula", "options", "values"),
    [
        ("GDP (real)", {}, ROWS % 7 + 0.5),
        ("year", {"time": "year"}, COLUMNS["year"]),
        ("date", {"time": "date"}, COLUMNS["year"] + 0.5),
        ("I(year >= 1970)", {}, COLUMNS["year"] >= 1970),
        ("I(date > 1970)", {"time": "date"}, COLUMNS["year"] > 1970),
        ("I(date == 1970)", {}, COLUMNS["year"] == 1970),
        ("I(date >= '1970-07-03')", {}, COLUMNS["year"] > 1970),
        ("I(party != 'LAB')", {}, ROWS % 3 != 1),
        ("I(pub-year^2)", {}, (ROWS % 5) ** 2),
        ("log(year)", {}, np.log(COLUMNS["year"])),
    ],
)
def test_numbers_have_their_values(formula, options, values):
    made = design(formula, **options)
    np.testing.assert_allclose(made.matrix[made.row, 1], 1.0 * values, atol=0.003)


def test_a_natural_spline_holds_every_straight_line():
    made = design("ns(year, 3)")
    assert np.linalg.lstsq(made.matrix[made.row], COLUMNS["year"])[1] == pytest.approx(0, abs=1e-12)


def test_numbers_named_by_by_are_groups():
    assert design("pub-year", by="pub-year").terms["term"][1] == "pub-year[T.1]"


def test_missing_values_and_stray_dates_are_left_out_and_counted():
    made = question("age + year", COLUMNS.assign(year=np.where(ROWS == 20, 2950, COLUMNS["year"])), time="year")
    assert np.flatnonzero(made.designs[0].row < 0).tolist() == [*range(9), 20]
    age, year = (one.text for one in made.design_notes if one.code == "effects-leave-out")
    assert all(part in age for part in ("9 documents", '"age"'))
    assert all(part in year for part in ("1 document ", '"year"'))


def test_likely_misreadings_are_pointed_out():
    assert "center(year)" in note(notes("party * year"), "uncentred-interaction")
    assert "uncentred-interaction" not in codes(notes("party * center(year)"))


def test_a_combination_that_never_occurs_is_named():
    made = question("party * home town", COLUMNS[(COLUMNS["Party"] != "lab") | (ROWS < 180)].reset_index(drop=True))
    assert len(made.designs[0].terms) == 5
    assert "party[T.lab]:home town[T.York]" in note(made.design_notes, "absent-combinations")


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("", "ends where a column"),
        ("party +", "ends where a column"),
        ("(party", "closing bracket"),
        ("party, year", 'has ","'),
        ("1", "names no column"),
        ("share ~ party", "left side"),
        ("year + (1 | speaker)", "--unit speaker"),
        ("s(log(year))", "and not log"),
        ("Partie", 'Did you mean "Party"'),
        ("year^2", r"write I\(year\^2\)"),
        ("C(party, Treatment('whig'))", "does not have. It has: con, lab"),
        ("s(year, df=50)", "41 distinct values"),
        ("s(year, knots=3)", "then df from 1 to 99"),
        ("log(pub-year)", "has no value where"),
        ("log(party)", "as numbers, but it holds con"),
        ("pages", "holds 12a"),
        ("same", "has one value"),
        ("title", "360 groups"),
        ("party + speaker", "cannot be told apart"),
        ("C(year) * speaker", "coefficients or more"),
        ("(" * 100 + "party" + ")" * 100, "pairs of brackets"),
        ("party + " * 200, "limit is 1,000"),
        ("party*year*age*same*pages*title*date", "more than 64 terms"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(formula, cause):
    with pytest.raises(InputError, match=cause):
        design(formula)


@pytest.mark.parametrize(
    ("formula", "cause"), [("party", "two groups with 3 or more"), ("year", "2 values of .* cannot give")]
)
def test_too_few_units_are_refused(formula, cause):
    with pytest.raises(InputError, match=cause):
        design(formula, unit="home town")


@pytest.mark.parametrize("form", ["{}", "party + {{{}}}", "I({})", "C(party, {})", "s(year, df={})", "`{}`", "Q({})"])
def test_a_formula_is_never_run_as_code(form, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        design(form.format("open('ran', 'w')"))
    assert not list(tmp_path.iterdir())


def test_a_column_named_like_code_is_only_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "open('ran', 'w')"
    assert design(name, COLUMNS.rename(columns={"year": name})).terms["term"][1] == name
    assert not list(tmp_path.iterdir())
