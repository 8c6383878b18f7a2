"""report.html: the overview as HTML, and every other view and the passages packed until they are opened."""

import functools
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.checks.study import Study
from topiccheck.corpus.types import Variable
from topiccheck.errors import InputError
from topiccheck.questions.variables import read_variables
from topiccheck.report.charts.catalogue import KINDS
from topiccheck.report.charts.curves import curve_table
from topiccheck.report.page import sparklines
from topiccheck.report.page.differences import build_differences
from topiccheck.report.page.drawings import Drawings
from topiccheck.report.page.passages import gather_reading
from topiccheck.report.page.search import search_index
from topiccheck.report.page.shell import packed, render_fragment, render_page
from topiccheck.report.prose.answer import build_answer
from topiccheck.report.prose.methods import methods_paragraph
from topiccheck.report.prose.references import references
from topiccheck.report.subjects import Subject, drift_variables, groupings, members, time_variable, with_themes

# Points over all topics. Beyond them, the page leaves these charts to Python.
MOST_RUN_POINTS, MOST_GROUP_POINTS = 500_000, 500_000
_TOPIC_TABLES = ("drift", "movement", "eras", "keywords")


def render_report(study: Study) -> str:
    variables = _variables(study)
    findings = _with_span(study.findings, variables)
    answer, time = build_answer(findings), time_variable(findings)
    subjects = answer.subjects
    reading = gather_reading(study, variables, subjects)
    draw = Drawings(lambda name, variable: KINDS[name].build(findings, variable))
    run_trends = findings.arrays.get(f"run_trends/{time}")
    suggested = findings.suggested_themes.to_dict("records")
    by_topic = functools.cache(lambda table: _records_by_topic(with_themes(findings, table)))
    context = {
        "answer": answer,
        "findings": findings,
        "rows_of": lambda table, topic: by_topic(table).get(topic, []),
        "summary": findings.summary,
        "options": findings.summary["options"],
        "notes": findings.notes,
        "time": time,
        "groupings": groupings(findings),
        "drift_variables": drift_variables(findings),
        "handovers": findings.handovers.to_dict("records"),
        "suggested": [
            row | {"members": members(row["topics"]), "repairs": bool(row.get("not_sound"))} for row in suggested
        ],
        "differences": build_differences(findings, subjects),
        "sparklines": sparklines.sparklines(findings, len(subjects)),
        "sparkline_size": (sparklines.WIDTH, sparklines.HEIGHT),
        "single_runs": run_trends is not None and run_trends.size <= MOST_RUN_POINTS,
        "group_curves": 2 * len(curve_table(findings)) * len(groupings(findings)) <= MOST_GROUP_POINTS,
        "budget": reading.budget,
        "extent": reading.extent,
        "draw": draw,
    }
    tables = {name: _records_by_topic(findings.tables[name]) for name in _TOPIC_TABLES}
    parcels = {}
    for row, mentions in zip(subjects, reading.mentions, strict=True):
        own = {name: records.get(row["topic"], []) for name, records in tables.items()}
        parcels[row["link"]] = packed(render_fragment("topic.html", row=row, mentions=mentions, **own, **context))
    for view in ("model", "differences", "figure"):
        parcels[view] = packed(render_fragment(f"{view}.html", **context))
    parcels |= {f"passages-{number}": packed(block) for number, block in enumerate(reading.blocks)}
    parcels["search"] = packed(search_index(study))
    parcels["charts"] = packed(draw.record())
    parcels["result"] = packed(_result(subjects, len(findings.topics)) | {"passages": reading.index})
    methods = methods_paragraph(replace(study, findings=findings))
    return render_page("report.html", **context, parcels=parcels, methods=methods, references=references(methods))


def _variables(study: Study) -> list[Variable]:
    """An older result may rest on dates that are now refused as doubtful. Its passages then go without them."""
    try:
        return read_variables(study.corpus, study.options)[0]
    except InputError:
        return []


def _with_span(findings: Findings, variables: Sequence[Variable]) -> Findings:
    """An older result did not record its first and last date."""
    time = next((variable for variable in variables if variable.is_time), None)
    if time is None or findings.summary.get("span") or time.outlying is None or time.moment_labels is None:
        return findings
    moments = time.moment[(time.codes >= 0) & ~time.outlying[time.codes]]
    span = [time.moment_labels[moments.min()], time.moment_labels[moments.max()]]
    return replace(findings, summary=findings.summary | {"span": span})


def _records_by_topic(table: pd.DataFrame) -> dict[int, list[dict[str, Any]]]:
    records: dict[int, list[dict[str, Any]]] = {}
    for record in table.to_dict("records"):
        records.setdefault(record["topic"], []).append(record)
    return records


def _result(subjects: Sequence[Subject], n_topics: int) -> dict[str, Any]:
    """The browser keeps a reader's names under `key`, which is the same whenever these topics are reported again."""
    identity = repr([(row["top_words"], f"{row['share']:.5f}") for row in subjects[:n_topics]])
    shown = ("link", "name", "top_words", "members", "label", "verdict")
    return {
        "key": hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:16],
        "topics": n_topics,
        "subjects": [{name: row[name] for name in shown} for row in subjects],
    }
