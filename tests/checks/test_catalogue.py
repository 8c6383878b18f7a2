import pandas as pd
import pytest

from topiccheck.checks.findings import Findings, merge


def test_two_checks_may_not_give_the_same_column():
    one = Findings(topics=pd.DataFrame({"topic": [0, 1], "excess": [0.1, 0.2]}))
    with pytest.raises(ValueError, match="Two checks give topics the column excess"):
        merge(one, one)
