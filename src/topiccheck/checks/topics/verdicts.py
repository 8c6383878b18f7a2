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
from topiccheck.checks.topics.keywords import LEAST_BEARING
from topiccheck.corpus.columns import as_typed, plain
from topiccheck.corpus.keywords import keyword_names
from topiccheck.ensemble.parts import SEPARATION
from topiccheck.options import ITERATIONS

CHANGING = ("drifts", "strong")  # the drift levels at which a topic's wording changes
ENOUGH_RUNS = 16
RUNS_AGREE = 0.5  # how far the runs' divisions of a topic must agree. It is low, since their topics differ too.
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
    reads=[*OVER_TIME, "stable_threshold", "shaky_threshold", "fdr_threshold"],
    after=[
        *VERDICT_CHECKS[:-1],
        *("topics.convergence", "topics.keywords", "topics.suggestions", "parts.find", "parts.apart"),
        *("trends.periods", "trends.curves", "trends.handover", "drift.levels"),
    ],
)
def check(case: Case) -> Findings:
    over_time = _over_time(case)
    topics, titles = case.found.topics.join(over_time), case.titles
    groups = case.found.drift[case.found.drift["level"].isin(CHANGING)]
    differing = groups[groups["variable"] != case.options.time].groupby("topic")["variable"].agg(", ".join).to_dict()
    rows, sum_steps, doubts = [], _sum_steps(case, titles), _unclear_divisions(case)
    for topic, grades in zip(topics.itertuples(), grade_topics(case, topics), strict=True):
        points = [*_keyword_points(topic, case), *doubts[topic.topic]]
        points += [_POINTS[grade.criterion](grade, topic, case) for grade in grades]
        worst = max(point.grade for point in points)
        close = max(point.at(1) for point in points) != max(point.at(-1) for point in points)
        points.sort(key=lambda point: (-point.grade, bool(point.of and point.of.close), _on_runs(point)))
        said = [point.text for point in points if point.grade or not worst]
        said += _remarks(topic, case, titles, differing.get(topic.topic))
        if close:
            said.append(_close_call(points, worst))
        if topic.set_aside:
            step, last = "", "You have set it aside."
        else:
            step = _next_step(topic, points, sum_steps.get(topic.topic))
            last = step or "Read its passages before you name it."
        rows.append((topic.topic, VERDICTS[worst], " ".join([*said, last]), close, step))
    table = pd.DataFrame(rows, columns=["topic", "verdict", "reason", "close_call", "next_step"]).join(over_time)
    if case.time is None:
        table["continuity"] = np.nan
    bars = {name: [low if low > -np.inf else None, high] for name, (low, high) in thresholds(case).items()}
    return Findings(
        topics=table, summary={"verdict_rule": state_rule(case.options, case.ensemble.anchored), "thresholds": bars}
    )


def _next_step(topic: Any, points: list[_Point], to_add: str | None) -> str:
    """Return the one thing to do next about a topic. Its points are sorted with the worst first."""
    first = points[0]
    if getattr(topic, "hides", ""):
        if first.grade and first.of and first.of.criterion == "continuity":
            return first.step  # which divides it too
        return f"Read both parts, and if they are two subjects, divide it: {_divide(topic)}."
    if not first.grade:
        return _HANDOVER_STEP if getattr(topic, "handover", "") else ""
    # A thin topic passes when it is added to any strong one, so that alone is no ground for a theme.
    split = any(point.grade and point.of and point.of.criterion != "focus" for point in points)
    return to_add if to_add and split and first.of else first.step


def _sum_steps(case: Case, titles: list[str]) -> dict[int, str]:
    """By topic: the advice to add it to others, where their sum is sound."""
    steps, aside = {}, case.found.topics["set_aside"]
    for whole in case.found.suggested_themes.itertuples():
        members = [int(topic) for topic in whole.topics.split()]
        if whole.verdict == "sound" and not aside[members].any():
            for topic in members:
                others = " and ".join(titles[other] for other in members if other != topic)
                steps[topic] = (
                    f"Its sum with {others} is sound. If they are one subject, add them together with --themes."
                )
    return steps


