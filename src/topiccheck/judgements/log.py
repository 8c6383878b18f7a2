"""The log of judgements. Entries are only ever added to it, and the judgements are what they add up to.

An entry sets or removes values under keys. A key begins with its kind, such as "name" or "code", and goes on to say
what is judged. topics.py, coding.py and register.py describe the kinds. Two logs of one study are joined by taking
the entries of both, so work that was done in two places is never lost.
"""

import getpass
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

Key = tuple[Any, ...]  # of strings and whole numbers
Change = tuple[Key, Any]  # a key and its new value, which JSON can hold. None removes the key.


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # an account with no name, as in a container
        return ""


@dataclass(frozen=True)
class Entry:
    """One thing that someone did."""

    changes: tuple[Change, ...] = ()
    what: str = ""  # such as "Divided topic 3". Undo passes over an entry without it, such as a coder's keystroke.
    fit: str = ""  # the name of the fit whose topics or question it is about, if any
    asked_before: dict[str, Any] = field(default_factory=dict)  # the options of the question that Undo puts back
    undoes: str = ""  # the id of an earlier entry, which no longer counts. Redo undoes the entry of an Undo.
    who: str = field(default_factory=_user)
    when: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Log:
    entries: tuple[Entry, ...] = ()

    @cached_property
    def ids(self) -> frozenset[str]:
        return frozenset(entry.id for entry in self.entries)

    def extended(self, entries: Iterable[Entry]) -> "Log":
        """Return the log followed by those of these entries that it lacks."""
        new = [entry for entry in entries if entry.id not in self.ids]
        return Log((*self.entries, *new)) if new else self

    def values(self, *start: Any) -> dict[Key, Any]:
        """Return the values whose keys begin with `start`, by the rest of their keys. The latest comes last."""
        of_the_kind = self._state.get(start[0], {})
        return {key[len(start) :]: value for key, value in of_the_kind.items() if key[: len(start)] == start}

    def history(self, kind: str) -> dict[Key, list[Any]]:
        """Return all the values that each key of this kind has had, with None where it was removed."""
        past: dict[Key, list[Any]] = {}
        for key, value in (change for entry in self._counting for change in entry.changes if change[0][0] == kind):
            if value not in past.setdefault(key[1:], [])[-1:]:
                past[key[1:]].append(value)
        return past

    def clearing(self, *start: Any) -> list[Change]:
        """Return the changes that remove every key which begins with `start`."""
        return [((*start, *rest), None) for rest in self.values(*start)]

    def undone_in(self, other: "Log") -> list[Entry]:
        """Return the steps that count here, and that the other log has taken back."""
        return [entry for entry in self._counting if entry.what and entry.id in other._undone]

    def last_step(self, fit: str) -> Entry | None:
        """Return the entry that Undo would take back in a study of this fit."""
        return next((entry for entry in reversed(self._counting) if entry.what and entry.fit in ("", fit)), None)

    def last_undo(self, fit: str) -> tuple[Entry, Entry] | None:
        """Return the Undo that Redo would take back, and the step that it undid. A later step leaves none to redo."""
        steps = {entry.id: entry for entry in self.entries if entry.what and entry.fit in ("", fit)}
        for entry in reversed(self.entries):
            if entry.id in steps:
                break
            if entry.undoes in steps and entry.id not in self._undone:
                return entry, steps[entry.undoes]
        return None

    @cached_property
    def _undone(self) -> set[str]:
        """The ids of the entries that no longer count. Redo can bring back an undone step, but not a replaced one."""
        named = {entry.undoes for entry in self.entries}
        return {entry.undoes for entry in self.entries if entry.what or entry.id not in named}

    @cached_property
    def _counting(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.id not in self._undone]

    @cached_property
    def _state(self) -> dict[str, dict[Key, Any]]:
        """The current values, by kind and then by key."""
        kinds: dict[str, dict[Key, Any]] = {}
        for entry in self._counting:
            for key, value in entry.changes:
                state = kinds.setdefault(key[0], {})
                if state.get(key) != value:  # a value that is given again keeps its place in the order
                    state.pop(key, None)
                    if value is not None:
                        state[key] = value
        return kinds
