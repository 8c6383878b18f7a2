"""ParlaMint's plain text: a line for each speech, with its id, and a table of the speeches beside each file."""

import os
import re
from collections.abc import Iterator
from typing import IO

from topiccheck.corpus.columns import Record, listing
from topiccheck.corpus.read.decoding import decoded
from topiccheck.corpus.read.files import FilePath, beside, open_bytes, peek
from topiccheck.errors import InputError

SIDE_TABLE = re.compile(r"(.*?)(-ana)?-meta(-en)?\.tsv")
_COMMENT = re.compile(r"\[\[.*?\]\]")  # such as [[Applause]]


def table_of(text: IO[str], path: FilePath) -> FilePath | None:
    """The table that describes this file's speeches, in English if there is a choice. None for any other file."""
    stem, ending = os.path.splitext(os.path.basename(path))
    if ending != ".txt" or not re.match(r"\s*[^\s,;]+\t", peek(text, 200)):
        return None
    return beside(path, f"{stem}-meta-en.tsv") or beside(path, f"{stem}-meta.tsv")


def parlamint_records(text: IO[str], table: FilePath, name: str, encoding: str | None) -> Iterator[Record]:
    with open_bytes(table) as stream, decoded(stream, os.fspath(table), encoding) as lines:
        header, *rows = [line.rstrip("\n").split("\t") for line in lines if line.strip()] or [[]]
    described = (dict(zip(header, ("" if cell == "-" else cell for cell in row), strict=False)) for row in rows)
    speeches = {speech.pop("ID", ""): speech for speech in described}
    for number, line in enumerate(text, 1):
        key, _, words = line.strip().partition("\t")
        if key and key not in speeches:
            raise InputError(f'{name}, line {number}: {os.fspath(table)} has no ID "{listing([key])}". Add its row.')
        if key:
            yield {"id": key, "text": _COMMENT.sub(" ", words).strip()} | speeches[key]
