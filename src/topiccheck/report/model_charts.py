"""Charts of the topics themselves, and of the runs that found them."""

import altair as alt
import numpy as np

from topiccheck.checks.findings import Findings
from topiccheck.checks.topics.verdicts import VERDICTS
from topiccheck.report import theme
from topiccheck.report.figure import Columns, Figure, as_keys, blank, by_topic, rounded, tooltips
from topiccheck.report.subjects import of_variable, time_variable, topic_captions, topic_names
from topiccheck.report.theme import GREY, LINE, WIDTH

MOST_WORDS = 15
MOST_LABELS = 60  # points that can carry a label before the labels hide each other
MOST_CELLS = 4000  # off the diagonal of the correlation matrix
MOST_SWEEPS = 200  # points in a run's trace
FAINTEST_CELL = 0.05


def words(findings: Findings, variable: str | None) -> Figure | None:
    if findings.topic_words.empty:
        return None
    rows_of = by_topic(findings.topic_words.groupby("topic").head(MOST_WORDS))

    def columns(topic: int) -> Columns | None:
        rows = rows_of(topic)
        return (
            {"word": as_keys(rows["word"]), "probability": rounded(rows["probability"])} if len(rows["word"]) else None
        )

    spec = blank(width=WIDTH, height={"step": 19}).mark_bar(color=LINE, size=11)
    spec = spec.encode(
        x=alt.X("probability:Q", axis={"title": "Share of the topic's words", "format": ".3~%", "tickCount": 4}),
        y=alt.Y("word:N", sort=None, axis={"title": None}),
        tooltip=tooltips(word="Word", probability="Share|.3~p"),
    )
    return Figure(spec, "Most frequent words", "How often the topic uses each word, over the whole corpus.", columns)


def verdict_map(findings: Findings, variable: str | None) -> Figure | None:
    """Stability against drift. Where one of the two is unknown, the topic's size takes its place."""
    topics, options = findings.topics, findings.summary["options"]
    drift = of_variable(findings.drift, variable).set_index("topic")["excess"].reindex(topics["topic"])
    values = {"stability": topics["stability"], "excess": drift, "share": topics["share"]}
    fields = [field for field, column in values.items() if column.notna().any()][:2]
    if len(fields) < 2:
        return None
    x, y = fields if fields[0] == "stability" else fields[::-1]
    change = "drift" if variable == time_variable(findings) else f"difference by {variable}"
    names = {"stability": "stability", "excess": change, "share": "size"}
    axes = {
        "stability": {"title": "Stability (1: every run finds it)"},
        "excess": {"title": f"{change[0].upper()}{change[1:]} (excess)"},
        "share": {"title": "Share of the text", "format": ".3~%"},
    }
    limits = {
        "stability": {"shaky below": options["stable_threshold"], "unstable below": options["shaky_threshold"]},
        "excess": {"drifts above": options["drift_threshold"], "strong above": options["strong_threshold"]},
    }
    columns: Columns = {
        "label": topic_captions(findings),
        "tag": _tags(topic_names(findings)),
        "link": [f"topic-{topic}" for topic in topics["topic"]],
        "verdict": topics["verdict"].tolist(),
        **{field: rounded(values[field]) for field in fields},
    }
    base = blank().encode(
        x=alt.X(
            f"{x}:Q",
            scale={"zero": False, "padding": 12, "nice": False},
            axis=axes[x] | {"grid": False, "tickCount": 8},
        ),
        y=alt.Y(f"{y}:Q", scale={"padding": 12, "nice": False}, axis=axes[y] | {"grid": False, "tickCount": 6}),
    )
    formats = {"stability": "Stability|.2f", "excess": "Excess|.3f", "share": "Share|.3~p"}
    points = base.mark_point(filled=True, size=90 if len(topics) <= 100 else 36, opacity=0.85, cursor="pointer").encode(
        color=alt.Color("verdict:N", scale={"domain": list(VERDICTS), "range": theme.VERDICT_COLOURS}, title=None),
        shape=alt.Shape("verdict:N", scale={"domain": list(VERDICTS), "range": theme.VERDICT_SHAPES}, title=None),
        tooltip=tooltips(label="Topic", verdict="Verdict", **{field: formats[field] for field in fields}),
    )
    tags = base.mark_text(align="left", dx=7, limit=110, cursor="pointer").encode(text="tag:N")
    lines = [*_thresholds("x", x, limits.get(x, {})), *_thresholds("y", y, limits.get(y, {}))]
    key = "Each point is a topic, and the dashed lines are the thresholds."
    if (x, y) == ("stability", "excess"):
        key += " Topics at the lower right come back in every run and keep their words."
    if missing := sum(None in pair for pair in zip(columns[x], columns[y], strict=True)):
        key += f" Not shown, for lack of a figure: {missing:,} of the topics."
    spec = alt.layer(points, tags, *lines, width=WIDTH, height=380)
    return Figure(spec, f"{names[x].capitalize()} against {names[y]}", key, lambda _: columns)


