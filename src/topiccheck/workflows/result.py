"""The result that users hold."""

import copy
import os
import re
from collections.abc import Callable
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd

from topiccheck.checks.catalogue import TABLES
from topiccheck.checks.declare import Table
from topiccheck.checks.find_passages import read_passages
from topiccheck.checks.study import Study
from topiccheck.errors import InputError
from topiccheck.notes import Progress
from topiccheck.options import JUDGING, is_split
from topiccheck.store.archive import load_study
from topiccheck.store.disk import require_ours
from topiccheck.store.folder import result_folder
from topiccheck.store.panel import Panel
from topiccheck.store.spreadsheet import rewrite_csv
from topiccheck.store.tables import documents_frame, public_table, share_columns, with_names
from topiccheck.workflows.asking.ask import ask
from topiccheck.workflows.asking.examine import presentable, up_to_date
from topiccheck.workflows.asking.judge import undo
from topiccheck.workflows.asking.occurrences import AllTexts, Tally
from topiccheck.workflows.output import open_output
from topiccheck.workflows.reader.sending import Receipts


class Result:
    """What audit, check and load return. Its tables are pandas frames with the columns of the files."""

    def __init__(self, study: Study, folder: Path | None = None) -> None:
        self._study, self._folder = study, folder

    def __getattr__(self, name: str) -> pd.DataFrame:
        """Return a table that only an earlier release made. Today's tables are properties, added below the class."""
        if name.startswith("_") or name not in self._study.fit.stored.tables:
            raise AttributeError(f"'Result' object has no attribute {name!r}")
        return with_names(self._study.fit.stored.tables[name], self._study.findings)

    @cached_property
    def _presentable(self) -> Study:
        return presentable(self._study)

    @cached_property
    def documents(self) -> pd.DataFrame:
        """A row per input document or part, with its topic shares."""
        return documents_frame(
            self._study.corpus, self._study.ensemble.reported.doc_topic, self._study.fit.holdout_shares
        )

    @cached_property
    def text_shares(self) -> pd.DataFrame:
        """A row per whole text, however it was split, with its shares of the topics and themes."""
        panel = Panel.of_study(self._study)
        return (panel.by_text(self._study.corpus.source) if is_split(self._study.options.split) else panel).frame()

    @cached_property
    def theme_documents(self) -> pd.DataFrame:
        """A row per input document or part, with its shares of the themes."""
        return Panel.of_study(self._study).theme_frame()

    @cached_property
    def word_probabilities(self) -> pd.DataFrame:
        """A row per topic and a column per word of the vocabulary."""
        topic_word = self._study.ensemble.reported.topic_word
        if topic_word is None:
            raise InputError("This model came without its topics' words. Check it again with topic_words=.")
        return pd.DataFrame(topic_word.dense(), columns=self._study.corpus.vocabulary).rename_axis("topic")

    @property
    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""
        findings = self._study.findings
        return copy.deepcopy(findings.summary) | {"notes": [note.record() for note in findings.notes]}

    def run_shares(self, run: int) -> pd.DataFrame:
        """One run's shares of each document, under the reported topics' numbers. NaN where it lacks a topic."""
        corpus, ensemble = self._study.corpus, self._study.ensemble
        if not isinstance(run, Integral) or not 0 <= int(run) < len(ensemble.runs):
            raise InputError(f"run must be a number from 0 to {len(ensemble.runs) - 1}, but is {run!r}.")
        shares = ensemble.gather(run, ensemble.runs[run].doc_topic.dense().T).T
        ids = pd.Index(corpus.table["id"].iloc[corpus.rows])
        return pd.DataFrame(shares, ids, share_columns(ensemble.reported.doc_topic))

    def read(
        self, topic: int | str, *, period: Any = None, group: Any = None, count: int = 10, ordinary: bool = False
    ) -> pd.DataFrame:
        """The most typical passages of a topic or theme, or ordinary ones, in a period and a group like "party=lab"."""
        return read_passages(self._study.narrowed, topic, period, group, count, ordinary)

    def occurrences(self, phrase: str) -> pd.DataFrame:
        """How often a word or phrase is used in each period: its `count`, and its `rate` per million words.

        The rows whose `by` and `group` are empty are of all the text. Texts without a date have an empty `period`.
        """
        return self._tally.occurrences(phrase)

    @cached_property
    def _tally(self) -> Tally:
        return Tally(self._study, AllTexts())

    def chart(
        self, name: str, *, topic: Any = None, variable: str | None = None, plain: bool = False, panels: bool = False
    ) -> Any:
        """One of the report's charts, as an Altair chart: it shows in a notebook, and .save() writes SVG or PNG.

        topic: a number, a topic's or a theme's name, or a list of them. plain: without the title and key, for a paper.
        """
        from topiccheck.report.charts.catalogue import chart

        return chart(self._presentable.findings, name, topic, variable, plain=plain, panels=panels)

    def ask(self, *, progress: Progress | None = None, **options: Any) -> "Result":
        """Ask the same runs a new question, with the options of `topiccheck report`. None clears an option."""
        kept = Receipts(self._folder)
        try:
            return Result(ask(self._study, options, progress, kept), self._folder)
        finally:  # a reader's answers were paid for, so they outlast an error or an interruption
            self._study = self._study.with_entries(*kept.entries) if kept.entries else self._study

    def undo(self, *, progress: Progress | None = None) -> "Result":
        """Take back the last judgement or change of the question, wherever it was made."""
        return Result(ask(undo(self._study), {}, progress), self._folder)

    def sample(
        self,
        count: int = 400,
        *,
        out: str | os.PathLike[str] | None = None,
        topic: Any = None,
        seed: int | None = None,
    ) -> pd.DataFrame:
        """Draw passages to code, and record the draw. `out` is a CSV file, beside which a page to code in is written.

        topic: aim at a topic or theme, by number or name, or at a list of them.
        """
        from topiccheck.workflows.asking.sample import sample

        sheet, self._study = sample(self._study, self._folder, out, count, topic, seed)
        return sheet

    def apply(self, data: Any, *, out: str | os.PathLike[str] | None = None, **options: Any) -> pd.DataFrame:
        """The topic shares of new documents, read as the audited ones were. `out` is a CSV file to write them to.

        whole_texts=True gives a row per text, as in text_shares, where the texts are split.
        """
        from topiccheck.workflows.sharing.apply import apply

        return apply(self._study, data, out=out, **options)

    def export(self, format: str, out: str | os.PathLike[str]) -> None:
        """Hand the model to "mallet" or "pyldavis", or write a "replication" folder whose script remakes the tables."""
        from topiccheck.workflows.sharing.export import export

        export(self._study, format, out)

    def save(self, out: str | os.PathLike[str]) -> None:
        """Write the tables, the report and the store into a folder. Judgements that are already there stay."""
        with open_output(out) as output:
            output.save(self._study)
        self._folder = output.folder

    def __repr__(self) -> str:
        counts = self._study.findings.topics["verdict"].value_counts()
        verdicts = ", ".join(f"{counts.get(verdict, 0)} {verdict}" for verdict in ("sound", "caution", "unreliable"))
        return f"<topiccheck.Result: {counts.sum()} topics ({verdicts})>"

    def _repr_html_(self) -> str:
        from topiccheck.report.page.notebook import render_summary

        return render_summary(self._presentable.findings)


def _table(table: Table) -> property:
    return property(lambda result: public_table(result._study.findings, table.name), doc=table.doc)


for _declared in filter(lambda table: table.doc, TABLES.values()):
    setattr(Result, _declared.name, _table(_declared))


def load(folder: str | os.PathLike[str]) -> Result:
    """Open a result from the folder that it was saved in."""
    return Result(up_to_date(load_study(folder)), result_folder(folder))


def write_passages(table: pd.DataFrame, out: Path) -> None:
    require_ours(out, re.compile(rb"\xef\xbb\xbfid,period,"))
    rewrite_csv(table, out)


def rewrite(folder: Path, out: Path, change: Callable[[Result], Result], **options: Any) -> Result:
    """Load, change and save, with the folder held throughout. `options` may name files, which are never replaced."""
    with open_output(out, *(options.get(name) for name in (*JUDGING, "meta"))) as output:
        study = change(Result(load_study(folder, needs_texts=not options.get("no_texts")), output.folder))._study
        return Result(
            output.publish(up_to_date(study)) if result_folder(folder) == output.folder else output.save(study)
        )
