import numpy as np
import pandas as pd
import pytest

from topiccheck.corpus.numbers import TwoReadingsError, column_numbers, read_numbers


@pytest.mark.parametrize(
    ("cells", "numbers", "guessed"),
    [
        ("0,985;1,034;3,000", [0.985, 1.034, 3], False),
        ("2.5;1,200;−3", [2.5, 1200, -3], False),
        ("7,3;1.200;1.234,5", [7.3, 1200, 1234.5], False),
        ("1,200,000;3,500", [1_200_000, 3500], False),
        ("1.200.000;3.500", [1_200_000, 3500], False),
        ("1 200;1'200.5;45 %;1e3", [1200, 1200.5, 45, 1000], False),
        ("1.034;2.500", [1.034, 2.5], True),
        ("950;3,500", [950, 3500], True),
        ("950;3.500", [950, 3.5], True),
        (";NA;.;#NULL!;12a;1,2,3", [np.nan] * 4 + [np.inf] * 2, False),
    ],
)
def test_a_column_decides_as_a_whole(cells, numbers, guessed):
    read, guesses = read_numbers(cells.split(";"))
    np.testing.assert_allclose(read, numbers)
    assert guesses.any() == guessed


@pytest.mark.parametrize("cells", ["1.234;0.876", "1,234;0,876", "1.234;2.468", "1,234;2,468;1", "1.234;1.5"])
def test_ordinary_weights_are_not_asked_about(cells):
    assert column_numbers(pd.Series(cells.split(";")), "weight", None, relative=True)[0] == 1.234


def test_weights_are_asked_about_where_the_reading_matters():
    cells = pd.Series(["950", "1.200"])
    with pytest.raises(TwoReadingsError):
        column_numbers(cells, "weight", None, relative=True)
    assert column_numbers(cells, "weight", "comma", relative=True).tolist() == [950, 1200]


def test_the_option_does_not_overrule_a_column_that_is_clear():
    assert read_numbers(["0.876", "1.234"], "comma")[0].tolist() == [0.876, 1.234]
