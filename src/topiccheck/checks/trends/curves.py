"""Each topic's share in fine periods, with a smooth curve and its band, its events and its direction."""

import numpy as np
import pandas as pd
from scipy import special

from topiccheck.checks.declare import TIME, VARIABLES, Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.trends.bands import follow_episodes, with_runs
from topiccheck.checks.trends.chance import QUANTILE, ROUNDING
from topiccheck.checks.trends.direction import LASTING, directions
from topiccheck.checks.trends.events import find_events
from topiccheck.checks.trends.scatter import Scatter, in_stretches, measure_scatter, stretch_of
from topiccheck.checks.trends.smoothing import Smoother, fit_smooth
from topiccheck.checks.trends.trace import between_runs, narrowed, period_shares, period_totals, run_shares, support
from topiccheck.checks.trends.units import gather_units
from topiccheck.corpus.types import Variable
from topiccheck.ensemble.types import Ensemble
from topiccheck.notes import Note
from topiccheck.options import Options

READS = (*VARIABLES, "weights", "fdr_threshold")
UNITS_FOR_BAND = 5
MAX_GROUPS, MAX_GROUP_ROWS = 20, 2_000_000
PEAK_TOKENS = 0.1  # a period with less than this fraction of the median period's text is never named as a peak
COLUMNS = "topic period documents share smooth low high units position start end no_topic event unit"
CURVES = Table("curves", COLUMNS, "Each topic's share in fine periods, with a smooth curve and its band.", "with rows")
GROUP_CURVES = Table("group_curves", f"by group {COLUMNS}", "The curves within each group.", "with rows")


@declare("trends", "Smoothing curves", needs=[TIME], tables=[CURVES, GROUP_CURVES], reads=READS, subset=True)
def check(case: Case) -> Findings:
    assert case.time is not None
    question = case.question
    return check_curves(case.ensemble, question.weights, case.time, case.time.whole, question.groupings, case.options)


def check_curves(
    ensemble: Ensemble,
    weights: np.ndarray,
    time: Variable,
    unit: np.ndarray,
    groupings: list[Variable],
    options: Options,
) -> Findings:
    """Return the curves of the whole corpus and of each group. weights and unit have a value for each document.

    The array "run_curves" is each single run's curve, [topic, run, period].
    """
    fine = time.fine or time
    assert fine.outlying is not None
    assert fine.moment_labels is not None
    usual = (fine.codes >= 0) & ~fine.outlying[fine.codes] & (weights > 0)
    if (curves := trace_curves(ensemble, weights, narrowed(fine, usual), unit, options.fdr_threshold)) is None:
        return Findings()
    (table, topics, runs), parts = curves, []
    notes, most = list[Note](), MAX_GROUP_ROWS // len(table)
    for by in groupings:
        groups, omitted = choose_groups(time, by, ensemble.reported.n_topics)
        notes += omitted
        if len(groups) > most and fine.labels != time.labels:
            text = f'Only the {most} largest groups of "{by.name}" have curves, to stay within {MAX_GROUP_ROWS:,} rows.'
            notes.append(Note.omitted("no-room-for-curves", f"{text} A longer --period leaves room for more."))
            groups = np.sort(groups[np.argsort(-period_totals(weights, by)[groups], kind="stable")[:most]])
        for group in groups:
            inside = narrowed(fine, usual & (by.codes == group))
            if own := trace_curves(ensemble, weights, inside, unit, options.fdr_threshold):
                parts.append(own[0].assign(by=by.name, group=by.labels[group]))
    span = [fine.moment_labels[moment] for moment in (fine.moment[usual].min(), fine.moment[usual].max())]
    summary = {"span": span, "curves_method": _method(len(np.unique(unit[usual])), len(ensemble.runs), options)}
    tables = {"curves": table, "group_curves": GROUP_CURVES.stacked(parts), "topics": topics}
    return Findings(tables, {"run_curves": runs} if len(ensemble.runs) > 1 else {}, summary, tuple(notes))


