"""Any sum of a regression's coefficients, for every topic, with an interval that allows for units and for runs."""

import numpy as np
import pandas as pd
from scipy import linalg, special

from topiccheck.checks.trends.chance import false_discovery_rates
from topiccheck.checks.trends.ratio import Ratio
from topiccheck.checks.trends.regression import Regression
from topiccheck.checks.trends.trace import between_runs
from topiccheck.ensemble.types import Ensemble

LEVEL = 0.05
ROUNDING = 1e-7  # of a share: runs keep theirs in single precision


class Estimates:
    def __init__(self, ensemble: Ensemble, regression: Regression) -> None:
        self.regression, self.fit = regression, regression.fit(ensemble.reported.doc_topic)
        runs = [ensemble.gather(at, regression.project(run.doc_topic).T).T for at, run in enumerate(ensemble.runs)]
        self.runs = np.array(runs)  # [run, direction, topic]
        # Without it, a topic with the same share everywhere would have rounding for both its effect and its error.
        self.floor = (ROUNDING * ensemble.reported.doc_topic.mean(regression.weights)) ** 2 * regression.sizes.sum()

    def table(self, rows: pd.DataFrame, sums: np.ndarray, tested: bool = True) -> pd.DataFrame:
        """The rows for each topic in turn, with the figures of sums[row, coefficient].

        `critical` is the number of standard errors in half an interval. A row that one unit decides has no interval.
        """
        directions = sums @ self.regression.back
        estimate, errors = directions @ self.fit.projected, self.fit.errors(directions)
        error, ratios = np.sqrt(errors.variance + self._further(directions)), errors.ratios
        critical = np.array([[ratio.critical(LEVEL) if ratio else np.nan] for ratio in ratios])
        figures = {"estimate": estimate, "low": estimate - critical * error, "high": estimate + critical * error}
        if tested:
            p_value = [ratio.p_values(t) if ratio else t for ratio, t in zip(ratios, estimate / error, strict=True)]
            figures |= {"p_value": np.array(p_value), "fdr": np.array(list(map(false_discovery_rates, p_value)))}
        topic, row = np.indices(estimate.T.shape).reshape(2, -1)
        flat = {name: values.T.ravel() for name, values in figures.items()}
        return rows.iloc[row].assign(topic=topic, critical=critical[row, 0], **flat).reset_index(drop=True)

    def joint_test(self, directions: np.ndarray) -> pd.DataFrame:
        """A row per topic: whether the estimates [estimate, direction] are all zero.

        This is the ANOVA-type statistic of Brunner, Dette and Munk (1997), of estimates that the working model makes
        independent, with Huynh and Feldt's degrees of freedom. Unlike Wald's, it inverts no estimated covariance, which
        skewed shares and few units make unreliable.
        """
        model, count = self.fit.model, len(directions)
        directions = linalg.solve(linalg.cholesky(directions @ model.covariance @ directions.T).T, directions)
        errors = self.fit.errors(directions)
        total, ratios = (errors.variance + self._further(directions)).sum(axis=0), errors.ratios
        statistic = ((directions @ self.fit.projected) ** 2).sum(axis=0) / total
        left, runs = model.freedom(directions) * _further_freedom(ratios), directions @ self.runs
        scaled, squares = directions * np.sqrt(errors.scale)[:, None], np.empty(len(total))
        for topic, covariance in enumerate(self.fit.covariance):
            found = runs[~np.isnan(runs[:, 0, topic]), :, topic]
            between = np.cov(found.T) if len(found) > 1 else 0
            squares[topic] = (((scaled @ covariance @ scaled.T + between) / total[topic]) ** 2).sum()
        even = 1 / np.maximum(squares, 1 / count)
        freedom = np.clip(((left + 1) * even - 2) / np.maximum(left - even, 1e-9), even, count)
        p_value = special.fdtrc(freedom, left, statistic)
        if count == 1 and ratios[0]:
            p_value = ratios[0].p_values(np.sqrt(statistic))
        figures = {"statistic": statistic, "df": freedom, "df_residual": left, "p_value": p_value}
        return pd.DataFrame({"topic": np.arange(len(total)), **figures, "fdr": false_discovery_rates(p_value)})

    def _further(self, directions: np.ndarray) -> np.ndarray:
        """[estimate, topic]: the variance between runs, and that of rounding."""
        return between_runs(directions @ self.runs) + np.outer((directions**2).sum(axis=1), self.floor) + 1e-300


def _further_freedom(ratios: list[Ratio | None]) -> float:
    """By what factor Satterthwaite's degrees of freedom fall short of those that give the exact critical values."""
    known = [ratio for ratio in ratios if ratio]
    exact = special.stdtridf(1 - LEVEL / 2, [max(ratio.critical(LEVEL), 1.9601) for ratio in known])
    return max(1, sum(ratio.sizes**2 @ ratio.counts for ratio in known) / np.sum(1 / exact)) if known else 1
