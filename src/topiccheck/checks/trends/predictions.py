"""Predicted shares, and the differences between them.

A prediction is the mean fitted share with one or two columns set to a value, and the others as observed.
"""

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.trends.estimates import Estimates
from topiccheck.corpus.columns import listing
from topiccheck.notes import Note
from topiccheck.questions.design import Design, DesignColumn

MAX_POINTS = 50  # along a number, roughly
MAX_PAIRED = 30  # groups, of which every pair gets a contrast. More are each compared with the reference alone.
MAX_CURVES, MAX_GAPS = 20, 6  # the largest groups of an interaction, which get predictions, and gaps between them
QUANTILES = (0.1, 0.5, 0.9)  # stand for the groups where two numbers interact
COVERED = 0.8  # an adjusted share is withheld unless this fraction of all text lies within its group's own range


class Predictions:
    """Each public method yields the rows of one table, a few at a time."""

    def __init__(self, design: Design, estimates: Estimates, notes: list[Note]) -> None:
        self.design, self.estimates, self.notes = design, estimates, notes
        self.columns, regression = [one for one in design.columns if one.name in design.tested], estimates.regression
        self.sizes = np.bincount(regression.cell_row, regression.sizes, len(design.matrix))  # [row]
        self.documents = np.bincount(regression.row[regression.documents], minlength=len(design.matrix))  # [row]

    def of_columns(self) -> Iterator[pd.DataFrame]:
        for column in self.columns:
            points = _points(column)
            rows = {"column": column.name, "value": column.named(points), "documents": self._near(column, points)}
            yield self._table(rows, self._rest(column) * column.parts[points] * self._supported(column)[points, None])

    def contrasts(self) -> Iterator[pd.DataFrame]:
        for column in (column for column in self.columns if column.labels):
            pairs = list(combinations(range(len(column.labels)), 2))
            if len(column.labels) > MAX_PAIRED:
                pairs = pairs[: len(column.labels) - 1]
                text = f'"{column.name}" has over {MAX_PAIRED} groups, so contrasts.csv compares each with the first'
                message = f"{text} alone. For another, write C({column.name}, ref='GROUP')."
                self.notes.append(Note.omitted("contrasts-with-first-only", message))
            reference, group = np.array(pairs).T
            rows = {"column": column.name, "group": column.named(group), "reference": column.named(reference)}
            both = self._supported(column)[[group, reference], None].all(axis=0)
            yield self._table(rows, both * self._rest(column) * (column.parts[group] - column.parts[reference]), True)

    def of_groups(self) -> Iterator[pd.DataFrame]:
        for column, by in self._interactions():
            rest = self._rest(column, by)
            for group in self._groups(by, MAX_CURVES):
                points = self._points_of(column, by, [group])
                documents = self._near(column, points, by.codes == group if by.labels else True)
                rows = {"column": column.name, "value": column.named(points), "documents": documents}
                rows |= {"by": by.name, "group": by.named([group])[0]}
                yield self._table(rows, rest * column.parts[points] * by.parts[group])

    def gaps(self) -> Iterator[pd.DataFrame]:
        """Yield the gaps between groups. Along a number, a pair's last row also has the change since its first."""
        for column, by in self._interactions():
            rest = self._rest(column, by)
            for reference, group in combinations(self._groups(by, MAX_GAPS), 2):
                if not len(points := self._points_of(column, by, [reference, group])):
                    continue
                rows = {"column": by.name, "along": column.name, "value": column.named(points)}
                rows |= dict(zip(("group", "reference"), by.named([group, reference]), strict=True))
                sums = rest * column.parts[points] * (by.parts[group] - by.parts[reference])
                table = self._table(rows, sums, tested=True)
                if not column.labels and len(table):
                    change = self._table(rows | {"value": rows["value"][-1:]}, sums[-1:] - sums[:1], tested=True)
                    names = {"estimate": "change", "low": "change_low", "high": "change_high", "fdr": "change_fdr"}
                    change = change.reindex(columns=["topic", "value", *names]).rename(columns=names)
                    table = table.merge(change, "left", ["topic", "value"]) if len(change) else table
                yield table

    def _table(self, rows: dict[str, Any], sums: np.ndarray, tested: bool = False) -> pd.DataFrame:
        """Estimate these rows, except any that needs an absent combination of groups or is zero by the formula."""
        occurs = self.design.occurs
        known = ~sums[:, ~occurs].any(axis=1) & sums.any(axis=1)
        if not known.any():
            return pd.DataFrame()
        return self.estimates.table(
            pd.DataFrame(rows).assign(unit=self.design.unit.name)[known], sums[known][:, occurs], tested
        )

    def _supported(self, column: DesignColumn) -> np.ndarray:
        """bool [value]: its adjusted share does not rest on a group's curve far beyond that group's own texts."""
        supported = np.ones(len(column.parts), bool)
        for number, by in self._interactions():
            if number.labels or not by.labels or column.name not in (number.name, by.name):
                continue
            ends, values = pd.Series(number.codes).groupby(by.codes).agg(["min", "max"]), np.arange(len(number.parts))
            spans = (ends[["min"]].to_numpy() <= values) & (values <= ends[["max"]].to_numpy())  # [group, value]
            of_groups = spans @ np.bincount(number.codes, self.sizes, len(values)) >= COVERED * self.sizes.sum()
            of_values = np.bincount(by.codes, self.sizes) @ spans >= COVERED * self.sizes.sum()
            supported &= of_groups if column.name == by.name else of_values
            if not of_groups.all():
                text = (
                    f'Some groups of "{by.name}" have texts in only a part of "{number.name}": '
                    f"{listing(by.named(np.flatnonzero(~of_groups)))}. Adjusted shares and contrasts that would extend "
                    "their curves beyond that are withheld. Read their own curves and their gaps."
                )
                self.notes.append(Note.omitted("predictions-withheld", text))
        return supported

    def _rest(self, *fixed: DesignColumn) -> np.ndarray:
        """[coefficient]: the mean over the text of what the other columns contribute to it."""
        product = np.ones((len(self.sizes), len(self.design.occurs)))
        for column in self.design.columns:
            if column not in fixed:
                product *= column.parts[column.codes]
        return self.sizes @ product / self.sizes.sum()

    def _interactions(self) -> Iterator[tuple[DesignColumn, DesignColumn]]:
        """Yield each column with each other that it interacts with. A number never splits a column of groups."""
        for column, by in permutations(self.columns, 2):
            shared = (column.parts != 1).any(axis=0) & (by.parts != 1).any(axis=0)
            if shared.any() and (by.labels or not column.labels):
                yield column, by

    def _groups(self, by: DesignColumn, most: int) -> np.ndarray:
        sizes = np.bincount(by.codes, self.sizes)
        if not by.labels:
            return np.unique(np.searchsorted(np.cumsum(sizes) / sizes.sum(), QUANTILES))
        if len(sizes) > most:
            table = "gaps.csv" if most == MAX_GAPS else "group_predictions.csv"
            text = f'{table} has the {most} largest groups of "{by.name}" alone.'
            self.notes.append(Note.omitted("largest-groups-predicted", text))
        return np.sort(np.argsort(-sizes, kind="stable")[:most])

    def _points_of(self, column: DesignColumn, by: DesignColumn, groups: list[int]) -> np.ndarray:
        """Return the values at which to predict. For a number, they lie within the range of every one of the groups."""
        if column.labels:
            return self._groups(column, MAX_CURVES)
        points = _points(column)
        if not by.labels:
            return points
        own = [column.codes[by.codes == group] for group in groups]
        first, last = max(map(np.min, own)), min(map(np.max, own))
        return np.unique(np.clip(points, first, last)) if first <= last else points[:0]

    def _near(self, column: DesignColumn, points: np.ndarray, inside: np.ndarray | bool = True) -> np.ndarray:
        """[point]: the documents of the rows `inside` that have this value, or for a number are nearest to it."""
        documents = np.bincount(column.codes, self.documents * inside).astype(int)
        if column.labels:
            return documents[points]
        borders = (column.numbers[points[1:]] + column.numbers[points[:-1]]) / 2
        return np.bincount(np.searchsorted(borders, column.numbers), documents, len(points)).astype(int)


def _points(column: DesignColumn) -> np.ndarray:
    """Return the values to predict at: every group, or for many numbers the ends and those nearest to round ones."""
    numbers = column.numbers
    if column.labels or len(numbers) <= MAX_POINTS:
        return np.arange(len(column.parts))
    least = np.ptp(numbers) / MAX_POINTS
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
    step = steps[steps >= least][0]
    marks = step * np.arange(np.ceil(numbers[0] / step), numbers[-1] / step)
    nearest = np.searchsorted((numbers[1:] + numbers[:-1]) / 2, marks)
    if len(np.unique(nearest)) < 0.75 * len(marks):  # a skewed number also needs points where most of its values are
        nearest = np.append(nearest, np.arange(10) * len(numbers) // 10)
    jumps = np.diff(column.parts[:, np.isin(column.parts, (0, 1)).all(axis=0)], axis=0).any(axis=1)  # I(year >= 2001)
    before = np.flatnonzero(jumps)[:MAX_POINTS]
    return np.unique([0, *nearest, *before, *(before + 1), len(numbers) - 1])
