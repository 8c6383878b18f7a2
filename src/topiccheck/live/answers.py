"""The view in which a question is put together from menus, and answered."""

from dataclasses import asdict
from typing import Any
from urllib.parse import urlencode

from topiccheck.checks.trends.answers import compared_groups
from topiccheck.errors import InputError
from topiccheck.judgements.kept import id_of
from topiccheck.live.pages import template
from topiccheck.live.snapshot import Snapshot
from topiccheck.questions.menus import AFTER, KINDS, Inquiry
from topiccheck.report.finding import Finding
from topiccheck.report.page.drawings import drawing_with_kind
from topiccheck.report.page.shell import render_fragment
from topiccheck.report.prose.answers import Answer
from topiccheck.workflows.asking.kept import to_keep

Settings = dict[str, list[str]]  # what the view's address says


def read_inquiry(settings: Settings) -> Inquiry:
    chosen = {name: "".join(settings.get(name, [])[:1]) for name in ("kind", "column", "group", "reference", "date")}
    return Inquiry(**chosen, allowing=tuple(settings.get("allowing", ())))


def address_of(answer: Answer) -> str:
    """Return the settings under which the view gives this answer."""
    return urlencode({"about": answer.measure["link"], "name": answer.measure["name"]} | asdict(answer.inquiry), True)


def drawing_of(finding: Finding) -> dict[str, Any] | None:
    return drawing_with_kind(finding.figure, finding.measure) if finding.figure else None


def ask_view(now: Snapshot, settings: Settings) -> str:
    columns, overview = now.inquirer.columns, now.page.overview
    if not columns.kinds:
        return render_fragment(template("ask.html"), columns=columns)
    first = next(iter([*overview.confirmed, *overview.themes, *overview.findable]), overview.measures[0])
    measure = next((row for row in overview.measures if [row["link"]] == settings.get("about")), first)
    inquiry = read_inquiry(settings).fitted_to(columns)
    shown: dict[str, Any] = {"inquiry": inquiry, "groups": [], "finding": None, "fault": ""}
    try:
        if inquiry.kind != AFTER or inquiry.date:
            finding = Finding.of(answer := now.inquirer.answer(measure, inquiry))
            shown |= {
                "inquiry": answer.inquiry,
                "groups": compared_groups(answer.findings, inquiry),
                "finding": finding,
                "drawing": drawing_of(finding),
                "is_kept": id_of(now.study.topics, to_keep(now.study, measure, answer.inquiry)),
                "asked": address_of(answer),
            }
    except InputError as error:
        shown["fault"] = str(error)
    menus = {"columns": columns, "kinds": KINDS, "measures": overview.measures, "measure": measure}
    return render_fragment(template("ask.html"), **menus, **shown)
