"""Where inference starts: from memory if it can (Allen et al., section 2.3)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.inference.belief import Belief
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.models.morphable import FaceModel
from fusiform.numerics.crp import local_map


@dataclass(frozen=True, eq=False)
class KnownHead:
    """Someone who was seen before."""

    label: str
    belief: Belief
    """About their mean latents."""
    size: int


def likeliest_by_pixels(
    model: FaceModel,
    observation: Observation,
    strangers: Sequence[KnownHead],
    bottom_up: Floats | None,
) -> int | None:
    """The stranger whom a picture shows, or None for someone new.

    Each is rendered at the observed pose and light. The bottom-up guess stands in for a new person;
    without it, one of the strangers is chosen.
    """
    heads = np.array([known.belief.mean for known in strangers])
    old = [observation.log_likelihood(mesh) for mesh in model.meshes(heads)] if strangers else []
    new = -np.inf if bottom_up is None else observation.log_likelihood(model.mesh(bottom_up))
    return local_map(np.array(old), np.array([known.size for known in strangers]), new)


def likeliest_by_evidence(evidence: Belief, strangers: Sequence[KnownHead]) -> int | None:
    """The same choice, averaged over every head that each could have.

    A poor bottom-up guess then no longer makes a new person look like an old one.
    """
    priors = [*(known.belief.loosened() for known in strangers), Belief.anyone()]
    *old, new = (prior.log_expectation(evidence) for prior in priors)
    return local_map(np.array(old), np.array([known.size for known in strangers]), new)
