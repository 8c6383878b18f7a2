"""The user's reading of passages: which were drawn, and what each coder answered about each subject.

The log has these keys for it, beside those of the coders in register.py and of the subjects in codebook.py:

    ("draw", name, checksum)                a random sample, with the marks of its passages
    ("offered", draw's name)                the ids of the subjects on that draw's sheet, by their names at the time
    ("code", coder, id, mark, subject)      true for yes and false for no. A subject without a key was not asked.
    ("code", coder, id, mark, "")           the passage is coded. It lists the subjects that a sheet gave it unasked.
    ("word", coder, six words)              the word that was picked in the word test
    ("file", coder)                         a checksum of the path of a sheet that named no coder

Coders and subjects stand by their ids. A mark is a checksum of how a passage's text begins, so a code never passes to
another text that has the same id. The draws, one after another, are the queue that every coder works through.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from topiccheck.corpus.columns import counted, listing
from topiccheck.judgements.codebook import CODE, DEFINITION, SUBJECT, WHOLE, Answers, Codebook
from topiccheck.judgements.log import Change, Log
from topiccheck.judgements.register import CODER, Register
from topiccheck.judgements.same_passages import Passages, checksum
from topiccheck.notes import Note

STRAY_ROWS, STRAY_PART = 2, 0.02  # up to this many empty rows, or this share of the rows, count as mere slips
DRAW, OFFERED, WORD, FILE = "draw", "offered", "word", "file"
CODED = ""  # in place of a subject


@dataclass(frozen=True)
class Draw:
    """One random sample. It speaks of passages by id, so it holds for any fit of the same texts."""

    ids: list[str]  # those on the sheet, in the order drawn
    population: list[str]  # every passage that could have been drawn
    chances: np.ndarray  # float64 [population], summing to 1: each one's relative chance of being drawn
    topics: tuple[int, ...] = ()  # those that it aimed at, by the numbers of the fit that it was drawn from
    seed: int = 1

    @property
    def name(self) -> str:
        return checksum(repr(self.ids))

    def record(self) -> dict[str, Any]:
        return vars(self) | {"chances": self.chances.tolist(), "topics": list(self.topics)}

    @classmethod
    def of(cls, record: dict[str, Any]) -> "Draw":
        if len(record["chances"]) != len(record["population"]):
            raise ValueError("a draw lacks some of its chances")
        return replace(cls(**record), chances=np.array(record["chances"], float), topics=tuple(record["topics"]))


@dataclass(frozen=True)
class Coding:
    """What the log says about the passages of one corpus, under today's names of the coders and the subjects."""

    draws: tuple[Draw, ...] = ()
    codes: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # [coder][id]: its subjects, [] for none
    definitions: dict[str, str] = field(default_factory=dict)  # [subject]: the whole codebook, in order of name
    odd_words: dict[str, dict[str, str]] = field(default_factory=dict)  # [coder][six words, joined]: the one picked
    files: dict[str, str] = field(default_factory=dict)  # [coder who gave no name]: a checksum of the sheet's path
    marks: dict[str, str] = field(default_factory=dict)  # [id drawn or coded]: a checksum of how its text begins
    # [coder][id]: the subjects that were not asked about that passage. For any other subject, the code is yes or no.
    unasked: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    # [subject]: the broader subject that it is nested in. `codes` lists the broader one wherever it lists the narrower.
    parents: dict[str, str] = field(default_factory=dict)
    retired: list[str] = field(default_factory=list)  # names that subjects have had, and that are offered no more
    merged: list[str] = field(default_factory=list)  # the subjects that were made by merging others

    @property
    def queue(self) -> list[str]:
        return list(dict.fromkeys(passage for draw in self.draws for passage in draw.ids))

    @property
    def drawn(self) -> set[str]:
        return set(self.queue)

    @property
    def coded(self) -> set[str]:
        return {passage for codes in self.codes.values() for passage in codes}

    def asked(self, coder: str, passage: str) -> list[str]:
        unasked = self.unasked.get(coder, {}).get(passage, ())
        return [name for name in self.definitions if name not in unasked]

    def with_draws(self, other: "Coding") -> "Coding":
        """Return this coding with any draws that only the other has."""
        names = {draw.name for draw in self.draws}
        new = [draw for draw in other.draws if draw.name not in names]
        return replace(self, draws=(*self.draws, *new), marks=other.marks | self.marks)

    def draws_since(self, old: "Coding") -> list[Change]:
        """Return the changes that add to a log the draws which this has and `old` lacks."""
        changes: list[Change] = []
        for draw in old.with_draws(self).draws[len(old.draws) :]:
            marks = {passage: self.marks[passage] for passage in draw.ids if passage in self.marks}
            changes.append(((DRAW, draw.name, checksum(repr(marks))), {"draw": draw.record(), "marks": marks}))
        return changes

    def as_changes(self) -> list[Change]:
        """Return the changes that make an empty log say the same."""
        work = Work(Log())
        used = [name for own in self.codes.values() for names in own.values() for name in names]
        ids = {name: work.book.add(name) for name in dict.fromkeys([*self.definitions, *used])}
        for name, one in ids.items():
            work.book.set(one, DEFINITION, self.definitions.get(name) or None)
            work.book.set(one, WHOLE, name in self.merged or None)
            work.book.nest(one, ids.get(self.parents.get(name, "")))
        for coder, own in self.codes.items():
            for passage, names in own.items():
                unasked = self.unasked.get(coder, {}).get(passage, ())
                answers = {one: False for name, one in ids.items() if name not in unasked}
                answers |= {ids[name]: True for name in names}
                work.code(coder, passage, self.marks.get(passage, ""), answers)
        for coder, picks in self.odd_words.items():
            for shown, picked in picks.items():
                work.set(WORD, coder, (shown,), picked)
        for coder, file in self.files.items():
            work.set(FILE, coder, (), file)
        return [*self.draws_since(Coding()), *work.take_changes()]