def choose_groups(time: Variable, by: Variable, n_topics: int) -> tuple[np.ndarray, list[Note]]:
    """Return the groups that get a curve. Of many groups, those are the largest that span enough periods."""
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
        text = f'There are no curves for each "{by.name}", because {cause}.'
    else:
        text = (
            f'Only {len(chosen)} of the {n_groups:,} groups of "{by.name}" have their own curves: the largest that '
            f"have documents in {needed} or more periods, up to {MAX_GROUPS} groups and {MAX_GROUP_ROWS:,} rows."
        )
    remedy = "To compare groups over time, give --by a column with fewer."
    return chosen, [Note.omitted("groups-without-curves", f"{text} {remedy}")]


def trace_curves(
    ensemble: Ensemble, weights: np.ndarray, time: Variable, unit: np.ndarray, threshold: float
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray] | None:
    """The rows of curves.csv, the columns of topics.csv and the single runs' curves, or None without any documents."""
    assert time.moment_positions is not None
    doc_topic, labels, tokens = ensemble.reported.doc_topic, np.array(time.labels), period_totals(weights, time)
    by_period = gather_units(doc_topic, weights, time.codes, unit, len(labels))
    if len(by_period.sizes) == 0:
        return None
    share, runs = period_shares(doc_topic, weights, time).T, run_shares(ensemble, weights, time)
    positions = period_totals(weights * time.moment_positions[time.moment], time) / tokens
    units, stretch = in_stretches(by_period), stretch_of(len(tokens))
    counted = 1.0 if ensemble.anchored else support(runs, tokens)
    scatter, held, starts = measure_scatter(units), units.per_period > 0, np.flatnonzero(np.diff(stretch, prepend=-1))
    events = find_events(units, scatter, counted, threshold, bool(time.evidence and time.evidence.of_dates))

    def joined(values: np.ndarray) -> np.ndarray:
        """Average values[period, ...] within each stretch of periods that has any units."""
        return (np.add.reduceat(values * tokens[:, None], starts) / np.add.reduceat(tokens, starts)[:, None])[held]

    dates = joined(positions[:, None])[:, 0]
    shares = np.array([joined(one) for one in (share, *runs.transpose(0, 2, 1))])
    curves, changes = np.empty((5 + len(runs), *share.shape)), np.empty((3, share.shape[1]))
    patterns, pattern = np.unique(~events.apart, axis=1, return_inverse=True)
    for number, usual in enumerate(patterns.T):  # the topics that leave out the same periods are fitted together
        alike, smoother = pattern.ravel() == number, Smoother(dates[usual], scatter.spread[usual], positions)
        curves[..., alike], changes[:, alike] = _smooth(
            smoother, shares[..., alike][:, usual], scatter.part(usual, alike)
        )
    drawn = 1 if scatter.wholes >= UNITS_FOR_BAND else np.nan
    change, low, high = changes if len(tokens) > 1 else np.nan * changes
    candidates = np.where(tokens[:, None] >= PEAK_TOKENS * np.median(tokens), share, -1)
    sign = 1 * (low > ROUNDING * curves[0].max(axis=0)) - (high < -ROUNDING * curves[0].max(axis=0))
    tests = directions(units, scatter, events, curves[:3], sign, candidates.max(axis=0), counted, threshold)
    number = events.number[np.cumsum(held)[stretch] - 1] * held[stretch, None]
    followed = follow_episodes(curves, number, events, shares, scatter)
    event, largest = _event_labels(number, labels)
    no_topic = 1 - share.sum(axis=1)
    band = {"smooth": curves[0], "low": drawn * curves[3], "high": drawn * curves[4]}
    axis = {"position": positions, "start": np.asarray(time.positions), "end": np.asarray(time.ends)}
    observed = {"documents": period_totals(None, time), "share": share, "units": by_period.per_period}
    table = _table(time, **observed, **band, **axis, no_topic=np.where(no_topic > 1e-5, no_topic, 0), event=event)

    varies = np.ptp(share, axis=0) > ROUNDING * share.max(axis=0)
    topics = pd.DataFrame({"topic": tests.index, "peak": np.where(varies, labels[candidates.argmax(axis=0)], "")})
    topics = topics.assign(
        direction=tests.pop("direction"), change=change, change_low=drawn * low, change_high=drawn * high
    )
    crest = np.where(
        topics["direction"].isin(LASTING) | followed, labels[np.lexsort((share, curves[0]), axis=0)[-1]], ""
    )
    singles = curves[5:].transpose(2, 0, 1).astype(np.float32)
    return table, topics.join(tests).assign(curve_peak=crest, event=largest), singles