def _unclear_divisions(case: Case) -> list[list[_Point]]:
    """Return each topic's caution, if it came from a doubtful division.

    Any two halves of a topic come back about as well as the whole, so a part's own figures prove little.
    """
    ensemble = case.ensemble
    points: list[list[_Point]] = [[] for _ in range(ensemble.reported.n_topics)]
    sums = np.arange(len(points)) if ensemble.sums is None else ensemble.sums
    for number, division in enumerate(ensemble.divisions):
        if division.separation < SEPARATION / 2:
            why = "whose parts hardly keep to passages of their own"
        elif division.agreement < RUNS_AGREE:
            agreement = beside_threshold(division.agreement, RUNS_AGREE, 2)
            why = f"which the runs divide in different ways (agreement {agreement})"
        else:
            continue
        text = f"It comes from dividing topic {division.topic}, {why}."
        step = "Use the two parts together, as a theme, or undo the division with --divide none."
        both = set.union(*ensemble.parts(number))
        if len(holders := set(sums[list(both)].tolist())) > 1:
            for topic in holders:
                points[topic] = [_Point(CAUTION, text, step)]
    return points


def _divide(topic: Any) -> str:
    return f"topiccheck report DIR --divide {topic.topic}"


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
    drift = found.drift[found.drift["variable"] == case.time.name].set_index("topic")
    table = table.join(drift[["level", "excess"]].rename(columns={"level": "drift"}))
    table["moves"] = found.topics.get("curve_fdr", np.nan) <= case.options.fdr_threshold
    table["shape_agreement"] = found.arrays.get("shape_agreement", np.nan)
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
    return (
        f"({grade.criterion} {shown})" if grade.grade == SOUND else f"({grade.criterion} {shown}; sound from {high:g})"
    )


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
    if topic.fate:
        text += f" Where a run differs, the topic mostly {topic.fate}."
    if anchored and topic.consensus_correlation >= 0.7 and topic.consensus_reproducibility >= REPRODUCIBILITY[1]:
        step = (
            f"The consensus of these runs has a topic like it (correlation {topic.consensus_correlation:.2f}) that "
            f"would come back (reproducibility {topic.consensus_reproducibility:.2f}). "
            f"Get it with: topiccheck audit TEXTS --topics {n_topics}."
        )
    elif case.found.summary.get("converged") is False and not anchored:
        longer = max(2 * (case.options.iterations or ITERATIONS), ITERATIONS)
        step = f"The runs had not settled, so fit again with --iterations {longer}."
    elif grade.at(1) == SOUND or (n_runs < ENOUGH_RUNS and not anchored):
        if n_runs < ENOUGH_RUNS and not anchored:
            text += f" With {n_runs} runs the figure is on the low side."
        step = f"Fit again with {_more_runs(case)}."
    else:
        if anchored:
            text += " The consensus of these runs has no firm topic like it either."
        tried = ",".join(map(str, sorted({max(2, round(n_topics * part)) for part in (0.7, 1, 1.4)})))
        given = "TEXTS" if case.time is None else "DIR"  # a saved result can be compared if it has curves to follow
        step = (
            f"Leave it out, or look for a number of topics that holds it: topiccheck compare {given} --topics {tried}."
        )
    return _Point(grade.grade, text, step, grade)


def _continuity(grade: Grade, topic: Any, case: Case) -> _Point:
    if math.isnan(grade.value):
        text = "It is unknown whether it keeps its subject over time"
        if case.corpus.tokens is None:
            return _Point(CAUTION, f"{text}, since the documents' words are missing.", "Give them with --corpus.")
        text += f", which takes its words in {UNITS_FOR_CONTINUITY} or more units and at more than one date."
        return _Point(CAUTION, text, "Name a finer --unit, such as id, or leave --time out.")
    two_parts = getattr(topic, "two_parts", False)
    if grade.grade == SOUND:
        text = (
            "Its early and late words find the same passages" if two_parts else "It is the same subject early and late"
        )
        return _Point(SOUND, f"{text} {_figure(grade)}.", of=grade)
    early, late = shlex.quote(f"..{topic.early_until}"), shlex.quote(f"{topic.late_from}..")
    text = f"Its subject {'may change' if grade.grade == CAUTION else 'changes'} over time {_figure(grade)}"
    remedy = f"divide it: {_divide(topic)}" if two_parts else "audit each era alone with --where"
    step = (
        f"Compare early and late passages ({_read(topic, case)} --period {early}, then {late}). "
        f"If they are two subjects, {remedy}."
    )
    return _Point(grade.grade, f"{text}: {_ends(topic)}.", step, grade)


