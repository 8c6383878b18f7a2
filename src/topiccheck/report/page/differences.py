"""How groups differ, in numbers: the effects, and each group's share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import Measure
from topiccheck.report.charts.curves import largest
from topiccheck.report.charts.effects import effect_table, numbers
from topiccheck.report.charts.predictions import telling_views

MOST_ROWS = 15_000  # of one table, over all topics: a large model shows fewer terms
MOST_GROUPS = 8  # side by side
MOST_LEADING = 6
MOST_POINTS = 300_000  # of the predictions and gaps over all topics: a larger model leaves their charts to Python

Record = dict[str, Any]


@dataclass(frozen=True)
class Differences:
    by_term: dict[str, list[Record]]  # rows of effect_table, largest first
    by_measure: dict[int, list[Record]]
    terms_left_out: int
    of_groups: bool  # some term is a plain contrast
    leading: list[Record]  # the largest clear difference between groups of each of a few usable topics
    shares: dict[str, dict[int, list[Record]]]  # by column and topic: the largest groups' rows of predictions.csv
    views: list[str]  # the variables of the charts of predictions and gaps
    tests: dict[int, dict[str, float]]  # each measure's false discovery rate for each term of the formula


def build_differences(findings: Findings, measures: Sequence[Measure]) -> Differences:
    table, room = effect_table(findings), max(2, MOST_ROWS // len(measures))
    terms = table["effect"].unique()
    by_term: dict[str, list[Record]] = {term: [] for term in terms[:room]}
    by_measure: dict[int, list[Record]] = {}
    for record in table[table["effect"].isin(by_term)].to_dict("records"):
        by_term[record["effect"]].append(record)
        by_measure.setdefault(record["topic"], []).append(record)
    for records in by_term.values():
        records.sort(key=lambda record: -abs(record["estimate"]))
    sound = [measure["topic"] for measure in measures if measure["verdict"] == "sound" and not measure["set_aside"]]
    clear = table[table["beyond_chance"] & table["contrast"] & table["topic"].isin(sound)]
    # By the end of the interval that is nearer to zero, so that a small group's wild estimate does not lead.
    least = clear[["low", "high"]].astype(float).abs().min(axis=1)
    leading = clear.loc[least.sort_values(ascending=False).index].drop_duplicates("topic").head(MOST_LEADING)
    shares: dict[str, dict[int, list[Record]]] = {}
    for column, rows in findings.predictions.groupby("column", sort=False):
        if column not in numbers(findings):
            groups = largest(rows[rows["topic"] == 0].set_index("value")["documents"], MOST_GROUPS)[0]
            rows = rows[rows["value"].isin(groups)].assign(low=rows["low"].clip(lower=0))
            shares[column] = {topic: own.to_dict("records") for topic, own in rows.groupby("topic")}
    left_out, of_groups = len(terms) - len(by_term), bool(table["contrast"].any())
    tests: dict[int, dict[str, float]] = {}
    for row in findings.joint_tests.itertuples():
        tests.setdefault(row.topic, {})[row.term] = row.fdr
    points = len(findings.predictions) + len(findings.group_predictions) + len(findings.gaps)
    shown = telling_views(findings) if points <= MOST_POINTS else []
    return Differences(by_term, by_measure, left_out, of_groups, leading.to_dict("records"), shares, shown, tests)
