"""Training the latents recogniser on the model's own renders, as in a Helmholtz machine."""

from functools import cache

import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.face3d.inference.noise import blurred
from fusiform.face3d.inference.recogniser import FEATURES, LinearRecogniser, as_target
from fusiform.face3d.inference.state import Estimate
from fusiform.face3d.models.morphable import (
    FaceModel,
    five_points,
    random_expression,
    random_latents,
)
from fusiform.face3d.render.occlusions import draw_occlusions
from fusiform.face3d.render.ranges import Ranges
from fusiform.face3d.render.renderer import projected, render, to_bytes
from fusiform.geometry import alignments, arcface
from fusiform.numerics.dead_leaves import dead_leaves
from fusiform.numerics.subspace import ridge
from fusiform.parallel import ordered_map

SIDE = 144
RANGES = Ranges(
    yaw=55, pitch=28, roll=10, light=70, exposure=0.45, tint=0.15, picture_mm=250, framing=0.02
)
ALIGNMENT_ERROR = np.array([0.02, 0.02, 0.035, 0.03])
"""How far a finder's alignment is from the true one, as in `alignments.moved`."""
OCCLUDED_SHARE, BACKGROUNDS = 0.7, 200
RENDERS = {"hierarchy": 8000, "vgg16": 400}
PENALTIES = {"hierarchy": 0.01, "vgg16": 0.0002}


def dream(model: FaceModel, index: int) -> tuple[Bytes, Estimate, Points]:
    """Return the `index`-th training render of `model`, its truth, and where its face is."""
    rng = np.random.default_rng([1, index])
    truth = Estimate(random_latents(rng), RANGES.draw(SIDE, rng), random_expression(rng))
    mesh = model.mesh(truth.latents, truth.expression)
    picture = render(mesh, truth.view, _background(index % BACKGROUNDS))
    marks = projected(mesh.vertices[model.landmarks], truth.view)
    if rng.random() < OCCLUDED_SHARE:
        draw_occlusions(picture, marks, rng)
    pixels = to_bytes(blurred(picture, rng.uniform(0.5, 1.5)))
    return pixels, truth, arcface.align(five_points(marks))


def train_recogniser(model: FaceModel, features: str) -> LinearRecogniser:
    """Return a recogniser for `model` by ridge regression from these `features`. It is seeded."""

    def example(index: int) -> tuple[Floats, Floats]:
        pixels, truth, alignment = dream(model, index)
        error = np.random.default_rng([2, index]).normal(0, ALIGNMENT_ERROR)
        alignment = alignments.moved(alignment, error)
        return FEATURES[features](pixels, alignment), as_target(truth, alignment)

    inputs, targets = map(
        np.stack, zip(*ordered_map(example, range(RENDERS[features])), strict=True)
    )
    return LinearRecogniser(features, ridge(inputs, targets, PENALTIES[features]))


@cache
def _background(number: int) -> Floats:
    return dead_leaves(SIDE, SIDE, np.random.default_rng([0, number]))
