"""A penalised spline through each topic's shares, with its band.

The spline is fitted by quasi-likelihood with the link share = sin²(angle). That keeps it within 0 and 1, and gives a
period the same weight whatever its share, so one decomposition serves every topic. The curve is the mean over all
degrees of smoothness, each weighted by its restricted likelihood, and the band is Wahba's plus their variance.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy import special

from topiccheck.checks.trends.chance import QUANTILE
from topiccheck.checks.trends.scatter import Scatter

MAX_SEGMENTS = 40
DEGREES = 24  # of smoothness, from nearly straight to the most that the basis can bend
STIFFEST = 2.0  # the least prior variance of the smoothest curved component, over its sampling variance
FLOOR = 0.05  # of a topic's mean share, added while it is fitted, so that a share of 0 still has a variance
WITHIN_FREEDOM = 10  # the most degrees of freedom from within periods, which leaves room for random period effects
STEPS, STEP = 12, 0.7  # of Fisher scoring, damped since a full step oscillates where a share is near 0
OWN_PART = 0.5  # of the variance that nearby units show beyond the dispersion
MOST_DOUBT = 1.5  # the largest relative error of a topic's mean that skews its band


class Smoother:
    """Coefficients are in a basis that is orthonormal over the weighted periods, and whose first two make a line."""

    def __init__(self, positions: np.ndarray, spread: np.ndarray, shown: np.ndarray) -> None:
        """positions and spread are [period]. `shown` is the positions at which the curve is wanted."""
        start, span = shown.min(), max(np.ptp(shown), 1e-12)
        segments = min(MAX_SEGMENTS, 2 * len(positions))
        spline = scipy.interpolate.BSpline(np.arange(-3, segments + 4) / segments, np.eye(segments + 3), 3)
        bends = np.linalg.pinv(np.diff(np.eye(segments + 3), 2, axis=0))

        def design(dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            time = (dates - start) / span
            return np.vander(time, min(2, len(positions)), increasing=True), spline(time) @ bends

        self.root = np.sqrt(1 / spread)[:, None]
        line, bent = design(positions)
        orthogonal, triangle = np.linalg.qr(line * self.root)
        straight = orthogonal.T @ (bent * self.root)
        left, values, right = np.linalg.svd(bent * self.root - orthogonal @ straight, full_matrices=False)
        kept = values > 1e-7 * np.linalg.norm(bent * self.root)
        self.basis = np.hstack([orthogonal, left[:, kept]])  # [period, direction]
        line, bent = design(shown)
        line = line @ np.linalg.inv(triangle)
        self.shown = np.hstack([line, (bent - line @ straight) @ right[kept].T / values[kept]])  # [shown, direction]
        strength = values[kept] ** 2
        least, most = (STIFFEST / strength[0], 100 / strength[-1]) if kept.any() else (1, 1)
        prior = np.outer(np.geomspace(least, most, DEGREES), strength)
        self.rest = np.hstack([np.zeros((DEGREES, line.shape[1])), 1 / (1 + prior)])  # [degree, direction]: shrunk away
        self.volume = np.log1p(prior).sum(axis=1)  # [degree]

    def smooth(self, values: np.ndarray, kept: np.ndarray) -> np.ndarray:
        """[shown, topic] from values[period, topic], keeping the part kept[direction, topic]."""
        return self.shown @ (kept * (self.basis.T @ (values * self.root)))


@dataclass(frozen=True)
class Smooth:
    share: np.ndarray  # [shown, topic], as are the next two
    low: np.ndarray
    high: np.ndarray
    ends: np.ndarray  # [topic]: the correlation between the errors at the first and the last position
    kept: np.ndarray  # [direction, topic]: with it, the smoother treats other values as it did these


def fit_smooth(smoother: Smoother, shares: np.ndarray, scatter: Scatter) -> Smooth:
    """shares is [period, topic]."""
    mean = np.average(shares, axis=0, weights=1 / scatter.spread)
    below = FLOOR * mean + 1e-9
    scale = 1 + below + FLOOR * (1 - mean) + 1e-9

    def angle_of(share: np.ndarray | float) -> np.ndarray:
        return np.arcsin(np.sqrt((share + below) / scale))

    limits = angle_of(-below / 2), angle_of((1 + scale - below) / 2)
    angle = np.tile(angle_of(mean), (len(shares), 1))
    for _ in range(STEPS):  # Fisher scoring
        slope = np.sin(2 * angle) * scale
        working = angle + (shares + below - np.sin(angle) ** 2 * scale) / slope
        fit = _Spline(smoother, working, (scatter.within / slope**2).sum(axis=0), scatter)
        angle += STEP * (np.clip(smoother.basis @ fit.coefficients / smoother.root, *limits) - angle)

    own = np.where(scatter.units[:, None] > 1, scatter.own / slope**2, (working - angle) ** 2)
    level = smoother.root.T @ smoother.basis / (smoother.root**2).sum()
    wanted = np.vstack([smoother.shown, smoother.shown[-1] - smoother.shown[0], level])
    *pointwise, of_change, of_level = fit.variance(wanted, own)
    ends = (pointwise[0] + pointwise[-1] - of_change) / (2 * np.sqrt(pointwise[0] * pointwise[-1]))
    critical = special.stdtrit(np.maximum(fit.freedom, 1), QUANTILE)
    reach = critical * np.sqrt(pointwise)
    # Units that happen to miss a topic's few heavy users show both too low a share and too little scatter. So as far
    # as the topic's mean is in doubt, the band reaches up as one on the log scale would.
    doubt = critical * np.sqrt(of_level * scale / (mean + below)) * (1 - mean)
    up = reach * special.exprel(np.minimum(doubt, MOST_DOUBT))
    centre = np.clip(smoother.shown @ fit.coefficients, angle_of(0), angle_of(1))
    angles = np.clip([centre, centre - reach, centre + up], 0, np.pi / 2)
    share, low, high = np.clip(np.sin(angles) ** 2 * scale - below, 0, 1)
    return Smooth(share, low, high, ends.clip(-1, 1), fit.kept)


class _Spline:
    """The spline through values[period, topic]. within[topic] is their units' sum of squares inside the periods."""

    def __init__(self, smoother: Smoother, values: np.ndarray, within: np.ndarray, scatter: Scatter) -> None:
        self.smoother, self.scatter = smoother, scatter
        basis, rest, n_units = smoother.basis, smoother.rest, scatter.units.sum()
        inner, outer = n_units - len(values), len(values) - np.count_nonzero(rest[0] == 0)  # degrees of freedom
        counted = min(inner, WITHIN_FREEDOM)
        self.unshrunk = basis.T @ (values * smoother.root)  # [direction, topic]
        unfitted = ((values * smoother.root - basis @ self.unshrunk) ** 2).sum(axis=0) + 1e-20
        penalised = rest @ self.unshrunk**2 + unfitted  # [degree, topic]
        squares = penalised + within * counted / max(inner, 1)
        self.belief = special.softmax(-(smoother.volume[:, None] + (outer + counted) * np.log(squares)) / 2, axis=0)
        self.kept = 1 - rest.T @ self.belief
        self.coefficients = self.kept * self.unshrunk
        between = (self.belief * squares).sum(axis=0) / max(outer + counted, 1)
        pooled = ((self.belief * penalised).sum(axis=0) + within) / max(outer + inner, 1)
        self.dispersion = np.maximum(between, pooled)
        # Residual degrees of freedom, with a floor for a curve that follows a few long-lived units closely.
        left = scatter.freedom + 1 - self.kept.sum(axis=0)
        self.freedom = np.maximum(left, np.minimum(scatter.freedom / 3, n_units - self.kept.sum(axis=0)))

    def variance(self, wanted: np.ndarray, own: np.ndarray) -> np.ndarray:
        """[row, topic]: that of wanted[row, direction] times the coefficients.

        own[period, topic] is each value's variance as its own units show it, which may exceed the dispersion's.
        """
        basis, kept, persistence = self.smoother.basis, self.kept, self.scatter.persistence
        variance, dispersion = wanted**2 @ kept, self.dispersion
        if self.scatter.common is not None:
            common = basis.T @ self.scatter.common @ basis
            shared = np.array([((wanted * part) @ common * (wanted * part)).sum(axis=1) for part in kept.T])
            variance += persistence * np.maximum(shared.T, 0)
            absorbed = persistence * (np.diag(common) @ (kept * (2 - kept))) / max(self.scatter.units.sum() - 2, 1)
            dispersion = dispersion / np.clip(1 - absorbed, 1 - persistence, 1)  # the curve took up some scatter
        variance *= dispersion
        for topic, beyond in enumerate((own * self.smoother.root**2 - dispersion).T):
            variance[:, topic] += OWN_PART * np.maximum(((wanted * kept[:, topic]) @ basis.T) ** 2 @ beyond, 0)
        for rest, belief in zip(self.smoother.rest, self.belief, strict=True):
            variance += belief * (wanted @ ((1 - rest)[:, None] * self.unshrunk - self.coefficients)) ** 2
        return variance
