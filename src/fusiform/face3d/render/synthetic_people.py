"""Photos of invented people, with the truth about each."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.models.morphable import FaceModel, random_latents
from fusiform.face3d.render.ranges import Ranges
from fusiform.face3d.render.renderer import plain, projected, render_smooth, to_bytes
from fusiform.face3d.render.view import View
from fusiform.numerics.dead_leaves import dead_leaves


@dataclass(frozen=True, eq=False)
class Portrait:
    """A rendered RGB picture, with its true view, 68 landmarks and alignment."""

    pixels: Bytes
    view: View
    landmarks: Points
    alignment: Points


@dataclass(frozen=True, eq=False)
class SyntheticPeople:
    """An endless data set of people from a face model.

    People and their shots are numbered, and depend on nothing but the numbers and the seed. The
    parameters are those of `fusiform.render`, with `side` for its `size`.
    """

    model: FaceModel
    seed: int = 0
    side: int = 256
    ranges: Ranges = field(default_factory=Ranges)
    clutter: bool = True
    noise: float = 0.0
    """The deviation of each pixel, from 0 to 1."""

    def latents(self, person: int) -> Floats:
        """Return the true latents of the `person` with this number."""
        return random_latents(np.random.default_rng([2, self.seed, person]))

    @lru_cache(maxsize=8)  # noqa: B019
    def head(self, person: int) -> Mesh:
        """Return the true head of the `person` with this number."""
        return self.model.mesh(self.latents(person))

    def portrait(self, person: int, shot: int, view: View | None = None) -> Portrait:
        """Render a `person`'s `shot`-th picture, in the given `view` or else in a random one."""
        rng = np.random.default_rng([3, self.seed, person, shot])
        view, head = view or self.ranges.draw(self.side, rng), self.head(person)
        behind = dead_leaves(self.side, self.side, rng) if self.clutter else plain(self.side)
        picture = render_smooth(head, view, behind)
        if self.noise:
            picture += self.noise * rng.standard_normal(picture.shape, np.float32)
        marks = projected(head.vertices[self.model.landmarks], view)
        return Portrait(to_bytes(picture), view, marks, self.model.alignment(head, view))
