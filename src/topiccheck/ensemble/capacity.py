"""Refusing a job that cannot fit in memory, before any time is spent on it."""

import math
from contextlib import suppress
from pathlib import Path

import psutil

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


def require_memory(corpus: Corpus, settings: Settings, workers: Workers) -> None:
    if corpus.tokens is None:
        return
    batch, _ = family(settings.model).memory(corpus.tokens, settings)
    if workers.memory is not None and batch > workers.memory:
        raise InputError(
            f"One fit needs about {_gib(batch)} on a worker, and the smallest worker may use {_gib(workers.memory)}. "
            "Start the workers with a higher --memory-limit, or lower --topics or --max-vocabulary."
        )
    needed, remedy = estimate_memory(corpus.tokens, settings, workers)
    available = available_memory()
    if needed > available:
        raise InputError(
            f"This job needs about {_gib(needed)} of memory, and {_gib(available)} is available. "
            f"Lower {remedy}, close other programs, or use a machine with more memory."
        )


def estimate_memory(tokens: Tokens, settings: Settings, workers: Workers) -> tuple[int, str]:
    """The peak in bytes beyond what is in use already, and the options that govern its largest part."""
    model = family(settings.model)
    batch, run = model.memory(tokens, settings)
    at_once = min(workers.size, math.ceil(settings.runs / model.batch_size(tokens, settings)))
    pairs = settings.runs * (settings.runs + 1) // 2  # each run with itself too
    kept = ((settings.runs + 1) * run, "--runs or --topics")
    fitting = (at_once * batch if workers.local else 0, "--jobs, " * (at_once > 1) + "--topics or --max-vocabulary")
    aligning = ((4 * pairs + 32 * workers.size) * settings.topics**2, "--topics or --runs")
    checking = (_BYTES_PER_TOKEN * len(tokens.words), "the number of documents")
    stages = max([fitting], [aligning, checking], key=lambda parts: sum(size for size, _ in parts))
    return kept[0] + sum(size for size, _ in stages), max(kept, *stages)[1]


def available_memory(root: Path = Path("/")) -> int:
    """Bytes that we can still take: the machine's, or fewer under the limit of a container or a batch job."""
    room = [psutil.virtual_memory().available]
    with suppress(OSError):  # only Linux has control groups
        for line in (root / "proc/self/cgroup").read_text("utf-8").splitlines():
            _, controller, group = line.split(":", 2)
            if controller in _CONTROL_GROUPS:
                room += _room_in_group(root, Path(group.lstrip("/")), *_CONTROL_GROUPS[controller])
    return max(0, min(room))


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


def _gib(size: int) -> str:
    return f"{size / 2**30:,.1f} GiB"
