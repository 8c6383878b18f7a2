"""Keeping BLAS, the library that multiplies matrices for NumPy and SciPy, to one thread while we work.

Its last digits depend on its number of threads. That is enough to pool a topic with other topics, and so to change a
verdict with the number of cores. Our matrices are also so small that more threads would mostly wait for each other.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

_LOCK, _LIMIT = threading.Lock(), ExitStack()
_USERS: set[object] = set()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so where several jobs overlap, only the last to end lifts it."""
    with _LOCK:
        if not _USERS:
            _LIMIT.enter_context(threadpool_limits(1, "blas"))
        _USERS.add(user := object())
    try:
        yield
    finally:
        with _LOCK:
            _USERS.remove(user)
            if not _USERS:
                _LIMIT.close()
