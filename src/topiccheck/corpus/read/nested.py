"""Cells that are not plain values: objects, which become columns with dotted names, and bytes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from topiccheck import limits
from topiccheck.corpus.columns import Record, listing, plain
from topiccheck.corpus.read.decoding import codec
from topiccheck.errors import InputError
from topiccheck.notes import Note

SEQUENCES = (list, tuple, np.ndarray)

_MOST_COLUMNS = 100  # an object's keys may be data, such as a count for each word
_DEEPEST = 8
_PLAIN = {str, int, float, bool, type(None)}


def leaves(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each value within an object, under its dotted name. A list of objects gives a list for each of their keys."""
    if is_objects(value):
        keys = dict.fromkeys(key for item in value for key in item)
        value = {key: [item[key] for item in value if key in item] for key in keys}
    if isinstance(value, Mapping) and depth < _DEEPEST:
        for key, inner in value.items():
            yield from leaves(f"{name}.{key}", inner, depth + 1)
    else:
        yield name, value


def is_objects(value: Any) -> bool:
    return isinstance(value, SEQUENCES) and len(value) > 0 and all(isinstance(item, Mapping) for item in value)


def flattened(
    records: Iterable[Record], name: str, needed: Sequence[str | None], encoding: str | None, notes: list[Note]
) -> Iterator[Record]:
    """Records that have a column such as user.name beside the object `user`, and text in place of bytes."""
    wanted = {plain(column) for column in needed if column}
    text = plain(needed[0] or "")
    kept: set[str] = set()
    crowded = False
    for number, record in enumerate(records, 1):
        for key, value in [item for item in record.items() if type(item[1]) not in _PLAIN]:
            if _is_too_deep(value):
                raise InputError(
                    f'{name}, row {number}: "{listing([key])}" has lists or objects more than {limits.MAX_NESTING} '
                    "levels deep, the limit. Give a text or a list of words there."
                )
            record[key] = value = from_bytes(value, encoding, name if plain(key) in wanted else None)
            if not (isinstance(value, Mapping) or is_objects(value)):
                continue
            if text.startswith(f"{plain(key)}."):  # or the whole text would be kept as a column
                del record[key]
            for column, leaf in leaves(key, value):
                if column in kept or len(kept) < _MOST_COLUMNS or plain(column) in wanted:
                    kept.add(column)
                    record.setdefault(column, leaf)
                else:
                    crowded = True
        yield record
    if crowded:
        message = f"Kept the first {_MOST_COLUMNS} nested fields of {name} as columns, and any that an option names."
        notes.append(Note.choice("nested-fields-limited", message))


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.MAX_NESTING):
        inner = (
            one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list | tuple)
        )
        if not (level := [item for items in inner for item in items if type(item) not in _PLAIN]):
            return False
    return True


def from_bytes(value: Any, encoding: str | None, place: str | None) -> Any:
    """Bytes, or a list of them, as text. They must be valid if their `place` is given."""
    if isinstance(value, SEQUENCES) and len(value) and isinstance(value[0], bytes | bytearray):
        return [from_bytes(item, encoding, place) for item in value]
    if not isinstance(value, bytes | bytearray):
        return value
    try:
        return value.decode(codec(encoding or "utf-8"), "strict" if place else "replace")
    except UnicodeError as error:
        raise InputError(
            f"{place} holds bytes that are not valid {encoding or 'UTF-8'} text, such as {bytes(value[:40])!r}. "
            'Name their encoding, as in encoding="cp1252".'
        ) from error
