"""Finding a phrase in all the texts, by the rules of report/page/scripts/words.js.

Each text is kept as its folded words with one space between them, so that most searches are for a plain substring.
"""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import regex

# Scripts without spaces between words. Each of their characters counts as a word.
_UNSPACED = regex.compile(r"[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]")
# Accents, Hebrew and Arabic vowel signs, and signs that are not printed.
_IGNORED = regex.compile(
    r"(?=\p{M})[\u0300-\u036f\u0591-\u05c7\u064b-\u0655\u0670\ufe00-\ufe0f]|[\u00ad\u0640\u200d-\u200f\u2060\ufeff]"
)
_STOP = re.compile("[.,;:!?。、،؛؟।]")
_NO_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]")
_RESPELT = str.maketrans({"ς": "σ", "ı": "i", "ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ʼ": " "})
_LINE_END_HYPHEN = re.compile(r"[-\u00ad\u2010¬][ \t\r]*\n[ \t\r\n]*")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


class _Folded(dict[int, str]):
    """For str.translate: a letter in its plain form, nothing for an accent, "." for a stop, and else a space."""

    def __missing__(self, code: int) -> str:
        if _IGNORED.match(character := chr(code)):
            plain = ""
        elif _NO_LETTER.match(character):
            plain = "." if _STOP.search(unicodedata.normalize("NFKD", character)) else " "
        elif _UNSPACED.match(character):
            plain = f" {unicodedata.normalize('NFKC', character)} "
        else:
            bare = _IGNORED.sub("", unicodedata.normalize("NFKD", character).lower())
            plain = _NO_LETTER.sub(" ", bare.translate(_RESPELT))
        return self.setdefault(code, plain)


_FOLDED = _Folded()
_FOLDED_BYTES = bytes(ord(_FOLDED[code]) if code < 128 else code for code in range(256))  # much quicker for ASCII


def _folded(text: str) -> bytes:
    """Its words and stops, each between spaces. A hyphen at a line's end stays, as "-"."""
    text = unicodedata.normalize("NFC", text)
    parts = _LINE_END_HYPHEN.split(text) if "\n" in text else [text]
    if not text.isascii():
        parts = [_BEYOND_ASCII.sub(lambda run: run[0].translate(_FOLDED), part) for part in parts]
    plain = b"-".join(part.encode().translate(_FOLDED_BYTES) for part in parts)
    return b" %b " % b" ".join(plain.replace(b".", b" . ").split())


class Index:
    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [_folded(text) for text in texts]
        self._hyphenated = [b"-" in text for text in self._texts]

    def rows_with(self, phrase: str, among: np.ndarray | None = None) -> np.ndarray:
        """The rows that have it as whole words, or else with its last word unfinished. `among` keeps its order."""
        rows = range(len(self._texts)) if among is None else among.tolist()
        sought = _folded(phrase).decode().strip(" .-")
        found = (self._having(sought, rows, whole=True) or self._having(sought, rows, whole=False)) if sought else []
        return np.array(found, int)

    def _having(self, sought: str, rows: Iterable[int], whole: bool) -> list[int]:
        """A hyphen at a line's end may stand within a word or between two. Stops are crossed only if one is sought."""
        words, has_stop = re.findall("[^ .-]+", sought), "." in sought
        spelt = ("[ .-]+" if has_stop else "[ -]+").join("-?".join(word) for word in words)
        pattern = re.compile(f"[ -]{spelt}{'[ -]' if whole else ''}".encode())
        substring, longest = f" {' '.join(words)}{' ' if whole else ''}".encode(), max(words, key=len).encode()
        texts, hyphenated = self._texts, self._hyphenated
        return [
            row
            for row in rows
            if (
                longest in texts[row].replace(b"-", b"") and pattern.search(texts[row])
                if has_stop or hyphenated[row]
                else substring in texts[row]
            )
        ]
