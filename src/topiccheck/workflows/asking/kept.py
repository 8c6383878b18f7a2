"""The kept findings as they stand today. Each question is asked again, so it follows every later change."""

from dataclasses import asdict, replace

import numpy as np

from topiccheck.checks.measures import Measure, measures
from topiccheck.checks.study import Study
from topiccheck.errors import InputError
from topiccheck.judgements.codebook import Codebook
from topiccheck.judgements.kept import PHRASE, Kept, kept_findings, latest_test
from topiccheck.questions.menus import Inquiry
from topiccheck.report.finding import Finding
from topiccheck.report.prose.answers import Answer
from topiccheck.report.prose.robustness import beside_finding
from topiccheck.workflows.asking.inquire import Inquirer
from topiccheck.workflows.asking.occurrences import Tally


def to_keep(study: Study, measure: Measure, inquiry: Inquiry) -> Kept:
    question, name = asdict(inquiry) | {"allowing": list(inquiry.allowing)}, _name(measure)  # as JSON will give it back
    subject = Codebook(study.log).named(name) if measure["kind"] == "subject" else ""
    kept = Kept(measure["kind"], name, question, subject=subject or "", words=", ".join(measure["title"].split()))
    return kept.with_topics(study.topics, measure["members"])


def _name(measure: Measure) -> str:
    return measure["subject" if measure["kind"] == "subject" else "name"]


def answer_to(study: Study, inquirer: Inquirer, kept: Kept) -> Answer:
    """Answer a kept finding's question. If its measure or its columns are gone, an InputError says so."""
    today = kept.today(study.topics)
    for measure in measures(study.findings):
        if measure["kind"] == kept.kind and today == (measure["topic"] if kept.kind == "topic" else _name(measure)):
            return inquirer.answer(measure, Inquiry(**kept.question))
    raise InputError(f"No single {kept.kind} of this study matches it now.")


def findings_today(study: Study, inquirer: Inquirer, tally: Tally) -> dict[str, Finding]:
    """Return the kept findings with today's figures, by their ids."""
    findings, test = {}, latest_test(study.topics)
    for one, kept in kept_findings(study.topics).items():
        try:
            if kept.kind == PHRASE:
                findings[one] = tally.finding(kept.name, kept.question["by"], *tally.uses(kept.name))
                continue
            finding = Finding.of(answer := answer_to(study, inquirer, kept))
        except InputError as error:
            was = f"the {kept.kind} “{kept.name or kept.words}”"
            findings[one] = Finding(f"The finding about {was} has no figure any more.", [str(error)])
            continue
        remarks = [*_divided_since(study, kept, answer.measure), *finding.remarks]
        findings[one] = replace(finding, remarks=remarks, **beside_finding(answer, test, one))
    return findings


def _divided_since(study: Study, kept: Kept, measure: Measure) -> list[str]:
    if kept.kind != "topic" or not kept.lineages:
        return []
    return {
        1: ["The topic has been divided since this was kept, and this is its larger part."],
        -1: ["This was kept for a part of the topic, and the parts have been joined again since."],
    }.get(np.sign(len(study.topics.lineages[measure["topic"]]) - len(kept.lineages[0])), [])
