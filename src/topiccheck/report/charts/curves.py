"""Charts of the curves: one measure or several, in all the text or in each group's."""

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import measures
from topiccheck.report.charts.figure import Figure
from topiccheck.report.charts.marks import BAND, SHARE_AXIS, largest, line_figure
from topiccheck.report.charts.timeline import curve_timeline
from topiccheck.report.variables import groupings

MOST_GROUPS = 6
GAP = 1.5  # times a group's usual step between periods: its line breaks at a longer one
RUN_LEVELS = 400  # of height in a single run's line, which is about what a chart can show
MOST_POINTS = 500_000  # in the groups' curves, over all topics: a very large model gets fewer groups

_DETAILS = {"period": "Period", "share": "Observed|.3~p", "smooth": "Curve|.3~p", **BAND, "documents": "Documents|,d"}


def curves(findings: Findings, variable: str | None) -> Figure | None:
    if "run_curves" not in findings.arrays:
        return _figure(findings, findings.curves, "Share over time")
    runs = np.concatenate(
        [findings.arrays[name] for name in ("run_curves", "run_curves/themes") if name in findings.arrays]
    )
    step = (
        np.nanmax(runs, axis=(1, 2), keepdims=True, initial=1e-9) / RUN_LEVELS
    )  # few distinct values pack far smaller
    singles = pd.DataFrame(np.hstack(list(np.round(runs / step) * step)).T).add_prefix("run")
    more = "Any grey line is a single run."
    return _figure(findings, findings.curves.join(singles), "Share over time", more)


def group_curves(findings: Findings, variable: str | None) -> Figure | None:
    if (table := findings.group_curves[findings.group_curves["by"] == variable]).empty:
        return None
    room = MOST_POINTS // (len(findings.curves) * len(groupings(findings)))
    table, aside = largest(table, "group", min(MOST_GROUPS, max(2, room)))
    more = f"A line breaks where its group has no texts. {aside}"
    return _figure(
        findings,
        _with_breaks(table, curve_timeline(findings).x.index),
        f"Share over time, by {variable}",
        more,
        "group",
    )


def part_curves(findings: Findings, variable: str | None) -> Figure | None:
    table = findings.part_curves.merge(findings.parts[["topic", "part", "own_words"]])
    names = zip(table["part"], table["own_words"], strict=True)
    table["group"] = [f"Part {part}: {', '.join(words.split()[:3])}" for part, words in names]
    return _figure(findings, table, "The two parts over time", series="group")


def handover(findings: Findings, variable: str | None) -> Figure | None:
    if findings.handovers.empty:
        return None
    captions, lines = [measure["caption"] for measure in measures(findings)], []
    for pair in findings.handovers[["early_topic", "late_topic"]].to_numpy().tolist():
        own = findings.curves[findings.curves["topic"].isin(pair)]
        own = own.assign(label=[captions[topic] for topic in own["topic"]])
        total = own.groupby(["period", "documents"], sort=False, as_index=False)[["share", "smooth"]].sum()
        total = total.assign(label=f"Topics {pair[0]} and {pair[1]} together", event="")
        lines += [part.assign(topic=topic) for topic in pair for part in (own, total)]
    more = "If the topics are one subject in earlier and later words, plot their sum. As a theme, it gets a band too."
    table = pd.concat(lines).drop_duplicates(["topic", "label", "period"])
    return _figure(findings, table, "The handover", more, "label")


def _figure(findings: Findings, table: pd.DataFrame, title: str, more: str = "", series: str = "") -> Figure | None:
    if table.empty:
        return None
    timeline, whole = curve_timeline(findings), "a group’s text" if "by" in table else "the text"
    rows = table.assign(x=table["period"].map(timeline.x), event=(table["event"] != "").astype(int))
    sentences = [
        f"A point is the share of {whole} in one {timeline.period}.",
        "The line is a smooth curve through the points, and the band is its 95% interval.",
        "Any ring marks an event, which the curve leaves out." if rows["event"].any() else "",
    ]
    key = " ".join(filter(None, [*sentences, more.strip(), timeline.aside]))
    return line_figure(rows, title, key, timeline.encoding, SHARE_AXIS, _DETAILS, series)


def _with_breaks(table: pd.DataFrame, periods: pd.Index) -> pd.DataFrame:
    """With an empty row in each gap of a group's periods, at which its line and band break."""
    table = table.reset_index(drop=True).assign(place=periods.get_indexer(table["period"]))
    step = -table.groupby(["topic", "group"])["place"].diff(-1)
    before = table[step > GAP * step.groupby(table["group"]).transform("median")]
    breaks = before[["topic", "group"]].assign(period=periods[before["place"] + 1], documents=0, event="")
    return pd.concat([table, breaks]).sort_index(kind="stable")
