"""From a text to the ids of its words."""

import html
import re
import struct
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, compress, count, pairwise
from typing import Any

import regex

from topiccheck.corpus.columns import as_text
from topiccheck.corpus.text.stopwords import language_code, stop_words
from topiccheck.errors import InputError
from topiccheck.options import Options

_LETTERS = r"[\p{L}\p{M}\p{N}\u200c\u200d]+"
# A word, or else a mark that no phrase runs across.
_WORD_OR_STOP = regex.compile(rf"({_LETTERS}(?:['_·]{_LETTERS})*)|[\p{{Term}}()\[\]—]")
_INVISIBLE = regex.compile(r"[\p{Cf}--[\u200b-\u200d]]", regex.V1)
_APOSTROPHES = str.maketrans("’‘ʼ´`", "'''''")
_FINAL_SIGMA = regex.compile(r"(?<=\w)σ\b")
_ELIDING = ("fr", "it", "ca")  # where l'état is two words
_SYLLABLE = regex.compile(r"[\p{Han}\p{Hangul}]")
_MARK = regex.compile(r"\p{M}")
_UNCLEAN = regex.compile(r"^[b-df-hj-np-tv-xz_]+$|(.)\1\1")
_TAG = re.compile(
    r"</?(?:[abipu]|br|hr|div|span|em|strong|h[1-6]|[ou]l|li|img|su[bp]|font|blockquote|table|t[rdh]|html|body)"
    r"(?:\s[^<>=]*=[^<>]*|\s*/)?>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{1,8};")
_PARAGRAPH_BREAK = regex.compile(r"\n[^\S\n]*\n|\r\r|\u2029")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]{7,}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{15,}")


def fold(text: str) -> str:
    """One spelling for every case, Unicode form and kind of apostrophe."""
    if text.isascii():
        return text.lower().replace("`", "'")
    text = unicodedata.normalize("NFD", _INVISIBLE.sub("", text)).casefold().replace("i\u0307", "i")
    return _FINAL_SIGMA.sub("ς", unicodedata.normalize("NFC", text).translate(_APOSTROPHES))


def is_unspaced(text: str) -> bool:
    """Whether much of a text is in long runs of a script that puts no spaces between words."""
    return not text.isascii() and sum(map(len, _UNSPACED.findall(text))) > 0.3 * len(text)


