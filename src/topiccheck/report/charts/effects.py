"""Effects as dots with intervals."""

import re

import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import measures
from topiccheck.report.charts.figure import Figure, as_keys
from topiccheck.report.charts.look import WIDTH
from topiccheck.report.charts.marks import BAND, DIFFERENCE_AXIS, SHARE_AXIS, dots, in_panels
from topiccheck.report.charts.spec import Spec, field, independent
from topiccheck.report.prose.wording import listed
from topiccheck.report.variables import how_counted

MOST_TERMS = 30
_FIGURES = ["estimate", "low", "high", "fdr"]


def numbers(findings: Findings) -> list[str]:
    """The formula's columns that are numbers."""
    return findings.summary.get("predictions", {}).get("numbers", [])


def effect_table(findings: Findings) -> pd.DataFrame:
    """Return a row for each measure and difference, with its label (`effect`) and whether it is `beyond_chance`.

    `contrast` marks a difference between groups. The other rows are coefficients that can be read by themselves. `key`
    is a label that stays the same in any sample of the documents. A subject has its corrected figures, if any, and its
    `learned` estimate. `conditional` marks a coefficient of an interaction whose value depends on the choice of a
    reference, so that it is not reported as a finding.
    """
    contrasts, gaps = findings.contrasts, findings.gaps
    parts = []
    if len(contrasts):
        parts.append(contrasts.assign(effect=_pair(contrasts), contrast=True))
    if len(gaps := gaps[~gaps["column"].isin(numbers(findings))]):
        gaps = gaps.assign(effect=_pair(gaps), contrast=True)
        within = gaps[~gaps["along"].isin(numbers(findings))]
        parts.append(
            within.assign(effect=within["effect"] + " (where " + within["along"] + " is " + within["value"] + ")")
        )
        first = gaps.groupby(["effect", "along"])["value"].transform("first")[gaps["change"].notna()]
        last = gaps.loc[first.index].drop(columns=[*_FIGURES, "learned"], errors="ignore")
        last[_FIGURES] = last[["change", "change_low", "change_high", "change_fdr"]]
        last["key"] = last["effect"] + " (change along " + last["along"] + ")"
        spans = zip(last["effect"], last["along"], map(float, first), map(float, last["value"]), strict=True)
        parts.append(
            last.assign(effect=[f"{pair} (change from {along} {a:g} to {b:g})" for pair, along, a, b in spans])
        )
    singly = _coefficients(findings)
    parts.append(singly[~singly["column"].isin(contrasts["column"])])
    table = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    table["key"] = table["key"].fillna(table["effect"]) if "key" in table else table["effect"]
    kept = ["topic", "column", "effect", "key", "contrast", "conditional", *_FIGURES, "learned"]
    table = table.reindex(columns=kept).sort_values("topic", kind="stable")
    table["conditional"] = table["conditional"].eq(True)
    return table.assign(beyond_chance=table["fdr"] <= findings.summary["options"]["fdr_threshold"])


def _pair(table: pd.DataFrame) -> pd.Series:
    return table["column"] + ": " + table["group"] + " against " + table["reference"]


def _coefficients(findings: Findings) -> pd.DataFrame:
    """Return the coefficients, apart from the intercept and splines. Labels say where an interaction limits one."""
    kept = ["topic", "term", *_FIGURES, "learned", "column", "reference"]
    table = findings.effects.reindex(columns=kept)
    joined = [column.split(":") for column in table["column"].unique() if ":" in column]  # in interactions
    in_spline = table["term"].astype("str").str.contains(r"\)\[\d+\]")
    table = table[table[["estimate", "learned"]].notna().any(axis=1) & (table["column"] != "") & ~in_spline]
    terms = table.drop_duplicates("term").fillna({"reference": ""})
    in_words = {row.term: _in_words(row.term, row.column, row.reference) for row in terms.itertuples()}
    contrasts = [term for term, words in in_words.items() if words != term]
    conditional = [term for term in terms["term"] if ":" in term and "[T." in term and term not in contrasts]
    for term, column in zip(terms["term"], terms["column"], strict=True):
        if partners := {other for own in joined if column in own for other in own} - {column}:
            in_words[term] += f" (where {listed(sorted(partners))} is zero or the reference)"
            contrasts = [other for other in contrasts if other != term]
            conditional += [term] if ":" not in column else []
    return table.assign(
        effect=table["term"].map(in_words),
        contrast=table["term"].isin(contrasts),
        conditional=table["term"].isin(conditional),
    )


