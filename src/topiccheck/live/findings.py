"""The view of the findings that the user has kept, and the steps that keep and remove one."""

from typing import Any
from urllib.parse import parse_qs

from topiccheck.checks.measures import measures
from topiccheck.checks.study import Study
from topiccheck.errors import InputError
from topiccheck.judgements.kept import PHRASE, Kept, dropping, keeping, latest_test
from topiccheck.live.answers import address_of, drawing_of, read_inquiry
from topiccheck.live.pages import template
from topiccheck.live.snapshot import Snapshot
from topiccheck.report.document import write_document
from topiccheck.report.page.shell import render_fragment
from topiccheck.report.prose.robustness import is_current
from topiccheck.workflows.asking.judge import Step
from topiccheck.workflows.asking.kept import findings_today, to_keep


def findings_view(now: Snapshot, _: Any) -> str:
    findings, test = findings_today(now.study, now.inquirer, now.tally), latest_test(now.study.topics)
    tables = now.study.findings
    has_figures = (
        len(tables.curves) or len(tables.effects) or any(one.answer and one.figure for one in findings.values())
    )
    return render_fragment(
        template("findings.html"),
        findings=findings,
        drawing_of=drawing_of,
        address_of=address_of,
        test=test,
        is_current=is_current(now.study),
        can_test=now.study.corpus.tokens is not None and has_figures,
    )


def findings_document(now: Snapshot, name: str) -> bytes:
    if not (findings := findings_today(now.study, now.inquirer, now.tally)):
        raise InputError("No finding is kept yet. Ask a question, and keep its answer.")
    return write_document(now.study, list(findings.values()), name)


def take_finding(step: Step, action: str, value: str) -> None:
    """Keep the finding whose question `value` gives as a query string, or remove the one whose id it is."""
    if action == "keep":
        step.add("Kept a finding", keeping(step.before.topics, _asked(step.before, parse_qs(value))))
    elif value:
        step.add("Removed a finding", dropping(step.before.topics, value))


def _asked(study: Study, settings: dict[str, list[str]]) -> Kept:
    phrase, by, link, name = ("".join(settings.get(key, [])) for key in ("q", "by", "about", "name"))
    if phrase:
        return Kept(PHRASE, phrase, {"by": by})
    for measure in measures(study.findings):  # a theme's or a subject's address may have passed to another one
        if measure["link"] == link and (measure["kind"] == "topic" or measure["name"] == name):
            return to_keep(study, measure, read_inquiry(settings))
    raise InputError("The study was changed in another tab or by a command, so nothing was kept. Reload the page.")
