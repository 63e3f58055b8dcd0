"""Layer 3: from template responses to a signature that depends on the person alone."""

from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, Ints, unit
from fusiform.numerics.linear import CompactLinear, Linear

CROWDING_POWER = 0.75


@dataclass(frozen=True)
class PersonPooling:
    """The paper's layer 3: one unit per training person, pooling over that person's photos."""

    whitening: Linear | None
    templates: Floats
    """The training photos' unit-length responses, each person's in consecutive rows."""
    starts: Ints
    """Each person's first row."""
    use_max: bool

    @property
    def dimensions(self) -> int:
        """The length of a signature."""
        return len(self.starts)

    def __call__(self, responses: Floats) -> Floats:
        if self.whitening:
            responses = self.whitening(responses)
        matches = unit(responses) @ self.templates.T
        if self.use_max:
            return unit(np.maximum.reduceat(matches, self.starts, axis=1))
        counts = np.diff(self.starts, append=len(self.templates)).astype(np.float32)
        return unit(np.add.reduceat(matches, self.starts, axis=1) / counts)


@dataclass(frozen=True)
class Discriminant:
    """The default layer 3: the directions that separate people, corrected for typical faces.

    A typical face resembles many strangers along the strong directions. So the more crowded its
    neighbourhood, the more of its unit length goes to the weak directions, where strangers do not
    agree. That normalises scores against a cohort and leaves them plain dot products.
    """

    projection: CompactLinear
    """Strongest direction first."""
    gains: Floats
    """The weight of each strong direction; the remaining directions are the weak ones."""
    crowd: Floats
    """The training people's second moment along the strong directions, 1 for an unusual face."""

    @property
    def dimensions(self) -> int:
        """The length of a signature."""
        return len(self.projection.offsets)

    def __call__(self, responses: Floats) -> Floats:
        projected = self.projection(responses)
        strong = unit(projected[:, : len(self.gains)] * self.gains)
        weak = unit(projected[:, len(self.gains) :])
        crowding = np.vecdot(strong @ self.crowd, strong)[:, None]
        share = np.maximum(crowding, 1) ** -CROWDING_POWER
        return unit(np.hstack([strong * np.sqrt(share), weak * np.sqrt(1 - share)]))
