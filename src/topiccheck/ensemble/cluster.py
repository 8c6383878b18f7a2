"""A Dask cluster as an executor whose large arguments travel to each worker once.

A shared value is a worker plugin, not scattered data: the scheduler hands a plugin to workers that join later,
and never drops it from a worker or loses it with one.
"""

import asyncio
import pickle
import threading
import uuid
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import dask.base
import dask.config
import distributed

from topiccheck.errors import InputError
from topiccheck.notes import logger

PATIENCE = 5.0  # seconds to wait for the scheduler, and then for a first worker
VERSION = metadata.version("topiccheck")
_PREFIX = "topiccheck/"
_RESUME = "With --out, the same command then goes on from its last checkpoint."


@contextmanager
def connect(address: str) -> Iterator[distributed.Client]:
    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread has an event loop already
            thread.submit(asyncio.run, _greet(address)).result()
        client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address!r} ({str(error) or 'no answer'}). Give the address that "
            "`dask scheduler` printed, such as tcp://node1:8786, or leave --scheduler out to work on this machine."
        ) from error
    with client:
        yield client


async def _greet(address: str) -> None:
    """Dask's own timeout misses a port that accepts and then says nothing, as the dashboard's does."""
    security = distributed.Security().get_connection_args("client")
    link = await asyncio.wait_for(distributed.comm.connect(address, PATIENCE, **security), PATIENCE)
    await link.close()


class Cluster(Executor):
    """Tasks on a client's workers. One thread of ours sends each running task and waits for it."""

    def __init__(self, client: distributed.Client, jobs: int | None) -> None:
        workers = _ready_workers(client)
        self.size: int = jobs or sum(worker["nthreads"] for worker in workers)
        self.memory: int | None = min(filter(None, (worker["memory_limit"] for worker in workers)), default=None)
        self._client = client
        self._name = f"{_PREFIX}{client.id}/{uuid.uuid4().hex}/"
        self._threads = ThreadPoolExecutor(self.size)
        self._closed, self._deserted = threading.Event(), threading.Event()
        self._sharing = threading.Lock()  # a comparison shares from several threads
        self._sent: set[str] = set()
        self._in_use: weakref.WeakValueDictionary[str, _StandIn] = weakref.WeakValueDictionary()
        for name in client.run_on_scheduler(_orphans):
            client.unregister_worker_plugin(name)

    def share(self, value: Any) -> Any:
        """Workers keep the value for as long as we hold it or its stand-in."""
        name = self._name + dask.base.tokenize(value)
        with self._sharing, self._explained():
            stand_in = self._in_use.setdefault(name, _StandIn(name))
            self._release(self._sent.difference(self._in_use))
            if name not in self._sent:
                self._sent.add(name)
                self._client.register_plugin(_Shared(value), name)
        with suppress(TypeError):  # a tuple or a list takes no weak reference
            weakref.finalize(value, id, stand_in)  # holds the stand-in for the value's lifetime
        return stand_in

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._threads.submit(self._run_remotely, (fn, args, kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()
        self._threads.shutdown(wait, cancel_futures=cancel_futures)
        with suppress(InputError), self._sharing, self._explained():
            self._release(set(self._sent))

    def _run_remotely(self, call: tuple[Any, ...]) -> Any:
        with self._explained(), self._client.as_current():
            future = self._client.submit(_run, VERSION, pickle.dumps(call, pickle.HIGHEST_PROTOCOL), pure=False)
            while not future.done():
                if self._closed.is_set():
                    future.cancel()
                    return None
                try:
                    distributed.wait(future, timeout=1)
                except TimeoutError:
                    self._warn_if_deserted()
            return future.result()

    def _warn_if_deserted(self) -> None:
        if self._client.nthreads():
            self._deserted.clear()
        elif not self._deserted.is_set():
            self._deserted.set()
            logger.warning("The cluster has no workers left. Waiting for one to join.")

    def _release(self, names: set[str]) -> None:
        for name in names:
            self._sent.remove(name)
            self._client.unregister_worker_plugin(name)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        if self._client.status != "running":
            raise self._lost()
        try:
            yield
        except distributed.KilledWorker as error:
            raise InputError(
                "Several workers died on the same task, most likely for lack of memory. "
                f"Start them with a higher --memory-limit or fewer threads. {_RESUME}"
            ) from error
        except (CancelledError, OSError) as error:
            raise self._lost() from error

    def _lost(self) -> InputError:
        return InputError(f"The connection to the Dask scheduler was lost. Start the cluster again. {_RESUME}")


@contextmanager
def open_cluster(client: distributed.Client, jobs: int | None) -> Iterator[Cluster]:
    cluster = Cluster(client, jobs)
    try:
        # A run's state goes with its task on purpose, so Dask's advice against large tasks does not apply.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1PB"}):
            yield cluster
    finally:
        cluster.shutdown(wait=False, cancel_futures=True)


def _ready_workers(client: distributed.Client) -> list[dict[str, Any]]:
    if client.status != "running":
        raise InputError("The Dask client given as executor is closed. Give one that is connected.")
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError as error:
        address = client.scheduler.address
        raise InputError(
            f"The Dask cluster at {address} has no workers. Start one with `dask worker {address}`, "
            "or wait until the queued ones are running."
        ) from error
    try:
        _require_version("The scheduler", client.run_on_scheduler(metadata.version, "topiccheck"), VERSION)
    except metadata.PackageNotFoundError:
        _require_version("The scheduler", None, VERSION)
    for address, version in client.run(metadata.version, "topiccheck", on_error="return").items():
        _require_version(f"The worker {address}", version, VERSION)
    return list(client.scheduler_info(n_workers=-1)["workers"].values())


def _require_version(place: str, found: Any, wanted: str) -> None:
    if found != wanted:
        has = f"topiccheck {found}" if isinstance(found, str) else "no topiccheck"
        raise InputError(f"{place} has {has}, and this command has {wanted}. Install the same version everywhere.")


def _orphans(dask_scheduler: Any) -> list[str]:
    """Shared values that a killed command left on the cluster."""
    ours = [name for name in dask_scheduler.worker_plugins if name.startswith(_PREFIX)]
    return [name for name in ours if name.split("/")[1] not in dask_scheduler.clients]


@dataclass
class _Shared(distributed.WorkerPlugin):
    value: Any


@dataclass
class _StandIn:
    """Turns into the shared value when a worker unpickles it."""

    name: str

    def __reduce__(self) -> tuple[Any, ...]:
        return _fetch, (self.name,)


def _fetch(name: str) -> Any:
    return distributed.get_worker().plugins[name].value


def _run(version: str, call: bytes) -> Any:
    _require_version(f"The worker {distributed.get_worker().address}", VERSION, version)  # it may have joined late
    task, args, kwargs = pickle.loads(call)
    return task(*args, **kwargs)
