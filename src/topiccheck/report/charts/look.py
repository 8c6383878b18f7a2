"""The look of every chart. Shapes, dashes and lightness carry the meaning too, so charts survive printing in grey."""

INK, SOFT, GREY, GRID, PAPER = "#22272b", "#59626a", "#9aa1a7", "#ecebe6", "white"
LINE = "#1d5a85"
SERIES = [LINE, "#b4651a", "#17695a", "#8a4a8f", "#a8322a", SOFT, "#7d7a12", "#2b8fb3"]
DASHES = [[1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [12, 3], [2, 5], [7, 2, 2, 2, 2, 2]]
# A series' points, and the sign that stands for them in a legend. Common fonts have all of these signs.
SHAPES = {
    "circle": "●",
    "triangle-up": "▲",
    "square": "■",
    "triangle-down": "▼",
    "diamond": "♦",
    "cross": "+",
    "triangle-right": "►",
    "triangle-left": "◄",
}
VERDICT_COLOURS = ["#17695a", "#c98a12", "#a8322a"]  # sound, caution, unreliable
VERDICT_SHAPES = [
    "circle",
    "triangle-up",
    "M-1,-.6L-.6,-1L0,-.4L.6,-1L1,-.6L.4,0L1,.6L.6,1L0,.4L-.6,1L-1,.6L-.4,0Z",  # a saltire
]
WIDTH = 600  # in a file or a notebook; the page draws at the width that it has

# What the page's dark theme shows in place of each colour.
DARK = {
    INK: "#e4e6e7",
    SOFT: "#a5adb4",
    GREY: "#727b83",
    GRID: "#2b3136",
    PAPER: "#171b1e",
    LINE: "#7db7e3",
    "#b4651a": "#eba55f",
    "#17695a": "#5cc3ab",
    "#8a4a8f": "#cf9bd4",
    "#a8322a": "#f08a80",
    "#7d7a12": "#cfcb62",
    "#2b8fb3": "#8fe0ee",
    "#c98a12": "#e3b04b",
}

# Only the page adds this. Altair refuses to put charts side by side that have a configuration of their own.
_TEXT = {"labelFontSize": 12, "labelColor": INK, "titleFontSize": 12, "titleColor": INK, "titleFontWeight": "normal"}
PAGE_CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "background": PAPER,
    "aria": False,
    "view": {"stroke": None},
    "title": {"color": INK, "fontSize": 14, "subtitleColor": SOFT},
    "axis": {**_TEXT, "gridColor": GRID, "domainColor": GREY, "tickColor": GREY},
    "axisX": {"labelSeparation": 8},
    "axisDiscrete": {"domain": False, "ticks": False, "labelPadding": 6},
    "legend": _TEXT,
    "header": _TEXT,
    "text": {"color": INK, "fontSize": 12},
}
