"""Finding a phrase in all the texts, by the rules of report/page/scripts/words.js.

Each text is kept as its folded words with one space between them, so that most searches are for a plain substring.
"""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import regex

_OPTIONAL = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0655\u0670]")
_UNSPACED = regex.compile(
    r"[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]",
)
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_STOPS = ".,;:!?"  # a phrase runs across these only if it has one itself
_ASCII = bytes(
    code if code > 127 else ord("." if chr(code) in _STOPS else chr(code).lower() if chr(code).isalnum() else " ")
    for code in range(256)
)


class _Letters(dict[int, str]):
    """For str.translate: a letter in its plain form, nothing for an accent, and a space for any other sign."""

    def __missing__(self, code: int) -> str:
        bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", chr(code)).lower())
        bare = bare.translate(str.maketrans("ςıʼ", "σi'"))
        plain = bare if len(bare) == 1 else chr(code)
        kept = plain in _STOPS or unicodedata.category(plain)[0] in "LMN"
        return self.setdefault(code, "" if _OPTIONAL.match(chr(code)) else plain if kept else " ")


_LETTERS = _Letters()


def _words(text: str) -> list[bytes]:
    """With "." for each stop."""
    if not text.isascii():
        text = _BEYOND_ASCII.sub(lambda run: run[0].translate(_LETTERS), text)
    return text.encode().translate(_ASCII).replace(b".", b" . ").split()


class Index:
    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [b" %b " % b" ".join(_words(text)) for text in texts]

    def rows_with(self, phrase: str, among: np.ndarray | None = None) -> np.ndarray:
        """The rows that have it as whole words, or else with its last word unfinished. `among` keeps its order."""
        rows = range(len(self._texts)) if among is None else among.tolist()
        words, texts, found = [word for word in _words(phrase) if word != b"."], self._texts, list[int]()
        unspaced = _UNSPACED.search(phrase) is not None
        for end in (b" ", b"") if words else ():
            if unspaced or re.search(f"[{_STOPS}].", phrase.strip()):
                start, gap = (b"", rb"[ .]{0,5}") if unspaced else (b" ", rb" (?:\. )*")
                pattern = re.compile(start + gap.join(map(re.escape, words)) + (b"" if unspaced else end))
                longest = max(words, key=len)
                found = [row for row in rows if longest in texts[row] and pattern.search(texts[row])]
            else:
                sought = b" " + b" ".join(words) + end
                found = [row for row in rows if sought in texts[row]]
            if found:
                break
        return np.array(found, int)
