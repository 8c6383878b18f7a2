"""One pass over the input, which leaves its words as ids and keeps no text but excerpts."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from topiccheck import limits
from topiccheck.corpus import metadata
from topiccheck.corpus.columns import Columns, as_text, counted, find_column, listing, no_column, questions
from topiccheck.corpus.read.counts import name_words
from topiccheck.corpus.read.documents import CountsFound, Text, list_inputs, read_documents
from topiccheck.corpus.read.tables import source_name
from topiccheck.corpus.text.words import Encoder, is_unspaced, split_text
from topiccheck.corpus.texts import Texts, TextWriter
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.notes import Note, Progress
from topiccheck.options import Options

EXCERPT_LENGTH = 300


@dataclass(frozen=True)
class Reading:
    """The input before a vocabulary is chosen."""

    tokens: Tokens  # [row]
    words: list[str] | None  # None for counts without a word list
    ids: list[str] | None  # [input document]
    columns: pd.DataFrame  # [input document]
    source: np.ndarray  # int64 [row]
    form: Literal["texts", "word lists", "counts"]
    excerpts: list[str] = field(default_factory=list)  # [row]
    fingerprints: list[int] = field(default_factory=list)  # [row]: equal for equal texts
    texts: Texts | None = None  # [row]


def excerpt(text: Text) -> str:
    """How a text begins, cut at a word's end."""
    start = text[: 4 * EXCERPT_LENGTH] if isinstance(text, str) else " ".join(text[:EXCERPT_LENGTH])
    start = " ".join(start.split())
    if len(start) > EXCERPT_LENGTH:
        start = start[:EXCERPT_LENGTH].rsplit(" ", 1)[0] + "…"
    return as_text(start)


def read_input(
    data: Any, options: Options, vocabulary: list[str] | None, notes: list[Note], progress: Progress | None
) -> Reading:
    inputs = list_inputs(data, options.text)
    try:
        return _read_texts(inputs, options, Encoder(options, vocabulary), notes, progress)
    except CountsFound as found:
        if len(inputs) > 1:
            raise InputError("A file of counts must be the only input. Give its words with --word-list.") from None
        if options.split or (options.phrases and vocabulary is None):
            raise InputError("Counts have lost the order of their words. Leave out --split and --phrases.") from None
        tokens, words = name_words(found.tokens, options.word_list, options.encoding, found.open_ended)
        rows = np.arange(tokens.n_documents)
        return Reading(tokens, words, None, pd.DataFrame(index=pd.RangeIndex(len(rows))), rows, "counts")


def _read_texts(
    inputs: list[Any], options: Options, encoder: Encoder, notes: list[Note], progress: Progress | None
) -> Reading:
    words, columns, texts, token_lists = bytearray(), Columns(), TextWriter(), False
    starts, source, excerpts, fingerprints, origins = [0], [], [], [], []
    for number, item in enumerate(inputs):
        if progress:
            progress("Reading", number / len(inputs))
        name = source_name(item, f"input {number + 1}")
        for text, record in read_documents(item, len(inputs) == 1, options, notes):
            token_lists |= isinstance(text, list)
            for part in split_text(text, options.split) if options.split else [text]:
                words += encoder.encode(part)
                starts.append(len(words) // 4)
                source.append(columns.n_rows)
                excerpts.append(excerpt(part))
                if not options.no_texts:
                    texts.add(part.strip() if isinstance(part, str) else " ".join(part))
                fingerprints.append(hash(part.strip() if isinstance(part, str) else " ".join(part)))
            if starts[-1] > limits.MAX_TOKENS:
                raise InputError(f"The input has more than {limits.MAX_TOKENS:,} tokens, the limit. Use a sample.")
            columns.add(record)
            origins.append(name)
    if not source:
        raise InputError(f"{source_name(inputs[0], 'The input')} has no documents. Give at least one text.")
    if not (options.pretokenized or options.tokenizer or token_lists):
        _check_spacing(excerpts, notes)
    if options.split == "paragraph" and len(source) == columns.n_rows:
        notes.append(Note("warning", "No text has a blank line, so --split paragraph cut none. Try --split 150."))
    table = columns.frame()
    if len(inputs) > 1 and find_column(questions(options), "file") and not find_column(table.columns, "file"):
        table["file"] = origins
    first_parts = np.searchsorted(source, np.arange(columns.n_rows))
    ids = _take_ids(table, origins, [fingerprints[row] for row in first_parts], options, notes)
    tokens = Tokens(np.frombuffer(words, np.int32), np.array(starts, np.int64), len(encoder.ids))
    if progress:
        progress("Reading", 1.0)
    form: Any = "word lists" if token_lists else "texts"
    whole = None if options.no_texts else texts.finish()
    return Reading(tokens, list(encoder.ids), ids, table, np.array(source), form, excerpts, fingerprints, whole)


def _check_spacing(excerpts: list[str], notes: list[Note]) -> None:
    n_unspaced = sum(map(is_unspaced, excerpts))
    text = (
        f"Found {counted(n_unspaced, 'document')} in a script without spaces between words, such as Chinese, Japanese "
        "or Thai. Put spaces between the words and use --pretokenized, or pass a function as tokenizer= in Python."
    )
    if n_unspaced > sum(map(bool, excerpts)) / 2:
        raise InputError(text)
    if n_unspaced:
        notes.append(Note("warning", text))


def _take_ids(
    table: pd.DataFrame, origins: list[str], fingerprints: list[int], options: Options, notes: list[Note]
) -> list[str] | None:
    """The documents' ids, if they have any. A column named id leaves the table."""
    column = find_column(table.columns, options.id or "id")
    if column is None and options.id and options.meta is not None:  # --id names the column of --meta
        column = find_column(table.columns, "id")
    elif column is None and options.id:
        raise no_column("The input", options.id, [options.text, *table.columns], "--id")
    if column is None:
        return None
    ids = (table.pop(column) if find_column([column], "id") else table[column]).tolist()
    twice = metadata.repeated(ids)
    named = [(name, origin, text) for name, origin, text in zip(ids, origins, fingerprints, strict=True) if name]
    # Files that each count from 1 are told apart. One document in two files is a mistake.
    if twice and len({row[:2] for row in named}) == len({row[::2] for row in named}) == len(named):
        text = f"Several inputs use the same ids ({listing(twice)}), so each id now begins with its input's name."
        notes.append(Note("warning", text))
        return [name and f"{origin}:{name}" for name, origin in zip(ids, origins, strict=True)]
    metadata.require_distinct(ids, origins[0] if len(set(origins)) == 1 and origins[0] != "input 1" else "The input")
    return ids if named else None
