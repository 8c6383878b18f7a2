"""A result's folder while the page is open on it. The folder is the truth, since a command may change it too."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from topiccheck.checks.study import Study
from topiccheck.errors import InputError
from topiccheck.live.folders import read_json, write_json
from topiccheck.live.snapshot import Snapshot, numbering
from topiccheck.live.steps import judgements, with_judgements
from topiccheck.notes import Progress, logger
from topiccheck.report.page.audit import render_report
from topiccheck.store.archive import load_study
from topiccheck.store.coding import CODING_FILE
from topiccheck.store.folder import STUDY_FILE, current_path
from topiccheck.workflows.output import Output, open_output

HISTORY_FILE = "store/history.json"
MOST_UNDONE = 200
# The page takes far longer to write than the tables, so it follows when the user pauses. An old one would mislead.
AWAITED_REPORT = (
    "<!doctype html><title>topiccheck</title><p>The result has just been changed, and this report is being written "
    "again. If it does not come, run <code>topiccheck report</code> or <code>topiccheck open</code> with this folder."
)


class Saved:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._writing, self._loading, self._reporting = threading.RLock(), threading.RLock(), threading.Lock()
        self._snapshot: Snapshot | None = None
        self._stamp: list[Any] = []
        self._held = False
        self._timer: threading.Timer | None = None
        if self._awaits_report():
            self._report_after(5)

    def now(self) -> Snapshot:
        """What the folder holds. While we write, readers get what it held before."""
        with self._loading:
            if self._snapshot is None or (not self._held and self._read_stamp() != self._stamp):
                stamp = self._read_stamp()
                self._snapshot, self._stamp = Snapshot(load_study(self.folder), self._snapshot), stamp
            return self._snapshot

    def state(self, now: Snapshot | None = None) -> dict[str, Any]:
        """For scripts/report/saving.js."""
        now, last = now or self.now(), self._history()[-1:]
        values = judgements(now.study)
        return {
            "version": now.version,
            "numbering": now.numbering,
            "coded": bool(now.study.coding.codes),
            "names": values["names"],
            "themes": values["themes"],
            "undo": next(({"id": one["id"], "done": one["done"]} for one in last if _can_undo(one, now.study)), None),
        }

    def change(self, step: Callable[[Study], tuple[Study, str]]) -> dict[str, Any]:
        """Save what `step` makes of the stored study, and remember how to take it back."""
        with self._holding() as (output, study):
            new, done = step(study)
            before, after = judgements(study), judgements(new)
            changed = [name for name in after if after[name] != before[name]]
            if changed:
                self._publish(output, new)
                entry: dict[str, Any] = {"id": uuid.uuid4().hex, "done": done, "numbering": numbering(new)}
                entry |= {"before": {name: before[name] for name in changed}, "after": {n: after[n] for n in changed}}
                write_json(self.folder / HISTORY_FILE, [*self._history(), entry][-MOST_UNDONE:])
        warnings = [
            note.text for note in new.findings.notes if note.kind == "warning" and note not in study.findings.notes
        ]
        return self.state() | {"done": done if changed else "", "warnings": warnings}

    def undo(self, which: str, progress: Progress) -> dict[str, Any]:
        with self._holding() as (output, study):
            history = self._history()
            if not history or history[-1]["id"] != which or not _can_undo(history[-1], study):
                raise InputError("The result was changed since then, so nothing was undone. Reload the page.")
            self._publish(output, with_judgements(study, history[-1]["before"], progress))
            write_json(self.folder / HISTORY_FILE, history[:-1])
        return self.state() | {"done": f"Undone: {history[-1]['done']}", "warnings": []}

    @contextmanager
    def drawing(self) -> Iterator[Study]:
        """For a draw of passages, which holds the folder by itself."""
        with self._writing:
            yield self.now().study

    def write_report(self) -> None:
        """If it is awaited. Nothing is held while the page is made, and it is dropped if a step came meanwhile."""
        with self._reporting:
            with self._writing:
                if not self._awaits_report():
                    return
                study = self.now().study
            page = render_report(study)
            with self._holding() as (output, stored):
                if stored.findings is study.findings:
                    output.publish(stored, page)
                    self._stamp = self._read_stamp()
                else:
                    self._report_after(2)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        try:
            self.write_report()
        except InputError as error:
            logger.warning("%s was not written again: %s", self.folder / "report.html", error)

    @contextmanager
    def _holding(self) -> Iterator[tuple[Output, Study]]:
        with self._writing, open_output(self.folder) as output:
            with self._loading:
                study, self._held = self.now().study, True
            try:
                yield output, study
            finally:
                self._held = False

    def _publish(self, output: Output, study: Study) -> None:
        start = time.perf_counter()
        self._snapshot = Snapshot(output.publish(study, AWAITED_REPORT), self._snapshot)
        self._stamp = self._read_stamp()
        self._report_after(min(3 + 20 * (time.perf_counter() - start), 30))

    def _report_after(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(seconds, self.close)
        self._timer.daemon = True
        self._timer.start()

    def _awaits_report(self) -> bool:
        path = self.folder / "report.html"
        return path.is_file() and path.stat().st_size == len(AWAITED_REPORT)

    def _read_stamp(self) -> list[Any]:
        """It changes whenever anyone saves."""
        paths = [path for path in (current_path(self.folder, STUDY_FILE), self.folder / CODING_FILE) if path.exists()]
        return [(status.st_ino, status.st_mtime_ns, status.st_size) for status in map(Path.stat, paths)]

    def _history(self) -> list[dict[str, Any]]:
        return read_json(self.folder / HISTORY_FILE, [])


def _can_undo(entry: dict[str, Any], study: Study) -> bool:
    """Only if that would lose nothing that a command has saved since."""
    now = judgements(study)
    return entry["numbering"] == numbering(study) and all(now[name] == own for name, own in entry["after"].items())
