"""Photos of invented people, with the truth about each."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.models.morphable import FaceModel, random_latents
from fusiform.face3d.render import scenery
from fusiform.face3d.render.renderer import plain, projected, render_smooth, to_bytes
from fusiform.face3d.render.view import View


@dataclass(frozen=True, eq=False)
class Portrait:
    pixels: Bytes
    view: View
    landmarks: Points
    alignment: Points


@dataclass(frozen=True, eq=False)
class Studio:
    """People and their shots are numbered, and depend on nothing but the numbers and the seed."""

    model: FaceModel
    seed: int = 0
    side: int = 256
    ranges: scenery.Ranges = field(default_factory=scenery.Ranges)
    clutter: bool = True
    noise: float = 0.0
    """The deviation of each pixel, from 0 to 1."""

    def latents(self, person: int) -> Floats:
        return random_latents(np.random.default_rng([2, self.seed, person]))

    @lru_cache(maxsize=8)  # noqa: B019
    def head(self, person: int) -> Mesh:
        return self.model.mesh(self.latents(person))

    def portrait(self, person: int, shot: int, view: View | None = None) -> Portrait:
        rng = np.random.default_rng([3, self.seed, person, shot])
        view, head = view or self.ranges.draw(self.side, rng), self.head(person)
        behind = scenery.clutter(self.side, self.side, rng) if self.clutter else plain(self.side)
        picture = render_smooth(head, view, behind)
        if self.noise:
            picture += self.noise * rng.standard_normal(picture.shape, np.float32)
        marks = projected(head.vertices[self.model.landmarks], view)
        return Portrait(to_bytes(picture), view, marks, self.model.alignment(head, view))
