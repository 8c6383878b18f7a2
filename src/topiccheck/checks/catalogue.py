"""The list of checks, and the one loop that runs them."""

import importlib
import re
from collections.abc import Iterable
from dataclasses import replace

from topiccheck.checks.declare import Case, Check, Table
from topiccheck.checks.findings import Findings, merge
from topiccheck.notes import Note
from topiccheck.stages import Stages

# Modules of this package that declare a `check`. Each sees what those before it found.
MODULES = (
    "topics.convergence",
    "topics.words",
    "topics.common_words",
    "topics.stability",
    "topics.passages",
    "trends.periods",
    "trends.curves",
    "trends.effects",
    "trends.handover",
    "drift.levels",
    "drift.corpus_change",
    "heldout.holdout",
    "topics.labels",
    "topics.keywords",
    "topics.reproducibility",
    "topics.continuity",
    "topics.focus",
    "topics.suggestions",
    "topics.verdicts",
)
CHECKS: dict[str, Check] = {name: importlib.import_module(f"{__package__}.{name}").check for name in MODULES}
TABLES = {table.name: table for check in CHECKS.values() for table in check.tables}
assert len(TABLES) == sum(len(check.tables) for check in CHECKS.values()), "two checks declare the same table"

# Themes get every check but those that speak of the whole model, or of its topics among themselves.
_OF_THE_MODEL = ("convergence", "handover", "corpus_change", "holdout", "labels", "keywords", "suggestions")
FOR_THEMES = [name for name in MODULES if name.partition(".")[2] not in (*_OF_THE_MODEL, "common_words")]
_THEMES = "theme topics words share verdict reason reproducibility continuity focus"
THEME_TABLES = {"topics": Table("themes", _THEMES, "A row per theme, with its verdict.", "with rows")} | {
    name: Table(
        f"theme_{name}", re.sub(r"\btopic\b", "theme", TABLES[name].columns), f"As {name}, for themes.", "with rows"
    )
    for name in ("curves", "group_curves", "effects", "passages")
}
TABLES |= {table.name: table for table in THEME_TABLES.values()}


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
