"""Where the periods of --time lie on a chart's axis."""

from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.report.subjects import of_variable
from topiccheck.report.wording import counted, listed

_YEARS_FOR_A_YEAR_AXIS = 6
_TICKS = 9  # at most; labels that would overlap are dropped
_YEARS_IN = {"day": 1 / 365, "week": 7 / 365, "month": 1 / 12, "quarter": 1 / 4, "year": 1, "decade": 10}
_DAY = 86_400_000  # milliseconds


@dataclass(frozen=True)
class Timeline:
    """A slot for each period on the axis, and an empty one in each gap, where lines break."""

    periods: pd.Index  # [period]: labels, outlying ones included
    slots: np.ndarray  # int [period]: -1 for an outlying period
    x: np.ndarray  # float [slot]: decimal years, or milliseconds since 1970 on a short axis
    encoding: alt.X
    aside: str  # a sentence on the outlying periods, or ""

    def slots_of(self, labels: Any) -> np.ndarray:
        """The slot of each period's label, or -1."""
        return np.append(self.slots, -1)[self.periods.get_indexer(labels)]

    def spread(self, values: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """float [slot]: each value in its slot, and NaN in the others."""
        result = np.full(len(self.x) + 1, np.nan)
        result[slots] = values
        return result[:-1]

    def labels(self) -> list[str]:
        """[slot]: "" in a gap."""
        labels = np.full(len(self.x) + 1, "", object)
        labels[self.slots] = self.periods
        return labels[:-1].tolist()


def build_timeline(findings: Findings, variable: str) -> Timeline:
    periods = of_variable(findings.periods, variable)
    outlying = periods["outlying"].to_numpy(bool)
    years = periods["position"].to_numpy(float)[~outlying]
    gaps = np.diff(periods["step"].to_numpy(float)[~outlying]) > 1
    kept = np.arange(len(years)) + np.concatenate([[0], np.cumsum(gaps)])
    slots = np.full(len(periods), -1)
    slots[~outlying] = kept

    in_years = np.ptp(years) >= _YEARS_FOR_A_YEAR_AXIS or bool((years % 1 == 0).all())
    positions = years.round(4) if in_years else _milliseconds(years)
    encoding = _year_axis(positions, variable) if in_years else _date_axis(positions, variable)
    x = np.interp(np.arange(kept[-1] + 1), kept, positions)
    return Timeline(pd.Index(periods["period"], dtype=object), slots, x, encoding, _aside(periods[outlying]))


def period_name(findings: Findings, variable: str) -> str:
    """What one period is called, as in "each month", from the distances between the periods."""
    periods = of_variable(findings.periods, variable)
    if len(periods) < 2:
        return "period"
    years = np.ptp(periods["position"].to_numpy(float)) / np.ptp(periods["step"].to_numpy(float))
    named = (name for name, length in _YEARS_IN.items() if abs(years / length - 1) < 0.095)
    return next(named, f"period of {years:.0f} years")


def _milliseconds(years: np.ndarray) -> np.ndarray:
    """In NumPy's days, which reach back further than nanosecond timestamps do."""
    whole = np.floor(years).astype(np.int64)
    start, end = ((whole - 1970 + offset).astype("M8[Y]").astype("M8[D]").astype(np.int64) for offset in (0, 1))
    return (start + np.round((years - whole) * (end - start))) * float(_DAY)


def _domain(positions: np.ndarray, step: float) -> list[float]:
    margin = 0.01 * np.ptp(positions) or step
    return [float(positions[0] - margin), float(positions[-1] + margin)]


def _year_axis(years: np.ndarray, title: str) -> alt.X:
    ticks = max(1, min(_TICKS, round(np.ptp(years))))
    return alt.X(
        "x:Q",
        scale={"domain": _domain(years, 0.9), "nice": False, "zero": False},
        axis={"title": title, "format": "d", "tickMinStep": 1, "tickCount": ticks, "grid": False},
    )


def _date_axis(milliseconds: np.ndarray, title: str) -> alt.X:
    days = np.ptp(milliseconds) / _DAY
    # No more ticks than the format can tell apart.
    form, most = ("%b %Y", days // 31) if days > 90 else ("%-d %b %Y", max(1, days))
    return alt.X(
        "x:T",
        scale={"type": "utc", "domain": _domain(milliseconds, 0.9 * _DAY)},
        axis={"title": title, "format": form, "tickCount": min(_TICKS, int(most)), "grid": False},
    )


def _aside(outlying: pd.DataFrame) -> str:
    if outlying.empty:
        return ""
    labels = outlying["period"].tolist()
    dates = listed(labels if len(labels) <= 4 else [*labels[:3], counted(len(labels) - 3, "other period")])
    return f"Left off the axis: {counted(outlying['documents'].sum(), 'document')} dated {dates}, far from the rest."
