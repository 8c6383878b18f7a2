"""Each topic's verdict, with its reason in words and one next step."""

import math
import shlex
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from topiccheck import limits
from topiccheck.checks.declare import OVER_TIME, Case, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.run import VERDICT_CHECKS
from topiccheck.checks.topics.continuity import UNITS_FOR_CONTINUITY
from topiccheck.checks.topics.grades import (
    CAUTION,
    CONTINUITY,
    REPRODUCIBILITY,
    SOUND,
    VERDICTS,
    Grade,
    grade_topics,
    state_rule,
    thresholds,
)
from topiccheck.options import ITERATIONS

CHANGING = ("drifts", "strong")  # the drift levels at which a topic's wording changes
ENOUGH_RUNS = 16
_HANDOVER_STEP = "Its rise or fall may be a change of wording, so plot their sum, which --themes gives."


@dataclass(frozen=True)
class _Point:
    """One thing to say of a topic."""

    grade: int
    text: str
    step: str = ""
    of: Grade | None = None

    def at(self, shift: int) -> int:
        return self.of.at(shift) if self.of else self.grade


@declare(
    "verdicts",
    reads=[*OVER_TIME, "stable_threshold", "shaky_threshold"],
    after=[
        *VERDICT_CHECKS[:-1],
        *("topics.convergence", "topics.keywords", "topics.suggestions"),
        *("trends.periods", "trends.curves", "trends.handover", "drift.levels"),
    ],
)
def check(case: Case) -> Findings:
    over_time = _over_time(case)
    topics, titles = case.found.topics.join(over_time), case.titles
    groups = case.found.drift[case.found.drift["level"].isin(CHANGING)]
    differing = groups[groups["variable"] != case.options.time].groupby("topic")["variable"].agg(", ".join)
    sums = {int(topic): row for row in case.found.suggested_themes.itertuples() for topic in row.topics.split()}
    rows = []
    for topic, grades in zip(topics.itertuples(), grade_topics(case, topics), strict=True):
        points = [*_keyword_points(topic), *(_POINTS[grade.measure](grade, topic, case) for grade in grades)]
        worst = max(point.grade for point in points)
        close = max(point.at(1) for point in points) != max(point.at(-1) for point in points)
        points.sort(key=lambda point: (-point.grade, bool(point.of and point.of.close), _on_runs(point)))
        said = [point.text for point in points if point.grade or not worst]
        said += _remarks(topic, case, titles, differing.get(topic.topic))
        step = points[0].step if worst else _HANDOVER_STEP * bool(getattr(topic, "handover", ""))
        # A thin topic passes when it is added to any strong one, so that alone is no ground for a theme.
        divided = any(point.grade and point.of and point.of.measure != "focus" for point in points)
        if divided and points[0].of and (whole := sums.get(topic.topic)) and whole.verdict == "sound":
            others = " and ".join(titles[int(other)] for other in whole.topics.split() if int(other) != topic.topic)
            step = f"Its sum with {others} is sound. If they are one subject, add them together with --themes."
        said += [_close_call(points, worst)] * close + [step or "Read its passages before you name it."]
        rows.append((topic.topic, VERDICTS[worst], " ".join(said), close, step))
    table = pd.DataFrame(rows, columns=["topic", "verdict", "reason", "close_call", "next_step"]).join(over_time)
    if case.time is None:
        table["continuity"] = np.nan
    bars = {name: [low if low > -np.inf else None, high] for name, (low, high) in thresholds(case, topics).items()}
    return Findings(
        topics=table, summary={"verdict_rule": state_rule(case.options, case.ensemble.anchored), "thresholds": bars}
    )


def _on_runs(point: _Point) -> bool:
    return point.step.startswith("Fit again with --runs")


def beside_threshold(value: float, threshold: float, digits: int) -> str:
    """The value, with digits enough to show on which side of the threshold it lies."""
    while digits < 6 and (round(value, digits) >= threshold) != (value >= threshold):
        digits += 1
    return f"{value:.{digits}f}"