def _table(time: Variable, **columns: np.ndarray) -> pd.DataFrame:
    """A row per topic and period, in that order. Each column is [period] or [period, topic]."""
    topic, period = np.indices(columns["share"].T.shape).reshape(2, -1)
    values = {name: one[period] if one.ndim == 1 else one.T.ravel() for name, one in columns.items()}
    return CURVES.of({"topic": topic, "period": pd.array(time.labels, "str")[period], **values, "unit": time.unit_name})


def _smooth(smoother: Smoother, shares: np.ndarray, scatter: Scatter) -> tuple[np.ndarray, np.ndarray]:
    """Fit the curves to shares[1 + run, period, topic], where the reported model's shares come before the runs'.

    The first result is [5 + run, shown, topic]: the curve, the band from the units alone (low, high), the whole band
    (low, high), and each run's curve. The second is [3, topic]: the change from end to end, with an interval that Zou
    and Donner's rule makes from the band at the ends.
    """
    fit = fit_smooth(smoother, shares[0], scatter)
    runs = np.array([smoother.smooth(run, fit.kept).astype(np.float32) for run in shares[1:]])
    # The model's prior pulls short documents toward the mean. The band also holds the curve without that pull.
    pull = smoother.smooth(scatter.share - shares[0], fit.kept)
    below, above, critical = fit.share - fit.low, fit.high - fit.share, special.ndtri(QUANTILE)
    singles = fit.share + runs - smoother.smooth(shares[0], fit.kept)  # a run with the reported shares is on the curve
    low, high = with_runs(fit.share, fit.low, fit.high, singles)
    low, high = low + np.minimum(pull, 0), high + np.maximum(pull, 0)
    change, widening = fit.share[-1] - fit.share[0], critical**2 * between_runs(runs[:, -1] - runs[:, 0])
    down, up = (
        np.sqrt(np.maximum(last**2 + first**2 - 2 * fit.ends * last * first, 0) + widening)
        for last, first in ((below[-1], above[0]), (above[-1], below[0]))
    )
    curves = np.clip([fit.share, fit.low, fit.high, low, high, *singles], 0, 1)
    return curves, np.array([change, change - down, change + up])


def _event_labels(number: np.ndarray, periods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the span of each period's event [period, topic], and that of each topic's clearest event."""
    labels, clearest = np.full(number.shape, "", object), np.full(number.shape[1], "", object)
    for topic in np.flatnonzero(number.any(axis=0)):
        for event in np.unique(number[:, topic])[:0:-1]:
            inside = number[:, topic] == event
            labels[inside, topic] = clearest[topic] = "..".join(dict.fromkeys(periods[inside][[0, -1]]))
    return labels, clearest


def _method(n_units: int, n_runs: int, options: Options) -> str:
    runs = f" and the variance between the {n_runs} runs" if n_runs > 1 else ""
    return (
        "We smoothed each topic's share over time with a penalised spline, leaving out events and lone outlying units, "
        "and tested for lasting change over units. The spline was quasi-binomial, with its smoothness chosen by "
        f"restricted likelihood; its pointwise 95% band reflects the variance between the {n_units:,} units{runs}. An "
        "event was a window of periods that a scan statistic, of shares or of their normal scores, set apart from all "
        "the others, and that did not rest on one unit. A lasting "
        "change had to pass, without the events and the most outlying other window, one of three quasi-binomial "
        "tests: of a monotone trend, of four cosine contrasts, or of any difference between periods. The four tests "
        "were joined by a weighted Bonferroni rule (0.2, 0.35, 0.25 and 0.2), with the false discovery rate over "
        f"topics held to {options.fdr_threshold:g} (Benjamini and Hochberg 1995)."
    )
