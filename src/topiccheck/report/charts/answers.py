"""The one chart of an answer: what its formula predicts, under labels that need no knowledge of formulas."""

from dataclasses import replace

from topiccheck.checks.trends.answers import rows_of
from topiccheck.questions.menus import AFTER, CHANGE, GAP, GROUPS
from topiccheck.report.charts.curves import curves
from topiccheck.report.charts.effects import dot_figure
from topiccheck.report.charts.figure import Figure
from topiccheck.report.charts.marks import SHARE_AXIS, largest
from topiccheck.report.charts.predictions import curves_along
from topiccheck.report.prose.answers import Answer
from topiccheck.report.prose.wording import quoted


def answer_figure(answer: Answer) -> Figure | None:
    inquiry, findings = answer.inquiry, answer.findings
    if answer.is_withheld:
        return None
    is_plain_change = inquiry.kind == CHANGE and not inquiry.allowing and answer.measure["kind"] != "subject"
    if is_plain_change and (curve := curves(replace(findings, arrays={}), None)):  # a straight line hides bends
        return replace(curve, layouts={})
    column = inquiry.column if inquiry.kind not in (CHANGE, GAP, AFTER) else answer.time
    table = findings.group_predictions if inquiry.kind == GAP else findings.predictions
    rows = rows_of(table, answer.measure["topic"], column).dropna(subset="estimate")
    if inquiry.kind == GAP:
        rows = largest(rows[rows["group"].isin([inquiry.group, inquiry.reference])], "group", 2)[0]
        rows = rows.assign(series=rows["group"])
    if len(rows) < 2:
        return None
    rows = rows.assign(low=rows["low"].clip(rows["estimate"].clip(upper=0)))  # no share is below zero
    allowing = f", allowing for {quoted(inquiry.allowing)}" if inquiry.allowing else ""
    if inquiry.kind in (GROUPS, AFTER):
        key = "A dot is the share of the text, and its line is the 95% interval."
        if findings.summary["runs"] > 1 and answer.measure["kind"] != "subject":
            key += " That also allows for the runs giving it more or less of the text."
        if inquiry.kind == AFTER:
            labels, title = [f"Before {inquiry.date}", f"From {inquiry.date} on"], f"before and after {inquiry.date}"
        else:
            labels, title = rows["value"].tolist(), f"by {column}"
        rows = rows.assign(effect=labels)
        if inquiry.kind == GROUPS:  # a chart has room for only so many groups, and the two that are compared need it
            rows = rows.sort_values(
                "value", key=lambda own: ~own.isin([inquiry.group, inquiry.reference]), kind="stable"
            )
        return dot_figure(findings, rows, f"Share {title}{allowing}", key, SHARE_AXIS)
    key = "A line is the straight trend, with its 95% band. Ticks on the axis show where there are texts."
    below = " A straight line can dip below zero." if (rows["estimate"] < 0).any() else ""
    by = f" and {inquiry.column}" if inquiry.kind == GAP else ""
    figure = curves_along(findings, rows, column, f"Share by {column}{by}{allowing}", key + below, SHARE_AXIS)
    return replace(figure, layouts={})
