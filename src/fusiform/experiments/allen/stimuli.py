"""Allen et al.'s stimuli: one head on a plain ground, from profile to profile."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from fusiform.arrays import Floats
from fusiform.experiments.reproduction.context import Context
from fusiform.face3d.inference.gaussian import Gaussian
from fusiform.face3d.inference.likelihoods import Incremental
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.inference.optimiser import HEAD_LEVELS, POSE_LEVELS, Optimiser
from fusiform.face3d.inference.priors import Priors
from fusiform.face3d.inference.recogniser import LinearRecogniser, as_target, hierarchy_features
from fusiform.face3d.inference.sampler import run_chain
from fusiform.face3d.inference.state import UNKNOWNS, Estimate
from fusiform.face3d.models.morphable import LATENT_SHAPE, random_latents
from fusiform.face3d.render.ranges import PAPER
from fusiform.face3d.render.renderer import plain, render, to_bytes
from fusiform.face3d.render.view import View
from fusiform.numerics.subspace import ridge

SIDE = 128
RANGES = replace(PAPER, picture_mm=280)
ALIGNMENT = np.array([0.5 + 0.5j, 0.65])
"""In picture sides. As in the paper, nothing looks for the head: it is always in the middle."""
PIXEL_DEVIATION = 0.01
CAVEAT = (
    "The rendered faces are our model's, not the paper's Basel faces, seen at yaws to 86°, "
    "pitches to 43° and lights to 80°."
)


def observe(context: Context, latents: Floats, view: View) -> Observation:
    """Return the stimulus that shows the head with these `latents` in this `view`."""
    picture = render(context.model.mesh(latents), view, plain(SIDE))
    return Observation.with_noise(picture, plain(SIDE), view, PIXEL_DEVIATION)


def bottom_up(context: Context, observation: Observation) -> Floats:
    """Return the latents that a recogniser trained on such stimuli guesses for `observation`."""
    return _recogniser(context).guess(to_bytes(observation.picture), SIDE * ALIGNMENT).latents


def optimised(context: Context, observation: Observation) -> tuple[float, Gaussian]:
    """Run our optimiser from the mean head at the known view.

    Returns the log-likelihood that it reaches, and the evidence that `observation` gives.
    """
    start = Estimate(np.zeros(LATENT_SHAPE), observation.view)
    search = Optimiser(context.model, observation.picture, observation.weights > 0, start)
    priors = Priors(context.model, Gaussian.standard(), start, None, is_known=True)
    *_, last = search.steps(POSE_LEVELS + HEAD_LEVELS, priors)
    found = search.estimate
    mesh = context.model.mesh(found.latents, found.expression)
    return replace(observation, view=found.view).log_likelihood(mesh), last.evidence(priors)


def sample(
    context: Context, observation: Observation, start: Floats, sweeps: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Run the paper's sampler from the latents `start`, under the prior over everyone.

    Returns the log-likelihood at the start and after each sweep, and the last latents.
    """
    likelihood = Incremental(context.model, observation, start)
    trace, states = run_chain(likelihood, Gaussian.standard(), sweeps, rng)
    return trace, states[-1]


def prepare(context: Context) -> None:
    """Train the recogniser now, so that threads do not each do so."""
    _recogniser(context)


@lru_cache(maxsize=1)
def _recogniser(context: Context) -> LinearRecogniser:
    def example(index: int) -> Floats:
        rng = context.rng("dream", index)
        latents, view = random_latents(rng), RANGES.draw(SIDE, rng)
        features = hierarchy_features(
            to_bytes(observe(context, latents, view).picture), SIDE * ALIGNMENT
        )
        return np.r_[features, as_target(Estimate(latents, view), SIDE * ALIGNMENT)]

    def train() -> LinearRecogniser:
        rows = context.map(example, range(context.size.recogniser_renders))
        features, targets = map(np.ascontiguousarray, np.hsplit(rows, [-UNKNOWNS]))
        return LinearRecogniser("hierarchy", ridge(features, targets, 0.003))

    return context.cached_model("recogniser", train, LinearRecogniser)
