"""The columns that a result's question is about."""

import pandas as pd

from topiccheck.checks.findings import Findings


def variables(findings: Findings) -> list[str]:
    """The --time column first, then each --by."""
    return findings.periods["variable"].unique().tolist()


def time_variable(findings: Findings) -> str | None:
    time = findings.summary["options"]["time"]
    return time if time in variables(findings) else None


def groupings(findings: Findings) -> list[str]:
    return [name for name in variables(findings) if name != time_variable(findings)]


def drift_variables(findings: Findings) -> list[str]:
    """Those whose words were checked. With one period there is nothing to compare, and every statistic is zero."""
    return [name for name in findings.drift["variable"].unique() if len(of_variable(findings.periods, name)) > 1]


def of_variable(table: pd.DataFrame, variable: str | None) -> pd.DataFrame:
    return table[table["variable"] == variable]
