"""Two ways to explain a face: by optimising, and by sampling alone as Allen et al. do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.face3d.inference.explanation import ALIGNMENT, BOTTOM_UP, SIDE, Explanation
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
from fusiform.face3d.inference.priors import Priors
from fusiform.face3d.inference.recogniser import Guess, Recogniser
from fusiform.face3d.inference.sampler import run_chain
from fusiform.face3d.models.morphable import FaceModel
from fusiform.geometry.crops import crop


def explain_by_optimising(
    model: FaceModel,
    recogniser: Recogniser,
    pixels: Bytes,
    alignment: Points,
    earlier: EarlierFits,
    *,
    sweeps: int,
    rng: np.random.Generator,
) -> Explanation:
    """Find the most probable head and view by Gauss-Newton, and check them with the sampler.

    Parameters
    ----------
    model
        The morphable model.
    recogniser
        Gives the bottom-up guess. It must have been trained on `model`.
    pixels
        The RGB photo.
    alignment
        Where the face is in it.
    earlier
        The heads that the prior and the start may come from.
    sweeps
        Of the sampler. They do not move the result: a short chain's mean would only be its mode
        with noise added.
    rng
        Drives the sampler.

    Returns
    -------
    Explanation
        With the optimiser's head.
    """
    search = _Search(model, recogniser.guess(pixels, alignment), pixels, alignment, earlier)
    optimiser = search.optimiser
    path = search.estimate_pose_and_light()
    start = search.familiar_head
    if search.candidates:
        # Pixels find the nearest stranger quickly, but the evidence says better if it is them.
        local = optimiser.linearised(HEAD_LEVELS[0])
        nearest = likeliest_by_pixels(model, local.observation, search.candidates, None)
        start = nearest and likeliest_by_evidence(local.evidence(search.priors), [nearest])
    if start:
        optimiser.latents = start.posterior.mean
    path += optimiser.steps(HEAD_LEVELS, search.priors)
    observation = replace(path[-1].observation, view=optimiser.view)
    trace, states = search.sample(observation, sweeps, rng)
    steps = [
        replace(observation, view=step.observation.view).log_likelihood(step.mesh) for step in path
    ]
    return search.explanation(start, path[-1], observation, steps, trace, states)


def explain_by_sampling(
    model: FaceModel,
    recogniser: Recogniser,
    pixels: Bytes,
    alignment: Points,
    earlier: EarlierFits,
    *,
    sweeps: int,
    rng: np.random.Generator,
) -> Explanation:
    """Infer shape and colour by elliptical slice sampling alone (Allen et al., section 2.3).

    The paper is given the pose and light. Here the optimiser estimates them first. The parameters
    are those of `explain_by_optimising`.

    Returns
    -------
    Explanation
        With the mean head of the chain's second half.
    """
    guess = recogniser.guess(pixels, alignment)
    search = _Search(model, guess, pixels, alignment, earlier)
    optimiser = search.optimiser
    search.estimate_pose_and_light()
    start = search.familiar_head
    if search.candidates:
        coarse = optimiser.linearised(HEAD_LEVELS[0]).observation
        start = likeliest_by_pixels(model, coarse, search.candidates, guess.latents)
    optimiser.latents = start.posterior.mean if start else guess.latents
    observation = optimiser.linearised(HEAD_LEVELS[-1]).observation
    trace, states = search.sample(observation, sweeps, rng)
    optimiser.latents = states[len(states) // 2 :].mean(axis=0)
    local = optimiser.linearised(HEAD_LEVELS[-1])
    return search.explanation(start, local, observation, [], trace, states)


class _Search:
    """What both methods share: the cropped face, its priors, and the present estimate."""

    def __init__(
        self, model: FaceModel, guess: Guess, pixels: Bytes, alignment: Points, earlier: EarlierFits
    ) -> None:
        own = earlier.own
        self.familiar_head = own if earlier.is_familiar else None
        self.candidates = () if earlier.is_familiar else earlier.strangers
        self._model, self._alignment = model, alignment
        self._guessed_view = view = guess.view.carried(alignment, ALIGNMENT)
        self._prior = own.posterior.widened() if own else Gaussian.standard()
        self.priors = Priors(model, self._prior, view, ALIGNMENT, is_known=own is not None)

        picture = np.multiply(crop(pixels, alignment, SIDE, ALIGNMENT), 1 / 255, dtype=np.float32)
        white = np.full(pixels.shape[:2], 255, np.uint8)
        visible = crop(white, alignment, SIDE, ALIGNMENT) == 255
        latents = self.familiar_head.posterior.mean if self.familiar_head else guess.latents
        self.optimiser = Optimiser(model, picture, visible, Guess(latents, view))

    def estimate_pose_and_light(self) -> list[Linearised]:
        """Take the coarsest steps. Only then can strangers' heads be compared with the photo."""
        return list(self.optimiser.steps(POSE_LEVELS, self.priors))

    def sample(
        self, observation: Observation, sweeps: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Run a chain from the present estimate, which stays as it is."""
        likelihood = Incremental(self._model, observation, self.optimiser.latents)
        return run_chain(likelihood, self._prior, sweeps, rng)

    def explanation(
        self,
        start: KnownHead | None,
        local: Linearised,
        observation: Observation,
        steps: Sequence[float],
        trace: Floats,
        states: Floats,
    ) -> Explanation:
        """The present estimate, with the evidence that `local` gives for it."""
        # The evidence is stored, so it takes normal exposure for granted even of a known person.
        evidence = local.evidence(Priors(self._model, self._prior, self._guessed_view, ALIGNMENT))
        return Explanation(
            latents=self.optimiser.latents,
            view=self.optimiser.view.carried(ALIGNMENT, self._alignment),
            evidence=evidence,
            posterior=self._prior + evidence,
            samples=states[1:],
            start=start.label if start else BOTTOM_UP,
            steps=tuple(steps),
            sweeps=tuple(trace.tolist()),
            observation=observation,
        )
