"""Fitting the present model to a sitter, and reading their colours off the photo."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from fusiform.arrays import Floats, Ints
from fusiform.face3d.inference.found_face import FoundFace
from fusiform.face3d.inference.gaussian import Gaussian
from fusiform.face3d.inference.optimiser import Level, Optimiser
from fusiform.face3d.inference.priors import Priors
from fusiform.face3d.inference.state import Estimate
from fusiform.face3d.models import sculpt
from fusiform.face3d.models.fields import MIRROR
from fusiform.face3d.models.morphable import COMPONENTS, PARTS, SHAPE, FaceModel
from fusiform.face3d.texture import DETAIL, seen_colours

LEVELS = (Level(2, 3, 2, whole_head=False), Level(1.2, 3, 3), Level(0.7, 2, 3), Level(0, 2, 1))
"""Fewer pixels than `fit` takes, as each round goes on from the last."""
BRIEF_LEVELS = (Level(1.2, 3, 2), Level(0.7, 2, 2))
"""For a face that needs only its colours again."""
HAIR_VERTICES = 8


class Sitting(NamedTuple):
    estimate: Estimate
    shape_covariances: Floats
    """Of each part's shape latents, in the posterior."""
    colours: Floats
    weights: Floats
    """For each of `half_head`, from whichever side the photo shows."""
    misfit: float
    """The root mean square error over the face, as a share of its brightness."""


@cache
def half_head() -> tuple[Ints, Ints]:
    """The vertices of the sculpted head's right side, and their mirror images."""
    head = sculpt.centred_head()
    outside = np.flatnonzero(~head.inside_mouth)
    right = outside[head.vertices[outside, 0] > -1e-3]
    return right, outside[KDTree(head.vertices[outside]).query(head.vertices[right] * MIRROR)[1]]


def sit(
    model: FaceModel, face: FoundFace, guess: Estimate, levels: tuple[Level, ...] = LEVELS
) -> Sitting:
    priors = Priors(model, Gaussian.standard(), guess, face.landmarks_in_picture)
    optimiser = Optimiser(model, *face.resampled(), guess)
    *_, local = optimiser.steps(levels, priors)
    found, posterior = optimiser.estimate, Gaussian.standard() + local.evidence(priors)
    blocks = posterior.covariance.reshape(2, len(PARTS), COMPONENTS, 2, len(PARTS), COMPONENTS)
    mesh = model.mesh(found.latents, found.expression)
    colours, weights = seen_colours(mesh, found.view.enlarged(DETAIL), *face.resampled(DETAIL))
    errors = np.average(np.square(colours - mesh.colours), 0, weights * model.facial + 1e-9)
    colours, weights = _tidied(colours, weights)
    sides = np.array(half_head())
    total = weights[sides].sum(axis=0)
    return Sitting(
        found,
        np.einsum("pipj->pij", blocks[SHAPE, :, :, SHAPE]).astype(np.float32),
        (weights[sides, None] * colours[sides]).sum(axis=0) / (total[:, None] + 1e-6),
        total.clip(max=1),
        float(np.sqrt(errors.mean()) / (mesh.colours[model.facial].mean() + 0.1)),
    )


def _tidied(colours: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Keep the face, and one colour for the hair. The rest is as often clothes or backdrop."""
    head = sculpt.centred_head()
    scalp = head.scalp(2)
    skin = weights * head.face() * (1 - scalp)
    shown = colours[(scalp > 0.7) & (weights > 0.02)]
    if len(shown) < HAIR_VERTICES:
        return colours, skin
    # Forehead and backdrop show through, and are mostly lighter.
    hair = shown[shown.sum(axis=1).argsort()[: len(shown) // 3]].mean(axis=0)
    total = scalp + skin
    return (np.outer(scalp, hair) + skin[:, None] * colours) / (total[:, None] + 1e-6), total
