"""The list of checks, and of the tables that they make."""

from dataclasses import replace

import pandas as pd

from topiccheck.checks.declare import Table
from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import CHECKED, further_columns, of_kind
from topiccheck.checks.run import check_named

# Modules of this package that declare a `check`. Each comes later than those in its `after`.
MODULES = (
    "topics.convergence",
    "topics.names",
    "topics.words",
    "topics.common_words",
    "topics.figures",
    "topics.fates",
    "topics.passages",
    "blocks",
    "trends.curves",
    "trends.periods",
    "trends.effects",
    "trends.handover",
    "trends.framing",
    "drift.levels",
    "drift.corpus_change",
    "heldout.holdout",
    "topics.labels",
    "topics.intrusion",
    "topics.keywords",
    "topics.suggestions",
    "parts.find",
    "parts.apart",
    "topics.verdicts",
    "topics.suggested_names",
    "subjects.by_model",
    "subjects.learned",
    "subjects.corrected",
    "themes_and_subjects",
    "subjects.validation",
    "subjects.model_agreement",
)
_DECLARED = [table for name in MODULES for table in check_named(name).tables]
TABLES = {table.name: table for table in _DECLARED}
assert len(TABLES) == len(_DECLARED), "two checks declare the same table"
# What users see of a table of all measures: by its public name, that table and the kind of measure.
_VIEWS = {name if kind == "topic" else f"{kind}_{name}": (name, kind) for kind in CHECKED for name in CHECKED[kind]}


def _about(name: str, kind: str) -> Table:
    further = further_columns(name) if kind == "subject" else []
    columns = [kind if column == "topic" else column for column in TABLES[name].columns.split()]
    return Table(f"{kind}_{name}", " ".join(columns + further), f"As {name}, for each {kind}.", "with rows")


TABLES |= {public: _about(name, kind) for public, (name, kind) in _VIEWS.items() if kind != "topic"}


def view(findings: Findings, name: str) -> pd.DataFrame:
    """The rows that users get under this name."""
    source, kind = _VIEWS.get(name, (name, None))
    if kind is None or (kind != "topic" and name in findings.tables):
        return findings.tables[name]
    return of_kind(findings, source, kind)


def completed(findings: Findings) -> Findings:
    """Return the findings with an empty table in place of each that is absent."""
    absent = {table.name: table.of() for table in _DECLARED if table.name not in findings.tables}
    return replace(findings, tables=absent | findings.tables)
