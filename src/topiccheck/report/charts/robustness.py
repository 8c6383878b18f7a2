"""One topic's curve and effects in every fit, as one chart."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import find_measure, topics_and_themes
from topiccheck.checks.settings.conclusions import CURVE, NO_FINDING, SAVED
from topiccheck.checks.settings.persistence import PERSISTS
from topiccheck.report.charts import look
from topiccheck.report.charts.figure import Figure, as_keys
from topiccheck.report.charts.marks import BAND, DIFFERENCE_AXIS, SHARE_AXIS
from topiccheck.report.charts.spec import Spec, as_altair, field, independent, layer, mark, tooltips
from topiccheck.report.charts.timeline import curve_timeline

MOST_EFFECTS = 6
CURVE_HEIGHT, GAP, ROW = 220, 24, 11  # pixels


@dataclass(frozen=True)
class Refits:
    """A saved result in other fits. In each table, `topic` is a number among the result's measures."""

    saved: Findings
    topics: pd.DataFrame  # a row per measure and fit
    conclusions: pd.DataFrame  # per measure and finding
    estimates: pd.DataFrame  # per measure, finding and fit
    curves: pd.DataFrame  # per measure, fit and period

    @property
    def names(self) -> list[str]:
        return self.topics["fit"].unique().tolist()


def robustness_chart(fits: Refits, topic: int | str, plain: bool) -> Any:
    measure, figure = find_measure(topics_and_themes(fits.saved), topic), robustness(fits)
    return as_altair(figure.filled(figure.records(measure["topic"]), measure["caption"], plain=plain))


def robustness(fits: Refits) -> Figure:
    """The curves stand above the effects. Each has its own scales, on its own part of the height."""
    curves, effects = _curve_rows(fits), _effect_rows(fits)
    rows = pd.concat([part for part in (curves, effects) if len(part)]).merge(
        fits.topics[["topic", "fit", "correlation"]]
    )
    found = np.where(rows["correlation"] >= PERSISTS, "yes", "no")
    rows = rows.set_index("topic").reindex(columns=["fit", "finding", "period", "x", "value", "low", "high"])
    rows = rows.assign(finding=as_keys(rows["finding"]), period=rows["period"].astype(object).fillna(""), found=found)
    shown = {"title": None, "legend": {"orient": "top", "columns": 3, "labelLimit": 170, "symbolOpacity": 1}}
    colours = [look.INK, *np.resize(look.SERIES, len(fits.names) - 1).tolist()]
    figures = {"value": "Share or difference|.3~p", **BAND}
    details = tooltips(fit="Fit", finding="Finding", period="Period", **figures, found="Topic found")
    base = {
        "color": field("fit:N", scale={"domain": fits.names, "range": colours}, **shown),
        "opacity": {"condition": {"test": "datum.found == 'yes'", "value": 1}, "value": 0.3},
    }
    marked = base | {"shape": field("fit:N", scale={"domain": fits.names}, **shown), "tooltip": details}
    parts, key, height = [], [], 0
    if len(curves):
        parts.append(_curves(fits, base, marked))
        key.append("Each line is the topic's curve in one fit, and the band is the saved result's 95% interval.")
        height = CURVE_HEIGHT
    if len(effects):
        top = height + GAP if height else 0
        height = top + ROW * (len(fits.names) + 1) * effects.groupby("topic")["finding"].nunique().max()
        parts.append(_effects(fits, base, marked, top, int(height)))
        key.append("Each bar is an effect in one fit, with its 95% interval.")
        if fits.estimates["finding"][fits.estimates["finding"] != CURVE].nunique() > MOST_EFFECTS:
            key.append(f"At most {MOST_EFFECTS} effects are drawn, the clear ones first.")
    key.append(
        f"A fit is pale if it has no topic or sum of topics that correlates with this one at {PERSISTS} or more."
    )
    spec = layer(*parts, width=look.WIDTH, height=int(height)) | independent("x", "y")
    return Figure(spec, "In every fit", " ".join(key), rows)


