import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import linalg, sparse, stats

from topiccheck.checks.trends import effects, periods, regression
from topiccheck.checks.trends.ratio import Ratio
from topiccheck.models.distributions import Distributions
from topiccheck.questions.question import Question

from support.notes import codes, note
from support.seasons import case_of, planted_effects

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def sample(n=240, n_units=30, seed=0):
    """Columns, smoothed shares and lengths. The party is a unit's, and the rest vary within it."""
    random = np.random.default_rng(seed)
    unit, counts = random.integers(0, n_units, n), random.poisson(2, (n, 3))
    columns = {
        "speaker": unit,
        "party": np.array(["con", "lab", "lib"])[unit % 3],
        "house": random.choice(["commons", "lords"], n),
        "year": random.integers(1950, 2000, n),
        "age": random.uniform(20, 80, n).round(1),
    }
    shares = Distributions.from_counts(sparse.csr_array(counts), np.array([0.1, 0.5, 1]))
    return pd.DataFrame(columns), shares, counts.sum(axis=1) + 1


@pytest.mark.parametrize(
    "formula",
    [
        "party + year",
        "party * house + age",
        "party * year",
        "0 + party",
        "house / age",
        "(party + house + age) ** 2 - house:age",
        "C(party, Treatment('lab')) + I(year - 1970)",
        "center(age):party",
    ],
)
def test_terms_and_estimates_equal_statsmodels(formula):
    columns, shares, weights = sample()
    table = effects.check.run(case_of(columns, shares, weights, effects=formula, unit="speaker", time="year")).effects
    for topic, rows in table.groupby("topic"):
        expected = smf.wls(f"y ~ {formula}", columns.assign(y=shares.dense()[:, topic]), weights=weights).fit().params
        assert dict(zip(rows["term"], rows["estimate"], strict=True)) == pytest.approx(expected.to_dict(), abs=1e-6)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("s(age)", "bs(age, df=10)"),
        ("bs(age, df=4, degree=2)", "bs(age, df=4, degree=2)"),
        ("poly(age, 2)", "age + I(age**2)"),
    ],
)
def test_a_spline_adjusts_the_other_terms_as_in_statsmodels(ours, theirs):
    columns, shares, weights = sample()
    table = effects.check.run(case_of(columns, shares, weights, effects=f"party + {ours}")).effects.query("topic == 0")
    expected = smf.wls(f"y ~ party + {theirs}", columns.assign(y=shares.dense()[:, 0]), weights=weights).fit().params
    assert len(table) == len(expected)
    assert table.set_index("term")["estimate"]["party[T.lab]"] == pytest.approx(expected["party[T.lab]"], abs=1e-7)


def test_two_groups_of_equal_units_give_students_t_test():
    shares, party = np.random.default_rng(1).dirichlet([2, 3], 12), np.array(["a", "b"] * 6)
    row = effects.check.run(case_of({"party": party}, shares, np.ones(12), by="party")).effects.iloc[0]
    test = stats.ttest_ind(shares[1::2, 0], shares[::2, 0])
    assert (row["term"], row["column"], row["reference"]) == ("party[T.b]", "party", "a")
    assert [row["low"], row["high"], row["p_value"]] == pytest.approx([*test.confidence_interval(), test.pvalue])


@pytest.mark.parametrize("block", [2**21, 21])
@pytest.mark.parametrize("unit", ["speaker", None])
def test_variances_equal_plain_cr2_on_the_documents(unit, block, monkeypatch):
    monkeypatch.setattr(regression, "BLOCK_CELLS", block)
    monkeypatch.setattr(regression, "noisy_size", lambda *_: 1e12)  # the working model of CR2 itself
    columns, shares, weights = sample()
    case = case_of(columns, shares, weights, effects="party + house", unit=unit)
    design = Question(case.corpus, case.options).designs[0]
    x, y = (values * np.sqrt(weights)[:, None] for values in (design.matrix[design.row], shares.dense()))
    solver, expected = np.linalg.pinv(x), 0
    for inside in (design.unit.codes == one for one in np.unique(design.unit.codes)):
        correction = linalg.inv(linalg.sqrtm(np.eye(inside.sum()) - x[inside] @ solver[:, inside]))
        expected += (solver[:, inside] @ correction @ (y - x @ solver @ y)[inside]) ** 2
    fitted = regression.Regression(design, 1.0 * weights)
    np.testing.assert_allclose(fitted.fit(shares).errors(fitted.back).variance, expected, rtol=1e-5)


def test_the_ratio_of_an_estimate_to_its_error_matches_simulation():
    random = np.random.default_rng(2)
    mixing = random.normal(size=(5, 6)) * [4, 2, 1, 1, 1, 1]
    mixing[0] /= np.linalg.norm(mixing[0])
    estimate, *scores = mixing @ random.normal(size=(6, 200_000))
    squares = (np.array(scores) ** 2).sum(axis=0) + 3 * random.chisquare(4, 200_000)
    simulated, covariance = np.abs(estimate) / np.sqrt(squares / squares.mean()), mixing @ mixing.T
    ratio = Ratio.of(covariance[1:, 1:], covariance[0, 1:], np.full(4, 3.0))
    assert ratio.p_values(np.quantile(simulated, [0.5, 0.95, 0.99])) == pytest.approx([0.5, 0.05, 0.01], rel=0.06)


