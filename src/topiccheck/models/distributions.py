"""Rows of probabilities, such as documents' shares or topics' words, kept in memory that grows with the tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

BLOCK_CELLS = 2**21


@dataclass(frozen=True)
class Distributions:
    """The matrix `observed + outer(row_weight, prior)`, whose rows sum to 1.

    Smoothed counts have this form, both documents by topics and topics by words.
    """

    observed: sparse.csr_array  # [row, column]
    row_weight: np.ndarray  # float64 [row]
    prior: np.ndarray  # float64 [column]

    @classmethod
    def from_counts(cls, counts: sparse.csr_array, prior: np.ndarray) -> "Distributions":
        """(counts + prior) / (row total + sum of prior). Takes over the counts' index arrays."""
        totals = counts @ np.ones(counts.shape[1]) + prior.sum()
        weight = np.divide(1, totals, out=np.zeros(len(totals)), where=totals > 0)
        data = np.repeat(weight.astype(np.float32), np.diff(counts.indptr))
        data *= counts.data
        return cls(sparse.csr_array((data, counts.indices, counts.indptr), shape=counts.shape), weight, prior)

    @classmethod
    def from_matrix(cls, matrix: np.ndarray | sparse.sparray) -> "Distributions":
        """The matrix as it is."""
        observed = sparse.csr_array(matrix, dtype=float)
        return cls(observed, np.zeros(observed.shape[0]), np.zeros(observed.shape[1]))

    @classmethod
    def stacked(cls, parts: Sequence["Distributions"]) -> "Distributions":
        """The rows of all the parts, which must have the same prior."""
        observed = sparse.vstack([part.observed for part in parts], format="csr")
        return cls(observed, np.concatenate([part.row_weight for part in parts]), parts[0].prior)

    @property
    def shape(self) -> tuple[int, int]:
        return self.observed.shape

    def dense(self, rows: slice | np.ndarray | None = None) -> np.ndarray:
        """float64 [row, column], of all rows or some. For a documents table of any size, use blocks."""
        part = self if rows is None else self.take_rows(rows)
        matrix = np.outer(part.row_weight, part.prior)
        matrix += part.observed.toarray()
        return matrix

    def blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """Consecutive rows, a few megabytes at a time."""
        step = max(1, BLOCK_CELLS // self.shape[1])
        for start in range(0, self.shape[0], step):
            rows = slice(start, min(start + step, self.shape[0]))
            yield rows, self.dense(rows)

    def largest(self) -> np.ndarray:
        """int64 [row]: its largest column, or -1 for a row of zeros."""
        found = (np.where(block.any(axis=1), block.argmax(axis=1), -1) for _, block in self.blocks())
        return np.concatenate([np.empty(0, int), *found])

    def take_rows(self, rows: slice | np.ndarray) -> "Distributions":
        return Distributions(self.observed[rows], self.row_weight[rows], self.prior)

    def take_columns(self, columns: np.ndarray) -> "Distributions":
        return Distributions(self.observed[:, columns], self.row_weight, self.prior[columns])

    def sum_rows(self, group: np.ndarray, n_groups: int, weights: np.ndarray) -> "Distributions":
        """[group, column]: the weighted sum of each group's rows. A row of group -1 is left out."""
        rows = np.flatnonzero(group >= 0).astype(np.int32)
        coordinates = (group[rows].astype(np.int32), rows)
        members = sparse.csr_array((weights[rows].astype(float), coordinates), shape=(n_groups, self.shape[0]))
        return Distributions(members @ self.observed, members @ self.row_weight, self.prior)

    def mean(self, weights: np.ndarray) -> np.ndarray:
        """[column]: the weighted mean of the rows."""
        return (weights @ self.observed + (weights @ self.row_weight) * self.prior) / weights.sum()
