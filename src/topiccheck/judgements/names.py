"""The user's own names for topics, and their themes."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import GUARD, as_text, find_column, listing, plain
from topiccheck.corpus.read.files import suffix
from topiccheck.corpus.read.lists import read_entries
from topiccheck.corpus.read.tables import JSON_SUFFIXES, is_path, read_table, source_name
from topiccheck.errors import InputError
from topiccheck.judgements.other_fit import Entry, Fit, by_numbers, by_words, unchecked_note
from topiccheck.options import Options

_TOPIC = r"(?:topic[ _]?)?-?\d{1,9}(?:\.0+)?"
_AND = r"(?:\s+and\s+|[\s,;+&]+)"
_SEVERAL = rf"{_TOPIC}(?:{_AND}{_TOPIC})+"
_NUMBERED_LINE = re.compile(
    rf'"?(?:({_SEVERAL})"?(?:\s*[,;:=\t]|\s+[-–])\s*|({_TOPIC})"?(?:\s*[,;:=\t]\s*|\s+|$))"?(.*?)"?', re.IGNORECASE
)
_UNCLEAR_LINE = re.compile(rf"{_TOPIC}(?:{_AND}\d{{1,3}})+ +(?!and\b)[^\W\d][^:=]*$", re.IGNORECASE)


def read_names(source: Any, n_topics: int, options: Options, fit: Fit | None = None) -> list[str]:
    """A name for each topic, or "". The source is a table, lines such as "3, Navy", a dict, or a list in order.

    A table with a column `words` is held against the topics of the `fit`, once there is one.
    """
    names = _labels(source, _entries(source, "name", options), n_topics, "name", fit)
    return [names.get(topic, "") for topic in range(n_topics)]


def read_themes(source: Any, n_topics: int, options: Options, fit: Fit | None = None) -> dict[str, tuple[int, ...]]:
    """Each theme's topics. The source may also go from a theme to its topics: a dict, or lines such as "Sea: 3, 7"."""
    if not (entries := _entries(source, "theme", options)):
        place = source_name(source, "themes")
        raise InputError(f"{place} puts no topic in a theme. Give a table with the columns topic and theme.")
    themes, spellings = dict[str, tuple[int, ...]](), dict[str, str]()
    for topic, theme in _labels(source, entries, n_topics, "theme", fit).items():
        theme = spellings.setdefault(plain(theme).removesuffix("."), theme)
        themes[theme] = tuple(sorted((*themes.get(theme, ()), topic)))
    return themes


def _labels(source: Any, entries: list[Entry], n_topics: int, kind: str, fit: Fit | None) -> dict[int, str]:
    place = source_name(source, f"{kind}s")
    if fit is None:  # then an entry with words may yet find its topic under another number
        entries = [entry for entry in entries if not entry.words or max(entry.topics) < n_topics]
    if fit is None or fit.topic_word is None:
        return _labelled(by_numbers(entries), place, n_topics, kind)
    if any(entry.words for entry in entries):
        return _labelled(by_words(entries, fit, place, kind), place, n_topics, kind)
    labels = _labelled(by_numbers(entries), place, n_topics, kind)
    if labels and is_path(source):
        fit.notes.append(unchecked_note(list(labels.items()), fit, place, kind))
    return labels


def _listed(value: Any) -> list[str]:
    """The topics' numbers in a list or in text such as "3, 7". Empty if it holds anything else."""
    items = re.split(rf"{_AND}(?<!topic )", as_text(list(value) if isinstance(value, set | range) else value).lower())
    return items if all(re.fullmatch(_TOPIC, item) for item in items) else []


def _labelled(pairs: Iterable[tuple[int, str]], place: str, n_topics: int, kind: str) -> dict[int, str]:
    labels: dict[int, str] = {}
    for topic, label in pairs:
        if not 0 <= topic < n_topics:
            raise InputError(
                f'{place} names topic "{topic}", but the topics are 0 to {n_topics - 1}. Use the numbers in topics.csv.'
            )
        if labels.setdefault(topic, label) != label:
            raise InputError(f"{place} gives topic {topic} two {kind}s. Keep one.")
    return labels


def _entries(source: Any, kind: str, options: Options) -> list[Entry]:
    entries = []
    for topics, label, *words in _rows(source, kind, options):
        is_list = isinstance(label, list | tuple | set | range | np.ndarray)
        if kind == "theme" and _listed(label) and (is_list or not _listed(topics)):
            topics, label = label, topics
        if not (label := GUARD.sub("", " ".join(as_text(label).split()))):
            continue
        if not _listed(topics):
            raise InputError(
                f'{source_name(source, kind + "s")} names topic "{listing([as_text(topics)])}", which is not a number. '
                "Use the numbers in topics.csv."
            )
        numbers = [int(float(re.sub("^topic[ _]?", "", one))) for one in _listed(topics)]
        entries.append(Entry(numbers, label, GUARD.sub("", as_text(words[0])) if words else ""))
    return entries


def _rows(source: Any, kind: str, options: Options) -> Iterable[Any]:
    """Topics and their label, either way round, and then any words."""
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
            if kind == "theme" and (unclear := [line for line in lines if _UNCLEAR_LINE.match(line)]):
                raise InputError(
                    f'{source_name(source, "themes")} has the line "{listing(unclear[:1])}", whose last number may be '
                    'a topic or a part of the name. Put a colon after the topics, as in "0, 3: Welfare".'
                )
            return [(match[1] or match[2], match[3].replace('""', '"')) for match in matches if match]
    table = read_table(source, options, "topic")
    topic = find_column(table.columns, "topic") or find_column(table.columns, "topics")
    label = next(filter(None, (find_column(table.columns, name) for name in (kind, "name", "label"))), None)
    if topic is not None and label is not None:
        words = next(filter(None, (find_column(table.columns, name) for name in ("words", "top_words"))), None)
        return zip(*(table[column] for column in (topic, label, words) if column is not None), strict=True)
    if len(table) == 1 and all(_listed(column) or _listed(cell) for column, cell in table.iloc[0].items()):
        return table.iloc[0].items()  # a JSON object
    raise InputError(
        f"{source_name(source, kind + 's')} has the columns {listing(table.columns, 10)}. It needs topic and {kind}."
    )
