"""Charts of the curves: one measure or several, in all the text or in each group's."""

from collections.abc import Callable

import altair as alt
import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import measures
from topiccheck.report.charts.figure import (
    Columns,
    Figure,
    as_keys,
    by_topic,
    in_panels,
    rounded,
    series,
    tooltips,
    with_own_colours,
)
from topiccheck.report.charts.look import GREY, INK, LINE, WIDTH
from topiccheck.report.charts.timeline import Timeline, curve_timeline
from topiccheck.report.variables import groupings

MOST_GROUPS = 6
GAP = 1.5  # times a group's usual step between periods: its line breaks at a longer one
RUN_LEVELS = 400  # of height in a single run's line, which is about what a chart can show
MOST_POINTS = 500_000  # in the groups' curves, over all topics: a very large model gets fewer groups

SHARE_AXIS = {"title": "Share of the text", "format": ".3~%", "tickCount": 5}
_SHARES = {"share": "Observed|.3~p", "smooth": "Curve|.3~p", "low": "Low end|.3~p", "high": "High end|.3~p"}


def curves(findings: Findings, variable: str | None) -> Figure | None:
    if (table := findings.curves).empty:
        return None
    timeline = curve_timeline(findings)
    runs = [own for name in ("run_curves", "run_curves/themes") for own in findings.arrays.get(name, ())]
    spec, key, shares = _layers(timeline), _key(table, timeline, "the text"), _columns(table, timeline)
    fields = [f"run{run}" for run in range(len(runs[0]) if runs else 0)]

    def columns(topic: int) -> Columns | None:
        own = _coarse(runs[topic]) if topic < len(runs) else np.full((len(fields), len(timeline.x)), np.nan)
        return (shares(topic) or {}) | {field: rounded(run, 3) for field, run in zip(fields, own, strict=True)}

    if fields:
        grey = alt.Chart().transform_fold(fields).mark_line(color=GREY, strokeWidth=0.8, opacity=0.5)
        spec.layer.insert(0, grey.encode(x=timeline.encoding, y=alt.Y("value:Q", axis=SHARE_AXIS), detail="key:N"))
        key += " Where one curve is shown alone, each grey line is a single run."
    panels = in_panels(_layers(timeline, small=True), "subject", 2).resolve_scale(x="independent", y="independent")
    layouts = {"several": with_own_colours(_layers(timeline, colour="subject")), "several in panels": panels}
    return Figure(spec, "Share over time", key, columns, layouts)


def _coarse(shares: np.ndarray) -> np.ndarray:
    """The single runs are most of a report's bytes, and fewer distinct values pack far smaller."""
    step = np.nanmax(shares, initial=1e-9) / RUN_LEVELS
    return np.round(shares / step) * step


def group_curves(findings: Findings, variable: str | None) -> Figure | None:
    table = findings.group_curves
    if table.empty or (table := table[table["by"] == variable]).empty:
        return None
    timeline = curve_timeline(findings)
    sizes = table[table["topic"] == 0].groupby("group", sort=False)["documents"].sum()
    room = MOST_POINTS // (len(findings.topics) * len(timeline.x) * len(groupings(findings)))
    groups, aside = largest(sizes, min(MOST_GROUPS, max(2, room)))
    table = table[table["group"].isin(groups)]
    table = table.sort_values("group", key=lambda names: -names.map(sizes), kind="stable")  # the plainest line first
    several = in_panels(_layers(timeline, "group", small=True, grouped=True), "subject", 2)
    several = several.resolve_scale(x="independent", y="independent")
    apart = in_panels(_layers(timeline, small=True, grouped=True), "group", 2).resolve_scale(x="independent")
    layouts = {"one in panels": apart, "several": several, "several in panels": several}
    key = f"{_key(table, timeline, 'a group’s text')} A line breaks where its group has no texts. {aside}".strip()
    spec = with_own_colours(_layers(timeline, "group", grouped=True))
    return Figure(spec, f"Share over time, by {variable}", key, _columns(table, timeline), layouts)


def part_curves(findings: Findings, variable: str | None) -> Figure | None:
    if findings.part_curves.empty:
        return None
    timeline = curve_timeline(findings)
    table = findings.part_curves.merge(findings.parts[["topic", "part", "own_words"]])
    words = table["own_words"].str.split().str[:3].str.join(", ")
    table = table.assign(group="Part " + table["part"].astype(str) + ": " + words)
    spec, key = with_own_colours(_layers(timeline, "group", grouped=True)), _key(table, timeline, "the text")
    return Figure(spec, "The two parts over time", key, _columns(table, timeline))


