"""From the options that judge, such as --names and --codes, to one entry of the log."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.study import Fit, Study
from topiccheck.corpus.columns import counted, listing
from topiccheck.ensemble.workers import Workers
from topiccheck.errors import InputError
from topiccheck.judgements.codebook import CODE, DEFINITION, Codebook
from topiccheck.judgements.coding import clearing_codes
from topiccheck.judgements.log import Change, Entry
from topiccheck.judgements.names import read_labels
from topiccheck.judgements.reader import ONE_SUBJECT, suggestions_of
from topiccheck.judgements.spellings import subject_key
from topiccheck.judgements.ties import follow_topics, rename_topics
from topiccheck.judgements.topics import ASIDE, DIVIDED, NAME, THEME, UNPLACED, YES, Lineage, Topics
from topiccheck.notes import Note, announce
from topiccheck.options import RULES, Options
from topiccheck.workflows.asking.codes import add_codes
from topiccheck.workflows.asking.examine import as_divided


@dataclass
class Step:
    """Gathers what one command or one button changes. It becomes one entry, so one Undo takes all of it back."""

    before: Study
    workers: Workers
    asked_before: dict[str, Any] = field(default_factory=dict)
    said: list[str] = field(default_factory=list)  # what was done, in a few words each
    remarks: list[Note] = field(default_factory=list)  # about the files that were given
    _entry: Entry = field(default_factory=Entry)

    @property
    def study(self) -> Study:
        """The study with the step so far. Its findings are still the old ones."""
        what = "; ".join(said[0].lower() + said[1:] if at else said for at, said in enumerate(self.said))
        entry, fit = replace(self._entry, what=what, asked_before=self.asked_before), self.before.fit.name
        if entry.asked_before or entry.undoes or any(fit in key for key, _ in entry.changes):
            entry = replace(entry, fit=fit)
        return self.before.with_entries(entry) if what or entry.undoes else self.before

    def add(self, said: str, changes: list[Change], notes: list[Note] | None = None) -> None:
        if changes:
            self._entry = replace(self._entry, changes=(*self._entry.changes, *changes))
            self.said.append(said)
            announce(notes or ())

    def take_in(self, entries: list[Entry]) -> None:
        """Add entries that are no part of the step, and so stay when it is undone."""
        self.before = self.before.with_entries(*entries)

    def replace_last(self, entry: str) -> None:
        """Take the place of the last step if it has this id, so that one Undo takes back both. Call this first."""
        if (last := self.before.log.last_step(self.before.fit.name)) and last.id == entry:
            self._entry = replace(self._entry, undoes=entry)

    def divide(self, topic: int) -> None:
        changes, notes = self.study.topics.dividing(topic)
        self.add(f"Divided topic {topic} into {topic} and {len(self.study.topics.names)}", changes)
        self.apply_divisions()
        announce(notes)

    def join(self, whole: Lineage) -> None:
        self.add(f"Joined two parts of topic {whole[0]} again", *self.study.topics.joining(whole))

    def apply_divisions(self) -> Fit:
        """Carry out the divisions that the step has so far, and return the fit with those parts."""
        self.before = replace(self.before, fit=as_divided(self.study, self.workers).fit)
        return self.before.fit

    def label(self, kind: str, labels: dict[int, str]) -> None:
        """Give these topics their names or themes, where "" takes one away. Other topics keep theirs."""
        which, label = _some_topics(list(labels)), next(iter(labels.values()), "")
        if len(set(labels.values())) > 1:
            said = f"Gave {which} their {kind}s"
        elif not label:
            said = f"Removed the {kind} of {which}"
        else:
            said = f"Named {which} “{label}”" if kind == NAME else f"Put {which} in the theme “{label}”"
        before = self.study.topics
        self.add(said, before.setting(kind, labels))
        if self._entry.undoes and not self.said:  # the name was typed back to what it had been
            self.said.append(said)
        renamed, kept = follow_topics(book := Codebook(before.log), before, self.study.topics)
        pairs = listing((f"“{old}” to “{new}”" for old, new in renamed.items()), 40)
        self.add(f"Renamed the subject {pairs}" if renamed else "Offered the name to coders", book.changes)
        if kept:
            names = listing((f"“{name}”" for name in kept), 40)
            self.said.append(f"The codebook keeps {names}, with any codes")
            text = (
                f"The codebook keeps {names}, with any codes, and a new name is a new subject for coders. If you mean "
                "the same subject, run topiccheck undo, and rename the subject in the codebook. Its topic then follows."
            )
            announce([Note.choice("subjects-kept", text)])

    def accept_names(self, topics: list[int], also_doubted: bool = False) -> None:
        """Give these topics the names that a model suggested, and their subjects its definitions where they have none.

        Unless `also_doubted`, this passes over topics that are set aside, or that it took for rhetoric or two subjects.
        """
        if not (suggested := suggestions_of(self.study.topics)):
            raise InputError("No names have been suggested yet. Ask a language model for them with --reader.")
        chosen = {topic: suggested[topic] for topic in topics if topic in suggested}
        if not also_doubted:
            aside = self.study.topics.set_aside
            chosen = {topic: one for topic, one in chosen.items() if one.kind == ONE_SUBJECT and topic not in aside}
        self.label(NAME, {topic: one.name for topic, one in chosen.items()})
        book = Codebook(self.study.log)
        for one in chosen.values():
            if not book.definition(subject := book.add(one.name)):
                book.set(subject, DEFINITION, one.definition or None)
        self.add(f"Added {'its subject' if len(chosen) == 1 else 'their subjects'} to the codebook", book.changes)

    def set_aside(self, topics: list[int], aside: bool = True) -> None:
        changes = self.study.topics.setting(ASIDE, dict.fromkeys(topics, YES if aside else ""), "set_aside")
        self.add(f"Set {_some_topics(topics)} aside" if aside else f"Brought {_some_topics(topics)} back", changes)

    def judge_topics(self, given: dict[str, Any], after_a_fit: bool = False) -> None:
        """Apply --divide first, since --set-aside, --names and --themes may speak of the parts."""
        cleared, topics = _numbers(given, "divide")
        if cleared:  # the parts of a division that is asked for again keep what they have
            wanted = self.study.topics.after_only(topics).wholes
            for whole in [whole for whole in self.study.topics.wholes if whole not in wanted][::-1]:
                self.join(whole)
            if (kept := self.study.topics.wholes) == wanted[: len(kept)]:
                del topics[: len(kept)]
            else:
                self.add("Changed the order of the divisions", self.study.topics.clearing(DIVIDED))
        for topic in topics:
            self.divide(topic)
        cleared, topics = _numbers(given, "set_aside")
        if cleared:
            self.add("Brought all topics back", self.study.topics.clearing(ASIDE))
        self.set_aside(topics)
        for kind in (NAME, THEME):
            cleared, source = _option(given, f"{kind}s")
            if cleared:
                unplaced = self.study.log.clearing(UNPLACED) if kind == NAME else []
                self.add(f"Removed all {kind}s", [*self.study.topics.clearing(kind), *unplaced])
            elif source is not None:
                self._read_labels(kind, source, after_a_fit)

    def add_codes(self, given: dict[str, Any]) -> None:
        cleared, sources = _option(given, "codes")
        if cleared:
            self.add("Removed all codes", clearing_codes(self.study.log))
        if sources is not None:
            study = self.study
            names = [*study.topics.names, *study.topics.themes]
            changes = add_codes(study.log, names, sources, study.fit.passages, study.options)
            coded = len({key[2] for key, _ in changes if key[0] == CODE})
            self.add(f"Added the codes of {counted(coded, 'passage')}" if coded else "Added a sheet", changes)
            followed = rename_topics(study.topics, Codebook(study.log), Codebook(self.study.log))
            self.add("Gave topics the new names of their subjects", followed)

    def _read_labels(self, kind: str, source: Any, after_a_fit: bool) -> None:
        topics, notes = self.study.topics, list[Note]()
        labels = read_labels(source, kind, len(topics.names), self.before.options, self.apply_divisions().words, notes)
        # After a fit, a refusal would lose that fit, so there the note is enough.
        if not after_a_fit and (refusal := next((note for note in notes if note.code == "no-label-matches"), None)):
            raise InputError(refusal.text)
        self.remarks += notes
        if kind == THEME:  # a theme that is given again has exactly the topics that are given now
            themes = set(map(subject_key, labels.values())) - {""}
            left = [at for at, own in enumerate(topics.theme_of) if subject_key(own) in themes and at not in labels]
            if left:
                text = f"A theme now has the topics that were given, so it lost {_some_topics(left)}."
                announce([Note.warning("left-theme", f"{text} topiccheck undo takes that back.")])
            labels |= dict.fromkeys(left, "")
        self.label(kind, labels)
        if kind == NAME and not isinstance(source, Mapping):  # a table may be an old copy, with names that were changed
            announce(replaced_names(topics, self.study.topics))


def replaced_names(before: Topics, after: Topics) -> list[Note]:
    names = zip(before.given_names, after.names, strict=True)
    replaced = [f'"{old}" with "{new}"' for old, new in names if old not in ("", new)]
    text = f"Replaced {listing(replaced, 50)}. topiccheck undo takes that back."
    return [Note.warning("names-replaced", text)] if replaced else []


def undo(study: Study) -> Study:
    """Add an entry that takes back the last step. The findings are still the old ones."""
    if (last := study.log.last_step(study.fit.name)) is None:
        raise InputError("There is nothing to undo.")
    announce([Note.choice("undone", f"Undone: {last.what}.")])
    return _taking_back(study, last)


def redo(study: Study) -> Study:
    """Add an entry that takes back the last Undo. The findings are still the old ones."""
    if (last := study.log.last_undo(study.fit.name)) is None:
        raise InputError("There is nothing to redo.")
    return _taking_back(study, last[0])


def _taking_back(study: Study, entry: Entry) -> Study:
    options = study.options.updated(entry.asked_before)
    asked = study.asked | {name: getattr(options, name) for name in entry.asked_before}
    now = {name: study.asked[name] for name in entry.asked_before}
    return replace(study, asked=asked).with_entries(Entry(asked_before=now, undoes=entry.id))


def after_clearing(name: str, value: Any) -> tuple[bool, Any]:
    """Return whether None, "none" or "" clears the option, and what is given after that, or None."""
    if not (RULES[name].repeats and isinstance(value, list | tuple | range | np.ndarray | pd.Series)):
        return (True, None) if _clears(value) else (False, value)
    items = list(value)
    last = max((place for place, item in enumerate(items) if _clears(item)), default=-1)
    return last >= 0, items[last + 1 :] or None


def _clears(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in ("", "none"))


def _option(given: dict[str, Any], name: str) -> tuple[bool, Any]:
    return after_clearing(name, given[name]) if name in given else (False, None)


def _numbers(given: dict[str, Any], name: str) -> tuple[bool, list[int]]:
    cleared, value = _option(given, name)
    return cleared, list(getattr(Options().updated({name: value}), name) or ())


def _some_topics(topics: list[int]) -> str:
    if len(topics) > 5:
        return counted(len(topics), "topic")
    return f"topic{'s' if len(topics) > 1 else ''} {listing(map(str, topics))}"
