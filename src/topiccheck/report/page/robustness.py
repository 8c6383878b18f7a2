"""A saved result's findings in other fits, as a page and as a notebook cell."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from topiccheck.checks.measures import topics_and_themes
from topiccheck.checks.settings.conclusions import RULE
from topiccheck.checks.settings.persistence import PERSISTS
from topiccheck.notes import Note
from topiccheck.report.charts.robustness import Refits, robustness
from topiccheck.report.page.differences import records_by
from topiccheck.report.page.drawings import Drawings
from topiccheck.report.page.shell import packed, render_fragment, render_page
from topiccheck.report.prose.advice import in_plain_words
from topiccheck.report.prose.robustness import findings_shown, robustness_methods

MOST_POINTS = 300_000  # in the charts of one page


def render_robustness(
    answer: str, table: pd.DataFrame, fits: Refits, summary: dict[str, Any], notes: Sequence[Note]
) -> str:
    every, findings, draw = topics_and_themes(fits.saved), findings_shown(fits), Drawings(lambda *_: robustness(fits))
    # Where there is no room for every chart, themes come first, then named topics, then those with a finding.
    with_finding = {row["topic"] for row in findings}
    ranked = sorted(every, key=lambda row: (row["kind"] != "theme", not row["name"], row["topic"] not in with_finding))
    room = MOST_POINTS * len(every) // (len(fits.curves) + len(fits.estimates))
    charts = {row["topic"]: draw("robustness", topic=row["topic"]) for row in ranked[: max(1, room)]}
    return render_page(
        "robustness.html",
        answer=answer,
        summary=summary,
        notes=[replace(note, text=in_plain_words(note.text)) for note in notes],  # the live page shows this one too
        findings=findings,
        fits=table.to_dict("records"),
        measures=every,
        counterparts=records_by(fits.topics),
        charts=charts,
        parcels={"charts": packed(draw.record())},
        rule=RULE,
        persists=PERSISTS,
        methods=robustness_methods(table, fits, summary),
    )


def render_robustness_summary(answer: str, fits: Refits, notes: Sequence[Note]) -> str:
    return render_fragment(
        "robustness_answer.html", answer=answer, findings=findings_shown(fits), notes=notes, charts={}
    )
