"""The cell that holds a document, as a text or a list of words. It may come as either, or as a list of sentences."""

import numbers
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from topiccheck.corpus.columns import Record, as_text, listing, questions
from topiccheck.corpus.read.nested import SEQUENCES, is_objects, leaves
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import Options


@dataclass(frozen=True)
class Turns:
    """A text in which speakers take turns."""

    speakers: list[str]
    texts: list[str]

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> "Turns":
        spoken = [(speaker, text.strip()) for speaker, text in pairs if text.strip()]
        return cls([speaker for speaker, _ in spoken], [text for _, text in spoken])

    def __str__(self) -> str:
        return "\n\n".join(self.texts)


Text = str | list[str]  # a list is a text already cut into words
Document = tuple[Text | Turns | tuple[str, ...], Record]  # a tuple has the cells of several columns

_SAMPLE = 200  # documents that show what an input's lists are
_SENTENCE_END = re.compile(r"[^.]{4}[.!?。！？؟।][\"'”’»)]?\s*$")


def asks_for_speaker(options: Options) -> bool:
    asked = [*questions(options), *options.where, options.effects or ""]
    return any(re.search(r"(?i)(?<![\w=,.])speaker(?![\w.])", one.partition("=")[0]) for one in asked)


def counts_error(place: str, recipe: str) -> InputError:
    return InputError(
        f"{place} holds counts of words, and not texts. In Python, make texts of them with {recipe}, and pass those "
        "with pretokenized=True. From the command line, give a Matrix Market or UCI file with --word-list."
    )


def cell_text(value: Any, place: str, column: str) -> Text:
    """Nested lists, such as sentences of words, become one list. An object is refused."""
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping) and all(isinstance(cell, numbers.Real) for cell in value.values()):
        if not value:
            return ""
        raise counts_error(place, "[list(collections.Counter(cell).elements()) for cell in counts]")
    if isinstance(value, Mapping) or is_objects(value):
        inner = dict(leaves(column, value))
        longest = max(inner, key=lambda name: len(as_text(inner[name])), default=column)
        raise InputError(
            f'{place} holds objects in "{column}", and not texts. Their fields are: {listing(inner, 20)}. '
            f"Try --text {listing([longest])}."
        )
    if isinstance(value, SEQUENCES) and any(isinstance(item, Mapping) for item in value):
        return rich_text(value)
    if isinstance(value, SEQUENCES):
        items = (item if isinstance(item, str) else cell_text(item, place, column) for item in value)
        return [word for item in items for word in ([item] if isinstance(item, str) else item)]
    text = as_text(value)
    if text and type(value).__str__ is object.__str__ and not isinstance(value, numbers.Number):
        raise InputError(f"{place} holds a {type(value).__name__} in place of a text. Give strings or lists of words.")
    return text


def rich_text(pieces: Iterable[Any]) -> str:
    """Strings, among which a bold word or a link is an object such as {"type": "bold", "text": "navy"}."""
    texts = (piece.get("text", f" {as_text(piece)} ") if isinstance(piece, Mapping) else piece for piece in pieces)
    return "".join(map(str, texts))


def join_sentences(documents: Iterable[Document], name: str, notes: list[Note]) -> Iterator[Document]:
    """Lists of sentences or paragraphs become texts, and lists of words stay. The first lists decide for all."""
    rest = iter(documents)
    for document in rest:
        if isinstance(document[0], list) and document[0]:
            break
        yield document[0] or "", document[1]
    else:
        return
    first = [document, *islice(rest, _SAMPLE)]
    sentences = _are_sentences([item for text, _ in first if isinstance(text, list) for item in text[:50]])
    meaning = "sentences or paragraphs, which were joined" if sentences else "words, which were taken as they are"
    notes.append(Note.choice("texts-are-lists", f"The texts in {name} are lists of {meaning}."))
    for text, record in chain(first, rest):
        if isinstance(text, list) and (sentences or sum(item.count(" ") for item in text) > 5 * len(text)):
            text = "\n\n".join(text)
        yield text, record


def _are_sentences(items: list[str]) -> bool:
    """A word may be a phrase such as "new york", but few are long or end in a full stop."""
    long = sum(item.count(" ") >= 3 or len(item) > 40 or bool(_SENTENCE_END.search(item[-20:])) for item in items)
    return long > len(items) / 3
