"""The unit for each tested variable: which texts count as one piece of evidence about it.

Presidents are the evidence about parties, since all of a president's messages have one party and resemble each other.
But single messages are the evidence about time. So each variable gets its own unit. The candidates are the date and
each of the user's columns within whose groups the variable hardly varies. Of those whose texts resemble each other,
the one that gives the widest interval is taken, and the whole text if there is none. Under a question's conditions, the
choice begins from the unit that all the texts have. --unit overrides all that.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import counted, find_column, in_a_sentence, plain
from topiccheck.corpus.dates.column import Dates
from topiccheck.corpus.dates.spellings import DAY
from topiccheck.corpus.numbers import mostly_numbers, read_numbers
from topiccheck.corpus.types import Corpus, Unit
from topiccheck.options import Options
from topiccheck.questions.resemblance import Resemblance
from topiccheck.questions.units import column_values, group_codes, named_unit

IN_FORMULA = " in the formula"  # ends the name of a variable where the formula gives it another unit
OUR_COLUMNS = ("id", "tokens", "dropped", "copy_of")
# A variable hardly varies within groups if knowing the group cuts the errors in guessing its value to ERRORS_LEFT of
# what they were. For a number, it is also enough to cut its variance to VARIANCE_LEFT.
ERRORS_LEFT, VARIANCE_LEFT = 0.25, 0.1
MANY_GROUPS = 10  # fewer may be fixed kinds, such as waves of a survey or degrees of agreement, and not a sample
MANY_DATES = 30  # with this many, the date is a candidate for any variable, even one that varies within a date
SEVERAL = 3  # texts per date, on average, from which a date speaks for its time and not for one author
FEWER = 1.1  # the least factor by which a candidate must cut the number of units
CLEARLY = 2.0  # standard errors by which a candidate's texts must resemble each other
STRONGLY = 0.01  # the correlation that they also need where the groups are few, unless they run on
# Texts that resemble the next one in their group this much, and by this many standard errors, are pieces of something
# longer. Their groups are then no fixed kinds, however few they are.
RUNNING_ON, SURELY = 0.02, 4.0


@dataclass(frozen=True)
class Evidence:
    corpus: Corpus
    dates: Dates | None
    options: Options
    settled: Mapping[str, str] = field(default_factory=dict)  # [variable]: the name of the unit that another fit had
    # [variable]: the name of its unit in all the texts, where these are only some of them. Leaving out texts does not
    # make the others independent, though it may leave too few to show that.
    units_of_all: Mapping[str, str] = field(default_factory=dict)

    def unit_for(self, variable: str, values: np.ndarray, numbers: np.ndarray | None = None) -> Unit:
        """Choose the variable's unit. values[document] is a group, or an index into the sorted `numbers`, or -1."""
        inside = values >= 0
        if self.options.unit is not None:
            named = named_unit(self.corpus.table, self.corpus.source, self.options)
            return self._unit(self.options.unit, named[self.corpus.rows], inside)
        text = self._unit("", self._texts, inside)
        distinct, values = np.unique(values[inside], return_inverse=True)
        if len(distinct) < 2:
            return text
        numbers = None if numbers is None else numbers[distinct]
        candidates = sorted(self._candidates(variable, inside, values, numbers), key=self._fineness, reverse=True)
        if variable in self.settled:
            return next((unit for unit in candidates if unit.name == self.settled[variable]), text)
        chosen = next((unit for unit in candidates if unit.name == self.units_of_all.get(variable)), text)
        if self.corpus.tokens is None:  # without words, nothing can show that a group's texts are independent
            return next((one for one in reversed(candidates) if MANY_GROUPS <= one.count <= chosen.count), chosen)
        if not candidates:
            return text
        alike = Resemblance.of(self.corpus.tokens, inside, values, numbers is not None)
        for unit in candidates:  # from the finest on, so that each is tested on the units chosen so far
            if chosen.count < FEWER * unit.count:  # it joins so few units that their resemblance may be an accident
                continue
            groups, finer = (np.unique(one.codes[inside], return_inverse=True)[1] for one in (unit, chosen))
            correlation, errors = alike.within(groups, finer)
            if not errors >= CLEARLY:
                continue
            enough = unit.count >= MANY_GROUPS or (correlation >= STRONGLY and unit.count > len(distinct))
            if not enough and chosen is text:
                with_the_next, its_errors = alike.of_neighbours(groups, finer)
                enough = with_the_next >= RUNNING_ON and its_errors >= SURELY
            if enough and alike.width(groups) > alike.width(finer):
                chosen = unit
        return chosen

    def _candidates(
        self, variable: str, inside: np.ndarray, values: np.ndarray, numbers: np.ndarray | None
    ) -> Iterator[Unit]:
        is_time, n_values = self._is_time(variable), int(values.max()) + 1
        for name, codes in self._groupings.items():
            unit = self._unit(name, codes, inside)
            # Groups that are no finer than the variable are only the variable again, unless it is a number: then they
            # may be countries that each have their wealth, or years that each have one speech.
            is_known = unit.name in (self.settled.get(variable), self.units_of_all.get(variable))
            is_fine = unit.count > n_values or (numbers is not None and unit.count >= min(n_values, MANY_GROUPS))
            if not (is_known or is_fine):
                continue
            cells = pd.DataFrame({"group": codes[inside], "value": values, "text": self._texts[inside]})
            if len(cells := cells.drop_duplicates()) < FEWER * unit.count:  # hardly any group has several texts
                continue
            if (
                (self._is_time(name) and unit.count >= MANY_DATES)
                or _errors_left(cells) < ERRORS_LEFT
                or (numbers is not None and not is_time and _variance_left(cells, numbers) < VARIANCE_LEFT)
            ):
                yield unit

    def _fineness(self, unit: Unit) -> tuple[int, bool]:
        """Return a key that sorts units from coarse to fine. On a tie, a column of numbers counts as the coarser."""
        if (column := find_column(self.corpus.table.columns, unit.name)) is None or self._is_time(unit.name):
            return unit.count, True
        values = column_values(self.corpus.table, self.corpus.source, column, "--unit", self.options).unique()
        return min(unit.count, int((values != "").sum())), not mostly_numbers(read_numbers(values)[0])

    def _is_time(self, name: str) -> bool:
        return plain(name) == plain(self.options.time or "")

    @cached_property
    def _texts(self) -> np.ndarray:
        return self.corpus.source[self.corpus.rows]

    @cached_property
    def _groupings(self) -> dict[str, np.ndarray]:
        """Return each document's group in each column that joins texts. A text without a value is its own group."""
        corpus, found, skipped = self.corpus, {}, {*OUR_COLUMNS, plain(self.options.weights or "")}
        for name in map(str, corpus.table):
            if self._is_time(name) and self.dates is not None:
                codes = self.dates.codes[corpus.rows]
            elif plain(name) in skipped or corpus.table[name].nunique() > len(corpus.table) / FEWER:
                continue
            else:
                values = column_values(corpus.table, corpus.source, name, "--unit", self.options)
                codes = group_codes(values.iloc[corpus.rows])[0]
            found[name] = np.where(codes >= 0, codes, codes.max() + 1 + self._texts)
        return found

    def _unit(self, column: str, codes: np.ndarray, inside: np.ndarray) -> Unit:
        """Return the unit that this column's codes make. An empty `column` stands for the whole text."""
        count, name = len(np.unique(codes[inside])), column or "text"
        if plain(column) == "id":
            name = "text"
        elif self._is_time(column) and self.dates is not None and (self.dates.precision == DAY).mean() > 0.5:
            name = "day"
        in_words = _counted(count, name, (self.options.language or "en").startswith("en"))
        of_dates = bool(column) and self._is_time(column) and len(np.unique(self._texts[inside])) >= SEVERAL * count
        return Unit(name, codes, count, in_words, of_dates)


