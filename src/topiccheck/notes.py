"""What a workflow tells its user besides the tables."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

Progress = Callable[[str, float], None]
"""Takes the name of a stage and the fraction of it that is done."""

logger = logging.getLogger("topiccheck")

EXAMPLES = " They begin like this: "  # what follows quotes the texts, so --no-texts removes it from the note
STRAY = 0.002
Affected = Literal["", "verdicts", "curves", "differences"]


@dataclass(frozen=True)
class Note:
    """A choice made for the user, a warning about the data or the fit, or a check that was left out.

    The `code` names the kind of note, such as "few-units". It stays the same when the wording changes, so programs
    and tests can look for it. A warning that can change a finding says what it `affects`. It is shown first, and
    again beside that part.
    """

    kind: Literal["choice", "warning", "omitted"]
    text: str
    affects: Affected = ""
    code: str = ""
    brief: str = field(default="", compare=False)  # the terminal lists a routine choice by these few words

    @classmethod
    def choice(cls, code: str, text: str, brief: str = "") -> "Note":
        return cls("choice", text, "", code, brief)

    @classmethod
    def warning(cls, code: str, text: str, affects: Affected = "") -> "Note":
        return cls("warning", text, affects, code)

    @classmethod
    def left_out(cls, code: str, text: str, part: float, affects: Affected = "", brief: str = "") -> "Note":
        """Return a warning that this `part` of the documents was left out, or a mere choice if it is under STRAY."""
        return cls.warning(code, text, affects) if part > STRAY else cls.choice(code, text, brief)

    @classmethod
    def omitted(cls, code: str, text: str) -> "Note":
        return cls("omitted", text, "", code)

    def record(self) -> dict[str, str]:
        """Return the note as summary.json lists it. One that an earlier release stored has no code."""
        return {"kind": self.kind} | ({"code": self.code} if self.code else {}) | {"text": self.text}


def announce(notes: Iterable[Note]) -> None:
    """Log notes as soon as they are known, so that a wrong choice can be stopped before a long fit."""
    for note in notes:
        level = logging.WARNING if note.kind == "warning" else logging.INFO
        logger.log(level, note.text, extra={"code": note.code, "brief": note.brief})