class Work:
    """Gathers what coders do, as changes to a log."""

    def __init__(self, log: Log) -> None:
        self.book, self.coders = Codebook(log), Register(log, CODER)
        self._changes: list[Change] = []

    def set(self, kind: str, coder: str, key: tuple[str, ...], value: Any) -> None:
        """Record a value for a coder, who may be given by any name that they have had."""
        self.coders.keep(one := self.coders.find(coder) or self.coders.new(coder))
        self._changes.append(((kind, one, *key), value))

    def code(
        self, coder: str, passage: str, mark: str, answers: Answers | dict[str, Any], typed: Iterable[str] = ()
    ) -> None:
        """Record answers about a passage, where None takes one back. `typed` are the subjects given unasked."""
        for subject, answer in {CODED: sorted(typed), **answers}.items():
            self.set(CODE, coder, (passage, mark, subject), answer)
            if answer is True:
                self.book.keep(subject)

    def take_changes(self) -> list[Change]:
        """Return what was done since the last call."""
        changes = [*self.book.changes, *self.coders.changes, *self._changes]
        self.book.changes, self.coders.changes, self._changes = [], [], []
        return changes


def offering(log: Log, names: Iterable[str], draw: Draw) -> list[Change]:
    """Return the changes that put these names into the codebook, and record what the sheet of a new draw asks."""
    offered = (book := Codebook(log)).offer(names)
    return [*book.changes, ((OFFERED, draw.name), offered)]


def clearing_codes(log: Log) -> list[Change]:
    """Return the changes that remove all that coders did. The draws stay, and so do the coders' names."""
    return [change for kind in (CODE, WORD, SUBJECT, FILE) for change in log.clearing(kind)]


def given_codes(log: Log, passages: Passages) -> dict[str, dict[str, dict[str, Any]]]:
    """Return [coder's name][id][subject's id]: the log's values for the texts as they are now."""
    given, is_unchanged = dict[str, dict[str, dict[str, Any]]](), cache(passages.is_unchanged)
    name_of = _names_of_coders(log)
    for (coder, passage, mark, subject), value in log.values(CODE).items():
        if is_unchanged(passage, mark):
            given.setdefault(name_of[coder], {}).setdefault(passage, {})[subject] = value
    return given


def coding_of(log: Log, passages: Passages) -> Coding:
    """Return what the log says about these passages. It is sorted, so the order of the work changes no table."""
    coding = Coding()
    for value in log.values(DRAW).values():
        if passages.are_these(value["draw"]["ids"], value["marks"]):
            coding = coding.with_draws(Coding((Draw.of(value["draw"]),), marks=value["marks"]))
    book, name_of, drawn = Codebook(log), _names_of_coders(log), coding.drawn
    names = {one: book.name(one) for one in book.ids}
    above = {one: [names[broader] for broader in book.above(one) if broader in names] for one in names}
    codes, unasked, odd_words = (dict[str, dict[str, Any]]() for _ in range(3))
    for coder, given in given_codes(log, passages).items():
        for passage, answers in zip(given, book.answers(given.values()), strict=True):
            # A drawn passage counts as coded even if this fit lacks it, or the sample would seem to have gaps.
            if passage in passages.ids or passage in drawn:
                ticked = {name for one, yes in answers.items() if yes for name in (names[one], *above[one])}
                codes.setdefault(coder, {})[passage] = sorted(ticked)
                if left := [name for one, name in names.items() if one not in answers and name not in ticked]:
                    unasked.setdefault(coder, {})[passage] = left
    for (coder, shown), picked in log.values(WORD).items():
        odd_words.setdefault(name_of[coder], {})[shown] = picked
    return Coding(
        coding.draws,
        _sorted(codes),
        {name: book.definition(one) for one, name in names.items()},
        _sorted(odd_words),
        {name_of[coder]: file for (coder,), file in log.values(FILE).items()},
        coding.marks | passages.marks(sorted({passage for own in codes.values() for passage in own})),
        _sorted(unasked),
        {names[one]: broader[0] for one, broader in above.items() if broader},
        book.retired,
        [name for one, name in names.items() if book.get(one, WHOLE)],
    )


def unused_codes(log: Log, coding: Coding) -> list[Note]:
    """Say which of the log's codes are not in a coding, since they were given to other texts."""
    if not (left := {passage for _, passage, _, _ in log.values(CODE)} - coding.coded):
        return []
    text = (
        f"The codes of {counted(len(left), 'passage')} are not used, since they were given to other texts, or to texts "
        f"that were cut or numbered otherwise: {listing(sorted(left))}. They count again in a fit of those texts. If "
        "the passages are the same, give your sheets again with --codes."
    )
    return [Note.warning("codes-of-other-texts", text)]


def _names_of_coders(log: Log) -> dict[str, str]:
    coders = Register(log, CODER)
    return {one: coders.name(coders.current(one)) for one in coders.all_ids}


def _sorted(work: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {coder: dict(sorted(own.items())) for coder, own in sorted(work.items())}
