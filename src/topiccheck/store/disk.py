"""Writing a file whole or not at all, and saying why the disk refused."""

import errno
import hashlib
import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from topiccheck.errors import InputError

PAUSES = (0.05, 0.1, 0.2, 0.4, 0.75, 1.5)  # seconds before each new try of a file that another program holds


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
                f"{error.filename or path} is read-only, or open in another program such as Excel, OneDrive or "
                "an antivirus. Close it, or allow writing."
            )
        else:
            cause = f"{error.strerror or error}. Check the path and its disk."
        raise InputError(f"Cannot write {path}: {cause} {sequel}") from error


def patiently(change: Callable[..., Any], *paths: Path) -> None:
    """Move or remove files. Windows refuses while one is open, which an antivirus or OneDrive does for a moment."""
    for pause in PAUSES:
        with suppress(PermissionError):
            change(*paths)
            return
        time.sleep(pause)
    change(*paths)


def keep_permissions(old: Path, new: Path) -> None:
    """Give a new file the permissions and the group of the one that it will replace, if there is one."""
    with suppress(OSError):
        if hasattr(os, "chown"):
            os.chown(new, -1, old.stat().st_gid)
    with suppress(OSError):  # some disks have no permissions
        shutil.copymode(old, new)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once all of it is on the disk."""
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.part")
    try:
        with open(draft, "xb") as file:
            keep_permissions(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        patiently(os.replace, draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def file_checksum(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def require_ours(path: Path, mark: re.Pattern[bytes]) -> None:
    """Make the path's folder. Refuse an existing file unless it begins with `mark`, and so is one that we wrote."""
    with explain_disk(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give --out the name of a file.")
        if os.path.lexists(path) and (path.is_symlink() or not path.is_file() or not mark.match(_start(path))):
            raise InputError(f"{path} exists, and topiccheck did not write it. Move it away, or choose another --out.")
        path.parent.mkdir(parents=True, exist_ok=True)


def _start(path: Path) -> bytes:
    with open(path, "rb") as file:
        return file.read(4096)
