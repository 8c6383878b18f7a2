"""A result folder: which files in it are ours, and how one result takes the place of another.

A new result is written in store/draft, with a ledger of its files. A file that would be the same as the one in
place is only listed there. Renaming the draft to store/ready commits it.
Then the old tables leave, and only then do the new ones enter, so the folder never shows parts of both.
Every step after the commit can be repeated, and whoever next takes the lock does so.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import filelock

from topiccheck.errors import InputError
from topiccheck.fingerprint import fingerprint
from topiccheck.store.disk import explain_disk, file_checksum, keep_permissions, patiently
from topiccheck.store.log import LOG_FILE

T = TypeVar("T")

STORE = "store"
FORMAT_FILE = "store/topiccheck.json"  # also marks the store as ours
STUDY_FILE = "store/study.npz"
MODEL_FILE = "store/model.npz"  # the corpus and the runs, which few questions change
TEXTS_FILE = "store/texts.zip"
CHECKPOINTS = "store/checkpoints"
DROPPED_FILES = "texts"  # where the live page keeps the files that a user gave it
_LEDGER = "store/written.json"
_SOURCES = "store/sources.json"  # for each file, the fingerprint of what it was made from
_STORED = (TEXTS_FILE, MODEL_FILE, STUDY_FILE)
_VERSION = version("topiccheck")
PATIENCE = 8  # seconds to wait for another writer, which is most often the live page saving a step
_NOT_WRITTEN = (
    "Your names and codes are safe, and no earlier table or checkpoint was touched. "
    "Then run the same command again, or `topiccheck report` if it only added to a result."
)
_LOCK = "store/topiccheck.lock"
_DRAFT, _READY, _RETIRED = "store/draft", "store/ready", "store/retired"


def result_folder(path: str | os.PathLike[str]) -> Path:
    """The folder that a user means, who may have named the store inside it."""
    folder = Path(path).expanduser()
    return folder.parent if folder.name == STORE and os.path.exists(folder.parent / FORMAT_FILE) else folder


def has_result(folder: Path) -> bool:
    return os.path.exists(folder / _READY / STUDY_FILE) or (folder / STUDY_FILE).exists()


def has_comparison(folder: Path) -> bool:
    return "compare.json" in (_ledger(folder / _READY) or _ledger(folder))


@contextmanager
def claim(folder: Path, wait: bool = True) -> Iterator[None]:
    """Be the only writer in the folder. If nothing gets written, leave no trace."""
    store = folder / STORE
    with explain_disk(folder):
        _require_our_store(folder)
        created = [path for path in (store, *store.parents) if not path.exists()]
        store.mkdir(parents=True, exist_ok=True)
        lock = _lock(folder, PATIENCE if wait else 0)
    try:
        yield
    finally:
        with suppress(OSError):
            if created and list(store.iterdir()) == [folder / _LOCK]:
                (folder / _LOCK).unlink()
        lock.release()
        with suppress(OSError):
            for path in created:
                path.rmdir()


def require_replaceable(folder: Path, names: Iterable[str]) -> None:
    """Refuse if any of these files exists and is not exactly as we wrote it."""
    ledger = _ledger(folder)
    for name in names:
        path = folder / name
        if os.path.lexists(path) and not _is_as_written(path, ledger.get(name)):
            history = "has been changed since topiccheck wrote it" if name in ledger else "is not topiccheck's own file"
            if not ledger and (folder / STUDY_FILE).exists():
                history = f"may have been changed by hand, since {_LEDGER} is missing or damaged"
            raise InputError(f"{path} {history}, and would be replaced. Move or rename it, or choose another --out.")


@dataclass(frozen=True)
class Draft:
    """The empty folder in which a new result is written."""

    path: Path
    folder: Path | None = None  # the result that it will replace
    sources: dict[str, str] = field(default_factory=dict)
    kept: dict[str, str] = field(default_factory=dict)  # the digests of the files that stay in place

    def lacks(self, name: str, *made_from: Any) -> bool:
        """Whether a file must be written. If the one in place was made from the same things, it stays."""
        self.sources[name] = fingerprint([_VERSION, made_from])
        if self.folder is None or _read_record(self.folder / _SOURCES).get(name) != self.sources[name]:
            return True
        digest = _ledger(self.folder).get(name, "")
        if _is_as_written(self.folder / name, digest):
            self.kept[name] = digest
        return name not in self.kept


def replace_result(folder: Path, write: Callable[[Draft], None]) -> None:
    """Make what `write` puts in a draft the result. The caller holds the claim."""
    draft = (new := Draft(folder / _DRAFT, folder)).path
    try:
        with explain_disk(folder, _NOT_WRITTEN):
            (draft / STORE).mkdir(parents=True)
            write(new)
            names = [*(path.name for path in sorted(draft.iterdir())), *_STORED]
            ledger = {name: file_checksum(draft / name) for name in names if (draft / name).is_file()} | new.kept
            (draft / _SOURCES).write_text(json.dumps(new.sources, indent=1), "ascii")
            (draft / _LEDGER).write_text(json.dumps(ledger, indent=1), "ascii")
            for path in filter(Path.is_file, draft.rglob("*")):
                with open(path, "rb+") as file:
                    os.fsync(file.fileno())
                keep_permissions(folder / path.relative_to(draft), path)
            patiently(os.replace, draft, folder / _READY)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    finish(folder)


def finish(folder: Path) -> None:
    """Put a committed result in place, and clear away what a killed command left. The caller holds the claim."""
    sequel = f'The new result is safe in {folder / _READY}. To put it in place, run: topiccheck report "{folder}"'
    with explain_disk(folder, sequel):
        if (folder / _READY / _LEDGER).exists():
            try:
                _install(folder)
            except InputError as error:
                raise InputError(f"{error} {sequel}") from error
        for name in (_DRAFT, _RETIRED, _READY):
            if (folder / name).exists():
                patiently(shutil.rmtree, folder / name)


def finish_quietly(folder: Path) -> None:
    """Finish a committed result before it is read, unless the folder is read-only, busy or blocked."""
    if os.path.exists(folder / _READY):
        with suppress(InputError), claim(folder, wait=False):
            finish(folder)


def read_current(folder: Path, name: str, read: Callable[[Path], T]) -> T:
    """Return what `read` makes of the newest committed copy of a file.

    A writer may move the file at any moment, but only from store/ready to its place. Looking in that order finds it.
    """
    if os.path.exists(folder / _READY / name):
        with suppress(FileNotFoundError):
            return read(folder / _READY / name)
    return read(folder / name)


def _install(folder: Path) -> None:
    ready = folder / _READY
    old, new = _ledger(folder), _ledger(ready)
    waiting = [name for name in new if name not in _STORED and (ready / name).exists()]
    require_replaceable(folder, waiting)
    stale = [name for name in old if name not in (*new, *_STORED) and _is_as_written(folder / name, old[name])]
    _retire(folder, [name for name in waiting if (folder / name).exists()] + stale)
    if (ready / FORMAT_FILE).exists():  # nothing has moved yet, so the store in place is the old result's
        for name in (_SOURCES, *(name for name in _STORED if name not in new)):
            patiently(partial(Path.unlink, missing_ok=True), folder / name)
    for name in (FORMAT_FILE, *_STORED, *waiting, _SOURCES, _LEDGER):
        if (ready / name).exists():
            patiently(os.replace, ready / name, folder / name)


def _retire(folder: Path, names: list[str]) -> None:
    """Move all of these files away, or none: on Windows, one that Excel holds open cannot be moved."""
    retired = folder / _RETIRED
    retired.mkdir(exist_ok=True)
    for done, name in enumerate(names):
        try:
            patiently(os.replace, folder / name, retired / name)
        except OSError:
            for moved in names[:done]:
                patiently(os.replace, retired / moved, folder / moved)
            raise


def _require_our_store(folder: Path) -> None:
    store = folder / STORE
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out must be a folder, but {folder} is a file. Choose another name.")
    if not os.path.lexists(store):
        return
    marked = any((folder / name).exists() for name in (FORMAT_FILE, _LOCK, LOG_FILE))  # Windows keeps no lock file
    if store.is_symlink() or not store.is_dir() or (not marked and any(store.iterdir())):
        raise InputError(f"{store} is not topiccheck's own store. Move or rename it, or choose another --out.")


def _lock(folder: Path, patience: float) -> filelock.BaseFileLock:
    lock = filelock.FileLock(folder / _LOCK, timeout=patience)
    try:
        lock.acquire()
    except filelock.Timeout as error:
        raise InputError(
            f"Another topiccheck command is writing to {folder}. Wait for it to end, or choose another --out."
        ) from error
    return lock


def _ledger(folder: Path) -> dict[str, str]:
    """The SHA-256 of each file that we wrote. Without a readable ledger, no file is ours."""
    ledger = _read_record(folder / _LEDGER)
    return {name: digest for name, digest in ledger.items() if name == Path(name).name or name in _STORED}


def _read_record(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _is_as_written(path: Path, digest: str | None) -> bool:
    return digest is not None and path.is_file() and not path.is_symlink() and file_checksum(path) == digest
