import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from topiccheck.checks.drift.published import published_columns, q_score, word_information

from support.information import as_table, plain_parts, plain_q

NAVY = np.array([[1, 9], [8, 2], [10, 10]])  # iron, wooden and ship in two periods


def test_worked_values():
    columns = published_columns(as_table(NAVY), np.zeros((2, 10)))
    assert (columns["mi"], columns["q"]) == pytest.approx((0.138952, 9.924812), abs=1e-6)
    assert word_information(as_table(NAVY)) == pytest.approx([0.082321, 0.056005, 0.000626], abs=1e-6)


@given(arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.sampled_from([0, 0, 1, 2, 7, 10**6])))
def test_mi_and_q_agree_with_the_plain_formulas(counts):
    counts[0, 0] += 1
    table = as_table(counts)
    assert word_information(table) == pytest.approx(plain_parts(counts)[table.words], abs=1e-12)
    assert q_score(table) == pytest.approx(plain_q(counts), abs=1e-6)


def test_p_is_the_share_of_replications_strictly_above():
    observed = np.array([[plain_parts(NAVY).sum()], [plain_q(NAVY)]])
    columns = published_columns(as_table(NAVY), observed * [[0.5, 1 + 1e-14, 1, 1.5], [2, 2, 2, 0]])
    assert (columns["mi_p"], columns["q_p"]) == (0.25, 0.75)
    assert (columns["q_rep_mean"], columns["q_rep_sd"]) == pytest.approx((1.5 * 9.924812, 9.924812))
