"""What the options ask of a corpus, resolved once, so that every check and chart gets the same answer."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from topiccheck.corpus.columns import plain, questions
from topiccheck.corpus.dates.column import Dates
from topiccheck.corpus.types import Corpus, Unit, Variable
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.options import RULES, Options
from topiccheck.questions.design import Design, formula_designs, group_design
from topiccheck.questions.evidence import IN_FORMULA, Evidence
from topiccheck.questions.units import column_values, time_dates
from topiccheck.questions.variables import make_variables
from topiccheck.questions.weights import document_weights

_OF_THE_COLUMNS = ("dates", "_evidence", "_weights", "_variables", "_on_columns")  # the same for any formula or subset


@dataclass(frozen=True, eq=False)
class Question:
    """Each attribute is worked out when it is first read, and may raise an InputError then."""

    corpus: Corpus
    options: Options
    settled: Mapping[str, str] = field(default_factory=dict)  # as in Evidence
    units_of_all: Mapping[str, str] = field(default_factory=dict)  # likewise

    def again(self, corpus: Corpus, options: Options) -> "Question":
        """Return the question for this corpus and these options, with as much of our own work as still holds."""
        new = Question(corpus, options, self.settled, self.units_of_all)
        changed = {name for name in RULES if not _same(getattr(options, name), getattr(self.options, name))}
        if corpus is self.corpus and not changed:
            return self
        if corpus is self.corpus and changed <= {"effects", "subset"}:
            vars(new).update({name: vars(self)[name] for name in _OF_THE_COLUMNS if name in vars(self)})
        return new

    @cached_property
    def dates(self) -> Dates | None:
        """The --time column, over the rows."""
        return time_dates(self.corpus.table, self.corpus.source, self.options)

    @cached_property
    def _evidence(self) -> Evidence:
        options = replace(self.options, effects=None, subset=())
        return Evidence(self.corpus, self.dates, options, self.settled, self.units_of_all)

    @cached_property
    def units(self) -> dict[str, Unit]:
        """The unit of each variable, and then of each further column of the formula."""
        units = {variable.name: variable.evidence for variable in self.variables if variable.evidence}
        tested = (
            {name: design.unit for design in self.designs for name in design.tested} if self.options.effects else {}
        )
        known = {plain(name): unit.name for name, unit in units.items()}
        further = {name: unit for name, unit in tested.items() if known.get(plain(name)) != unit.name}
        return units | {name + IN_FORMULA * (plain(name) in known): unit for name, unit in further.items()}

    @cached_property
    def _weights(self) -> tuple[np.ndarray, list[Note]]:
        notes: list[Note] = []
        return document_weights(self.corpus, self.options, notes), notes

    @property
    def weights(self) -> np.ndarray:
        """float64 [document]: how much it counts in curves and effects, by --per and any survey weight."""
        return self._weights[0]

    @cached_property
    def _variables(self) -> tuple[list[Variable], list[Note]]:
        return make_variables(self._evidence)

    @property
    def variables(self) -> list[Variable]:
        """--time first, then each --by."""
        return self._variables[0]

    @cached_property
    def _on_columns(self) -> list[Note]:
        notes: list[Note] = []
        for name in questions(self.options):
            flag = "--by" if name in (self.options.time, *self.options.by) else "--unit"
            with suppress(InputError):  # a column that is not there is refused by its own option
                column_values(self.corpus.table, self.corpus.source, name, flag, self.options, notes)
        return notes

    @property
    def notes(self) -> list[Note]:
        """What was chosen or left out to make the variables and the weights."""
        return [*self._on_columns, *self._variables[1], *self._weights[1]]

    @property
    def time(self) -> Variable | None:
        return next((variable for variable in self.variables if variable.is_time), None)

    @property
    def groupings(self) -> list[Variable]:
        return [variable for variable in self.variables if not variable.is_time]

    @cached_property
    def _designs(self) -> tuple[list[Design], list[Note]]:
        notes: list[Note] = []
        if self.options.effects is not None:
            return formula_designs(self.options.effects, self._evidence, self.variables, self.weights, notes), notes
        return [one for by in self.groupings if (one := group_design(by, self.weights, notes))], notes

    @property
    def designs(self) -> list[Design]:
        """Return the design of --effects once for each of its units, or without a formula one for each --by column."""
        return self._designs[0]

    @property
    def design_notes(self) -> list[Note]:
        return list(self._designs[1])


def _same(one: object, other: object) -> bool:
    """Compare two values of an option. A table or a function is the same only as itself."""
    return one is other or (isinstance(one, str | int | float | tuple) and type(one) is type(other) and one == other)
