"""What coding every passage would give: the predicted figure, plus the errors that a random sample shows in it.

This is prediction-powered inference (Angelopoulos and others, 2023), or design-based supervised learning (Egami and
others, 2023). The predictions may be of any quality, as long as none comes from a model that saw that passage's code.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from topiccheck.checks.subjects.codes import Codes
from topiccheck.checks.trends.chance import false_discovery_rates
from topiccheck.checks.trends.estimates import LEVEL
from topiccheck.checks.trends.regression import Regression
from topiccheck.models.distributions import Distributions

MIN_EACH_SIDE = 5  # coded passages, in each of the groups that an effect compares
MINOR = 0.1  # a side with this part of a figure's weight needs no codes: the interval allows for whatever it holds
_LEVELS = np.geomspace(1e-12, 1, 241)  # the p-values that a test can give, each an eighth more than the last


@dataclass(frozen=True)
class Evidence:
    predicted: np.ndarray  # [document, subject]
    chances: np.ndarray  # [document, subject]: its probability of being in the subject's sample
    sample: np.ndarray  # int64 [coded]: documents
    codes: np.ndarray  # [coded, subject], and NaN where it is not in that subject's sample

    @classmethod
    def of(cls, predicted: np.ndarray, codes: Codes) -> "Evidence":
        """Gather the evidence. A subject whose sample cannot correct gets no passages here, and so no figure."""
        counts = codes.drawn & ~np.array(codes.why_not_corrected, bool)
        return cls(predicted, codes.chances, codes.documents, np.where(counts, codes.ticked, np.nan))

    def within(self, kept: np.ndarray) -> "Evidence":
        """Return the evidence of the documents where kept[document] is true."""
        inside = kept[self.sample]
        sample = np.cumsum(kept)[self.sample[inside]] - 1
        return Evidence(self.predicted[kept], self.chances[kept], sample, self.codes[inside])

    @cached_property
    def errors(self) -> np.ndarray:
        """[coded, subject]: the code less the prediction, and 0 outside the sample."""
        return np.nan_to_num(self.codes - self.predicted[self.sample])

    @cached_property
    def stands_for(self) -> np.ndarray:
        """[coded, subject]: how many passages it stands for, and 0 outside the sample."""
        return np.divide(1, self.chances[self.sample], out=np.zeros(self.codes.shape), where=~np.isnan(self.codes))

    @cached_property
    def surprises(self) -> np.ndarray:
        """[2, document, subject]: the variance that it would add if it were drawn and coded no, and if coded yes."""
        others = np.divide(1 - self.chances, self.chances, out=np.zeros(self.chances.shape), where=self.chances > 0)
        return np.array([others * self.predicted**2, others * (1 - self.predicted) ** 2], np.float32)

    def stand_ins(self) -> np.ndarray:
        """[document, subject]: values whose expectation over the draws is what a coder would have given."""
        values = self.predicted.astype(float)
        values[self.sample] += self.errors * self.stands_for
        return values


@dataclass(frozen=True)
class _Mean:
    """A corrected mean, with what its interval needs. Each array ends in [subject]."""

    value: np.ndarray
    variance: np.ndarray
    slopes: np.ndarray  # [2, subject]: by how much the variance grows as the truth lies further below, or above
    size: np.ndarray  # the effective number of coded passages
    enough: np.ndarray  # bool: it has MIN_EACH_SIDE of them. Otherwise `value` is only the predicted mean.

    def reaches(self, level: np.ndarray) -> np.ndarray:
        """Return [2, level, subject]: the distances d, down and up, at which d² = critical² (variance + slope d).

        The errors of a rare subject are skewed, and a sample that holds few of them understates their variance. So each
        end of the interval uses the variance that would hold if the truth lay there, as Wilson's does for a proportion.
        """
        squared = special.stdtrit(self.size - 1, level[:, None] / 2) ** 2
        half = squared * self.slopes[:, None] / 2
        whatever = np.array([self.value, 1 - self.value])[:, None]
        return np.where(self.enough, half + np.sqrt(squared * self.variance + half**2), whatever)


def _mean(evidence: Evidence, weights: np.ndarray) -> _Mean:
    """Return each subject's corrected mean, for weights[document] that are not negative."""
    parts = weights / weights.sum()
    predicted = parts.astype(evidence.predicted.dtype) @ evidence.predicted
    stands_for = parts[evidence.sample, None] * evidence.stands_for
    enough = np.count_nonzero(stands_for, axis=0) >= MIN_EACH_SIDE
    stands_for = enough * stands_for / np.maximum(stands_for.sum(axis=0), 1e-300)
    bias, size = (stands_for * evidence.errors).sum(axis=0), 1 / (stands_for**2).sum(axis=0).clip(1e-9, 0.5)
    terms, undrawn = stands_for * (evidence.errors - bias), 1 - evidence.chances[evidence.sample]
    variance = (undrawn * terms**2).sum(axis=0) * size / (size - 1)
    # A slope is the third moment over the second. It takes the errors of one sign alone, since the others would hide
    # them, and one more error than the sample shows: what a passage adds, on average, if the prediction has it wrong.
    skew = np.array([(undrawn**2 * (sign * terms).clip(0) ** 3).sum(axis=0) for sign in (-1, 1)])
    unseen = (parts**2).astype(np.float32) @ evidence.surprises / np.maximum([predicted, 1 - predicted], 1e-12)
    slopes = (skew + unseen**3) / np.maximum(variance + unseen**2, 1e-300)
    return _Mean(predicted + bias, variance, slopes, size, enough)