def _over_time(case: Case) -> pd.DataFrame:
    """[topic]: the columns that sum up the checks over --time."""
    found, table = case.found, pd.DataFrame(index=case.found.topics.index)
    if case.time is None:
        return table
    drift, movement = (
        one[one["variable"] == case.time.name].set_index("topic") for one in (found.drift, found.movement)
    )
    table = table.join(drift[["level", "excess"]].rename(columns={"level": "drift"}))
    table = table.join(movement[["moves", "shape_agreement"]])
    table["drift"], table["excess"] = table["drift"].fillna("untestable").astype(str), table["excess"].astype(float)
    partners: list[list[str]] = [[] for _ in table.index]
    for early, late in zip(found.handovers["early_topic"], found.handovers["late_topic"], strict=True):
        partners[early].append(str(late))
        partners[late].append(str(early))
    table["handover"] = list(map(" ".join, partners))
    return table.assign(wording_changes=table["drift"].isin(CHANGING))


def _figure(grade: Grade) -> str:
    low, high = grade.limits
    shown = beside_threshold(grade.value, low if grade.value < (low + high) / 2 else high, 2)
    return f"({grade.measure} {shown})" if grade.grade == SOUND else f"({grade.measure} {shown}; sound from {high:g})"


def _read(topic: Any, case: Case) -> str:
    return "topiccheck passages DIR --topic " + (str(topic.topic) if case.ensemble.sums is None else f'"{topic.name}"')


def _more_runs(case: Case) -> str:
    return f"--runs {min(max(2 * len(case.ensemble.runs), ENOUGH_RUNS), limits.MAX_RUNS)}"


def _reproducibility(grade: Grade, topic: Any, case: Case) -> _Point:
    n_runs, anchored, n_topics = len(case.ensemble.runs), case.ensemble.anchored, case.ensemble.matches.shape[1]
    if math.isnan(grade.value):
        step = f"Add runs with {_more_runs(case)}" + (
            "." if case.corpus.tokens else " and --corpus, or give more fits."
        )
        return _Point(CAUTION, "There is no other run, so it is unknown whether it comes back.", step)
    back = ("Other runs find it again", "Other runs find it only in part", "Other runs do not find it")
    report = ("would report it too", "might report it otherwise", "would probably not report it")
    text = f"{back[grade.grade] if anchored else 'Another audit ' + report[grade.grade]} {_figure(grade)}."
    if grade.grade == SOUND:
        return _Point(SOUND, text, of=grade)
    text += f" Where a run differs, the topic mostly {topic.fate}." * bool(topic.fate)
    if anchored and topic.consensus_correlation >= 0.7 and topic.consensus_reproducibility >= REPRODUCIBILITY[1]:
        step = (
            f"The consensus of these runs has a topic like it (correlation {topic.consensus_correlation:.2f}) that "
            f"would come back (reproducibility {topic.consensus_reproducibility:.2f}). "
            f"Get it with: topiccheck audit --topics {n_topics}."
        )
    elif case.found.summary.get("converged") is False and not anchored:
        longer = max(2 * (case.options.iterations or ITERATIONS), ITERATIONS)
        step = f"The runs had not settled, so fit again with --iterations {longer}."
    elif grade.at(1) == SOUND or (n_runs < ENOUGH_RUNS and not anchored):
        text += f" With {n_runs} runs the figure is on the low side." * (n_runs < ENOUGH_RUNS and not anchored)
        step = f"Fit again with {_more_runs(case)}."
    else:
        text += " The consensus of these runs has no firm topic like it either." * anchored
        tried = ",".join(map(str, sorted({max(2, round(n_topics * part)) for part in (0.7, 1, 1.4)})))
        step = f"Leave it out, or look for a number of topics that holds it: topiccheck compare --topics {tried}."
    return _Point(grade.grade, text, step, grade)


