"""The list of checks, and the one loop that runs them."""

import importlib
from collections.abc import Iterable
from dataclasses import replace

from topiccheck.checks.declare import Case, Check
from topiccheck.checks.findings import Findings, merge
from topiccheck.notes import Note
from topiccheck.stages import Stages

# Modules of this package that declare a `check`. Each sees what those before it found.
MODULES = (
    "topics.convergence",
    "topics.words",
    "topics.stability",
    "topics.excerpts",
    "trends.periods",
    "trends.handover",
    "drift.levels",
    "drift.corpus_change",
    "heldout.holdout",
    "topics.labels",
    "topics.verdicts",
)
CHECKS: dict[str, Check] = {name: importlib.import_module(f"{__package__}.{name}").check for name in MODULES}
TABLES = {table.name: table for check in CHECKS.values() for table in check.tables}
assert len(TABLES) == sum(len(check.tables) for check in CHECKS.values()), "two checks declare the same table"


def completed(findings: Findings) -> Findings:
    """With an empty table for each that is absent."""
    return replace(findings, tables={name: table.of() for name, table in TABLES.items()} | findings.tables)


def run_checks(case: Case, stage: Stages, names: Iterable[str] = MODULES) -> Findings:
    found = completed(case.found)
    for check in (CHECKS[name] for name in names):
        case = replace(case, found=found)
        if unmet := next((need for need in check.needs if not need.met(case)), None):
            found = merge(found, Findings(notes=(Note("omitted", unmet.otherwise),) * bool(unmet.otherwise)))
        else:
            with stage(check.stage, check.title):
                found = merge(found, check.run(case))
    return found