@pytest.mark.parametrize(("n_units", "spread"), [(16, 0), (16, 1.5), (80, 1.5), (1000, 1.5)])
def test_intervals_cover_a_planted_effect_and_null_effects_are_rarely_found(n_units, spread):
    random, tables = np.random.default_rng(3), []
    for _ in range(6):
        case, truth = planted_effects(n_units, spread, 200, random, n_topics=100)
        tables.append(effects.check.run(case).effects.query("column != ''").assign(truth=truth.ravel()))
    found = pd.concat(tables)
    assert 0.92 <= found.eval("low <= truth <= high").mean() <= 0.98
    assert (found.query("truth == 0")["p_value"] <= 0.05).mean() <= 0.07
    assert ((found["p_value"] <= 0.05) == ~found.eval("low <= 0 <= high")).all()


def test_by_alone_gives_each_groups_share_and_their_differences_with_fdr_over_the_topics():
    columns, shares, weights = sample()
    found = effects.check.run(case_of(columns, shares, weights, by=["party", "house"], unit="speaker"))
    means = {}
    for (column, group), rows in found.predictions.groupby(["column", "value"]):
        means[group] = np.average(shares.dense(), axis=0, weights=weights * (columns[column] == group))
        np.testing.assert_allclose(rows["estimate"], means[group], atol=1e-7)
    assert set(found.joint_tests["term"]) == {"party", "house"}
    assert list(found.effects["term"].unique()) == ["party[T.lab]", "party[T.lib]", "house[T.lords]"]
    for term, rows in found.effects.groupby("term"):
        difference = means[term.split(".")[1][:-1]] - means[rows["reference"].iloc[0]]
        np.testing.assert_allclose(rows["estimate"], difference, atol=1e-7)
        np.testing.assert_allclose(rows["fdr"], stats.false_discovery_control(rows["p_value"]))
    assert found.summary["effects"]["units"] == 30


def test_runs_that_disagree_widen_the_interval_of_their_topics_alone():
    columns, shares, weights = sample()
    other = shares.dense() + np.outer(columns["house"] == "lords", [0.2, -0.2, 0])
    one, two = (
        effects.check.run(case_of(columns, shares, weights, runs, by="house")).effects for runs in ([], [other])
    )
    assert ((two["high"] - two["low"]) / (one["high"] - one["low"])).round(3).gt(1).tolist() == [True, True, False]


@pytest.mark.parametrize("asked", [{"by": "party"}, {"effects": "party + age"}])
def test_a_group_of_one_unit_is_left_out_and_named(asked):
    columns, shares, weights = sample()
    columns.loc[columns["speaker"] == 0, "party"] = "a lone voice"
    case = case_of(columns, shares, weights, unit="speaker", **asked)
    found = effects.check.run(case)
    assert set(found.effects["reference"]) <= {"con", ""}
    assert found.summary["effects"]["units"] == 29
    assert "a lone voice" in note(periods.check.run(case) if "by" in asked else found, "small-groups")


def test_the_units_own_column_adjusts_the_others_and_gets_no_interval():
    found = effects.check.run(case_of(*sample(), effects="C(speaker) + age", unit="speaker"))
    assert set(found.effects.dropna()["term"]) == {"age"}
    assert "effects-of-one-unit" in codes(found)


def test_more_coefficients_than_units_get_their_joint_test():
    random, year = np.random.default_rng(5), np.arange(480) % 6
    columns = {"year": 2000 + year, "party": np.array(["con", "lab"])[np.arange(480) // 6 % 2]}
    shares = random.dirichlet([1, 1, 1], 480)
    case = case_of(columns, shares, np.full(480, 10), time="year", unit="year", effects="party * s(year, df=3)")
    assert effects.check.run(case).joint_tests["p_value"].between(0.001, 1).all()


def test_of_very_many_groups_the_largest_are_compared():
    group = np.arange(60).repeat(np.arange(3, 63))
    shares = np.random.default_rng(4).dirichlet([1, 1], len(group))
    found = effects.check.run(case_of({"town": group}, shares, np.ones(len(group)), by="town"))
    assert (found.effects["term"].nunique(), found.effects["reference"][0]) == (49, "10")
    assert "50 largest of the 60" in note(found, "too-many-groups")


def test_a_constant_or_unused_topic_has_no_effect():
    columns, _, weights = sample()
    table = effects.check.run(case_of(columns, np.tile([0.3, 0.7, 0], (240, 1)), weights, by="party")).effects
    assert (table["p_value"] > 0.9).all()
