"""The map: every topic as a point, placed by two of the figures behind its verdict."""

import dataclasses

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import measures
from topiccheck.report.charts import look
from topiccheck.report.charts.figure import Figure
from topiccheck.report.charts.marks import by_verdict, with_own_colours
from topiccheck.report.charts.spec import Spec, field, layer, mark, tooltips
from topiccheck.report.prose.wording import beside, percent
from topiccheck.report.variables import of_variable, time_variable

HEIGHT = 380
LABEL_HEIGHT, DIGIT_WIDTH = 13, 7  # pixels
_STRETCH = 4  # the power that spreads out figures near 1, where most topics lie
_STRETCHED_TICKS = [0, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 1]


@dataclasses.dataclass(frozen=True)
class _Axis:
    name: str
    title: str
    values: np.ndarray  # float [topic]
    limits: dict[str, float] = dataclasses.field(default_factory=dict)
    power: int = 1

    def places(self, room: float = 0.05) -> tuple[np.ndarray, list[float]]:
        """Return each topic's place on the axis, from 0 to 1, and the axis's ends. `room` is the margin at the top."""
        warped = _power(np.append(self.values, list(self.limits.values())), self.power)
        low, span = np.nanmin(warped), np.nanmax(warped) - np.nanmin(warped) or 1
        ends = np.array([low - 0.05 * span, low + (1 + room) * span])
        return (warped[: len(self.values)] - ends[0]) / np.ptp(ends), _power(ends, 1 / self.power).tolist()

    def channel(self, room: float = 0.05) -> dict[str, object]:
        axis: dict[str, object] = {"title": self.title, "grid": False, "tickCount": 6, "labelOverlap": "greedy"}
        if self.name == "size":
            axis["format"] = ".3~%"
        elif self.power > 1:
            axis |= {"values": _STRETCHED_TICKS, "format": ".2~f"}
        scale = {"type": "pow", "exponent": self.power, "domain": self.places(room)[1], "nice": False, "zero": False}
        return {"scale": scale, "axis": axis}

    def texts(self) -> list[str]:
        """Return each topic's figure as text, which is never rounded across a threshold."""
        if self.name == "size":
            return [percent(value) for value in self.values]
        return [beside(value, 3 if "excess" in self.title else 2, *self.limits.values()) for value in self.values]


def _power(values: np.ndarray, exponent: float) -> np.ndarray:
    return np.sign(values) * np.abs(values) ** exponent


def _axes(findings: Findings, variable: str | None) -> dict[str, _Axis]:
    """Return the axes that the map could have, by the name of their column, with the preferred ones first."""
    topics, options, limits = findings.topics, findings.summary["options"], findings.summary["thresholds"]
    over_time = variable == time_variable(findings)

    def column(name: str) -> np.ndarray:
        return topics.reindex(columns=[name])[name].to_numpy(float)

    def judged(name: str, meaning: str, power: int = _STRETCH) -> _Axis:
        pairs = zip(("unreliable below", "sound from"), limits[name], strict=True)
        known = {text: limit for text, limit in pairs if pd.notna(limit)}
        return _Axis(name, f"{name.capitalize()} ({meaning})", column(name), known, power)

    change = "drift" if over_time else f"difference by {variable}"
    excess = of_variable(findings.drift, variable).set_index("topic")["excess"].reindex(topics["topic"]).to_numpy(float)
    drifts = {"drifts above": options["drift_threshold"], "strong above": options["strong_threshold"]}
    axes = {
        "reproducibility": judged("reproducibility", "1: every audit reports it"),
        "continuity": judged("continuity", "1: the same subject early and late"),
        "excess": _Axis(change, f"{change[0].upper()}{change[1:]} (excess)", excess, drifts),
        "focus": judged("focus", "1: it has its passages to itself", 1),
        "share": _Axis("size", "Share of the text", column("share")),
    }
    unused = "excess" if over_time else "continuity"
    return {name: one for name, one in axes.items() if np.isfinite(one.values).any() and name != unused}


