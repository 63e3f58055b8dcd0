"""Explaining one face: a start, a fast optimiser, the sampler, and what stays uncertain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.face3d.inference import sampler
from fusiform.face3d.inference.belief import Belief
from fusiform.face3d.inference.initialisation import (
    KnownHead,
    likeliest_by_evidence,
    likeliest_by_pixels,
)
from fusiform.face3d.inference.likelihoods import Incremental
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.inference.optimiser import REFINING, SETTLING, Linearised, Optimiser
from fusiform.face3d.inference.priors import Priors
from fusiform.face3d.inference.recogniser import Guess, Recogniser
from fusiform.face3d.models.morphable import FaceModel
from fusiform.face3d.render.view import View
from fusiform.geometry import crops

SIDE = 128
ALIGNMENT = np.array([64 + 68j, 72])
"""The photo is resampled so that the face lies here."""
BOTTOM_UP = "bottom-up"


@dataclass(frozen=True, eq=False)
class Recollection:
    """What a memory brings to a fit."""

    own: KnownHead | None = None
    """The other fits of the person or group that the face is placed with. They are its prior."""
    is_familiar: bool = False
    strangers: Sequence[KnownHead] = ()


@dataclass(frozen=True, eq=False)
class Explanation:
    latents: Floats
    view: View
    """In the pixels that were given."""
    evidence: Belief
    """What this photo alone says."""
    posterior: Belief
    samples: Floats
    start: str
    steps: tuple[float, ...]
    sweeps: tuple[float, ...]
    """The log-likelihood before each of the optimiser's steps, and around each sweep."""
    observation: Observation


def explain(
    model: FaceModel,
    recogniser: Recogniser,
    pixels: Bytes,
    alignment: Points,
    recollection: Recollection,
    *,
    optimise: bool,
    sweeps: int,
    rng: np.random.Generator,
) -> Explanation:
    guess = recogniser.guess(pixels, alignment)
    picture = np.multiply(crops.crop(pixels, alignment, SIDE, ALIGNMENT), 1 / 255, dtype=np.float32)
    visible = (
        crops.crop(np.full(pixels.shape[:2], 255, np.uint8), alignment, SIDE, ALIGNMENT) == 255
    )
    view = guess.view.carried(alignment, ALIGNMENT)
    search = Optimiser(model, picture, visible, Guess(guess.latents, view))
    prior = recollection.own.belief.loosened() if recollection.own else Belief.anyone()
    priors = Priors(model, prior, view, ALIGNMENT, is_known=recollection.own is not None)

    # Strangers can only be compared with the photo once its pose and light are known.
    start = recollection.own if recollection.is_familiar else None
    search.latents = start.belief.mean if start else guess.latents
    path = list(search.steps(SETTLING, priors))
    if not recollection.is_familiar and recollection.strangers:
        settled, strangers = search.linearised(REFINING[0]), recollection.strangers
        # Pixels find the nearest stranger quickly, but the evidence says better if it is them.
        index = likeliest_by_pixels(
            model, settled.observation, strangers, None if optimise else guess.latents
        )
        start = None if index is None else strangers[index]
        if start and optimise and likeliest_by_evidence(settled.evidence(priors), [start]) is None:
            start = None
    if start or not optimise:
        search.latents = start.belief.mean if start else guess.latents
    if optimise:
        path += search.steps(REFINING, priors)
    local = path[-1] if optimise else search.linearised(REFINING[-1])
    observation = replace(local.observation, view=search.view)

    chain = Incremental(model, observation, search.latents)
    trace, states = [chain.log_likelihood], [search.latents]
    for log_likelihood in islice(sampler.sweeps(chain, prior, rng), sweeps):
        trace.append(log_likelihood)
        states.append(chain.latents.copy())
    # After the optimiser, a short chain's mean would only be its mode with noise added.
    if not optimise:
        search.latents = np.mean(states[len(states) // 2 :], axis=0)
        path, local = [], search.linearised(REFINING[-1])
    evidence = local.evidence(Priors(model, prior, view, ALIGNMENT))

    def score(step: Linearised) -> float:
        return replace(observation, view=step.observation.view).log_likelihood(step.mesh)

    return Explanation(
        latents=search.latents,
        view=search.view.carried(ALIGNMENT, alignment),
        evidence=evidence,
        posterior=prior + evidence,
        samples=np.array(states)[1:],
        start=start.label if start else BOTTOM_UP,
        steps=tuple(map(score, path)),
        sweeps=tuple(trace),
        observation=observation,
    )
