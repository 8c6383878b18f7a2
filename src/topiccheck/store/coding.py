"""A result's codes, in a file of their own that outlives the fit. Nothing that the file held is ever dropped."""

import json
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from topiccheck.errors import InputError
from topiccheck.judgements.coding import Coding, Draw
from topiccheck.notes import Note
from topiccheck.store.disk import explain_disk, replacing

CODING_FILE = "store/coding.json"
DRAW_SUFFIX = ".draw.json"  # beside a sheet: the draws so far, for another fit of the same texts


def read_coding(path: Path) -> Coding:
    """An empty one where there is no such file."""
    try:
        record = json.loads(path.read_bytes())
        return Coding(**record | {"draws": tuple(map(_draw, record["draws"]))})
    except (FileNotFoundError, NotADirectoryError):
        return Coding()
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(
            f"{path} should hold codes, but is damaged ({error}). Copy it again from a backup, or move it away and "
            "give your sheets again with --codes."
        ) from error


def write_coding(coding: Coding, path: Path) -> None:
    record = asdict(replace(coding, draws=()))
    record["draws"] = [vars(draw) | {"chances": draw.chances.tolist()} for draw in coding.draws]
    with explain_disk(path), replacing(path) as file:
        file.write(json.dumps(record).encode())


def keep_coding(coding: Coding, folder: Path) -> list[Note]:
    """Store it with the folder's result. If that changes or drops any stored work, the old file is kept beside it."""
    path, notes = folder / CODING_FILE, []
    if not coding.includes(read_coding(path)):
        names = (path.with_name(f"coding-before-{number}.json") for number in count(1))
        earlier = next(name for name in names if not name.exists())
        write_coding(read_coding(path), earlier)
        text = f"The folder held draws or codes that this result lacks or changes. They are kept in {earlier}."
        notes.append(Note("warning", f"{text} To use them again, give that file to --codes."))
    if path.exists() or not Coding().includes(coding):
        write_coding(coding, path)
    return notes


def _draw(record: dict[str, Any]) -> Draw:
    draw = replace(Draw(**record), chances=np.array(record["chances"], float), topics=tuple(record["topics"]))
    if len(draw.chances) != len(draw.population):
        raise ValueError("a draw lacks some of its chances")
    return draw
