"""MALLET's files about the topics' words, which hold no model. Only some have enough to serve as --topic-words."""

import re
from typing import IO

import numpy as np
from scipy import sparse

from topiccheck.corpus.columns import listing
from topiccheck.corpus.read.decoding import decoded
from topiccheck.corpus.read.files import peek
from topiccheck.errors import InputError
from topiccheck.options import Options

_NUMBER = rb"\d+(?:[.,]\d+)?(?:E-?\d+)?"
_COUNTS, _WEIGHTS = "--word-topic-counts-file", "--topic-word-weights-file"
_STARTS = {  # by the option that writes the file
    "--output-topic-keys": rb"0\t" + _NUMBER + rb"\t[^\t\n]* \r?(?:\n1\t|\n?\Z)|0\t" + _NUMBER + rb"\t(?:\S+ ){20}",
    _COUNTS: rb"0 [^\t\n]*?(?: \d+:\d+)+ ?\r?\n1 [^\d\s]|0 \S*[^\d\s:]\S*(?: \d+:\d+)+ ?\r?\n",
    _WEIGHTS: rb"(?:0\t[^\t\n]*[^\d\t\n.,E-][^\t\n]*\t" + _NUMBER + rb"\r?\n){3}",
    "--diagnostics-file or --xml-topic-report": rb"<\?xml[^>]*>\s*<(?:model|topicModel|topics)>",
}
_LINE = re.compile(r"\d+ (.*?)((?: \d{1,9}:\d{1,12})*)\s*")


def _written_by(start: bytes) -> str | None:
    start = start.removeprefix(b"\xef\xbb\xbf")
    return next((option for option, pattern in _STARTS.items() if re.match(pattern, start)), None)


def refuse_as_model(start: bytes, name: str) -> None:
    if option := _written_by(start):
        further = " This file can go with the second, as --topic-words." if option in (_COUNTS, _WEIGHTS) else ""
        raise InputError(
            f"{name} is MALLET's {option}, which says nothing about the documents. Give the file from "
            f"--output-state, or else the one from --output-doc-topics.{further}"
        )


def read_counts(
    stream: IO[bytes], name: str, n_topics: int, options: Options
) -> tuple[sparse.csr_array, None, list[str]] | None:
    """[topic, word] and the words, from lines of a number, a word and topic:count pairs. None for a plain table."""
    option = _written_by(peek(stream, 4096))
    if option in (None, _WEIGHTS):
        return None
    if option != _COUNTS:
        raise InputError(
            f"{name} is MALLET's {option}, which lists only each topic's first words. Give the file from "
            f"{_COUNTS} or {_WEIGHTS}. Or leave out --topic-words, and they are found from the texts in --corpus."
        )
    words, entries = list[str](), list[tuple[int, int, int]]()
    with decoded(stream, name, options.encoding) as text:
        for number, line in enumerate(filter(str.strip, text), 1):
            parts = _LINE.fullmatch(line)
            pairs = [tuple(map(int, pair.split(":"))) for pair in parts[2].split()] if parts else []
            if not parts or any(topic >= n_topics for topic, _ in pairs):
                raise InputError(
                    f'{name}, line {number:,}: "{listing([line.strip()])}" is not a word with its counts in the '
                    f"model's {n_topics:,} topics. Give the {_COUNTS} of the same fit."
                )
            entries += [(topic, len(words), count) for topic, count in pairs]
            words.append(parts[1])
    topics, columns, counts = np.array(entries).reshape(-1, 3).T
    return sparse.csr_array((counts, (topics, columns)), shape=(n_topics, len(words))), None, words
