"""The one way in which kernels are compiled and cached."""

import contextlib
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba notices a change only in the kernel's own file. So a kernel uses no other files but these two, whose
# checksum goes into the cache's file name, as does the bounds checking that the tests switch on.
SHARED = ("primitives.py", "vectors.py")
_CHECKSUM = zlib.crc32(b"".join(Path(__file__).with_name(name).read_bytes() for name in SHARED))
_VARIANT = f"{_CHECKSUM:x}_{numba.config.BOUNDSCHECK or 0}"


def compiled(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code wherever a cache folder is writable."""
    function.__qualname__ += f"_{_VARIANT}"
    kernel = numba.njit(nogil=True, error_model="numpy")(function)
    with contextlib.suppress(RuntimeError, UnicodeError):  # no folder that it can write or name: compile each time
        kernel.enable_caching()
    return cast(Function, kernel)
