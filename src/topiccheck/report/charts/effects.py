"""Effects as dots with intervals."""

import re

import altair as alt
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.report.charts.figure import Columns, Figure, as_keys, by_topic, in_panels, rounded, tooltips
from topiccheck.report.charts.look import GREY, LINE, PAPER, WIDTH
from topiccheck.report.prose.wording import listed
from topiccheck.report.subjects import with_themes

MOST_TERMS = 30


def effect_table(findings: Findings) -> pd.DataFrame:
    """Every subject's effects, with the term in words (`effect`) and whether it is `beyond_chance`.

    A `contrast` is a plain difference between two groups, which an interaction would make conditional.
    The intercept and a spline's coefficients say nothing singly, and are left out.
    """
    table = with_themes(findings, "effects").reindex(
        columns=["topic", "term", "estimate", "low", "high", "fdr", "column", "reference"]
    )
    joined = [column.split(":") for column in table["column"].unique() if ":" in column]  # in interactions
    in_spline = table["term"].astype("str").str.contains(r"\)\[\d+\]")
    table = table[table["estimate"].notna() & (table["column"] != "") & ~in_spline]
    terms = table.drop_duplicates("term").fillna({"reference": ""})
    in_words = {row.term: _in_words(row.term, row.column, row.reference) for row in terms.itertuples()}
    contrasts = [term for term, words in in_words.items() if words != term]
    for term, column in zip(terms["term"], terms["column"], strict=True):
        if partners := {other for own in joined if column in own for other in own} - {column}:
            in_words[term] += f" (where {listed(sorted(partners))} is zero or the reference)"
            contrasts = [other for other in contrasts if other != term]
    return table.assign(
        effect=table["term"].map(in_words),
        contrast=table["term"].isin(contrasts),
        beyond_chance=table["fdr"] <= findings.summary["options"]["fdr_threshold"],
    )


def _in_words(term: str, column: str, reference: str) -> str:
    contrast = re.fullmatch(r"[^:]*\[T\.(.*)\]", term, re.DOTALL)
    return f"{column}: {contrast[1]} against {reference}" if contrast and reference and "]:" not in term else term


def effects(findings: Findings, variable: str | None) -> Figure | None:
    table = effect_table(findings)
    table = table if variable is None else table[table["column"] == variable]
    if table.empty:
        return None
    terms = table["term"].unique()
    table = table.assign(place=pd.Index(terms).get_indexer(table["term"]))
    rows_of = by_topic(table[table["place"] < MOST_TERMS])

    def columns(topic: int) -> Columns | None:
        rows = rows_of(topic)
        figures = {name: [rounded([value])[0] for value in rows[name]] for name in ("estimate", "low", "high", "fdr")}
        others = {name: rows[name].tolist() for name in ("place", "beyond_chance")}
        return {"effect": as_keys(rows["effect"]), **figures, **others} if len(rows["effect"]) else None

    key = (
        "A dot is a difference in share, and its line is the 95% interval. A hollow dot may be chance, given how many "
        "topics were tested."
    )
    key += " For a number, it is the difference that one more makes." * (not table["contrast"].all())
    key += f" These are the first {MOST_TERMS} of {len(terms):,} terms." * (len(terms) > MOST_TERMS)
    several = in_panels(_dots("subject", WIDTH - 150), "effect", 1, "place").resolve_scale(x="independent")
    apart = in_panels(_dots("effect", WIDTH - 150), "subject", 1).resolve_axis(x="independent")
    layouts = {"several": several, "several in panels": several if len(terms) == 1 else apart}
    return Figure(_dots("effect", WIDTH - 150), "Differences in share", key, columns, layouts)


def _dots(rows: str, width: int) -> alt.LayerChart:
    axis = {"title": "Difference (percentage points)", "tickCount": 5, "grid": False}
    axis |= {"labelExpr": "format(100 * datum.value, '.3~r')"}
    labels: dict[str, object] = {"title": None, "grid": True, "labelLimit": 0}
    if rows == "effect":
        labels |= {"labelExpr": r"split(replace(datum.label, / (against|\(where) /, '\n$1 '), '\n')"}
    base = alt.Chart().encode(y=alt.Y(f"{rows}:N", sort=None, axis=labels))
    figures = {"estimate": "Difference|+.3~p", "low": "Low end|+.3~p", "high": "High end|+.3~p"}
    dots = base.mark_point(color=LINE, size=50, opacity=1).encode(
        x=alt.X("estimate:Q", axis=axis, scale={"padding": 10}),
        fill=alt.FillValue(PAPER, condition={"test": "datum.beyond_chance", "value": LINE}),
        tooltip=tooltips(effect="Term", **figures, fdr="False discovery rate|.2~g"),
    )
    intervals = base.mark_rule(color=LINE, strokeWidth=2).encode(x=alt.X("low:Q", axis=axis), x2="high:Q")
    zero = alt.Chart().mark_rule(color=GREY).encode(x=alt.datum(0))
    return alt.layer(zero, intervals, dots, width=width, height={"step": 34 if rows == "effect" else 22})