def evidence_sentence(units: Mapping[str, Unit]) -> str:
    """Return 'The evidence is 77 texts for "year", and 14 presidents for "party".', or "" if nothing is tested."""
    variables: dict[str, list[str]] = {}
    for name, unit in units.items():
        variables.setdefault(unit.in_words, []).append(re.sub(f"(.+?)({IN_FORMULA})?$", r'"\1"\2', name, count=1))
    parts = [f"{evidence} for {in_a_sentence(names)}" for evidence, names in variables.items()]
    return f"The evidence is {', and '.join(parts)}." if parts else ""


def _counted(count: int, name: str, in_english: bool) -> str:
    """Return "14 presidents", or '14 values of "V7"' where the column's name is no English noun."""
    noun = re.sub(r"[ _.-](id|name|no|number)$", "", name.lower())
    if not (name in ("text", "day") or (in_english and re.fullmatch("[a-z]{3,}(?<!s)", noun))):
        return f'{counted(count, "value")} of "{name}"'
    plural = re.sub("(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("ch", "sh", "x")) else "s")
    return f"{count:,} {noun if count == 1 else plural}"


def _errors_left(cells: pd.DataFrame) -> float:
    """Return the errors in guessing a text's value from its group, as a fraction of those without the group.

    A group of one text agrees with itself, so only the further texts of each group are counted.
    """
    counts, n_groups = cells.groupby(["group", "value"]).size(), cells["group"].nunique()
    errors = (len(cells) - counts.groupby("group").max().sum()) / (len(cells) - n_groups)
    return float(errors / (1 - cells["value"].value_counts().max() / len(cells)))


def _variance_left(cells: pd.DataFrame, numbers: np.ndarray) -> float:
    own, n_groups = pd.Series(numbers[cells["value"]], cells.index), cells["group"].nunique()
    within = ((own - own.groupby(cells["group"]).transform("mean")) ** 2).sum() / (len(cells) - n_groups)
    return float(within / own.var()) if n_groups >= MANY_GROUPS else 1.0
