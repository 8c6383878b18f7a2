"""What a result is about: its variables and what its topics are called."""

import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.report.wording import is_known


def variables(findings: Findings) -> list[str]:
    """The --time column first, then each --by."""
    return findings.periods["variable"].unique().tolist()


def time_variable(findings: Findings) -> str | None:
    time = findings.summary["options"]["time"]
    return time if time in variables(findings) else None


def drift_variables(findings: Findings) -> list[str]:
    """Those whose words were checked. With one period there is nothing to compare, and every statistic is zero."""
    return [name for name in findings.drift["variable"].unique() if len(of_variable(findings.periods, name)) > 1]


def of_variable(table: pd.DataFrame, variable: str | None) -> pd.DataFrame:
    return table[table["variable"] == variable]


def top_words(findings: Findings, count: int) -> list[list[str]]:
    """[topic]: none for a model that came without its words."""
    words = findings.topic_words.groupby("topic").head(count).groupby("topic")["word"].agg(list)
    return [words.get(topic, []) for topic in findings.topics["topic"]]


def topic_names(findings: Findings) -> list[str]:
    """[topic]: the user's name for it, or ""."""
    return [name if is_known(name) else "" for name in findings.topics["name"]]


def topic_captions(findings: Findings) -> list[str]:
    """[topic]: its number, with its name or else its first words."""
    handles = [
        name or ", ".join(words) for name, words in zip(topic_names(findings), top_words(findings, 3), strict=True)
    ]
    return [f"Topic {topic}: {handle}" if handle else f"Topic {topic}" for topic, handle in enumerate(handles)]
