"""Themes: sums of topics, which go through the same checks as the topics do."""

import pandas as pd

from topiccheck.checks.declare import Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.run import VERDICT_CHECKS, check_named, run_checks
from topiccheck.checks.topics.suggestions import sum_case
from topiccheck.checks.trends import effects

# Every check but those that speak of the whole model, or of its topics among themselves.
FOR_THEMES = (
    *VERDICT_CHECKS[:-1],
    "topics.passages",
    "trends.curves",
    "trends.periods",
    "trends.effects",
    "trends.framing",
    "drift.levels",
    "topics.verdicts",
)
_SOURCES = {table.name: table for name in FOR_THEMES for table in check_named(name).tables}
_THEMES = "theme topics words share verdict reason reproducibility continuity focus"
THEME_TABLES = {"topics": Table("themes", _THEMES, "A row per theme, with its verdict.", "with rows")} | {
    name: _SOURCES[name].about("theme")
    for name in ("curves", "group_curves", *(table.name for table in effects.TABLES), "passages", "framing")
}


@declare(
    "themes",
    needs=[Need(lambda case: case.options.themes)],
    tables=list(THEME_TABLES.values()),
    reads=["themes"],
    after=["topics.convergence", "topics.reproducibility"],
    runs=[name for name in FOR_THEMES if name != "topics.names"],
)
def check(case: Case) -> Findings:
    """The themes' own tables, in which a theme's name stands for `topic`."""
    themes = case.themes
    names = list(themes)
    found = run_checks(sum_case(case, list(map(tuple, themes.values())), names), FOR_THEMES)
    tables = {}
    for source, declared in THEME_TABLES.items():
        table = found.tables[source][found.tables[source]["topic"] < len(names)].reset_index(drop=True)
        table["topic"] = pd.Series([names[topic] for topic in table["topic"]], dtype="str")
        tables[declared.name] = table.rename(columns={"topic": "theme"})
    tables["themes"] = tables["themes"].drop(columns=["name", "fate", "handover", "set_aside"], errors="ignore")
    tables["themes"]["topics"] = [" ".join(map(str, topics)) for topics in themes.values()]
    return Findings(tables)
