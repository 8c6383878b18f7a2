"""The distribution of an estimate over its clustered standard error, where both come from normal variables.

With equal units it is Student's t. With unequal ones, a t with Satterthwaite's degrees of freedom is too wide: it
ignores that the error is large just when a long unit has pulled the estimate. So the tail is integrated exactly, by
Craig's form of the normal tail and the moment generating function of the squared error.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy import special

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(32)
_SINES = np.sin(np.pi / 2 * ((_NODES + 1) / 2) ** 2) ** 2  # crowded toward 0, where a small ratio needs them
_WEIGHTS = _WEIGHTS * (_NODES + 1) / 2


@dataclass(frozen=True)
class Ratio:
    """The estimate has variance 1, and the squared error has mean 1 and is a sum of independent chi-squares."""

    sizes: np.ndarray  # [part]: its scale
    counts: np.ndarray  # [part]: its degrees of freedom
    shared: np.ndarray  # [part]: its part of the estimate's variance

    @classmethod
    def of(cls, scores: np.ndarray, with_estimate: np.ndarray, others: np.ndarray) -> "Ratio":
        """Build it from the leading scores' covariances, among them and with the estimate, and the rest's variances."""
        sizes, directions = np.linalg.eigh(scores)
        kept = sizes > 1e-10 * sizes[-1]
        sizes, shared = sizes[kept], (with_estimate @ directions[:, kept]) ** 2 / sizes[kept]
        rest = (others @ others / others.sum(), others.sum() ** 2 / (others @ others)) if others.any() else (0, 0)
        sizes, counts = np.append(sizes, rest[0]), np.append(np.ones(len(sizes)), rest[1])
        return cls(sizes / (sizes @ counts), counts, np.append(shared, 0))

    def p_values(self, ratios: np.ndarray | np.float64) -> np.ndarray:
        """For one ratio or each of several: the chance of one at least as far from 0."""
        parts, own = np.minimum(ratios * ratios, 1e100)[..., None] * self.sizes, max(1 - self.shared.sum(), 1e-12)
        # estimate² - ratio² error² is a quadratic form with one positive eigenvalue: the root at which `total` is 1.
        root = np.zeros_like(ratios, float) + own
        for _ in range(100):  # Newton's method on 1 / total, which is concave, so that no step overshoots
            terms = 1 / (root[..., None] + parts)
            total = own / root + terms @ self.shared
            step = total * (total - 1) / (own / (root * root) + terms**2 @ self.shared)
            root += step
            if not np.count_nonzero(step > 1e-9 * root):
                break
        parts = (parts / root[..., None])[..., None, :]
        wider = 1 + parts / _SINES[:, None]  # [ratio, node, part]
        factor = (own + (1 / ((1 + parts) * wider)) @ self.shared) / root[..., None]
        return np.minimum(np.exp(-(np.log(wider) @ self.counts + np.log(factor)) / 2) @ _WEIGHTS, 1)

    def critical(self, level: float) -> float:
        """Return the ratio whose p-value is `level`. The search is on normal quantiles, which are nearly linear."""

        def excess(ratio: float) -> float:
            return special.ndtri(max(float(self.p_values(np.float64(ratio))), 1e-300) / 2) - special.ndtri(level / 2)

        return scipy.optimize.brentq(excess, 0, 100, xtol=1e-7)
