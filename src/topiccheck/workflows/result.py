"""The result that users hold."""

import copy
import os
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from topiccheck.checks.study import Study
from topiccheck.corpus.variables import read_variables
from topiccheck.ensemble.consensus import compare_runs
from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.notes import Progress, announce
from topiccheck.options import CHECKS, QUESTIONS, in_groups
from topiccheck.store.archive import load_study
from topiccheck.store.tables import documents_frame, public_tables
from topiccheck.workflows.examine import examine, with_summary
from topiccheck.workflows.output import open_output

ASKABLE = [*in_groups(QUESTIONS, CHECKS), "date_format", "jobs", "scheduler", "executor"]


def _table(name: str, doc: str) -> Any:
    def read(result: "Result") -> pd.DataFrame:
        return public_tables(result._study.findings).get(name, getattr(result._study.findings, name)).copy()

    return property(read, doc=doc)


class Result:
    """What audit, check and load return. Its tables are pandas frames with the columns of the files."""

    def __init__(self, study: Study) -> None:
        self._study = study

    topics = _table("topics", "A row per topic, with its words, stability, verdict and reason.")
    topic_words = _table("topic_words", "Each topic's 100 most probable words. word_probabilities has them all.")
    drift = _table("drift", "Both drift checks, for each variable and topic.")
    drift_words = _table("drift_words", "Each topic's mismatching words, worst first.")
    trends = _table("trends", "Each topic's share of each period or group, with its 95% band.")
    group_trends = _table("group_trends", "The trends within each group, given both time and by.")
    movement = _table("movement", "Whether each topic's share moves at all, and whether the runs agree on its shape.")
    handovers = _table("handovers", "Pairs of topics that are one subject in earlier and later words.")
    corpus_change = _table("corpus_change", "How closely words, and topics, are tied to time in the whole corpus.")

    @cached_property
    def documents(self) -> pd.DataFrame:
        """A row per input document or part, with its topic shares."""
        return documents_frame(self._study.corpus, self._study.ensemble.model.doc_topic, self._study.holdout_shares)

    @cached_property
    def word_probabilities(self) -> pd.DataFrame:
        """A row per topic and a column per word of the vocabulary."""
        topic_word = self._study.ensemble.model.topic_word
        if topic_word is None:
            raise InputError("This model came without its topics' words. Check it again with topic_words=.")
        return pd.DataFrame(topic_word.dense(), columns=self._study.corpus.vocabulary).rename_axis("topic")

    @property
    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""
        findings = self._study.findings
        return copy.deepcopy(findings.summary) | {"notes": [asdict(note) for note in findings.notes]}

    def chart(self, name: str, *, topic: int | str | None = None, variable: str | None = None) -> Any:
        """One of the report's charts, as an Altair chart: it shows in a notebook, and .save() writes SVG or PNG."""
        from topiccheck.report.charts import chart

        return chart(self._study.findings, name, topic=topic, variable=variable)

    def ask(self, *, progress: Progress | None = None, **options: Any) -> "Result":
        """Check the same runs with another time, period, by, unit, label, names or threshold. Nothing is refitted."""
        study = self._study
        if "time" in options:
            options = {"period": None} | options
        asked = study.options.updated(options, ASKABLE)
        variables, questions = read_variables(study.corpus, asked)
        announce(questions)
        replaced = {*read_variables(study.corpus, study.options)[1]}
        kept = [note for note in study.input_notes if note not in replaced]
        with open_workers(asked) as workers:
            pairs = compare_runs(study.ensemble.runs, study.ensemble.anchored)
            seconds = {
                stage: spent for stage, spent in study.findings.summary["seconds"].items() if stage in ("read", "fit")
            }
            new = examine(
                study.corpus, variables, study.ensemble, pairs, asked, workers, progress, kept + questions, seconds
            )
        carried = {
            key: study.findings.summary[key] for key in ("title", "source", "reported") if key in study.findings.summary
        }
        return Result(with_summary(new, **carried))

    def apply(self, data: Any, *, out: str | os.PathLike[str] | None = None, **options: Any) -> pd.DataFrame:
        """The topic shares of new documents, read as the audited ones were. `out` is a CSV file to write them to."""
        from topiccheck.workflows.apply import apply

        return apply(self._study, data, out=out, **options)

    def export(self, format: str, out: str | os.PathLike[str]) -> None:
        """Hand the reported model to another tool: "mallet" or "pyldavis"."""
        from topiccheck.workflows.export import export

        export(self._study, format, out)

    def save(self, out: str | os.PathLike[str]) -> None:
        """Write the tables, the report and the store into a folder."""
        with open_output(out) as output:
            output.publish(self._study)

    def __repr__(self) -> str:
        counts = self._study.findings.topics["verdict"].value_counts()
        verdicts = ", ".join(f"{counts.get(verdict, 0)} {verdict}" for verdict in ("sound", "caution", "unreliable"))
        return f"<topiccheck.Result: {counts.sum()} topics ({verdicts})>"

    def _repr_html_(self) -> str:
        from topiccheck.report.notebook import render_summary

        return render_summary(self._study.findings)


def load(folder: str | os.PathLike[str]) -> Result:
    """Open a result from the folder that it was saved in."""
    return Result(load_study(folder))


def rewrite(folder: Path, out: Path, progress: Progress | None, options: dict[str, Any]) -> Result:
    """load, ask and save, with the folder held throughout so that no other command's result is lost."""
    with open_output(out, options.get("names")) as output:
        result = load(folder)
        if options:
            result = result.ask(progress=progress, **options)
        output.publish(result._study)
    return result
