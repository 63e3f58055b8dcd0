"""Training the latents recogniser on the model's own renders, as a Helmholtz machine dreams."""

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.inference.noise import blurred
from fusiform.face3d.inference.recogniser import FEATURES, UNIT_ALIGNMENT, Recogniser
from fusiform.face3d.models.morphable import FaceModel, random_latents
from fusiform.face3d.render import scenery
from fusiform.face3d.render.renderer import projected, render, to_bytes
from fusiform.geometry import alignments
from fusiform.numerics.subspace import ridge
from fusiform.parallel import ordered_map

SIDE = 144
RANGES = scenery.Ranges(
    yaw=55, pitch=28, roll=10, light=70, exposure=0.45, tint=0.15, picture_mm=250, framing=0.02
)
ALIGNMENT_ERROR = np.array([0.035, 0.035, 0.055, 0.05])
"""How far a finder's alignment is from the true one, as in `alignments.moved`."""
DISGUISED = 0.7
RENDERS = {"hierarchy": 8000, "vgg16": 400}
PENALTIES = {"hierarchy": 0.01, "vgg16": 0.0002}


def train_recogniser(model: FaceModel, features: str) -> Recogniser:
    backgrounds = [scenery.clutter(SIDE, SIDE, np.random.default_rng([0, at])) for at in range(200)]

    def dream(index: int) -> tuple[Floats, Floats]:
        rng = np.random.default_rng([1, index])
        latents, view = random_latents(rng), RANGES.draw(SIDE, rng)
        mesh = model.mesh(latents)
        picture = render(mesh, view, backgrounds[index % len(backgrounds)])
        if rng.random() < DISGUISED:
            scenery.disguise(picture, projected(mesh.vertices[model.landmarks], view), rng)
        pixels = to_bytes(blurred(picture, rng.uniform(0.5, 1.5)))
        alignment = alignments.moved(model.alignment(mesh, view), rng.normal(0, ALIGNMENT_ERROR))
        answer = np.r_[view.carried(alignment, UNIT_ALIGNMENT).vector, latents.ravel()]
        return FEATURES[features](pixels, alignment), answer.astype(np.float32)

    seen, answers = map(np.stack, zip(*ordered_map(dream, range(RENDERS[features])), strict=True))
    return Recogniser(features, ridge(seen, answers, PENALTIES[features]))
