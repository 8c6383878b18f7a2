"""The page of a result, one view or piece of data at a time, and report.html, which has them all packed."""

import functools
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.study import Study
from topiccheck.corpus.columns import find_column
from topiccheck.options import is_split
from topiccheck.report.charts.catalogue import KINDS
from topiccheck.report.page import sparklines
from topiccheck.report.page.differences import build_differences, records_by
from topiccheck.report.page.drawings import Drawings
from topiccheck.report.page.passages import gather_reading
from topiccheck.report.page.repairs import build_repairs
from topiccheck.report.page.search import marked_words, search_index
from topiccheck.report.page.shell import packed, render_fragment, render_page
from topiccheck.report.page.sources import Sources
from topiccheck.report.passed_on import LocalPaths, findings_to_pass_on, kept_rows, used_columns
from topiccheck.report.prose.diagnosis import diagnose
from topiccheck.report.prose.methods import write_methods
from topiccheck.report.prose.overview import build_overview
from topiccheck.report.prose.validation import coding_sentences
from topiccheck.report.variables import drift_variables, groupings, how_counted, time_variable

# If all topics together have more points than this, the page leaves out single runs, or the groups' curves.
MOST_RUN_POINTS, MOST_GROUP_POINTS = 500_000, 500_000
MOST_DISPUTED, MOST_MISREAD = 50, 10  # passages shown on which coders differ, and per way in which a topic errs
_TOPIC_TABLES = ("drift", "eras", "keywords")


def render_report(study: Study) -> str:
    """Return report.html, which people pass on. It holds only the columns and the rows that the study used."""
    paths, tables = LocalPaths.of(study), study.findings.tables
    findings, ids = findings_to_pass_on(study, paths), study.corpus.table["id"][kept_rows(study)]
    quoting = ("part_passages", "disagreements", "topic_disagreements")
    findings = replace(findings, tables=tables | {name: _among(tables[name], ids) for name in quoting})
    page = Page(replace(study, findings=findings, resolved=study.question), used_columns(study))
    parcels: dict[str, Any] = {name: page.view(name) for name in page.views}
    parcels |= {name: page.data(name) for name in ("result", "search", "charts")}
    reading = gather_reading(study, page.sources, page.overview.measures, page.quoted.values())
    parcels |= {f"passages-{number}": block for number, block in enumerate(reading.blocks)}
    parcels |= {"passages": reading.index}
    return page.whole(parcels={name: packed(paths.removed(parcel)) for name, parcel in parcels.items()})


