"""The learned subjects go through the same checks as topics do, and their effects are corrected by the sample."""

import re

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.run import check_named, run_checks
from topiccheck.checks.subjects.codes import Codes, read_codes
from topiccheck.checks.subjects.correction import MIN_EACH_SIDE, corrected_effects
from topiccheck.checks.subjects.learned import evidence_of, learned_names, learned_shares
from topiccheck.checks.subset import Subset
from topiccheck.checks.trends.regression import Regression
from topiccheck.corpus.columns import listing
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run
from topiccheck.notes import Note

FOR_SUBJECTS = ("topics.passages", "trends.curves", "trends.effects")
CORRECTED = ["corrected", "corrected_low", "corrected_high"]
_SOURCES = {table.name: table for name in FOR_SUBJECTS for table in check_named(name).tables}
SUBJECT_TABLES = {
    name: Table(
        f"subject_{name}",
        " ".join([re.sub(r"\btopic\b", "subject", _SOURCES[name].columns), *(CORRECTED if name == "effects" else ())]),
        f"As {name}, for learned subjects.",
        "with rows",
    )
    for name in ("curves", "group_curves", "effects", "passages")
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
    names, run = learned_names(case.found), Run(Distributions.from_matrix(learned_shares(case.found, case.corpus)))
    ensemble = Ensemble(run, (run,), np.arange(len(names))[None], anchored=True)
    found = run_checks(case.of("subjects", ensemble), FOR_SUBJECTS).tables
    effects, notes = _with_corrections(found["effects"], case, read_codes(case.coding, case.corpus))
    sources = {table.name: found[source] for source, table in SUBJECT_TABLES.items()} | {"subject_effects": effects}
    sources[CHANGES.name] = found.get("topics", pd.DataFrame({"topic": range(len(names))}))
    tables = {
        name: table.assign(topic=pd.array([names[number] for number in table["topic"]], "str"))
        for name, table in sources.items()
    }
    return Findings({name: table.rename(columns={"topic": "subject"}) for name, table in tables.items()}, notes=notes)


def _with_corrections(effects: pd.DataFrame, case: Case, codes: Codes) -> tuple[pd.DataFrame, tuple[Note, ...]]:
    if effects.empty or codes.why_not_corrected:
        return effects.assign(**dict.fromkeys(CORRECTED, np.nan)), ()
    subset, parts = Subset.of(case.question), []
    evidence = evidence_of(case.found, codes).within(subset.kept)
    for design in subset.question.designs:
        estimates = corrected_effects(evidence, Regression(design, subset.question.weights))
        for term, one in zip(design.terms.itertuples(), estimates, strict=True):
            figures = dict(zip(CORRECTED, (one.value, one.value - one.below, one.value + one.above), strict=True))
            parts.append(pd.DataFrame(figures).assign(topic=range(len(one.value)), term=term.term, column=term.column))
    keys = ["topic", "term", "column"]
    effects = effects.merge(pd.concat(parts).drop_duplicates(keys), how="left", on=keys)
    lacking = effects["term"][effects["corrected"].isna()].unique()
    text = (
        f"Not enough is coded to correct the subjects' effects of {listing(lacking)}: each side of a comparison needs "
        f"{MIN_EACH_SIDE} passages of the sample."
    )
    return effects, (Note("omitted", text),) if len(lacking) else ()
