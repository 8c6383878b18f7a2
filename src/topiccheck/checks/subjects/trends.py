"""The learned subjects go through the same checks as topics do, and their effects are corrected by the sample."""

from typing import cast

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.run import check_named, run_checks
from topiccheck.checks.subjects.codes import Codes, read_codes
from topiccheck.checks.subjects.correction import MIN_EACH_SIDE, Corrections
from topiccheck.checks.subjects.learned import evidence_of, learned_names, learned_shares, passage_shares
from topiccheck.checks.subset import Subset
from topiccheck.checks.trends.effects import TABLES as EFFECT_TABLES
from topiccheck.checks.trends.estimates import Estimates
from topiccheck.checks.trends.predictions import Predictions
from topiccheck.checks.trends.regression import Regression
from topiccheck.corpus.columns import listing
from topiccheck.models.distributions import Distributions
from topiccheck.notes import Note

FOR_SUBJECTS = ("topics.passages", "trends.curves", "trends.effects")
CORRECTED = ["corrected", "corrected_low", "corrected_high"]
KEYS = {"effects": ["topic", "term", "column"], "contrasts": ["topic", "column", "group", "reference"]}  # to correct
_SOURCES = {table.name: table for name in FOR_SUBJECTS for table in check_named(name).tables}
SUBJECT_TABLES = {
    name: _SOURCES[name].about("subject", *(CORRECTED if name in KEYS else ()))
    for name in ("curves", "group_curves", *(table.name for table in EFFECT_TABLES), "passages")
}
CHANGES = Table("subject_changes", "subject")  # the columns that those checks give to topics.csv


@declare(
    "subjects",
    needs=[Need(lambda case: learned_names(case.found))],
    tables=[*SUBJECT_TABLES.values(), CHANGES],
    reads=["coding"],
    after=["subjects.learned"],
    runs=FOR_SUBJECTS,
)
def check(case: Case) -> Findings:
    names = learned_names(case.found)
    typical, shares = (
        Distributions.from_matrix(of(case.found, case.corpus)) for of in (passage_shares, learned_shares)
    )
    found = run_checks(case.of_shares("passages", typical), FOR_SUBJECTS[:1]).tables
    found |= run_checks(case.of_shares("subjects", shares), FOR_SUBJECTS[1:]).tables
    notes = _correct(found, case, read_codes(case.coding, case.corpus))
    sources = {table.name: found[source] for source, table in SUBJECT_TABLES.items()}
    sources[CHANGES.name] = found.get("topics", pd.DataFrame({"topic": range(len(names))}))
    tables = {
        name: table.assign(topic=pd.array([names[number] for number in table["topic"]], "str"))
        for name, table in sources.items()
    }
    return Findings({name: table.rename(columns={"topic": "subject"}) for name, table in tables.items()}, notes=notes)


def _correct(tables: dict[str, pd.DataFrame], case: Case, codes: Codes) -> tuple[Note, ...]:
    """Give the tables of KEYS their corrected figures."""
    if tables["effects"].empty or codes.why_not_corrected:
        return ()
    subset, parts = Subset.of(case.question), {name: list[pd.DataFrame]() for name in KEYS}
    evidence, question = evidence_of(case.found, codes).within(subset.kept), subset.question
    for design in question.designs:
        corrections = Corrections(evidence, Regression(design, question.weights, question.corpus.weights))
        parts["effects"].append(corrections.table(design.terms, np.eye(len(design.terms))))
        parts["contrasts"] += Predictions(design, cast(Estimates, corrections), []).contrasts()
    for name, keys in KEYS.items():
        if len(tables[name]):
            figures = pd.concat(parts[name]).drop_duplicates(keys)[[*keys, *CORRECTED]]
            tables[name] = tables[name].merge(figures, how="left", on=keys)
    effects = tables["effects"]
    lacking = effects["term"][effects["corrected"].isna()].unique()
    text = (
        f"Not enough is coded to correct the subjects' effects of {listing(lacking)}: each side of a comparison needs "
        f"{MIN_EACH_SIDE} passages of the sample."
    )
    return (Note("omitted", text),) if len(lacking) else ()
