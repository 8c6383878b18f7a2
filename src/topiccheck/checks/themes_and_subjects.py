"""Themes go through the same checks as the topics. They and the subjects add their rows to the topics' tables."""

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, Need, Table, declare
from topiccheck.checks.findings import Findings, merge
from topiccheck.checks.measures import CHECKED
from topiccheck.checks.run import VERDICT_CHECKS, run_checks
from topiccheck.checks.subjects.corrected import OF_A_FORMULA
from topiccheck.checks.subjects.learned import learned_names, learned_shares, passage_shares
from topiccheck.checks.topics.suggestions import sum_case
from topiccheck.models.distributions import Distributions

# A theme gets every check but those that speak of the whole model, or of its topics among themselves.
_OF_TRENDS = tuple(f"trends.{name}" for name in ("curves", "effects", "periods", "framing"))
OF_THEMES = (*VERDICT_CHECKS[:-1], "topics.passages", *_OF_TRENDS, "drift.levels", "topics.verdicts")
_COLUMNS = "theme topics words share verdict reason reproducibility continuity focus"
THEMES = Table("themes", _COLUMNS, "A row per theme, with its verdict.", "with rows")
# A learned curve leaves out the learner's error, so it gets no band and no events, which are claims about chance.
_UNTESTED = {"low": np.nan, "high": np.nan, "event": "", "no_topic": np.nan}


@declare(
    "themes",
    needs=[Need(lambda case: case.themes or learned_names(case.found))],
    tables=[THEMES],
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
    themes = found.topics[: len(names)].assign(topic=pd.array(names, "str")).rename(columns={"topic": "theme"})
    themes = themes.drop(columns=["name", "fate", "handover", "set_aside"], errors="ignore")
    themes["topics"] = [" ".join(map(str, topics)) for topics in groups]
    runs = {"run_curves/themes": found.arrays["run_curves"][: len(names)]} if "run_curves" in found.arrays else {}
    own = {name: found.tables[name][found.tables[name]["topic"] < len(names)] for name in CHECKED["theme"]}
    return Findings(_numbered(own, first), runs, themes=themes)


def _subjects(case: Case, first: int) -> Findings:
    tables = {name: case.found.tables[table.name] for name, table in OF_A_FORMULA.items()}
    typical = Distributions.from_matrix(passage_shares(case.found, case.corpus))
    tables["passages"] = run_checks(case.of_shares("passages", typical), ["topics.passages"]).passages
    if len(usable := np.flatnonzero(case.found.arrays["subjects/usable"])):
        shares = Distributions.from_matrix(learned_shares(case.found, case.corpus)[:, usable])
        found = run_checks(case.of_shares("subjects", shares), ["trends.curves"])
        for name in ("curves", "group_curves"):
            table = found.tables[name]
            subjects = usable[table["topic"].to_numpy(int)]
            basis = case.found.subject_words["basis"].to_numpy()[subjects]
            tables[name] = table.assign(topic=subjects, **_UNTESTED, basis=basis)
    return Findings(_numbered(tables, first))


def _numbered(tables: dict[str, pd.DataFrame], first: int) -> dict[str, pd.DataFrame]:
    """Renumber each table's column `topic` to start at `first`, which makes it the number of a measure."""
    return {name: table.assign(topic=table["topic"] + first) for name, table in tables.items()}
