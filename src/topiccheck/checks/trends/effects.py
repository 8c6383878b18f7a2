"""How each topic's share depends on the documents' columns: the terms of --effects, or the groups of --by."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import compress

import numpy as np
import pandas as pd

from topiccheck.checks.declare import VARIABLES, Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.trends.estimates import LEVEL, Estimates
from topiccheck.checks.trends.predictions import Predictions
from topiccheck.checks.trends.regression import Regression
from topiccheck.corpus.columns import listing
from topiccheck.notes import Note
from topiccheck.questions.design import Design
from topiccheck.questions.question import Question

WIDE = 3.0  # standard errors in half an interval, as Student's t has for about four units
EFFECTS = Table(
    "effects",
    "topic term estimate low high p_value fdr column reference unit",
    "How each topic's share depends on the terms of --effects, or differs between the groups of --by.",
    "with rows",
)
TABLES = (
    EFFECTS,
    Table(
        "predictions",
        "topic column value estimate low high documents unit",
        "Each topic's share in each group of --by, or its adjusted share at each value of each column of --effects.",
        "with rows",
    ),
    Table(
        "contrasts",
        "topic column group reference estimate low high fdr p_value unit",
        "The difference in adjusted share between every two groups.",
        "with rows",
    ),
    Table(
        "group_predictions",
        "topic column value by group estimate low high documents unit",
        "Each group's own predictions, where --effects has an interaction.",
        "with rows",
    ),
    Table(
        "gaps",
        "topic column group reference along value estimate low high fdr change change_low change_high change_fdr unit",
        "The difference between two groups at each value of a column that they interact with.",
        "with rows",
    ),
    Table(
        "joint_tests",
        "topic term coefficients statistic df df_residual p_value fdr unit",
        "One test for each column of --by or term of --effects, of all its coefficients together.",
        "with rows",
    ),
)
ASKED = Need(lambda case: case.options.effects is not None or case.question.groupings)


@declare(
    "trends", "Estimating effects", needs=[ASKED], tables=TABLES, reads=[*VARIABLES, "effects", "weights"], subset=True
)
def check(case: Case) -> Findings:
    return check_effects(case, TABLES)


def check_effects(case: Case, wanted: Sequence[Table]) -> Findings:
    question, notes = case.question, case.question.design_notes
    if not question.designs:
        return Findings(notes=tuple(notes))
    found = estimate_effects(
        question,
        lambda one: Estimates(case.ensemble, Regression(one, question.weights, case.corpus.weights)),
        notes,
        wanted,
    )
    tables = {table.name: table.stacked([found[table.name]]) for table in wanted}
    return Findings(tables, summary=_summary(case), notes=tuple(dict.fromkeys(notes)))


def estimate_effects(
    question: Question,
    estimates_for: Callable[[Design], Estimates],
    notes: list[Note],
    wanted: Sequence[Table] = TABLES,
) -> dict[str, pd.DataFrame]:
    """Return the rows of each wanted table. Without a formula, each --by column is a formula of its own."""
    formula, parts = question.options.effects, defaultdict[str, list[pd.DataFrame]](list)
    for design in question.designs:
        estimates = estimates_for(design)
        predictions = Predictions(design, estimates, notes)
        effects = _own_effects(design, estimates)
        notes += _doubts(effects[effects["topic"] == 0])
        parts["effects"].append(effects if formula is not None else effects[effects["column"] != ""])
        generators = {
            "contrasts": predictions.contrasts(),
            "predictions": predictions.of_columns(),
            "group_predictions": predictions.of_groups(),
            "gaps": predictions.gaps(),
            "joint_tests": _joint_tests(design, estimates),
        }
        for name, rows in generators.items():
            parts[name] += rows if any(table.name == name for table in wanted) else []
    tables = {table.name: pd.concat([*filter(len, parts[table.name])] or [table.of()]) for table in wanted}
    if formula and question.designs:
        tables["effects"] = tables["effects"].sort_values("place", kind="stable")
    return {name: table.sort_values("topic", kind="stable", ignore_index=True) for name, table in tables.items()}


def _own_effects(design: Design, estimates: Estimates) -> pd.DataFrame:
    """Return the coefficients that rest on the design's unit, each with its `place` in the formula."""
    terms = design.terms.assign(unit=design.unit.name, place=np.arange(len(design.terms)))
    return estimates.table(terms[design.own], np.eye(len(terms))[design.own])


def _joint_tests(design: Design, estimates: Estimates) -> Iterator[pd.DataFrame]:
    """A term is tested with the interactions that contain it, so that no reference group or zero point matters."""
    for term in filter(None, dict.fromkeys(compress(design.sources, design.own))):
        own = np.array([set(term) <= set(source) for source in design.sources])
        if len(directions := estimates.regression.added_by(own)):
            yield estimates.joint_test(directions).assign(
                term=":".join(term), coefficients=len(directions), unit=design.unit.name
            )


def _doubts(effects: pd.DataFrame) -> list[Note]:
    """Return notes on the coefficients that rest on one unit or on only a few."""
    few = (effects["critical"] > WIDE) & (effects["column"] != "")
    names = effects["term"].str.replace(r"(?<=\))\[\d+\]", "", regex=True)  # a spline is named once
    notes = []
    if (alone := effects["low"].isna()).any():
        text = f"These effects depend on a single unit, so they have no interval: {listing(names[alone].unique())}."
        notes.append(Note.warning("effects-of-one-unit", text, "differences"))
    if few.any():
        text = f"These effects rest mostly on a few units, so their intervals are wide: {listing(names[few].unique())}."
        notes.append(Note.choice("effects-of-few-units", f"{text} To find no difference there shows little."))
    return notes


def _summary(case: Case) -> dict[str, dict[str, object]]:
    designs, formula, n_runs = case.question.designs, case.options.effects, len(case.ensemble.runs)
    columns = [column for design in designs for column in design.columns if column.name in design.tested]
    units = min(len(np.unique(design.unit.codes[design.row >= 0])) for design in designs)
    evidence = "; ".join(f"{design.unit.in_words} for {' and '.join(design.tested)}" for design in designs)
    asked = formula.strip() if formula is not None else "; ".join(column.name for column in columns)
    on = f"each of {asked.replace('; ', ' and ')} in turn" if len(designs) > 1 and formula is None else asked
    survey = f" times their survey weight ({case.options.weights})" if case.options.weights else ""
    size = "their part of their whole text" if case.options.per == "text" else "their length"
    runs = f" We added the variance between the {n_runs} runs." if n_runs > 1 else ""
    method = (
        f"We regressed each topic's share on {on} by least squares, weighting documents by {size}{survey}. "
        f"Standard errors are clustered by unit ({evidence}) with the CR2 correction (Bell and McCaffrey 2002), "
        "rescaled to be unbiased if each unit has a normal random effect and short texts add noise; that model also "
        f"gives the critical values of the {1 - LEVEL:.0%} intervals.{runs} Each term's p-values are adjusted "
        "over the topics (Benjamini and Hochberg 1995)."
    )
    predicting = (
        "A predicted share is the weighted mean of the fitted shares with a column set to one value and the others "
        "as observed; contrasts and gaps are differences of these, with pointwise intervals from the same "
        "covariance. We tested each term together with the interactions that contain it, by an ANOVA-type F "
        "statistic on that covariance with Huynh-Feldt degrees of freedom."
    )
    return {
        "effects": {"formula": asked, "units": units, "evidence": evidence, "method": method},
        "predictions": {"numbers": [one.name for one in columns if not one.labels], "method": predicting},
    }
