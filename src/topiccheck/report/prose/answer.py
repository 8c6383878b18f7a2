"""The result in words, for the top of the report and for a notebook."""

from dataclasses import dataclass

from topiccheck.checks.findings import Findings
from topiccheck.checks.topics.grades import VERDICTS
from topiccheck.report.prose.wording import counted, percent
from topiccheck.report.subjects import (
    Subject,
    drift_variables,
    judged_by_stability,
    of_variable,
    subjects,
    time_variable,
)


@dataclass(frozen=True)
class Answer:
    headline: str
    scope: str  # what was modelled
    rule: str  # by which the verdicts were given
    subjects: list[Subject]
    topics: list[Subject]
    themes: list[Subject]
    by_verdict: dict[str, list[Subject]]  # the topics, largest first
    by_stability: bool  # the verdicts are an older result's
    provisional: bool  # the runs had not settled


def build_answer(findings: Findings) -> Answer:
    every = subjects(findings)
    topics, themes = every[: len(findings.topics)], every[len(findings.topics) :]
    largest_first = sorted(topics, key=lambda row: -row["share"])
    by_verdict = {verdict: [row for row in largest_first if row["verdict"] == verdict] for verdict in VERDICTS}
    provisional = findings.summary.get("converged") is False
    headline = _headline(len(by_verdict["sound"]), len(topics))
    if findings.summary["stability"] is None and not by_verdict["sound"]:
        headline = "One run cannot show which topics are sound"
    elif provisional:
        headline += ", so far"
    scope = _scope(findings, topics)
    return Answer(
        headline,
        scope,
        verdict_rule(findings),
        every,
        topics,
        themes,
        by_verdict,
        judged_by_stability(findings),
        provisional,
    )


def _headline(sound: int, total: int) -> str:
    if total == 1:
        return f"The only topic is {'' if sound else 'not '}sound"
    if sound == total:
        return f"All {total:,} topics are sound"
    return f"{f'{sound:,}' if sound else 'None'} of the {total:,} topics {'is' if sound <= 1 else 'are'} sound"


def dated(findings: Findings) -> str:
    """As in " dated 1945 to 2026", or "" without dates."""
    if (time := time_variable(findings)) is None:
        return ""
    periods = of_variable(findings.periods, time)
    first, last = findings.summary.get("span") or periods.loc[~periods["outlying"].astype(bool), "period"].iloc[[0, -1]]
    return f" dated {first}" + (f" to {last}" if last != first else "")


def _scope(findings: Findings, topics: list[Subject]) -> str:
    summary = findings.summary
    documents = counted(summary["documents"], "passage" if summary["options"]["split"] else "document")
    runs, texts = summary["runs"], documents + dated(findings)
    sentences = [f"{'One run' if runs == 1 else f'{runs} runs'} of the model on {texts}."]
    if summary["reported"] == "given":
        sentences = [
            f"Your own model of {texts}" + (f", beside {counted(runs - 1, 'other run')}." if runs > 1 else ".")
        ]
    if 0 < len(sound := [row["share"] for row in topics if row["verdict"] == "sound"]) < len(topics):
        sentences.append(
            f"The sound {'topics hold' if sound[1:] else 'topic holds'} {percent(sum(sound))} of the text."
        )
    if (outside := 1 - sum(row["share"] for row in topics)) > 0.005:
        sentences.append(f"{percent(outside)} of the text is in no topic, and shares are parts of all the text.")
    return " ".join(sentences)


def verdict_rule(findings: Findings) -> str:
    if not judged_by_stability(findings):
        return str(findings.summary["verdict_rule"])
    if time_variable(findings) not in drift_variables(findings):
        return "A topic is sound if it is stable between runs, and unreliable if it is unstable."
    return (
        "A topic is sound if it is stable between runs, keeps its words over time and does not hand over to or from "
        "a topic of similar vocabulary. It is unreliable if it is unstable or drifts strongly."
    )
