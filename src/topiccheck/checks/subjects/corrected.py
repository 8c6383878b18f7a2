"""The subjects' differences between groups and between eras, corrected by the random sample."""

from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from topiccheck.checks.declare import VARIABLES, Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import CORRECTED, further_columns
from topiccheck.checks.subjects.codes import read_codes
from topiccheck.checks.subjects.correction import MIN_EACH_SIDE, Corrections, Evidence
from topiccheck.checks.subjects.learned import UNSEEN, learned_names, learned_shares
from topiccheck.checks.subset import Subset
from topiccheck.checks.trends import effects
from topiccheck.checks.trends.estimates import Estimates
from topiccheck.checks.trends.predictions import Predictions
from topiccheck.checks.trends.regression import Regression
from topiccheck.corpus.columns import listing
from topiccheck.corpus.types import Variable
from topiccheck.notes import Note
from topiccheck.questions.design import Design, group_design

N_ERAS = 3
# These have the columns of the topics' tables, and are appended to those once the subjects are numbered as measures.
OF_A_FORMULA = {
    table.name: Table(f"corrected_{table.name}", " ".join([table.columns, *further_columns(table.name)]))
    for table in effects.TABLES
}
ERAS = Table(
    "subject_eras",
    "subject period estimate low high learned documents unit",
    "Each subject's corrected share in the early, the middle and the late third of the text.",
    "with rows",
)
CHANGES = Table("subject_changes", "subject direction change change_low change_high curve_p curve_fdr")


@declare(
    "subjects",
    needs=[Need(lambda case: learned_names(case.found))],
    tables=[*OF_A_FORMULA.values(), ERAS, CHANGES],
    reads=["coding", *VARIABLES, "effects", "weights", "subset", "fdr_threshold"],
    after=["subjects.learned"],
)
def check(case: Case) -> Findings:
    subset = Subset.of(case.question)
    question, codes = subset.question, read_codes(case.coding, case.corpus, subset.kept, learned_names(case.found))
    evidence = Evidence.of(case.found.arrays[UNSEEN], codes).within(subset.kept)
    learned = learned_shares(case.found, question.corpus)
    doc_topic = case.ensemble.reported.doc_topic.take_rows(np.flatnonzero(subset.kept))

    def corrections(design: Design) -> Estimates:
        regression = Regression(design, question.weights, question.corpus.weights)
        return cast(Estimates, Corrections(evidence, regression, learned, doc_topic))

    tables = {}
    for name, table in effects.estimate_effects(question, corrections, []).items():
        table = _as_shares(table) if name.endswith("predictions") else table
        table = table.assign(**dict(zip(CORRECTED, map(table.get, ("estimate", "low", "high")), strict=True)))
        tables[OF_A_FORMULA[name].name] = OF_A_FORMULA[name].stacked([table])
    if question.time and (design := group_design(in_eras(question.time, question.weights), question.weights, [])):
        tables |= _over_time(design, corrections(design), codes.subjects, case.options.fdr_threshold)
    return Findings(tables, notes=_notes(tables["corrected_effects"], codes.why_not_corrected))


def in_eras(time: Variable, weights: np.ndarray) -> Variable:
    """Return the dates in eras of about equal text. A sample of a usual size can correct no finer curve."""
    assert time.moment_labels is not None
    assert time.outlying is not None
    dated = (time.codes >= 0) & ~time.outlying[time.codes] & (weights > 0)
    sizes = np.bincount(time.moment[dated], weights[dated], len(time.moment_labels))
    era = np.minimum(N_ERAS * (np.cumsum(sizes) - sizes / 2) // max(sizes.sum(), 1e-300), N_ERAS - 1).astype(int)
    spans = (np.array(time.moment_labels)[(era == number) & (sizes > 0)] for number in range(N_ERAS))
    labels = [" to ".join(dict.fromkeys([*span[:1], *span[-1:]])) for span in spans]
    return replace(time, labels=labels, codes=np.where(dated, era[time.moment], -1))


def _over_time(design: Design, corrections: Estimates, names: list[str], threshold: float) -> dict[str, pd.DataFrame]:
    """Return the corrected share of each era, and the change from the first to the last, which gives the direction."""
    [eras] = Predictions(design, corrections, []).of_columns()
    eras = _as_shares(eras).assign(subject=[names[subject] for subject in eras["topic"]], period=eras["value"])
    change = corrections.table(design.terms[-1:], np.eye(len(design.terms))[-1:])
    clear = change["fdr"] <= threshold
    direction = np.select(
        [change["fdr"].isna(), ~clear, change["estimate"] > 0], ["", "unclear", "rises"], default="falls"
    )
    figures = change[["estimate", "low", "high", "p_value", "fdr"]].set_axis(CHANGES.columns.split()[2:], axis=1)
    changes = figures.assign(subject=names, direction=direction)
    return {ERAS.name: ERAS.stacked([eras]), CHANGES.name: CHANGES.stacked([changes])}


def _as_shares(table: pd.DataFrame) -> pd.DataFrame:
    """Clip the figures to the range from 0 to 1, which a correction may overshoot."""
    return table.assign(**{name: table[name].clip(0, 1) for name in ("estimate", "low", "high")})


def _notes(table: pd.DataFrame, why_not_corrected: list[str]) -> tuple[Note, ...]:
    """Name the terms with too few codes to correct. If a subject's whole sample falls short, validation.py says so."""
    sampled = table["topic"].isin([subject for subject, why in enumerate(why_not_corrected) if not why])
    if not len(lacking := table["term"][sampled & table["estimate"].isna()].unique()):
        return ()
    text = (
        f"Not enough is coded to correct the subjects' effects of {listing(lacking)}: each side of a comparison needs "
        f"{MIN_EACH_SIDE} passages of the sample."
    )
    return (Note.omitted("effects-not-corrected", text),)
