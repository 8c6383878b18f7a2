"""The user's keywords: a named list of words for each topic that is to start from them."""

import fnmatch
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from topiccheck.corpus.columns import TableBuilder, as_text, find_column, listing, plain
from topiccheck.corpus.read.files import suffix
from topiccheck.corpus.read.lists import read_entries
from topiccheck.corpus.read.tables import JSON_SUFFIXES, is_path, read_records, source_name
from topiccheck.corpus.text.lookup import vocabulary_words
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options

RARE = 10  # tokens
_SEPARATOR = re.compile(r"[,;\t|]")


@dataclass(frozen=True)
class Keyword:
    topic: int
    text: str  # the vocabulary's word, or as the user wrote it if it is absent
    word: int  # -1 if absent
    count: int
    shared: bool  # another topic has it too
    part_of: str = ""  # the entry that it is one word of, where that could not be kept as a phrase


def read_keywords(source: Any, options: Options) -> list[str]:
    """A line such as "health: nhs, hospitals" for each topic, which is also how a result records them."""
    place, topics = source_name(source, "keywords"), dict[str, tuple[str, list[str]]]()
    for name, words in _entries(source, place, options):
        found = [word for cell in _cells(words) for part in _SEPARATOR.split(cell) if (word := part.strip(' "'))]
        if name := " ".join(as_text(name).split()):
            own = topics.setdefault(plain(name).removesuffix("."), (name, []))[1]
            own.extend(word.replace(":", " ") for word in found)
        elif found:
            raise InputError(f"{place} has keywords without a topic's name ({listing(found)}). Name their topic.")
    if empty := [name for name, words in topics.values() if not words]:
        raise InputError(f"{place} has no keywords for {listing(empty)}. Add some, or leave that topic out.")
    if not topics:
        raise InputError(f'{place} holds no keywords. Write a line for each topic, as in "health: nhs, hospitals".')
    return [f"{name}: {', '.join(dict.fromkeys(words))}" for name, words in topics.values()]


def keyword_names(lines: Iterable[str]) -> list[str]:
    return [line.rpartition(":")[0] for line in lines]


def keyword_phrases(lines: Iterable[str]) -> list[str]:
    """The keywords of several words, which the corpus must keep as one."""
    return [text for line in lines for text in _listed(line) if "*" not in text and re.search(r"\w[\s-]+\w", text)]


def _listed(line: str) -> list[str]:
    return line.rpartition(": ")[2].split(", ")


def find_keywords(lines: list[str], corpus: Corpus) -> list[Keyword]:
    """Each keyword is cut into words by the corpus's rules. One with a * stands for all the words that match it."""
    assert corpus.tokens is not None
    counts = np.bincount(corpus.tokens.words, minlength=len(corpus.vocabulary))
    number, found = {word: at for at, word in enumerate(corpus.vocabulary)}, dict[tuple[int, str], int]()
    wholes: dict[tuple[int, str], str] = {}
    for topic, line in enumerate(lines):
        for text in _listed(line):
            if "*" in text:
                words = fnmatch.filter(corpus.vocabulary, "_".join(text.lower().split()))
            else:
                words = vocabulary_words(text, corpus.rules, number)
                if not words and _listed(line) == [text]:  # a list that was written without commas
                    words = [word for one in text.split() for word in vocabulary_words(one, corpus.rules, number)]
                if len(words) > 1:
                    wholes |= {(topic, word): text for word in words}
            found |= {(topic, word): number[word] for word in words} or {(topic, text): -1}
    users = Counter(found.values())
    return [
        Keyword(topic, text, word, int(counts[word]), users[word] > 1, wholes.get((topic, text), ""))
        if word >= 0
        else Keyword(topic, text, word, 0, False)
        for (topic, text), word in found.items()
    ]


def starting_words(lines: list[str], corpus: Corpus) -> tuple[tuple[tuple[int, ...], ...], list[Note]]:
    """[topic]: its keywords' numbers in the vocabulary, and warnings about those that will not serve."""
    keywords, names = find_keywords(lines, corpus), keyword_names(lines)
    start = tuple(tuple(one.word for one in keywords if one.topic == at and one.count) for at in range(len(lines)))
    causes = "They may be spelt otherwise in the texts, be stop words, or be rarer than --min-count."
    if empty := [name for name, words in zip(names, start, strict=True) if not words]:
        raise InputError(f"None of the keywords of {listing(empty)} is in the vocabulary. {causes} Choose others.")
    faults = {
        "keywords-absent": [one for one in keywords if not one.count],
        "keywords-rare": [one for one in keywords if 0 < one.count < RARE],
        "keywords-shared": [one for one in keywords if one.shared],
        "keywords-apart": [one for one in keywords if one.part_of],
    }
    texts = {
        "keywords-absent": f"These keywords are not in the vocabulary: {{}}. {causes}",
        "keywords-rare": f"These keywords occur under {RARE} times, too rarely to steer a topic: {{}}.",
        "keywords-shared": "These keywords are in two topics, which will compete for them: {}.",
        "keywords-apart": "The corpus has no such phrase as these words were given in, "
        "so each is a keyword of its own: {}.",
    }
    return start, [
        Note.warning(code, texts[code].format(listing((f"{one.text} ({names[one.topic]})" for one in which), 20)))
        for code, which in faults.items()
        if which
    ]


def _cells(value: Any) -> list[str]:
    return (
        [as_text(value)]
        if isinstance(value, str | bytes) or not isinstance(value, Iterable)
        else [*map(as_text, value)]
    )


def _entries(source: Any, place: str, options: Options) -> Iterable[tuple[Any, Any]]:
    if isinstance(source, Mapping):
        return source.items()
    lines: Any = source if isinstance(source, list | tuple) else None
    if is_path(source) and suffix(source) not in (".parquet", *JSON_SUFFIXES):
        lines = [line for line in read_entries(source, options.encoding) if not line.startswith("#")]
    if lines is not None:
        odd = [line for line in lines if not isinstance(line, str) or ":" not in line]
        if not odd:
            return [line.rpartition(":")[::2] for line in lines]
        if len(odd) < len(lines) or not is_path(source):
            raise InputError(f'{place} has the line "{listing(odd[:1])}". Write each as in "health: nhs, hospitals".')
    return _table_entries(source, place, options)


def _table_entries(source: Any, place: str, options: Options) -> Iterable[tuple[Any, Any]]:
    """A column of names and others of keywords, or a column for each topic."""
    columns = TableBuilder()
    for record in read_records(source, options, "topic", []):
        columns.add({key: ", ".join(_cells(cell)) for key, cell in record.items()})
    table = columns.frame()
    name = next(filter(None, (find_column(table.columns, one) for one in ("name", "topic", "theme", "label"))), None)
    if name is None and is_path(source) and suffix(source) == ".txt":
        raise InputError(f'{place} names no topics. Write each line as in "health: nhs, hospitals".')
    if name is None:
        return [(column, cells.tolist()) for column, cells in table.items()]
    words = [column for column in table.columns if re.search("word|term|^column_", plain(column))]
    words = words or [column for column in table.columns if plain(column) not in ("topic", plain(name))]
    return zip(table[name].replace("", None).ffill(), table[words].to_numpy().tolist(), strict=True)
