"""Formulas against lm() and the package splines of R 4.6.1, for y <- sin(1:50) + (1:50) / 10."""

import numpy as np
import pandas as pd
import pytest

from topiccheck.errors import InputError
from topiccheck.questions.question import Question

from support.seasons import case_of

ROWS = np.arange(1, 51)
Y = np.sin(ROWS) + ROWS / 10
COLUMNS = pd.DataFrame(
    {
        "low": [*[0] * 30, *range(1, 21)],
        "middle": [*range(1, 6), *[6] * 30, *range(7, 22)],
        "high": [*range(1, 21), *[21] * 30],
        "z": ROWS**1.5,
        "party": np.resize(["con", "lab", "lib"], 50),
        "ward": np.resize([10, 2, 30], 50),
    }
)


def design(formula):
    case = case_of(COLUMNS, np.ones((50, 1)), np.ones(50), effects=formula)
    return Question(case.corpus, case.options).designs[0]


def fit(formula):
    made = design(formula)
    coefficients = np.linalg.lstsq(made.matrix[made.row], Y)[0]
    return coefficients, made.matrix[made.row] @ coefficients


@pytest.mark.parametrize(
    ("formula", "coefficients"),
    [
        ("relevel(party, ref=2)", [2.616147, -0.118949, -0.086520]),
        ("relevel(factor(ward), ref=2)", [2.497198, 0.118949, 0.032429]),
        ("relevel(factor(ward), ref='2')", [2.616147, -0.118949, -0.086520]),
        ("ns(z)", [0.716187, 5.594596]),
        ("ns(z, 2)", [0.422513, 5.666561, 3.199408]),
        ("bs(z)", [0.441996, 2.112447, 3.871513, 4.194877]),
        ("bs(z, 5, degree=2)", [0.473252, 0.278079, 1.663154, 2.621777, 4.223570, 4.039573]),
        ("bs(low, 5)", [1.559335, -1.012454, 2.929506, 0.310737, 4.439830, 2.661338]),
        ("ns(low, 4)", [1.559335, 1.786810, 1.972759, 4.466530, 2.155200]),
        ("bs(middle, 6)", [1.114539, -0.175880, -2.859650, 2.987179, 2.349320, 4.220725, 3.202629]),
        ("ns(middle, 5)", [1.489847, 0.582631, 2.375252, 4.111576, 0.096734, 4.845884]),
        ("bs(high, 5)", [0.931146, -1.918085, 2.252222, -0.265108, 5.008542, 2.582276]),
        ("ns(high, 3)", [0.397612, 1.326272, 3.530737, 2.588360]),
        ("I(z >= 100) - 1", [1.187375, 3.533310]),
        ("I(z >= 100) * party", [1.068539, 2.428719, 0.157446, 0.199062, -0.065445, -0.185118]),
        ("party + I(z >= 100):party", [1.068539, 0.157446, 0.199062, 2.428719, 2.363274, 2.243602]),
    ],
)
def test_coefficients(formula, coefficients):
    np.testing.assert_allclose(fit(formula)[0], coefficients, atol=1e-6)


@pytest.mark.parametrize(
    ("formula", "fitted"),
    [("I(z >= 100):party", [1.068539, 3.511202, 3.589259]), ("s(middle, 14)", [0.939767, 2.098993, 4.726385])],
)
def test_fitted_values_where_r_has_a_coefficient_too_many(formula, fitted):
    np.testing.assert_allclose(fit(formula)[1][[0, 32, 49]], fitted, atol=1e-6)


def test_a_condition_keeps_its_name_where_it_is_a_contrast():
    assert design("I(z >= 100)").terms["term"].tolist() == ["Intercept", "I(z >= 100)"]
    assert design("I(z >= 100) - 1").terms["term"].tolist() == ["I(z >= 100)[False]", "I(z >= 100)[True]"]


@pytest.mark.parametrize(("formula", "advice"), [("bs(z, 5, 2)", "degree=2"), ("ns(low, 2)", r"s\(low\)")])
def test_what_cannot_have_rs_meaning_is_refused(formula, advice):
    with pytest.raises(InputError, match=advice):
        design(formula)
