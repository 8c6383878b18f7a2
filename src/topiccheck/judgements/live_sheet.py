"""The work on one draw in the live page, as a view of the log. Each keystroke adds an entry, and counts at once."""

from dataclasses import dataclass
from typing import Any

from topiccheck.judgements.coding import CODE, CODER, SUBJECT, WORD, Draw
from topiccheck.judgements.log import Change, Key, Log
from topiccheck.judgements.same_passages import Passages, checksum

PLACE = "place"  # in the log: where the coder is, what they were typing, and which key ticks each subject


@dataclass(frozen=True)
class LiveSheet:
    log: Log
    passages: Passages
    draw: Draw

    @property
    def _hand(self) -> str:
        return f"sheet {self.draw.name}"

    def record(self) -> dict[str, Any] | None:
        """Return the work as the coder's page holds it, or None if the sheet has never been opened."""
        if not (place := self._own(PLACE).get(())):
            return None
        subjects = sorted(self._own(SUBJECT).items(), key=lambda item: item[0][0].casefold())
        return {
            "coder": self._own(CODER).get((), ""),
            "subjects": [
                {"name": name, "definition": text, "key": place["keys"].get(name, "")} for (name,), text in subjects
            ],
            "codes": sorted([passage, subjects] for (passage, _), subjects in self._codes().items()),
            "words": sorted([shown, picked] for (shown,), picked in self._own(WORD).items()),
        } | place["page"]

    def revision(self) -> str:
        """Return a checksum of the work, by which a tab that has not seen all of it is known."""
        return checksum(repr(self.record()))

    def changes_to(self, record: dict[str, Any]) -> list[Change]:
        """Return the changes that make this record the sheet's work. They touch no other sheet and no file's codes."""
        codes, subjects = dict(record["codes"]), record["subjects"]
        marks = self.passages.marks(codes)
        keys = {one["name"]: one.get("key", "") for one in subjects}
        wanted: dict[str, dict[Key, Any]] = {
            CODER: {(): record["coder"]},
            SUBJECT: {(one["name"],): one["definition"] for one in subjects},
            CODE: {(passage, marks.get(passage, "")): own for passage, own in codes.items()},
            WORD: {(shown,): picked for shown, picked in record["words"]},
            PLACE: {(): {"page": {name: record.get(name, {}) for name in ("view", "at", "drafts")}, "keys": keys}},
        }
        changes: list[Change] = []
        for kind, values in wanted.items():
            now = self._codes() if kind == CODE else self._own(kind)
            differing = [key for key in now | values if now.get(key) != values.get(key)]
            changes += [((kind, self._hand, *key), values.get(key)) for key in differing]
        return changes

    def _own(self, kind: str) -> dict[Key, Any]:
        return self.log.values(kind, self._hand)

    def _codes(self) -> dict[Key, list[str]]:
        """Those that were given to the texts as they are now."""
        return {key: subjects for key, subjects in self._own(CODE).items() if self.passages.is_unchanged(*key)}
