"""Timing the stages of a workflow while telling the user which one is running."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from topiccheck.notes import Progress


@dataclass(frozen=True)
class Stages:
    progress: Progress | None
    seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def __call__(self, key: str, title: str | None = None) -> Iterator[None]:
        """Give a title where the stage reports no progress of its own."""
        start = time.perf_counter()
        if title and self.progress:
            self.progress(title, 0.0)
        yield
        if title and self.progress:
            self.progress(title, 1.0)
        self.seconds[key] = round(self.seconds.get(key, 0) + time.perf_counter() - start, 3)
