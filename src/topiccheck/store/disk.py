"""Writing a file whole or not at all, and saying why the disk refused."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from topiccheck.errors import InputError


@contextmanager
def explain_disk(path: Path, sequel: str = "Then run the same command again.") -> Iterator[None]:
    """Turn the system's refusal to write in `path` into a message, which ends with `sequel`."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "the disk is full. Free some space."
        elif isinstance(error, PermissionError):
            cause = (
                f"{error.filename or path} is read-only, or open in another program such as Excel. "
                "Close it, or allow writing."
            )
        else:
            cause = f"{error.strerror or error}. Check the path and its disk."
        raise InputError(f"Cannot write {path}: {cause} {sequel}") from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once all of it is on the disk."""
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.part")
    try:
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()
