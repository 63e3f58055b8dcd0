"""The pixel likelihood along the sampler's ellipses: by its definition, and quickly."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.inference.sampler import Block, Ellipse, step_at
from fusiform.face3d.models.morphable import COLOUR, SHAPE, FaceModel, add_rows
from fusiform.face3d.render import raster
from fusiform.face3d.render.renderer import Fragments, normals_of
from fusiform.jit import kernel


class FullRenders:
    """A `sampler.Likelihood` that builds and renders the whole head for every proposal.

    It scores heads of `model` against `observation`, and starts at a copy of `latents`.
    """

    def __init__(self, model: FaceModel, observation: Observation, latents: Floats) -> None:
        self.model, self.observation, self.latents = model, observation, latents.copy()
        self.log_likelihood = observation.log_likelihood(
            model.mesh(latents, observation.expression)
        )

    def along(self, block: Block, radius: Floats, tangent: Floats) -> Ellipse:
        """See `sampler.Likelihood.along`."""

        def gain(angle: float) -> float:
            proposal = self.latents.copy()
            proposal[block] += step_at(angle, radius, tangent)
            mesh = self.model.mesh(proposal, self.observation.expression)
            return self.observation.log_likelihood(mesh) - self.log_likelihood

        return gain

    def move(self, block: Block, step: Floats, gain: float) -> None:
        """See `sampler.Likelihood.move`."""
        self.latents[block] += step
        self.log_likelihood += gain


@dataclass(frozen=True)
class _Patch:
    """The triangles whose look a part's shape can change, as a mesh of their own."""

    vertices: Ints
    triangles: Ints
    moving: Ints
    """The rows of `vertices` that belong to the part."""
    others: Ints
    """The rest of the head's triangles."""


@lru_cache(maxsize=8)
def _patch(model: FaceModel, part: int) -> _Patch:
    triangles, own = model.mean.triangles, model.parts[part].vertices
    reached = np.zeros(len(model.mean.vertices), bool)
    reached[own] = True
    # The second ring's triangles stay still, but share normals with the first's.
    for _ in range(2):
        is_changed = reached[triangles].any(axis=1)
        reached[triangles[is_changed]] = True
    rows = (np.cumsum(reached) - 1).astype(np.uint32)
    return _Patch(
        np.flatnonzero(reached), rows[triangles[is_changed]], rows[own], triangles[~is_changed]
    )


class Incremental(FullRenders):
    """The same values for a fraction of the work.

    Along an ellipse, vertices and colours are a mix of three fixed sets, so no proposal multiplies
    by a basis. A shape proposal redraws only its part. The picture is linear in colour, so there
    the likelihood is a quadratic, and no proposal draws anything.
    """

    def __init__(self, model: FaceModel, observation: Observation, latents: Floats) -> None:
        super().__init__(model, observation, latents)
        mesh = model.mesh(latents, observation.expression)
        self._values = {SHAPE: mesh.vertices, COLOUR: mesh.colours}
        self._view = observation.view.vector
        self._picture, self._weights = (
            observation.picture.reshape(-1, 3),
            observation.weights.ravel(),
        )
        self._bare = observation.misfits(observation.background).ravel()
        self._normals = normals_of(mesh.vertices, mesh.triangles)
        self._surface: tuple[Fragments, Floats, Floats] | None = None

    def along(self, block: Block, radius: Floats, tangent: Floats) -> Ellipse:
        """See `sampler.Likelihood.along`."""
        kind, part = block
        axes = [self.model.parts[part].offsets(kind, axis) for axis in (radius, tangent)]
        return (self._along_colour if kind == COLOUR else self._along_shape)(part, *axes)

    def move(self, block: Block, step: Floats, gain: float) -> None:
        """See `sampler.Likelihood.move`."""
        super().move(block, step, gain)
        kind, part = block[0], self.model.parts[block[1]]
        add_rows(self._values[kind], part.vertices, part.offsets(kind, step))
        if kind == SHAPE:
            self._normals = normals_of(self._values[SHAPE], self.model.mean.triangles)
            self._surface = None

    def _along_shape(self, part: int, radius: Floats, tangent: Floats) -> Ellipse:
        patch, view = _patch(self.model, part), self._view
        depths, behind = np.zeros(self.observation.weights.shape, np.float32), self._bare.copy()
        if len(patch.others):
            rest = Fragments.of(self._values[SHAPE], patch.others, view, depths)
            behind[rest.pixels] = self._misfits(rest, self._normals, self._values[COLOUR])
        present, colours, normals = (
            values.take(patch.vertices, 0) for values in (*self._values.values(), self._normals)
        )
        from_others = normals - normals_of(present, patch.triangles)

        def misfit(angle: float) -> float:
            vertices = present.copy()
            add_rows(vertices, patch.moving, step_at(angle, radius, tangent))
            normals = raster.add_normals(vertices, patch.triangles, from_others.copy())
            seen = Fragments.of(vertices, patch.triangles, view, depths.copy())
            change = self._misfits(seen, normals, colours) - behind.take(seen.pixels)
            return float(change.sum(dtype=np.float64))

        now = misfit(0)
        return lambda angle: (now - misfit(angle)) / 2

    def _misfits(self, seen: Fragments, normals: Floats, colours: Floats) -> Floats:
        shown = seen.blend(raster.illuminate(normals, colours, self._view))
        return _misfits(shown, seen.pixels, self._picture, self._weights)

    def _along_colour(self, part: int, radius: Floats, tangent: Floats) -> Ellipse:
        colours, own = self._values[COLOUR], self.model.parts[part].vertices
        if self._surface is None:
            depths = np.zeros(self.observation.weights.shape, np.float32)
            seen = Fragments.of(self._values[SHAPE], self.model.mean.triangles, self._view, depths)
            gloss, white = (
                raster.illuminate(self._normals, np.full_like(colours, level), self._view)
                for level in (0, 1)
            )
            self._surface = seen, gloss, white - gloss
        seen, gloss, shade = self._surface
        columns = np.zeros((3, *colours.shape), np.float32)
        add_rows(columns[0], own, radius)
        add_rows(columns[1], own, tangent)
        columns[2] = colours
        columns *= shade
        columns[2] += gloss
        images = np.stack([seen.blend(column) for column in columns])
        images[2] -= self._picture.take(seen.pixels, 0)
        rows = images.reshape(3, -1).astype(np.float64)
        products = rows[:2] * self._weights.take(seen.pixels).repeat(3) @ rows.T
        (rr, rt, re), (_, tt, te) = products.tolist()

        def gain(angle: float) -> float:
            r, t = math.cos(angle) - 1, math.sin(angle)
            return -(r * re + t * te + r * t * rt + (r * r * rr + t * t * tt) / 2)

        return gain


@kernel
def _misfits(shown: Floats, pixels: Ints, picture: Floats, weights: Floats) -> Floats:
    misfits = np.empty(len(pixels), np.float32)
    for slot in range(len(pixels)):
        pixel, total = pixels[slot], np.float32(0)
        for channel in range(3):
            total += (shown[slot, channel] - picture[pixel, channel]) ** 2
        misfits[slot] = weights[pixel] * total
    return misfits
