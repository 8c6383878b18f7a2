"""Finding and counting a phrase in all the texts, by the rules of report/page/scripts/words.js.

Each text is kept as its folded words, each between two spaces, so that most searches count a plain substring.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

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
    return b" %b " % b"  ".join(plain.replace(b".", b" . ").split())


class Index:
    def __init__(self, texts: Iterable[str], source: np.ndarray | None = None) -> None:
        """Rows with the same source[row] are the passages of one text, in their order."""
        self._texts = [_folded(text) for text in texts]
        self._hyphenated = [b"-" in text for text in self._texts]
        self._continued = [False] * len(self._texts) if source is None else [*(np.diff(source) == 0).tolist(), False]

    @cached_property
    def words(self) -> np.ndarray:
        """int64 [row]: how many it has, stop words included."""
        return np.array([text.count(b" ") // 2 - text.count(b".") if text.strip() else 0 for text in self._texts], int)

    def rows_with(self, phrase: str, among: np.ndarray | None = None) -> np.ndarray:
        """The rows that use it. `among` keeps its order."""
        rows = np.arange(len(self._texts)) if among is None else among
        return rows[self.uses(phrase, rows)[0] > 0]

    def uses(self, phrase: str, among: np.ndarray | None = None) -> tuple[np.ndarray, bool]:
        """Return how often each row uses the phrase, and True. If none does, count it as a prefix, and return False."""
        rows = np.arange(len(self._texts)) if among is None else among
        counts, sought = np.zeros(len(rows), int), _folded(phrase).decode().strip(" .-")
        longest = b" " + max(re.split("[ .-]", sought), key=len).encode()
        has = np.array([longest in text for text in self._texts], bool) | self._hyphenated
        possible = np.flatnonzero((has | (np.roll(has, -1) & self._continued))[rows])
        for whole in (True, False) if sought else ():
            counts[possible] = self._counts(sought, rows[possible].tolist(), whole)
            if counts.any():
                return counts, whole
        return counts, True

    def _counts(self, sought: str, rows: list[int], whole: bool) -> np.ndarray:
        """A hyphen at a line's end may stand within a word or between two. Stops are crossed only if one is sought.

        A use that was cut in two with its text counts for the passage in which it begins.
        """
        words, has_stop = re.findall("[^ .-]+", sought), "." in sought
        spelt = ("[ .-]+" if has_stop else "[ -]+").join("-?".join(word) for word in words)
        found = re.compile(f"[ -]{spelt}{'(?=[ -])' if whole else ''}".encode()).findall
        substring, each = f" {'  '.join(words)}{' ' if whole else ''}".encode(), [word.encode() for word in words]
        texts, hyphenated = self._texts, self._hyphenated
        counts = [
            (len(found(texts[row])) if all(map(texts[row].replace(b"-", b"").__contains__, each)) else 0)
            if has_stop or hyphenated[row]
            else texts[row].count(substring)
            for row in rows
        ]
        ends = tuple(f" {word} {stop}".encode() for word in words[:-1] for stop in ("", " . ")[: 1 + has_stop])
        for at, row in enumerate(rows if ends else ()):
            if self._continued[row] and texts[row].endswith(ends):
                counts[at] = len(found(texts[row] + texts[row + 1])) - len(found(texts[row + 1]))
        return np.array(counts, int)
