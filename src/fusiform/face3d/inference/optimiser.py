"""Gauss-Newton from a guess to the most probable view and latents, coarse to fine."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from fusiform.arrays import Bools, Floats
from fusiform.face3d.inference import noise
from fusiform.face3d.inference.gaussian import Gaussian
from fusiform.face3d.inference.linearisation import UNKNOWNS, normal_equations
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.inference.priors import Priors
from fusiform.face3d.inference.recogniser import Guess
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.models.morphable import LATENT_SHAPE, FaceModel
from fusiform.face3d.render import raster
from fusiform.face3d.render.renderer import Fragments, normals_of
from fusiform.face3d.render.view import NEARNESS, VIEW_VALUES, View

RIM = 2
"""Pixels this far outside the head speak for its outline."""
RESAMPLING_BLUR = 0.55
"""What cropping a photo has already done to it, in pixels."""
DAMPING = 3.0
"""Steps are shortened as if the prior were this much stronger. It does not move the optimum."""
NEARNESS_RANGE = (0.1, 4.0)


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
HEAD_LEVELS = (Level(1.2, 2, 5), Level(0.7, 2, 4), Level(0, 1, 2))


@dataclass(frozen=True, eq=False)
class Linearised:
    """The photo's log-likelihood as a quadratic around one state."""

    state: Floats
    mesh: Mesh
    observation: Observation
    hessian: Floats
    """Gauss-Newton's, with its sign turned so that it is positive."""
    gradient: Floats

    def evidence(self, priors: Priors) -> Gaussian:
        """Return what the photo says of the latents, by Laplace's approximation.

        The view is integrated out under `priors`, which leaves a Schur complement.
        """
        view, rest = slice(VIEW_VALUES), slice(VIEW_VALUES, UNKNOWNS)
        hessian, information = self.hessian, self.gradient + self.hessian @ self.state
        coupling = np.linalg.solve((hessian + priors.precision)[view, view], hessian[view, rest]).T
        return Gaussian(
            hessian[rest, rest] - coupling @ hessian[view, rest],
            information[rest] - coupling @ (information + priors.information)[view],
        )


class Optimiser:
    """Holds the present estimate of the view and the latents, and improves it.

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

    def __init__(self, model: FaceModel, picture: Floats, visible: Bools, start: Guess) -> None:
        self.model, self.picture, self.visible = model, picture, visible
        self.state = np.r_[start.view.vector, start.latents.ravel()]

    @property
    def latents(self) -> Floats:
        """The present estimate's. Setting them leaves the view alone."""
        return self.state[VIEW_VALUES:].reshape(LATENT_SHAPE)

    @latents.setter
    def latents(self, latents: Floats) -> None:
        self.state = np.r_[self.state[:VIEW_VALUES], latents.ravel()]

    @property
    def view(self) -> View:
        """The present estimate's."""
        return View.of(self.state[:VIEW_VALUES])

    def steps(self, levels: tuple[Level, ...], priors: Priors) -> Iterator[Linearised]:
        """Take each step of `levels` under `priors`, and yield what it was based on."""
        for level in levels:
            for _ in range(level.steps):
                local = self.linearised(level)
                hessian, gradient = priors.at(self.state)
                hessian += local.hessian + DAMPING * priors.precision
                self.state = self.state + np.linalg.solve(hessian, gradient + local.gradient)
                self.state[NEARNESS] = np.clip(self.state[NEARNESS], *NEARNESS_RANGE)
                yield local

    def linearised(self, level: Level) -> Linearised:
        """Return the log-likelihood around the present estimate, with its noise judged anew."""
        model, view, shape = self.model, self.state[:VIEW_VALUES], self.visible.shape
        mesh = model.mesh(self.latents)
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
        observation = Observation(self.picture, weights, background, self.view)
        return Linearised(self.state, mesh, observation, hessian, gradient)
