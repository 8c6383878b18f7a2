"""The start of a text, which stays in memory and in the tables."""

from collections.abc import Sequence

from topiccheck.corpus.columns import as_text

EXCERPT_LENGTH = 300


def excerpt(text: str | Sequence[str]) -> str:
    """How a text begins, cut at a word's end."""
    for length in (EXCERPT_LENGTH + 30, 4 * EXCERPT_LENGTH):  # the first is enough, unless there is much white space
        start = " ".join((text[:length] if isinstance(text, str) else " ".join(text[:length])).split())
        if len(start) > EXCERPT_LENGTH:
            break
    if len(start) > EXCERPT_LENGTH:
        start = start[:EXCERPT_LENGTH].rsplit(" ", 1)[0] + "…"
    return as_text(start)