def _in_words(term: str, column: str, reference: str) -> str:
    contrast = re.fullmatch(r"[^:]*\[T\.(.*)\]", term, re.DOTALL)
    return f"{column}: {contrast[1]} against {reference}" if contrast and reference and "]:" not in term else term


def effects(findings: Findings, variable: str | None) -> Figure | None:
    table = effect_table(findings).dropna(subset="estimate")
    table = table if variable is None else table[table["column"] == variable]
    if table.empty:
        return None
    key = (
        "A dot is a difference in share, and its line is the 95% interval. A hollow dot may be chance, given how many "
        "topics were tested."
    )
    if not table["contrast"].all():
        key += " For a column of numbers, it is the difference that an increase of one makes."
    return dot_figure(findings, table, "Differences in share", key, DIFFERENCE_AXIS)


def subject_eras(findings: Findings, variable: str | None) -> Figure | None:
    if (table := findings.subject_eras.dropna(subset="estimate")).empty:
        return None
    numbers = {one["subject"]: one["topic"] for one in measures(findings) if one["kind"] == "subject"}
    table = table.assign(topic=table["subject"].map(numbers), effect=table["period"])
    key = "A dot is the share of an era’s text, and its line is the 95% interval. The eras have about equal text."
    return dot_figure(findings, table, "Share by era", key, SHARE_AXIS)


def dot_figure(findings: Findings, table: pd.DataFrame, title: str, key: str, axis: dict) -> Figure:
    """Return a chart with a dot for each `effect`. A table of differences also has `fdr` and `beyond_chance`."""
    terms, tested = table["effect"].unique(), "fdr" in table
    table = table.assign(place=pd.Index(terms).get_indexer(table["effect"]), effect=as_keys(table["effect"]))
    rows = table[table["place"] < MOST_TERMS].set_index("topic").filter(["effect", *_FIGURES, "place", "beyond_chance"])
    if len(terms) > MOST_TERMS:
        key += f" These are the first {MOST_TERMS} of {len(terms):,} terms."
    key = f"{key} {how_counted(findings)}".strip()
    several = in_panels(_dots("subject", axis, tested), "effect", 1, "place") | independent("x")
    apart = in_panels(_dots("effect", axis, tested), "subject", 1) | independent("x", of="axis")
    layouts = {"several": several if tested else apart, "several in panels": several if len(terms) == 1 else apart}
    return Figure(_dots("effect", axis, tested), title, key, rows, layouts)


def _dots(rows: str, axis: dict, tested: bool) -> Spec:
    labels: dict[str, object] = {"title": None, "grid": True, "labelLimit": 0}
    if rows == "effect":
        labels |= {"labelExpr": r"split(replace(datum.label, / (\(where|\(change|against(?!.*\())( )/, '\n$1 '), '\n')"}
    details = {"effect": "Term", "estimate": "Share|.3~p", **BAND}
    if tested:
        details |= {"estimate": "Difference|+.3~p", "low": "Low end|+.3~p", "high": "High end|+.3~p"}
        details |= {"fdr": "False discovery rate|.2~g"}
    y, axis = field(f"{rows}:N", sort=None, axis=labels), axis | {"tickCount": 5, "grid": False}
    layers = dots(y, ["estimate", "low", "high"], axis, {"padding": 10}, 0, details)
    return layers | {"width": WIDTH - 150, "height": {"step": 34 if rows == "effect" else 22}}
