import pandas as pd
import pytest

from topiccheck.checks.catalogue import completed
from topiccheck.checks.findings import Findings
from topiccheck.checks.topics.verdicts import beside_threshold, judge
from topiccheck.options import Options

STABILITY = {"stable": 0.9, "shaky": 0.7, "unstable": 0.3, "unknown": None}
EXCESS = {"steady": 0.01, "unclear": 0.02, "drifts": 0.05, "strong": 0.1, "untestable": None}


def verdict(stability, level=None, variable="year", handover=False):
    topics = {"topic": [0, 1], "stability": STABILITY[stability], "stability_level": stability, "fate": "vanishes"}
    drift = {"variable": variable, "topic": [0, 1], "level": level, "excess": EXCESS.get(level)}
    found = Findings(
        topics=pd.DataFrame(topics),
        drift=pd.DataFrame(drift | {"era_mi_perm_sd": 0.01, "units": 7})[: 2 if level else 0],
        handovers=pd.DataFrame({"early_topic": [0], "late_topic": [1]})[: int(handover)],
    )
    return judge(
        completed(found), "year" if variable == "year" else None, ["topic 0", "topic 1 (navy)"], Options()
    ).iloc[0]


@pytest.mark.parametrize(
    ("stability", "level", "expected", "said"),
    [
        ("stable", "steady", "sound", "0.90"),
        ("shaky", "steady", "caution", "below 0.8"),
        ("unstable", "steady", "unreliable", "vanishes"),
        ("unknown", "steady", "caution", "unknown"),
        ("stable", "drifts", "caution", "0.050"),
        ("stable", "unclear", "caution", "ruled out"),
        ("stable", "untestable", "caution", "it has 7"),
        ("stable", None, "caution", "without the documents' words"),
        ("stable", "strong", "unreliable", "0.08"),
        ("shaky", "strong", "unreliable", "0.70"),
    ],
)
def test_the_table_of_verdicts(stability, level, expected, said):
    row = verdict(stability, level)
    assert row["verdict"] == expected
    assert said in row["reason"]


def test_a_handover_calls_for_caution():
    row = verdict("stable", "steady", handover=True)
    assert (row["verdict"], row["handover"]) == ("caution", "1")
    assert "topic 1 (navy)" in row["reason"]


def test_a_grouping_is_reported_but_changes_no_verdict():
    row = verdict("stable", "strong", variable="party")
    assert row["verdict"] == "sound"
    assert "differs by party" in row["reason"]


def test_a_figure_never_rounds_across_its_threshold():
    assert [beside_threshold(value, 0.8, 2) for value in (0.7996, 0.8004, 0.75)] == ["0.7996", "0.80", "0.75"]
