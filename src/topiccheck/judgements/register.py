"""Things that stay the same when their names change: the subjects of a study, and its coders.

The log has the keys (kind, id, field). An id is made from the first name, so two copies of a log give one name one id.
"""

from functools import cached_property
from itertools import count, takewhile
from typing import Any

from topiccheck.judgements.log import Change, Log
from topiccheck.judgements.same_passages import checksum
from topiccheck.judgements.spellings import subject_key

CODER = "coder"
FIRST_NAME, NAME = "first name", "name"


class Register:
    """The subjects or the coders of a log. Every change is gathered in `changes`, for a new entry."""

    def __init__(self, log: Log, kind: str) -> None:
        self.changes: list[Change] = []
        self._kind, self._values, self._past = kind, log.values(kind), log.history(kind)

    def __contains__(self, one: str) -> bool:
        return (one, FIRST_NAME) in self._values

    @property
    def all_ids(self) -> list[str]:
        return [one for one, field in self._values if field == FIRST_NAME]

    def get(self, one: str, field: str) -> Any:
        return self._values.get((one, field))

    def set(self, one: str, field: str, value: Any) -> None:
        if self.get(one, field) != value:
            self._values[one, field] = value
            self._past.setdefault((one, field), []).append(value)
            self.changes.append(((self._kind, one, field), value))
            vars(self).pop("_by_name", None)
            self.keep(one)

    def keep(self, one: str) -> None:
        """Repeat its first name in the new entry, so that it still exists if the step that added it is undone."""
        if one in self and (change := ((self._kind, one, FIRST_NAME), self.get(one, FIRST_NAME))) not in self.changes:
            self.changes.append(change)

    def past(self, one: str, field: str) -> list[Any]:
        """Return every value that the field has had since it was last cleared."""
        return list(takewhile(lambda value: value is not None, reversed(self._past.get((one, field), []))))

    def name(self, one: str) -> str:
        return self.get(one, NAME) or self.get(one, FIRST_NAME)

    def all_names(self, one: str) -> list[str]:
        return [self.get(one, FIRST_NAME), *self.past(one, NAME)]

    def named(self, name: str) -> str | None:
        """Return the id that has this name today."""
        return self._by_name.get(subject_key(name))

    def current(self, one: str) -> str:
        """Return the id that stands for this one today. Two that got one name in two copies of the log are merged."""
        return self._by_name[subject_key(self.name(one))]

    def was_named(self, one: str, name: str) -> bool:
        return subject_key(name) in map(subject_key, self.all_names(one))

    def find(self, name: str) -> str | None:
        """Return the id that has this name, or else the latest that once had it."""
        earlier = (self.current(one) for one in reversed(self.all_ids) if self.was_named(one, name))
        return self.named(name) or next(earlier, None)

    def new(self, name: str) -> str:
        ids = (self._kind[0] + checksum(f"{subject_key(name)} {number}")[:8] for number in count())
        self.set(one := next(one for one in ids if one not in self), FIRST_NAME, name)
        return one

    def rename(self, one: str, name: str) -> None:
        if self.name(one) != name:
            for same in [other for other in self._standing() if self.current(other) == one]:
                self.set(same, NAME, name)

    def _standing(self) -> list[str]:
        return self.all_ids

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return {subject_key(self.name(one)): one for one in reversed(self._standing())}
