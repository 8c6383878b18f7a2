import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from topiccheck.checks.trends import effects, regression
from topiccheck.errors import InputError

from support.interactions import coverage, planted_interaction, with_weights
from support.notes import note
from support.seasons import case_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

RANDOM, ROWS = np.random.default_rng(0), np.arange(240)
COLUMNS = pd.DataFrame(
    {
        "party": np.array(["con", "lab", "lib"])[ROWS % 3],
        "house": np.array(["commons", "lords"])[ROWS // 120],
        "year": 1990 + RANDOM.integers(0, 8, 240),
        "age": RANDOM.integers(20, 80, 240),
        "weight": RANDOM.integers(1, 4, 240),
    }
)
SHARES, LENGTHS = RANDOM.dirichlet([2, 3], 240), RANDOM.integers(5, 50, 240)


def found(formula, columns=COLUMNS, lengths=LENGTHS, shares=SHARES, weights=None, **options):
    return effects.check.run(with_weights(case_of(columns, shares, lengths, effects=formula, **options), weights))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("party * s(year, df=4)", "party * bs(year, df=4)"),
        ("C(party, ref='lib') * house + year + I(year^2)", "party * house + year + I(year**2)"),
        ("0 + house / log(year)", "house * np.log(year)"),
    ],
)
@pytest.mark.parametrize("weights", [None, "weight"])
def test_predictions_contrasts_and_gaps_equal_the_means_of_statsmodels_predictions(ours, theirs, weights):
    tables, weight = found(ours, weights=weights).tables, LENGTHS * (COLUMNS[weights] if weights else 1)
    model = smf.wls(f"y ~ {theirs}", COLUMNS.assign(y=SHARES[:, 1]), weights=weight).fit()

    def mean(**fixed):
        return np.average(model.predict(COLUMNS.assign(**fixed).astype(COLUMNS.dtypes)), weights=weight)

    def gap(row, **fixed):
        return mean(**{row.column: row.group}, **fixed) - mean(**{row.column: row.reference}, **fixed)

    expected = {
        "predictions": lambda row: mean(**{row.column: row.value}),
        "group_predictions": lambda row: mean(**{row.column: row.value, row.by: row.group}),
        "contrasts": gap,
        "gaps": lambda row: gap(row, **{row.along: row.value}),
    }
    for name, value in expected.items():
        rows = tables[name].query("topic == 1").iloc[::3]
        assert len(rows)
        np.testing.assert_allclose(rows["estimate"], [value(row) for row in rows.itertuples()], atol=1e-7)


def test_errors_equal_those_of_statsmodels_with_hc2(monkeypatch):
    monkeypatch.setattr(regression, "noisy_size", lambda *_: 1e12)  # the working model of CR2 itself
    case = case_of(COLUMNS, SHARES[:, :1], LENGTHS, effects="house * year")
    design = case.question.designs[0]
    made = effects.Predictions(design, effects.Estimates(case.ensemble, regression.Regression(design, LENGTHS)), [])
    model = smf.wls("y ~ house * year", COLUMNS.assign(y=SHARES[:, 0]), weights=LENGTHS).fit(cov_type="HC2")
    year = np.average(COLUMNS["year"], weights=LENGTHS)
    sums = {"of_columns": [1, 0, year, 0], "contrasts": [0, 1, 0, year], "of_groups": [1, 0, 1990, 0]}
    for name, row in (sums | {"gaps": [0, 1, 0, 1990]}).items():
        first = next(getattr(made, name)()).iloc[0]
        error = (first["high"] - first["estimate"]) / first["critical"]
        assert error == pytest.approx(model.t_test(np.array(row)).sd.item(), rel=0.002)


def test_joint_tests_of_a_balanced_design_equal_statsmodels_f_tests():
    tests = found("party * house", lengths=np.ones(240)).joint_tests.query("topic == 0")
    full, *fewer = (
        smf.ols(f"y ~ {terms}", COLUMNS.assign(y=SHARES[:, 0])).fit()
        for terms in ("party * house", "house", "party", "party + house")
    )
    statistic, p_value, count = np.transpose([full.compare_f_test(one) for one in fewer])
    assert (tests["term"].tolist(), tests["coefficients"].tolist()) == (["party", "house", "party:house"], list(count))
    np.testing.assert_allclose(tests["statistic"], statistic, rtol=1e-6)
    np.testing.assert_allclose(tests["p_value"], p_value, atol=0.002)


def test_a_joint_test_depends_on_no_reference_or_zero_and_of_one_coefficient_is_its_own():
    one, other = found("party * year + age"), found("0 + C(party, ref='lib') * center(year) + age")
    np.testing.assert_allclose(one.joint_tests["statistic"], other.joint_tests["statistic"], rtol=0.01)
    np.testing.assert_allclose(*(table.query("term == 'age'")["p_value"] for table in (one.joint_tests, one.effects)))


