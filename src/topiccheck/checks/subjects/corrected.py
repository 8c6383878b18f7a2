"""The learned subjects' effects and contrasts, corrected by the random sample."""

from dataclasses import replace
from typing import cast

import pandas as pd

from topiccheck.checks.declare import VARIABLES, Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import CORRECTED
from topiccheck.checks.subjects.codes import read_codes
from topiccheck.checks.subjects.correction import MIN_EACH_SIDE, Corrections
from topiccheck.checks.subjects.learned import evidence_of, learned_names
from topiccheck.checks.subset import Subset
from topiccheck.checks.trends.effects import own_effects
from topiccheck.checks.trends.estimates import Estimates
from topiccheck.checks.trends.predictions import Predictions
from topiccheck.checks.trends.regression import Regression
from topiccheck.corpus.columns import listing
from topiccheck.notes import Note

KEYS = {"effects": ["topic", "term", "column"], "contrasts": ["topic", "column", "group", "reference"]}
EFFECTS, CONTRASTS = (Table(f"corrected_{name}", " ".join([*keys, *CORRECTED])) for name, keys in KEYS.items())


@declare(
    "subjects",
    needs=[Need(lambda case: learned_names(case.found))],
    tables=[EFFECTS, CONTRASTS],
    reads=["coding", *VARIABLES, "effects", "weights", "subset"],
    after=["subjects.learned"],
)
def check(case: Case) -> Findings:
    subset = Subset.of(case.question)
    codes = read_codes(case.coding, case.corpus, subset.kept)
    if codes.why_not_corrected:
        return Findings()
    evidence, question = evidence_of(case.found, codes).within(subset.kept), subset.question
    effects, contrasts = [], list[pd.DataFrame]()
    for design in question.designs:
        corrections = Corrections(evidence, Regression(design, question.weights, question.corpus.weights))
        own = own_effects(design, cast(Estimates, corrections))
        effects.append(own if case.options.effects is not None else own[own["column"] != ""])
        contrasts += Predictions(design, cast(Estimates, corrections), []).contrasts()
    table = EFFECTS.stacked(effects)
    lacking = table["term"][table["corrected"].isna()].unique()
    text = (
        f"Not enough is coded to correct the subjects' effects of {listing(lacking)}: each side of a comparison needs "
        f"{MIN_EACH_SIDE} passages of the sample."
    )
    notes = (Note.omitted("effects-not-corrected", text),) if len(lacking) else ()
    return Findings({EFFECTS.name: table, CONTRASTS.name: CONTRASTS.stacked(contrasts)}, notes=notes)


def with_corrections(learned: Findings, found: Findings) -> Findings:
    """The effects and contrasts of the learned shares, with the figures that this check has `found` beside them."""
    tables = dict(learned.tables)
    for name, keys in KEYS.items():
        if len(figures := found.tables[f"corrected_{name}"]):
            tables[name] = tables[name].merge(figures.drop_duplicates(keys), how="left", on=keys)
    return replace(learned, tables=tables)
