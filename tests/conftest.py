import os

os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")  # read when Numba is first imported

from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")
