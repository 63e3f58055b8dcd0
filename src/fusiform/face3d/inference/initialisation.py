"""Where inference starts: from memory if it can (Allen et al., section 2.3)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.inference.gaussian import Gaussian
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.models.morphable import FaceModel
from fusiform.numerics.crp import local_map


@dataclass(frozen=True, eq=False)
class KnownHead:
    """What `size` earlier fits say about the person or group with this `label`."""

    label: str
    posterior: Gaussian
    """About their mean latents."""
    size: int


@dataclass(frozen=True, eq=False)
class EarlierFits:
    """What a memory brings to a fit."""

    own: KnownHead | None = None
    """The other fits of the person or group that the face is placed with. They are its prior."""
    is_familiar: bool = False
    """Whether the face is a named person's."""
    strangers: Sequence[KnownHead] = ()
    """The heads that an unfamiliar face may start from."""


def likeliest_by_pixels(
    model: FaceModel,
    observation: Observation,
    strangers: Sequence[KnownHead],
    bottom_up: Floats | None,
) -> KnownHead | None:
    """Choose among strangers by the local MAP of a Chinese restaurant process.

    Parameters
    ----------
    model
        The morphable model.
    observation
        The picture. Each stranger's mean head is rendered at its pose and light.
    strangers
        Those seen before.
    bottom_up
        Guessed latents, which stand in for a new person. Without them, a stranger is chosen.

    Returns
    -------
    KnownHead or None
        The stranger whom the picture shows, or None for someone new.
    """
    heads = [known.posterior.mean for known in strangers]
    heads += [] if bottom_up is None else [bottom_up]
    meshes = model.meshes(np.array(heads), observation.expression)
    scores = [*map(observation.log_likelihood, meshes), -np.inf]
    return _choose(strangers, scores[: len(strangers)], scores[len(strangers)])


def likeliest_by_evidence(evidence: Gaussian, strangers: Sequence[KnownHead]) -> KnownHead | None:
    """Choose as `likeliest_by_pixels` does, from the marginal likelihood of a photo's `evidence`.

    That averages over every head that each could have, so a poor bottom-up guess no longer makes a
    new person look like an old one.
    """
    priors = [*(known.posterior.widened() for known in strangers), Gaussian.standard()]
    *old, new = (prior.log_marginal_likelihood(evidence) for prior in priors)
    return _choose(strangers, old, new)


def _choose(heads: Sequence[KnownHead], old: Sequence[float], new: float) -> KnownHead | None:
    """The local MAP, given the log-likelihood of each old head and of a new one."""
    index = local_map(np.array(old), np.array([head.size for head in heads]), new)
    return None if index is None else heads[index]
