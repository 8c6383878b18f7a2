"""Work that takes longer than a request should. The page asks how far it is, and may stop it."""

import logging
import threading
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import has_request_context

from topiccheck.errors import InputError
from topiccheck.live.messages import said
from topiccheck.notes import Progress

PATIENCE = 0.3  # seconds that a request waits for a job, before it answers with the progress
MOST_KEPT = 200


class _Stopped(Exception):
    pass


class Job(threading.Thread):
    def __init__(self, work: Callable[[Progress], Any]) -> None:
        super().__init__(name=uuid.uuid4().hex, daemon=True)
        self._work, self._stopping = work, False
        self._record: dict[str, Any] = {"job": self.name, "stage": "", "fraction": 0, "answer": None, "error": ""}
        self.notes: dict[str, bool] = {}  # [text]: whether it is a warning

    def run(self) -> None:
        try:
            self._record["answer"] = self._work(self._progress)
        except _Stopped:
            pass
        except (InputError, OSError) as error:
            self._record["error"] = str(error)
        except MemoryError:
            self._record["error"] = "Memory ran out. Close other programs, or use fewer topics or texts."
        except Exception as error:
            self._record["error"] = f"topiccheck failed ({error!r}). The details are in the window that started it."
            raise
        finally:
            del self._work  # it may hold a corpus

    def stop(self) -> None:
        """Ask the job to end, which it does at its next report of progress."""
        self._stopping = True

    def keep(self, note: logging.LogRecord) -> None:
        if topics := getattr(note, "topics", None):
            self._record["topics"] = topics  # the provisional topics' words
        else:
            self.notes[note.getMessage()] = note.levelno >= logging.WARNING

    def record(self, root: Path) -> dict[str, Any]:
        """Return how it stands, with its messages in the page's words. `root` is the folder that they must not name."""
        self.join(PATIENCE)
        running, error = self.is_alive(), said(self._record["error"], root)
        notes = [said(text, root) | {"warns": warns} for text, warns in self.notes.copy().items()]
        return self._record | {"running": running, "error": error["text"], "html": error["html"], "notes": notes}

    def _progress(self, stage: str, fraction: float) -> None:
        if self._stopping:
            raise _Stopped
        self._record.update(stage=stage, fraction=float(fraction))


class Jobs(dict[str, Job]):
    def start(self, work: Callable[[Progress], Any]) -> Job:
        job = Job(work)
        job.start()
        self[job.name] = job
        for name, old in list(self.items())[:-MOST_KEPT]:
            if not old.is_alive():
                self.pop(name, None)
        return job


def keep_in_job(record: logging.LogRecord) -> bool:
    """Filter our logger, so that a job's notes go to its page, and no job or request prints to the terminal."""
    if isinstance(job := threading.current_thread(), Job):
        job.keep(record)
    return not (isinstance(job, Job) or has_request_context())
