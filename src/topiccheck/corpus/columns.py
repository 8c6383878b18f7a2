"""Cells as text, and columns found by name whatever its case or padding."""

import datetime
import difflib
import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.errors import InputError
from topiccheck.options import Options

GUARD = re.compile(r"^'(?='*[=+\-@])")  # what our own files put before a text that a spreadsheet would run

Record = dict[str, Any]  # a row, by column

RENAMED = "_input"  # added to an input column that has the name of one of ours

_OURS = re.compile(r"id|tokens|dropped|holdout|copy_of|topic_\d+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def as_text(value: Any) -> str:
    """A cell as a CSV file would hold it: 1805 for 1805.0, an ISO date, and nothing for a missing value."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, str):
        value = value if value.isascii() else unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", value))
        return value.replace("\0", "").strip()
    if isinstance(value, Mapping):
        return as_text(json.dumps(dict(value), ensure_ascii=False, default=as_text, skipkeys=True))
    if isinstance(value, list | tuple | np.ndarray):
        return " ".join(map(as_text, value))
    if value is None or pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)


@lru_cache(4096)
def plain(name: str) -> str:
    """What two spellings of one name or label have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").casefold().split())


def as_typed(text: str) -> str:
    """Quote a user's text if it looks like a flag, a command or a path, so that no page takes it for ours."""
    return f"“{text}”" if re.search(r"(?<!\S)(--[a-z]|[/\\]\S+[/\\])|topiccheck [a-z]", text) else text


def listing(items: Iterable[Any], most: int = 5) -> str:
    """The first few items, for a message."""
    items = list(items)
    shown = [_CONTROL.sub(" ", text if len(text) <= 60 else text[:57] + "...") for text in map(str, items[:most])]
    return ", ".join(map(as_typed, shown)) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def in_a_sentence(items: Sequence[str], conjunction: str = "and") -> str:
    """Return all the items, as in "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def misspelt(words: Sequence[str], known: Collection[str]) -> str:
    """List unknown words for a message, each with the known one that was probably meant."""
    meant = {word: difflib.get_close_matches(word, known, 1, 0.8) for word in words[:10]}
    return listing((f"{word} (did you mean {meant[word][0]}?)" if meant.get(word) else word for word in words), 10)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def find_column(columns: Iterable[str], name: str) -> str | None:
    return next((column for column in columns if plain(column) == plain(name)), None)


def no_column(place: str, name: str, columns: Sequence[str], flag: str, guess: str | None = None) -> InputError:
    guess = guess or next(iter(difflib.get_close_matches(name, columns, 1)), None)
    if guess:
        whole = _CONTROL.sub(" ", guess[:500])  # a name that is cut short could not be typed
        remedy = f"Try {flag} {whole}." if re.fullmatch(r"[\w.-]+", whole) else f'Try {flag} "{whole}".'
    else:
        remedy = f"Name one of them with {flag}" + (", or add it with --meta." if flag != "--text" else ".")
    return InputError(f'{place} has no column "{name}". It has: {listing(columns, 20)}. {remedy}')


def questions(options: Options) -> list[str]:
    """The columns that the questions name."""
    return [name for name in (options.time, *options.by, options.unit, options.label) if name]


def distinct_names(header: Iterable[Any], place: str, needed: Iterable[str | None]) -> list[str]:
    """A name for each column. A second column of one name gets a number, unless that name is needed."""
    names: dict[str, str] = {}
    repeats: dict[str, int] = {}
    for number, cell in enumerate(header, 1):
        name = first = as_text(cell).lstrip("\ufeff") or f"column_{number}"
        if plain(name) in names and find_column(filter(None, needed), name):
            raise InputError(f'{place} has two columns named "{name}". Rename or remove one.')
        while plain(name) in names:
            repeats[first] = repeats.get(first, 1) + 1
            name = f"{first}_{repeats[first]}"
        names[plain(name)] = name
    return list(names.values())


def clear_of_ours(table: pd.DataFrame) -> pd.DataFrame:
    """Rename the input's columns that the output has too."""
    names = {}
    for column in table.columns:
        if _OURS.fullmatch(plain(column)):
            names[column] = plain(column) + RENAMED
            while find_column(table.columns, names[column]):
                names[column] += RENAMED
    return table.rename(columns=names)


def question_column(table: pd.DataFrame, name: str, flag: str) -> str:
    """The column of a corpus's table that the user means: the input's own, before ours of the same name."""
    column = find_column(table.columns, name)
    if _OURS.fullmatch(plain(name)):
        while renamed := find_column(table.columns, name + RENAMED):
            column = name = renamed
    if column is None:
        raise no_column("The input", name, [c for c in table.columns if c not in ("tokens", "dropped")], flag)
    return column


class TableBuilder:
    """Gathers records, whose keys may differ, into columns of text."""

    def __init__(self) -> None:
        self.n_rows = 0
        self._cells: dict[str, list[str]] = {}
        self._names: dict[str, str] = {}

    def add(self, record: Mapping[str, Any]) -> None:
        for key, value in record.items():
            cells = self._cells.get(key)
            if cells is None:
                self._names.setdefault(plain(key), as_text(key))
                cells = self._cells[key] = self._cells.setdefault(self._names[plain(key)], [])
            if len(cells) != self.n_rows:
                del cells[self.n_rows :]
                cells.extend([""] * (self.n_rows - len(cells)))
            cells.append(as_text(value))
        self.n_rows += 1

    def frame(self) -> pd.DataFrame:
        """The table, without the nameless empty columns that spreadsheets leave."""
        columns = {
            name: self._cells[name] + [""] * (self.n_rows - len(self._cells[name]))
            for name in self._names.values()
            if any(self._cells[name]) or not re.fullmatch(r"(column_\d+)?", name)
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(self.n_rows), dtype="str")


def natural_key(name: str) -> str:
    """Return what sorts names without regard to case, and with "fit-2" before "fit-10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
