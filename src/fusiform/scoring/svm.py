"""The decision rule of Liao et al., which `verify` uses for a hierarchy trained with it."""

from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats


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
class CalibratedSvm:
    """A `machine` whose margin m gives the log likelihood ratio `slope` (m - `threshold`)."""

    machine: DifferenceSvm
    slope: float
    threshold: float

    def log_ratios(self, first: Floats, second: Floats) -> Floats:
        """Return it for the signatures `first` and `second`, row by row."""
        return self.slope * (self.machine(first, second).astype(np.float64) - self.threshold)
