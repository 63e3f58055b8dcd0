"""Two ways to explain a face: by optimising, and by sampling alone as Allen et al. do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.inference.explanation import BOTTOM_UP, Explanation
from fusiform.face3d.inference.found_face import ALIGNMENT, FoundFace
from fusiform.face3d.inference.gaussian import Gaussian
from fusiform.face3d.inference.initialisation import (
    EarlierFits,
    KnownHead,
    likeliest_by_evidence,
    likeliest_by_pixels,
)
from fusiform.face3d.inference.likelihoods import Incremental
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.inference.optimiser import HEAD_LEVELS, POSE_LEVELS, Linearised, Optimiser
from fusiform.face3d.inference.posterior_sampling import sample_posterior
from fusiform.face3d.inference.priors import Priors
from fusiform.face3d.inference.recogniser import Recogniser
from fusiform.face3d.inference.sampler import run_chain
from fusiform.face3d.inference.state import IDENTITY
from fusiform.face3d.models.morphable import LATENT_SHAPE, LATENTS, FaceModel

DRAWS = 16
GAUSSIAN_WEIGHT = 24
"""In the spread, the optimiser's Gaussian counts as so many samples. It steadies a short chain."""


def explain_by_optimising(
    model: FaceModel,
    recogniser: Recogniser,
    face: FoundFace,
    earlier: EarlierFits,
    *,
    sweeps: int,
    rng: np.random.Generator,
) -> Explanation:
    """Find the most probable head and view by Gauss-Newton, and sample the posterior round them.

    Parameters
    ----------
    model
        The morphable model.
    recogniser
        Gives the bottom-up guess. It must have been trained on `model`.
    face
        The face to explain.
    earlier
        The heads that the prior and the start may come from.
    sweeps
        Of the sampler, which gives the spread and the draws.
    rng
        Drives the sampler.

    Returns
    -------
    Explanation
        With the optimiser's head. A short chain's mean would only be that with noise added.
    """
    search = _Search(model, recogniser, face, earlier)
    optimiser = search.optimiser
    path = search.estimate_pose_and_light()
    start = search.familiar_head
    if search.candidates:
        # Pixels find the nearest stranger quickly, but the evidence says better if it is them.
        local = optimiser.linearised(HEAD_LEVELS[0])
        nearest = likeliest_by_pixels(model, local.observation, search.candidates, None)
        start = nearest and likeliest_by_evidence(local.evidence(search.priors), [nearest])
    if start:
        optimiser.take(start.posterior.mean)
    path += optimiser.steps(HEAD_LEVELS, search.priors)
    mode = optimiser.linearised(HEAD_LEVELS[-1])
    trace, states = sample_posterior(model, mode, search.priors, sweeps, rng)
    observation = mode.observation
    steps = [observation.log_likelihood_of(step.prediction) for step in path]
    found = search.explanation(start, mode, observation, steps, trace, states[:, IDENTITY], rng)
    squares = np.square(found.samples - found.latents).sum(axis=0)
    variances = (squares + GAUSSIAN_WEIGHT * found.spread**2) / (sweeps + GAUSSIAN_WEIGHT)
    draws = np.concatenate([found.samples[::-1], found.draws])
    return replace(found, spread=np.sqrt(variances), draws=draws[:DRAWS])


def explain_by_sampling(
    model: FaceModel,
    recogniser: Recogniser,
    face: FoundFace,
    earlier: EarlierFits,
    *,
    sweeps: int,
    rng: np.random.Generator,
) -> Explanation:
    """Infer shape and colour by elliptical slice sampling alone (Allen et al., section 2.3).

    The paper is given the pose and light. Here the optimiser estimates them first, with the
    expression. The parameters are those of `explain_by_optimising`.

    Returns
    -------
    Explanation
        With the mean head of the chain's second half. The chain mixes too slowly to give a spread,
        so that is Laplace's approximation.
    """
    search = _Search(model, recogniser, face, earlier)
    optimiser, guess = search.optimiser, search.guess
    search.estimate_pose_and_light()
    start = search.familiar_head
    if search.candidates:
        coarse = optimiser.linearised(HEAD_LEVELS[0]).observation
        start = likeliest_by_pixels(model, coarse, search.candidates, guess.latents)
    optimiser.take(start.posterior.mean if start else guess.latents)
    observation = optimiser.linearised(HEAD_LEVELS[-1]).observation
    likelihood = Incremental(model, observation, optimiser.estimate.latents)
    trace, states = run_chain(likelihood, search.prior, sweeps, rng)
    optimiser.take(states[len(states) // 2 :].mean(axis=0))
    local = optimiser.linearised(HEAD_LEVELS[-1])
    return search.explanation(start, local, observation, [], trace, states, rng)


class _Search:
    """What both methods share: the guess, the priors, and the present estimate."""

    def __init__(
        self, model: FaceModel, recogniser: Recogniser, face: FoundFace, earlier: EarlierFits
    ) -> None:
        own, self._model, self._face = earlier.own, model, face
        self.familiar_head = own if earlier.is_familiar else None
        self.candidates = () if earlier.is_familiar else earlier.strangers
        self.guess = recogniser.guess(face.pixels, face.alignment).carried(
            face.alignment, ALIGNMENT
        )
        self.prior = own.posterior.widened() if own else Gaussian.standard()
        landmarks = face.landmarks_in_picture
        self.priors = Priors(model, self.prior, self.guess, landmarks, is_known=own is not None)
        self.optimiser = Optimiser(model, *face.resampled(), self.guess)
        if self.familiar_head:
            self.optimiser.take(self.familiar_head.posterior.mean)

    def estimate_pose_and_light(self) -> list[Linearised]:
        """Take the coarsest steps. Only then can strangers' heads be compared with the photo."""
        return list(self.optimiser.steps(POSE_LEVELS, self.priors))

    def explanation(
        self,
        start: KnownHead | None,
        local: Linearised,
        observation: Observation,
        steps: Sequence[float],
        trace: Floats,
        states: Floats,
        rng: np.random.Generator,
    ) -> Explanation:
        """The present estimate, with the evidence that `local` gives and its Gaussian's spread."""
        # The evidence is stored, so it takes normal exposure for granted even of a known person.
        evidence = local.evidence(Priors(self._model, self.prior, self.guess, None))
        found = self.optimiser.estimate.carried(ALIGNMENT, self._face.alignment)
        posterior = self.prior + evidence
        offsets = rng.standard_normal((DRAWS, LATENTS)) @ np.linalg.cholesky(posterior.covariance).T
        return Explanation(
            latents=found.latents,
            expression=found.expression,
            view=found.view,
            evidence=evidence,
            posterior=posterior,
            samples=states[1:].reshape(-1, *LATENT_SHAPE),
            draws=found.latents + offsets.reshape(-1, *LATENT_SHAPE),
            spread=np.sqrt(posterior.covariance.diagonal()).reshape(LATENT_SHAPE),
            start=start.label if start else BOTTOM_UP,
            steps=tuple(steps),
            sweeps=tuple(trace.tolist()),
            observation=observation,
        )
