"""The optimiser's state: one vector that holds a view, an expression and the latents."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.face3d.models.morphable import EXPRESSIONS, LATENT_SHAPE, LATENTS, NEUTRAL
from fusiform.face3d.render.view import VIEW_VALUES, View

PASSING = VIEW_VALUES + len(EXPRESSIONS)
"""So many values belong to the photo, and the rest to the person."""
UNKNOWNS = PASSING + LATENTS
VIEW, EXPRESSION, IDENTITY = slice(VIEW_VALUES), slice(VIEW_VALUES, PASSING), slice(PASSING, None)
PLACES = PASSING + np.arange(LATENTS).reshape(LATENT_SHAPE)
"""Of each latent."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """A state's parts."""

    latents: Floats
    view: View
    expression: Floats = field(default_factory=NEUTRAL.copy)

    @property
    def state(self) -> Floats:
        """The parts in one vector."""
        return np.r_[self.view.vector, self.expression, self.latents.ravel()]

    @classmethod
    def of(cls, state: Floats) -> Self:
        """Return the parts of a `state`."""
        return cls(state[IDENTITY].reshape(LATENT_SHAPE), View.of(state[VIEW]), state[EXPRESSION])

    def carried(self, source: Points, target: Points) -> "Estimate":
        """The same in another picture, where the alignment `source` lies at `target`."""
        return Estimate(self.latents, self.view.carried(source, target), self.expression)
