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


def beside(value: Any, decimals: int, *thresholds: float | None) -> str:
    """Format a figure with enough decimals that rounding does not take it across a threshold."""
    limits = [threshold for threshold in thresholds if threshold is not None]
    if not (is_known(value) and limits):
        return number(value, decimals)
    return beside_threshold(value, min(limits, key=lambda threshold: abs(threshold - value)), decimals)


def percent(share: Any) -> str:
    """Format a share with two significant figures, so that a small topic does not read as 0%."""
    if not is_known(share):
        return UNKNOWN
    decimals = min(3, max(0, -1 - math.floor(math.log10(abs(share))))) if share else 0
    return f"{share:z.{decimals}%}".replace("-", "−")


def points(difference: Any) -> str:
    """A difference in share, in percentage points and with its sign."""
    if not is_known(difference):
        return UNKNOWN
    size = abs(100 * difference)
    decimals = min(5, max(1, 1 - math.floor(math.log10(size)))) if size > 0 else 0
    return f"{100 * difference:+z.{decimals}f}".replace("-", "−")


def with_flags(text: str) -> Markup:
    """Escape a message for HTML, and set each command and --flag as code, so that no line breaks inside a flag."""
    flag = r"--[a-z][a-z-]*"
    command = rf"topiccheck (?:audit|compare|report|passages|sample)(?: DIR| TEXTS| {flag}| \d+(?:[-,]\w+)*)+"
    commands = re.sub(command, r'<code class="command">\g<0></code>', str(escape(text)))
    return Markup(re.sub(rf"(?<![^\s(]){flag}", r"<code>\g<0></code>", commands))


def listed(items: Iterable[Any]) -> str:
    """Join the items as in "a, b and c"."""
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last


def quoted(names: Iterable[Any]) -> str:
    return listed(f"“{name}”" for name in names)


def advised_fits(text: str) -> list[tuple[str, str]]:
    """The options of a new fit that a next step names, each with its number."""
    return list(dict.fromkeys(re.findall(r"--(iterations|topics|runs) (\d+)", text)))
