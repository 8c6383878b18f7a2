"""A result's folder while the page is open on it. The folder is the truth, since a command may change it too."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from topiccheck.checks.study import Study
from topiccheck.errors import InputError
from topiccheck.judgements.kept import kept_findings
from topiccheck.judgements.log import Entry
from topiccheck.live.files import scratch_in
from topiccheck.live.messages import said
from topiccheck.live.snapshot import Snapshot
from topiccheck.notes import Progress, logger
from topiccheck.report.page.audit import render_report
from topiccheck.store.archive import load_study
from topiccheck.store.folder import STUDY_FILE, read_current
from topiccheck.store.log import append_log, read_log, share_codes
from topiccheck.workflows.asking.ask import ask
from topiccheck.workflows.asking.examine import presentable, up_to_date
from topiccheck.workflows.asking.judge import redo, undo
from topiccheck.workflows.output import Output, open_output
from topiccheck.workflows.result import Result

# report.html takes far longer to write than the tables, so it is written only when the user pauses. Until then the old
# report stays in place with this banner appended, which a browser shows at the top.
OUT_OF_DATE = (
    '<p role="alert" style="position: fixed; inset: 0 0 auto; z-index: 99; margin: 0; padding: .6em 1em; color: black; '
    'background: gold">This report lacks the latest changes to its study. To bring it up to date, run '
    "<code>topiccheck report</code> or <code>topiccheck open</code> with its folder.</p>"
)
CODERS_PAUSE = 60  # seconds after a coder's last key, when the files are brought up to date


class Saved:
    def __init__(self, folder: Path, other_fits: Callable[[], list[Path]] = list) -> None:
        self.folder, self._other_fits = folder, other_fits
        self._writing, self._loading, self._reporting = threading.RLock(), threading.RLock(), threading.Lock()
        self._stamp: Any = None
        self._held = False
        self._timer: threading.Timer | None = None
        self._snapshot: Snapshot | None = None
        if self.stored().log.ids != self._written or self._report_is_old():
            self._write_after(5)

    def stored(self) -> Study:
        """Return the study with all of the folder's log. This is quick, since its findings may lag behind that log."""
        with self._loading:
            if not self._held and (stamp := self._read_stamp()) != self._stamp:
                self._adopt(load_study(self.folder), stamp)
            share_codes(self.folder, self._other_fits(), self._study.log)
            if not (log := read_log(self.folder, self._study.log)).ids <= self._study.log.ids:
                self._study: Study = self._study.with_entries(*log.entries)
            return self._study

    def now(self) -> Snapshot:
        """Return what the folder holds, with its figures. While we write, readers get what it held before."""
        with self._loading:
            study = self._study if self._held else self.stored()
            if self._snapshot is None or (not self._held and self._snapshot.study is not study):
                self._study = presentable(up_to_date(self._study))
                self._snapshot = Snapshot(self._study, self._snapshot)
            return self._snapshot

    def state(self, now: Snapshot | None = None) -> dict[str, Any]:
        """Return what scripts/report/saving.js needs to know of the study, such as its names and what Undo would do."""
        now = now or self.now()
        return {
            "version": now.version,
            "numbering": now.numbering,
            "coded": bool(now.study.coding.codes),
            "kept": len(kept_findings(now.study.topics)),
            "names": now.study.topics.names,
            "themes": now.study.topics.theme_of,
        } | _offers(now.study)

    def state_once_saved(self) -> dict[str, Any]:
        """Return the state after any step that is under way, such as one that was sent just before a reload."""
        with self._writing:
            return self.state()

    def change(self, step: Callable[[Study], Study]) -> dict[str, Any]:
        """Save what `step` makes of the stored study, and say what was done."""
        with self._holding() as (output, study):
            new, start = step(study), time.perf_counter()
            if new.log.ids != self._written or new.corpus is not study.corpus:  # further columns make no entry
                report = self.folder / "report.html"
                page = report.read_text("utf-8").removesuffix(OUT_OF_DATE) + OUT_OF_DATE if report.exists() else None
                self._publish(output, new, page)
                self._write_after(min(3 + 20 * (time.perf_counter() - start), 30))
        fresh = [note for note in new.findings.notes if note.kind == "warning" and note not in study.findings.notes]
        done = next((entry.what for entry in new.log.entries if entry.id not in study.log.ids), "")
        return self.state() | {"done": done, "warnings": [said(note.text, self.folder) for note in fresh]}

    def undo(self, which: str, progress: Progress, again: bool = False) -> dict[str, Any]:
        """Undo the entry `which`, if it is still the last. With `again`, `which` is an Undo, and its step is redone."""
        offer, word = ("redo", "redone") if again else ("undo", "undone")

        def step(study: Study) -> Study:
            if (_offers(study)[offer] or {}).get("id") != which:
                raise InputError(f"The result was changed since then, so nothing was {word}. Reload the page.")
            return ask((redo if again else undo)(study), {}, progress)

        done = (_offers(self.stored())[offer] or {}).get("done")
        return self.change(step) | {"done": f"{word.capitalize()}: {done}"}

    def add(self, entries: Callable[[Study], list[Entry]]) -> Study:
        """Add a coder's work to the log at once. The figures follow when they are next needed."""
        with self._loading:
            if new := entries(study := self.stored()):
                append_log(self.folder, study.log.extended(new))
                self._write_after(CODERS_PAUSE)
            return self.stored()

    def _write_tables(self) -> None:
        """Bring the tables up to date with the log."""
        if self.stored().log.ids != self._written:
            self.change(lambda study: study)

    def write_files(self) -> None:
        """Bring the tables and report.html up to date. Nothing is held while the page is being made."""
        while True:  # until no step comes while the page is being made
            with self._reporting:
                with self._writing:
                    if self.stored().log.ids == self._written and not self._report_is_old():
                        return
                    study = self.now().study
                page = render_report(study)
                with self._holding() as (output, stored):
                    if stored is study:
                        return self._publish(output, study, page)

    @contextmanager
    def written(self) -> Iterator[Path]:
        """Give a folder whose tables are those that the page shows, and let no step change them meanwhile.

        The tables that an earlier release stored stay in place until the user asks something, so today's are made
        beside them.
        """
        with self._writing:
            self._write_tables()
            if not self._is_as_stored_earlier:
                yield self.folder
                return
            with scratch_in(self.folder) as scratch:
                Result(self.now().study, self.folder).save(scratch)
                yield scratch

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        try:
            self.write_files()
        except InputError as error:
            logger.warning("The files in %s were not written again: %s", self.folder, error)

    @contextmanager
    def _holding(self) -> Iterator[tuple[Output, Study]]:
        with self._writing, open_output(self.folder) as output:
            with self._loading:
                study, self._held = self.now().study, True
            try:
                yield output, study
            finally:
                self._held = False

    def _publish(self, output: Output, study: Study, page: str | None) -> None:
        written = output.publish(study, page)
        with self._loading:
            self._adopt(written, self._read_stamp())
            self._snapshot = Snapshot(written, self._snapshot)

    def _adopt(self, study: Study, stamp: Any) -> None:
        """Take this as the study whose tables are in the folder."""
        self._study, self._written, self._stamp = study, study.seen, stamp
        self._is_as_stored_earlier = not study.answers

    def _write_after(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(seconds, self.close)
        self._timer.daemon = True
        self._timer.start()

    def _report_is_old(self) -> bool:
        path = self.folder / "report.html"
        return path.is_file() and path.read_bytes().endswith(OUT_OF_DATE.encode())

    def _read_stamp(self) -> Any:
        """Return a value that changes whenever anyone saves the tables."""
        with suppress(OSError):  # the file is gone, which loading will explain
            status = read_current(self.folder, STUDY_FILE, Path.stat)
            return status.st_ino, status.st_mtime_ns, status.st_size
        return time.time_ns()


def _offers(study: Study) -> dict[str, Any]:
    """Return the entries that Undo and Redo would take back, each with the step that it is about."""
    last, undone = study.log.last_step(study.fit.name), study.log.last_undo(study.fit.name)
    return {
        "undo": last and {"id": last.id, "done": last.what},
        "redo": undone and {"id": undone[0].id, "done": undone[1].what},
    }
