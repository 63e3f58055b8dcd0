"""Adaptive score normalisation: what a cosine means for this particular face.

Faces that an encoder tells apart badly, such as children's or masked ones, come close to many
strangers. So a cosine is measured against the face's best cosines with a cohort of strangers.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fusiform.arrays import Floats

NEAREST_SHARE = 0.1
"""Of the cohort's centres, those that stand for a face's look-alikes."""
BLOCK = 2048


@dataclass(frozen=True, eq=False)
class Cohort:
    """Unit `centres` of clusters of strangers' signatures, a row each."""

    centres: Floats

    def moments(self, directions: Floats) -> tuple[Floats, Floats]:
        """Return the mean and deviation of each of the unit `directions`' best cosines."""
        others = len(self.centres) - round(NEAREST_SHARE * len(self.centres))
        means, deviations = np.empty((2, len(directions)), np.float32)
        for start in range(0, len(directions), BLOCK):
            rows = slice(start, start + BLOCK)
            cosines = directions[rows].astype(np.float32) @ self._columns
            cosines.partition(others)
            means[rows], deviations[rows] = cosines[:, others:].mean(1), cosines[:, others:].std(1)
        return means, np.maximum(deviations, 1e-6)

    @cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.centres.T, np.float32)
