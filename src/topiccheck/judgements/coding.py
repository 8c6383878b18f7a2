"""The user's reading of passages: which were drawn, what each coder made of them, and the subjects' definitions.

The log has these keys for it:

    ("draw", name, checksum)      a random sample, with the marks of its passages
    ("code", hand, id, mark)      the passage's subjects, or [] for none
    ("word", hand, six words)     the word that was picked in the word test
    ("subject", hand, name)       its definition, or ""
    ("coder", hand)               the name on a sheet of the live page
    ("file", hand)                a checksum of the path of a sheet that named no coder

A hand is where work came from: "coder Ann" for the files that were given under her name, or "sheet ..." for one sheet
of the live page. A hand changes only its own work. Where two hands of one coder differ, the later counts. A mark is a
checksum of how a passage's text begins, so a code never passes to another text that has the same id.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from topiccheck.corpus.columns import counted, listing, plain
from topiccheck.judgements.log import Change, Log
from topiccheck.judgements.same_passages import Passages, checksum
from topiccheck.judgements.spellings import subject_key
from topiccheck.notes import Note

DRAW, CODE, WORD, SUBJECT, CODER, FILE = "draw", "code", "word", "subject", "coder", "file"
UNNAMED = "me"  # who coded a sheet of the live page, until they give their name


@dataclass(frozen=True)
class Draw:
    """One random sample. It speaks of passages by id, so it holds for any fit of the same texts."""

    ids: list[str]  # those on the sheet, in the order drawn
    population: list[str]  # every passage that could have been drawn
    chances: np.ndarray  # float64 [population], summing to 1: what each one's chance is in proportion to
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
    """What the log says about the passages of one corpus."""

    draws: tuple[Draw, ...] = ()
    codes: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # [coder][id]: its subjects, [] for none
    definitions: dict[str, str] = field(default_factory=dict)  # [subject], in the order of the tables
    odd_words: dict[str, dict[str, str]] = field(default_factory=dict)  # [coder][six words, joined]: the one picked
    files: dict[str, str] = field(default_factory=dict)  # [coder who gave no name]: a checksum of the sheet's path
    marks: dict[str, str] = field(default_factory=dict)  # [id drawn or coded]: a checksum of how its text begins
    # [coder][id]: the subjects that were not asked about that passage. For any other subject, the code is yes or no.
    unasked: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    # [subject]: the broader subject that it is nested in. `codes` lists the broader one wherever it lists the narrower.
    parents: dict[str, str] = field(default_factory=dict)

    @property
    def drawn(self) -> set[str]:
        return {passage for draw in self.draws for passage in draw.ids}

    @property
    def coded(self) -> set[str]:
        return {passage for codes in self.codes.values() for passage in codes}

    def with_draws(self, other: "Coding") -> "Coding":
        """Return it with those of the other's draws that it lacks."""
        names = {draw.name for draw in self.draws}
        new = [draw for draw in other.draws if draw.name not in names]
        return replace(self, draws=(*self.draws, *new), marks=other.marks | self.marks)

    def changes_since(self, old: "Coding") -> list[Change]:
        """Return the changes that add to a log whatever this has and `old` lacks."""
        changes: list[Change] = []
        for draw in old.with_draws(self).draws[len(old.draws) :]:
            marks = {passage: self.marks[passage] for passage in draw.ids if passage in self.marks}
            changes.append(((DRAW, draw.name, checksum(repr(marks))), {"draw": draw.record(), "marks": marks}))
        for coder, codes in self.codes.items():
            for passage, subjects in _differing(codes, old.codes.get(coder, {})):
                changes += _anew((CODE, f"coder {coder}", passage, self.marks.get(passage, "")), subjects)
        for coder, answers in self.odd_words.items():
            for shown, picked in _differing(answers, old.odd_words.get(coder, {})):
                changes += _anew((WORD, f"coder {coder}", shown), picked)
        for name, definition in _differing(self.definitions, old.definitions):
            changes += _anew((SUBJECT, "", name), definition)
        return changes + [((FILE, f"coder {coder}"), file) for coder, file in _differing(self.files, old.files)]


def clearing_codes(log: Log) -> list[Change]:
    """Return the changes that remove all that coders did. The draws stay."""
    return [change for kind in (CODE, WORD, SUBJECT, FILE) for change in log.clearing(kind)]


def coding_of(log: Log, passages: Passages) -> Coding:
    """Add up the log's work on these passages. All is sorted, so the order of that work changes no table."""
    coder_of = _coders(log)
    own = [value for value in log.values(DRAW).values() if passages.are_these(value["draw"]["ids"], value["marks"])]
    coding = Coding()
    for value in own:
        coding = coding.with_draws(Coding((Draw.of(value["draw"]),), marks=value["marks"]))
    spellings, definitions = dict[str, str](), dict[str, str]()
    for (_, name), definition in log.values(SUBJECT).items():
        name = spellings.setdefault(subject_key(name), name)
        definitions[name] = definition or definitions.get(name, "")
    codes, odd_words, drawn = dict[str, dict[str, Any]](), dict[str, dict[str, Any]](), coding.drawn
    for (hand, passage, mark), subjects in log.values(CODE).items():
        # A drawn passage counts as coded even if this fit lacks it, or the sample would seem to have gaps.
        if passages.is_unchanged(passage, mark) and (passage in passages.ids or passage in drawn):
            spelt = {spellings.setdefault(subject_key(name), name) for name in subjects}
            codes.setdefault(coder_of[hand], {})[passage] = sorted(spelt)
    for (hand, shown), picked in log.values(WORD).items():
        odd_words.setdefault(coder_of[hand], {})[shown] = picked
    coded = {passage for one in codes.values() for passage in one}
    return Coding(
        coding.draws,
        _sorted(codes),
        {spellings[key]: definitions.get(spellings[key], "") for key in sorted(spellings)},
        _sorted(odd_words),
        {coder_of[hand]: file for (hand,), file in log.values(FILE).items()},
        coding.marks | passages.marks(sorted(coded)),
    )


def unused_codes(log: Log, coding: Coding) -> list[Note]:
    """Say which of the log's codes are not in a coding, since they were given to other texts."""
    if not (left := {passage for _, passage, _ in log.values(CODE)} - coding.coded):
        return []
    text = (
        f"The codes of {counted(len(left), 'passage')} are not used, since they were given to other texts, or to texts "
        f"that were cut or numbered otherwise: {listing(sorted(left))}. They count again in a fit of those texts. If "
        "the passages are the same, give your sheets again with --codes."
    )
    return [Note.warning("codes-of-other-texts", text)]


def _coders(log: Log) -> dict[str, str]:
    """Return the coder behind each hand, with one spelling for each name."""
    given, spellings, coders = log.values(CODER), dict[str, str](), {}
    for hand in dict.fromkeys(key[0] for kind in (CODE, WORD, FILE) for key in log.values(kind)):
        kind, _, name = hand.partition(" ")
        name = name if kind == "coder" else given.get((hand,)) or UNNAMED
        coders[hand] = spellings.setdefault(plain(name), name)
    return coders


def _differing(new: dict[str, Any], old: dict[str, Any]) -> list[tuple[str, Any]]:
    return [(key, value) for key, value in new.items() if old.get(key) != value]


def _anew(key: tuple[str, ...], value: Any) -> list[Change]:
    """The key is removed first, so that the value is the latest even if this hand had given it before."""
    return [(key, None), (key, value)]


def _sorted(work: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {coder: dict(sorted(own.items())) for coder, own in sorted(work.items())}
