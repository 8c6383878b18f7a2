import numpy as np
import pytest

from topiccheck.corpus.numbers import read_numbers


@pytest.mark.parametrize(
    ("cells", "numbers", "guessed"),
    [
        ("0,985;1,034;3,000", [0.985, 1.034, 3], False),
        ("2.5;1,200;−3", [2.5, 1200, -3], False),
        ("7,3;1.200;1.234,5", [7.3, 1200, 1234.5], False),
        ("1,200,000;3,500", [1_200_000, 3500], False),
        ("1.200.000;3.500", [1_200_000, 3500], False),
        ("1 200;1'200.5;45 %;1e3", [1200, 1200.5, 45, 1000], False),
        ("1.034;2.500", [1.034, 2.5], False),
        ("950;3,500", [950, 3500], True),
        ("950;3.500", [950, 3.5], True),
        (";NA;.;#NULL!;12a;1,2,3", [np.nan] * 4 + [np.inf] * 2, False),
    ],
)
def test_a_column_decides_as_a_whole(cells, numbers, guessed):
    read, guesses = read_numbers(cells.split(";"))
    np.testing.assert_allclose(read, numbers)
    assert guesses.any() == guessed
