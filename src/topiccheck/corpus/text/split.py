"""A long text to the parts that --split asks for."""

import re
from bisect import bisect_left
from itertools import pairwise
from typing import Any

from topiccheck.corpus.text.unspaced import is_unspaced, segments

LONGEST_SENTENCE = 300  # words. Where no sentence ends within this, or within three parts, the cut falls between words.

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\r\r|\u2029")
_LINE_END = re.compile(r"[\r\n\u2029]")
_WORD = re.compile(r"\S+\s*|\s+")
_CLOSING, _OPENING = "\"'”’»«)]」』）", "\"'“‘„«»([¿¡"
_STOPS = tuple(".!?…。！？।॥؟۔։።")
# Words that usually stand before a name or a number, so that their full stop ends no sentence.
_ABBREVIATIONS = re.compile(
    r"mrs?|ms|messrs|dr|prof|rev|hon|gent|rt|st|ste|mt|gen|col|capt|lt|lieut|sgt|maj|adm|gov|sen|rep|mme|mlle|mm|sra?|hr|fr"
    r"|nos?|nr|vol|art|ch|sec|fig|pp|cf|vs|viz|al|bzw|vgl|jan|feb|aug|sept|oct|nov|dec|(?:[^\W\d]\.)*[^\W\d]"
)


def split_text(text: Any, split: str | int, segment: bool) -> list[Any]:
    """A text's paragraphs, even parts of about `split` words, or for "sentences:N" such parts of whole sentences.

    An empty text is one part.
    """
    if split == "paragraph":
        parts = _PARAGRAPH_BREAK.split(text) if isinstance(text, str) else []
        return [part for part in parts if part.strip()] or [text]
    words = _words(text, segment) if isinstance(text, str) else text
    if isinstance(split, str):
        cuts = _sentence_cuts(words, int(split.partition(":")[2]))
    else:
        n_parts = max(1, round(len(words) / split))
        cuts = [len(words) * part // n_parts for part in range(n_parts + 1)]
    parts = [words[a:b] for a, b in pairwise(cuts)]
    return ["".join(part) for part in parts] if isinstance(text, str) else parts


def describe_split(split: str | int) -> str:
    """What the parts are, for a paper's methods."""
    if split == "paragraph":
        return "paragraphs"
    if isinstance(split, str):
        return f"runs of whole sentences, of about {split.partition(':')[2]} words,"
    return f"parts of about {split} words"


def _words(text: str, segment: bool) -> list[str]:
    """Each with the space that follows it, since a line end after a hyphen tells of a broken word."""
    if segment and is_unspaced(text):
        return [word for stretch in segments(text.strip()) for word in _WORD.findall(stretch)]
    return _WORD.findall(text.strip())


def _sentence_cuts(words: list[str], size: int) -> list[int]:
    """Where each part begins, and the last ends. Each cut is the sentence end nearest to an even share of the rest.

    One that ends a paragraph wins if it is at most half a part away, since a new paragraph often has a new subject.
    """
    cased = not all(map(str.islower, filter(str.isalpha, (word[:1] for word in words))))
    ends = [at for at, pair in enumerate(pairwise([*words, ""]), 1) if _ends_sentence(*pair, cased)]
    breaks = [end for end in ends if _LINE_END.search(words[end - 1])]
    cuts, reach = [0], max(3 * size, LONGEST_SENTENCE)
    while (left := len(words) - cuts[-1]) >= 1.5 * size:
        start = cuts[-1]
        even = start + left // round(left / size)
        near = [end for end in _around(ends, even) if start + size // 4 < end <= start + reach]
        best = [end for end in _around(breaks, even) if abs(end - even) < size / 2]
        cuts.append(min(best or near, key=lambda end: abs(end - even), default=even))
    return cuts if len(cuts) > 1 and cuts[-1] == len(words) else [*cuts, len(words)]


def _around(places: list[int], place: int) -> list[int]:
    """Of rising places, the nearest on each side."""
    after = bisect_left(places, place)
    return places[max(after - 1, 0) : after + 1]


def _ends_sentence(word: str, following: str, cased: bool) -> bool:
    """In a text without capitals, a small letter may begin a sentence."""
    bare = word.rstrip().rstrip(_CLOSING)
    if not bare.endswith(_STOPS):
        return bool(_PARAGRAPH_BREAK.search(word))
    if cased and following.lstrip(_OPENING)[:1].islower() and not _PARAGRAPH_BREAK.search(word):
        return False
    return not (bare.endswith(".") and _ABBREVIATIONS.fullmatch(bare[:-1].lstrip(_OPENING).lower()))
