"""The stretches of a text whose words are not counted."""

from collections.abc import Iterable

SHORTEST_BLOCK = 12  # words. The kernel has this as RUN, in its own units.
Span = tuple[int, int, int]  # its first character, its end, and the number of its block
QUOTED = -1  # stands for the number of a block in a span of quoted lines


def blanked(text: str, spans: Iterable[Span]) -> str:
    """The text with spaces for these spans, so that each other letter keeps its place."""
    parts, done = [], 0
    for start, end, _ in spans:
        parts += [text[done:start], " " * (end - start)]
        done = end
    return "".join([*parts, text[done:]])
