"""The study's one codebook. Codes name a subject by its id, so renaming, merging and nesting rewrite none of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from topiccheck.corpus.columns import listing
from topiccheck.errors import InputError
from topiccheck.judgements.log import Log
from topiccheck.judgements.register import FIRST_NAME, NAME, Register
from topiccheck.judgements.spellings import NONE, subject_key
from topiccheck.notes import Note

SUBJECT, CODE = "subject", "code"
# A subject's fields in the log, beside its names.
DEFINITION, BROADER, REMOVED = "definition", "broader", "removed"
MERGED = "merged"  # [the subject that it was merged into, whether it was nested in another part of that merge]
WHOLE = "whole"  # it was made by a merge, and so may have yeses from passages that were not asked all its parts
SAME = "same"  # a page makes up an id for a subject that is added there, and this maps that id to ours
Answers = dict[str, bool]  # [subject's id]: yes or no. A subject that was not asked is left out.


@dataclass(frozen=True)
class Listed:
    """A row that describes a subject: in a table of subjects, or below the passages of a sheet from the page."""

    name: str
    definition: str = ""
    broader: str = ""
    former: Sequence[str] = ()
    id: str = ""
    merged: bool = False


class Codebook(Register):
    def __init__(self, log: Log) -> None:
        super().__init__(log, SUBJECT)
        ticked = {key[-1] for key, answer in log.values(CODE).items() if answer is True}
        for one in sorted(ticked):  # a copy of the log may have cleared the codebook without knowing of these codes
            self._values.setdefault((one, FIRST_NAME), self._past.get((one, FIRST_NAME), [one])[0])
        self._ticked = ticked

    @property
    def ids(self) -> list[str]:
        """Today's subjects, in order of name. One that was removed comes back if a code for it arrives."""
        ticked = self.ticked
        return [one for _, one in sorted(self._by_name.items()) if one in ticked or not self.get(one, REMOVED)]

    @property
    def ticked(self) -> set[str]:
        return set(map(self.current, self._ticked))

    @property
    def retired(self) -> list[str]:
        """The names that subjects had before they were renamed, merged or removed."""
        today = {subject_key(self.name(one)) for one in self.ids}
        return sorted({name for one in self.all_ids for name in self.all_names(one) if subject_key(name) not in today})

    def by_id(self, given: str) -> str | None:
        """Return the subject that a page or a sheet means by an id, which may have been merged since."""
        return one if (one := self.get(given, SAME) or given) in self else None

    def made_up_ids(self) -> dict[str, str]:
        """Return the subject for each id that a page made up."""
        return {given: one for (given, field), one in self._values.items() if field == SAME}

    def successors(self, one: str) -> list[str]:
        """Return this subject, followed by each one that it was merged into."""
        merged = self.get(one, MERGED)
        return [one, *self.successors(merged[0])] if merged and merged[0] in self else [one]

    def current(self, one: str) -> str:
        return super().current(self.successors(one)[-1])

    def above(self, one: str) -> list[str]:
        """Return the broader subjects that it is nested in, from the nearest."""
        chain = [one]
        while (broader := self.get(chain[-1], BROADER)) in self and self.current(broader) not in chain:
            chain.append(self.current(broader))
        return chain[1:]

    def definition(self, one: str) -> str:
        return self.get(one, DEFINITION) or ""

    def answers(self, given: Iterable[Answers]) -> list[Answers]:
        """Turn what was answered about each passage into answers about today's subjects.

        A merged subject that was not asked itself is a yes if any part is, and a no if every part is. A part that was
        nested in another need not have been asked, since the broader question covered it.
        """
        parts = dict[str, dict[str, bool]]()
        for part in set(self.all_ids).difference(self._standing()):
            whole, nested = self.get(part, MERGED)
            parts.setdefault(whole, {})[part] = nested

        def answer(one: str, own: Answers) -> bool | None:
            if one in own or one not in parts:
                return own.get(one)
            found = {part: answer(part, own) for part in parts[one]}
            if any(found.values()):
                return True
            return False if all(found[part] is False or nested for part, nested in parts[one].items()) else None

        same, ids, turned = {one: self.current(one) for one in self._standing()}, self.ids, []
        for own in ({same.get(one, one): yes for one, yes in answers.items()} for answers in given):
            turned.append({one: found for one in ids if (found := answer(one, own)) is not None})
        return turned

    def add(self, name: str) -> str:
        """Return the subject of this name, which is new if there is none."""
        if subject_key(name) in ("", NONE):
            raise InputError("A subject needs a name, other than none.")
        self.set(one := self.named(name) or self.new(name), REMOVED, None)
        return one

    def ask_again(self, names: Iterable[str]) -> None:
        """Add those of these names that were renamed or removed, and which `offer` would therefore pass over."""
        retired = set(map(subject_key, self.retired))
        for name in (name for name in names if subject_key(name) in retired):
            self.add(name)

    def offer(self, names: Iterable[str]) -> dict[str, str]:
        """Add the names of topics and themes that no subject has had, and return today's subjects' ids by name."""
        for name in names:
            if subject_key(name) not in ("", NONE) and not self.find(name):
                self.new(name)
        return {self.name(one): one for one in self.ids}

    def rename(self, one: str, name: str) -> None:
        self._free(name)
        super().rename(one, name)

    def listed(self, name: str) -> str | None:
        """Return the subject in today's codebook that has this name."""
        return one if (one := self.named(name)) in self.ids else None

    def nest(self, one: str, broader: str | None) -> None:
        if broader and one in (broader, *self.above(broader)):
            raise InputError(f'"{self.name(one)}" cannot be a part of "{self.name(broader)}", which is a part of it.')
        self.set(one, BROADER, broader)

    def merge(self, parts: list[str], name: str) -> str:
        """Merge these into a new subject, so that an answer about the whole is never taken for one about a part."""
        above = {part: self.above(part) for part in parts}
        outside = [one for part in parts for one in above[part] if not {one, *self.above(one)} & set(parts)]
        whole = self.new(" + ".join(map(self.name, parts)))
        self.set(whole, DEFINITION, "; ".join(filter(None, map(self.definition, parts))) or None)
        self.set(whole, WHOLE, True)
        self.set(whole, BROADER, outside[0] if outside else None)
        for part in parts:
            self.set(part, MERGED, [whole, not set(above[part]).isdisjoint(parts)])
        self._free(name)
        self.set(whole, NAME, name)
        return whole

    def take(self, rows: Sequence[Listed], place: str, notes: list[Note]) -> dict[str, str]:
        """Add, rename, merge and nest subjects as the rows say. Return the id for each row, by its name's key."""
        before = {one: (self.name(one), self.definition(one)) for one in self.ids}
        former = [self._renamed_by(row) for row in rows]
        claimed = [one for own in former for one in own]
        if twice := [self.name(one) for one in claimed if claimed.count(one) > 1]:
            raise InputError(f'{place} gives "{listing(twice[:1])}" as a former name of two subjects. Keep one.')
        same_name = [[one] if (one := self.listed(row.name)) and one not in claimed else [] for row in rows]
        meant, reused = {}, {subject_key(name) for row in rows for name in row.former}
        for row, own, earlier in zip(rows, same_name, former, strict=True):
            if earlier:
                meant[subject_key(row.name)] = self._gather([*own, *earlier], row.name)
        for row in rows:  # only now are the former names free for new subjects
            one = meant[subject_key(row.name)] = meant.get(subject_key(row.name)) or self._subject_of(row, reused)
            for name in [name for name in row.former if not self.find(name)]:  # sheets may still come back with it
                today = self.name(one)
                self.set(one, NAME, name)
                self.set(one, NAME, today)
            if row.merged:
                self.set(one, WHOLE, True)
            # A page may have been mailed before the definition was changed.
            if row.definition and not (row.id and row.definition in self.past(one, DEFINITION)):
                self.set(one, DEFINITION, row.definition)
        for row in (row for row in rows if row.broader):
            broader = None if subject_key(row.broader) == NONE else self._subject_of(Listed(row.broader), reused)
            self.nest(self.current(meant[subject_key(row.name)]), broader)
        now = {one: self.name(self.current(one)) for one in before}
        if renamed := [f'"{name}" is now "{now[one]}"' for one, (name, _) in before.items() if now[one] != name]:
            text = f"{place} renames or merges subjects, which keep their codes: {listing(renamed, 40)}."
            notes.append(Note.choice("subjects-renamed", text))
        if redefined := [now[one] for one, (_, text) in before.items() if text not in ("", self.definition(one))]:
            notes.append(Note.warning("definition-changed", f"{place} changes the definition of {listing(redefined)}."))
        return meant

    def _renamed_by(self, row: Listed) -> list[str]:
        """Return the subjects that the row renames. A row that was applied before renames nothing a second time."""
        if row.id:
            one = self.by_id(row.id)
            # A spreadsheet may have saved a question mark for each letter of another script.
            is_new = one and not (self.was_named(one, row.name) or self.named(row.name) or "?" in row.name)
            return [one] if one and is_new and self.current(one) == one else []
        own = [one for one in self.all_ids if self.current(one) == self.find(row.name)]
        done = [name for name in row.former if any(self.was_named(one, name) for one in own)]
        found = (self.named(name) for name in row.former if name not in done or not self.named(row.name))
        return list(dict.fromkeys(filter(None, found)))

    def _gather(self, parts: list[str], name: str) -> str:
        if subject_key(name) == NONE:
            raise InputError("A subject needs a name, other than none.")
        if len(parts) > 1:
            return self.merge(parts, name)
        self._free(name)
        self.set(parts[0], NAME, name)
        return parts[0]

    def _subject_of(self, row: Listed, reused: set[str]) -> str:
        """Return the row's subject. A former name still finds it, unless this table gives that name to a new one."""
        if row.id and (one := self.by_id(row.id)):
            return one
        earlier = None if subject_key(row.name) in reused else self.find(row.name)
        one = self.add(self.name(earlier) if earlier else row.name)
        if row.id:
            self.set(row.id, SAME, one)
        return one

    def _free(self, name: str) -> None:
        """Make this name available, if only a removed subject has it."""
        if (one := self.named(name)) and not self.listed(name):
            self.set(one, NAME, f"{name} (removed)")

    def _standing(self) -> list[str]:
        return [one for one in self.all_ids if len(self.successors(one)) == 1]
