"""The small curves of the cards and the table, as SVG paths."""

from dataclasses import dataclass

import numpy as np

from topiccheck.checks.findings import Findings
from topiccheck.report.charts.curves import curve_table
from topiccheck.report.charts.figure import by_topic
from topiccheck.report.charts.timeline import curve_timeline

WIDTH, HEIGHT = 200, 50
MOST_POINTS, FEWEST_POINTS = 100, 25  # of one line
ALL_POINTS = 25_000  # of all lines


@dataclass(frozen=True)
class Sparkline:
    """From zero to the subject's own peak."""

    observed: str  # an area
    line: str  # the smooth curve, or the observed shares where there is none
    ends: tuple[float, float]  # the line's first and last share
    periods: tuple[str, str]  # its first and last
    extremes: tuple[float, float]  # its lowest and highest share


def sparklines(findings: Findings, subjects: int) -> list[Sparkline | None]:
    """[subject]: None where there is no span of time to draw.

    Neighbouring periods are averaged by their documents, so that a line has few points.
    """
    table = curve_table(findings)
    if table.empty or len((timeline := curve_timeline(findings)).x) < 2:
        return [None] * subjects
    table = table.assign(slot=timeline.slots_of(table["period"]))
    rows_of = by_topic(
        table[table["slot"] >= 0].dropna(subset="share")[["topic", "slot", "period", "documents", "share", "smooth"]]
    )
    steps = int(np.clip(ALL_POINTS // subjects, FEWEST_POINTS, MOST_POINTS))
    point = np.round((timeline.x - timeline.x[0]) / np.ptp(timeline.x) * steps).astype(int)

    def sparkline(subject: int) -> Sparkline | None:
        rows = rows_of(subject)
        if len(rows["slot"]) < 2:
            return None
        share, smooth, weights = (rows[name].astype(float) for name in ("share", "smooth", "documents"))
        line = np.where(np.isnan(smooth), share, smooth)
        points, at = np.unique(point[rows["slot"]], return_inverse=True)
        means = np.array([np.bincount(at, values * weights) / np.bincount(at, weights) for values in (share, line)])
        heights = np.round(HEIGHT * (1 - means / max(means.max(), 1e-12)), 1).tolist()
        across = (points * WIDTH // steps).tolist()
        observed, curve = (" ".join(f"{x} {y:g}" for x, y in zip(across, own, strict=True)) for own in heights)
        area = f"M{across[0]} {HEIGHT} {observed}V{HEIGHT}"
        return Sparkline(
            area, f"M{curve}", (line[0], line[-1]), (rows["period"][0], rows["period"][-1]), (line.min(), line.max())
        )

    return [sparkline(subject) for subject in range(subjects)]
