"""The --out folder, from before the input is read until the result is in place."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from topiccheck.checks.catalogue import TABLES
from topiccheck.checks.study import Study
from topiccheck.corpus.columns import listing
from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.models.family import Settings
from topiccheck.notes import Note, Progress, announce, logger
from topiccheck.options import RULES, Options
from topiccheck.store import documents
from topiccheck.store.archive import mark_store, save_study, stored_work
from topiccheck.store.checkpoints import Checkpoints, fit_key
from topiccheck.store.disk import explain_disk
from topiccheck.store.documents import LONG_FILE, TEXTS_FILE, THEMES_FILE, WIDE_FILE, write_documents, write_panels
from topiccheck.store.folder import (
    CHECKPOINTS,
    DROPPED_FILES,
    FORMAT_FILE,
    Draft,
    claim,
    finish,
    has_comparison,
    has_result,
    replace_result,
    require_replaceable,
    result_folder,
)
from topiccheck.store.folder import TEXTS_FILE as STORED_TEXTS
from topiccheck.store.log import LOG_FILE, append_log
from topiccheck.store.spreadsheet import UNENCODABLE, write_csv
from topiccheck.store.tables import public_tables, summary_record, with_names
from topiccheck.workflows.asking.examine import presentable, up_to_date
from topiccheck.workflows.asking.inherit import inherit, replacing_question

RESULT_FILES = (
    *(f"{name}.csv" for name, table in TABLES.items() if table.file != "never"),
    WIDE_FILE,
    LONG_FILE,
    TEXTS_FILE,
    THEMES_FILE,
    "compare.csv",
    "compare_topics.csv",
    "compare.json",
    "robustness.csv",
    "robustness_estimates.csv",
    "robustness_curves.csv",
    "summary.json",
    "report.html",
)


@dataclass(frozen=True, kw_only=True)
class Call:
    """The arguments that every workflow takes beside its options."""

    out: str | os.PathLike[str] | None = None
    progress: Progress | None = None


@dataclass(frozen=True)
class Output:
    """Where a workflow keeps its checkpoints and its result. Without a folder, it keeps nothing."""

    folder: Path | None
    _fits: list[Checkpoints] = field(default_factory=list)

    def checkpoints(self, tokens: Tokens | None, settings: Settings) -> Checkpoints | None:
        if self.folder is None or tokens is None:
            return None
        if not (self.folder / FORMAT_FILE).exists():
            with explain_disk(self.folder):
                mark_store(self.folder)
        fit = Checkpoints(self.folder / CHECKPOINTS / fit_key(tokens, settings))
        self._fits.append(fit)
        return fit

    def save(self, study: Study) -> Study:
        """Publish a study together with the judgements that the folder has, and return what was written."""
        log, earlier = stored_work(self.folder)
        with open_workers(study.options) as workers:
            study = inherit(replacing_question(study, earlier), log, earlier, workers)
        return self.publish(up_to_date(study))

    def publish(self, study: Study, page: str | None = None) -> Study:
        """Write a study that has the folder's log. `page` is written as report.html, in place of a new one.

        The log is written first and by itself. If the tables then fail, whoever next opens the study finds the
        judgements, and works the tables out again. The study comes back with any notes on its files.
        """
        if self.folder is not None:
            append_log(self.folder, study.log)
            if study.options.no_texts:
                announce(_other_copies(self.folder))
        written = [study]
        self._replace(lambda draft: written.append(_write_study(study, draft, page)))
        return written[-1]

    def publish_files(self, write: Callable[[Path], None]) -> None:
        """Replace the folder's result with the files that `write` puts in an empty folder."""
        self._replace(lambda draft: write(draft.path))

    def _replace(self, write: Callable[[Draft], None]) -> None:
        if (folder := self.folder) is None:
            return

        def write_marked(draft: Draft) -> None:
            mark_store(draft.path)
            write(draft)

        replace_result(folder, write_marked)
        for fit in self._fits:
            shutil.rmtree(fit.folder, ignore_errors=True)
        with suppress(OSError):
            (folder / CHECKPOINTS).rmdir()
        if (folder / CHECKPOINTS).exists():
            logger.info("%s holds another, unfinished fit. Delete it unless you will resume.", folder / CHECKPOINTS)


@contextmanager
def open_output(out: str | os.PathLike[str] | None, *inputs: Any, comparing: bool = False) -> Iterator[Output]:
    """Lock the folder, and refuse at once if a result could not go there.

    `inputs` are whatever the workflow will read, and its Options. No file among them is ever replaced.
    """
    if out is None:
        yield Output(None)
        return
    folder = result_folder(out)
    _require_inputs_elsewhere(folder, inputs)
    with claim(folder):
        finish(folder)
        if (has_result(folder) or (folder / LOG_FILE).exists()) if comparing else has_comparison(folder):
            there, new = ("a result", "a comparison") if comparing else ("a comparison", "a result")
            raise InputError(f"{folder} holds {there}, which {new} would replace. Choose another --out.")
        with explain_disk(folder):
            require_replaceable(folder, RESULT_FILES)
        yield Output(folder)


def _require_inputs_elsewhere(folder: Path, inputs: Any) -> None:
    taken = [path for path in (folder, *(folder / name for name in RESULT_FILES)) if os.path.exists(path)]
    for source in _sources(inputs):
        if taken and _is_path(source) and any(os.path.samefile(source, path) for path in taken):
            raise InputError(
                f"{source} is an input, and the result would be written over it. "
                "Move or rename it, or choose another --out."
            )


def _sources(inputs: Any) -> Iterator[Any]:
    for given in inputs:
        if isinstance(given, Options):
            yield from _sources(getattr(given, name) for name, rule in RULES.items() if rule.kind is object)
        else:
            yield from given if isinstance(given, list | tuple) else [given]


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and os.path.exists(source)


def _other_copies(folder: Path) -> list[Note]:
    """The live page keeps the dropped files and any further fits in the study's folder. They are not ours to delete."""
    fits = [path.parents[1].name for path in sorted(folder.glob(f"*/{STORED_TEXTS}"))]
    places = [DROPPED_FILES] * (folder / DROPPED_FILES).is_dir() + fits
    text = f"The whole texts are still in these folders within the result's: {listing(places)}. Do not pass those on."
    return [Note.warning("texts-remain", text)] if places else []


def _write_study(study: Study, draft: Draft, page: str | None) -> Study:
    """Write the store, the report and those tables that have changed. Return the study with any notes on its files."""
    from topiccheck.report.page.audit import render_report  # its charts are slow to import, and reading needs none

    folder, notes = draft.path, []
    save_study(study, draft)
    long = len(study.corpus.table) * study.ensemble.reported.n_topics > documents.MAX_WIDE_CELLS
    if long or draft.lacks(WIDE_FILE, study.corpus, study.ensemble.reported, study.fit.holdout_shares):
        notes = write_documents(study, folder)
    notes += write_panels(study, draft)
    announce(notes)
    findings = replace(study.findings, notes=tuple(dict.fromkeys([*study.findings.notes, *notes])))
    stored = {name: with_names(table, findings) for name, table in study.fit.stored.tables.items() if len(table)}
    for stem, table in (public_tables(findings) | stored).items():
        if draft.lacks(f"{stem}.csv", table):
            write_csv(table, folder / f"{stem}.csv")
    (folder / "summary.json").write_text(json.dumps(summary_record(findings), indent=2, allow_nan=False), "ascii")
    study = replace(study, findings=findings) if notes else study
    (folder / "report.html").write_text(page or render_report(presentable(study)), "utf-8", UNENCODABLE)
    return study
