import numpy as np
import pytest

import topiccheck as tc

from support.notes import codes
from support.peers import planted, shares_of, state_text

NAMES = ["C:\\texts\\a b.txt", "file:/texts/b%20c.txt", "007"]
SHARES = [[0.5, 0.4995, 0.0005], [0.125, 0.25, 0.625], [0.25, 0.5, 0.25]]


def lines(cells, separator="\t", shares=SHARES, names=NAMES):
    rows = [
        separator.join([str(n), name, *cells(row)]) for n, (name, row) in enumerate(zip(names, shares, strict=True))
    ]
    return "\n".join(rows).replace("0.0005", "5.0E-4") + "\n"


def pairs(row, least=0):
    return [str(cell) for topic in np.argsort(row)[::-1] if row[topic] > least for cell in (topic, row[topic])] + [""]


DENSE, HEADER = lines(lambda row: map(str, row)), "#doc name topic proportion ...\n"


@pytest.mark.parametrize(
    "content", [DENSE, HEADER + DENSE, HEADER + lines(pairs), HEADER + lines(pairs, " "), DENSE.replace("\n", "\r\n")]
)
def test_each_layout(tmp_path, content):
    (tmp_path / "model").write_bytes(content.encode())
    result = tc.check(tmp_path / "model")
    assert result.summary["source"] == "MALLET doc-topics"
    assert result.documents["id"].tolist() == NAMES
    np.testing.assert_allclose(shares_of(result), SHARES)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DENSE[:-6], "line 3, does not hold"),
        (DENSE[:-4], "line 3, has shares that sum to 0.75"),
        (DENSE.replace("\n1\t", "\n2\t"), 'line 2, begins with "2", not 1'),
        (HEADER + lines(pairs).replace("2\t0.625", "1\t0.625"), "line 3, does not hold"),
        (HEADER, "no shares"),
    ],
)
def test_damage_is_named_with_its_line(tmp_path, content, message):
    (tmp_path / "model").write_text(content)
    with pytest.raises(tc.InputError, match=message):
        tc.check(tmp_path / "model")


def test_shares_cut_off_at_a_threshold_are_still_the_same_fit_as_their_state(tmp_path):
    (tmp_path / "state").write_text(state_text(planted()))
    shares = np.nan_to_num(shares_of(tc.check(tmp_path / "state", runs=1)), nan=0.25)
    names = [f"n{row}" for row in range(len(shares))]
    (tmp_path / "cut").write_text(HEADER + lines(lambda row: pairs(row, 0.1), shares=shares, names=names))
    assert "shares-cut-off" in codes(tc.check(tmp_path / "cut"))
    result = tc.check([tmp_path / "cut", tmp_path / "state"], runs=1)
    assert (result.summary["runs"], result.summary["source"]) == (1, "MALLET state")
    assert result.documents["id"].tolist() == names
