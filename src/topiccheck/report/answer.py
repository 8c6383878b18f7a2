"""The result in words, for the top of the report and for a notebook."""

from dataclasses import dataclass
from typing import Any

from topiccheck.checks.findings import Findings
from topiccheck.checks.topics.verdicts import VERDICTS
from topiccheck.report.subjects import (
    drift_variables,
    of_variable,
    time_variable,
    top_words,
    topic_captions,
    topic_names,
)
from topiccheck.report.wording import counted, listed


@dataclass(frozen=True)
class Answer:
    headline: str
    scope: str  # what was checked
    meanings: dict[str, str]  # of each verdict, in this result
    topics: list[dict[str, Any]]  # [topic]: its row of the table, with caption, name and top_words
    by_verdict: dict[str, list[dict[str, Any]]]  # the same rows, largest first
    provisional: bool  # the runs had not settled


def build_answer(findings: Findings) -> Answer:
    table = findings.topics.assign(
        caption=topic_captions(findings), name=topic_names(findings), top_words=top_words(findings, 10)
    )
    topics = table.to_dict("records")
    largest_first = sorted(topics, key=lambda row: -row["share"])
    by_verdict = {verdict: [row for row in largest_first if row["verdict"] == verdict] for verdict in VERDICTS}
    provisional = findings.summary.get("converged") is False
    headline = _headline(len(by_verdict["sound"]), len(topics))
    if findings.summary["stability"] is None and not by_verdict["sound"]:
        headline = "One run cannot show which topics are sound"
    elif provisional:
        headline += ", so far"
    return Answer(headline, _scope(findings), _meanings(findings), topics, by_verdict, provisional)


def _headline(sound: int, total: int) -> str:
    if total == 1:
        return f"The only topic is {'' if sound else 'not '}sound"
    if sound == total:
        return f"All {total:,} topics are sound"
    return f"{f'{sound:,}' if sound else 'None'} of the {total:,} topics {'is' if sound <= 1 else 'are'} sound"


def _scope(findings: Findings) -> str:
    summary, time = findings.summary, time_variable(findings)
    documents = counted(summary["documents"], "document")
    if time is not None:
        periods = of_variable(findings.periods, time)
        first, last = periods.loc[~periods["outlying"].astype(bool), "period"].iloc[[0, -1]]
        documents += f" dated {first}" + (f" to {last}" if last != first else "")
    questions = ["whether each topic comes back in other runs"] if summary["stability"] is not None else []
    if time in drift_variables(findings):
        questions.append(
            "whether its words hold steady over time" if questions else "whether each topic keeps its words"
        )
    runs = "one run" if summary["runs"] == 1 else f"{summary['runs']} runs"
    return f"{documents}, {runs} of the model." + (f" The checks ask {listed(questions)}." if questions else "")


def _meanings(findings: Findings) -> dict[str, str]:
    if time_variable(findings) not in drift_variables(findings):
        return {
            "sound": "These come back in other runs. Their words were not checked over time.",
            "caution": "These come back only in part, or could not be tested. Read the reason first.",
            "unreliable": "Avoid these. Other runs mostly do not find them.",
        }
    return {
        "sound": "These come back in other runs and keep their words over time.",
        "caution": "These come back only in part, shift in wording, or could not be tested. Read the reason first.",
        "unreliable": "Avoid these. Other runs mostly do not find them, or their words change too much.",
    }
