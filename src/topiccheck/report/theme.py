"""The look of every chart. Shapes and lightness carry the meaning too, so charts survive printing in grey."""

import altair as alt

INK, LINE, GREY = "#22272b", "#1d5a85", "#9aa1a7"
SERIES = [LINE, "#b4651a", "#17695a", "#8a4a8f", "#a8322a", "#59626a"]
VERDICT_COLOURS = ["#17695a", "#c98a12", "#a8322a"]  # sound, caution, unreliable
VERDICT_SHAPES = [
    "circle",
    "triangle-up",
    "M-1,-.6L-.6,-1L0,-.4L.6,-1L1,-.6L.4,0L1,.6L.6,1L0,.4L-.6,1L-1,.6L-.4,0Z",  # a saltire
]
WIDTH = 600  # in a file or a notebook; the page draws at the width that it has

_TEXT = {"labelFontSize": 12, "labelColor": INK, "titleFontSize": 12, "titleColor": INK, "titleFontWeight": "normal"}
_CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "background": "white",
    # Vega-Lite would write each mark's description as an expression, with users' text inside it.
    "aria": False,
    "view": {"stroke": None},
    "title": {"anchor": "start", "color": INK, "fontSize": 14, "subtitleColor": "#59626a", "offset": 12},
    "axis": {**_TEXT, "gridColor": "#ecebe6", "domainColor": GREY, "tickColor": GREY, "labelLimit": 170},
    "axisX": {"labelSeparation": 8},
    "axisDiscrete": {"domain": False, "ticks": False, "labelPadding": 6},
    "legend": {**_TEXT, "orient": "top"},
    "header": {**_TEXT, "labelFontWeight": "bold"},
    "text": {"color": INK, "fontSize": 11},
}


def styled(chart: alt.TopLevelMixin) -> alt.TopLevelMixin:
    chart = chart.copy(deep=False)
    chart.config = _CONFIG
    return chart