def _continuity(grade: Grade, topic: Any, case: Case) -> _Point:
    if math.isnan(grade.value):
        text = "It is unknown whether it keeps its subject over time"
        if case.corpus.tokens is None:
            return _Point(CAUTION, f"{text}, since the documents' words are missing.", "Give them with --corpus.")
        text += f", which takes its words in {UNITS_FOR_CONTINUITY} or more units and at more than one date."
        return _Point(CAUTION, text, "Name a finer --unit, such as id, or leave --time out.")
    if grade.grade == SOUND:
        return _Point(SOUND, f"It is the same subject early and late {_figure(grade)}.", of=grade)
    early, late = shlex.quote(f"..{topic.early_until}"), shlex.quote(f"{topic.late_from}..")
    text = f"Its subject {'may change' if grade.grade == CAUTION else 'changes'} over time {_figure(grade)}"
    step = (
        f"Compare early and late passages ({_read(topic, case)} --period {early}, then {late}). "
        "If they are two subjects, audit each era alone with --where."
    )
    return _Point(grade.grade, f"{text}: {_ends(topic)}.", step, grade)


def _focus(grade: Grade, topic: Any, case: Case) -> _Point:
    if grade.grade == SOUND:
        return _Point(SOUND, f"It has passages of its own {_figure(grade)}.", of=grade)
    text = f"It lies thinly over many passages {_figure(grade)}, so it may be a way of writing and not a subject."
    step = f"Read its ordinary passages ({_read(topic, case)} --ordinary), and use it only if they share a subject."
    return _Point(grade.grade, text, step, grade)


_POINTS = {"reproducibility": _reproducibility, "continuity": _continuity, "focus": _focus}


def _keyword_points(topic: Any) -> list[_Point]:
    if not getattr(topic, "keywords", ""):
        return []
    if topic.keywords_kept <= 0.5:
        text = "It has wandered from its keywords, since half or more of them belong mainly to other topics."
        return [_Point(CAUTION, text, "See keywords.csv, and fit again with --keywords that share one subject.")]
    if len(topic.keywords.split()) == 1:
        text = "It began from one keyword, so the runs may agree only because they shared a start."
        return [_Point(CAUTION, text, "Fit again with three or more --keywords for it.")]
    return []


def _ends(topic: Any) -> str:
    early, late = (", ".join(words.split()[:4]) for words in (topic.early_words, topic.late_words))
    return f"from {early} (up to {topic.early_until}) to {late} (from {topic.late_from} on)"


def _remarks(topic: Any, case: Case, titles: list[str], groups: str | None) -> list[str]:
    """What is worth knowing and changes no verdict."""
    said = []
    if case.time is None:
        said.append("Without --time, change over time was not checked.")
    elif topic.wording_changes and topic.continuity >= CONTINUITY[1]:
        said.append(f"Its wording changes, {_ends(topic)}, which is a finding and not a fault.")
    if pair := " and ".join(titles[int(other)] for other in getattr(topic, "handover", "").split()):
        said.append(f"It and {pair} look like one subject in earlier and later words.")
    return said + [f"Its wording differs by {groups}, which does not count against it."] * bool(groups)


def _close_call(points: list[_Point], worst: int) -> str:
    """It names only the figures that could change the verdict."""
    nearly_sound = max(point.at(1) for point in points) == SOUND
    deciding = (lambda point: point.grade == worst) if nearly_sound else (lambda point: point.at(-1) > CAUTION)
    close = [point.of for point in points if point.of and point.of.close and deciding(point)]
    names = " and ".join(f"{grade.measure} (give or take {max(grade.noise, 0.01):.2f})" for grade in close)
    text = (
        f"It is a close call between {'sound and caution' if nearly_sound else 'caution and unreliable'}, on {names}."
    )
    if all(grade.measure == "reproducibility" for grade in close):
        return f"{text} More --runs would probably settle it."
    return f"{text} That rests on the texts, so more --runs would not settle it."
