"""The last word on whether a refined window is a face."""

from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats
from fusiform.numerics.linear import CompactLinear, Linear


@dataclass(frozen=True)
class Judge:
    """Rectified responses to learned templates, summed into the log-odds of a face."""

    templates: Linear | CompactLinear
    readout: Linear

    def __call__(self, features: Floats) -> Floats:
        return self.readout(np.maximum(self.templates(features), 0))[:, 0]
