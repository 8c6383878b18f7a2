"""How groups differ, in numbers: the effects, and each group's share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import Measure
from topiccheck.corpus.columns import plain
from topiccheck.report.charts.effects import effect_table, numbers
from topiccheck.report.charts.marks import largest
from topiccheck.report.charts.predictions import telling_views
from topiccheck.report.prose.overview import is_general
from topiccheck.report.variables import time_variable

MOST_ROWS = 15_000  # in the tables of effects, over all topics. A large model therefore shows fewer terms.
MOST_GROUPS = 8  # side by side
MOST_LEADING = 6
MOST_POINTS = 300_000  # of the predictions and gaps over all topics: a larger model leaves their charts to Python

Record = dict[str, Any]


@dataclass(frozen=True)
class Differences:
    by_term: dict[str, list[Record]]  # rows of effect_table, largest first
    by_measure: dict[int, list[Record]]
    of_subjects: dict[int, list[Record]]  # the subjects' rows, including those that could not be corrected
    terms_left_out: int
    of_groups: bool  # some term is a plain contrast
    ignores_dates: bool  # the texts have dates, and the formula does not allow for them
    leading: list[Record]  # the largest clear difference between groups of each of a few usable topics
    shares: dict[str, dict[int, list[Record]]]  # by column and topic: the largest groups' rows of predictions.csv
    views: list[str]  # the variables of the charts of predictions and gaps
    tests: dict[int, list[Record]]  # each measure's rows of joint_tests.csv


def build_differences(findings: Findings, measures: Sequence[Measure]) -> Differences:
    table, room = effect_table(findings), max(2, MOST_ROWS // len(measures))
    terms = table["effect"].unique()
    every = table[table["effect"].isin(terms[:room])]
    shown = every.dropna(subset="estimate")
    by_size = records_by(shown.sort_values("estimate", key=abs, ascending=False, kind="stable"), "effect")
    usable = (one for one in measures if not one["set_aside"] and one["reading"] != "not confirmed")
    sound = [measure["topic"] for measure in usable if measure["verdict"] == "sound"]
    clear = table[table["beyond_chance"] & table["contrast"] & table["topic"].isin(sound)]
    # Rank by the end of the interval that is nearer to zero, so that a small group's wild estimate does not lead.
    least = clear[["low", "high"]].astype(float).abs().min(axis=1)
    leading = clear.loc[least.sort_values(ascending=False).index].drop_duplicates("topic")
    general = [measure["topic"] for measure in measures if is_general(measure)]
    leading = leading.sort_values("topic", key=lambda topics: topics.isin(general), kind="stable").head(MOST_LEADING)
    groups = findings.predictions[~findings.predictions["column"].isin(numbers(findings))]
    groups = groups[groups.groupby(["topic", "column"])["estimate"].transform("count") > 0]
    by_column = groups.assign(low=groups["low"].clip(lower=0)).groupby("column", sort=False)
    points = len(findings.predictions) + len(findings.group_predictions) + len(findings.gaps)
    in_formula = {
        plain(name) for columns in findings.effects["column"].unique() for name in [columns, *columns.split(":")]
    }
    time = time_variable(findings)
    return Differences(
        by_term={term: by_size[term] for term in terms[:room]},
        by_measure=records_by(shown),
        of_subjects=records_by(
            every[every["topic"].isin(one["topic"] for one in measures if one["kind"] == "subject")]
        ),
        terms_left_out=len(terms[room:]),
        of_groups=bool(table["contrast"].any()),
        ignores_dates=time is not None and plain(time) not in in_formula,
        leading=leading.to_dict("records"),
        shares={column: records_by(largest(rows, "value", MOST_GROUPS)[0].sort_index()) for column, rows in by_column},
        views=telling_views(findings) if points <= MOST_POINTS else [],
        tests=records_by(findings.joint_tests),
    )


def records_by(table: pd.DataFrame, column: str = "topic") -> dict[Any, list[Record]]:
    records: dict[Any, list[Record]] = {}
    for record in table.to_dict("records"):
        records.setdefault(record[column], []).append(record)
    return records
