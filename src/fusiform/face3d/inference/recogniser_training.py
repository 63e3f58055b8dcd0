"""Training the latents recogniser on the model's own renders, as in a Helmholtz machine."""

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.inference.noise import blurred
from fusiform.face3d.inference.recogniser import FEATURES, UNIT_ALIGNMENT, Recogniser
from fusiform.face3d.models.morphable import FaceModel, random_latents
from fusiform.face3d.render.occlusions import draw_occlusions
from fusiform.face3d.render.ranges import Ranges
from fusiform.face3d.render.renderer import projected, render, to_bytes
from fusiform.geometry import alignments
from fusiform.numerics.dead_leaves import dead_leaves
from fusiform.numerics.subspace import ridge
from fusiform.parallel import ordered_map

SIDE = 144
RANGES = Ranges(
    yaw=55, pitch=28, roll=10, light=70, exposure=0.45, tint=0.15, picture_mm=250, framing=0.02
)
ALIGNMENT_ERROR = np.array([0.035, 0.035, 0.055, 0.05])
"""How far a finder's alignment is from the true one, as in `alignments.moved`."""
OCCLUDED_SHARE = 0.7
RENDERS = {"hierarchy": 8000, "vgg16": 400}
PENALTIES = {"hierarchy": 0.01, "vgg16": 0.0002}


def train_recogniser(model: FaceModel, features: str) -> Recogniser:
    """Return a recogniser for `model` by ridge regression from these `features`. It is seeded."""
    backgrounds = [dead_leaves(SIDE, SIDE, np.random.default_rng([0, at])) for at in range(200)]

    def example(index: int) -> tuple[Floats, Floats]:
        rng = np.random.default_rng([1, index])
        latents, view = random_latents(rng), RANGES.draw(SIDE, rng)
        mesh = model.mesh(latents)
        picture = render(mesh, view, backgrounds[index % len(backgrounds)])
        if rng.random() < OCCLUDED_SHARE:
            draw_occlusions(picture, projected(mesh.vertices[model.landmarks], view), rng)
        pixels = to_bytes(blurred(picture, rng.uniform(0.5, 1.5)))
        alignment = alignments.moved(model.alignment(mesh, view), rng.normal(0, ALIGNMENT_ERROR))
        target = np.r_[view.carried(alignment, UNIT_ALIGNMENT).vector, latents.ravel()]
        return FEATURES[features](pixels, alignment), target.astype(np.float32)

    inputs, targets = map(
        np.stack, zip(*ordered_map(example, range(RENDERS[features])), strict=True)
    )
    return Recogniser(features, ridge(inputs, targets, PENALTIES[features]))
