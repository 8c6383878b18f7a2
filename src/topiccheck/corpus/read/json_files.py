"""JSON Lines, and JSON in the shapes that programs give a table."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from topiccheck.corpus.columns import Record, find_column
from topiccheck.corpus.read.formats.telegram import telegram_chats, telegram_messages
from topiccheck.corpus.read.nested import is_objects
from topiccheck.corpus.read.references import find_field
from topiccheck.errors import InputError

_SAMPLE = 200  # values that show whether a file holds rows or pages of them
_DEEPEST = 4  # wrappers around a list of rows
_JSON_START = re.compile(r"[^\s\ufeff]")


def json_records(text: IO[str], name: str, key: str) -> Iterator[Record]:
    values = _json_values(text, name)
    first = list(islice(values, 2))
    if len(first) == 1 and (chats := telegram_chats(first[0])):
        yield from telegram_messages(chats)
        return
    items = iter(_json_table(first[0], key) if len(first) == 1 else chain(first, values))
    first = list(islice(items, _SAMPLE))
    # If any item has a text, one without is an empty document, and not a wrapper around its comments.
    wrappers = not any(isinstance(item, dict) and _has(item, key) for item in first)
    for item in chain(first, items):
        rows = item if is_objects(item) else [item]
        if wrappers and isinstance(item, dict):
            rows = _wrapped(item, key) or rows
        yield from (record if isinstance(record, dict) else {key: record} for record in rows)


def _has(record: dict[str, Any], key: str) -> bool:
    return key in record or bool(find_field(record, key) or find_column(record, key.partition(".")[0]))


def _wrapped(value: dict[str, Any], key: str) -> list[Any]:
    """The rows in a wrapper, such as {"data": [...]}, which may be one page of many."""
    tables = [] if _has(value, key) else _tables_within(value)
    return [row for rows in tables if any(_has(row, key) for row in rows) for row in rows]


def _tables_within(value: dict[str, Any], depth: int = 0) -> Iterator[list[Any]]:
    """The lists of objects, which may lie some levels down, as in {"response": {"docs": [...]}}."""
    for inner in value.values():
        if is_objects(inner):
            yield inner
        elif isinstance(inner, dict) and depth < _DEEPEST:
            yield from _tables_within(inner, depth + 1)


def _json_values(text: IO[str], name: str) -> Iterator[Any]:
    """The values of JSON Lines one by one, or those of a file in which they span lines."""
    start = next((line.strip() for line in text if line.strip()), "")
    text.seek(0)
    decoder = json.JSONDecoder(strict=False)
    for line, content in enumerate(text, 1) if start[:1] + start[-1:] in ("{}", "[]") else [(1, text.read())]:
        end, content = 0, content.rstrip()
        while opening := _JSON_START.search(content, end):
            try:
                value, end = decoder.raw_decode(content, opening.start())
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{name}, line {line + getattr(error, 'lineno', 1) - 1}, is not valid JSON "
                    f"({getattr(error, 'msg', 'too deep or too long')}). Mend that line, or export the file again."
                ) from error
            yield value


def _json_table(value: Any, key: str) -> Iterable[Any]:
    """The rows of a file that is one JSON value."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if not _has(value, key) and not _wrapped(value, key):
        # Where nothing has this name, the likeliest rows are given, so that the user is asked about their columns.
        if is_objects(rows := list(value.values())) and all(
            _has(row, key) or row.keys() == rows[0].keys() for row in rows
        ):
            return ({"id": name} | row if not find_column(row, "id") else row for name, row in value.items())
        return next((rows for rows in _tables_within(value) if 2 * len(str(rows)) > len(str(value))), [value])
    if not find_column(value, key) or not all(isinstance(cells, dict | list) for cells in value.values()):
        return [value]
    # By column: {column: [cell]}, or {column: {row: cell}} as pandas writes it.
    columns = {name: cells if isinstance(cells, dict) else dict(enumerate(cells)) for name, cells in value.items()}
    index = dict.fromkeys(chain.from_iterable(columns.values()))
    return ({name: cells.get(row) for name, cells in columns.items()} for row in index)
