"""Allen et al.'s stimuli: one head on a plain ground, from profile to profile."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from fusiform.arrays import Floats
from fusiform.experiments.reproduction.lab import Lab
from fusiform.face3d.inference.belief import Belief
from fusiform.face3d.inference.linearisation import UNKNOWNS
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.inference.optimiser import REFINING, SETTLING, Optimiser
from fusiform.face3d.inference.priors import Priors
from fusiform.face3d.inference.recogniser import (
    UNIT_ALIGNMENT,
    Guess,
    Recogniser,
    hierarchy_features,
)
from fusiform.face3d.models.morphable import LATENT_SHAPE, random_latents
from fusiform.face3d.render import scenery
from fusiform.face3d.render.renderer import plain, render, to_bytes
from fusiform.face3d.render.view import View
from fusiform.numerics.subspace import ridge

SIDE = 128
RANGES = replace(scenery.PAPER, picture_mm=280)
ALIGNMENT = np.array([0.5 + 0.5j, 0.65])
"""In picture sides. As in the paper, nothing looks for the head: it is always in the middle."""
PIXEL_DEVIATION = 0.01
NOT_THEIRS = (
    "The rendered faces are our model's, not the paper's Basel faces, seen at yaws to 86°, "
    "pitches to 43° and lights to 80°."
)


def observe(lab: Lab, latents: Floats, view: View) -> Observation:
    picture = render(lab.model.mesh(latents), view, plain(SIDE))
    return Observation.with_noise(picture, plain(SIDE), view, PIXEL_DEVIATION)


def bottom_up(lab: Lab, observation: Observation) -> Floats:
    return _recogniser(lab).guess(to_bytes(observation.picture), SIDE * ALIGNMENT).latents


def optimised(lab: Lab, observation: Observation) -> tuple[float, Belief]:
    """Our optimiser, from the mean head at the known view: its log-likelihood and evidence."""
    start = Guess(np.zeros(LATENT_SHAPE), observation.view)
    search = Optimiser(lab.model, observation.picture, observation.weights > 0, start)
    priors = Priors(lab.model, Belief.anyone(), observation.view, None, is_known=True)
    *_, last = search.steps(SETTLING + REFINING, priors)
    fitted = replace(observation, view=search.view).log_likelihood(lab.model.mesh(search.latents))
    return fitted, last.evidence(priors)


def prepare(lab: Lab) -> None:
    """Train the recogniser now, so that threads do not each do so."""
    _recogniser(lab)


@lru_cache(maxsize=1)
def _recogniser(lab: Lab) -> Recogniser:
    def dream(index: int) -> Floats:
        rng = lab.rng("dream", index)
        latents, view = random_latents(rng), RANGES.draw(SIDE, rng)
        features = hierarchy_features(
            to_bytes(observe(lab, latents, view).picture), SIDE * ALIGNMENT
        )
        return np.r_[
            features, view.carried(SIDE * ALIGNMENT, UNIT_ALIGNMENT).vector, latents.ravel()
        ].astype(np.float32)

    def train() -> Recogniser:
        rows = lab.map(dream, range(lab.size.dreams))
        features, answers = map(np.ascontiguousarray, np.hsplit(rows, [-UNKNOWNS]))
        return Recogniser("hierarchy", ridge(features, answers, 0.003))

    return lab.trained("recogniser", train, Recogniser)
