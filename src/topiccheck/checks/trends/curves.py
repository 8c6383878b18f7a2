"""Each topic's share in fine periods, with a smooth curve and its band, its peak and its direction."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from topiccheck.checks.declare import TIME, Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.trends.bands import QUANTILE, UNITS_FOR_BAND, between_runs
from topiccheck.checks.trends.chance import ROUNDING
from topiccheck.checks.trends.direction import directions
from topiccheck.checks.trends.movement import support
from topiccheck.checks.trends.periods import MAX_GROUP_ROWS, choose_groups, stacked
from topiccheck.checks.trends.scatter import Scatter, in_stretches, measure_scatter, stretch_of
from topiccheck.checks.trends.smoothing import Smooth, Smoother, fit_smooth
from topiccheck.checks.trends.trace import Trace, narrowed, period_totals, trace_shares
from topiccheck.checks.trends.units import UnitCounts
from topiccheck.corpus.types import Variable
from topiccheck.ensemble.types import Ensemble
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.questions.question import Question

PEAK_TOKENS = 0.1  # of the median period's: one with less text is not named as a peak
COLUMNS = "topic period documents share smooth low high units position start end no_topic"
CURVES = Table("curves", COLUMNS, "Each topic's share in fine periods, with a smooth curve and its band.", "with rows")
GROUP_CURVES = Table("group_curves", f"by group {COLUMNS}", "The curves within each group.", "with rows")


@dataclass(frozen=True)
class Curves:
    table: pd.DataFrame  # as CURVES, by topic and then period
    trace: Trace
    run_changes: np.ndarray  # [run, topic]: from one end of the run's smooth curve to the other
    smooth: Smooth  # with the band that the units alone give
    units: UnitCounts
    scatter: Scatter


@declare("trends", "Smoothing curves", needs=[TIME], tables=[CURVES, GROUP_CURVES])
def check(case: Case) -> Findings:
    assert case.time is not None
    question = Question(case.corpus, case.options)
    return check_curves(case.ensemble, question.weights, case.time, question.unit, question.groupings, case.options)


def check_curves(
    ensemble: Ensemble,
    weights: np.ndarray,
    time: Variable,
    unit: np.ndarray,
    groupings: list[Variable],
    options: Options,
) -> Findings:
    """weights and unit are [document]. A unit may span dates."""
    fine = time.fine or time
    assert fine.outlying is not None
    assert fine.moment_labels is not None
    usual = (fine.codes >= 0) & ~fine.outlying[fine.codes] & (weights > 0)
    curves = trace_curves(ensemble, weights, fine, unit, usual)
    if curves is None:
        return Findings()
    table, topics, parts = curves.table, _sum_up(curves, ensemble.anchored, options), []
    del curves  # its units are as large as the model
    notes, most = [], MAX_GROUP_ROWS // len(table)
    for by in groupings:
        groups = choose_groups(time, by, ensemble.reported.n_topics)[0]
        if len(groups) > most and fine.labels != time.labels:
            text = f'Only the {most} largest groups of "{by.name}" have curves, to stay within {MAX_GROUP_ROWS:,} rows.'
            notes.append(Note("omitted", f"{text} A longer --period leaves room for more."))
            groups = np.sort(groups[np.argsort(-period_totals(weights, by)[groups], kind="stable")[:most]])
        for group in groups:
            if own := trace_curves(ensemble, weights, fine, unit, usual & (by.codes == group)):
                parts.append(own.table.assign(by=by.name, group=by.labels[group]))
    span = [fine.moment_labels[moment] for moment in (fine.moment[usual].min(), fine.moment[usual].max())]
    summary = {"span": span, "curves_method": _method(len(np.unique(unit[usual])), len(ensemble.runs))}
    group_curves = stacked(GROUP_CURVES, parts)
    return Findings(curves=table, group_curves=group_curves, topics=topics, summary=summary, notes=tuple(notes))


def trace_curves(
    ensemble: Ensemble, weights: np.ndarray, time: Variable, unit: np.ndarray, inside: np.ndarray
) -> Curves | None:
    """The curves of the documents where inside[document] is true, over the periods in which there are any."""
    time = narrowed(time, inside)
    assert time.moment_positions is not None
    trace = trace_shares(ensemble, weights, time, unit)
    units, tokens, shares, runs = trace.units, trace.tokens, trace.share, trace.runs
    if len(units.sizes) == 0:
        return None
    positions = period_totals(weights * time.moment_positions[time.moment], time) / tokens
    stretches = in_stretches(units)
    scatter, held = measure_scatter(stretches), stretches.per_period > 0
    starts = np.flatnonzero(np.diff(stretch_of(len(tokens)), prepend=-1))

    def joined(values: np.ndarray) -> np.ndarray:
        """[stretch, ...] from values[period, ...]."""
        return (np.add.reduceat(values * tokens[:, None], starts) / np.add.reduceat(tokens, starts)[:, None])[held]

    smoother = Smoother(joined(positions[:, None])[:, 0], scatter.spread, positions)
    smooth = fit_smooth(smoother, joined(shares), scatter)
    # The model's prior pulls short documents toward the mean. The band also holds the curve without that pull.
    pull = smoother.smooth(scatter.share - joined(shares), smooth.kept)
    run_curves = np.array([smoother.smooth(joined(trend.T), smooth.kept).astype(np.float32) for trend in runs])
    widening = special.ndtri(QUANTILE) * np.sqrt(between_runs(run_curves))
    low = smooth.share - np.hypot(smooth.share - smooth.low, widening) + np.minimum(pull, 0)
    high = smooth.share + np.hypot(smooth.high - smooth.share, widening) + np.maximum(pull, 0)
    drawn = 1 if len(np.unique(units.whole)) >= UNITS_FOR_BAND else np.nan
    no_topic = 1 - shares.sum(axis=1)
    band = {"smooth": smooth.share, "low": drawn * low.clip(0, 1), "high": drawn * high.clip(0, 1)}
    dates = {"position": positions, "start": np.asarray(time.positions), "end": np.asarray(time.ends)}
    table = trace.table(**band, **dates, no_topic=np.where(no_topic > 1e-5, no_topic, 0))[COLUMNS.split()]
    return Curves(table, trace, run_curves[:, -1] - run_curves[:, 0], smooth, stretches, scatter)


def _sum_up(curves: Curves, anchored: bool, options: Options) -> pd.DataFrame:
    """The topics' columns. The interval of the change comes from the band at its ends, by Zou and Donner's rule."""
    tokens, smooth, table = curves.trace.tokens, curves.smooth, curves.table
    share, labels = table["share"].to_numpy().reshape(-1, len(tokens)), table["period"].to_numpy()
    highest = np.where(tokens >= PEAK_TOKENS * np.median(tokens), share, -1).argmax(axis=1)
    peak = np.where(np.ptp(share, axis=1) > ROUNDING * share.max(axis=1), labels[highest], "")
    peaks = highest, share[np.arange(len(share)), highest]
    tests = directions(
        curves.units, curves.scatter, smooth, peaks, support(curves.trace, anchored), options.fdr_threshold
    )
    change = smooth.share[-1] - smooth.share[0] if len(tokens) > 1 else np.nan
    below, above = smooth.share - smooth.low, smooth.high - smooth.share
    widening = special.ndtri(QUANTILE) ** 2 * between_runs(curves.run_changes)
    down, up = (
        np.sqrt(np.maximum(last**2 + first**2 - 2 * smooth.ends * last * first, 0) + widening)
        for last, first in ((below[-1], above[0]), (above[-1], below[0]))
    )
    drawn = np.nan if table["low"].isna().all() else 1
    columns = {"topic": np.arange(len(share)), "peak": pd.array(peak, "str"), "direction": tests.pop("direction")}
    changes = {"change": change, "change_low": drawn * (change - down), "change_high": drawn * (change + up)}
    return pd.DataFrame(columns | changes).join(tests)


def _method(n_units: int, n_runs: int) -> str:
    runs = f" and the variance between the {n_runs} runs" if n_runs > 1 else ""
    return (
        "We smoothed each topic's share of the tokens in each period with a penalised spline (quasi-binomial, with "
        f"the smoothness chosen by restricted likelihood); its pointwise 95% band reflects the scatter of "
        f"the {n_units:,} units{runs}."
    )
