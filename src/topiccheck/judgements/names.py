"""The user's own names for topics, and their themes."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import GUARD, as_text, find_column, listing
from topiccheck.corpus.read.files import suffix
from topiccheck.corpus.read.lists import read_entries
from topiccheck.corpus.read.tables import JSON_SUFFIXES, is_path, read_table, source_name
from topiccheck.errors import InputError
from topiccheck.judgements.other_fit import Line, Words, by_numbers, by_words, unchecked_note
from topiccheck.notes import Note
from topiccheck.options import Options

_TOPIC = r"(?:topic[ _]?)?-?\d{1,9}(?:\.0+)?"
_AND = r"(?:\s+and\s+|[\s,;+&]+)"
_SEVERAL = rf"{_TOPIC}(?:{_AND}{_TOPIC})+"
_NUMBERED_LINE = re.compile(
    rf'"?(?:({_SEVERAL})"?(?:\s*[,;:=\t]|\s+[-–])\s*|({_TOPIC})"?(?:\s*[,;:=\t]\s*|\s+|$))"?(.*?)"?', re.IGNORECASE
)
_UNCLEAR_LINE = re.compile(rf"{_TOPIC}(?:{_AND}\d{{1,3}})+ +(?!and\b)[^\W\d][^:=]*$", re.IGNORECASE)


def read_labels(
    source: Any, kind: str, n_topics: int, options: Options, words: Words | None = None, notes: list[Note] | None = None
) -> dict[int, str]:
    """Return the name or the theme of each topic that the source speaks of.

    A table with a column `words` is held against the topics' `words`. Before a fit there are none, so only its
    numbers are checked.
    """
    lines, place = _read_lines(source, kind, options), source_name(source, f"{kind}s")
    if words is None or notes is None:  # a line with words may yet find its topic under another number
        lines = [line for line in lines if not line.words or max(line.topics) < n_topics]
        return _labelled(by_numbers(lines), place, n_topics, kind)
    if any(line.words for line in lines):
        return _labelled(by_words(lines, words, place, kind, notes), place, n_topics, kind)
    labels = _labelled(by_numbers(lines), place, n_topics, kind)
    if is_path(source):
        notes.append(unchecked_note(labels, words, place, kind))
    return labels


def _read_lines(source: Any, kind: str, options: Options) -> list[Line]:
    """Read "name"s or "theme"s from a table, from lines such as "3, Navy", from a dict, or from a list in order.

    Themes may also go from a theme to its topics, as in "Sea: 3, 7". A blank label says nothing, except that a dict
    uses it to take a label away.
    """
    lines, place = [], source_name(source, f"{kind}s")
    for topics, label, *words in _rows(source, kind, options):
        is_list = isinstance(label, list | tuple | set | range | np.ndarray)
        if kind == "theme" and _listed(label) and (is_list or not _listed(topics)):
            topics, label = label, topics
        if not (label := GUARD.sub("", " ".join(as_text(label).split()))) and not _is_dict(source, kind):
            continue
        if not _listed(topics):
            raise InputError(
                f'{place} names topic "{listing([as_text(topics)])}", which is not a number. '
                "Use the numbers in topics.csv."
            )
        numbers = [int(float(re.sub("^topic[ _]?", "", one))) for one in _listed(topics)]
        lines.append(Line(numbers, label, GUARD.sub("", as_text(words[0])) if words else ""))
    if not lines and is_path(source):
        raise InputError(
            f"{place} gives no topic a {kind}. Give a table with the columns topic and {kind}. "
            f"To remove all {kind}s, use --{kind}s none."
        )
    return lines


def _is_dict(source: Any, kind: str) -> bool:
    return isinstance(source, Mapping) and kind not in source


def _listed(value: Any) -> list[str]:
    """Return the topics' numbers in a list or in text such as "3, 7", or [] if it holds anything else."""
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


def _rows(source: Any, kind: str, options: Options) -> Iterable[Any]:
    """Return rows of topics and a label, in either order, followed by the topic's words if the source has them."""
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
