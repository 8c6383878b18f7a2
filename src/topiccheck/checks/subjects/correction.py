"""What coding every passage would give: the learned figure, plus the errors that a random sample shows in it.

This is prediction-powered inference (Angelopoulos and others, 2023), or design-based supervised learning (Egami and
others, 2023). It needs nothing of the learner but that no passage is predicted by a model that saw its codes.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from topiccheck.checks.trends.estimates import LEVEL
from topiccheck.checks.trends.regression import Regression
from topiccheck.models.distributions import Distributions

MIN_EACH_SIDE = 5  # coded passages, in each of the groups that an effect compares


@dataclass(frozen=True)
class Estimate:
    """Each is [subject]."""

    value: np.ndarray
    below: np.ndarray  # how far the 95% interval reaches
    above: np.ndarray


@dataclass(frozen=True)
class Evidence:
    predicted: np.ndarray  # [document, subject]
    chances: np.ndarray  # [document]: its probability of being in the sample
    sample: np.ndarray  # int64 [coded]: documents
    codes: np.ndarray  # [coded, subject]

    def within(self, kept: np.ndarray) -> "Evidence":
        """Of the documents where kept[document] is true."""
        inside = kept[self.sample]
        sample = np.cumsum(kept)[self.sample[inside]] - 1
        return Evidence(self.predicted[kept], self.chances[kept], sample, self.codes[inside])

    def stand_ins(self) -> np.ndarray:
        """[document, subject]: values whose expectation over the draws is what a coder would have given."""
        values = self.predicted.astype(float)
        values[self.sample] += (self.codes - values[self.sample]) / self.chances[self.sample, None]
        return values


def corrected_mean(evidence: Evidence, weights: np.ndarray) -> Estimate:
    """weights is [document], and not negative.

    The errors of a rare subject are skewed, and a sample that holds few of them understates their variance. So each end
    of the interval uses the variance that would hold if the truth lay there, as Wilson's does for a proportion.
    """
    parts, chances = weights / weights.sum(), evidence.chances
    inside = weights[evidence.sample] > 0
    sample, learned = evidence.sample[inside], parts @ evidence.predicted
    if len(sample) < MIN_EACH_SIDE:
        return Estimate(*np.full((3, len(learned)), np.nan))
    stands_for = parts[sample] / chances[sample]
    stands_for /= stands_for.sum()
    errors = evidence.codes[inside] - evidence.predicted[sample]
    bias = stands_for @ errors
    terms, undrawn = stands_for[:, None] * (errors - bias), 1 - chances[sample]
    size = max(1 / (stands_for @ stands_for), 2)
    variance = undrawn @ terms**2 * size / (size - 1)
    down, up = (undrawn**2 @ (sign * terms).clip(0) ** 3 for sign in (-1, 1))
    # What one passage adds to the estimate, if it has the subject against the learner's word, or lacks it.
    step = parts**2 @ np.divide(1 - chances, chances, out=np.zeros(len(parts)), where=chances > 0)
    missed = step * (parts @ (1 - evidence.predicted) ** 2) / np.maximum(1 - learned, 1e-12)
    mistaken = step * (parts @ evidence.predicted**2) / np.maximum(learned, 1e-12)
    critical = special.stdtrit(size - 1, 1 - LEVEL / 2)
    return Estimate(learned + bias, _reach(variance, down, mistaken, critical), _reach(variance, up, missed, critical))


def corrected_contrast(evidence: Evidence, factors: np.ndarray) -> Estimate:
    """The sum of the documents' shares times factors[document], as any coefficient of a regression is.

    It is a difference of two weighted means, whose intervals are joined as in Newcombe (1998).
    """
    value, below, above = np.zeros((3, evidence.predicted.shape[1]))
    for sign in (1, -1):
        side = np.where(sign * factors > 1e-9 * np.abs(factors).max(), sign * factors, 0)
        if total := side.sum():
            mean = corrected_mean(evidence, side)
            down, up = (mean.below, mean.above)[::sign]
            value, below, above = (
                value + sign * total * mean.value,
                np.hypot(below, total * down),
                np.hypot(above, total * up),
            )
    return Estimate(value, below, above)


class Corrections:
    """Any sum of a regression's coefficients, corrected. An interval is the wider, on each side, of two.

    One allows for the skew of the sample's errors. The other is that of any effect, clustered by unit, for values that
    stand in for the codes. Those vary with the draw and between the units, so it holds both.
    """

    def __init__(self, evidence: Evidence, regression: Regression) -> None:
        self.evidence, self.regression = evidence, regression
        self.fit = regression.fit(Distributions.from_matrix(evidence.stand_ins()))

    def estimates(self, sums: np.ndarray) -> Iterator[Estimate]:
        """Of sums[estimate, coefficient]."""
        regression, directions = self.regression, sums @ self.regression.back
        errors = self.fit.errors(directions)
        for direction, variance, ratio in zip(directions, errors.variance, errors.ratios, strict=True):
            factors = np.append(regression.basis @ direction, 0)[regression.row] * regression.weights
            own = corrected_contrast(self.evidence, factors)
            reach = np.sqrt(variance) * (ratio.critical(LEVEL) if ratio else np.nan)
            yield Estimate(own.value, np.maximum(own.below, reach), np.maximum(own.above, reach))

    def table(self, rows: pd.DataFrame, sums: np.ndarray, tested: bool = False) -> pd.DataFrame:
        """As Estimates.table: each of `rows` for each subject, which is its `topic`."""
        figures = [(one.value, one.value - one.below, one.value + one.above) for one in self.estimates(sums)]
        value, low, high = np.concatenate(figures, axis=1)
        row, subject = np.indices((len(rows), self.evidence.codes.shape[1])).reshape(2, -1)
        return rows.iloc[row].assign(topic=subject, corrected=value, corrected_low=low, corrected_high=high)


def _reach(variance: np.ndarray, skew: np.ndarray, unseen: np.ndarray, critical: float) -> np.ndarray:
    """The distance d at which d² = critical² (variance + slope d). The slope is `skew` over the variance.

    `skew` is the third moment of the errors on this side alone, since the others would hide them. Both allow
    for one more error than the sample shows, of the size `unseen`.
    """
    variance = variance + unseen**2
    half = critical**2 * (skew + unseen**3) / np.maximum(variance, 1e-300) / 2
    return half + np.sqrt(critical**2 * variance + half**2)
