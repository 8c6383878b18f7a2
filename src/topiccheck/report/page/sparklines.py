"""The small curves of the cards and the table, with the figures that a sentence beside them may quote."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import Measure
from topiccheck.checks.trends.direction import LASTING
from topiccheck.report.charts.timeline import curve_timeline
from topiccheck.report.prose.wording import percent

WIDTH, HEIGHT = 200, 50
MOST_POINTS, FEWEST_POINTS = 100, 25  # of one line
ALL_POINTS = 25_000  # of all lines


@dataclass(frozen=True)
class Event:
    when: str
    periods: list[str]
    share: float  # in the most extreme of them
    usual: float  # the curve before and after it


@dataclass(frozen=True)
class Sparkline:
    """A measure's small curve as SVG paths, scaled from zero to its own peak, and its main figures."""

    observed: str  # an area
    line: str  # the smooth curve
    ends: tuple[float, float]  # the line's first and last share
    periods: tuple[str, str]  # its first and last
    extremes: tuple[float, float]  # its lowest and highest share
    crest: str  # the period in which it is highest
    events: list[Event]  # the largest first
    lasting: str  # its direction, if that is a lasting change

    @property
    def reach(self) -> float:
        """The size of the largest change that is beyond chance, or 0."""
        lasting = self.extremes[1] - self.extremes[0] if self.lasting else 0.0
        return max([lasting, *(abs(event.share - event.usual) for event in self.events)])

    @property
    def sentence(self) -> str:
        sentences = []
        if self.lasting in ("rises", "falls"):
            sentences.append(f"{self.lasting.capitalize()}, from {percent(self.ends[0])} to {percent(self.ends[1])}.")
        elif self.lasting:
            low, high = map(percent, self.extremes)
            sentences.append(f"{self.lasting.capitalize()}, between {low} and {high}, and is highest in {self.crest}.")
        for event in self.events[:1]:
            extreme = ("up to " if event.share > event.usual else "down to ") * (len(event.periods) > 1)
            figures = f"{extreme}{percent(event.share)}, against {percent(event.usual)}"
            sentences.append(f"An event in {event.when}: {figures}.")
        return " ".join(sentences)


def sparklines(findings: Findings, measures: list[Measure]) -> list[Sparkline | None]:
    """Return a sparkline for each measure, or None where there is no span of time to draw.

    Neighbouring periods are averaged, weighted by their numbers of documents, so that a line has few points.
    """
    table = findings.curves
    if table.empty or len(x := curve_timeline(findings).x.to_numpy()) < 2:
        return [None] * len(measures)
    steps = int(np.clip(ALL_POINTS // len(measures), FEWEST_POINTS, MOST_POINTS))
    point = np.round((x - x[0]) / np.ptp(x) * steps).astype(int)
    points, at = np.unique(point, return_inverse=True)

    def sparkline(measure: Measure, rows: pd.DataFrame) -> Sparkline:
        share, line, weights = (rows[name].to_numpy(float) for name in ("share", "smooth", "documents"))
        means = np.array([np.bincount(at, values * weights) / np.bincount(at, weights) for values in (share, line)])
        heights = np.round(HEIGHT * (1 - means / max(means.max(), 1e-12)), 1).tolist()
        across = (points * WIDTH // steps).tolist()
        observed, curve = (" ".join(f"{x} {y:g}" for x, y in zip(across, own, strict=True)) for own in heights)
        area = f"M{across[0]} {HEIGHT} {observed}V{HEIGHT}"
        periods, lasting = rows["period"].tolist(), measure["direction"] if measure["direction"] in LASTING else ""
        figures = (
            (line[0], line[-1]),
            (periods[0], periods[-1]),
            (line.min(), line.max()),
            periods[np.lexsort((share, line))[-1]],
        )
        return Sparkline(area, f"M{curve}", *figures, _events(rows), lasting)

    drawn = {number: sparkline(measures[number], rows) for number, rows in table.groupby("topic")}
    return [drawn.get(number) for number in range(len(measures))]


def _events(rows: pd.DataFrame) -> list[Event]:
    if not any(rows["event"].tolist()):
        return []
    events, usual = [], rows["smooth"].where(rows["event"] == "").interpolate(limit_direction="both")
    for label in filter(None, rows["event"].unique()):
        periods, share, smooth = (
            np.asarray(values)[rows["event"] == label] for values in (rows["period"], rows["share"], usual)
        )
        at = np.abs(share - smooth).argmax()
        events.append(Event(label.replace("..", " to "), periods.tolist(), share[at], smooth[at]))
    return sorted(events, key=lambda event: -abs(event.share - event.usual))
