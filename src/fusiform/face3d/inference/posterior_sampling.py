"""Elliptical slice sampling about the optimiser's Gaussian (Nishihara, Murray and Adams, 2014).

The posterior is that Gaussian times whatever it gets wrong. Ellipses are drawn from the Gaussian,
and sliced by the remainder. Pixel edges make that rough, so one chain takes tens of moves to forget
its start. Several chains take turns, and each starts at its own draw from the Gaussian.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.inference import noise
from fusiform.face3d.inference.optimiser import HIGHEST, LOWEST, RESAMPLING_BLUR, Linearised
from fusiform.face3d.inference.priors import Priors
from fusiform.face3d.inference.sampler import slice_ellipse
from fusiform.face3d.inference.state import EXPRESSION, IDENTITY, UNKNOWNS, VIEW
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.models.morphable import FaceModel
from fusiform.face3d.render.renderer import render
from fusiform.face3d.render.view import View

CHAINS = 16


class _Point(NamedTuple):
    offset: Floats
    """From the mode: the state's, and then the vertices' and the colours', which follow it."""
    log_likelihood: float
    remainder: float


def sample_posterior(
    model: FaceModel, local: Linearised, priors: Priors, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Draw from the posterior of which `local` is the mode.

    Returns the log-likelihood and the state at the mode, and after each of `count` moves.
    """
    precision, slope = priors.at(local.state)
    score = partial(_scored, local, slope)
    chains = min(CHAINS, count)
    zero, *draws = _offsets(model, local, precision + local.hessian, 1 + chains + count, rng)
    points = [score(0 * zero)]
    for move, tangent in enumerate(draws[chains:]):
        present = score(draws[move]) if move < chains else points[-chains]
        points.append(_moved(present, tangent, score, rng))
    states = local.state + np.array([point.offset[:UNKNOWNS] for point in points])
    return np.array([point.log_likelihood for point in points]), states


def _offsets(
    model: FaceModel, local: Linearised, precision: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """Draws from the Gaussian. An expression that the optimiser holds at a limit stays there."""
    free = np.flatnonzero((local.state > LOWEST) & (local.state < HIGHEST))
    root = np.linalg.cholesky(precision[np.ix_(free, free)])
    steps = np.zeros((count, UNKNOWNS), np.float32)
    steps[:, free] = np.linalg.solve(root.T, rng.standard_normal((len(free), count))).T
    changes = model.offsets(steps[:, IDENTITY], steps[:, EXPRESSION])
    return np.hstack([steps, *(own.reshape(count, -1) for own in changes)])


def _scored(local: Linearised, prior_slope: Floats, offset: Floats) -> _Point:
    step, (moves, tints) = offset[:UNKNOWNS], offset[UNKNOWNS:].reshape(2, -1, 3)
    mode, observation = local.mesh, local.observation
    mesh = Mesh(mode.vertices + moves, mode.triangles, mode.colours + tints)
    picture = render(mesh, View.of((local.state + step)[VIEW]), observation.background)
    log_likelihood = observation.log_likelihood_of(noise.blurred(picture, RESAMPLING_BLUR))
    # The prior's curvature is in both the posterior and the Gaussian, so it cancels.
    remainder = log_likelihood + prior_slope @ step + step @ local.hessian @ step / 2
    return _Point(offset, log_likelihood, float(remainder))


def _moved(
    present: _Point, tangent: Floats, score: Callable[[Floats], _Point], rng: np.random.Generator
) -> _Point:
    tried = {0.0: present}

    def gain(angle: float) -> float:
        tried[angle] = score(math.cos(angle) * present.offset + math.sin(angle) * tangent)
        return tried[angle].remainder - present.remainder

    return tried[slice_ellipse(gain, rng)[0]]
