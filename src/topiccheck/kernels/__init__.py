"""Compiled loops over plain arrays, one algorithm a file. Nothing else imports Numba.

Numba is slow to import, and many questions to a saved result need no kernel. So code that a question imports writes
`kernels.gram.add_gram(...)`, which imports that file when it is first used.
"""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    try:
        return import_module(f"{__name__}.{name}")
    except ModuleNotFoundError as error:
        raise AttributeError(name) from error
