"""Charts of trends.csv, a topic's share: over time, by group, and together with the topic that takes over from it."""

from collections.abc import Callable

import altair as alt
import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.report.charts.curves import SHARE_AXIS, largest
from topiccheck.report.charts.figure import Columns, Figure, Rows, as_keys, by_topic, in_panels, rounded, tooltips
from topiccheck.report.charts.look import GREY, LINE, PAPER, WIDTH
from topiccheck.report.charts.timeline import Timeline, trend_timeline
from topiccheck.report.subjects import of_variable, time_variable, topic_captions

MOST_GROUPS = 50  # in a chart of shares by group
MOST_PANELS = 6  # in a chart of each group's trend
RUN_LEVELS = 150  # of height in a single run's line, which is about what a chart can show

_TOOLTIPS = {"share": "Share|.3~p", "low": "Low end|.3~p", "high": "High end|.3~p", "documents": "Documents|,d"}
_HOLLOW_IF_THIN = alt.FillValue(PAPER, condition={"test": "isValid(datum.low)", "value": LINE})
_THIN = "Hollow points on a thin line have too few texts on the topic for a band. A break is a time with no texts."


def trend(findings: Findings, variable: str | None) -> Figure | None:
    if variable is None or of_variable(findings.trends, variable).empty:
        return None
    if variable != time_variable(findings):
        return _group_shares(findings, variable)
    timeline = trend_timeline(findings, variable)
    rows = _slotted(of_variable(findings.trends, variable), timeline)
    runs = findings.arrays.get(f"run_trends/{variable}", np.empty((0, 0, 0)))
    slots = timeline.slots_of(of_variable(findings.periods, variable)["period"])
    fields = [f"run{run}" for run in range(len(runs))] if len(runs) > 1 else []

    def columns(topic: int) -> Columns:
        own = _coarse(runs[:, topic]) if fields else np.empty((0, 0))
        singles = (rounded(timeline.spread(shares, slots), 3) for shares in own)
        return _curve(timeline, rows(topic)) | dict(zip(fields, singles, strict=True))

    layers = _curve_layers(timeline, SHARE_AXIS)
    key = f"The line is the topic's share of each {timeline.period}, and the band is its 95% interval."
    if fields:
        singles = alt.Chart().transform_fold(fields).mark_line(color=GREY, strokeWidth=0.8, opacity=0.6)
        layers.insert(0, singles.encode(x=timeline.encoding, y=alt.Y("value:Q", axis=SHARE_AXIS), detail="key:N"))
        key += " Each grey line is a single run."
    spec = alt.layer(*layers, width=WIDTH, height=270)
    return Figure(spec, "Share over time", f"{key} {_THIN} {timeline.aside}".strip(), columns)


def group_trends(findings: Findings, variable: str | None) -> Figure | None:
    time = time_variable(findings)
    table = findings.group_trends[findings.group_trends["by"] == variable]
    if time is None or table.empty:
        return None
    timeline = trend_timeline(findings, time)
    sizes = table[table["topic"] == 0].groupby("group", sort=False)["documents"].sum()
    groups, aside = largest(sizes, MOST_PANELS)
    panels = {group: _slotted(table[table["group"] == group], timeline) for group in groups}
    overall = _slotted(of_variable(findings.trends, time), timeline)

    def columns(topic: int) -> Columns:
        everyone = {"overall": _curve(timeline, overall(topic))["share"]}
        return _stacked({group: _curve(timeline, rows(topic)) | everyone for group, rows in panels.items()})

    behind = alt.Chart().mark_line(color=GREY, strokeWidth=1).encode(x=timeline.encoding, y="overall:Q")
    key = (
        "Each panel is the topic's share of one group's text, with its 95% band. The grey line is all groups together."
    )
    key = " ".join(filter(None, [key, _THIN, aside, timeline.aside]))
    return Figure(_panels(timeline, behind), f"Share over time, by {variable}", key, columns)


def handover(findings: Findings, variable: str | None) -> Figure | None:
    pairs = of_variable(findings.handovers, variable)
    if variable is None or pairs.empty:
        return None
    timeline = trend_timeline(findings, variable)
    labels = topic_captions(findings)
    own = _slotted(of_variable(findings.trends, variable), timeline)
    together = {
        pair: _slotted(rows.assign(topic=0), timeline)(0)
        for pair, rows in of_variable(findings.handover_trends, variable).groupby(["early_topic", "late_topic"])
    }

    def columns(topic: int) -> Columns | None:
        mine = {(early, late): rows for (early, late), rows in together.items() if topic in (early, late)}
        panels = {labels[member]: own(member) for pair in mine for member in pair}
        panels |= {f"Topics {early} and {late} together": rows for (early, late), rows in mine.items()}
        return _stacked({name: _curve(timeline, rows) for name, rows in panels.items()}) if mine else None

    key = "If the topics are one subject in earlier and later words, their sum is its trend. Bands are 95% intervals."
    return Figure(_panels(timeline), "The handover", f"{key} {_THIN} {timeline.aside}".strip(), columns)


