"""The chart of a word's or a phrase's own curve."""

import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.report.charts.curves import MOST_GROUPS, with_breaks
from topiccheck.report.charts.figure import Figure
from topiccheck.report.charts.marks import largest, line_figure
from topiccheck.report.charts.timeline import timeline_of

_AXIS = {"title": "Uses per million words", "format": ",~r"}
_DETAILS = {"period": "Period", "estimate": "Per million words|,.1f", "count": "Uses|,d", "texts": "In texts|,d"}


def occurrences(findings: Findings, table: pd.DataFrame, periods: pd.DataFrame, phrase: str) -> Figure | None:
    """`table` has the rows of Result.occurrences for all the text, or for the groups of one column."""
    periods = periods[~periods["outlying"].astype(bool)]
    rows = table[table["period"].isin(periods["period"])]
    if len(periods) < 2 or rows.empty:
        return None
    timeline, by, aside = timeline_of(findings, periods), rows["by"].iloc[0], ""
    rows = rows.assign(topic=0, x=rows["period"].map(timeline.x), estimate=rows["rate"])
    if by:
        rows, aside = largest(rows, "group", MOST_GROUPS)
    series, whose = ("group", "a group’s words") if by else ("", "all the words")
    key = f"A point is its rate among {whose} of one {timeline.period}. {aside} {timeline.aside}"
    title = f"Uses of “{phrase}” over time" + f", by {by}" * bool(by)
    drawn = with_breaks(rows, timeline.x, series)
    return line_figure(drawn, title, " ".join(key.split()), timeline.encoding, _AXIS, _DETAILS, series)
