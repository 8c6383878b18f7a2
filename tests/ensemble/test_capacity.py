import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.capacity import available_memory, require_memory
from topiccheck.ensemble.workers import Workers
from topiccheck.errors import InputError
from topiccheck.models.family import Settings

from support.studies import random_study

GIB = 2**30
WORKERS = Workers(None, 2, local=True)
SETTINGS = Settings("lda", 20, 4, 1000, 0.1, 0.01, 20, 1)


@pytest.fixture(autouse=True)
def eight_gib_free(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=8 * GIB, total=9 * GIB, wired=GIB))


def corpus(n_documents, n_words):
    """Documents of a hundred tokens."""
    words = np.broadcast_to(np.int32(0), 100 * n_documents)
    return replace(random_study().corpus, tokens=Tokens(words, np.arange(n_documents + 1) * 100, n_words))


@pytest.mark.parametrize(
    ("size", "changes", "remedy"),
    [
        ((5000, 1000), {"topics": 4096, "runs": 64}, "--topics or --runs"),
        ((543_112, 50_000), {"model": "gap", "topics": 1500}, "--jobs or --topics, "),
        ((543_112, 50_000), {"topics": 300, "runs": 256}, "--runs or --topics"),
        ((5000, 2_000_000), {"model": "gap", "topics": 300}, "--jobs, --topics or --max-vocabulary"),
        ((4_000_000, 1000), {"topics": 2, "runs": 1}, "the number of documents"),
    ],
)
def test_a_job_that_cannot_fit_is_told_what_to_lower(size, changes, remedy):
    require_memory(corpus(5000, 1000), SETTINGS, WORKERS)
    with pytest.raises(
        InputError, match=rf"needs about [\d,.]+ GiB of memory, and .* GiB is available. Lower {remedy}"
    ):
        require_memory(corpus(*size), replace(SETTINGS, **changes), WORKERS)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
def test_ulimit_counts_and_is_named():
    process, large = psutil.Process(), replace(SETTINGS, topics=1500, runs=16)
    require_memory(corpus(5000, 1000), large, WORKERS)
    before = process.rlimit(psutil.RLIMIT_AS)
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 2 * GIB, before[1]))
    try:
        require_memory(corpus(5000, 1000), SETTINGS, WORKERS)
        with pytest.raises(InputError, match="Lower --topics or --runs, or raise ulimit -v"):
            require_memory(corpus(5000, 1000), large, WORKERS)
    finally:
        process.rlimit(psutil.RLIMIT_AS, before)


def test_one_fit_must_fit_on_one_worker():
    with pytest.raises(InputError, match=r"smallest worker may use 0\.1 GiB"):
        require_memory(corpus(100_000, 1000), SETTINGS, Workers(None, 2, local=False, memory=GIB // 10))


@pytest.mark.parametrize(
    ("line", "top", "limit", "used", "cache", "unlimited"),
    [
        ("0::/job/step", "", "memory.max", "memory.current", "inactive_file", "max"),
        (
            "4:memory:/job/step",
            "memory",
            "memory.limit_in_bytes",
            "memory.usage_in_bytes",
            "total_inactive_file",
            2**63,
        ),
    ],
)
def test_the_limit_of_an_outer_control_group_counts(line, top, limit, used, cache, unlimited, tmp_path):
    assert list(available_memory(tmp_path).values()) == [8 * GIB]
    job = tmp_path / "sys/fs/cgroup" / top / "job"
    for folder, most in ((job, 4 * GIB), (job / "step", unlimited)):
        folder.mkdir(parents=True)
        for name, text in ((limit, most), (used, 3 * GIB), ("memory.stat", f"anon 5\n{cache} {2 * GIB}")):
            (folder / name).write_text(f"{text}\n")
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/cgroup").write_text(f"7:cpu:/other\n{line}\n")
    assert list(available_memory(tmp_path).values()) == [8 * GIB, 3 * GIB]


def test_on_macos_all_but_wired_memory_can_be_had(monkeypatch, tmp_path):
    memory = SimpleNamespace(total=16 * GIB, wired=3 * GIB, available=GIB // 100)
    monkeypatch.setattr("psutil.virtual_memory", lambda: memory)
    monkeypatch.setattr("topiccheck.ensemble.capacity.sys", SimpleNamespace(platform="darwin"))
    assert list(available_memory(tmp_path).values()) == [13 * GIB]
    require_memory(corpus(50_000, 1000), SETTINGS, WORKERS)
    with pytest.raises(InputError, match=r"13\.0 GiB is available"):
        require_memory(corpus(5000, 1000), replace(SETTINGS, topics=4096, runs=64), WORKERS)


@pytest.mark.parametrize(("room", "message"), [(2**20, r"about \d+ MiB .* 1 MiB is"), (-1, "a job of any size: raise")])
def test_a_small_job_is_never_said_to_need_nothing(monkeypatch, room, message):
    monkeypatch.setattr("topiccheck.ensemble.capacity._room_under_ulimit", lambda _: {"or raise ulimit": room})
    with pytest.raises(InputError, match=message):
        require_memory(corpus(1000, 1000), SETTINGS, WORKERS)