def verdict_map(findings: Findings, variable: str | None) -> Figure | None:
    every = _axes(findings, variable)
    axes = dict(list(every.items())[:2])
    if len(axes) < 2:
        return None
    (x_field, x), (y_field, y) = axes.items()
    topics, room = pd.DataFrame(measures(findings)[: len(findings.topics)]), 0.1
    rows = topics[["topic", "link", "verdict"]].assign(
        label=topics["caption"],
        tag=(topics["topic"].astype(str) + " " + topics["name"]).str.strip(),
        gap=_gaps(x.places(room)[0], y.places()[0]),
        **{name: one.values.round(6) for name, one in axes.items()},
        **{f"{name}_shown": one.texts() for name, one in axes.items()},
    )
    details = {f"{name}_shown": name.capitalize() for name in axes}
    focus = None if "focus" in axes else every.get("focus")
    if focus:
        details["focus_shown"] = "Focus"
        rows = rows.assign(focus_shown=focus.texts(), thin=focus.values < focus.limits["sound from"])
    base = {"x": field(f"{x_field}:Q", **x.channel(room)), "y": field(f"{y_field}:Q", **y.channel())}
    judged = base | by_verdict() | {"tooltip": tooltips(label="Topic", verdict="Verdict", **details)}
    points = mark("point", judged, filled=True, size=80 if len(topics) <= 100 else 36, opacity=0.85)
    # A label gets the room up to the next point: all of it, or else its number, or else nothing.
    free = f"(datum.gap * (width || {look.WIDTH}) - 13)"  # beside other charts, Vega has no one width
    fits = f"{DIGIT_WIDTH} * length('' + datum.topic)"
    text = f"{free} < {fits} ? '' : {free} < 50 ? '' + datum.topic : datum.tag"
    tags = mark("text", base, align="left", dx=9, text={"expr": text}, limit={"expr": f"max(49, min(150, {free}))"})
    key = "Each point is a topic, and the dashed lines are the thresholds. A label is left out where it has no room."
    if x.power > 1:
        key += " An axis that ends at 1 is stretched towards that end."
    if missing := int(np.isnan(x.values + y.values).sum()):
        key += f" Not shown, for lack of a figure: {missing:,} of the topics."
    rings = []
    if any(rows.get("thin", [])):
        key += " A ring marks a topic with too little focus, which calls for caution wherever it lies."
        ring = field("ring:N", scale={"range": [look.INK]}, title=None, legend={"orient": "top"})
        thin = {"filter": "datum.thin"}, {"calculate": "'too little focus'", "as": "ring"}
        rings.append(mark("point", base | {"stroke": ring}, *thin, size=230, strokeWidth=1, opacity=1))
    spec = layer(points, tags, *rings, *_thresholds("x", x_field, x), *_thresholds("y", y_field, y))
    spec = with_own_colours(spec)
    title = f"{x.name[0].upper()}{x.name[1:]} against {y.name}"
    return Figure(spec | {"width": look.WIDTH, "height": HEIGHT}, title, key, rows, exact=tuple(axes))


def _gaps(across: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Return the room for each topic's label: the part of the width up to the next point on its right, or the edge."""
    order = np.argsort(across, kind="stable")
    gaps = 1 - across
    for place, topic in enumerate(order):
        later = order[place + 1 :]
        level = later[np.abs(up[later] - up[topic]) * HEIGHT < LABEL_HEIGHT]
        gaps[topic] = np.nanmin(across[level], initial=1) - across[topic]
    return gaps


def _thresholds(channel: str, name: str, axis: _Axis) -> list[Spec]:
    if not axis.limits:
        return []
    rows = [{name: value, "text": f"{text} {value:.3g}"} for text, value in axis.limits.items()]
    base, data = {channel: field(f"{name}:Q")}, {"data": {"values": rows}}
    place = {"y": HEIGHT - 4, "angle": 270, "align": "left"} if channel == "x" else {"x": "width", "align": "right"}
    text = mark(
        "text", base | {"text": field("text:N")}, color=look.SOFT, dy=-7, fontStyle="italic", fontSize=11, **place
    )
    return [mark("rule", base, color=look.GREY, strokeDash=[4, 3]) | data, text | data]
