"""Gauss-Newton from a guess to the most probable state, coarse to fine."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from fusiform.arrays import Bools, Floats
from fusiform.face3d.inference import noise
from fusiform.face3d.inference.gaussian import Gaussian
from fusiform.face3d.inference.linearisation import normal_equations
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.inference.priors import Priors
from fusiform.face3d.inference.state import EXPRESSION, IDENTITY, PASSING, UNKNOWNS, VIEW, Estimate
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.models.morphable import FaceModel
from fusiform.face3d.render import raster
from fusiform.face3d.render.renderer import Fragments, normals_of
from fusiform.face3d.render.view import NEARNESS

RIM = 2
"""Pixels this far outside the head speak for its outline."""
RESAMPLING_BLUR = 0.55
"""What cropping a photo has already done to it, in pixels."""
DAMPING = 3.0
"""Steps are shortened as if the prior were this much stronger. It does not move the optimum."""
LOWEST, HIGHEST = np.outer([-np.inf, np.inf], np.ones(UNKNOWNS))
LOWEST[NEARNESS], HIGHEST[NEARNESS] = 0.1, 4.0
LOWEST[EXPRESSION], HIGHEST[EXPRESSION] = 0, 1.3


@dataclass(frozen=True)
class Level:
    """A level of detail: so many `steps` on every `stride`-th pixel, under a `blur` in pixels.

    Unless it takes the `whole_head`, only the face's pixels count.
    """

    blur: float
    stride: int
    steps: int
    whole_head: bool = True


POSE_LEVELS = (Level(2, 3, 4, whole_head=False),)
HEAD_LEVELS = (Level(1.2, 2, 4), Level(0.7, 2, 3), Level(0, 1, 2))


@dataclass(frozen=True, eq=False)
class Linearised:
    """The photo's log-likelihood as a quadratic around one state."""

    state: Floats
    mesh: Mesh
    prediction: Floats
    observation: Observation
    hessian: Floats
    """Gauss-Newton's, with its sign turned so that it is positive."""
    gradient: Floats

    def evidence(self, priors: Priors) -> Gaussian:
        """Return what the photo says of the latents, by Laplace's approximation.

        The view and the expression are integrated out under `priors`: a Schur complement.
        """
        view, rest = slice(PASSING), IDENTITY
        hessian, information = self.hessian, self.gradient + self.hessian @ self.state
        coupling = np.linalg.solve((hessian + priors.precision)[view, view], hessian[view, rest]).T
        return Gaussian(
            hessian[rest, rest] - coupling @ hessian[view, rest],
            information[rest] - coupling @ (information + priors.information)[view],
        )


class Optimiser:
    """Holds the present estimate of a state, and improves it.

    Parameters
    ----------
    model
        The morphable model.
    picture
        RGB from 0 to 1.
    visible
        Which of its pixels lie inside the photo.
    start
        The first estimate.
    """

    def __init__(self, model: FaceModel, picture: Floats, visible: Bools, start: Estimate) -> None:
        self.model, self.picture, self.visible = model, picture, visible
        self.state = start.state.clip(LOWEST, HIGHEST)

    @property
    def estimate(self) -> Estimate:
        """The present state's parts."""
        return Estimate.of(self.state)

    def take(self, latents: Floats) -> None:
        """Go on from other `latents`, in the same view and expression."""
        self.state = np.r_[self.state[:PASSING], latents.ravel()]

    def steps(self, levels: tuple[Level, ...], priors: Priors) -> Iterator[Linearised]:
        """Take each step of `levels` under `priors`, and yield what it was based on."""
        for level in levels:
            for _ in range(level.steps):
                local = self.linearised(level)
                hessian, gradient = priors.at(self.state)
                hessian += local.hessian + DAMPING * priors.precision
                self.state = _bounded_step(self.state, hessian, gradient + local.gradient)
                yield local

    def linearised(self, level: Level) -> Linearised:
        """Return the log-likelihood around the present estimate, with its noise judged anew."""
        model, view, shape, now = self.model, self.state[VIEW], self.visible.shape, self.estimate
        mesh = model.mesh(now.latents, now.expression)
        normals = normals_of(mesh.vertices, mesh.triangles)
        seen = Fragments.of(mesh.vertices, mesh.triangles, view, np.zeros(shape, np.float32))
        slots, facial = np.full(shape, -1, np.float32), np.zeros(shape, bool)
        slots.flat[seen.pixels] = np.arange(len(seen.pixels))
        facial.flat[seen.pixels] = model.facial[seen.corners[:, 0]]
        covered = (slots >= 0).astype(np.float32)
        for _ in range(RIM):
            slots = np.where(slots < 0, cv2.dilate(slots, np.ones((3, 3), np.uint8)), slots)

        background = noise.background_behind(self.picture, (slots < 0) & self.visible)
        sharp = seen.paint(raster.illuminate(normals, mesh.colours, view), background.copy())
        expected = noise.blurred(sharp, float(np.hypot(level.blur, RESAMPLING_BLUR)))
        errors = noise.blurred(self.picture, level.blur) - expected
        slopes = np.stack(
            [cv2.Sobel(expected, -1, x, y, ksize=1, scale=0.5) for x, y in ((1, 0), (0, 1))],
            axis=-1,
        )
        is_saturated = (
            noise.channel_mean(np.where(self.picture > 0.99, np.maximum(sharp - 1, 0), 0)) > 0
        )
        usable = self.visible & ~is_saturated & ((slots >= 0) if level.whole_head else facial)
        steepness = np.einsum("ijkl,ijkl->ij", slopes, slopes) / 3
        weights = noise.pixel_weights(errors, steepness, usable, facial)

        sampled = np.zeros(shape, bool)
        sampled[:: level.stride, :: level.stride] = True
        pixels = np.flatnonzero(sampled & (weights > 1e-3 * weights.max()))
        roots = np.sqrt(weights.ravel()[pixels]) * np.float32(level.stride)
        nearest = slots.ravel()[pixels].astype(np.intp)
        hessian, gradient = normal_equations(
            model,
            mesh,
            normals,
            view,
            Fragments(pixels, seen.corners[nearest], seen.barycentrics[nearest]),
            slopes.reshape(-1, 3, 2)[pixels] * roots[:, None, None],
            noise.blurred(covered, level.blur).ravel()[pixels] * roots,
            errors.reshape(-1, 3)[pixels] * roots[:, None],
        )
        observation = Observation(self.picture, weights, background, now.view, now.expression)
        return Linearised(self.state, mesh, expected, observation, hessian, gradient)


def _bounded_step(state: Floats, hessian: Floats, gradient: Floats) -> Floats:
    """Newton's step. Values that would pass their limits are held there, and the rest adjust."""
    solved = np.linalg.solve(hessian, np.column_stack([gradient, np.eye(UNKNOWNS, PASSING)]))
    free, responses = state + solved[:, 0], solved[:, 1:]
    moved, held = free, np.zeros(PASSING, bool)
    while (is_out := (moved != moved.clip(LOWEST, HIGHEST))[:PASSING] & ~held).any():
        held |= is_out
        rows = np.flatnonzero(held)
        limits = moved.clip(LOWEST, HIGHEST)[rows]
        moved = free + responses[:, rows] @ np.linalg.solve(
            responses[np.ix_(rows, rows)], limits - free[rows]
        )
    return moved.clip(LOWEST, HIGHEST)
