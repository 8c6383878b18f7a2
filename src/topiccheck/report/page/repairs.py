"""What is left to repair, given what the user has already joined and set aside."""

from dataclasses import dataclass
from typing import Any

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import Measure, members
from topiccheck.report.prose.overview import Overview


@dataclass(frozen=True)
class Repairs:
    open: list[Measure]  # topics that are not sound, hold two subjects or were not confirmed, the largest first
    mended: list[tuple[Measure, list[Measure]]]  # each sound theme, with the weak topics that it took in
    offered: list[dict[str, Any]]  # rows of suggested_themes.csv that are still to be tried, with their `members`


def build_repairs(findings: Findings, overview: Overview) -> Repairs:
    weak = {row["topic"]: row for row in overview.by_verdict["caution"] + overview.by_verdict["unreliable"]}
    sound = (theme for theme in overview.themes if theme["verdict"] == "sound")
    mended = [(theme, [weak.pop(topic) for topic in theme["members"] if topic in weak]) for theme in sound]
    doubted = [row for row in overview.by_verdict["sound"] if row["hides"] or row["reading"] == "not confirmed"]
    aside, offered = {row["topic"] for row in overview.aside}, []
    for row in findings.suggested_themes.to_dict("records"):
        topics = members(row["topics"])
        if aside.isdisjoint(topics) and not any(set(topics) <= set(theme["members"]) for theme in overview.themes):
            offered.append(
                row | {"members": topics, "repairs": row["verdict"] == "sound" and bool(weak.keys() & topics)}
            )
    still = sorted([*weak.values(), *doubted], key=lambda row: -row["share"])
    return Repairs(still, [(theme, rows) for theme, rows in mended if rows], offered)
