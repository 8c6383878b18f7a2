"""A real Dask scheduler and worker processes on the loopback interface, and tasks to give them."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

_PATH = os.pathsep.join(filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]))
_ENVIRONMENT = {"PYTHONPATH": _PATH, "DASK_LOGGING__DISTRIBUTED": "error"}
_WORKER = """
import asyncio, sys
from distributed import Worker

async def work():
    async with Worker(sys.argv[1], nthreads=1, host="127.0.0.1", dashboard_address="127.0.0.1:0", dashboard=False) as w:
        await w.finished()

asyncio.run(work())
"""


class Loopback:
    """The scheduler runs on a thread of this process."""

    def __init__(self, client):
        self.client, self.address, self.processes = client, client.scheduler.address, []

    def scale_to(self, count):
        """Start workers until `count` of them are alive."""
        self.processes = [process for process in self.processes if process.poll() is None]
        for _ in range(count - len(self.processes)):
            command = [sys.executable, "-c", _WORKER, self.address]
            self.processes.append(subprocess.Popen(command, env=os.environ | _ENVIRONMENT))
        self.client.wait_for_workers(count, timeout=300)

    def kill(self, pid):
        [process] = [process for process in self.processes if process.pid == pid]
        process.kill()
        process.wait()


@contextmanager
def loopback_cluster():
    from distributed import Client, LocalCluster

    quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", **quiet) as scheduler,
        Client(scheduler, set_as_default=False) as c,
    ):
        cluster = Loopback(c)
        try:
            yield cluster
        finally:
            for process in cluster.processes:
                cluster.kill(process.pid)


@contextmanager
def unserved_address(listening):
    """A port that we hold and never answer on."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        yield f"tcp://127.0.0.1:{port.getsockname()[1]}"


class Counted:
    """Counts how often each process unpickles it."""

    arrivals = 0

    def __init__(self):
        self.text = "corpus"

    def __setstate__(self, state):
        vars(self).update(state)
        Counted.arrivals += 1


def visit(counted):
    return os.getpid(), counted.text, Counted.arrivals


def shared_names(dask_worker):
    return [name for name in dask_worker.plugins if name.startswith("topiccheck")]
