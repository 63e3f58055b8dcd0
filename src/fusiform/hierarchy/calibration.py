"""From two signatures to the probability that they show one person."""

from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, logistic

RARE = 1e-3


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
    """The paper's RBF-SVM. It sees absolute differences, so a pair's order cannot matter."""

    supports: Floats
    weights: Floats
    gamma: float

    def __call__(self, first: Floats, second: Floats) -> Floats:
        differences = abs(first - second)
        distances = (
            np.vecdot(differences, differences)[..., None]
            - 2 * differences @ self.supports.T
            + np.vecdot(self.supports, self.supports)
        )
        return np.exp(-self.gamma * distances) @ self.weights


@dataclass(frozen=True)
class Calibration:
    """A logistic curve over the cosine or the SVM's margin, fitted at even prior odds."""

    slope: float
    threshold: float
    """The score at which "same" and "different" are equally likely."""
    likeness: Likeness
    svm: DifferenceSvm | None = None

    def probability(self, first: Floats, second: Floats) -> Floats:
        scores = self.svm(first, second) if self.svm else np.vecdot(first, second)
        return logistic(self.slope * (scores.astype(np.float64) - self.threshold))


@dataclass(frozen=True)
class NetworkCalibration:
    """A calibration kept beside a pretrained network's file."""

    fingerprint: str
    calibration: Calibration
