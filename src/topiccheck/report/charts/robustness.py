"""One topic's curve and effects in every fit, as one chart."""

from dataclasses import dataclass

import altair as alt
import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import find_measure, topics_and_themes
from topiccheck.checks.settings.conclusions import CURVE, NO_FINDING, SAVED
from topiccheck.checks.settings.persistence import PERSISTS
from topiccheck.report.charts import look
from topiccheck.report.charts.figure import Figure, as_keys, tooltips
from topiccheck.report.charts.marks import BAND, DIFFERENCE_AXIS, SHARE_AXIS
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


def robustness_chart(fits: Refits, topic: int | str, plain: bool) -> alt.TopLevelMixin:
    measure, figure = find_measure(topics_and_themes(fits.saved), topic), robustness(fits)
    return figure.filled(figure.records(measure["topic"]), measure["caption"], plain=plain)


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
    base = alt.Chart().encode(
        color=alt.Color("fit:N", scale={"domain": fits.names, "range": colours}, **shown),
        opacity=alt.condition("datum.found == 'yes'", alt.value(1), alt.value(0.3)),
    )
    marked = base.encode(shape=alt.Shape("fit:N", scale={"domain": fits.names}, **shown), tooltip=details)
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
    key.append(f"A pale fit has no topic or sum of topics that correlates with this one at {PERSISTS} or more.")
    spec = alt.layer(*parts, width=look.WIDTH, height=int(height)).resolve_scale(x="independent", y="independent")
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


def _curves(fits: Refits, base: alt.Chart, marked: alt.Chart) -> alt.LayerChart:
    x = curve_timeline(fits.saved).encoding.copy(deep=True)
    x["axis"] = x.to_dict()["axis"] | {"orient": "top", "title": None}
    axis = SHARE_AXIS | {"orient": "left", "titleAnchor": "end", "titleAlign": "center", "titleY": CURVE_HEIGHT / 2}
    scale = {"range": [CURVE_HEIGHT, 0]}
    value, saved = alt.Y("value:Q", axis=axis, scale=scale), f"datum.fit == '{SAVED}'"
    band = alt.Chart().transform_filter(saved).mark_area(opacity=0.12, color=look.INK)
    return alt.layer(
        band.encode(x=x, y=alt.Y("low:Q", axis=axis, scale=scale), y2="high:Q"),
        base.mark_line(strokeJoin="round").encode(
            x=x, y=value, strokeWidth=alt.condition(saved, alt.value(2.6), alt.value(1.4))
        ),
        # A few marks on each line tell the fits apart in grey too.
        marked.transform_window(place="row_number()", groupby=["fit"])
        .transform_joinaggregate(last="max(place)", groupby=["fit"])
        .transform_filter("(datum.place - 1) % ceil(datum.last / 10) == 0")
        .mark_point(filled=True, size=36)
        .encode(x=x, y=value),
    ).transform_filter("isValid(datum.x)")


def _effects(fits: Refits, base: alt.Chart, marked: alt.Chart, top: int, bottom: int) -> alt.LayerChart:
    axis = DIFFERENCE_AXIS | {"orient": "bottom", "tickCount": 7, "grid": False}
    labels = {"title": None, "orient": "left", "labelLimit": 210, "domain": False, "ticks": False}
    labels["labelExpr"] = "split(replace(datum.value, ' (', '\\n('), '\\n')"  # what is in brackets gets its own line
    rows = {
        "y": alt.Y("finding:N", sort=None, scale={"range": [top, bottom], "paddingInner": 0.2}, axis=labels),
        "yOffset": alt.YOffset("fit:N", scale={"domain": fits.names}),
    }
    zero = alt.Chart().transform_aggregate(rows="count()").transform_calculate(value="0").mark_rule(color=look.GREY)
    return alt.layer(
        zero.encode(x=alt.X("value:Q", axis=axis), y=alt.value(top), y2=alt.value(bottom)),
        base.mark_rule(strokeWidth=1.6).encode(x=alt.X("low:Q", axis=axis), x2="high:Q", **rows),
        marked.mark_point(filled=True, size=55).encode(x=alt.X("value:Q", axis=axis), **rows),
    ).transform_filter("!isValid(datum.x)")
