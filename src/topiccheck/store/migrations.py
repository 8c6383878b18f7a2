"""Bringing a study of an earlier store format up to date as it is loaded. No other module knows those formats."""

import re
from dataclasses import replace
from typing import Any

from topiccheck.checks.catalogue import TABLES
from topiccheck.checks.study import Study
from topiccheck.corpus.text.choose import format_1_rules
from topiccheck.notes import Note

_UNIT = re.compile(r"The unit is (.*): ([\d,]+) units?\.")
# The notes on a question, which formats 1 and 2 kept among those on the fit.
_OF_A_QUESTION = re.compile(
    r'The unit is |With the day as the unit|Cut "|All dates in "|Curves are by |".*" has (one|the) value|'
    r"Found [\d,]+ documents? (with (no value in|a missing or impossible date|a date in)|dated )|.*, which gave .* to "
)


def upgrade_record(kind: str, content: dict[str, Any]) -> dict[str, Any]:
    """A record as it was stored, before it becomes one of our types."""
    if kind == "findings" and "excerpts" in content:  # format 1 kept the starts of four typical passages
        content["passages"] = content.pop("excerpts").assign(kind="typical")
    return content


def upgrade(study: Study, version: int) -> Study:
    return _from_format_2(study) if version < 3 else study


def _from_format_1(study: Study) -> Study:
    """It kept no rules for words, judged topics by stability and drift, and tested change by permutation."""
    findings, options = study.findings, study.options
    rule = "A topic is sound if it is stable between runs, and unreliable if it is unstable."
    if (findings.periods["variable"] == options.time).sum() > 1 and len(findings.drift):
        rule = (
            "A topic is sound if it is stable between runs, keeps its words over time and does not hand over to or "
            "from a topic of similar vocabulary. It is unreliable if it is unstable or drifts strongly."
        )
    summary: dict[str, Any] = {
        "judged_by": "stability",
        "verdict_rule": rule,
        "stored_rule": "for which a sound topic had to be stable between single runs and steady in its words",
        "movement_method": "We tested whether shares differ by permuting whole units.",
        "words_by_options": findings.summary["reported"] != "given" and any(study.corpus.excerpts or []),
    }
    if "verdict_today" in findings.topics:  # it was asked again, with the later test
        del summary["movement_method"]
    corpus = replace(study.corpus, rules=format_1_rules(options).record())
    return replace(study, corpus=corpus, findings=replace(findings, summary=findings.summary | summary))


def _from_format_2(study: Study) -> Study:
    """It named the unit only in a note."""
    if study.corpus.rules is None:  # of format 1, or first stored in it
        judged_again = "thresholds" in study.findings.summary and "verdict_today" not in study.findings.topics
        older = _from_format_1(study)
        summary = study.findings.summary | {"words_by_options": older.findings.summary["words_by_options"]}
        study = replace(older, findings=replace(study.findings, summary=summary)) if judged_again else older
    findings = study.findings
    summary = {"stored_rule": "whose rule was less strict"} | findings.summary
    summary["options"] = study.options.record() | summary["options"]
    if unit := next(filter(None, (_UNIT.match(note.text) for note in findings.notes)), None):
        summary["unit"] = {"description": unit[1], "count": int(unit[2].replace(",", ""))}
    tables = findings.tables | {
        name: table.reindex(columns=list(dict.fromkeys([*table.columns, *TABLES[name].columns.split()])))
        for name, table in findings.tables.items()
        if name in TABLES
    }
    notes = tuple(note for note in study.input_notes if not _OF_A_QUESTION.match(note.text))
    findings = replace(findings, tables=tables, summary=summary, notes=tuple(map(_marked, findings.notes)))
    return replace(study, findings=findings, input_notes=notes)


def _marked(note: Note) -> Note:
    if "were still improving" in note.text:
        return replace(note, affects="verdicts")
    return replace(note, affects="differences") if "are too narrow" in note.text else note
