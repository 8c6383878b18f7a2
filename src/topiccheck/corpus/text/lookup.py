"""The vocabulary's words in one short text, by the rules of a result."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from topiccheck.corpus.text.choose import plain_rules
from topiccheck.corpus.text.detect_language import by_language
from topiccheck.corpus.text.forms import GIVEN, Memo, find_forms, find_pieces, prepared
from topiccheck.corpus.text.languages import folding_language
from topiccheck.corpus.text.rules import Rules
from topiccheck.corpus.text.spelling import fold
from topiccheck.corpus.text.unspaced import can_segment
from topiccheck.corpus.text.words import Cutter, phrase_trees
from topiccheck.corpus.types import Tokens
from topiccheck.options import Options

Place = tuple[int, int, str]  # start, end, word


class _Finder:
    def __init__(self, record: dict[str, Any] | None) -> None:
        self.record = record
        # Without rules the language is unknown. If each apostrophe ends a word, both l'état and king's match.
        rules = Rules.of(record) if record else replace(plain_rules(Options()), languages=[folding_language("fr")])
        self._rules = replace(rules, segmented=rules.segmented and can_segment())
        self._cutters = [Cutter(rules, number) for number in range(len(rules.languages))]
        self._trees = phrase_trees(self._rules, self._cutters)
        self._forms = Memo(lambda piece: list(find_forms(piece, rules)))
        self._words = [Memo(lambda form, cutter=cutter: _places(form, cutter)) for cutter in self._cutters]  # type: ignore[misc]
        self._kept = [Memo(cutter.kept) for cutter in self._cutters]
        self._as_given = rules.pretokenized or rules.origin != "texts"
        self._in_piece = Memo(lambda piece: self._counted_in(self._forms[piece], ()))

    def find(self, text: str, wanted: Collection[str]) -> list[Place]:
        pieces = self._pieces(text)
        if self._trees or len(self._cutters) > 1 or self._as_given:  # a piece's words depend on more than itself
            return [place for place in self._counted_in(self._read(pieces, wanted), wanted) if place[2] in wanted]
        known = self._in_piece
        return [(at + a, at + b, word) for at, piece in pieces for a, b, word in known[piece] if word in wanted]

    def _counted_in(self, forms: list[Place], wanted: Collection[str]) -> list[Place]:
        words = [
            (start + first, min(start + last, end), word, language)
            for (start, end, form), language in zip(forms, self._languages(forms), strict=True)
            for first, last, word in self._words[language][form]
        ]
        for tree in self._trees:
            letters = tree.letters(self._cutters[language].in_phrase(word) for *_, word, language in words)
            for first, end, phrase in reversed(np.transpose(tree.find(letters, np.array([0, len(words)]))).tolist()):
                words[first:end] = [(words[first][0], words[end - 1][1], tree.joined[phrase], 0)]
        return [
            (start, end, kept)
            for start, end, word, language in words
            if (kept := self._counted(word, language, wanted))
        ]

    def _counted(self, word: str, language: int, wanted: Collection[str]) -> str:
        if self._rules.origin == "model":  # its words may be numbers, or not the lemmas that we would choose
            return self._cutters[language].kept(word, wanted)
        return self._kept[language][word]

    def _pieces(self, text: str) -> Iterator[tuple[int, str]]:
        text, at = prepared(text, self._rules), 0
        for piece in find_pieces(text, self._rules.segmented):
            yield (at := text.index(piece, at)), piece
            at += len(piece)

    def _read(self, pieces: Iterator[tuple[int, str]], wanted: Collection[str]) -> list[Place]:
        forms = []
        for at, piece in pieces:
            if self._as_given and piece in wanted:
                forms.append((at, at + len(piece), GIVEN + piece))
            else:
                forms += [(at + start, at + end, form) for start, end, form in self._forms[piece]]
        return forms

    def _languages(self, forms: list[Place]) -> list[int]:
        if len(self._cutters) == 1:
            return [0] * len(forms)
        tokens = Tokens(np.arange(len(forms), dtype=np.int32), np.array([0, len(forms)]), len(forms))
        tagged = by_language(tokens, [form for *_, form in forms], self._rules.languages)
        return tagged.language[tagged.tokens.words].tolist()


def _places(form: str, cutter: Cutter) -> list[Place]:
    """Where a form's words stand in it. One that had to be mended takes all of it."""
    words = cutter.words(form)
    parts, small = [part.lower() for part in cutter.speller.parts(form)] if len(words) > 1 else [], form.lower()
    if len(parts) != len(words) or len(small) != len(form) or not all(part in small for part in parts):
        return [(0, len(form), word) for word in words]
    places, end = [], 0
    for part, word in zip(parts, words, strict=True):
        start = max(small.find(part, end), end)
        places.append((start, end := start + len(part), word))
    return places


_latest: list[_Finder] = []  # a report asks about thousands of passages under the same rules


def locate(text: str, rules: dict[str, Any] | None, words: Collection[str]) -> list[Place]:
    """The start, the end and the word of each place that counts as one of these words, in order. Give a set."""
    finder = next((finder for finder in _latest if finder.record is rules), None) or _Finder(rules)
    _latest[:] = [finder]
    return finder.find(text, words)


def vocabulary_words(keyword: str, rules: dict[str, Any] | None, vocabulary: Collection[str]) -> list[str]:
    """The words of the vocabulary that a keyword stands for: a phrase if it is one, else each of its words."""
    known = vocabulary if isinstance(vocabulary, set | frozenset | dict) else set(vocabulary)
    joined = "_".join(keyword.split())
    if exact := [word for word in (keyword, joined) if word in known]:
        return exact[:1]
    mixed = rules is not None and len(rules["languages"]) > 1  # and a word alone does not show its language
    languages = [rules | {"languages": [one]} for one in rules["languages"]] if rules and mixed else [rules]
    readings = ([word for *_, word in locate(keyword, one, known)] for one in languages)
    if found := max(readings, key=len):
        return list(dict.fromkeys(found))
    return [word for word in vocabulary if fold(word) == fold(joined)]  # words that the user cut keep their case