@dataclass(frozen=True)
class Estimate:
    """Each subject's sum of its documents' shares, each times a factor. Any coefficient of a regression is such a sum.

    It is a difference of two weighted means, whose intervals are joined as in Newcombe (1998).
    """

    sides: list[tuple[float, _Mean]]  # the sum of the positive factors with their mean, and the same for the negative

    @classmethod
    def of(cls, evidence: Evidence, factors: np.ndarray) -> "Estimate":
        """Return the estimate of the sum with these factors[document]."""
        sides = {sign: np.where(sign * factors > 1e-9 * np.abs(factors).max(), sign * factors, 0) for sign in (1, -1)}
        return cls([(sign * side.sum(), _mean(evidence, side)) for sign, side in sides.items() if side.any()])

    @property
    def value(self) -> np.ndarray:
        """[subject], and NaN where too few passages are coded."""
        weight = sum(abs(total) for total, _ in self.sides)
        known = np.all([mean.enough | (abs(total) <= MINOR * weight) for total, mean in self.sides], axis=0)
        return np.where(known, sum(total * mean.value for total, mean in self.sides), np.nan)

    def interval(self) -> np.ndarray:
        """Return [2, subject]: the ends of the 95% interval."""
        below, above = self._reaches(np.array([LEVEL]))[:, 0]
        return np.array([self.value - below, self.value + above])

    def p_value(self) -> np.ndarray:
        """Return [subject]: the least level at which the interval leaves out zero."""
        levels, value = np.sort(np.append(_LEVELS, LEVEL * (1 - 1e-9))), self.value
        below, above = self._reaches(levels)
        apart = np.abs(value) > np.where(value > 0, below, above)
        return np.where(np.isnan(value), np.nan, np.where(apart, levels[:, None], 1).min(axis=0))

    def _reaches(self, levels: np.ndarray) -> np.ndarray:
        each = (abs(total) * mean.reaches(levels)[:: 1 if total > 0 else -1] for total, mean in self.sides)
        return np.sqrt(sum(reach**2 for reach in each))


class Corrections:
    """The corrected counterpart of trends.estimates.Estimates. Each end of an interval is the wider of two.

    The first interval allows for the skew of the sample's errors. The second is computed as for a topic, clustered by
    the same unit, from `Evidence.stand_ins`. So it covers the chance of the draw and the differences between units.
    """

    def __init__(
        self, evidence: Evidence, regression: Regression, learned: np.ndarray, doc_topic: Distributions
    ) -> None:
        """learned[document, subject] gives the uncorrected figures, which stand beside the others."""
        self.evidence, self.regression = evidence, regression
        self.learned = regression.project(Distributions.from_matrix(learned))
        # The topics say how much short texts scatter, so that no subject's interval depends on another subject.
        own = regression.fit(Distributions.from_matrix(evidence.stand_ins()))
        self.fit = replace(own, model=regression.fit(doc_topic).model)

    def table(self, rows: pd.DataFrame, sums: np.ndarray, tested: bool = True) -> pd.DataFrame:
        """Return the rows for each subject in turn, as their `topic`, with the figures of sums[row, coefficient]."""
        directions = sums @ self.regression.back
        estimate, low, high, p_value, critical = self._figures(directions, tested)
        figures = {"estimate": estimate, "low": low, "high": high, "critical": critical}
        figures["learned"] = directions @ self.learned
        if tested:
            figures |= {"p_value": p_value, "fdr": np.array(list(map(false_discovery_rates, p_value)))}
        subject, row = np.indices(estimate.T.shape).reshape(2, -1)
        flat = {name: values.T.ravel() for name, values in figures.items()}
        return rows.iloc[row].assign(topic=subject, **flat).reset_index(drop=True)

    def joint_test(self, directions: np.ndarray) -> pd.DataFrame:
        """Return a row per subject: whether the estimates [estimate, direction] are all zero, by Bonferroni's rule."""
        p_value = np.minimum(len(directions) * self._figures(directions, True)[3].min(axis=0), 1)
        return pd.DataFrame({"topic": range(len(p_value)), "p_value": p_value, "fdr": false_discovery_rates(p_value)})

    def _figures(self, directions: np.ndarray, tested: bool) -> np.ndarray:
        """Return [5, estimate, subject]: the value, the two ends, the p-value and the critical value of the units."""
        regression, errors = self.regression, self.fit.errors(directions)
        figures = np.full((5, *errors.variance.shape), np.nan)
        for at, (error, ratio) in enumerate(zip(np.sqrt(errors.variance), errors.ratios, strict=True)):
            factors = np.append(regression.basis @ directions[at], 0)[regression.row] * regression.weights
            own = Estimate.of(self.evidence, factors)
            figures[0, at] = value = own.value
            if ratio:  # otherwise a single unit decides the estimate
                figures[4, at] = critical = ratio.critical(LEVEL)
                (low, high), reach = own.interval(), error * critical
                figures[1:3, at] = np.minimum(low, value - reach), np.maximum(high, value + reach)
                if tested:
                    clustered = ratio.p_values(np.nan_to_num(value) / np.maximum(error, 1e-12))
                    figures[3, at] = np.maximum(own.p_value(), clustered)
        return figures