def handover(findings: Findings, variable: str | None) -> Figure | None:
    if findings.handovers.empty:
        return None
    timeline, captions, lines = curve_timeline(findings), [row["caption"] for row in measures(findings)], []
    for pair in findings.handovers[["early_topic", "late_topic"]].to_numpy().tolist():
        own = findings.curves[findings.curves["topic"].isin(pair)]
        own = own.assign(group=[captions[topic] for topic in own["topic"]])
        total = own.groupby(["period", "documents"], sort=False, as_index=False)[["share", "smooth"]].sum()
        total = total.assign(group=f"Topics {pair[0]} and {pair[1]} together", event="")
        lines += [part.assign(topic=topic) for topic in pair for part in (own, total)]
    table = pd.concat(lines).drop_duplicates(["topic", "group", "period"])
    key = "If the topics are one subject in earlier and later words, plot their sum. As a theme, it gets a band too."
    spec = with_own_colours(_layers(timeline, "group", grouped=True))
    return Figure(spec, "The handover", f"{key} {_key(table, timeline, 'the text')}", _columns(table, timeline))


def largest(sizes: pd.Series, most: int) -> tuple[list[str], str]:
    """The groups with the most documents, in their own order, and a sentence if that leaves any out."""
    groups = sizes.index[sizes.index.isin(sizes.astype(float).nlargest(most).index)].tolist()
    return groups, f"These are the {most} largest of {len(sizes):,} groups." if len(sizes) > most else ""


def _key(table: pd.DataFrame, timeline: Timeline, whole: str) -> str:
    key = f"A point is the share of {whole} in one {timeline.period}."
    key += " The line is a smooth curve through the points, and the band is its 95% interval."
    if (table["event"] != "").any():
        key += " Any ring marks an event, which the curve leaves out."
    return f"{key} {timeline.aside}".strip()


def _columns(table: pd.DataFrame, timeline: Timeline) -> Callable[[int], Columns | None]:
    table = table.assign(slot=timeline.x.index.get_indexer(table["period"]), event=(table["event"] != "").astype(int))
    table = table.filter(["topic", "group", "period", "documents", "slot", "event", *_SHARES])
    rows_of = by_topic(_with_breaks(table) if "group" in table else table)

    def columns(topic: int) -> Columns | None:
        rows = rows_of(topic)
        result: Columns = {"group": as_keys(rows["group"])} if "group" in rows else {}
        result |= {"x": timeline.x.to_numpy()[rows["slot"]].tolist()} | {name: rounded(rows[name]) for name in _SHARES}
        result |= {name: rows[name].tolist() for name in ("period", "documents", "event")}
        return result if len(rows["slot"]) else None

    return columns


def _with_breaks(table: pd.DataFrame) -> pd.DataFrame:
    """With an empty row in each gap of a group's periods, at which its line and band break."""
    table = table.reset_index(drop=True)
    step = -table.groupby(["topic", "group"])["slot"].diff(-1)
    before = table[step > GAP * step.groupby(table["group"]).transform("median")]
    breaks = before[["topic", "group"]].assign(slot=before["slot"] + 1, period="", documents=0, event=0)
    return pd.concat([table, breaks]).sort_index(kind="stable")


def _layers(timeline: Timeline, colour: str = "", small: bool = False, grouped: bool = False) -> alt.LayerChart:
    axis = SHARE_AXIS | ({"tickCount": 3} if small else {})
    base = alt.Chart().encode(x=timeline.encoding)
    plain = {"color": alt.value(LINE)}
    stroked, filled, dotted = series(colour) if colour else ({"stroke": alt.value(LINE)}, plain, plain)
    size = np.interp(len(timeline.x), [20, 200], [34, 13]) * (0.6 if small else 1)
    details = tooltips(**{"group": "Group"} if grouped else {}, period="Period", **_SHARES, documents="Documents|,d")
    share = alt.Y("share:Q", axis=axis)
    rings = base.transform_filter("datum.event").mark_point(size=round(size) + 70, color=INK, strokeWidth=1)
    return alt.layer(
        base.mark_area(opacity=0.14 if colour else 0.18).encode(y=alt.Y("low:Q", axis=axis), y2="high:Q", **filled),
        base.mark_line(strokeWidth=2, strokeJoin="round").encode(y=alt.Y("smooth:Q", axis=axis), **stroked),
        base.mark_point(filled=True, size=round(size), opacity=0.55).encode(y=share, tooltip=details, **dotted),
        rings.encode(y=share),
        width=WIDTH // 2 - 30 if small else WIDTH,
        height=130 if small else 280,
    )
