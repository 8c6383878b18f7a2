"""Least squares on every topic's shares at once, weighted by tokens, with errors clustered by unit.

A cell is the documents of one unit that share a row of the design. Their mean gives the same estimates and errors as
they do. The errors are CR2 (Bell and McCaffrey). Their scale, and the distribution of an estimate over its error, are
those of a working model in which a unit has an effect of its own and short cells add noise.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from topiccheck.checks.trends.ratio import Ratio
from topiccheck.checks.trends.scatter import noisy_size
from topiccheck.models.distributions import BLOCK_CELLS, Distributions
from topiccheck.questions.design import Design

LEADING_UNITS = 100  # those that weigh most on a coefficient. The others' scores are taken as independent and unbiased.
ALONE = 1e-9  # a unit whose leverage is this close to 1 decides a coefficient by itself


@dataclass(frozen=True)
class Fit:
    estimate: np.ndarray  # [coefficient, topic]
    variance: np.ndarray  # [coefficient, topic], NaN where one unit decides the coefficient
    ratios: list[Ratio | None]  # [coefficient]


class Regression:
    def __init__(self, design: Design, weights: np.ndarray) -> None:
        """weights is [document]. Cells are in the order of their units."""
        self.weights, self.row = weights, np.where(weights > 0, design.row, -1)
        documents, n_rows = np.flatnonzero(self.row >= 0), len(design.matrix)
        keys, cell = np.unique(design.unit[documents] * n_rows + self.row[documents], return_inverse=True)
        order = np.argsort(cell, kind="stable")
        self.documents, self.cell = documents[order], cell[order]
        self.sizes = np.bincount(cell, weights[documents])  # [cell]
        self.unit, self.cell_row = np.unique(keys // n_rows, return_inverse=True)[1], keys % n_rows  # [cell]
        self.starts = np.flatnonzero(np.diff(self.unit, prepend=-1))  # [unit]: its first cell
        root = np.sqrt(np.bincount(self.cell_row, self.sizes, n_rows))[:, None]
        orthogonal, triangle = np.linalg.qr(design.matrix * root)
        self.basis = orthogonal / root  # [row, direction]: spans the design, and is orthonormal under the weights
        self.back = linalg.solve_triangular(triangle, np.eye(len(triangle)))  # [coefficient, direction]

    def coefficients(self, doc_topic: Distributions) -> np.ndarray:
        """[coefficient, topic]."""
        return self.back @ self._project(doc_topic)

    def fit(self, doc_topic: Distributions) -> Fit:
        projected, loadings = self._project(doc_topic), self._loadings()
        mean = np.maximum(doc_topic.mean(self.weights), 1e-9)
        squares, distance = np.zeros(projected.shape), np.empty(len(self.sizes))
        carried = np.zeros(projected.shape)  # the score so far of the unit that the last block ended in
        for cells, shares in self._blocks(doc_topic):
            distance[cells] = (shares - mean) ** 2 @ (1 / mean)
            residuals, unit = shares - self.basis[self.cell_row[cells]] @ projected, self.unit[cells]
            if len(self.starts) == len(self.sizes):
                squares += loadings[cells].T ** 2 @ residuals**2
                continue
            begins = np.flatnonzero(np.diff(unit, prepend=self.unit[cells.start - 1] if cells.start else -1))
            pointers = np.concatenate([[0], begins, [len(unit)]])
            for coefficient, loading in enumerate(loadings[cells].T):
                scores = sparse.csr_array((loading, np.arange(len(unit)), pointers)) @ residuals
                scores[0] += carried[coefficient]
                squares[coefficient] += np.einsum("ut,ut->t", scores[:-1], scores[:-1])
                carried[coefficient] = scores[-1]
        scale, ratios = self._calibrate(loadings, noisy_size(distance, self.sizes))
        variance = (squares + carried**2) * scale[:, None]
        return Fit(self.back @ projected, variance, ratios)

    def _project(self, doc_topic: Distributions) -> np.ndarray:
        """[direction, topic]."""
        sums = doc_topic.sum_rows(self.row, len(self.basis), self.weights)
        return (sums.observed.T @ self.basis).T + np.outer(sums.row_weight @ self.basis, sums.prior)

    def _blocks(self, doc_topic: Distributions) -> Iterator[tuple[slice, np.ndarray]]:
        """Consecutive cells and their shares [cell, topic], a few megabytes at a time."""
        step = max(1, BLOCK_CELLS // doc_topic.shape[1])
        for start in range(0, len(self.sizes), step):
            cells = slice(start, min(start + step, len(self.sizes)))
            inside = slice(*np.searchsorted(self.cell, [cells.start, cells.stop]))
            documents, cell = self.documents[inside], self.cell[inside]
            parts = self.weights[documents] / self.sizes[cell]
            yield cells, doc_topic.take_rows(documents).sum_rows(cell - start, cells.stop - start, parts).dense()

    def _loadings(self) -> np.ndarray:
        """[cell, coefficient]: a residual's weight in its unit's score. All are 0 if one unit decides it."""
        root, counts = np.sqrt(self.sizes)[:, None], np.bincount(self.unit)
        adjusted, decided = self.basis[self.cell_row] * root, np.zeros(len(self.back))
        for count in np.unique(counts):
            cells = self.starts[counts == count][:, None] + np.arange(count)
            left, values, right = np.linalg.svd(adjusted[cells], full_matrices=False)
            rest = 1 - values**2
            decided += ((right[rest < ALONE] @ self.back.T) ** 2).sum(axis=0)
            left *= np.where(rest < ALONE, 0, values / np.sqrt(np.maximum(rest, ALONE)))[:, None]
            adjusted[cells] = left @ right
        adjusted *= root
        return adjusted @ (self.back.T * (decided < 1e-8 * (self.back**2).sum(axis=1)))

    def _calibrate(self, loadings: np.ndarray, noise: float) -> tuple[np.ndarray, list[Ratio | None]]:
        """[coefficient]: the factor that makes its variance unbiased under the working model, and its ratio."""
        basis = self.basis[self.cell_row]
        totals = np.add.reduceat(basis * self.sizes[:, None], self.starts)  # [unit, direction]
        covariance = totals.T @ totals + noise * np.eye(len(self.back))  # of the directions' estimates
        scale, ratios = np.full(len(self.back), np.nan), []
        for coefficient, (loading, back) in enumerate(zip(loadings.T, self.back, strict=True)):
            whole, own = np.add.reduceat(loading, self.starts), self._variances(loading, noise)
            leading = np.argsort(-own, kind="stable")[:LEADING_UNITS]
            pointers = np.append(self.starts, len(loading))
            fitted = sparse.csr_array((loading, np.arange(len(loading)), pointers))[leading] @ basis
            with_fit = whole[leading, None] * totals[leading] + noise * fitted  # [unit, direction]: covariances
            left = with_fit - fitted @ covariance
            scores = np.diag(own[leading]) - fitted @ with_fit.T - left @ fitted.T
            plain = self.sizes * (self.basis @ back)[self.cell_row]  # a cell's weight in the estimate
            others, variance = self._variances(plain, noise), back @ covariance @ back
            others[leading] = 0
            if loading.any() and (expected := np.trace(scores) + others.sum()) > ALONE * variance:
                scale[coefficient] = variance / expected
            ratios.append(Ratio.of(scores, left @ back / np.sqrt(variance), others) if scale[coefficient] > 0 else None)
        return scale, ratios

    def _variances(self, factors: np.ndarray, noise: float) -> np.ndarray:
        """[unit]: that of the sum of its cells' shares times factors[cell], under the working model."""
        return np.add.reduceat(factors, self.starts) ** 2 + noise * np.add.reduceat(
            factors**2 / self.sizes, self.starts
        )
