"""Whether the model as a whole is all right, and what to do where it is not."""

from dataclasses import dataclass

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import Measure
from topiccheck.checks.topics.stability import FOUND_AGAIN
from topiccheck.checks.topics.verdicts import ENOUGH_RUNS
from topiccheck.corpus.columns import counted
from topiccheck.options import ITERATIONS
from topiccheck.report.prose.overview import Overview
from topiccheck.report.prose.wording import is_known, percent

ALL_RIGHT, PARTLY = 2 / 3, 1 / 3  # the part of the text that must be in sound topics for each verdict on the model

_QUESTIONS = {
    "reproducibility": "Do the topics come back?",
    "continuity": "Is each the same subject early and late?",
    "focus": "Does each have passages of its own?",
}


@dataclass(frozen=True)
class Criterion:
    name: str
    question: str
    tested: int
    failing: list[Measure]
    remedy: str
    refit: tuple[int, str] | None = None  # the value and the option of a new fit that should help


@dataclass(frozen=True)
class Diagnosis:
    headline: str
    text: str
    criteria: list[Criterion]
    faint: list[tuple[Measure, float]]  # the sound topics on which the first two runs disagree, and their correlation


def diagnose(findings: Findings, overview: Overview) -> Diagnosis:
    """Topics that were set aside do not count."""
    used, sound = [row for rows in overview.by_verdict.values() for row in rows], overview.by_verdict["sound"]
    criteria, limits = [], findings.summary["thresholds"]
    for name, question in _QUESTIONS.items():
        if tested := [row for row in used if is_known(row[name])]:
            failing = sorted((row for row in tested if row[name] < limits[name][1]), key=lambda row: row[name])
            criteria.append(Criterion(name, question, len(tested), failing, *_remedy(name, findings)))
    matrix = findings.arrays.get("correlation")
    pairs = (
        [] if matrix is None or not matrix.size else [(row, float(matrix[row["topic"], row["topic"]])) for row in sound]
    )
    faint = sorted((pair for pair in pairs if pair[1] < FOUND_AGAIN), key=lambda pair: pair[1])
    return Diagnosis(*_verdict(findings, overview, used), criteria, faint)


def _verdict(findings: Findings, overview: Overview, used: list[Measure]) -> tuple[str, str]:
    sound = overview.by_verdict["sound"]
    if findings.summary["stability"] is None and not sound:
        return "One run cannot show whether the model is all right", f"Fit it again with --runs {ENOUGH_RUNS}."
    held = sum(row["share"] for row in sound)
    part = held / (sum(row["share"] for row in used) or 1)
    count = f"It has {counted(len(sound), 'sound topic')} of {len(used):,}, with {percent(held)} of the text."
    if overview.provisional:
        return "It is too early to say whether the model is all right", f"{count} But the runs had not settled."
    if part >= ALL_RIGHT:
        weak = " A few weak topics are usual. Repair them or leave them out." if len(sound) < len(used) else ""
        return "The model is all right", f"{count}{weak} Only reading can show what each topic measures."
    if part >= PARTLY:
        return "Only part of the model is all right", f"{count} You can use those, and should repair the others first."
    return "The model is not all right", f"{count} Repair it, or fit it again, before you draw conclusions."


def _remedy(name: str, findings: Findings) -> tuple[str, tuple[int, str] | None]:
    if name == "continuity":
        return "Read early and late passages. If they are two subjects, divide the topic, or fit each era alone.", None
    if name == "focus":
        return "Such a topic is often a way of writing. Read it, and set it aside if it has no subject.", None
    summary, n_topics = findings.summary, len(findings.topics)
    if summary["reported"] == "consensus" and summary.get("converged") is False:
        return "Give the runs time to settle.", (max(2 * summary["options"]["iterations"], ITERATIONS), "iterations")
    if summary["reported"] == "consensus" and summary["runs"] < ENOUGH_RUNS:
        return "Few runs give low figures, so use more.", (ENOUGH_RUNS, "runs")
    tried = ",".join(str(size) for size in sorted({max(2, round(n_topics * part)) for part in (0.7, 1, 1.4)}))
    # A saved result can be compared only if it has findings to follow.
    given = "TEXTS" if findings.curves.empty and findings.effects.empty else "DIR"
    return (
        "Add up those that belong together, or try other numbers of topics: "
        f"topiccheck compare {given} --topics {tried}."
    ), None
