"""Each topic's share of each period's tokens, with its band."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.checks.declare import VARIABLE, VARIABLES, Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.trends.bands import with_bands
from topiccheck.checks.trends.movement import between_groups, over_time, shape_agreement
from topiccheck.checks.trends.trace import narrowed, period_totals, trace_shares
from topiccheck.corpus.types import Variable
from topiccheck.ensemble.types import Ensemble
from topiccheck.notes import Note
from topiccheck.options import Options, flag
from topiccheck.questions.groups import small_groups, small_groups_note

MAX_GROUPS = 20
MAX_GROUP_ROWS = 2_000_000
READS = (*VARIABLES, "weights", "fdr_threshold")
BANDS = "period documents share low high units"
TABLES = (
    Table("trends", f"variable topic {BANDS}", "Each topic's share of each period or group, with its band.", "always"),
    Table("group_trends", f"variable by group topic {BANDS}", "The trends within each group.", "with rows"),
    Table("movement", "variable topic mi excess p_value fdr moves shape_agreement", "Which shares move.", "with rows"),
    Table("periods", "variable period documents position step outlying"),  # as in corpus.types.Variable
)


@declare(
    "trends", "Estimating trends", needs=[VARIABLE], tables=TABLES, reads=READS, after=["trends.curves"], subset=True
)
def check(case: Case) -> Findings:
    question = case.question
    return check_trends(case.ensemble, question.weights, case.variables, question.unit, case.found, case.options)


def check_trends(
    ensemble: Ensemble,
    weights: np.ndarray,
    variables: Sequence[Variable],
    unit: np.ndarray,
    curves: Findings,
    options: Options,
) -> Findings:
    """weights and unit are [document]. The array "run_trends/VARIABLE" is each run's trend, [run, topic, period]."""
    tables: dict[str, list[pd.DataFrame]] = {table.name: [] for table in TABLES}
    arrays, notes = {}, list[Note]()
    time = next((variable for variable in variables if variable.is_time), None)
    for variable in variables:
        trace = trace_shares(ensemble, weights, variable, variable.unit)
        if variable.is_time:
            movement = over_time(trace, unit, curves.tables.get("topics", pd.DataFrame()))
        else:
            small = small_groups(variable.codes, variable.unit, len(variable.labels))
            movement = between_groups(replace(trace, units=trace.units.within(~small)), ensemble.anchored)
            notes += small_groups_note(variable.name, variable.labels, small)
        movement["moves"] = movement["fdr"] <= options.fdr_threshold
        movement["shape_agreement"] = shape_agreement(trace.runs, trace.tokens, ensemble.anchored)
        tables["trends"].append(with_bands(trace).assign(variable=variable.name))
        tables["movement"].append(movement.assign(variable=variable.name, topic=movement.index))
        tables["periods"].append(_periods(variable))
        arrays[f"run_trends/{variable.name}"] = trace.runs
        del trace  # its units are as large as the model, and the next variable makes its own
        if time is not None and not variable.is_time:
            groups, omitted = choose_groups(time, variable, len(movement))
            notes += omitted
            for group in groups:
                own = with_bands(trace_shares(ensemble, weights, narrowed(time, variable.codes == group), time.unit))
                keys = {"variable": time.name, "by": variable.name, "group": variable.labels[group]}
                tables["group_trends"].append(own.assign(**keys))
    return Findings({table.name: stacked(table, tables[table.name]) for table in TABLES}, arrays, notes=tuple(notes))


def stacked(table: Table, parts: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts or [table.of()], ignore_index=True)[table.columns.split()]


def _periods(variable: Variable) -> pd.DataFrame:
    """Groups have no position, and stand one step apart."""
    columns = {
        "variable": variable.name,
        "period": variable.labels,
        "documents": period_totals(None, variable),
        "position": np.nan if variable.positions is None else variable.positions,
        "step": np.arange(len(variable.labels)) if variable.steps is None else variable.steps,
        "outlying": False if variable.outlying is None else variable.outlying,
    }
    return pd.DataFrame(columns)


def choose_groups(time: Variable, by: Variable, n_topics: int) -> tuple[np.ndarray, list[Note]]:
    """The groups that get a trend: all of a few, or else the largest of those that last."""
    n_groups, n_periods = len(by.labels), len(time.labels)
    known = (time.codes >= 0) & (by.codes >= 0)
    cells = np.unique(by.codes[known].astype(np.int64) * n_periods + time.codes[known])
    spans = np.bincount(cells // n_periods, minlength=n_groups)
    needed = 1 if n_groups <= MAX_GROUPS else min(n_periods, max(3, n_periods // 4))
    by_size = np.argsort(-np.bincount(by.codes[known], minlength=n_groups), kind="stable")
    largest = by_size[spans[by_size] >= needed][:MAX_GROUPS]
    chosen = np.sort(largest[np.cumsum(spans[largest]) * n_topics <= MAX_GROUP_ROWS])
    if len(chosen) == np.count_nonzero(spans):
        return chosen, []
    if len(largest) == 0:
        cause = f"none of its {n_groups:,} groups has documents in {needed} or more of the {n_periods} periods"
        text = f'There are no trends over time for each "{by.name}", because {cause}.'
    else:
        text = (
            f'Only {len(chosen)} of the {n_groups:,} groups of "{by.name}" have their own trends over time: '
            f"the largest that have documents in {needed} or more periods, up to {MAX_GROUPS} groups "
            f"and {MAX_GROUP_ROWS:,} rows."
        )
    return chosen, [Note("omitted", f"{text} To compare groups over time, give {flag('by')} a column with fewer.")]
