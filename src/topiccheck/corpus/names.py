"""The user's own names for topics."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from topiccheck.corpus.columns import as_text, find_column, listing
from topiccheck.corpus.decoding import suffix
from topiccheck.corpus.lists import read_entries
from topiccheck.corpus.tables import is_path, read_table, source_name
from topiccheck.errors import InputError
from topiccheck.options import Options

_TOPIC = r"(?:topic[ _]?)?(-?\d{1,9})(?:\.0+)?"
_NUMBERED_LINE = re.compile(rf'"?{_TOPIC}"?(?:\s*[,;:=\t]\s*|\s+|$)"?(.*?)"?', re.IGNORECASE)
_REMEDY = "Give a table with the columns topic and name."


def read_names(source: Any, n_topics: int, options: Options) -> list[str]:
    """A name for each topic, or "". The source is a table, lines such as "3, Navy", a dict, or a list in order."""
    names = [""] * n_topics
    place = source_name(source, "names")
    for topic, name in [] if source is None else _pairs(source, place, options):
        topic, name = as_text(topic), " ".join(as_text(name).split())
        if not name:
            continue
        match = re.fullmatch(_TOPIC, topic, re.IGNORECASE)
        if match is None or not 0 <= int(match[1]) < n_topics:
            raise InputError(
                f'{place} names topic "{listing([topic])}", but the topics are 0 to {n_topics - 1}. '
                "Use the numbers in topics.csv."
            )
        if names[int(match[1])] not in ("", name):
            raise InputError(f"{place} gives topic {match[1]} two names. Keep one.")
        names[int(match[1])] = name
    return names


def _pairs(source: Any, place: str, options: Options) -> Iterable[tuple[Any, Any]]:
    if isinstance(source, Mapping | pd.Series) and "name" not in source:
        return source.items()
    if isinstance(source, list | tuple):
        return enumerate(source)
    if is_path(source) and suffix(source) != ".parquet" and not suffix(source).endswith(("json", "jsonl")):
        matches = [_NUMBERED_LINE.fullmatch(line) for line in read_entries(source, options.encoding)]
        if all(matches):
            return [(match[1], match[2].replace('""', '"')) for match in matches if match]
    table = read_table(source, options, "topic")
    if len(table) == 1 and all(re.fullmatch(_TOPIC, column) for column in table.columns):  # a JSON object
        return table.iloc[0].items()
    topic = find_column(table.columns, "topic")
    name = find_column(table.columns, "name") or find_column(table.columns, "label")
    if topic is None or name is None:
        raise InputError(f"{place} has the columns {listing(table.columns, 10)}. {_REMEDY}")
    return zip(table[topic], table[name], strict=True)
