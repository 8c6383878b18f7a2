"""A methods paragraph of about 200 words on what this study used. The appendix has the rest."""

from typing import Any

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import members
from topiccheck.checks.study import Study
from topiccheck.checks.subjects.learned import MODEL_LABELLED
from topiccheck.checks.topics.grades import VERDICTS
from topiccheck.corpus.columns import counted
from topiccheck.options import is_split
from topiccheck.report.prose.appendix import MODELS, fitted_topics, our_release, write_appendix
from topiccheck.report.prose.overview import dated
from topiccheck.report.prose.reader import reader_in_brief
from topiccheck.report.prose.references import Methods
from topiccheck.report.prose.robustness import robustness_sentences
from topiccheck.report.prose.wording import listed, quoted

_RATED = {"sound": "sound", "caution": "in need of caution", "unreliable": "unreliable"}
_QUALIFIED = {"verdicts": "ratings", "curves": "curves", "differences": "differences"}


def write_methods(study: Study) -> Methods:
    findings, options = study.findings, study.findings.summary["options"]
    parts = (_model, _divisions, _verdicts, _judgements, _findings, _coding, _warnings)
    sentences = [_corpus(study, options), *(sentence for part in parts for sentence in part(findings, options))]
    sentences += [*reader_in_brief(study), *robustness_sentences(study)]
    return Methods(findings.summary["versions"]["topiccheck"], " ".join(sentences), write_appendix(study))


def _corpus(study: Study, options: dict[str, Any]) -> str:
    summary = study.findings.summary
    size = counted(summary["documents"], "document")
    if is_split(options["split"]):
        texts = counted(len(set(study.corpus.source[study.corpus.rows].tolist())), "text")
        size = f"{counted(summary['documents'], 'passage')} from {texts}"
    size += "" if options.get("subset") else dated(study.findings)
    if summary["tokens"]:
        words = counted(summary["vocabulary"], "distinct word")
        stopped = ", without stop words" * any(note.code == "stop-words" for note in study.corpus.notes)
        size += f" ({counted(summary['tokens'], 'token')} of {words}{stopped})"
    return f"We analysed {size} with {our_release(summary)}."


def _model(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary, topics = findings.summary, counted(fitted_topics(findings), "topic")
    if summary["reported"] == "given":
        others = f", and compared it with {counted(summary['runs'] - 1, 'other run')}" if summary["runs"] > 1 else ""
        return [f"We took a model of {topics} that was fitted beforehand{others}."]
    model = MODELS.get(options["model"], "a model of our own choosing")
    started = f" ({len(options['keywords'])} of them started from keywords)" if options.get("keywords") else ""
    runs = f", and report the consensus of {summary['runs']} runs" if summary["runs"] > 1 else ", in one run"
    return [f"We fitted {model} with {topics}{started}{runs}."]


def _verdicts(findings: Findings, options: dict[str, Any]) -> list[str]:
    if findings.summary["stability"] is None:
        return ["One run cannot show whether the topics are reproducible."]
    sound, caution, unreliable = (int((findings.topics["verdict"] == verdict).sum()) for verdict in VERDICTS)
    bars = {name: f"at least {high:g}" for name, (_, high) in findings.summary["thresholds"].items()}
    between = "halves of the runs" if findings.summary["reported"] == "consensus" else "runs"
    tests = [
        f"reproducibility between {between} (a correlation of {bars['reproducibility']})",
        *([f"continuity of subject over time ({bars['continuity']})"] if options["time"] else []),
        f"concentration in particular documents (a focus of {bars['focus']})",
    ]
    return [
        f"We checked each topic for {listed(tests)}.",
        f"This rated {counted(sound, 'topic')} sound, {caution:,} in need of caution and {unreliable:,} unreliable.",
    ]


def _divisions(findings: Findings, options: dict[str, Any]) -> list[str]:
    """A part may be divided again, so this counts divisions and not topics."""
    if not (made := len(options.get("divide") or ())):
        return []
    times = "one topic in two" if made == 1 else f"a topic in two {'twice' if made == 2 else f'{made} times'}"
    return [f"We divided {times}, which gave {len(findings.topics):,} topics."]


def _judgements(findings: Findings, options: dict[str, Any]) -> list[str]:
    steps, aside = [], findings.topics["verdict"].iloc[list(set(options.get("set_aside") or ()))].tolist()
    if joined := {topic for own in findings.themes["topics"] for topic in members(own)}:
        steps.append(f"combined {counted(len(joined), 'topic')} into {counted(len(findings.themes), 'theme')}")
    if aside:
        rated = [f"{aside.count(verdict):,} {_RATED[verdict]}" for verdict in VERDICTS if verdict in aside]
        which = f" ({listed(rated)})" if findings.summary["stability"] is not None else ""
        left = len(findings.topics) - len(aside)
        steps.append(f"set {counted(len(aside), 'topic')} aside{which}, which left {left:,}")
    return [f"We then {', and '.join(steps)}."] if steps else []


def _findings(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary, steps = findings.summary, []
    if len(findings.curves):
        steps.append("smoothed topics’ shares over time with penalised splines")
    if "effects" in summary:
        weighted = f", weighted by {quoted([options['weights']])}" if options.get("weights") else ""
        steps.append(f"regressed shares on {quoted(summary['effects']['formula'].split('; '))}{weighted}")
    if "framing" in summary:
        steps.append("compared the rates of words within each topic")
    if not steps:
        return []
    within = ""
    if options.get("subset"):
        kept = counted(summary["documents_in_subset"], "passage" if is_split(options["split"]) else "document")
        within = f"For the {kept}{dated(findings)} with {quoted(options['subset'])}, "
    clustered = " are clustered by unit, and" if "evidence" in summary else ""
    units = summary.get("evidence", "").replace("The evidence is", "The units are", 1)
    apart = ", before the survey weights were applied" if options.get("weights") else ""
    spread = "include the variation between runs" if summary["runs"] > 1 else "come from one run"
    equal = "whole text" if options.get("per") == "text" else "word" if summary["tokens"] else "document"
    return [
        f"{within}{'we' if within else 'We'} {listed(steps)}.",
        f"Each {equal} counted equally in these shares{apart}.",
        f"The 95% intervals of shares{clustered} {spread}. {units}".strip(),
        f"Tests hold the false discovery rate to {options['fdr_threshold']:g} (Benjamini and Hochberg 1995).",
    ]


def _coding(findings: Findings, options: dict[str, Any]) -> list[str]:
    if not (found := findings.summary.get("validation")):
        return []
    drawn = "randomly drawn passage" if found["random"] == found["coded"] else "passage"
    sentences = [f"We compared the topics with our coding of {counted(found['coded'], drawn)}."]
    if "subjects" in findings.summary and (learned := int((findings.subjects["basis"] != MODEL_LABELLED).sum())):
        check = ", and corrected them by prediction-powered inference (Angelopoulos and others 2023)"
        subjects = counted(learned, "subject")
        sentences.append(f"From those codes we learned the shares of {subjects}{check if found['corrected'] else ''}.")
    return sentences


def _warnings(findings: Findings, options: dict[str, Any]) -> list[str]:
    sentences, affected = [], {note.affects for note in findings.notes if note.kind == "warning"}
    if findings.summary.get("converged") is False:
        sentences.append("The runs had not converged, so the topics are provisional.")
    if qualified := [noun for part, noun in _QUALIFIED.items() if part in affected]:
        sentences.append(f"The appendix gives warnings that qualify the {listed(qualified)}.")
    return sentences
