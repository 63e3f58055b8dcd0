"""What inference makes of one face."""

from dataclasses import dataclass

from fusiform.arrays import Floats
from fusiform.face3d.inference.gaussian import Gaussian
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.render.view import View

BOTTOM_UP = "bottom-up"


@dataclass(frozen=True, eq=False)
class Explanation:
    """A head and a view that explain a face, their uncertainty, and how they were found."""

    latents: Floats
    expression: Floats
    view: View
    """In the pixels that were given."""
    evidence: Gaussian
    """What this photo alone says."""
    posterior: Gaussian
    samples: Floats
    """The sampler's latents after each sweep."""
    draws: Floats
    """Other latents that explain the photo as well."""
    spread: Floats
    """Each latent's posterior deviation."""
    start: str
    """The label of the known head that inference started from, or `BOTTOM_UP`."""
    steps: tuple[float, ...]
    sweeps: tuple[float, ...]
    """The log-likelihood before each of the optimiser's steps, and around each sweep."""
    observation: Observation