def _focus(grade: Grade, topic: Any, case: Case) -> _Point:
    if grade.grade == SOUND:
        return _Point(SOUND, f"It has passages of its own {_figure(grade)}.", of=grade)
    text = f"It lies thinly over many passages {_figure(grade)}, so it may be a way of writing and not a subject."
    step = f"Read its ordinary passages ({_read(topic, case)} --ordinary), and use it only if they share a subject."
    return _Point(grade.grade, text, step, grade)


_POINTS = {"reproducibility": _reproducibility, "continuity": _continuity, "focus": _focus}


def _keyword_points(topic: Any, case: Case) -> list[_Point]:
    if not getattr(topic, "keywords", ""):
        return []
    if topic.keywords_kept <= 0.5:
        text = "It has wandered from its keywords, since half or more of them belong mainly to other topics."
        return [_Point(CAUTION, text, "See keywords.csv, and fit again with --keywords that share one subject.")]
    first_name = keyword_names(case.options.keywords)[case.ensemble.origins[topic.topic]]
    if topic.on_keywords < LEAST_BEARING and plain(first_name) in plain(topic.name):
        part = beside_threshold(100 * topic.on_keywords, 100 * LEAST_BEARING, 0)
        text = f"It has wandered from its keywords: only {part}% of its text bears on them, so its name may mislead."
        step = f"Read its ordinary passages ({_read(topic, case)} --ordinary), and name it anew with --names."
        return [_Point(CAUTION, text, step)]
    if len(topic.keywords.split()) == 1:
        text = "It began from one keyword, so the runs may agree only because they shared a start."
        return [_Point(CAUTION, text, "Fit again with three or more --keywords for it.")]
    return []


def _ends(topic: Any) -> str:
    early, late = (", ".join(words.split()[:4]) for words in (topic.early_words, topic.late_words))
    return f"from {early} (up to {topic.early_until}) to {late} (from {topic.late_from} on)"


def _remarks(topic: Any, case: Case, titles: list[str], groups: str | None) -> list[str]:
    """What is worth knowing and changes no verdict."""
    said, parts = list[str](), case.found.parts
    if getattr(topic, "two_parts", False):
        first, second = (", ".join(words.split()[:3]) for words in parts["own_words"][parts["topic"] == topic.topic])
        said += filter(None, [f"It has two parts: {first}; and {second}.", topic.hides, topic.in_turn])
    if case.time is None:
        said.append("Without --time, change over time was not checked.")
    elif topic.wording_changes and topic.continuity >= CONTINUITY[1] and not getattr(topic, "hides", ""):
        said.append(f"Its wording changes, {_ends(topic)}, which is a finding and not a fault.")
    if pair := " and ".join(titles[int(other)] for other in getattr(topic, "handover", "").split()):
        said.append(f"It and {pair} look like one subject in earlier and later words.")
    if groups:
        said.append(f"Its wording differs by {as_typed(groups)}, which does not count against it.")
    return said


def _close_call(points: list[_Point], worst: int) -> str:
    """Say that the verdict is a close call, naming only the figures that could change it."""
    nearly_sound = max(point.at(1) for point in points) == SOUND
    deciding = (lambda point: point.grade == worst) if nearly_sound else (lambda point: point.at(-1) > CAUTION)
    close = [point.of for point in points if point.of and point.of.close and deciding(point)]
    names = " and ".join(f"{grade.criterion} (give or take {max(grade.noise, 0.01):.2f})" for grade in close)
    text = (
        f"It is a close call between {'sound and caution' if nearly_sound else 'caution and unreliable'}, on {names}."
    )
    if all(grade.criterion == "reproducibility" for grade in close):
        return f"{text} More --runs would probably settle it."
    return f"{text} That rests on the texts, so more --runs would not settle it."
