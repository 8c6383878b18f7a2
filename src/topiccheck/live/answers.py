"""The view in which a question is put together from menus, and answered."""

from typing import Any

from topiccheck.checks.measures import Measure
from topiccheck.checks.trends.answers import compared_groups
from topiccheck.errors import InputError
from topiccheck.live.pages import template
from topiccheck.live.snapshot import Snapshot
from topiccheck.notes import Note
from topiccheck.questions.menus import AFTER, KINDS, Inquiry
from topiccheck.report.charts.answers import answer_figure
from topiccheck.report.page.drawings import drawing_with_kind
from topiccheck.report.page.shell import render_fragment
from topiccheck.report.prose.answers import Answer

Settings = dict[str, list[str]]  # what the view's address says


def read_inquiry(now: Snapshot, settings: Settings) -> tuple[Measure, Inquiry]:
    """Return what the menus show for this address."""
    one = {name: str(values[0]) for name, values in settings.items() if values}
    overview = now.page.overview
    first = next(iter([*overview.confirmed, *overview.themes, *overview.findable]), overview.measures[0])
    measure = next((row for row in overview.measures if row["link"] == one.get("about")), first)
    chosen = {name: one.get(name, "") for name in ("kind", "column", "group", "reference", "date")}
    return measure, Inquiry(**chosen, allowing=tuple(settings.get("allowing", ()))).fitted_to(now.inquirer.columns)


def ask_view(now: Snapshot, settings: Settings) -> str:
    columns, shown, fault = now.inquirer.columns, dict[str, Any](), ""
    if not columns.kinds:
        return render_fragment(template("ask.html"), columns=columns)
    measure, inquiry = read_inquiry(now, settings)
    try:
        if inquiry.kind != AFTER or inquiry.date:
            shown = shown_answer(now.inquirer.answer(measure, inquiry))
    except InputError as error:
        fault = str(error)
    answer = shown.get("answer")
    return render_fragment(
        template("ask.html"),
        columns=columns,
        kinds=KINDS,
        measures=now.page.overview.measures,
        measure=measure,
        inquiry=answer.inquiry if answer else inquiry,
        groups=compared_groups(answer.findings, inquiry) if answer else [],
        shown=shown,
        fault=fault,
    )


def shown_answer(answer: Answer) -> dict[str, Any]:
    """Return what the macro `answer` in answers.html takes."""
    figure = answer_figure(answer)
    drawing = figure and drawing_with_kind(figure, answer.measure)
    return {"answer": answer, "drawing": drawing, "notes": notes_on(answer)}


def notes_on(answer: Answer) -> list[Note]:
    """Return the warnings that bear on it, and what its formula left out."""
    warnings = [note for note in answer.findings.notes if note.affects in ("differences", "intervals")]
    left_out = [note for note in answer.question.design_notes if note.kind == "omitted"]
    return [*warnings, *left_out]
