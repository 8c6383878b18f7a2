"""Framing as dots with intervals: a panel of words for each side of a comparison."""

import altair as alt
import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.report.charts.figure import Columns, Figure, as_keys, by_topic, in_panels, rounded, tooltips
from topiccheck.report.charts.look import GREY, LINE, PAPER, WIDTH
from topiccheck.report.variables import of_variable, time_variable

MOST_PAIRS, MOST_WORDS = 3, 8
EDGE = 50  # the largest ratio on the axis
_TICKS = [0.5, 1, 2, 5, 10, 20, EDGE]


def framing(findings: Findings, variable: str | None) -> Figure | None:
    table = of_variable(findings.framing, variable)
    if table.empty:
        return None
    table = table.assign(beyond_chance=table["fdr"] <= findings.summary["options"]["fdr_threshold"])
    table, left_out = _clearest(table)
    side = table["group"] + " more than " + table["reference"]
    if variable == time_variable(findings):
        side = "More in " + table["group"].str.replace("..", " to ", regex=False)
    places = {f"x_{name}": table[name].clip(_TICKS[0], EDGE) for name in ("ratio", "low", "high")}
    rows_of = by_topic(table.assign(side=side, **places))

    def columns(topic: int) -> Columns | None:
        rows = rows_of(topic)
        figures = {name: rounded(rows[name]) for name in places}
        figures |= {name: [rounded([one], 3)[0] for one in rows[name]] for name in ("ratio", "low", "high", "fdr")}
        others = {name: rows[name].tolist() for name in ("place", "beyond_chance", "count", "reference_count")}
        texts = {name: as_keys(rows[name]) for name in ("side", "word")}
        return texts | figures | others if len(rows["word"]) else None

    key = (
        "A dot says how many times as often one side uses a word when it speaks of this topic, and its line is the 95% "
        f"interval, cut at the axis’s ends. A hollow dot may be chance. {left_out}"
    )
    return Figure(_panels(), f"Framing, by {variable}", key.strip(), columns)


def _clearest(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Each topic's pairs that differ in most words, with their first words and each panel's `place`."""
    sides = table[["group", "reference"]].to_numpy()
    turned = sides[:, 0] > sides[:, 1]
    table = table.assign(pair=np.where(turned, sides[:, 1] + "\n" + sides[:, 0], sides[:, 0] + "\n" + sides[:, 1]))
    found = table.groupby(["topic", "pair"])["beyond_chance"].sum()
    rank = found.groupby("topic").rank(method="first", ascending=False).astype(int).rename("rank")
    table = table.join(rank, on=["topic", "pair"]).eval("place = 2 * rank + @turned")
    shown = table[table["rank"] <= MOST_PAIRS].groupby(["topic", "place"]).head(MOST_WORDS)
    more = f"These are the {MOST_PAIRS} pairs that differ most. " if rank.max() > MOST_PAIRS else ""
    return shown, f"{more}framing.csv has more." if len(shown) < len(table) else ""


def _panels() -> alt.FacetChart:
    scale = {"type": "log", "domain": [_TICKS[0], EDGE], "nice": False}
    axis = {"title": "Times as often", "values": _TICKS, "format": "~g", "grid": False}
    base = alt.Chart().encode(y=alt.Y("word:N", sort=None, axis={"title": None, "grid": True, "labelLimit": 110}))
    rates = {"count": "Uses|,d", "reference_count": "The other side’s|,d"}
    figures = {"ratio": "Times as often|.3~r", "low": "Low end|.3~r", "high": "High end|.3~r"}
    dots = base.mark_point(color=LINE, size=50, opacity=1, invalid=None).encode(
        x=alt.X("x_ratio:Q", scale=scale, axis=axis),
        fill=alt.FillValue(PAPER, condition={"test": "datum.beyond_chance", "value": LINE}),
        tooltip=tooltips(side="Side", word="Word", **rates, **figures, fdr="False discovery rate|.2~g"),
    )
    intervals = base.mark_rule(color=LINE, strokeWidth=2, invalid=None).encode(
        x=alt.X("x_low:Q", axis=axis), x2="x_high:Q"
    )
    even = alt.Chart().mark_rule(color=GREY).encode(x=alt.datum(1))
    panel = alt.layer(even, intervals, dots, width=WIDTH // 2 - 70, height={"step": 19})
    return in_panels(panel, "side", 2, "place").resolve_scale(y="independent")
