"""What a formula predicts: adjusted shares by group, curves along a number, and the gaps between groups' curves."""

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.corpus.columns import plain
from topiccheck.report.charts.curves import MOST_GROUPS
from topiccheck.report.charts.effects import dot_figure, numbers
from topiccheck.report.charts.figure import Figure
from topiccheck.report.charts.marks import BAND, DIFFERENCE_AXIS, SHARE_AXIS, largest, line_figure
from topiccheck.report.charts.spec import field
from topiccheck.report.charts.timeline import on_time_axis
from topiccheck.report.variables import how_counted, time_variable

_HELD = "The formula’s other columns keep their observed values."


def views(findings: Findings) -> dict[str, tuple[str, str | None]]:
    """Map each chart's variable to the column along it, and any column whose groups it shows. Curves come first."""
    pairs = findings.group_predictions[["column", "by"]].drop_duplicates().itertuples(index=False)
    found: dict[str, tuple[str, str | None]] = {}
    for column, by in pairs:
        if column in numbers(findings) or (by, column) not in found.values():
            found[f"{column} by {by}"] = column, by
    found |= {column: (column, None) for column in findings.predictions["column"].unique()}
    return dict(sorted(found.items(), key=lambda item: item[1][0] not in numbers(findings)))


def gap_views(findings: Findings) -> list[str]:
    return [name for name, (column, by) in views(findings).items() if by and column in numbers(findings)]


def telling_views(findings: Findings) -> list[str]:
    """Return the views, but not a column's overall one if it also has a view for each group."""
    every = views(findings)
    apart = {column for column, by in every.values() if by}
    return [name for name, (column, by) in every.items() if by or column not in apart]


def formula_curves(findings: Findings, only: str | None) -> list[Figure]:
    """Return curves for each numeric column whose coefficients cannot be read alone, as in a spline or interaction."""
    effects, every = findings.effects[findings.effects["topic"] == 0], views(findings)
    names = [
        name
        for name in telling_views(findings)
        if (column := every[name][0]) in numbers(findings) and only in (None, *every[name])
        if sum(f":{column}:" in f":{columns}:" for columns in effects["column"]) > 1
    ]
    return [figure for name in names for build in (predictions, gaps) if (figure := build(findings, name))]


def predictions(findings: Findings, variable: str | None) -> Figure | None:
    if variable not in (every := views(findings)):
        return None
    column, by = every[variable]
    table, aside = findings.group_predictions if by else findings.predictions, ""
    table = table[table["column"] == column].dropna(subset="estimate")
    table = table.assign(low=table["low"].clip(table["estimate"].clip(upper=0)))  # no share is below zero
    if by:
        table, aside = largest(table[table["by"] == by], "group", MOST_GROUPS)
        if column not in numbers(findings) or by in numbers(findings):  # only lines of groups need their usual colours
            table = table.sort_index()
        table = table.assign(series=f"{by} = " + table["group"] if by in numbers(findings) else table["group"])
    if column in numbers(findings):
        key = "The line is the share that the formula predicts, and the band is its 95% interval."
        below = " The model is linear, so it can dip below zero." if (table["estimate"] < 0).any() else ""
        key = f"{key}{below} Ticks on the axis show where there are texts. {_HELD} {aside}"
        title = f"Predicted share along {column}" + (f", by {by}" if by else "")
        return curves_along(findings, table, column, title, key.strip(), SHARE_AXIS)
    label = table["value"] + (f" (where {by} is " + table["group"] + ")" if by else "")
    key = f"A dot is the share predicted if all texts were of this group, and its line is the 95% interval. {_HELD}"
    title = f"Adjusted share by {column}" + (f" and {by}" if by else "")
    if findings.summary["options"]["effects"] is None:
        title, key = f"Share by {column}", "A dot is the share of a group’s text, and its line is the 95% interval."
    return dot_figure(findings, table.assign(effect=label), title, f"{key} {aside}".strip(), SHARE_AXIS)


def gaps(findings: Findings, variable: str | None) -> Figure | None:
    if variable not in gap_views(findings):
        return None
    column, by = views(findings)[variable]
    table = findings.gaps.dropna(subset="estimate")
    if (table := table[(table["column"] == by) & (table["along"] == column)]).empty:
        return None
    prefix = f"{by} = " if by in numbers(findings) else ""
    table = table.assign(series=prefix + table["group"] + " against " + table["reference"])
    pairs = table["series"].unique()
    key = "The line is the difference between two groups’ predicted shares, and the band is its 95% interval."
    if len(pairs) > MOST_GROUPS:
        table, key = table[table["series"].isin(pairs[:MOST_GROUPS])], f"{key} gaps.csv has more pairs."
    return curves_along(findings, table, column, f"Gap along {column}, by {by}", key, DIFFERENCE_AXIS)


def curves_along(findings: Findings, table: pd.DataFrame, column: str, title: str, key: str, axis: dict) -> Figure:
    values, place = np.unique(table["value"].astype(float), return_inverse=True)
    if plain(column) == plain(time_variable(findings) or ""):
        positions, x = on_time_axis(values, column)
    else:
        along = {"title": column, "grid": False, "tickCount": 8, "format": "~g" if values[-1] < 10_000 else ",~r"}
        positions, x = values, field("x:Q", axis=along, scale={"zero": False, "nice": False, "padding": 8})
    rows = table.assign(x=positions[place], value=values[place].round(6))
    details = {"value": "Value|~r", "estimate": "Estimate|.3~p", **BAND}
    key = f"{key} {how_counted(findings)}".strip()
    return line_figure(rows, title, key, x, axis, details, "series" if "series" in table else "")
