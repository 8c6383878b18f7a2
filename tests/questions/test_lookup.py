import numpy as np
import pytest

from topiccheck.errors import InputError
from topiccheck.questions.lookup import find_name

TOPICS, THEMES = ["Health", "", "Sea", "War", "war", "1812"], ["Sea"]


@pytest.mark.parametrize(
    ("wanted", "place"),
    [(1, 1), (np.int64(2), 2), ("2", 2), ("Topic 3", 3), (" health", 0), ("SEA", 6), ("war", 4), ("1812", 5)],
)
def test_a_number_or_a_name_finds_its_subject(wanted, place):
    assert find_name(wanted, TOPICS, THEMES) == place


@pytest.mark.parametrize(("wanted", "cause"), [(6, "0 to 5"), (-1, "0 to 5"), ("", "Health, Sea"), ("WAR", "3, 4 are")])
def test_anything_else_is_refused(wanted, cause):
    with pytest.raises(InputError, match=cause):
        find_name(wanted, TOPICS, THEMES)
