import os
import tempfile

import pytest

os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")  # read when Numba is first imported
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests already run side by side

from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_settings():
    """The servers of the tests keep their addresses apart from the user's."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", folder)
        yield
