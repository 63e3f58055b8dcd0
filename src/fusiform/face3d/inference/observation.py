"""A picture to explain, and the Gaussian pixel likelihood."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.models.morphable import NEUTRAL
from fusiform.face3d.render.renderer import render
from fusiform.face3d.render.view import View


@dataclass(frozen=True, eq=False)
class Observation:
    """A picture, with all that its likelihood depends on besides the latents."""

    picture: Floats
    """RGB from 0 to 1, float32."""
    weights: Floats
    """One over each pixel's noise variance. Zero ignores it."""
    background: Floats
    """What is expected where the head is not."""
    view: View
    expression: Floats = field(default_factory=NEUTRAL.copy)

    @classmethod
    def with_noise(cls, picture: Floats, background: Floats, view: View, deviation: float) -> Self:
        """Return the paper's case: a known view and background, and one noise `deviation`."""
        weights = np.full(picture.shape[:2], deviation**-2, np.float32)
        return cls(picture.astype(np.float32), weights, background, view)

    def misfits(self, prediction: Floats) -> Floats:
        """Return each pixel's weighted squared error under an RGB `prediction`."""
        errors = prediction - self.picture
        return np.einsum("ijk,ijk->ij", errors, errors) * self.weights

    def log_likelihood(self, mesh: Mesh) -> float:
        """Return that of `mesh`, less its constant, so that a perfect match has zero."""
        return self.log_likelihood_of(render(mesh, self.view, self.background))

    def log_likelihood_of(self, prediction: Floats) -> float:
        """Return that of an RGB `prediction` of the picture."""
        return -float(self.misfits(prediction).sum(dtype=np.float64)) / 2
