"""Scripts that put no spaces between words: Chinese, Japanese, Thai, Lao, Khmer and Burmese."""

import importlib.util
import re

from topiccheck.errors import import_extra

_CJK = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
_THAI = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"  # and its neighbours
_RUN = re.compile(f"([{_CJK}{_THAI}]+)")
_LONG_RUN = re.compile(f"[{_CJK}]{{7,}}|[{_THAI}]{{15,}}")
_SPACED = re.compile(f"[{_CJK}{_THAI}] [{_CJK}{_THAI}]")
_FIRST_BYTES = (0xE0, 0xE1, *range(0xE3, 0xEA), 0xEF, 0xF0)  # of these scripts in UTF-8


def can_segment() -> bool:
    return importlib.util.find_spec("icu4py") is not None


def is_unspaced(text: str) -> bool:
    """Whether much of a text is in long runs of such a script."""
    return _may_hold_one(text) and sum(map(len, _LONG_RUN.findall(text))) > 0.3 * len(text)


def needs_segmenting(text: str) -> bool:
    """Whether it holds such a script, and nobody has put spaces between the words."""
    if not (_may_hold_one(text) and _RUN.search(text)):
        return False
    return not _SPACED.search(text) or bool(_LONG_RUN.search(text))


def _may_hold_one(text: str) -> bool:
    """A test for such a script that is ten times as fast as a search."""
    return not text.isascii() and any(map(text.encode(errors="ignore").__contains__, _FIRST_BYTES))


def segments(text: str) -> list[str]:
    """The text, cut before and after each word of such a script by ICU's dictionaries."""
    breaker = import_extra("icu4py.breakers", "cjk", "Finding the words of Chinese, Japanese or Thai").WordBreaker
    stretches = enumerate(_RUN.split(text))
    return [part for place, stretch in stretches for part in (breaker(stretch, "und") if place % 2 else [stretch])]
