"""Framing as dots with intervals: a panel of words for each side of a comparison."""

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.report.charts.figure import Figure, as_keys
from topiccheck.report.charts.look import WIDTH
from topiccheck.report.charts.marks import dots, in_panels
from topiccheck.report.charts.spec import Spec, field, independent
from topiccheck.report.variables import how_counted, of_variable, time_variable

MOST_PAIRS, MOST_WORDS = 3, 8
EDGE = 50  # the largest ratio on the axis
_TICKS = [0.5, 1, 2, 5, 10, 20, EDGE]
_DETAILS = {
    "side": "Side",
    "word": "Word",
    "count": "Uses|,d",
    "reference_count": "The other side’s|,d",
    "ratio": "Times as often|.3~r",
    "low": "Low end|.3~r",
    "high": "High end|.3~r",
    "fdr": "False discovery rate|.2~g",
}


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
    rows = table.assign(side=as_keys(side), word=as_keys(table["word"]), **places).set_index("topic")
    key = (
        "A dot says how many times as often one side uses a word when it speaks of this topic, and its line is the 95% "
        f"interval, cut at the axis’s ends. A hollow dot may be chance. {left_out}"
    )
    key = f"{key.strip()} {how_counted(findings)}".strip()
    return Figure(
        _panels(list(places)), f"Framing, by {variable}", key, rows[[*_DETAILS, *places, "place", "beyond_chance"]]
    )


def _clearest(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Keep each topic's pairs of groups that differ in most words. Also return a sentence on what is left out."""
    sides = table[["group", "reference"]].to_numpy()
    turned = sides[:, 0] > sides[:, 1]
    table = table.assign(pair=np.where(turned, sides[:, 1] + "\n" + sides[:, 0], sides[:, 0] + "\n" + sides[:, 1]))
    found = table.groupby(["topic", "pair"])["beyond_chance"].sum()
    rank = found.groupby("topic").rank(method="first", ascending=False).astype(int).rename("rank")
    table = table.join(rank, on=["topic", "pair"])
    table["place"] = 2 * table["rank"] + turned
    shown = table[table["rank"] <= MOST_PAIRS].groupby(["topic", "place"]).head(MOST_WORDS)
    more = f"These are the {MOST_PAIRS} pairs that differ most. " if rank.max() > MOST_PAIRS else ""
    return shown, f"{more}framing.csv has more." if len(shown) < len(table) else ""


def _panels(fields: list[str]) -> Spec:
    scale = {"type": "log", "domain": [_TICKS[0], EDGE], "nice": False}
    axis = {"title": "Times as often", "values": _TICKS, "format": "~g", "grid": False}
    words = field("word:N", sort=None, axis={"title": None, "grid": True, "labelLimit": 110})
    panel = dots(words, fields, axis, scale, 1, _DETAILS) | {"width": WIDTH // 2 - 70, "height": {"step": 19}}
    return in_panels(panel, "side", 2, "place") | independent("y")
