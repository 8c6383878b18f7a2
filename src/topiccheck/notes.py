"""What a workflow tells its user besides the tables."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

Progress = Callable[[str, float], None]
"""Takes the name of a stage and the fraction of it that is done."""

logger = logging.getLogger("topiccheck")


@dataclass(frozen=True)
class Note:
    """A choice made for the user, a warning about the data or the fit, or a check that was left out."""

    kind: Literal["choice", "warning", "omitted"]
    text: str


def announce(notes: Iterable[Note]) -> None:
    """Log notes as soon as they are known, so that a wrong choice can be stopped before a long fit."""
    for note in notes:
        logger.log(logging.WARNING if note.kind == "warning" else logging.INFO, note.text)
