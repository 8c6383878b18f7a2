"""The small trend lines of the topic table, as SVG paths."""

import numpy as np

from topiccheck.checks.findings import Findings
from topiccheck.report.subjects import of_variable, time_variable
from topiccheck.report.timeline import build_timeline

WIDTH, HEIGHT = 100, 24
MOST_POINTS = 50


def sparklines(findings: Findings) -> list[str]:
    """[topic]: its share from zero to its own peak, or no paths at all where there is no span of time to draw.

    Neighbouring periods are averaged by their documents, so that a line has at most MOST_POINTS points.
    """
    time = time_variable(findings)
    if time is None:
        return []
    timeline = build_timeline(findings, time)
    trends = of_variable(findings.trends, time).dropna(subset="share")
    slots = timeline.slots_of(trends["period"])
    trends, slots = trends[slots >= 0], slots[slots >= 0]
    if len(timeline.x) < 2 or trends.empty:
        return []
    point = np.round((timeline.x - timeline.x[0]) / np.ptp(timeline.x) * (MOST_POINTS - 1)).astype(int)
    cells, documents = (trends["topic"].to_numpy(int), point[slots]), trends["documents"].to_numpy(float)
    sums, weights = np.zeros((2, len(findings.topics), MOST_POINTS))
    np.add.at(sums, cells, trends["share"].to_numpy(float) * documents)
    np.add.at(weights, cells, documents)

    used = np.unique(slots)
    points, first = np.unique(point[used], return_index=True)
    after_gap = (np.diff(used, prepend=-2)[first] > 1) & (np.diff(points, prepend=-2) > 1)
    shares = sums[:, points] / np.maximum(weights[:, points], 1)
    heights = HEIGHT * (1 - shares / np.maximum(shares.max(axis=1, keepdims=True), 1e-12))
    # "h0" leaves a dot where a point has a gap on both sides.
    steps = [
        f"M{x:.0f} {{:.0f}}h0" if gap else f"L{x:.0f} {{:.0f}}"
        for x, gap in zip(points * WIDTH / (MOST_POINTS - 1), after_gap, strict=True)
    ]
    return ["".join(steps).format(*row) for row in heights.tolist()]