def _among(table: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
    """Return the rows with one of these ids. The few are looked up among the many, since the reverse is slow."""
    return table[table["id"].isin(ids[ids.isin(table["id"])])]


class Page:
    """The page of one result. Each view or piece of data is made when it is first asked for."""

    def __init__(
        self, study: Study, columns: Sequence[str] | None = None, template: Callable[[str], Any] = str
    ) -> None:
        """`columns` may be shown with passages, or all if it is None. `template` finds a template by its name."""
        self._template = template
        self._columns = list(study.corpus.table if columns is None else columns)
        self.study, self.overview = study, build_overview(study.findings)
        drawn = study.findings
        if np.size(drawn.arrays.get("run_curves", ())) > MOST_RUN_POINTS:
            drawn = replace(drawn, arrays={name: one for name, one in drawn.arrays.items() if "run_curves" not in name})
        self._draw = Drawings(lambda name, variable: KINDS[name].build(drawn, variable), self.overview.measures)
        self._measures = {row["link"]: row for row in self.overview.measures}
        self.views = [*self._measures, "model", "differences", "figure"]

    def whole(self, template: str = "report.html", **more: Any) -> str:
        """The overview, with the styles and scripts that show every other view."""
        return render_page(template, **self._context, methods=write_methods(self.study), **more)

    def view(self, name: str) -> str:
        """The HTML of one of `views`."""
        if name == "model":
            return render_fragment(
                self._template("model.html"), diagnosis=diagnose(self.study.findings, self.overview), **self._context
            )
        if name not in self._measures:
            return render_fragment(self._template(f"{name}.html"), **self._context)
        row = self._measures[name]
        own = {table: self._context["rows_of"](table, row["topic"]) for table in _TOPIC_TABLES}
        template = self._template("subject.html" if row["kind"] == "subject" else "topic.html")
        return render_fragment(template, row=row, **own, **self._context)

    def data(self, name: str) -> Any:
        """Return data for the scripts: "result", "search", "charts", or a kind of chart, as in "chart/curves/year"."""
        if name.startswith("chart/"):
            chart, _, variable = name.removeprefix("chart/").partition("/")
            return self._draw.kind(chart, variable or None)
        return {"result": self._result, "search": lambda: search_index(self.study), "charts": self._draw.record}[name]()

    @cached_property
    def sources(self) -> Sources:
        """Where each passage is from, with its date in the periods of the curves."""
        study = self.study.narrowed
        time = study.question.time
        cited_first = sorted(self._columns, key=lambda name: not find_column(study.options.cite, name))
        return Sources(study.corpus, time and time.fine, study.question.groupings, cited_first)

    @cached_property
    def quoted(self) -> dict[str, int]:
        """The row of each passage that a view names by its id."""
        ids = self.study.corpus.table["id"]
        shown = pd.concat(table[["id"]] for table in (self.study.findings.part_passages, self._disputed, self._misread))
        return {ids.iloc[row]: row for row in np.flatnonzero(ids.isin(shown["id"])).tolist()}

    @cached_property
    def _disputed(self) -> pd.DataFrame:
        table = self.study.findings.disagreements
        return table[table["id"].isin(table["id"].unique()[:MOST_DISPUTED])]

    @cached_property
    def _misread(self) -> pd.DataFrame:
        return self.study.findings.topic_disagreements.groupby(["subject", "coded"]).head(MOST_MISREAD)

    @cached_property
    def _context(self) -> dict[str, Any]:
        findings, corpus, measures = self.study.findings, self.study.corpus, self.overview.measures
        time, differences = time_variable(findings), build_differences(findings, measures)
        by_topic = functools.cache(lambda table: records_by(findings.tables[table]))
        return {
            "overview": self.overview,
            "findings": findings,
            "coding_sentences": lambda: coding_sentences(self.study),
            "is_drawn": bool(self.study.coding.draws),
            "rows_of": lambda table, topic: by_topic(table).get(topic, []),
            "row_of": lambda name: self.quoted[name],
            "disputed": self._disputed,
            "misread": records_by(self._misread, "subject"),
            "summary": findings.summary,
            "options": findings.summary["options"],
            "notes": findings.notes,
            "time": time,
            "how_counted": how_counted(findings),
            "columns": [name for name in corpus.table if name not in ("tokens", "dropped", "copy_of")],
            "groupings": groupings(findings),
            "drift_variables": drift_variables(findings),
            "handovers": findings.handovers.to_dict("records"),
            "repairs": build_repairs(findings, self.overview),
            "differences": differences,
            "has_figures": time is not None or differences.by_term or differences.tests,
            "sparklines": sparklines.sparklines(findings, measures),
            "sparkline_size": (sparklines.WIDTH, sparklines.HEIGHT),
            "group_curves": 2 * len(findings.curves) * len(groupings(findings)) <= MOST_GROUP_POINTS,
            "extent": "whole" if corpus.texts is not None else "start" if any(corpus.excerpts or []) else "none",
            "draw": self._draw,
        }

    def _result(self) -> dict[str, Any]:
        """Return the result for the scripts. The browser stores names under `key`, which identifies these topics."""
        measures, time, split = self.overview.measures, self.sources.time, self.study.options.split
        identity = repr([(row["top_words"], f"{row['share']:.5f}") for row in self.overview.topics])
        shown = ("link", "name", "top_words", "members", "label", "verdict", "caption", "tag")
        return {
            "key": hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:16],
            "fit": self.study.fit.name,
            "title": self.study.findings.summary.get("title") or "",
            "part": "" if not is_split(split) else "paragraph" if split == "paragraph" else "part",
            "divided": list(self.study.ensemble.divided),
            "aside": [row["topic"] for row in self.overview.aside],
            "topics": len(self.overview.topics),
            "measures": [
                {name: row[name] for name in shown}
                | {"share": round(row["share"], 6), "marked": words, "title": row["title"].split()}
                for row, words in zip(measures, marked_words(self.study, measures), strict=True)
            ],
            "periods": time.labels if time else [],
            "groupings": [{"name": by.name, "labels": by.labels} for by in self.sources.groupings],
        }
