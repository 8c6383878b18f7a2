"""Where independent tasks run: on our threads, or on an executor that the user brings."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, TypeVar

import psutil

from topiccheck.ensemble.blas import one_blas_thread
from topiccheck.errors import InputError, import_extra
from topiccheck.options import Options

T = TypeVar("T")


@dataclass(frozen=True)
class Workers:
    executor: Executor
    size: int  # tasks that can run at once
    local: bool  # tasks share our memory, so they can call back with progress
    memory: int | None = None  # bytes that the smallest worker of a cluster may use, if it says
    send: Callable[[Any], Any] | None = None  # puts a value on every worker of a cluster

    def share(self, value: T) -> T:
        """A stand-in for a large argument of many tasks, so that it travels to each worker once."""
        return value if self.send is None else self.send(value)

    def submit(self, task: Callable[..., T], *args: Any) -> Future[T]:
        return self.executor.submit(task, *args)

    def spread(self, task: Callable[[int], None], count: int, threads: int) -> None:
        """From within a local task, call task(number) for each number below count, on this thread and some others.

        It never waits for a helper to begin, so busy workers only make it slower.
        """
        numbers: SimpleQueue[int | None] = SimpleQueue()
        for number in [*range(count), *[None] * threads]:
            numbers.put(number)

        def work() -> None:
            while (number := numbers.get()) is not None:
                task(number)

        helpers = [self.submit(work) for _ in range(min(threads, count) - 1)]
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()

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
    executor, size = options.executor, options.jobs or usable_cores()
    if executor is not None and options.scheduler is not None:
        raise InputError("scheduler and executor both say where the work runs. Give only one.")
    with one_blas_thread(), ExitStack() as stack:
        if options.scheduler is not None or hasattr(executor, "get_executor"):
            yield _on_cluster(options, stack)
            return
        if executor is None:
            executor = ThreadPoolExecutor(size)
            stack.callback(executor.shutdown, wait=False, cancel_futures=True)
        if not isinstance(executor, Executor):
            kind = type(executor).__name__
            raise InputError(f"executor must be a concurrent.futures.Executor or a Dask Client, but is a {kind}.")
        yield Workers(executor, size, local=isinstance(executor, ThreadPoolExecutor))


def _on_cluster(options: Options, stack: ExitStack) -> Workers:
    import_extra("distributed", "cluster", "--scheduler")
    from topiccheck.ensemble.cluster import connect, open_cluster

    client = options.executor if options.scheduler is None else stack.enter_context(connect(options.scheduler))
    cluster = stack.enter_context(open_cluster(client, options.jobs))
    return Workers(cluster, cluster.size, local=False, memory=cluster.memory, send=cluster.share)
