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
DEVIATIONS = 5
"""Above the mean cosine with those: about where one stranger in ten thousand lies."""
BLOCK = 512


@dataclass(frozen=True, eq=False)
class Cohort:
    """Unit `centres` of clusters of strangers' signatures, a row each."""

    centres: Floats

    def baselines(self, directions: Floats) -> Floats:
        """Return the cosine that the look-alikes of each of the unit `directions` reach."""
        others = len(self.centres) - round(NEAREST_SHARE * len(self.centres))
        baselines = np.empty(len(directions), np.float32)
        for start in range(0, len(directions), BLOCK):
            cosines = directions[start : start + BLOCK].astype(np.float32) @ self._columns
            cosines.partition(others)
            best = cosines[:, others:]
            baselines[start : start + BLOCK] = best.mean(1) + DEVIATIONS * best.std(1)
        return baselines

    @cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.centres.T, np.float32)
