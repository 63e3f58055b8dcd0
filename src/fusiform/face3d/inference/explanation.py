"""What inference makes of one face."""

from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.inference.gaussian import Gaussian
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.render.view import View

SIDE = 128
ALIGNMENT = np.array([64 + 68j, 72])
"""The photo is resampled so that the face lies here."""
BOTTOM_UP = "bottom-up"


@dataclass(frozen=True, eq=False)
class Explanation:
    """A head and a view that explain a face, their uncertainty, and how they were found."""

    latents: Floats
    view: View
    """In the pixels that were given."""
    evidence: Gaussian
    """What this photo alone says."""
    posterior: Gaussian
    samples: Floats
    """The latents after each sweep."""
    start: str
    """The label of the known head that inference started from, or `BOTTOM_UP`."""
    steps: tuple[float, ...]
    sweeps: tuple[float, ...]
    """The log-likelihood before each of the optimiser's steps, and around each sweep."""
    observation: Observation
