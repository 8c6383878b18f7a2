"""The names and themes of a result that another fit is about to replace. They may be written nowhere else."""

import csv
import shutil
from itertools import count
from pathlib import Path

from topiccheck.notes import Note
from topiccheck.store.folder import MODEL_FILE, STORE, Draft
from topiccheck.store.spreadsheet import ENCODING

_FILES = {"topics.csv": ("name", "names"), "themes.csv": ("theme", "themes")}  # the column, and its option


def keep_earlier_names(folder: Path, draft: Draft) -> list[Note]:
    """Copy a table into the store if it has names that the draft of another model lacks."""
    notes = []
    for file, (column, option) in _FILES.items():
        if MODEL_FILE in draft.kept or file in draft.kept:
            continue
        if _values(folder / file, column) - _values(draft.path / file, column):
            copies = (folder / STORE / f"{option}-before-{number}.csv" for number in count(1))
            copy = shutil.copyfile(folder / file, next(path for path in copies if not path.exists()))
            text = f"The {option} of the topics that this result replaces are kept in {copy}."
            notes.append(Note("warning", f"{text} Give that file to --{option} to carry them to the new topics."))
    return notes


def _values(path: Path, column: str) -> set[str]:
    if not path.exists():
        return set()
    with open(path, encoding=ENCODING, errors="replace", newline="") as file:
        return {row[column] for row in csv.DictReader(file) if row.get(column)}
