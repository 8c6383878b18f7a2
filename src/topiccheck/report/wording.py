"""Figures and lists as a reader expects to see them."""

import math
import re
from collections.abc import Iterable
from typing import Any

import pandas as pd
from markupsafe import Markup, escape

from topiccheck.checks.topics.verdicts import beside_threshold

UNKNOWN = "–"


def is_known(value: Any) -> bool:
    """False for None, NaN and the empty text."""
    return not pd.isna(value) and value != ""


def number(value: Any, decimals: int = 2) -> str:
    return f"{value:z,.{decimals}f}" if is_known(value) else UNKNOWN


def beside(value: Any, decimals: int, *thresholds: float) -> str:
    """Never rounded across a threshold, which would contradict the level that stands next to it."""
    if not is_known(value):
        return UNKNOWN
    return beside_threshold(value, min(thresholds, key=lambda threshold: abs(threshold - value)), decimals)


def percent(share: Any) -> str:
    """With two significant figures, so that a small topic does not read as 0%."""
    if not is_known(share):
        return UNKNOWN
    decimals = min(3, max(0, -1 - math.floor(math.log10(share)))) if share > 0 else 0
    return f"{share:.{decimals}%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def with_flags(text: str) -> Markup:
    """Escaped for HTML, with each --flag set as code, so that no line ends in the middle of one."""
    return Markup(re.sub(r"(?<!\S)--[a-z][a-z-]*", r"<code>\g<0></code>", str(escape(text))))


def listed(items: Iterable[Any]) -> str:
    """As in "a, b and c"."""
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last
