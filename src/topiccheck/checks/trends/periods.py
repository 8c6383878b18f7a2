"""The periods and groups that a question cuts the documents into, and how well the runs agree over those periods."""

import numpy as np
import pandas as pd

from topiccheck.checks.declare import VARIABLE, VARIABLES, Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.trends.trace import period_totals, run_shares
from topiccheck.corpus.types import Variable
from topiccheck.notes import Note
from topiccheck.questions.groups import small_groups, small_groups_note

PERIODS = Table("periods", "variable period documents start end outlying")  # as in corpus.types.Variable


@declare("trends", needs=[VARIABLE], tables=[PERIODS], reads=[*VARIABLES, "weights"], subset=True)
def check(case: Case) -> Findings:
    arrays, notes, weights = {}, list[Note](), case.question.weights
    if case.time is not None:
        runs, tokens = run_shares(case.ensemble, weights, case.time), period_totals(weights, case.time)
        arrays["shape_agreement"] = shape_agreement(runs, tokens, case.ensemble.anchored)
    for by in case.question.groupings:
        notes += small_groups_note(by.name, by.labels, small_groups(by.codes, by.unit, len(by.labels)), by.evidence)
    return Findings(periods=PERIODS.stacked(map(_periods, case.variables)), arrays=arrays, notes=tuple(notes))


def _periods(variable: Variable) -> pd.DataFrame:
    rows = {"variable": variable.name, "period": variable.labels, "documents": period_totals(None, variable)}
    if not variable.is_time:
        return pd.DataFrame(rows).assign(outlying=False)
    return pd.DataFrame(rows).assign(start=variable.positions, end=variable.ends, outlying=variable.outlying)


def shape_agreement(runs: np.ndarray, tokens: np.ndarray, anchored: bool) -> np.ndarray:
    """[topic]: the mean correlation between two runs' shares over the periods, which are weighted by tokens[period].

    runs is [run, topic, period]. Runs without the topic are left out, and NaN means that no pair is left or that there
    is one period. If anchored, only the pairs with the first run count.
    """
    n_topics = runs.shape[1]
    if np.count_nonzero(tokens) < 2:
        return np.full(n_topics, np.nan)
    weight = tokens[tokens > 0] / tokens.sum()
    earlier, earlier_runs = np.zeros((n_topics, len(weight))), np.zeros(n_topics)
    total, pairs = np.zeros((2, n_topics))
    for run, trend in enumerate(runs):
        trend = trend[:, tokens > 0].astype(float)
        matched, mean = ~np.isnan(trend[:, 0]), (trend @ weight)[:, None]
        deviation = np.sqrt((trend - mean) ** 2 @ weight)[:, None]
        standard = np.divide(trend - mean, deviation, out=np.zeros(trend.shape), where=deviation > 1e-6 * mean)
        total += (standard * earlier) @ weight
        pairs += matched * earlier_runs
        if run == 0 or not anchored:
            earlier += standard
            earlier_runs += matched
    return np.divide(total, pairs, out=np.full(n_topics, np.nan), where=pairs > 0).clip(-1, 1)