def _tags(names: list[str]) -> list[str]:
    """Every topic's number and name, or where they would crowd, those of the named topics alone."""
    all_fit, named_fit = len(names) <= MOST_LABELS, sum(map(bool, names)) <= MOST_LABELS
    return [f"{topic} {name}".strip() if all_fit or (name and named_fit) else "" for topic, name in enumerate(names)]


def _thresholds(channel: str, field: str, limits: dict[str, float]) -> list[alt.Chart]:
    if not limits:
        return []
    rows = [{field: value, "text": f"{text} {value:g}"} for text, value in limits.items()]
    base = alt.Chart({"values": rows}).encode(**{channel: f"{field}:Q"})
    place = {"y": 0, "angle": 270, "align": "right"} if channel == "x" else {"x": 4, "align": "left"}
    text = base.mark_text(color="#59626a", dy=-7, fontStyle="italic", **place).encode(text="text:N")
    return [base.mark_rule(color=GREY, strokeDash=[4, 3]), text]


def correlation(findings: Findings, variable: str | None) -> Figure | None:
    """de Waal and Barnard's aligned correlation matrix. Only cells that would show are drawn, so any K is quick."""
    matrix = findings.arrays.get("correlation")
    if matrix is None or matrix.size == 0:
        return None
    n_topics, labels = len(matrix), topic_captions(findings)
    diagonal = np.identity(n_topics) == 1
    others = np.sort(matrix[~diagonal & (matrix > FAINTEST_CELL)])
    faintest = float(others[-MOST_CELLS - 1]) if len(others) > MOST_CELLS else FAINTEST_CELL
    first, second = np.nonzero((diagonal & np.isfinite(matrix)) | (matrix > faintest))
    columns: Columns = {
        "first": first.tolist(),
        "second": second.tolist(),
        "first_label": [labels[topic] for topic in first],
        "second_label": [labels[topic] for topic in second],
        "correlation": rounded(matrix[first, second], 3),
    }
    scale = {"domain": [-0.5, n_topics - 0.5], "nice": False, "zero": False}
    axis = {"format": "d", "tickMinStep": 1, "tickCount": min(n_topics, 10), "grid": False}
    shade_scale = {"domain": [0, 1], "range": ["white", "#0f3a58"], "interpolate": "lab", "clamp": True}
    legend = {"title": "Correlation", "gradientLength": 160, "gradientThickness": 10, "titleOrient": "left"}
    half = max(0.5, n_topics / 400)  # a cell narrower than a pixel would not show
    spec = blank(width=420, height=420, usermeta={"square": 50}).transform_calculate(
        left=f"datum.second - {half}",
        right=f"datum.second + {half}",
        top=f"datum.first - {half}",
        bottom=f"datum.first + {half}",
    )
    spec = spec.mark_rect().encode(
        x=alt.X("left:Q", scale=scale, axis=axis | {"title": "Topic in another run"}),
        y=alt.Y("top:Q", scale=scale | {"reverse": True}, axis=axis | {"title": "Topic in one run"}),
        x2="right:Q",
        y2="bottom:Q",
        fill=alt.Fill("correlation:Q", scale=shade_scale, legend=legend),
        tooltip=tooltips(first_label="One run", second_label="Another run", correlation="Correlation|.2f"),
    )
    key = (
        "A dark cell means that two topics, one from each run, are found in the same documents. Runs that agree give "
        f"a dark diagonal and little else. Correlations of {faintest:.2f} or less are left white."
    )
    return Figure(spec, "Two runs, topic by topic", key, lambda _: columns)


def convergence(findings: Findings, variable: str | None) -> Figure | None:
    traces = findings.traces
    sweeps = np.unique(traces["sweep"].to_numpy(int))
    sweeps = sweeps[sweeps >= sweeps.max(initial=0) / 10]
    if len(sweeps) < 2:
        return None
    traces = traces[traces["sweep"].isin(sweeps[:: -(1 + len(sweeps) // MOST_SWEEPS)])]
    columns: Columns = {
        "run": traces["run"].tolist(),
        "sweep": traces["sweep"].tolist(),
        "fit": rounded(traces["log_likelihood"], 7),
    }
    measure = "log posterior" if findings.summary["options"]["model"] == "gap" else "log-likelihood"
    spec = blank(width=WIDTH, height=300).mark_line(color=LINE, strokeWidth=1, opacity=0.6)
    spec = spec.encode(
        x=alt.X("sweep:Q", scale={"nice": False, "zero": False}, axis={"title": "Iteration", "tickCount": 5}),
        y=alt.Y(
            "fit:Q", scale={"zero": False}, axis={"title": f"Fit to the text ({measure} per word)", "tickCount": 5}
        ),
        detail="run:N",
    )
    key = (
        "Each line is one run, after the first tenth of its iterations. Lines that have levelled off have settled. "
        "Lines that still climb at the right need more iterations."
    )
    return Figure(spec, "Whether the runs settled", key, lambda _: columns)
