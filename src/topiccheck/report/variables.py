"""The columns that a result's question is about."""

import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.report.prose.wording import quoted


def variables(findings: Findings) -> list[str]:
    """Return the names of the --time column and then of each --by column."""
    return findings.periods["variable"].unique().tolist()


def time_variable(findings: Findings) -> str | None:
    time = findings.summary["options"]["time"]
    return time if time in variables(findings) else None


def groupings(findings: Findings) -> list[str]:
    return [name for name in variables(findings) if name != time_variable(findings)]


def drift_variables(findings: Findings) -> list[str]:
    """Return the variables by which the topics' words were compared. That takes at least two periods or groups."""
    return [name for name in findings.drift["variable"].unique() if len(of_variable(findings.periods, name)) > 1]


def how_counted(findings: Findings) -> str:
    """Return sentences on which texts are behind the shares and how they are weighted, or "" under the defaults."""
    options = findings.summary["options"]
    sentences = [f"Only the texts with {quoted(options['subset'])} are counted."] if options.get("subset") else []
    if options.get("per") == "text":
        sentences.append("A long text counts no more than a short one.")
    if options.get("weights"):
        sentences.append(f"The texts are weighted by {quoted([options['weights']])}.")
    return " ".join(sentences)


def of_variable(table: pd.DataFrame, variable: str | None) -> pd.DataFrame:
    return table[table["variable"] == variable]
