"""The list of checks, and of the tables that they make."""

from dataclasses import replace

from topiccheck.checks.findings import Findings
from topiccheck.checks.run import check_named

# Modules of this package that declare a `check`. Each comes later than those in its `after`.
MODULES = (
    "topics.convergence",
    "topics.names",
    "topics.words",
    "topics.common_words",
    "topics.stability",
    "topics.fates",
    "topics.passages",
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
    "topics.reproducibility",
    "topics.continuity",
    "topics.focus",
    "topics.suggestions",
    "parts.find",
    "parts.apart",
    "topics.verdicts",
    "themes",
    "subjects.learned",
    "subjects.trends",
    "subjects.validation",
)
_DECLARED = [table for name in MODULES for table in check_named(name).tables]
TABLES = {table.name: table for table in _DECLARED}
assert len(TABLES) == len(_DECLARED), "two checks declare the same table"


def completed(findings: Findings) -> Findings:
    """With an empty table for each that is absent."""
    absent = {name: table.of() for name, table in TABLES.items() if name not in findings.tables}
    return replace(findings, tables=absent | findings.tables)