def test_a_gap_that_reverses_is_found_though_the_groups_are_alike_on_average():
    lean = 0.02 * (COLUMNS["year"] - COLUMNS["year"].mean()) * np.where(ROWS < 120, -1, 1)
    made = found("house * s(year, df=3)", shares=0.4 + 0.2 * SHARES + np.outer(lean, [1, -1]))
    assert made.contrasts.eval("low < 0 < high").all()
    assert (made.joint_tests.query("term == 'house:s(year, df=3)'")["fdr"] < 1e-6).all()
    change = made.gaps.dropna().iloc[0]
    assert change["value"] == "1997"
    assert 0.2 < change["change_low"] < 0.28 < change["change_high"]


def test_intervals_cover_the_truth_and_joint_tests_keep_their_level():
    random = np.random.default_rng(1)
    rates = coverage([planted_interaction(200, 0.7, 300, random, weighted=True, n_topics=100) for _ in range(3)])
    assert all(0.93 <= rates[name] <= 0.97 for name in ("predictions", "group_predictions", "contrasts", "gaps")), rates
    assert rates["null joint p <= .05"] <= 0.06


def test_a_groups_curve_ends_where_its_texts_do():
    made = found("house * year", COLUMNS.assign(year=np.where(ROWS < 120, 1900 + ROWS, 1983 + ROWS % 20)))
    lords = made.group_predictions.query("topic == 0 and group == 'lords'")
    assert lords["value"].tolist() == ["1983", "1985", "1990", "1995", "2000", "2002"]
    assert lords["documents"].sum() == 120
    assert set(made.gaps["value"]) == set(lords["value"])
    assert "lords" in note(made, "predictions-withheld")
    assert made.contrasts.empty
    assert set(made.predictions["value"]) <= {"commons", *map(str, range(1983, 2003))}


def test_a_condition_makes_two_groups_or_a_step_in_a_curve():
    made = found("I(age >= 51)")
    assert made.contrasts.iloc[0][["group", "reference"]].tolist() == ["age >= 51", "not age >= 51"]
    assert made.contrasts["estimate"][0] == pytest.approx(made.effects["estimate"][1])
    assert {"50", "51"} <= set(found("age + I(age >= 51)").predictions["value"])


def test_of_two_numbers_that_interact_each_is_shown_at_three_values_of_the_other():
    assert found("age * year").group_predictions.groupby("by")["group"].nunique().to_dict() == {"age": 3, "year": 3}


def test_no_share_is_predicted_that_needs_a_combination_without_texts():
    made = found("party * house", COLUMNS.assign(party=COLUMNS["party"].mask((ROWS % 3 == 1) & (ROWS >= 120), "con")))
    assert set(made.predictions["value"]) == {"con", "lib", "commons"}
    assert set(made.gaps.query("group == 'lab'")["value"]) == {"commons"}


def test_by_alone_gives_every_pair_of_groups():
    made = found(None, by="party")
    contrasts = made.contrasts.query("topic == 0")
    assert (contrasts["group"] + contrasts["reference"]).tolist() == ["labcon", "libcon", "liblab"]
    np.testing.assert_allclose(contrasts[["estimate", "low", "fdr"]][:2], made.effects[["estimate", "low", "fdr"]][:2])


def test_a_default_spline_too_fine_for_a_group_becomes_stiffer():
    made = found("house * s(age)", COLUMNS.assign(age=np.where(ROWS < 120, ROWS, ROWS % 6 * 20)))
    assert made.joint_tests["coefficients"].tolist()[:3] == [5, 8, 4]
    assert "df=4" in note(made, "simpler-spline")


def test_a_weight_counts_as_so_many_copies_in_the_same_unit_and_its_scale_is_nothing():
    columns = COLUMNS.assign(speaker=ROWS % 40, weight=np.where(ROWS < 9, 0, COLUMNS["weight"]))
    copies, asked = ROWS.repeat(columns["weight"]), {"by": "party", "unit": "speaker"}
    copied = found(
        None, columns.iloc[copies].reset_index(drop=True), LENGTHS[copies], SHARES[copies], **asked
    ).contrasts
    written = [f"{weight},000" if weight else "" for weight in columns["weight"]]
    weighted = found(None, columns.assign(weight=written), weights="weight", **asked).contrasts
    np.testing.assert_allclose(weighted["estimate"], copied["estimate"], atol=1e-9)
    np.testing.assert_allclose(weighted["high"] - weighted["low"], copied["high"] - copied["low"], rtol=0.01)


@pytest.mark.parametrize(("weight", "cause"), [(ROWS - 1, "holds -1"), ("heavy", "holds heavy"), (0, "above 0")])
def test_impossible_weights_are_refused(weight, cause):
    with pytest.raises(InputError, match=cause):
        found("party", COLUMNS.assign(weight=weight), weights="weight")