def _curve_rows(fits: Refits) -> pd.DataFrame:
    """A sample may have other periods than the whole, so each is placed by its position among the saved ones."""
    if fits.curves.empty:
        return fits.curves
    timeline, saved = curve_timeline(fits.saved), fits.saved.curves.drop_duplicates("period")
    between = pd.Series(np.interp(fits.curves["position"], saved["position"], timeline.x).round(4), fits.curves.index)
    rows = fits.curves.assign(x=fits.curves["period"].map(timeline.x).fillna(between), finding=CURVE)
    return rows.rename(columns={"line": "value"})


def _effect_rows(fits: Refits) -> pd.DataFrame:
    effects = fits.conclusions[fits.conclusions["finding"] != CURVE]
    clear_first = effects.sort_values("conclusion", key=lambda words: words == NO_FINDING, kind="stable")
    shown = clear_first.groupby("topic").head(MOST_EFFECTS)[["topic", "finding"]]
    return fits.estimates.merge(shown)[["topic", "fit", "finding", "estimate", "low", "high"]].rename(
        columns={"estimate": "value"}
    )


def _curves(fits: Refits, base: Spec, marked: Spec) -> Spec:
    x = curve_timeline(fits.saved).encoding
    x = x | {"axis": x["axis"] | {"orient": "top", "title": None}}
    axis = SHARE_AXIS | {"orient": "left", "titleAnchor": "end", "titleAlign": "center", "titleY": CURVE_HEIGHT / 2}
    scale = {"range": [CURVE_HEIGHT, 0]}
    line, saved = {"x": x, "y": field("value:Q", axis=axis, scale=scale)}, f"datum.fit == '{SAVED}'"
    band = {"x": x, "y": field("low:Q", axis=axis, scale=scale), "y2": field("high")}
    width = {"condition": {"test": saved, "value": 2.6}, "value": 1.4}
    few: list[Spec] = [  # a few marks on each line tell the fits apart in grey too
        {"window": [{"op": "row_number", "as": "place"}], "groupby": ["fit"]},
        {"joinaggregate": [{"op": "max", "field": "place", "as": "last"}], "groupby": ["fit"]},
        {"filter": "(datum.place - 1) % ceil(datum.last / 10) == 0"},
    ]
    return layer(
        mark("area", band, {"filter": saved}, opacity=0.12, color=look.INK),
        mark("line", base | line | {"strokeWidth": width}, strokeJoin="round"),
        mark("point", marked | line, *few, filled=True, size=36),
        transform=[{"filter": "isValid(datum.x)"}],
    )


def _effects(fits: Refits, base: Spec, marked: Spec, top: int, bottom: int) -> Spec:
    axis = DIFFERENCE_AXIS | {"orient": "bottom", "tickCount": 7, "grid": False}
    labels = {"title": None, "orient": "left", "labelLimit": 210, "domain": False, "ticks": False}
    labels["labelExpr"] = "split(replace(datum.value, ' (', '\\n('), '\\n')"  # what is in brackets gets its own line
    rows = {
        "y": field("finding:N", sort=None, scale={"range": [top, bottom], "paddingInner": 0.2}, axis=labels),
        "yOffset": field("fit:N", scale={"domain": fits.names}),
    }
    value = {"x": field("value:Q", axis=axis)}
    zero = {"aggregate": [{"op": "count", "as": "rows"}]}, {"calculate": "0", "as": "value"}
    return layer(
        mark("rule", value | {"y": {"value": top}, "y2": {"value": bottom}}, *zero, color=look.GREY),
        mark("rule", base | rows | {"x": field("low:Q", axis=axis), "x2": field("high")}, strokeWidth=1.6),
        mark("point", marked | rows | value, filled=True, size=55),
        transform=[{"filter": "!isValid(datum.x)"}],
    )
