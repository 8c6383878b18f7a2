"""Putting many questions to a reader, and keeping each answer from the moment that it arrives."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path
from typing import Any

from topiccheck.errors import InputError
from topiccheck.judgements.log import Entry, Key, Log
from topiccheck.judgements.reader import Request, was_paid_for
from topiccheck.notes import Progress
from topiccheck.store.archive import mark_store
from topiccheck.store.folder import FORMAT_FILE, STORE
from topiccheck.store.log import append_log, read_log
from topiccheck.workflows.reader.server import MALFORMED, TOO_LONG, Fault

Task = Callable[[], list[str]]  # asks and keeps the answers. Returns for each why it is unusable, or "".
MOST_FAULTS = 4  # of the server, in a row
MOST_UNUSABLE = 20  # answers, before the first that is of use
PULSE = 0.3  # seconds between reports of progress, at which the user can stop


class Receipts:
    """The entries of answers that were paid for. With a result's folder, each is on disk before it counts."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder if folder is not None and (folder / STORE).is_dir() else None
        self._lock, self._requests, self.entries = threading.Lock(), set[str](), list[Entry]()

    def look_up(self, known: Log) -> None:
        """Take in the folder's answers, such as those of a run that was killed."""
        if self._folder is not None:
            self.entries += filter(was_paid_for, read_log(self._folder, known).entries)

    def keep(self, request: Request, answers: dict[Key, Any], fit: str = "") -> None:
        """Log the answers. Their request holds the whole codebook, so it is written only with its first answer."""
        with self._lock:
            first = [] if request.name in self._requests else [request.change]
            self._requests.add(request.name)
            self.entries.append(entry := Entry((*first, *answers.items()), fit=fit, who=request.model))
            if self._folder is not None:
                if not (self._folder / FORMAT_FILE).exists():
                    mark_store(self._folder)
                append_log(self._folder, Log((entry,)))


def send(tasks: Sequence[Task], at_once: int, title: str, progress: Progress | None) -> Counter[str]:
    """Run the tasks, and return how often each reason left a question unanswered. Stop if nothing seems to work."""
    outcomes, faults, done = Counter[str](), 0, 0

    def pulse() -> None:
        if progress:
            progress(title, done / len(tasks))

    with closing(_side_by_side(tasks, at_once, pulse)) as results:
        for result in results:
            done += 1
            try:
                outcomes.update(result())
                faults = 0
            except Fault as fault:
                outcomes["not answered"] += 1
                if (faults := faults + 1) >= MOST_FAULTS:
                    raise InputError(f"{fault} The answers so far are kept, and will not be asked for again.") from None
            if not outcomes[""] and outcomes.total() - outcomes[TOO_LONG] >= MOST_UNUSABLE:
                cause = "no list of the subjects' names" if outcomes[MALFORMED] else "refusals or cut off"
                raise InputError(
                    f"The reader was stopped, since its first answers were all {cause}. Try another model."
                )
    pulse()
    del outcomes[""]
    return outcomes


def _side_by_side(tasks: Sequence[Task], at_once: int, pulse: Callable[[], None]) -> Generator[Task, None, None]:
    """Yield for each task a function that returns its result. Even after an error, answers under way are awaited."""
    if at_once == 1:  # a user's function runs in the user's thread
        for task in tasks:
            pulse()
            yield task
        return
    waiting, running = deque(tasks), set[Future[list[str]]]()
    with ThreadPoolExecutor(at_once) as pool:
        while waiting or running:
            pulse()
            running |= {pool.submit(waiting.popleft()) for _ in range(min(at_once - len(running), len(waiting)))}
            ended, running = wait(running, PULSE, FIRST_COMPLETED)
            yield from (future.result for future in ended)
