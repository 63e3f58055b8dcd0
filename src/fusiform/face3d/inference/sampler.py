"""Multi-site elliptical slice sampling (Murray, Adams and MacKay, 2009) over the eight blocks."""

import math
from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import Protocol

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.inference.gaussian import Gaussian
from fusiform.face3d.models.morphable import COLOUR, COMPONENTS, LATENT_SHAPE, PARTS, SHAPE

Block = tuple[int, int]
"""Shape or colour, and a part."""
Ellipse = Callable[[float], float]
"""From an angle to the gain in log-likelihood over angle zero."""
BLOCKS = list(product((SHAPE, COLOUR), range(len(PARTS))))
SMALLEST_BRACKET = 1e-7
"""Float32 pictures cannot tell closer angles apart."""


class Likelihood(Protocol):
    """What the sampler asks of a likelihood.

    It follows the chain, so that it need not redo what a move leaves alone.
    """

    latents: Floats
    log_likelihood: float

    def along(self, block: Block, radius: Floats, tangent: Floats) -> Ellipse:
        """Return the gains with `block` at `latents + radius * (cos - 1) + tangent * sin`."""

    def move(self, block: Block, step: Floats, gain: float) -> None:
        """Add `step` to the latents of `block`, and `gain` to the log-likelihood."""


def step_at(angle: float, radius: Floats, tangent: Floats) -> Floats:
    """Return the move from an ellipse's point at angle zero to that at `angle`."""
    return (math.cos(angle) - 1) * radius + math.sin(angle) * tangent


def sweeps(likelihood: Likelihood, prior: Gaussian, rng: np.random.Generator) -> Iterator[float]:
    """Update every block in turn, for ever.

    Parameters
    ----------
    likelihood
        It holds the chain's state, and is moved along.
    prior
        Over all the latents. Its blocks may be correlated.
    rng
        Draws the ellipses and the slices.

    Yields
    ------
    float
        The log-likelihood after each sweep.
    """
    rows = np.arange(prior.information.size).reshape(LATENT_SHAPE)
    covariances = {at: np.linalg.inv(prior.precision[np.ix_(rows[at], rows[at])]) for at in BLOCKS}
    roots = {block: np.linalg.cholesky(covariance) for block, covariance in covariances.items()}
    while True:
        for block in BLOCKS:
            # The ellipse circles the block's prior mean, given the other blocks.
            slope = (
                prior.precision[rows[block]] @ likelihood.latents.ravel()
                - prior.information[rows[block]]
            )
            radius = covariances[block] @ slope
            tangent = roots[block] @ rng.standard_normal(COMPONENTS)
            angle, gain = slice_ellipse(likelihood.along(block, radius, tangent), rng)
            likelihood.move(block, step_at(angle, radius, tangent), gain)
        yield likelihood.log_likelihood


def run_chain(
    likelihood: Likelihood, prior: Gaussian, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return the log-likelihood and the latents at the start and after each of `count` sweeps."""
    trace, states = [likelihood.log_likelihood], [likelihood.latents.copy()]
    for log_likelihood in islice(sweeps(likelihood, prior, rng), count):
        trace.append(log_likelihood)
        states.append(likelihood.latents.copy())
    return np.array(trace), np.array(states)


def slice_ellipse(ellipse: Ellipse, rng: np.random.Generator) -> tuple[float, float]:
    """Return the angle and the gain of a point drawn from the density on the `ellipse`.

    A bracket shrinks towards the present state until a proposal clears a random level.
    """
    level, angle = -rng.exponential(), rng.uniform(0, 2 * math.pi)
    low, high = angle - 2 * math.pi, angle
    while high - low > SMALLEST_BRACKET:
        if (gain := ellipse(angle)) > level:
            return angle, gain
        low, high = (angle, high) if angle < 0 else (low, angle)
        angle = rng.uniform(low, high)
    return 0.0, 0.0