def _group_shares(findings: Findings, variable: str) -> Figure:
    groups, aside = largest(of_variable(findings.periods, variable).set_index("period")["documents"], MOST_GROUPS)
    table = of_variable(findings.trends, variable)
    rows_of = by_topic(table[table["period"].isin(groups)])

    def columns(topic: int) -> Columns:
        rows = rows_of(topic)
        shares = {field: rounded(rows[field]) for field in ("share", "low", "high")}
        return {"period": as_keys(rows["period"]), "documents": rows["documents"].tolist(), **shares}

    base = alt.Chart().encode(y=alt.Y("period:N", sort=None, axis={"title": variable, "grid": True}))
    interval = base.mark_rule(color=LINE, strokeWidth=2).encode(x=alt.X("low:Q", axis=SHARE_AXIS), x2="high:Q")
    points = base.mark_point(color=LINE, size=45, opacity=1).encode(
        x=alt.X("share:Q", axis=SHARE_AXIS),
        fill=_HOLLOW_IF_THIN,
        tooltip=tooltips(period="Group", **_TOOLTIPS),
    )
    key = (
        "A point is the topic's share of a group's text, and its line is the 95% interval. "
        f"A hollow point has too few texts on the topic for an interval. {aside}"
    )
    spec = alt.layer(points, interval, width=WIDTH, height={"step": 26 if len(groups) <= 12 else 15})
    return Figure(spec, f"Share by {variable}", key.strip(), columns)


def _coarse(shares: np.ndarray) -> np.ndarray:
    """The single runs are most of a report's bytes, and fewer distinct values pack far smaller."""
    step = np.nanmax(shares, initial=1e-9) / RUN_LEVELS
    return np.round(shares / step) * step


def _slotted(table: pd.DataFrame, timeline: Timeline) -> Callable[[int], Rows]:
    return by_topic(table[["topic", *_TOOLTIPS]].assign(slot=timeline.slots_of(table["period"])))


def _curve(timeline: Timeline, rows: Rows) -> Columns:
    values = {field: timeline.spread(rows[field], rows["slot"]) for field in _TOOLTIPS}
    documents = np.nan_to_num(values.pop("documents")).astype(int).tolist()
    shares = {field: rounded(shares) for field, shares in values.items()}
    return {"x": timeline.x.tolist(), "period": timeline.labels(), "documents": documents, **shares}


def _stacked(panels: dict[str, Columns]) -> Columns:
    stacked: Columns = {}
    for order, (name, curve) in enumerate(panels.items()):
        panel: Columns = {"panel": as_keys([name]) * len(curve["x"]), "order": [order] * len(curve["x"])}
        for field, values in (curve | panel).items():
            stacked.setdefault(field, []).extend(values)
    return stacked


def _curve_layers(timeline: Timeline, axis: dict[str, object]) -> list[alt.Chart]:
    """A trend with its band. A period with a band but no such neighbour gets a bar, since an area would not show."""
    base = alt.Chart().encode(x=timeline.encoding)
    share, band = alt.Y("share:Q", axis=axis), {"y": alt.Y("low:Q", axis=axis), "y2": "high:Q"}
    alone = base.transform_window(before="lag(low)", after="lead(low)", groupby=[]).transform_filter(
        "isValid(datum.low) && !isValid(datum.before) && !isValid(datum.after)"
    )
    firm = base.transform_calculate(firm="isValid(datum.low) ? datum.share : null")
    points = base.mark_point(color=LINE, size=26 if len(timeline.x) <= 60 else 9, strokeWidth=1, opacity=1)
    return [
        base.mark_area(color=LINE, opacity=0.2).encode(**band),
        alone.mark_rule(color=LINE, opacity=0.3, strokeWidth=4).encode(**band),
        base.mark_line(color=LINE, strokeWidth=0.8).encode(y=share),
        firm.mark_line(color=LINE, strokeWidth=2.2, strokeJoin="round").encode(y=alt.Y("firm:Q", axis=axis)),
        points.encode(
            y=share,
            fill=_HOLLOW_IF_THIN,
            tooltip=tooltips(period="Period", **_TOOLTIPS),
        ),
    ]


def _panels(timeline: Timeline, *behind: alt.Chart) -> alt.FacetChart:
    layers = _curve_layers(timeline, SHARE_AXIS | {"title": "Share", "tickCount": 3})
    return in_panels(alt.layer(*behind, *layers, width=WIDTH, height=90), "panel", 1)
