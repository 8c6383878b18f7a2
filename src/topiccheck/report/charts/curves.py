"""Charts of the curves: one measure or several, in all the text or in each group's."""

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import measures
from topiccheck.report.charts.figure import Figure
from topiccheck.report.charts.marks import BAND, SHARE_AXIS, largest, line_figure
from topiccheck.report.charts.timeline import curve_timeline
from topiccheck.report.prose.wording import listed
from topiccheck.report.variables import groupings, how_counted

MOST_GROUPS = 6
GAP = 1.5  # a group's line breaks where the step between its periods is over this many times its usual step
LONG_GAP, LONG_GAP_PART = 4, 0.02  # all lines break at a gap over this many usual steps and this part of the whole span
LARGE_GROUP = 0.1  # a group is large if it has this part of the texts between its first and last period
ABSENT = 0.1  # it enters late or leaves early if it misses this part of the periods at one end
MOST_NAMED = 4  # entries and exits that one sentence lists
RUN_LEVELS = 400  # a single run's line is rounded to this many heights, which compress well and look no different
MOST_POINTS = 500_000  # in the groups' curves, over all topics: a very large model gets fewer groups

_DETAILS = {"period": "Period", "share": "Observed|.3~p", "smooth": "Curve|.3~p", **BAND, "documents": "Documents|,d"}


def curves(findings: Findings, variable: str | None) -> Figure | None:
    if "run_curves" not in findings.arrays:
        return _figure(findings, findings.curves, "Share over time")
    runs = np.concatenate(
        [findings.arrays[name] for name in ("run_curves", "run_curves/themes") if name in findings.arrays]
    )
    step = np.nanmax(runs, axis=(1, 2), keepdims=True, initial=1e-9) / RUN_LEVELS
    singles = pd.DataFrame(np.hstack(list(np.round(runs / step) * step)).T).add_prefix("run")
    more = "Any grey line is a single run."
    return _figure(findings, findings.curves.join(singles), "Share over time", more)


def group_curves(findings: Findings, variable: str | None) -> Figure | None:
    if (table := findings.group_curves[findings.group_curves["by"] == variable]).empty:
        return None
    room = MOST_POINTS // (len(findings.curves) * len(groupings(findings)))
    table, aside = largest(table, "group", min(MOST_GROUPS, max(2, room)))
    more = f"A line breaks where its group has no texts. {aside}"
    return _figure(findings, table, f"Share over time, by {variable}", more, "group")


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
    drawn, has_events = with_breaks(rows, timeline.x, series), rows["event"].any()
    sentences = [
        f"A point is the share of {whole} in one {timeline.period}.",
        "The line is a smooth curve through the points, and the band is its 95% interval.",
        "A ring marks an unusual period. The curve leaves out such periods unless they last." if has_events else "",
        "The line breaks where there are no texts." if len(drawn) > len(rows) and "by" not in table else "",
        _comings_and_goings(findings) if not series else "",
    ]
    key = " ".join(filter(None, [*sentences, more.strip(), timeline.aside, how_counted(findings)]))
    return line_figure(drawn, title, key, timeline.encoding, SHARE_AXIS, _DETAILS, series)


def with_breaks(rows: pd.DataFrame, x: pd.Series, series: str) -> pd.DataFrame:
    """Add an empty row wherever a line lacks periods or all lines have a long gap, so that it breaks there."""
    lines, steps = ["topic", series] if series else ["topic"], np.append(np.diff(x), 0)
    if len(x) < 2:
        return rows
    rows = rows.reset_index(drop=True).assign(place=x.index.get_indexer(rows["period"]))
    step = -rows.groupby(lines)["place"].diff(-1)
    is_long = steps > max(LONG_GAP * np.median(steps[:-1]), LONG_GAP_PART * np.ptp(x))
    own_gap = step > GAP * step.groupby([rows[name] for name in lines]).transform("median")
    before = rows[own_gap | (is_long[rows["place"]] & step.notna())]
    breaks = before[lines].assign(x=before["x"] + steps[before["place"]] / 2, period="", documents=0, event=0)
    return pd.concat([rows, breaks]).sort_index(kind="stable")


def _comings_and_goings(findings: Findings) -> str:
    """Say when a large group enters or leaves the corpus, since the curve may move then though no group changes."""
    whole = findings.curves.loc[findings.curves["topic"] == 0].set_index("period")["documents"]
    said, margin = [], max(1, ABSENT * len(whole))
    for (_, group), own in findings.group_curves[findings.group_curves["topic"] == 0].groupby(["by", "group"]):
        first, last = whole.index.get_indexer(own["period"].iloc[[0, -1]])
        if own["documents"].sum() >= LARGE_GROUP * whole.iloc[first : last + 1].sum():
            said += [(first, f"{group} enters the corpus in {whole.index[first]}")] * int(first >= margin)
            said += [(last, f"{group} leaves the corpus after {whole.index[last]}")] * int(
                len(whole) - 1 - last >= margin
            )
    if not said:
        return ""
    when = (
        listed([text for _, text in sorted(said)]) if len(said) <= MOST_NAMED else "groups enter and leave the corpus"
    )
    return f"The curve may also move because the mix of groups does: {when}."
