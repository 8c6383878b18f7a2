"""Charts of the topics themselves, and of the runs that found them."""

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import measures
from topiccheck.report.charts.figure import Figure, as_keys
from topiccheck.report.charts.look import LINE, WIDTH
from topiccheck.report.charts.spec import field, mark, tooltips

MOST_WORDS = 15
MOST_CELLS = 4000  # off the diagonal of the correlation matrix
MOST_SWEEPS = 200  # points in a run's trace
FAINTEST_CELL = 0.05


def words(findings: Findings, variable: str | None) -> Figure | None:
    if findings.topic_words.empty:
        return None
    rows = findings.topic_words.groupby("topic").head(MOST_WORDS).set_index("topic")
    rows["word"] = as_keys(rows["word"])
    bars = {
        "x": field("probability:Q", axis={"title": "Share of the topic's words", "format": ".3~%", "tickCount": 4}),
        "y": field("word:N", sort=None, axis={"title": None}),
        "tooltip": tooltips(word="Word", probability="Share|.3~p"),
    }
    spec = mark("bar", bars, color=LINE, size=11) | {"width": WIDTH, "height": {"step": 19}}
    return Figure(spec, "Most frequent words", "How often the topic uses each word, over the whole corpus.", rows)


def correlation(findings: Findings, variable: str | None) -> Figure | None:
    """de Waal and Barnard's aligned correlation matrix. Only cells that would show are drawn, so any K is quick."""
    matrix = findings.arrays.get("correlation")
    if matrix is None or matrix.size == 0:
        return None
    n_topics, labels = len(matrix), np.array([row["caption"] for row in measures(findings)])
    diagonal = np.identity(n_topics) == 1
    others = np.sort(matrix[~diagonal & (matrix > FAINTEST_CELL)])
    faintest = float(others[-MOST_CELLS - 1]) if len(others) > MOST_CELLS else FAINTEST_CELL
    first, second = np.nonzero((diagonal & np.isfinite(matrix)) | (matrix > faintest))
    rows = pd.DataFrame({"first": first, "second": second, "correlation": matrix[first, second]})
    rows = rows.assign(first_label=labels[first], second_label=labels[second])
    scale = {"domain": [-0.5, n_topics - 0.5], "nice": False, "zero": False}
    axis = {"format": "d", "tickMinStep": 1, "tickCount": min(n_topics, 10), "grid": False}
    shade = {"domain": [0, 1], "range": [0, 1], "clamp": True}
    legend = {"title": None, "orient": "top", "values": [0.25, 0.5, 0.75, 1], "format": ".2~f"}
    half = max(0.5, n_topics / 400)  # a cell narrower than a pixel would not show
    edges = {"left": "second -", "right": "second +", "top": "first -", "bottom": "first +"}
    sums = ({"calculate": f"datum.{start} {half}", "as": edge} for edge, start in edges.items())
    cells = {
        "x": field("left:Q", scale=scale, axis=axis | {"title": "Topic in another run"}),
        "y": field("top:Q", scale=scale | {"reverse": True}, axis=axis | {"title": "Topic in one run"}),
        "x2": field("right"),
        "y2": field("bottom"),
        "opacity": field("correlation:Q", scale=shade, legend=legend),
        "tooltip": tooltips(first_label="One run", second_label="Another run", correlation="Correlation|.2f"),
    }
    spec = mark("rect", cells, *sums, color=LINE) | {"width": 420, "height": 420}
    key = (
        "A strong cell means that two topics, one from each run, are found in the same documents. Runs that agree give "
        "a strong diagonal and little else. One run can miss a topic that most runs find, so a sound topic may be "
        f"faint here. Correlations of {faintest:.2f} or less are left blank."
    )
    return Figure(spec, "Two runs, topic by topic", key, rows)


def convergence(findings: Findings, variable: str | None) -> Figure | None:
    traces = findings.traces
    sweeps = np.unique(traces["sweep"].to_numpy(int))
    sweeps = sweeps[sweeps >= sweeps.max(initial=0) / 10]
    if len(sweeps) < 2:
        return None
    traces = traces[traces["sweep"].isin(sweeps[:: -(1 + len(sweeps) // MOST_SWEEPS)])]
    rows = traces[["run", "sweep"]].assign(fit=traces["log_likelihood"].round(6))
    quantity = "log posterior" if findings.summary["options"]["model"] == "gap" else "log-likelihood"
    axis = {"title": f"Fit to the text ({quantity} per word)", "tickCount": 5}
    lines = {
        "x": field("sweep:Q", scale={"nice": False, "zero": False}, axis={"title": "Iteration", "tickCount": 5}),
        "y": field("fit:Q", scale={"zero": False}, axis=axis),
        "detail": field("run:N"),
        "tooltip": tooltips(run="Run", sweep="Iteration|,d", fit="Fit|.4f"),
    }
    spec = mark("line", lines, color=LINE, strokeWidth=1, opacity=0.6) | {"width": WIDTH, "height": 300}
    key = (
        "Each line is one run, without its early iterations. Lines that have levelled off have settled. "
        "Lines that still climb at the right need more iterations."
    )
    return Figure(spec, "Whether the runs settled", key, rows, exact=("fit",))