def split_text(text: Any, split: str | int) -> list[Any]:
    """The paragraphs of a text, or even parts of about `split` words. An empty text is one part."""
    if isinstance(split, str):
        parts = _PARAGRAPH_BREAK.split(text) if isinstance(text, str) else []
        return [part for part in parts if part.strip()] or [text]
    words = text.split() if isinstance(text, str) else text
    n_parts = max(1, round(len(words) / split))
    parts = [words[a:b] for a, b in pairwise(len(words) * part // n_parts for part in range(n_parts + 1))]
    return [" ".join(part) for part in parts] if isinstance(text, str) else parts


def _without_html(text: str) -> str:
    """Scrapers leave tags and entities, whose names would become frequent words."""
    text = _TAG.sub(" ", text) if "<" in text else text
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


class _Memo(dict):
    """A function's results, so that text is mapped at the speed of a dictionary."""

    def __init__(self, function: Callable[[str], Any]) -> None:
        self.function = function

    def __missing__(self, key: str) -> Any:
        if len(self) > 1_000_000:
            self.clear()
        value = self[key] = self.function(key)
        return value


class Encoder:
    """Numbers words as it meets them, or by a fixed vocabulary, and leaves out those that are not wanted.

    A text is cut at spaces, and each distinct piece is analysed once. An id travels as a string of its four bytes,
    since Python joins strings faster than anything else.
    """

    def __init__(self, options: Options, vocabulary: Sequence[str] | None = None) -> None:
        if options.tokenizer is not None and not callable(options.tokenizer):
            raise InputError("tokenizer must be a function from a text to its words. Pass the one used for the audit.")
        self.ids = {word: number for number, word in enumerate(vocabulary or ())}
        self._fixed = vocabulary is not None
        self._options = options
        self._language = language_code(options)
        self._stop = set() if self._fixed else set(map(fold, stop_words(options)))
        self._phrases: dict[str, list[list[str]]] = {}  # by first word, longest first
        for words in sorted(map(self._phrase_words, options.phrases or ()), key=len, reverse=True):
            if len(words) > 1:
                self._phrases.setdefault(words[0], []).append(words)
        self._found = _Memo(self._find_words)
        self._folded = _Memo(fold)
        self._word_ids = _Memo(self._word_id)
        self._token_ids = _Memo(self._token_id)
        self._piece_ids = _Memo(lambda piece: "".join(map(self._word_ids.__getitem__, self._find_words(piece))))

    def encode(self, text: str | list[str]) -> bytes:
        """The ids of a text's words, as int32s."""
        return self._encode(text).encode("latin-1")

    def _encode(self, text: str | list[str]) -> str:
        if isinstance(text, str) and self._options.tokenizer:
            text = self._tokenized(text, self._options.tokenizer)
        if self._options.pretokenized or not isinstance(text, str):
            pieces = text.split() if isinstance(text, str) else text
            if self._phrases:
                pieces = list(self._join_phrases(pieces, list(map(self._folded.__getitem__, pieces))))
            return "".join(map(self._token_ids.__getitem__, pieces))
        pieces = _without_html(text).split()
        if not self._phrases:
            return "".join(map(self._piece_ids.__getitem__, pieces))
        words = list(chain.from_iterable(map(self._found.__getitem__, pieces)))
        return "".join(map(self._word_ids.__getitem__, self._join_phrases(words, words)))

    @staticmethod
    def _tokenized(text: str, tokenizer: Callable[[str], Any]) -> list[str]:
        words = tokenizer(text)
        if words is None or isinstance(words, str):
            raise InputError(f"tokenizer must return a list of words, but returned a {type(words).__name__}.")
        return list(map(str, words))

    def _phrase_words(self, phrase: str) -> list[str]:
        if self._options.pretokenized or self._options.tokenizer:
            return fold(phrase).split()
        return self._find_words(phrase.replace("_", " ").strip(" .,;:"))

    def _find_words(self, piece: str) -> list[str]:
        """The words in a piece of text, with "" for each mark that ends a clause."""
        piece = fold(piece)
        if piece.isascii() and piece.isalpha():
            return [piece]
        if piece.isascii() and piece[-1:] in ",.;:" and piece[:-1].isalpha():
            return [piece[:-1], ""]
        words = _WORD_OR_STOP.findall(piece.replace("'", " ") if self._language in _ELIDING else piece)
        return [word.removesuffix("'s") for word in words] if self._language == "en" else words

    def _join_phrases(self, words: list[str], folded: list[str]) -> Iterator[str]:
        stretches, done = [], 0
        for start in compress(count(), map(self._phrases.__contains__, folded)):
            for phrase in self._phrases[folded[start]] if start >= done else ():
                if folded[start : start + len(phrase)] == phrase:
                    stretches += [words[done:start], ["_".join(filter(None, phrase))]]
                    done = start + len(phrase)
                    break
        return chain(*stretches, words[done:])

    def _word_id(self, word: str) -> str:
        """For a word that we found. Numbers and single letters are not words."""
        whole = len(word) > 1 or _SYLLABLE.match(word)
        return self._id(word) if self._fixed or (whole and (word[0].isalpha() or "_" in word)) else ""

    def _token_id(self, token: str) -> str:
        """For a word that the user cut. It keeps its case."""
        return self._id(token if token in self.ids else "_".join(unicodedata.normalize("NFC", as_text(token)).split()))

    def _id(self, word: str) -> str:
        if word not in self.ids:
            if self._fixed or not word or fold(word) in self._stop or (self._options.cleanup and not is_clean(word)):
                return ""
            self.ids[word] = len(self.ids)
        return struct.pack("=i", self.ids[word]).decode("latin-1")


def is_clean(word: str) -> bool:
    """De Waal and Barnard's rules: only letters, a vowel, and no letter three times running."""
    bare = _MARK.sub("", unicodedata.normalize("NFD", word.lower()))
    return bare.replace("_", "").isalpha() and not _UNCLEAN.search(bare)
