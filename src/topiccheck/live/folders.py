"""The folders that the server may read and write: the one that was opened, and those below it.

A study's first fit is in the study's own folder, and each later one in a folder within that. A folder that the page
made has a plan, which says how to fit it, so that a stopped fit can go on after a restart.
"""

import json
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from werkzeug.security import safe_join

from topiccheck.corpus.columns import natural_key
from topiccheck.errors import InputError
from topiccheck.store.disk import explain_disk, replacing
from topiccheck.store.folder import has_result

PLAN_FILE = "topiccheck-plan.json"


@dataclass(frozen=True)
class Home:
    root: Path  # resolved

    def folder(self, name: str) -> Path:
        """The result or unfinished fit that an address names."""
        path = within(self.root, name)
        if not _is_ours(path):
            raise InputError(f'This folder has no study "{name}". It may have been moved or deleted.')
        return path

    def name(self, folder: Path) -> str:
        return folder.relative_to(self.root).as_posix()

    def study_of(self, folder: Path) -> Path:
        return folder.parent if folder != self.root and "of" in read_plan(folder) else folder

    def below(self, folder: Path) -> list[Path]:
        """Return the studies or further fits within a folder, with fit-2 before fit-10."""
        found = [path for path in folder.glob("*") if not path.is_symlink() and _is_ours(path)]
        return sorted(found, key=lambda path: natural_key(path.name))


def within(root: Path, name: str) -> Path:
    """Return the path that `name` gives, or refuse it if it leads out of `root`, whether by ".." or by a link."""
    joined = None if "\0" in name else safe_join(str(root), name)
    if joined is None or not (path := Path(joined).resolve()).is_relative_to(root):
        raise InputError(f'"{name}" is outside the folder that topiccheck was opened with.')
    return path


def new_folder(parent: Path, stem: str, first: int = 1) -> Path:
    """Make an empty folder called `stem`, with a number after the name if that is taken or `first` is over 1."""
    paths = (parent / (stem if number == 1 else f"{stem}-{number}") for number in count(first))
    with explain_disk(parent, "Then try again."):
        while True:
            try:
                (path := next(paths)).mkdir(parents=True)
                return path
            except FileExistsError:
                continue


def read_plan(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((path := folder / PLAN_FILE).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Copy it again from a backup, or move it away.") from error


def write_json(path: Path, content: Any) -> None:
    with explain_disk(path, "Then try again."), replacing(path) as file:
        file.write(json.dumps(content).encode())


def _is_ours(folder: Path) -> bool:
    return has_result(folder) or (folder / PLAN_FILE).exists()
