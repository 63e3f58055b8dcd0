"""Snapshots of invented people, with the truth about who stands where."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from fusiform.arrays import Bytes, Floats
from fusiform.face3d.head import Head
from fusiform.face3d.models.morphable import FaceModel, random_expression, random_latents
from fusiform.face3d.render.ranges import Ranges, camera_on
from fusiform.face3d.render.renderer import projected, render_smooth, to_bytes
from fusiform.face3d.render.view import View
from fusiform.numerics.dead_leaves import dead_leaves

HEIGHT, PLACE_WIDTH = 300, 215
VIEWS = Ranges(yaw=16, pitch=6, roll=6, light=25, exposure=0.15, tint=0.04)
BOLDNESS = np.reshape([1.6, 1.05], (2, 1, 1))
"""Of shape and of colour. The model's people are more alike than real ones."""
FACE_MM = 100
"""A head lies within this distance of the middle of its face."""
_SHOULDERS = np.array([(0, -88), (55, -96), (120, -128), (170, -150), (195, -200), (210, -420)])
"""One side of a shirt, in the head's millimetres."""


@dataclass(frozen=True)
class Appearance:
    """Where one `person` is in a snapshot."""

    person: int
    centre: complex
    reach: float


class Cast:
    """So many people of the `model`, whom the `seed` invents."""

    def __init__(self, model: FaceModel, people: int, seed: int) -> None:
        self._rng = rng = np.random.default_rng(seed)
        self.heads = [Head(model, BOLDNESS * random_latents(rng)) for _ in range(people)]

    def snapshot(self, people: Sequence[int]) -> tuple[Bytes, list[Appearance]]:
        """Return a new picture of these `people` side by side, and where each is."""
        rng, width = self._rng, max(PLACE_WIDTH * len(people), HEIGHT)
        # A room, out of focus.
        room = cv2.GaussianBlur(dead_leaves(HEIGHT, width, rng, 90), (0, 0), 7)
        picture, appearances = np.asarray(0.6 * room + (0.3, 0.26, 0.2), np.float32), []
        light = VIEWS.draw(HEIGHT, rng).light
        for place, person in enumerate(people):
            pose, scale = VIEWS.draw(HEIGHT, rng).pose, rng.uniform(0.66, 0.8)
            x, y = width * (place + 0.5) / len(people), HEIGHT * rng.uniform(0.38, 0.5)
            view = View(camera_on(pose, x, y, scale), pose, light)
            self._draw_shirt(picture, View(replace(view.camera, x=x, y=y)))
            head = replace(self.heads[person], expression=0.4 * random_expression(rng))
            picture = render_smooth(head.mesh, view, picture)
            centre = complex(view.camera.x, view.camera.y)
            appearances.append(Appearance(person, centre, FACE_MM * scale))
        return to_bytes(picture), appearances

    def _draw_shirt(self, picture: Floats, upright: View) -> None:
        outline = np.vstack([_SHOULDERS, _SHOULDERS[::-1] * (-1, 1)])
        corners = projected(np.column_stack([outline, np.full(len(outline), -80)]), upright)
        cover = np.zeros(picture.shape[:2], np.float32)
        cv2.fillPoly(cover, [np.column_stack([corners.real, corners.imag]).astype(np.int32)], 1)
        # Blurring and cutting again rounds the shoulders, and the blur itself shades them.
        rounded = cv2.GaussianBlur(cover, (0, 0), 10)[..., None]
        cloth = self._rng.uniform(0.1, 0.6) + self._rng.uniform(-0.1, 0.2, 3)
        picture += (30 * (rounded - 0.5)).clip(0, 1) * (cloth * (0.4 + 0.6 * rounded) - picture)
