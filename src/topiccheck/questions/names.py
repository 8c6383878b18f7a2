"""The user's own names for topics, and their themes."""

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
_GUARD = re.compile(r"^'(?='*[=+\-@])")  # what our own files put before a text that a spreadsheet would run


def read_names(source: Any, n_topics: int, options: Options) -> list[str]:
    """A name for each topic, or "". The source is a table, lines such as "3, Navy", a dict, or a list in order."""
    names = [""] * n_topics
    for topic, name in _labelled(
        _pairs(source, "name", options), source_name(source, "names"), n_topics, "name"
    ).items():
        names[topic] = name
    return names


def read_themes(source: Any, n_topics: int, options: Options) -> dict[str, tuple[int, ...]]:
    """Each theme's topics. The source may also go from a theme to its topics: a dict, or lines such as "Sea: 3, 7"."""
    place, themes = source_name(source, "themes"), dict[str, tuple[int, ...]]()
    pairs = []
    for topics, theme in _pairs(source, "theme", options):
        if _listed(theme) and (not _listed(topics) or isinstance(theme, list | tuple | set | range | np.ndarray)):
            topics, theme = theme, topics
        pairs += [(topic, theme) for topic in _listed(topics) or [topics]]
    spellings: dict[str, str] = {}
    for topic, theme in _labelled(pairs, place, n_topics, "theme").items():
        theme = spellings.setdefault(plain(theme).removesuffix("."), theme)
        themes[theme] = tuple(sorted((*themes.get(theme, ()), topic)))
    if not themes:
        raise InputError(f"{place} puts no topic in a theme. Give a table with the columns topic and theme.")
    return themes


def _listed(value: Any) -> list[str]:
    """The topics' numbers in a list or in text such as "3, 7". Empty if it holds anything else."""
    items = re.split(r"[\s,;+]+(?<!topic )", as_text(list(value) if isinstance(value, set | range) else value).lower())
    return items if all(re.fullmatch(_TOPIC, item) for item in items) else []


def _labelled(pairs: Iterable[tuple[Any, Any]], place: str, n_topics: int, kind: str) -> dict[int, str]:
    labels: dict[int, str] = {}
    for topic, label in pairs:
        topic, label = as_text(topic), _GUARD.sub("", " ".join(as_text(label).split()))
        if not label:
            continue
        number = pd.to_numeric(re.sub("^topic[ _]?", "", plain(topic)), errors="coerce")
        if not (0 <= number < n_topics and number == int(number)):
            raise InputError(
                f'{place} names topic "{listing([topic])}", but the topics are 0 to {n_topics - 1}. '
                "Use the numbers in topics.csv."
            )
        if labels.setdefault(int(number), label) != label:
            raise InputError(f"{place} gives topic {int(number)} two {kind}s. Keep one.")
    return labels


def _pairs(source: Any, kind: str, options: Options) -> Iterable[Any]:
    if isinstance(source, Mapping | pd.Series) and kind not in source:
        return source.items()
    if isinstance(source, list | tuple | np.ndarray):
        return (
            item if isinstance(item, list | tuple) and len(item) == 2 else (at, item) for at, item in enumerate(source)
        )
    if is_path(source) and suffix(source) not in (".parquet", *JSON_SUFFIXES):
        lines = read_entries(source, options.encoding)
        if kind == "theme" and all(_listed(line.rpartition(":")[2]) and ":" in line for line in lines):
            return [(line.rpartition(":")[2], line.rpartition(":")[0]) for line in lines]
        if all(matches := [_NUMBERED_LINE.fullmatch(line) for line in lines]):
            return [(match[1], match[2].replace('""', '"')) for match in matches if match]
    table = read_table(source, options, "topic")
    topic = find_column(table.columns, "topic") or find_column(table.columns, "topics")
    label = next(filter(None, (find_column(table.columns, name) for name in (kind, "name", "label"))), None)
    if topic is not None and label is not None:
        return zip(table[topic], table[label], strict=True)
    if len(table) == 1 and all(_listed(column) or _listed(cell) for column, cell in table.iloc[0].items()):
        return table.iloc[0].items()  # a JSON object
    raise InputError(
        f"{source_name(source, kind + 's')} has the columns {listing(table.columns, 10)}. It needs topic and {kind}."
    )
