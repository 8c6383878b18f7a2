"""Forms to words, by the rules. Each distinct form is analysed once, and the texts are then mapped as arrays."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from topiccheck.corpus.columns import as_text
from topiccheck.corpus.text.forms import GIVEN, PAUSE, SIGNS, STOP, Forms, find_forms, find_pieces, wildcards
from topiccheck.corpus.text.lemmas import look_up
from topiccheck.corpus.text.phrases import Phrases
from topiccheck.corpus.text.rules import Rules
from topiccheck.corpus.text.spelling import Speller, is_clean, is_short_name, is_word, tidy
from topiccheck.corpus.types import Tokens
from topiccheck.corpus.vocabulary import blocks, concatenate, expand, renumber


class Cutter:
    """The rules of one language, ready for use.

    A form first gives its words as phrases see them, with the stop words and with "" for a mark. A word that the user
    cut still begins with GIVEN. `kept` then says what is counted.
    """

    def __init__(self, rules: Rules, language: int) -> None:
        self._rules, self._language = rules, rules.languages[language]
        self.speller = Speller(rules, self._language)
        listed = self._language.stopwords if rules.own_stopwords is None else rules.own_stopwords
        self.more = {self.listed_key(entry) for entry in rules.more_stopwords if entry not in rules.stop_patterns}
        self.stop = {self.key(tidy(word)) for word in listed} | self.more
        self._patterns = wildcards(self.key(tidy(entry)) for entry in rules.stop_patterns)

    def stops(self, key: str) -> bool:
        return key in self.stop or bool(self._rules.stop_patterns and self._patterns.fullmatch(key))

    def matches_any(self, entry: str, keys: Collection[str]) -> bool:
        """Whether a stop word of the user's removes one of these. What a pattern such as @* removed is gone already."""
        if entry not in self._rules.stop_patterns:
            return self.listed_key(entry) in keys
        return entry[0] in SIGNS or any(map(wildcards([self.key(tidy(entry))]).fullmatch, keys))

    def key(self, word: str) -> str:
        return self.speller.key(self.speller.shown(word))

    def listed_key(self, entry: str) -> str:
        """An entry may be written as in the texts, like Hon. or l'État."""
        words = [word for word in self.speller.parts(entry) if is_word(word) or is_short_name(word.lower())]
        whole = self._rules.pretokenized or self._rules.origin == "counts" or len(words) != 1
        return self.key(tidy(entry) if whole else words[0])

    def words(self, form: str) -> list[str]:
        if form in (STOP, PAUSE) or form.startswith(GIVEN):
            return [form if form.startswith(GIVEN) else ""]
        return self.speller.words(form)

    def phrase_words(self, phrase: str) -> list[str]:
        if self._rules.pretokenized:
            return [self.in_phrase(GIVEN + word) for word in phrase.split()]
        pieces = find_pieces(phrase.replace("_", " ").strip(" .,;:"), self._rules.segmented)
        return [word for piece in pieces for *_, form in find_forms(piece, self._rules) for word in self.words(form)]

    def in_phrase(self, word: str) -> str:
        return self.speller.shown(tidy(word[1:])) if word.startswith(GIVEN) else word

    def kept(self, word: str, vocabulary: Collection[str] | None = None) -> str:
        """The word as it is counted, or "". Another tool's vocabulary may hold what we would not take for a word."""
        if given := word.startswith(GIVEN):
            word = word[1:]
            word = word if word in (vocabulary or ()) else "_".join(unicodedata.normalize("NFC", as_text(word)).split())
        if not word or self.stops(self.key(tidy(word)) if given else self.speller.key(word)):
            return ""
        named = self._rules.short_names and is_short_name(word)
        if vocabulary is None and not (
            (given or named or is_word(word)) and (not self._rules.strict or is_clean(word))
        ):
            return ""
        if self._rules.lemmas:
            word = self._lemma(self.in_phrase(GIVEN + word) if given else word, vocabulary or ())
        return word if vocabulary is None or word in vocabulary else ""

    def _lemma(self, word: str, vocabulary: Collection[str]) -> str:
        lemma = self._language.lemmas.get(word, word if word in vocabulary else None)
        lemma = lemma or look_up(word, self._language.code, self.speller, vocabulary)
        return "" if self.speller.key(lemma) in self.more else lemma


def phrase_trees(rules: Rules, cutters: Sequence[Cutter]) -> list[Phrases]:
    """The user's phrases are joined before those that were found."""
    given = Phrases(cutter.phrase_words(phrase) for phrase in rules.phrases for cutter in cutters)
    return [tree for tree in (given, Phrases(map(str.split, rules.found_phrases))) if tree.phrases]


class Wording:
    """The words of a corpus's forms, with phrases joined and nothing left out."""

    def __init__(self, forms: Forms, rules: Rules) -> None:
        self._cutters = [Cutter(rules, number) for number in range(len(rules.languages))]
        ids: dict[tuple[int, str], int] = {}
        flat, starts = list[int](), [0]
        for language, form in zip(forms.language.tolist(), forms.written, strict=True):
            flat += [ids.setdefault((language, word), len(ids)) for word in self._cutters[language].words(form)]
            starts.append(len(flat))
        self._table = Tokens(np.array(flat, np.int32), np.array(starts), len(ids))  # the words of each form
        self._words = list(ids)
        self.in_phrases = [self._cutters[language].in_phrase(word) for language, word in ids]  # [word]
        self._trees = []
        for tree in phrase_trees(rules, self._cutters):
            self._trees.append((tree, tree.letters(self.in_phrases)))
            self._words += [(0, phrase) for phrase in tree.joined]
            self.in_phrases += tree.joined

    def of(self, forms: Tokens) -> Tokens:
        words = expand(forms, self._table)
        for tree, letters in self._trees:
            words = tree.join(words, letters)
        return words

    def renumbered(self, forms: Tokens, new_ids: np.ndarray, n_words: int) -> Iterator[Tokens]:
        """Block by block. Without phrases, stop words can go before the texts are mapped."""
        if self._trees:
            return (renumber(self.of(block), new_ids, n_words) for _, block in blocks(forms))
        table = renumber(self._table, new_ids, n_words)
        return (expand(block, table) for _, block in blocks(forms))

    def kept(self, vocabulary: Collection[str] | None = None) -> list[str]:
        """[word]."""
        return [self._cutters[language].kept(word, vocabulary) for language, word in self._words]


def cut(forms: Forms, rules: Rules, vocabulary: Iterable[str] | None = None) -> tuple[Tokens, list[str]]:
    """The words that are counted. They are numbered as they come, or by a fixed vocabulary."""
    wording = Wording(forms, rules)
    ids = {word: number for number, word in enumerate(vocabulary or ())}
    kept = wording.kept(None if vocabulary is None else ids)
    new_ids = np.array([ids.setdefault(word, len(ids)) if word else -1 for word in kept], np.int32)
    return concatenate(wording.renumbered(forms.tokens, new_ids, len(ids)), len(ids)), list(ids)


def unwanted(words: Iterable[str], rules: Rules) -> np.ndarray:
    """bool [word], for the words of counts."""
    cutter = Cutter(rules, 0)
    return np.array([cutter.stops(cutter.key(tidy(w))) or (rules.strict and not is_clean(w)) for w in words], bool)
