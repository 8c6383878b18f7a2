"""Refusing a job that cannot fit in memory, before any time is spent on it."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from topiccheck.corpus.columns import in_a_sentence
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.ensemble.workers import Workers
from topiccheck.errors import InputError
from topiccheck.models.family import Settings, family

# For control groups of version 2 and 1: their place, their files of limit and use, and how their counters begin.
_CONTROL_GROUPS = {
    "": ("sys/fs/cgroup", "memory.max", "memory.current", ""),
    "memory": ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}
_BYTES_PER_TOKEN = 24  # the consensus's assignments, and the drift check's sorted copies of the tokens
_BYTES_PER_PAIR = 5  # of topics from any runs: a float32 likeness, and a quarter as much again to group them
# Compiled code and each thread's stack and heap take addresses beyond the memory that they use.
_RESERVED, _RESERVED_PER_THREAD = 300 * 2**20, 72 * 2**20


def require_memory(corpus: Corpus, settings: Settings, workers: Workers) -> None:
    if corpus.tokens is None:
        return
    batch, _ = family(settings.model).memory(corpus.tokens, settings)
    if workers.memory is not None and batch > workers.memory:
        causes = _causes(lambda t, s, _: family(s.model).memory(t, s)[0], corpus.tokens, settings, workers)
        raise InputError(
            f"One fit needs about {_amount(batch)} on a worker, and the smallest worker may use "
            f"{_amount(workers.memory)}. Start the workers with a higher --memory-limit, or lower {causes}."
        )
    needed = estimate_memory(corpus.tokens, settings, workers)
    rooms = available_memory() | _room_under_ulimit(workers.size if workers.local else 1)
    remedy = min(rooms, key=rooms.__getitem__)
    if needed > rooms[remedy]:
        if rooms[remedy] <= 0:
            raise InputError(f"No memory is left for a job of any size: {remedy.removeprefix('or ')}.")
        raise InputError(
            f"This job needs about {_amount(needed)} of memory, and {_amount(rooms[remedy])} is available. "
            f"Lower {_causes(estimate_memory, corpus.tokens, settings, workers)}, {remedy}."
        )


def estimate_memory(tokens: Tokens, settings: Settings, workers: Workers) -> int:
    """The peak in bytes beyond what is in use already."""
    model = family(settings.model)
    batch, run = model.memory(tokens, settings)
    at_once = min(workers.size, math.ceil(settings.runs / model.batch_size(tokens, settings)))
    fitting = at_once * batch if workers.local else 0
    checking = _BYTES_PER_PAIR * (settings.runs * settings.topics) ** 2 + _BYTES_PER_TOKEN * len(tokens.words)
    return (settings.runs + 1) * run + max(fitting, checking)


def _causes(
    estimate: Callable[[Tokens, Settings, Workers], int], tokens: Tokens, settings: Settings, workers: Workers
) -> str:
    """The options that would save the most if they were halved, or else the corpus's size."""
    halved = {
        "--jobs": estimate(tokens, settings, replace(workers, size=max(1, workers.size // 2))),
        "--topics": estimate(tokens, replace(settings, topics=max(1, settings.topics // 2)), workers),
        "--runs": estimate(tokens, replace(settings, runs=max(1, settings.runs // 2)), workers),
        "--max-vocabulary": estimate(replace(tokens, n_words=max(1, tokens.n_words // 2)), settings, workers),
    }
    whole = estimate(tokens, settings, workers)
    savings = {name: round(1 - size / whole, 1) for name, size in halved.items() if size <= 0.85 * whole}
    causes = sorted(savings, key=lambda name: -savings[name])
    if max(savings.values(), default=0) < 0.4:
        causes.append("the number of documents (with --where or a sample)")
    return in_a_sentence(causes, "or")


def _room_under_ulimit(n_threads: int) -> dict[str, int]:
    """The bytes left under each limit on this process, by the remedy for it. Only Linux enforces them."""
    if sys.platform != "linux":
        return {}
    process, rooms = psutil.Process(), {}
    used = process.memory_info()
    for flag, kind, taken in (("-v", psutil.RLIMIT_AS, used.vms), ("-d", psutil.RLIMIT_DATA, used.data)):
        if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
            taken += _RESERVED + _RESERVED_PER_THREAD * n_threads if flag == "-v" else 0
            rooms[
                f"or raise ulimit {flag} from {_amount(limit)}, of which the program itself takes {_amount(taken)}"
            ] = limit - taken
    return rooms


def available_memory(root: Path = Path("/")) -> dict[str, int]:
    """Bytes that we can still take on the machine, and in a container or a batch job, by the remedy for each."""
    memory = psutil.virtual_memory()
    if sys.platform == "darwin":  # it compresses or pages all but wired memory, so it shows little as available
        rooms = {"or use a machine with more memory": memory.total - memory.wired}
    else:
        rooms = {"close other programs, or use a machine with more memory": memory.available}
    room: list[int] = []
    with suppress(OSError):  # only Linux has control groups
        for line in (root / "proc/self/cgroup").read_text("utf-8").splitlines():
            _, controller, group = line.split(":", 2)
            if controller in _CONTROL_GROUPS:
                room += _room_in_group(root, Path(group.lstrip("/")), *_CONTROL_GROUPS[controller])
    return rooms | ({"or give the container or batch job a higher memory limit": min(room)} if room else {})


def _room_in_group(root: Path, group: Path, place: str, limit: str, used: str, prefix: str) -> list[int]:
    """What is left under each limit, from our own group up to the outermost."""
    room = []
    for level in (group, *group.parents):
        folder = root / place / level
        with suppress(OSError, ValueError):  # no limit at this level
            counters = dict(line.split() for line in (folder / "memory.stat").read_text("ascii").splitlines())
            cache = sum(int(counters.get(prefix + name, 0)) for name in ("active_file", "inactive_file"))
            room.append(int((folder / limit).read_bytes()) - int((folder / used).read_bytes()) + cache)
    return room


def _amount(size: int) -> str:
    return f"{size / 2**30:,.1f} GiB" if size > 2**30 / 20 else f"{math.ceil(size / 2**20)} MiB"
