"""How each topic's share depends on the documents' columns: the terms of --effects, or the groups of --by."""

import numpy as np
import pandas as pd

from topiccheck.checks.declare import VARIABLES, Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.trends.bands import between_runs
from topiccheck.checks.trends.chance import false_discovery_rates
from topiccheck.checks.trends.regression import Regression
from topiccheck.corpus.columns import listing
from topiccheck.ensemble.types import Ensemble
from topiccheck.notes import Note
from topiccheck.questions.design import Design

LEVEL = 0.05
WIDE = 3.0  # standard errors in half an interval, as Student's t has for about four units
ROUNDING = 1e-7  # of a share: runs keep theirs in single precision
EFFECTS = Table(
    "effects",
    "topic term estimate low high p_value fdr column reference",
    "How each topic's share depends on the terms of --effects, or differs between the groups of --by.",
    "with rows",
)
ASKED = Need(lambda case: case.options.effects is not None or any(not one.is_time for one in case.variables))


@declare("trends", "Estimating effects", needs=[ASKED], tables=[EFFECTS], reads=[*VARIABLES, "effects", "weights"], subset=True)
def check(case: Case) -> Findings:
    question, formula = case.question, case.options.effects
    designs, notes = question.designs, question.design_notes
    if not designs:
        return Findings(notes=tuple(notes))
    tables = []
    for design in designs:
        table, doubts = estimate_effects(case.ensemble, question.weights, design)
        tables.append(table if formula is not None else table[table["column"] != ""])
        notes += doubts
    effects = pd.concat(tables).sort_values("topic", kind="stable", ignore_index=True)
    units = len(np.unique(np.concatenate([design.unit[design.row >= 0] for design in designs])))
    asked = formula.strip() if formula is not None else "; ".join(effects["column"].unique())
    summary = {"formula": asked, "units": units, "method": _method(asked, units, len(designs), len(case.ensemble.runs))}
    return Findings(effects=effects, summary={"effects": summary}, notes=tuple(notes))


def estimate_effects(ensemble: Ensemble, weights: np.ndarray, design: Design) -> tuple[pd.DataFrame, list[Note]]:
    """A row per topic and coefficient, and notes on the coefficients that rest on few units."""
    regression = Regression(design, weights)
    fit = regression.fit(ensemble.reported.doc_topic)
    runs = [ensemble.gather(at, regression.coefficients(run.doc_topic).T).T for at, run in enumerate(ensemble.runs)]
    # Without the floor, a topic with the same share everywhere would have rounding for both its effect and its error.
    floor = (ROUNDING * ensemble.reported.doc_topic.mean(weights)) ** 2 * (regression.back**2).sum(axis=1)[:, None]
    error = np.sqrt(fit.variance + between_runs(np.array(runs)) + floor * regression.sizes.sum() + 1e-300)
    critical = np.array([ratio.critical(LEVEL) if ratio else np.nan for ratio in fit.ratios])
    p_value = np.array(
        [ratio.p_values(t) if ratio else t for ratio, t in zip(fit.ratios, fit.estimate / error, strict=True)]
    )
    reach = critical[:, None] * error
    figures = {"estimate": fit.estimate, "low": fit.estimate - reach, "high": fit.estimate + reach, "p_value": p_value}
    figures["fdr"] = np.array([false_discovery_rates(row) for row in p_value])
    topic, coefficient = np.indices(fit.estimate.T.shape).reshape(2, -1)
    table = design.terms.iloc[coefficient].assign(topic=topic, **{name: one.T.ravel() for name, one in figures.items()})
    names, alone = design.terms["term"], np.isnan(fit.variance[:, 0])
    few = (critical > WIDE) & (design.terms["column"] != "")
    doubts = (
        (alone, "depend on a single unit, so they have no interval", ""),
        (few, "rest mostly on a few units, so their intervals are wide", " To find no difference there shows little."),
    )
    notes = [
        Note("warning", f"These effects {doubt}: {listing(names[which])}.{more}")
        for which, doubt, more in doubts
        if which.any()
    ]
    return table[EFFECTS.columns.split()].reset_index(drop=True), notes


def _method(formula: str, units: int, n_designs: int, n_runs: int) -> str:
    on = f"each of {formula.replace('; ', ' and ')} in turn" if n_designs > 1 else formula
    runs = f", widened by the variance between the {n_runs} runs" if n_runs > 1 else ""
    return (
        f"We regressed each topic's share on {on} by least squares, weighting documents by their length; 95% intervals "
        f"are clustered by unit ({units:,} units; CR2 standard errors, with critical values for the units' number and "
        f"sizes){runs}, and each term's p-values are adjusted over the topics by the method of Benjamini and Hochberg."
    )
