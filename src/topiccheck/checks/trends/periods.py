"""Each topic's share of each period's tokens, with its band."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.checks.declare import VARIABLE, Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.trends.bands import band, between_runs
from topiccheck.checks.trends.movement import check_movement, shape_agreement, typical_part
from topiccheck.checks.trends.units import UnitCounts, gather_units, sum_by_period
from topiccheck.corpus.types import Variable
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.distributions import Distributions
from topiccheck.notes import Note
from topiccheck.options import Options, flag
from topiccheck.questions.design import document_units
from topiccheck.questions.groups import small_groups, small_groups_note

MAX_GROUPS = 20
MAX_GROUP_ROWS = 2_000_000
BANDS = "period documents share low high units"
TABLES = (
    Table("trends", f"variable topic {BANDS}", "Each topic's share of each period or group, with its band.", "always"),
    Table("group_trends", f"variable by group topic {BANDS}", "The trends within each group.", "with rows"),
    Table("movement", "variable topic mi excess p_value fdr moves shape_agreement", "Which shares move.", "with rows"),
    Table("periods", "variable period documents position step outlying"),  # as in corpus.types.Variable
)


@dataclass(frozen=True)
class Trends:
    """Curves over the same periods. A curve is one topic, or the sum of several."""

    table: pd.DataFrame  # a row per curve and period, in that order: period documents share low high units
    runs: np.ndarray  # float32 [run, curve, period], NaN where a run lacks one of the curve's topics
    units: UnitCounts


@declare("trends", "Estimating trends", needs=[VARIABLE], tables=TABLES)
def check(case: Case) -> Findings:
    unit = document_units(case.corpus, case.options)
    return check_trends(case.ensemble, case.corpus.weights, case.variables, case.options, unit)


def check_trends(
    ensemble: Ensemble,
    weights: np.ndarray,
    variables: Sequence[Variable],
    options: Options,
    unit: np.ndarray | None = None,
) -> Findings:
    """Trends, movement and periods for each variable, and each group's trend over time.

    weights is [document], and so is `unit`, which is needed only where a unit spans several dates.
    The array "run_trends/VARIABLE" is each run's own trend, [run, topic, period].
    """
    tables: dict[str, list[pd.DataFrame]] = {table.name: [] for table in TABLES}
    arrays, notes = {}, list[Note]()
    topics = np.arange(ensemble.reported.n_topics)
    time = next((variable for variable in variables if variable.is_time), None)
    for variable in variables:
        trends = trace_trends(ensemble, weights, variable)
        tokens = period_tokens(weights, variable)
        support = 1.0 if ensemble.anchored else typical_part(trends.runs, tokens)
        units = trends.units
        if not variable.is_time:
            small = small_groups(variable.codes, variable.unit, len(variable.labels))
            units = units.within(~small)
            notes += small_groups_note(variable.name, variable.labels, small)
        elif unit is not None:
            whole = np.zeros(variable.unit.max() + 1, np.int64)
            whole[variable.unit] = unit
            units = dataclasses.replace(units, whole=whole[units.whole])
        movement = check_movement(units, variable.is_time, support, options)
        movement["shape_agreement"] = shape_agreement(trends.runs, tokens, ensemble.anchored)
        tables["trends"].append(keyed(trends.table, variable=variable.name, topic=topics.repeat(len(variable.labels))))
        tables["movement"].append(keyed(movement, variable=variable.name, topic=topics))
        tables["periods"].append(_periods(variable))
        arrays[f"run_trends/{variable.name}"] = trends.runs
        del trends, units  # its units are as large as the model, and the next variable makes its own
        if time is not None and not variable.is_time:
            groups, omitted = choose_groups(time, variable, len(topics))
            tables["group_trends"] += [_group_trends(ensemble, weights, time, variable, group) for group in groups]
            notes += omitted
    joined = {table.name: pd.concat(tables[table.name] or [table.of()], ignore_index=True) for table in TABLES}
    return Findings(joined, arrays, notes=tuple(notes))


def trace_trends(
    ensemble: Ensemble, weights: np.ndarray, variable: Variable, members: np.ndarray | None = None
) -> Trends:
    """Each topic's trend, or that of the sum of the topics in each row of members[curve, member]."""
    n_topics, n_periods = ensemble.reported.n_topics, len(variable.labels)
    units = gather_units(ensemble.reported.doc_topic, weights, variable.codes, variable.unit, n_periods)
    if members is None:
        members = np.arange(n_topics)[:, None]
    else:
        coordinates = (members.ravel().astype(np.int32), np.indices(members.shape, np.int32)[0].ravel())
        adder = sparse.csr_array((np.ones(members.size, np.float32), coordinates), shape=(n_topics, len(members)))
        units = dataclasses.replace(units, counts=units.counts @ adder)
    share = period_shares(ensemble.reported.doc_topic, weights, variable)[members].sum(axis=1)
    runs = np.array([trend[members].sum(axis=1) for trend in run_shares(ensemble, weights, variable)], np.float32)
    low, high = band(units, share.T, between_runs(runs).T)
    period = np.tile(np.arange(n_periods), len(members))
    columns = {
        "period": pd.array(variable.labels, "str")[period],
        "documents": _documents(variable)[period],
        "share": share.ravel(),
        "low": low.T.ravel(),
        "high": high.T.ravel(),
        "units": units.per_period[period],
    }
    return Trends(pd.DataFrame(columns), runs, units)


def period_shares(doc_topic: Distributions, weights: np.ndarray, variable: Variable) -> np.ndarray:
    """[topic, period]: the weighted mean of the documents' shares."""
    tokens = period_tokens(weights, variable)
    sums = sum_by_period(doc_topic.observed, variable.codes, len(tokens), weights).T
    sums += np.outer(doc_topic.prior, period_tokens(weights * doc_topic.row_weight, variable))
    return np.minimum(sums / np.where(tokens > 0, tokens, np.nan), 1)


def run_shares(ensemble: Ensemble, weights: np.ndarray, variable: Variable) -> Iterator[np.ndarray]:
    """Each run's shares [topic, period] in the reported topics, with NaN for a topic that it lacks."""
    for number, run in enumerate(ensemble.runs):
        yield ensemble.gather(number, period_shares(run.doc_topic, weights, variable))


def period_tokens(weights: np.ndarray, variable: Variable) -> np.ndarray:
    return np.bincount(variable.codes + 1, weights, len(variable.labels) + 1)[1:]


def keyed(table: pd.DataFrame, **keys: str | np.ndarray) -> pd.DataFrame:
    """The table with these columns in front."""
    return table.assign(**keys)[[*keys, *table.columns]]


def _documents(variable: Variable) -> np.ndarray:
    return np.bincount(variable.codes + 1, minlength=len(variable.labels) + 1)[1:]


def _periods(variable: Variable) -> pd.DataFrame:
    """Groups have no position, and stand one step apart."""
    columns = {
        "variable": variable.name,
        "period": variable.labels,
        "documents": _documents(variable),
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


def _group_trends(ensemble: Ensemble, weights: np.ndarray, time: Variable, by: Variable, group: int) -> pd.DataFrame:
    """One group's trends, over the periods in which it has documents."""
    inside = (by.codes == group) & (time.codes >= 0)
    present = np.unique(time.codes[inside])
    period = np.where(inside, np.searchsorted(present, time.codes), -1)
    within = Variable(time.name, [time.labels[index] for index in present], period, time.moment, time.unit)
    topic = np.arange(ensemble.reported.n_topics).repeat(len(present))
    table = trace_trends(ensemble, weights, within).table
    return keyed(table, variable=time.name, by=by.name, group=by.labels[group], topic=topic)
