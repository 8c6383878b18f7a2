"""A question as the live page's menus put it, and the formula that asks the same."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from topiccheck.corpus.columns import find_column, listing, plain
from topiccheck.corpus.numbers import mostly_numbers, read_numbers
from topiccheck.errors import InputError
from topiccheck.questions.conditions import typed_date
from topiccheck.questions.design import MAX_GROUPS, MIN_GROUP_UNITS
from topiccheck.questions.evidence import OUR_COLUMNS
from topiccheck.questions.question import Question
from topiccheck.questions.units import column_values, group_codes

GROUPS, CHANGE, GAP, AFTER, NUMBER = "groups", "change", "gap", "after", "number"
KINDS = {
    GROUPS: "Do groups differ?",
    CHANGE: "Has it risen or fallen over time?",
    GAP: "Has the gap between two groups changed?",
    AFTER: "Is it different before and after a date?",
    NUMBER: "Does it vary with a number?",
}
_DATE_FORMS = "A date can be a year such as 1945, a month such as 1945-05, or a day such as 1945-05-08."
FEW_NUMBERS = 12  # a column with no more different numbers than this is offered as groups too


@dataclass(frozen=True)
class Columns:
    """Those that the menus offer."""

    time: str
    groups: list[str]  # the study's own groupings come first
    numbers: list[str]

    @classmethod
    def of(cls, question: Question) -> "Columns":
        corpus, options = question.corpus, question.options
        groups, numbers = [by.name for by in question.groupings], []
        taken = [*OUR_COLUMNS, "holdout", *groups, options.time or "", options.weights or ""]
        for name in map(str, corpus.table):
            if find_column(taken, name) or "`" in name:
                continue
            cells = column_values(corpus.table, corpus.source, name, "--effects", options).iloc[corpus.rows]
            labels = group_codes(cells)[1]
            is_number = len(labels) > 2 and mostly_numbers(read_numbers(labels)[0])
            if is_number:
                numbers.append(name)
            n_texts = len(np.unique(corpus.source[corpus.rows]))
            if 1 < len(labels) <= min(FEW_NUMBERS if is_number else MAX_GROUPS, n_texts // 2):
                groups.append(name)
        return cls(question.time.name if question.time else "", groups, numbers)

    @property
    def kinds(self) -> list[str]:
        """The questions that these columns can answer."""
        needs: dict[str, list[object]] = {GROUPS: [self.groups], GAP: [self.groups, self.time], NUMBER: [self.numbers]}
        return [kind for kind in KINDS if all(needs.get(kind, [self.time]))]

    def offered(self, kind: str) -> list[str]:
        """Return those that this kind of question can be about, besides the dates."""
        return {GROUPS: self.groups, GAP: self.groups, NUMBER: self.numbers}.get(kind, [])

    def others(self, kind: str, column: str) -> list[str]:
        """Return those that it can allow for."""
        dates = [self.time] if self.time and kind in (GROUPS, NUMBER) else []
        return [name for name in dict.fromkeys([*dates, *self.groups, *self.numbers]) if name != column]


@dataclass(frozen=True)
class Inquiry:
    kind: str
    column: str = ""  # of the groups or the number
    group: str = ""  # it is compared with the reference. Without these two, the largest groups are compared.
    reference: str = ""
    date: str = ""  # the first that counts as after
    allowing: Sequence[str] = ()  # further columns

    def fitted_to(self, columns: Columns) -> "Inquiry":
        """Return what the menus show for it: a choice that they do not offer gives way to their first."""
        kind = self.kind if self.kind in columns.kinds else columns.kinds[0]
        offered = columns.offered(kind)
        column = self.column if self.column in offered else next(iter(offered), "")
        pair = (self.group, self.reference) if kind in (GROUPS, GAP) and column == self.column else ("", "")
        allowing = tuple(name for name in columns.others(kind, column) if name in self.allowing)
        return replace(Inquiry(kind, column, *pair), date=_in_digits(self.date) * (kind == AFTER), allowing=allowing)

    def formula(self, columns: Columns, names_reference: bool = False) -> str:
        fitted = self.fitted_to(columns) if columns.kinds else Inquiry("")
        if (fitted.kind, fitted.column, {*fitted.allowing}) != (self.kind, self.column, {*self.allowing}):
            raise InputError("The study no longer has the dates, groups or numbers that this question needs.")
        time, column = _written(columns.time), _written(self.column)
        if self.kind == AFTER and not re.fullmatch(r"-?\d[\d.-]*", self.date):
            raise InputError(_DATE_FORMS)
        quote = '"' if "'" in self.reference else "'"
        main = {
            GROUPS: f"C({column}, ref={quote}{self.reference}{quote})" if names_reference else f"C({column})",
            CHANGE: time,
            GAP: f"C({column}) * {time}",
            AFTER: f"I({time} >= {self.date})",
            NUMBER: column,
        }
        return " + ".join([main[self.kind], *(_allowing_for(name, columns) for name in self.allowing)])

    @property
    def why_refused(self) -> str:
        """What the refusal of its formula means, in the words of the menus."""
        if self.allowing:
            others = listing(f"“{name}”" for name in self.allowing)
            return (
                f"It cannot allow for {others}: that goes too closely with what is asked about, or there are too few "
                "independent texts for so much. Untick a column."
            )
        if self.kind == AFTER:
            return (
                f"It takes several independent texts on each side of {self.date}, among those that the study’s "
                f"conditions keep. {_DATE_FORMS}"
            )
        if self.kind in (GROUPS, GAP):
            return (
                f"It takes from two to {MAX_GROUPS} groups in “{self.column}” that each have {MIN_GROUP_UNITS} or more "
                "independent texts, speakers or other sources, among the texts that the study’s conditions keep. "
                "Choose a column with larger groups, or keep more texts."
            )
        return "It takes plain numbers or dates that differ between several independent texts."


def _in_digits(date: str) -> str:
    """Return a date such as "8 May 1945" as 1945-05-08. One in digits is left as typed, and so is an unreadable one."""
    if re.search(r"[^\W\d]", date):
        with suppress(InputError):
            if not (read := typed_date(date)).notes:  # a note means that something was guessed
                return read.labels()[0]
    return date.strip()


def _allowing_for(name: str, columns: Columns) -> str:
    """The dates get a curve, so that any smooth change is allowed for."""
    if plain(name) == plain(columns.time):
        return f"s({_written(name)})"
    return _written(name) if name in columns.numbers else f"C({_written(name)})"


def _written(name: str) -> str:
    return name if name.isidentifier() else f"`{name}`"
