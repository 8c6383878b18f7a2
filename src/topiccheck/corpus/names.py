"""The user's own names for topics."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import as_text, find_column, listing, plain
from topiccheck.corpus.read.decoding import suffix
from topiccheck.corpus.read.lists import read_entries
from topiccheck.corpus.read.tables import JSON_SUFFIXES, is_path, read_table, source_name
from topiccheck.errors import InputError
from topiccheck.options import Options

_TOPIC = r"(?:topic[ _]?)?(-?\d{1,9})(?:\.0+)?"
_NUMBERED_LINE = re.compile(rf'"?{_TOPIC}"?(?:\s*[,;:=\t]\s*|\s+|$)"?(.*?)"?', re.IGNORECASE)


def read_names(source: Any, n_topics: int, options: Options) -> list[str]:
    """A name for each topic, or "". The source is a table, lines such as "3, Navy", a dict, or a list in order."""
    names = [""] * n_topics
    place = source_name(source, "names")
    for topic, name in [] if source is None else _pairs(source, place, options):
        topic, name = as_text(topic), " ".join(as_text(name).split())
        if not name:
            continue
        number = pd.to_numeric(re.sub("^topic[ _]?", "", plain(topic)), errors="coerce")
        if not (0 <= number < n_topics and number == int(number)):
            raise InputError(
                f'{place} names topic "{listing([topic])}", but the topics are 0 to {n_topics - 1}. '
                "Use the numbers in topics.csv."
            )
        if names[int(number)] not in ("", name):
            raise InputError(f"{place} gives topic {int(number)} two names. Keep one.")
        names[int(number)] = name
    return names


def _pairs(source: Any, place: str, options: Options) -> Iterable[tuple[Any, Any]]:
    if isinstance(source, Mapping | pd.Series) and "name" not in source:
        return source.items()
    if isinstance(source, list | tuple | np.ndarray):
        return enumerate(source)
    if is_path(source) and suffix(source) not in (".parquet", *JSON_SUFFIXES):
        matches = [_NUMBERED_LINE.fullmatch(line) for line in read_entries(source, options.encoding)]
        if all(matches):
            return [(match[1], match[2].replace('""', '"')) for match in matches if match]
    table = read_table(source, options, "topic")
    if len(table) == 1 and all(re.fullmatch(_TOPIC, column) for column in table.columns):  # a JSON object
        return table.iloc[0].items()
    topic = find_column(table.columns, "topic")
    name = find_column(table.columns, "name") or find_column(table.columns, "label")
    if topic is None or name is None:
        raise InputError(f"{place} has the columns {listing(table.columns, 10)}. It needs topic and name.")
    return zip(table[topic], table[name], strict=True)
