"""A coding in a JSON file that stands alone: beside a sheet, where it holds the draws, or in a replication folder."""

import json
from pathlib import Path

from topiccheck.errors import InputError
from topiccheck.judgements.coding import Coding, Draw
from topiccheck.store.disk import explain_disk, replacing

DRAW_SUFFIX = ".draw.json"  # beside a sheet: the draws so far, for another fit of the same texts


def read_coding(path: Path) -> Coding:
    try:
        record = json.loads(path.read_bytes())
        return Coding(**record | {"draws": tuple(map(Draw.of, record["draws"]))})
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(
            f"{path} should hold codes, but is damaged ({error}). Copy it again from its source or a backup."
        ) from error


def write_coding(coding: Coding, path: Path) -> None:
    with explain_disk(path), replacing(path) as file:
        # The file is passed on, and no figure rests on the names that subjects once had.
        record = vars(coding) | {"draws": [draw.record() for draw in coding.draws], "retired": []}
        file.write(json.dumps(record).encode())
