"""Rounds of expectation and maximisation: fit every sitter, and learn the model from the fits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.inference.found_face import ALIGNMENT
from fusiform.face3d.inference.recogniser_training import train_recogniser
from fusiform.face3d.inference.state import Estimate
from fusiform.face3d.models import builtin, parts, sculpt
from fusiform.face3d.models.learned import Learned
from fusiform.face3d.models.morphable import COMPONENTS, LATENT_SHAPE, PARTS, SHAPE, FaceModel
from fusiform.parallel import ordered_map
from training.heads.colours import learn_colours
from training.heads.painting import paint
from training.heads.sitters import Sitter
from training.heads.sittings import Sitting, sit

WELL_FITTED = 0.85
"""The share of sitters who teach. The worst fits are of hands, hats, hair and hard shadows."""
AT_REST = 0.35
"""At least this share of faces show nothing of an expression. What they seem to show is shape."""
VARIANCE_CHANGE = (0.5, 1.1)
"""How far a round may change the shape's prior in any direction, as its estimate is noisy."""


class Round(NamedTuple):
    learned: Learned
    sittings: list[Sitting]
    """The fits to the model before, from which this one was learned."""
    estimates: list[Estimate]
    """The same in this model's terms, but for their colours."""


def rounds(sitters: Sequence[Sitter], sizes: Sequence[int]) -> Iterator[Round]:
    """Yield ever better models. Each round takes the first so many `sitters`."""
    model, (faces, people) = _painted_model(), zip(*sitters, strict=True)
    recogniser = train_recogniser(model, "hierarchy")
    guesses = [
        recogniser.guess(face.pixels, face.alignment).carried(face.alignment, ALIGNMENT)
        for face in faces
    ]
    mean, axes = np.zeros(LATENT_SHAPE[1:]), np.array([np.eye(COMPONENTS)] * len(PARTS))
    for size in sizes:
        jobs = zip([model] * size, faces, guesses, strict=False)
        sittings = list(ordered_map(lambda job: sit(*job), jobs))
        good = [sittings[index] for index in well_fitted(sittings)]
        shift, roots = _shape_prior(sittings, people[:size])
        mean, axes = mean + np.matvec(axes, shift), axes @ roots
        learned = Learned(*learn_colours(good), mean, axes)
        model, unmixing = builtin.build(learned), np.linalg.inv(roots)
        rest = np.quantile([one.estimate.expression for one in good], AT_REST, axis=0)
        guesses[:size] = (one.estimate for one in sittings)
        guesses = [_carried_over(guess, shift, unmixing, rest) for guess in guesses]
        yield Round(learned, sittings, guesses[:size])


def well_fitted(sittings: Sequence[Sitting]) -> list[int]:
    """Misfits are ranked among faces of like tone, so that no tone is left out more."""
    tones = np.argsort([np.average(one.colours.mean(1), weights=one.weights) for one in sittings])
    ranked = (sorted(own, key=lambda at: sittings[at].misfit) for own in np.array_split(tones, 8))
    return [index for own in ranked for index in own[: round(WELL_FITTED * len(own))]]


def _painted_model() -> FaceModel:
    head = sculpt.centred_head()
    layout = head.vertices, head.triangles, head.landmarks
    return parts.assemble("painted", *layout, builtin.sculpted_shape(), paint(head))


def _shape_prior(sittings: Sequence[Sitting], people: Sequence[int]) -> tuple[Floats, Floats]:
    """The mean of the fitted shapes, and the symmetric root of each part's covariance.

    What differs between two photos of one person is not shape, and is taken off.
    """
    shapes = np.array([one.estimate.latents[SHAPE] for one in sittings])
    offsets = shapes - shapes.mean(axis=0)
    scatter = np.einsum("fpi,fpj->pij", offsets, offsets) / len(shapes)
    changes = np.diff(shapes, axis=0)[np.diff(people) == 0]
    within = np.einsum("fpi,fpj->pij", changes, changes) / (2 * len(changes))
    doubt = np.mean([one.shape_covariances for one in sittings], axis=0)
    variances, axes = np.linalg.eigh(scatter - within + doubt)
    deviations = np.sqrt(variances.clip(*VARIANCE_CHANGE))
    return shapes.mean(axis=0), axes * deviations[:, None] @ axes.mT


def _carried_over(estimate: Estimate, shift: Floats, unmixing: Floats, rest: Floats) -> Estimate:
    """The same shape in the next model. The colours start afresh, as they are found in one step."""
    latents = np.zeros(LATENT_SHAPE)
    latents[SHAPE] = np.matvec(unmixing, estimate.latents[SHAPE] - shift)
    return Estimate(latents, estimate.view, np.maximum(estimate.expression - rest, 0))
