"""A penalised spline through each topic's shares, with its band.

The spline is fitted by quasi-likelihood with the link share = sin²(angle). That keeps it within 0 and 1, and gives a
period the same weight whatever its share, so one decomposition serves every topic. The curve is the mean over all
degrees of smoothness, each weighted by its restricted likelihood, and the band is Wahba's with that doubt added.
"""

from dataclasses import dataclass

import numpy as np
from scipy import interpolate, special

from topiccheck.checks.trends.bands import QUANTILE
from topiccheck.checks.trends.scatter import Scatter

MAX_SEGMENTS = 40
DEGREES = 24  # of smoothness, from a straight line to the most that the basis can bend
FLOOR = 0.05  # of a topic's mean share, added while it is fitted: a stretch without the topic must not be certain
WITHIN_FREEDOM = 10  # the most that the scatter within periods counts, so that periods may also differ by accident
STEPS = 12
OWN_PART = 0.5  # of the variance that nearby units show beyond the dispersion
MOST_DOUBT = 1.5


class Smoother:
    """Coefficients are in a basis that is orthonormal over the weighted periods, and whose first two make a line."""

    def __init__(self, positions: np.ndarray, spread: np.ndarray, shown: np.ndarray) -> None:
        """positions and spread are [period]. `shown` is the positions at which the curve is wanted."""
        start, span = shown.min(), max(np.ptp(shown), 1e-12)
        segments = min(MAX_SEGMENTS, 2 * len(positions))
        spline = interpolate.BSpline(np.arange(-3, segments + 4) / segments, np.eye(segments + 3), 3)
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
        least, most = (0.05 / strength[0], 100 / strength[-1]) if kept.any() else (1, 1)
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
    basis, root, rest = smoother.basis, smoother.root, smoother.rest
    mean = np.average(shares, axis=0, weights=root[:, 0] ** 2)
    below, above = FLOOR * mean + 1e-9, FLOOR * (1 - mean) + 1e-9
    scale = 1 + below + above
    target, least, most = ((values + below) / scale for values in (shares, below * -0.5, 1 + above / 2))
    least, most = np.arcsin(np.sqrt(least)), np.arcsin(np.sqrt(most))
    angle = np.tile(np.arcsin(np.sqrt((mean + below) / scale)), (len(shares), 1))
    inner = scatter.units.sum() - len(shares)
    outer, counted = len(shares) - np.count_nonzero(rest[0] == 0), min(inner, WITHIN_FREEDOM)
    for _ in range(STEPS):
        slope = np.sin(2 * angle)
        working = (angle + (target - np.sin(angle) ** 2) / slope) * root
        within = (scatter.within / (slope * scale) ** 2).sum(axis=0)
        coefficients = basis.T @ working
        unfitted = ((working - basis @ coefficients) ** 2).sum(axis=0) + 1e-20
        squares = rest @ coefficients**2 + unfitted + within * counted / max(inner, 1)  # [degree, topic]
        belief = special.softmax(-(smoother.volume[:, None] + (outer + counted) * np.log(squares)) / 2, axis=0)
        kept = 1 - rest.T @ belief
        angle += 0.7 * (np.clip(basis @ (kept * coefficients) / root, least, most) - angle)

    shown = np.vstack([smoother.shown, smoother.shown[-1] - smoother.shown[0]])  # the last row is the change
    centre = shown @ (kept * coefficients)
    between = (belief * squares).sum(axis=0) / max(outer + counted, 1)
    penalised = (belief * (rest @ coefficients**2)).sum(axis=0) + unfitted
    dispersion = np.maximum(between, (penalised + within) / max(outer + inner, 1))
    variance = shown**2 @ kept
    freedom = scatter.freedom * (scatter.units.sum() - kept.sum(axis=0)) / max(scatter.units.sum() - 1, 1)
    if scatter.common is not None:
        common = basis.T @ scatter.common @ basis
        shared = [((shown * part) @ common * (shown * part)).sum(axis=1) for part in kept.T]
        variance += scatter.persistence * np.maximum(np.array(shared).T, 0)
        absorbed = scatter.persistence * (np.diag(common) @ (kept * (2 - kept))) / max(outer + inner, 1)
        dispersion /= np.clip(1 - absorbed, 1 - scatter.persistence, 1)
    variance *= dispersion
    # Units may scatter more in some stretch than the share implies. The neighbours' own variances show by how much.
    own = np.where(scatter.units[:, None] > 1, scatter.own / (slope * scale) ** 2 * root**2, 0)
    own = np.maximum(own, (working - angle * root) ** 2 * (scatter.units[:, None] == 1))
    for topic, part in enumerate(kept.T):
        influence = ((shown * part) @ basis.T) ** 2
        variance[:, topic] += OWN_PART * np.maximum(influence @ (own[:, topic] - dispersion[topic]), 0)
    for degree, weight in zip(rest, belief, strict=True):
        variance += weight * (shown @ ((1 - degree)[:, None] * coefficients) - centre) ** 2
    centre, variance, change = centre[:-1], variance[:-1], variance[-1]
    ends = (variance[0] + variance[-1] - change) / (2 * np.sqrt(variance[0] * variance[-1]))
    critical = special.stdtrit(np.maximum(freedom, 1), QUANTILE)
    reach = critical * np.sqrt(variance)
    # Units that happen to miss a topic's few heavy users show both too low a share and too little scatter. So as far
    # as the topic's mean is in doubt, the band reaches up as one on the log scale would.
    doubt = critical * np.sqrt(dispersion / (root**2).sum() * scale / (mean + below)) * (1 - mean)
    up = reach * special.exprel(np.minimum(doubt, MOST_DOUBT))
    centre = np.clip(centre, np.arcsin(np.sqrt(below / scale)), np.arcsin(np.sqrt((1 + below) / scale)))
    angles = np.clip([centre, centre - reach, centre + up], 0, np.pi / 2)
    share, low, high = np.clip(np.sin(angles) ** 2 * scale - below, 0, 1)
    return Smooth(share, low, high, ends.clip(-1, 1), kept)
