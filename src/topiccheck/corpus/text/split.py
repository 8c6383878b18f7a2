"""A long text to the parts that --split asks for."""

import re
from itertools import pairwise
from typing import Any

from topiccheck.corpus.text.unspaced import is_unspaced, segments

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\r\r|\u2029")
_WORD = re.compile(r"\S+\s*|\s+")


def split_text(text: Any, split: str | int, segment: bool) -> list[Any]:
    """The paragraphs of a text, or even parts of about `split` words. An empty text is one part."""
    if isinstance(split, str):
        parts = _PARAGRAPH_BREAK.split(text) if isinstance(text, str) else []
        return [part for part in parts if part.strip()] or [text]
    words = _words(text, segment) if isinstance(text, str) else text
    n_parts = max(1, round(len(words) / split))
    parts = [words[a:b] for a, b in pairwise(len(words) * part // n_parts for part in range(n_parts + 1))]
    return ["".join(part) for part in parts] if isinstance(text, str) else parts


def _words(text: str, segment: bool) -> list[str]:
    """Each with the space that follows it, since a line end after a hyphen tells of a broken word."""
    if segment and is_unspaced(text):
        return [word for stretch in segments(text.strip()) for word in _WORD.findall(stretch)]
    return _WORD.findall(text.strip())
