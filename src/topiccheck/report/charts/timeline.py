"""Where the periods of --time lie on a chart's axis."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.corpus.columns import counted
from topiccheck.report.charts.spec import Spec, field
from topiccheck.report.prose.wording import listed
from topiccheck.report.variables import of_variable, time_variable

_YEARS_FOR_A_YEAR_AXIS = 6
_TICKS = 9  # at most; labels that would overlap are dropped
_YEARS_IN = {"hour": 1 / 8760, "day": 1 / 365, "week": 7 / 365, "month": 1 / 12, "quarter": 1 / 4, "year": 1}
_HOUR, _DAY = 3_600_000, 86_400_000  # milliseconds


@dataclass(frozen=True)
class Timeline:
    x: pd.Series  # float, by the period's label: decimal years, or milliseconds since 1970 on a short axis
    encoding: Spec
    period: str  # what one is called, as in "each month"
    aside: str  # a sentence on the outlying periods, or ""


def curve_timeline(findings: Findings) -> Timeline:
    """The periods of curves.csv."""
    return timeline_of(findings, findings.curves[findings.curves["topic"] == 0])


def drift_timeline(findings: Findings) -> Timeline:
    """The longer periods of drift_words.csv. Each stands in the middle of the part of it that the dates cover."""
    periods, curves = of_variable(findings.periods, time_variable(findings)), findings.curves
    covered = periods[["start", "end"]].clip(curves["start"].min(), curves["end"].max())
    return timeline_of(findings, periods.assign(position=covered.mean(axis=1))[~periods["outlying"]])


def timeline_of(findings: Findings, periods: pd.DataFrame) -> Timeline:
    """Place the periods on an axis. Whole years and days stand at their start, where the axis has their label."""
    start, middle, end = periods[["start", "position", "end"]].to_numpy(float).T
    title, period = str(time_variable(findings)), _period_name(float(np.median(end - start)))
    if (start % 1 == 0).all() and (end % 1 == 0).all():
        positions = np.clip(middle - 0.5, start, np.maximum(start, end - 1)).round(4)
        encoding = _year_axis(positions, title)
    elif np.ptp(middle) >= _YEARS_FOR_A_YEAR_AXIS:
        positions = middle.round(4)
        encoding = _year_axis(positions, title)
    else:
        positions = _milliseconds(start if period == "day" else middle)
        encoding = _date_axis(positions, title, period == "hour")
    return Timeline(pd.Series(positions, periods["period"]), encoding, period, _aside(findings))


def on_time_axis(years: np.ndarray, title: str) -> tuple[np.ndarray, Spec]:
    """The positions of rising decimal years, and their axis."""
    if np.ptp(years) >= _YEARS_FOR_A_YEAR_AXIS or (years % 1 == 0).all():
        return years.round(4), _year_axis(years, title)
    return _milliseconds(years), _date_axis(_milliseconds(years), title, hourly=True)


def _period_name(years: float) -> str:
    named = (name for name, length in (_YEARS_IN | {"decade": 10}).items() if abs(years / length - 1) < 0.095)
    return next(named, f"period of {years:.0f} years" if years > 1 else "period")


def _milliseconds(years: np.ndarray) -> np.ndarray:
    """Convert decimal years, to the minute. This uses NumPy's days, since timestamps cannot hold old dates."""
    whole = np.floor(years).astype(np.int64)
    start, end = ((whole - 1970 + offset).astype("M8[Y]").astype("M8[D]").astype(np.int64) for offset in (0, 1))
    return np.round((start + (years - whole) * (end - start)) * 1440) * 60_000


def _domain(positions: np.ndarray, step: float) -> list[float]:
    margin = 0.015 * np.ptp(positions) or step
    return [float(positions[0] - margin), float(positions[-1] + margin)]


def _ticks(most: float) -> dict[str, Any]:
    return {"tickCount": int(np.clip(most, 1, _TICKS)), "grid": False, "labelSeparation": 8}


def _year_axis(years: np.ndarray, title: str) -> Spec:
    return field(
        "x:Q",
        scale={"domain": _domain(years, 0.9), "nice": False, "zero": False},
        axis={"title": title, "format": "d", "tickMinStep": 1, **_ticks(round(np.ptp(years)))},
    )


def _date_axis(milliseconds: np.ndarray, title: str, hourly: bool) -> Spec:
    days = np.ptp(milliseconds) / _DAY
    # No more ticks than the format can tell apart.
    form, most = ("%b %Y", days // 31) if days > 90 else ("%-d %b %Y", days)
    if hourly and days < 4:
        form, most = "%-d %b %H:%M", 24 * days
    return field(
        "x:T",
        scale={"type": "utc", "domain": _domain(milliseconds, 0.9 * (_HOUR if hourly else _DAY))},
        axis={"title": title, "format": form, **_ticks(most)},
    )


def _aside(findings: Findings) -> str:
    periods = of_variable(findings.periods, time_variable(findings))
    outlying = periods[periods["outlying"]]
    if outlying.empty:
        return ""
    labels = outlying["period"].tolist()
    dates = listed(labels if len(labels) <= 4 else [*labels[:3], counted(len(labels) - 3, "other period")])
    return f"Left off the axis: {counted(outlying['documents'].sum(), 'document')} dated {dates}, far from the rest."
