"""Themes: sums of topics, which go through the same checks as the topics do."""

import pandas as pd

from topiccheck.checks.catalogue import FOR_THEMES, THEME_TABLES, run_checks
from topiccheck.checks.declare import Case
from topiccheck.checks.findings import Findings
from topiccheck.checks.topics.suggestions import sum_case
from topiccheck.stages import Stages


def check_themes(case: Case, themes: dict[str, tuple[int, ...]], stage: Stages) -> Findings:
    """The themes' own tables, in which a theme's name stands for `topic`."""
    names = list(themes)
    found = run_checks(sum_case(case, list(themes.values()), names), stage, FOR_THEMES)
    tables = {}
    for source, declared in THEME_TABLES.items():
        table = found.tables[source][found.tables[source]["topic"] < len(names)].reset_index(drop=True)
        table["topic"] = pd.Series([names[topic] for topic in table["topic"]], dtype="str")
        tables[declared.name] = table.rename(columns={"topic": "theme"})
    tables["themes"] = tables["themes"].drop(columns=["name", "fate", "handover"], errors="ignore")
    tables["themes"]["topics"] = [" ".join(map(str, topics)) for topics in themes.values()]
    return Findings(tables)
