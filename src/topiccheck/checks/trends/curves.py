"""Each topic's share in fine periods, with a smooth curve and its band, its peak and its direction."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from topiccheck.checks.declare import TIME, Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.trends.bands import MIN_UNITS, QUANTILE, between_runs
from topiccheck.checks.trends.chance import ROUNDING
from topiccheck.checks.trends.direction import directions
from topiccheck.checks.trends.movement import typical_part
from topiccheck.checks.trends.periods import (
    MAX_GROUP_ROWS,
    choose_groups,
    keyed,
    period_shares,
    period_tokens,
    run_shares,
)
from topiccheck.checks.trends.scatter import Scatter, in_stretches, measure_scatter, stretch_of
from topiccheck.checks.trends.smoothing import Smooth, Smoother, fit_smooth
from topiccheck.checks.trends.units import UnitCounts, gather_units
from topiccheck.corpus.types import Variable
from topiccheck.ensemble.types import Ensemble
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.questions.design import document_units

PEAK_TOKENS = 0.1  # of the median period's: one with less text is not named as a peak
COLUMNS = "topic period documents share smooth low high units position start end no_topic"
CURVES = Table("curves", COLUMNS, "Each topic's share in fine periods, with a smooth curve and its band.", "with rows")
GROUP_CURVES = Table("group_curves", f"by group {COLUMNS}", "The curves within each group.", "with rows")


@dataclass(frozen=True)
class Curves:
    table: pd.DataFrame  # as CURVES, by topic and then period
    tokens: np.ndarray  # [period]
    runs: np.ndarray  # float32 [run, topic, period]: their shares
    run_changes: np.ndarray  # [run, topic]: from one end of the run's smooth curve to the other
    smooth: Smooth  # with the band that the units alone give
    units: UnitCounts
    scatter: Scatter


@declare("trends", "Smoothing curves", needs=[TIME], tables=[CURVES, GROUP_CURVES])
def check(case: Case) -> Findings:
    assert case.time is not None
    groupings = [variable for variable in case.variables if not variable.is_time]
    unit = document_units(case.corpus, case.options)
    return check_curves(case.ensemble, case.corpus.weights, case.time, unit, groupings, case.options)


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
            groups = np.sort(groups[np.argsort(-period_tokens(weights, by)[groups], kind="stable")[:most]])
        for group in groups:
            if own := trace_curves(ensemble, weights, fine, unit, usual & (by.codes == group)):
                parts.append(keyed(own.table, by=by.name, group=by.labels[group]))
    span = [fine.moment_labels[moment] for moment in (fine.moment[usual].min(), fine.moment[usual].max())]
    summary = {"span": span, "curves_method": _method(len(np.unique(unit[usual])), len(ensemble.runs))}
    group_curves = pd.concat(parts or [GROUP_CURVES.of()], ignore_index=True)
    return Findings(curves=table, group_curves=group_curves, topics=topics, summary=summary, notes=tuple(notes))


def trace_curves(
    ensemble: Ensemble, weights: np.ndarray, time: Variable, unit: np.ndarray, inside: np.ndarray
) -> Curves | None:
    """The curves of the documents where inside[document] is true, over the periods in which there are any."""
    assert time.positions is not None
    assert time.ends is not None
    assert time.moment_positions is not None
    present, doc_topic = np.unique(time.codes[inside]), ensemble.reported.doc_topic
    codes = np.where(inside, np.searchsorted(present, time.codes), -1)
    units = gather_units(doc_topic, weights, codes, unit, len(present))
    if len(units.sizes) == 0:
        return None
    period = replace(time, labels=[time.labels[number] for number in present], codes=codes)
    tokens, shares = period_tokens(weights, period), period_shares(doc_topic, weights, period).T
    positions = period_tokens(weights * time.moment_positions[time.moment], period) / tokens
    runs = np.array([trend.astype(np.float32) for trend in run_shares(ensemble, weights, period)])
    stretches = in_stretches(units)
    scatter, held = measure_scatter(stretches), stretches.per_period > 0
    starts = np.flatnonzero(np.diff(stretch_of(len(present)), prepend=-1))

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
    drawn = 1 if len(np.unique(units.whole)) >= MIN_UNITS else np.nan
    no_topic = 1 - shares.sum(axis=1)
    by_period = {
        "period": period.labels,
        "documents": np.bincount(codes[inside]),
        "units": units.per_period,
        "position": positions,
        "start": time.positions[present],
        "end": time.ends[present],
        "no_topic": np.where(no_topic > 1e-5, no_topic, 0),
    }
    figures = {"share": shares, "smooth": smooth.share, "low": drawn * low.clip(0, 1), "high": drawn * high.clip(0, 1)}
    topic, row = np.indices(shares.T.shape).reshape(2, -1)
    table = (
        pd.DataFrame(by_period).iloc[row].assign(topic=topic, **{name: one.T.ravel() for name, one in figures.items()})
    )
    table = table[COLUMNS.split()].reset_index(drop=True)
    return Curves(table, tokens, runs, run_curves[:, -1] - run_curves[:, 0], smooth, stretches, scatter)


def _sum_up(curves: Curves, anchored: bool, options: Options) -> pd.DataFrame:
    """The topics' columns. The interval of the change comes from the band at its ends, by Zou and Donner's rule."""
    tokens, smooth, table = curves.tokens, curves.smooth, curves.table
    share, labels = table["share"].to_numpy().reshape(-1, len(tokens)), table["period"].to_numpy()
    highest = np.where(tokens >= PEAK_TOKENS * np.median(tokens), share, -1).argmax(axis=1)
    peak = np.where(np.ptp(share, axis=1) > ROUNDING * share.max(axis=1), labels[highest], "")
    support = 1.0 if anchored else typical_part(curves.runs, tokens)
    peaks = highest, share[np.arange(len(share)), highest]
    tests = directions(curves.units, curves.scatter, smooth, peaks, support, options.fdr_threshold)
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
