"""Where independent tasks run: on our threads, or on an executor that the user brings."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import psutil

from topiccheck.options import Options

T = TypeVar("T")


@dataclass(frozen=True)
class Workers:
    executor: Executor
    size: int  # tasks that can run at once
    local: bool  # tasks share our memory, so they can call back with progress
    memory: int | None = None  # bytes that the smallest worker of a cluster may use, if it says

    def share(self, value: T) -> T:
        """A stand-in for a large argument of many tasks, so that it travels to each worker once."""
        return value

    def submit(self, task: Callable[..., T], *args: Any) -> Future[T]:
        return self.executor.submit(task, *args)

    def map(self, task: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """Yield task(*args) for each args in order, with only a few arguments in memory at a time."""
        pending: list[Future[T]] = []
        try:
            for args in arguments:
                pending.append(self.submit(task, *args))
                if len(pending) > 2 * self.size:
                    yield pending.pop(0).result()
            while pending:
                yield pending.pop(0).result()
        finally:
            for future in pending:
                future.cancel()


def usable_cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1


@contextmanager
def open_workers(options: Options) -> Iterator[Workers]:
    size = options.jobs or usable_cores()
    if options.executor is not None:
        yield Workers(options.executor, size, isinstance(options.executor, ThreadPoolExecutor))
        return
    threads = ThreadPoolExecutor(size)
    try:
        yield Workers(threads, size, local=True)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
