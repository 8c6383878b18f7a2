"""Least squares on every topic's shares at once, weighted by tokens, with errors clustered by unit.

A cell is the documents of one unit that share a row of the design. Their mean gives the same estimates and errors as
they do. The errors are CR2 (Bell and McCaffrey). Their scale, and the distribution of an estimate over its error, are
those of working_model.py.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from topiccheck.checks.trends.ratio import Ratio
from topiccheck.checks.trends.scatter import noisy_size
from topiccheck.checks.trends.working_model import ALONE, WorkingModel
from topiccheck.models.distributions import BLOCK_CELLS, Distributions
from topiccheck.questions.design import Design

LEAST_NOISE = 0.05  # the variance that a cell of the usual length adds, where that of a unit's effect is 1


@dataclass(frozen=True)
class Errors:
    variance: np.ndarray  # [estimate, topic], NaN where one unit decides the estimate
    scale: np.ndarray  # [estimate]: the working model's factor in that
    ratios: list[Ratio | None]  # [estimate]


@dataclass(frozen=True)
class Solution:
    """An estimate is a [direction] vector times `projected`."""

    projected: np.ndarray  # [direction, topic]
    covariance: np.ndarray  # [topic, direction, direction]: CR2, before the working model scales it
    alone: np.ndarray  # [direction, direction]: spans the estimates that a single unit decides
    model: WorkingModel

    def errors(self, directions: np.ndarray) -> Errors:
        """Of [estimate, direction]."""
        decided = (directions @ self.alone * directions).sum(axis=1) >= 1e-8 * (directions**2).sum(axis=1)
        found = [(np.nan, None) if decided[at] else self.model.calibrate(one) for at, one in enumerate(directions)]
        scale = np.array([scale for scale, _ in found])
        plain = np.array([(directions @ one * directions).sum(axis=1) for one in self.covariance]).T.clip(0)
        return Errors(plain * scale[:, None], scale, [ratio for _, ratio in found])


class Regression:
    def __init__(self, design: Design, weights: np.ndarray, lengths: np.ndarray | None = None) -> None:
        """Both are [document]. Survey weights make them differ. Cells are in the order of their units."""
        self.weights, self.row = weights, np.where(weights > 0, design.row, -1)
        documents, n_rows = np.flatnonzero(self.row >= 0), len(design.matrix)
        keys, cell = np.unique(design.unit.codes[documents] * n_rows + self.row[documents], return_inverse=True)
        order = np.argsort(cell, kind="stable")
        self.documents, self.cell = documents[order], cell[order]
        self.sizes = np.bincount(cell, weights[documents])  # [cell]
        survey = 1 if lengths is None else weights[documents] / lengths[documents]
        self.lengths = self.sizes**2 / np.bincount(cell, weights[documents] * survey)  # [cell]: its effective tokens
        self.unit, self.cell_row = np.unique(keys // n_rows, return_inverse=True)[1], keys % n_rows  # [cell]
        self.starts = np.flatnonzero(np.diff(self.unit, prepend=-1))  # [unit]: its first cell
        root = np.sqrt(np.bincount(self.cell_row, self.sizes, n_rows))[:, None]
        orthogonal, self.triangle = np.linalg.qr(design.matrix * root)
        self.basis = orthogonal / root  # [row, direction]: spans the design, and is orthonormal under the weights
        self.back = linalg.solve_triangular(self.triangle, np.eye(len(self.triangle)))  # [coefficient, direction]

    def fit(self, doc_topic: Distributions) -> Solution:
        projected, (loadings, alone) = self.project(doc_topic), self._loadings()
        mean, (n_directions, n_topics) = np.maximum(doc_topic.mean(self.weights), 1e-9), projected.shape
        covariance, distance = np.zeros((n_topics, n_directions, n_directions)), np.empty(len(self.sizes))
        carried = np.zeros((n_topics, n_directions))  # the score so far of the unit that the last block ended in
        for cells, shares in self._blocks(doc_topic):
            distance[cells] = (shares - mean) ** 2 @ (1 / mean)
            residuals, unit = (shares - self.basis[self.cell_row[cells]] @ projected).T.copy(), self.unit[cells]
            if len(self.starts) == len(self.sizes):  # the scores of one row's units are parallel, and so can be pooled
                rows, row = np.unique(self.cell_row[cells], return_inverse=True)
                basis, squares = self.basis[rows], (loadings[cells] ** 2).sum(axis=1)
                basis = basis / np.maximum(np.linalg.norm(basis, axis=1, keepdims=True), 1e-300)
                for topic, residual in enumerate(residuals):
                    covariance[topic] += (basis.T * np.bincount(row, squares * residual**2)) @ basis
                continue
            begins = np.flatnonzero(np.diff(unit, prepend=self.unit[cells.start - 1] if cells.start else -1))
            members = sparse.csr_array((residuals[0], np.arange(len(unit)), np.concatenate([[0], begins, [len(unit)]])))
            for topic, residual in enumerate(residuals):
                members.data = residual
                scores = members @ loadings[cells]
                scores[0] += carried[topic]
                covariance[topic] += scores[:-1].T @ scores[:-1]
                carried[topic] = scores[-1]
        for topic, score in enumerate(carried):
            covariance[topic] += np.outer(score, score)
        # Without any noise the cells of one unit would be equal, and a difference between them would have no variance.
        least = LEAST_NOISE * np.median(self.lengths) if len(self.starts) < len(self.sizes) else 0
        noise = max(noisy_size(distance, self.lengths), least) / self.lengths
        model = WorkingModel(self.basis[self.cell_row], loadings, self.unit, self.sizes, noise)
        return Solution(projected, covariance, alone, model)

    def added_by(self, own: np.ndarray) -> np.ndarray:
        """[estimate, direction]: what those with own[coefficient] add to the other coefficients and a constant."""
        columns = self.triangle / np.linalg.norm(self.triangle, axis=0)
        constant = self.sizes @ self.basis[self.cell_row] / np.sqrt(self.sizes.sum())
        known = np.column_stack([columns[:, ~own], constant * (constant @ constant > 1 - 1e-9)])
        known = linalg.orth(known, 1e-12)
        left, values, _ = linalg.svd(columns[:, own] - known @ (known.T @ columns[:, own]), full_matrices=False)
        return left[:, values > 1e-11].T

    def project(self, doc_topic: Distributions) -> np.ndarray:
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

    def _loadings(self) -> tuple[np.ndarray, np.ndarray]:
        """[cell, direction]: a residual's weight in its unit's score. Then Solution.alone."""
        root, counts = np.sqrt(self.sizes)[:, None], np.bincount(self.unit)
        adjusted, alone = self.basis[self.cell_row] * root, np.zeros(self.back.shape)
        for count in np.unique(counts):
            cells = self.starts[counts == count][:, None] + np.arange(count)
            left, values, right = np.linalg.svd(adjusted[cells], full_matrices=False)
            rest = 1 - values**2
            alone += right[rest < ALONE].T @ right[rest < ALONE]
            left *= np.where(rest < ALONE, 0, values / np.sqrt(np.maximum(rest, ALONE)))[:, None]
            adjusted[cells] = left @ right
        return adjusted * root, alone
