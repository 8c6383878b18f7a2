import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.options import Options


def test_map_keeps_order_and_reads_only_a_little_ahead():
    numbers = iter(range(100))
    with open_workers(Options(jobs=2)) as workers:
        squares = workers.map(pow, ((number, 2) for number in numbers))
        assert [next(squares) for _ in range(4)] == [0, 1, 4, 9]
        assert next(numbers) < 10


def test_the_users_executor_is_used_and_left_running():
    with ThreadPoolExecutor(1) as executor:
        with open_workers(Options(executor=executor)) as workers:
            assert workers.executor is executor
        assert executor.submit(abs, -1).result() == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"executor": 4}, "must be a concurrent.futures.Executor"),
        ({"executor": 4, "scheduler": "unused"}, "only one"),
        ({"scheduler": "unused"}, r'pip install "\.\[cluster\]"'),
    ],
)
def test_refusals(options, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=message):
        open_workers(Options(**options)).__enter__()
