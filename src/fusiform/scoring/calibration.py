"""From two signatures to the probability that they show one person."""

from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, cosines, logistic

RARE = 1e-3
MOST_DISCOUNT = 0.75
"""The share of a match that may be put down to a shared setting."""


@dataclass(frozen=True)
class Likeness:
    """The cosines to expect from an encoder, which a memory sets its thresholds by."""

    same_median: float
    stranger_low: float
    stranger_median: float
    stranger_spread: float
    """The lowest decile, median and deviation between two strangers' single photos."""
    rare: float
    """The cosine with a person's mean signature that one stranger in a thousand passes."""
    tail: float
    """The further rise in cosine that makes such strangers e times rarer."""


@dataclass(frozen=True)
class DifferenceSvm:
    """The paper's RBF-SVM on the difference of two signatures. A pair's order cannot matter."""

    supports: Floats
    weights: Floats
    gamma: float
    signed: bool
    """Whether it sees the difference both ways round. If not, it sees its absolute value."""

    def __call__(self, first: Floats, second: Floats) -> Floats:
        return self.kernel(first - second) @ self.weights

    def kernel(self, differences: Floats) -> Floats:
        """Return the kernel between each row of `differences` and each support vector."""
        lengths = np.vecdot(differences, differences)[..., None] + np.vecdot(
            self.supports, self.supports
        )
        products = 2 * (differences if self.signed else abs(differences)) @ self.supports.T
        signs = (1, -1) if self.signed else (1,)
        return np.mean([np.exp(self.gamma * (sign * products - lengths)) for sign in signs], axis=0)


@dataclass(frozen=True)
class Calibration:
    """A logistic curve over the cosine or the SVM's margin, fitted at even prior odds."""

    slope: float
    threshold: float
    """The score at which "same" and "different" are equally likely."""
    likeness: Likeness
    svm: DifferenceSvm | None = None
    setting_lift: float = 0.0
    """How much of two strangers' score a shared camera, room and light can account for."""

    def probability(self, first: Floats, second: Floats, shared_setting: float = 0) -> Floats:
        """Return the probability that signatures `first` and `second` are one person, by row.

        `shared_setting`, from 0 to 1, weakens a match. It never reverses one.
        """
        scores = self.svm(first, second) if self.svm else cosines(first, second)
        margins = scores.astype(np.float64) - self.threshold
        margins -= np.clip(MOST_DISCOUNT * margins, 0, shared_setting * self.setting_lift)
        return logistic(self.slope * margins)


@dataclass(frozen=True)
class NetworkCalibration:
    """A calibration kept beside a pretrained network's file."""

    fingerprint: str
    calibration: Calibration
