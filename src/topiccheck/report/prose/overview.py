"""The result in words, for the top of the report, a notebook and the terminal."""

from dataclasses import dataclass

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import Measure, measures
from topiccheck.checks.topics.grades import VERDICTS
from topiccheck.corpus.columns import counted
from topiccheck.notes import Note
from topiccheck.options import is_split
from topiccheck.report.prose.wording import is_known, listed, percent, quoted
from topiccheck.report.variables import time_variable


@dataclass(frozen=True)
class Overview:
    """What the first screen shows. The lists after `aside` leave out set-aside topics, and begin with the specific."""

    headline: str
    scope: str  # what was modelled
    meaning: str  # of "sound", in plain words
    reading: str  # what has been checked by reading
    measures: list[Measure]
    topics: list[Measure]
    themes: list[Measure]
    aside: list[Measure]
    by_verdict: dict[str, list[Measure]]  # the topics
    confirmed: list[Measure]  # the topics and themes that measure their names, by the user's codes
    refuted: list[Measure]  # those that do not
    named: list[Measure]  # the sound topics that have a name, which no codes have tested
    unread: list[Measure]  # the other sound topics, apart from the general ones
    general: list[Measure]  # the sound topics that look like rhetoric or procedure, and have no name yet
    findable: list[Measure]  # the topics and themes whose changes and differences may be given as findings
    pressing: list[Note]  # the warnings that can change a finding, those on the verdicts first
    provisional: bool  # the runs had not settled


def build_overview(findings: Findings) -> Overview:
    every, n_topics = measures(findings), len(findings.topics)
    topics, themes = ([row for row in every if row["kind"] == kind] for kind in ("topic", "theme"))
    aside = [row for row in topics if row["set_aside"]]
    used = sorted((row for row in topics + themes if not row["set_aside"]), key=_subjects_first)
    by_verdict = {one: [row for row in used if row["verdict"] == one and row["kind"] == "topic"] for one in VERDICTS}
    confirmed, refuted = ([row for row in used if row["reading"] == one] for one in ("confirmed", "not confirmed"))
    provisional = findings.summary.get("converged") is False
    headline = _headline(len(by_verdict["sound"]), n_topics - len(aside))
    if findings.summary["stability"] is None and not by_verdict["sound"]:
        headline = "One run cannot show which topics are sound"
    elif provisional:
        headline += ", so far"
    unread = [row for row in by_verdict["sound"] if row["reading"] not in ("confirmed", "not confirmed")]
    pressing = [note for note in findings.notes if note.kind == "warning" and note.affects]
    return Overview(
        headline=headline,
        scope=_scope(findings, topics, by_verdict["sound"], aside),
        meaning=_meaning(findings),
        reading=_reading(len(confirmed), len(refuted), any(row["reading"] for row in used)),
        measures=every,
        topics=topics,
        themes=themes,
        aside=aside,
        by_verdict=by_verdict,
        confirmed=confirmed,
        refuted=refuted,
        named=[row for row in unread if row["name"]],
        unread=[row for row in unread if not (is_general(row) or row["name"])],
        general=[row for row in unread if is_general(row)],
        findable=[row for row in used if row["verdict"] == "sound" and row["reading"] != "not confirmed"],
        pressing=sorted(pressing, key=lambda note: note.affects != "verdicts"),
        provisional=provisional,
    )


def is_general(measure: Measure) -> bool:
    """Return whether a topic looks like rhetoric or procedure. One that the user has named never counts as such."""
    return measure["general"] and not measure["name"]


def _subjects_first(measure: Measure) -> tuple[bool, float]:
    """Sort by specificity times focus, so that no small topic of rare words leads. Without words, sort by share."""
    weight = measure["specificity"] * measure["focus"]
    return is_general(measure), -(weight if is_known(weight) else measure["share"])


def _meaning(findings: Findings) -> str:
    tests = ["comes back when the model is fitted again", "keeps its subject over time", "has passages of its own"]
    if time_variable(findings) is None:
        del tests[1]
    return f"A sound topic {listed(tests)}."


def _reading(confirmed: int, refuted: int, is_coded: bool) -> str:
    caveat = "Only reading can show that it measures what its words suggest"
    if not confirmed + refuted:
        so_far = "the codes so far are too few to tell" if is_coded else "none has been tested that way yet"
        return f"{caveat}, and {so_far}."
    return f"{caveat}, and reading has confirmed {confirmed or 'none'} of the {confirmed + refuted} tested."


def _headline(sound: int, total: int) -> str:
    if total == 0:
        return "Every topic is set aside"
    if total == 1:
        return f"The only topic is {'' if sound else 'not '}sound"
    if sound == total:
        return f"All {total:,} topics are sound"
    return f"{f'{sound:,}' if sound else 'None'} of the {total:,} topics {'is' if sound <= 1 else 'are'} sound"


def dated(findings: Findings) -> str:
    """Return " dated 1945 to 2026" for the documents that the question keeps, or "" without dates."""
    if "span" not in findings.summary:
        return ""
    first, last = findings.summary["span"]
    return f" dated {first}" + (f" to {last}" if last != first else "")


def _scope(findings: Findings, topics: list[Measure], sound: list[Measure], aside: list[Measure]) -> str:
    summary = findings.summary
    subset, noun = summary["options"].get("subset"), "passage" if is_split(summary["options"]["split"]) else "document"
    runs, texts = summary["runs"], counted(summary["documents"], noun) + ("" if subset else dated(findings))
    sentences = [f"{'One run' if runs == 1 else f'{runs} runs'} of the model on {texts}."]
    if summary["reported"] == "given":
        sentences = [
            f"Your own model of {texts}" + (f", beside {counted(runs - 1, 'other run')}." if runs > 1 else ".")
        ]
    if 0 < len(sound) < len(topics):
        held = percent(sum(row["share"] for row in sound))
        sentences.append(f"The sound {'topics hold' if sound[1:] else 'topic holds'} {held} of the text.")
    if aside:
        held = percent(sum(row["share"] for row in aside))
        sentences.append(f"You set aside {counted(len(aside), 'other topic')}, with {held} of the text.")
    if (outside := 1 - sum(row["share"] for row in topics)) > 0.005:
        sentences.append(f"{percent(outside)} of the text is in no topic, and shares are parts of all the text.")
    if subset:
        sentences.append(
            f"Curves, differences and passages are only of the {counted(summary['documents_in_subset'], noun)}"
            f"{dated(findings)} with {quoted(subset)}. A topic’s overall share and its verdict rest on all the texts."
        )
    return " ".join(sentences)
