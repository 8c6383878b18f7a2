"""Whether the texts in each of some groups resemble each other in their words, beyond what a tested variable explains.

Words are used in place of topics so that the answer is known before any fit, and is the same for every fit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse, special

from topiccheck.corpus.types import Tokens

MOST_SHAPES = 6  # of the smooth curve that is taken out for a number or a date
MOST_CONTRASTS = 4  # the largest groups, whose differences stand for all when two units' intervals are compared


@dataclass(frozen=True)
class Resemblance:
    """The documents that have a value of the variable. The methods take groups and units as numbers from 0."""

    sketch: np.ndarray  # [document, direction], as Tokens.sketch
    sizes: np.ndarray  # each one's tokens
    values: np.ndarray  # the variable's group, or the rank of its value
    ordered: bool  # it is a number or a date

    @classmethod
    def of(cls, tokens: Tokens, inside: np.ndarray, values: np.ndarray, ordered: bool) -> "Resemblance":
        return cls(tokens.sketch[inside], np.maximum(tokens.lengths[inside], 1), values, ordered)

    def within(self, groups: np.ndarray, units: np.ndarray) -> tuple[float, float]:
        """Return how the words of two units of one group correlate, and by how many standard errors that exceeds 0."""
        _, first, cell = np.unique(_pairs(_pairs(groups, units), self.values), return_index=True, return_inverse=True)
        words = _summed(cell, self._left)
        words /= np.maximum(np.linalg.norm(words, axis=1, keepdims=True), 1e-30)  # so that a long text counts as one
        words -= self._fitted(words, self.values[first], np.ones(len(words)))
        # The parts of one unit that have several values are not two witnesses, so they are added up.
        _, own, unit = np.unique(_pairs(groups, units)[first], return_index=True, return_inverse=True)
        words, group = _summed(unit, words), groups[first][own]
        counts, squares = np.bincount(group), (words**2).sum()
        if not (pairs := counts @ (counts - 1)) or not squares:
            return 0.0, 0.0
        # Taking out the variable leaves two units of one value slightly opposed, which is allowed for.
        explained = np.bincount(group, self._overlap(self.values[first][own], group))
        products = (_summed(group, words) ** 2).sum() - squares + squares / len(words) * explained.sum()
        covariance = words.T @ words / len(words)
        return products / pairs / np.trace(covariance), products / np.sqrt(2 * pairs * (covariance**2).sum())

    def of_neighbours(self, groups: np.ndarray, units: np.ndarray) -> tuple[float, float]:
        """Return the same two figures for a unit and the next one, beyond what their whole group has in common."""
        words, group = _summed(units, self._left), groups[np.unique(units, return_index=True)[1]]
        words /= np.maximum(np.linalg.norm(words, axis=1, keepdims=True), 1e-30)
        words -= (_summed(group, words) / np.maximum(np.bincount(group), 1)[:, None])[group]
        covariance, first = words.T @ words / len(words), np.flatnonzero(np.diff(group) == 0)
        if not len(first) or not covariance.any():
            return 0.0, 0.0
        products = (words[first] * words[first + 1]).sum()
        return products / len(first) / np.trace(covariance), products / np.sqrt(len(first) * (covariance**2).sum())

    def width(self, units: np.ndarray) -> float:
        """Return a figure in proportion to the squared width of the variable's intervals, if these were the units."""
        shapes = self._shapes(self.values)[:, 1:3] if self.ordered else self._largest_groups()
        shapes = shapes - np.average(shapes, axis=0, weights=self.sizes)
        total = sum((_summed(units, self._left, shape) ** 2).sum() for shape in shapes.T)
        left = max(len(np.unique(units)) - 2, 1)
        return float(total * (1 + 2 / left) * special.stdtrit(left, 0.975) ** 2)

    @cached_property
    def _left(self) -> np.ndarray:
        """Return [document, direction]: its sketch, less what its length and its value of the variable predict."""
        expected = self._fitted(self.sketch / self.sizes[:, None], self.values, self.sizes)
        return self.sketch - self.sizes[:, None] * expected

    def _fitted(self, rows: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the mean of each row's group, or the smooth curve at its value."""
        totals = np.bincount(values, weights)[:, None]
        means = _summed(values, rows, weights) / np.maximum(totals, 1e-30)
        if self.ordered:
            shapes = self._shapes(np.arange(len(means)))
            means = shapes @ linalg.lstsq(shapes * np.sqrt(totals), means * np.sqrt(totals))[0]
        return means.astype(np.float32)[values]

    def _overlap(self, values: np.ndarray, group: np.ndarray) -> np.ndarray:
        """Return [unit]: how much the other units of its group contribute to its fitted value."""
        if self.ordered:
            basis = linalg.orth(self._shapes(values))
            return (basis * (_summed(group, basis)[group] - basis)).sum(axis=1)
        alike = _pairs(group, values)
        return (np.bincount(alike)[alike] - 1) / np.maximum(np.bincount(values)[values] - 1, 1)

    def _shapes(self, values: np.ndarray) -> np.ndarray:
        """[value, shape]: a constant, and then ever faster waves over the ranks."""
        n_values = int(self.values.max()) + 1
        speeds = np.arange(1 + np.clip(n_values // 4, 1, MOST_SHAPES))
        return np.cos(np.pi * np.outer((np.arange(n_values) + 0.5) / n_values, speeds))[values]

    def _largest_groups(self) -> np.ndarray:
        largest = np.argsort(-np.bincount(self.values, self.sizes), kind="stable")[:MOST_CONTRASTS]
        return (self.values[:, None] == largest).astype(float)


def _pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return a number from 0 for each distinct pair."""
    return np.unique(first.astype(np.int64) * (int(second.max()) + 1) + second, return_inverse=True)[1]


def _summed(groups: np.ndarray, rows: np.ndarray, factors: np.ndarray | None = None) -> np.ndarray:
    """Return [group, column]: the sum of each group's rows, each times its factor."""
    factors = np.ones(len(groups)) if factors is None else factors
    return sparse.csr_array((factors.astype(rows.dtype), (groups, np.arange(len(groups))))) @ rows
