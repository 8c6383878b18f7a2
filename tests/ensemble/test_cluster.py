import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client

import topiccheck as tc
from topiccheck.ensemble import cluster as cluster_module
from topiccheck.ensemble import schedule
from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.options import Options

from support.cluster import Counted, loopback_cluster, shared_names, unserved_address, visit
from support.studies import speeches, table_files


@pytest.fixture(scope="module")
def running():
    with loopback_cluster() as cluster:
        yield cluster


@pytest.fixture
def cluster(running):
    running.scale_to(2)
    return running


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(cluster_module, "PATIENCE", 1.0)


def held(cluster):
    return [len(names) for names in cluster.client.run(shared_names).values()]


def test_a_shared_value_reaches_each_worker_once(cluster):
    corpus = Counted()
    with open_workers(Options(scheduler=cluster.address)) as workers:
        assert (workers.size, workers.local) == (2, False)
        visits = set()
        for _ in range(3):
            visits.update(workers.map(visit, [(workers.share(corpus),)] * 10))
    assert visits == {(process.pid, "corpus", 1) for process in cluster.processes}
    assert held(cluster) == [0, 0]


def test_workers_let_go_of_values_that_we_no_longer_hold(cluster):
    with open_workers(Options(executor=cluster.client)) as workers:
        kept = workers.share((1, 2))
        for size in range(1, 5):
            assert workers.submit(len, workers.share(np.ones(size))).result() == size
        assert max(held(cluster)) <= 3
        assert workers.submit(sum, kept).result() == 3
    assert cluster.client.status == "running"


def test_several_threads_can_share_at_once(cluster):
    with open_workers(Options(executor=cluster.client)) as workers, ThreadPoolExecutor(6) as threads:
        sizes = threads.map(
            lambda size: workers.submit(len, workers.share([0] * size)).result(), [1, 1, 1, 2, 2, 3] * 2
        )
        assert list(sizes) == [1, 1, 1, 2, 2, 3] * 2


def test_what_a_killed_command_shared_is_cleared_by_the_next(cluster):
    with Client(cluster.address, set_as_default=False) as killed:
        cluster_module.Cluster(killed, None).share([1])
    assert held(cluster) == [1, 1]
    with open_workers(Options(executor=cluster.client)):
        assert held(cluster) == [0, 0]


def test_an_error_in_a_task_comes_back_as_itself(cluster):
    with open_workers(Options(executor=cluster.client)) as workers, pytest.raises(ZeroDivisionError):
        workers.submit(divmod, 1, 0).result()


def test_a_worker_with_another_version_is_refused(cluster, tmp_path):
    (tmp_path / "topiccheck-0.0.1.dist-info").mkdir()
    (tmp_path / "topiccheck-0.0.1.dist-info" / "METADATA").write_text("Name: topiccheck\nVersion: 0.0.1\n")
    odd = [min(cluster.client.nthreads())]
    cluster.client.run(exec, f"import sys; sys.path.insert(0, {str(tmp_path)!r})", {}, workers=odd)
    try:
        with pytest.raises(InputError, match=rf"{odd[0]} has topiccheck 0\.0\.1"):
            open_workers(Options(scheduler=cluster.address)).__enter__()
    finally:
        cluster.client.run(exec, "import sys; sys.path.pop(0)", {}, workers=odd)


def test_each_task_checks_the_version_for_workers_that_join_late(cluster, monkeypatch):
    with open_workers(Options(executor=cluster.client)) as workers:
        monkeypatch.setattr(cluster_module, "VERSION", "99.0")
        with pytest.raises(InputError, match=r"this command has 99\.0"):
            workers.submit(abs, -1).result()


def test_an_audit_gives_the_local_tables_even_if_a_worker_is_killed_midway(cluster, tmp_path, monkeypatch):
    victim = cluster.processes[0]

    def kill_midway(stage, fraction):
        if stage == "Fitting" and 0.3 < fraction < 1 and victim.poll() is None:
            cluster.kill(victim.pid)

    options = {"topics": 3, "runs": 4, "iterations": 100, "time": "year", "by": "party", "holdout": 0.1}
    tc.audit(speeches(), out=tmp_path / "local", **options)
    tc.audit(speeches(), out=tmp_path / "whole", executor=cluster.client, **options)
    monkeypatch.setattr(schedule, "STRETCHES", (0.0,))
    tc.audit(speeches(), out=tmp_path / "killed", scheduler=cluster.address, progress=kill_midway, **options)
    assert victim.poll() is not None
    assert table_files(tmp_path / "killed") == table_files(tmp_path / "whole") == table_files(tmp_path / "local")


@pytest.mark.usefixtures("impatient")
def test_a_cluster_without_workers_is_refused():
    with loopback_cluster() as empty, pytest.raises(InputError, match="has no workers"):
        open_workers(Options(scheduler=empty.address)).__enter__()


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_scheduler_is_named(listening):
    with unserved_address(listening) as address, pytest.raises(InputError, match=f"Cannot reach .*{address}"):
        open_workers(Options(scheduler=address)).__enter__()


@pytest.mark.usefixtures("impatient")
def test_a_lost_scheduler_ends_the_wait():
    with loopback_cluster() as doomed:
        doomed.scale_to(1)
        with open_workers(Options(scheduler=doomed.address)) as workers:
            shared = workers.share([1])
            future = workers.submit(time.sleep, 600)
            doomed.client.cluster.close()
            with pytest.raises(InputError, match="scheduler was lost"):
                future.result()
            with pytest.raises(InputError, match="scheduler was lost"):
                workers.submit(len, shared).result()
