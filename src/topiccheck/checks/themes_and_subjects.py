"""Themes and learned subjects go through the same checks as the topics, and add their rows to the same tables."""

import pandas as pd

from topiccheck.checks.declare import Case, Need, Table, declare
from topiccheck.checks.findings import Findings, merge
from topiccheck.checks.measures import CHECKED
from topiccheck.checks.run import VERDICT_CHECKS, run_checks
from topiccheck.checks.subjects.corrected import with_corrections
from topiccheck.checks.subjects.learned import learned_names, learned_shares, passage_shares
from topiccheck.checks.topics.suggestions import sum_case
from topiccheck.models.distributions import Distributions

OF_SHARES = ("topics.passages", "trends.curves", "trends.effects")
# A theme gets every check but those that speak of the whole model, or of its topics among themselves.
OF_THEMES = (*VERDICT_CHECKS[:-1], *OF_SHARES, "trends.periods", "trends.framing", "drift.levels", "topics.verdicts")
_COLUMNS = "theme topics words share verdict reason reproducibility continuity focus"
THEMES = Table("themes", _COLUMNS, "A row per theme, with its verdict.", "with rows")
CHANGES = Table("subject_changes", "subject")  # the columns that the curves give to subjects.csv


@declare(
    "themes",
    needs=[Need(lambda case: case.themes or learned_names(case.found))],
    tables=[THEMES, CHANGES],
    reads=["themes"],
    after=["topics.convergence", "topics.figures", "subjects.learned", "subjects.corrected"],
    runs=[name for name in OF_THEMES if name != "topics.names"],
)
def check(case: Case) -> Findings:
    n_topics, parts = case.ensemble.reported.n_topics, []
    if case.themes:
        parts.append(_themes(case, n_topics))
    if learned_names(case.found):
        parts.append(_subjects(case, n_topics + len(case.themes)))
    return merge(*parts)


def _themes(case: Case, first: int) -> Findings:
    names, groups = list(case.themes), [tuple(topics) for topics in case.themes.values()]
    found = run_checks(sum_case(case, groups, names), OF_THEMES)
    themes = _named(found, "theme", names).drop(columns=["name", "fate", "handover", "set_aside"], errors="ignore")
    themes["topics"] = [" ".join(map(str, topics)) for topics in groups]
    runs = {"run_curves/themes": found.arrays["run_curves"][: len(names)]} if "run_curves" in found.arrays else {}
    return Findings(_numbered(found, "theme", first, len(names)), runs, themes=themes)


def _subjects(case: Case, first: int) -> Findings:
    names = learned_names(case.found)
    typical, shares = (
        Distributions.from_matrix(of(case.found, case.corpus)) for of in (passage_shares, learned_shares)
    )
    found = merge(
        Findings(topics=pd.DataFrame({"topic": range(len(names))})),
        run_checks(case.of_shares("passages", typical), OF_SHARES[:1]),
        run_checks(case.of_shares("subjects", shares), OF_SHARES[1:]),
    )
    tables = _numbered(with_corrections(found, case.found), "subject", first, len(names))
    return Findings(tables, subject_changes=_named(found, "subject", names))


def _numbered(found: Findings, kind: str, first: int, count: int) -> dict[str, pd.DataFrame]:
    """The rows of the first `count` columns of shares, which become the measures from `first` on."""
    own = {name: found.tables[name][found.tables[name]["topic"] < count] for name in CHECKED[kind]}
    return {name: table.assign(topic=table["topic"] + first) for name, table in own.items()}


def _named(found: Findings, kind: str, names: list[str]) -> pd.DataFrame:
    return found.topics[: len(names)].assign(topic=pd.array(names, "str")).rename(columns={"topic": kind})
