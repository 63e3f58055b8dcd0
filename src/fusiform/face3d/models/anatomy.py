"""Regions of any head, placed by its landmarks."""

from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Bools, Floats, Ints
from fusiform.face3d.models.fields import bump, folded, smoothstep


@dataclass(frozen=True)
class Anatomy:
    """A mean head. Its methods give regions, as a weight for each vertex.

    Lengths are in millimetres, and landmarks are given by their Multi-PIE numbers. Each region is
    mirrored onto both sides of the face.
    """

    vertices: Floats
    triangles: Ints
    landmarks: Ints
    eyeballs: Bools
    inside_mouth: Bools
    teeth: Bools
    """These are `inside_mouth` too."""

    @property
    def marks(self) -> Floats:
        """The landmarks' positions."""
        return self.vertices[self.landmarks]

    @property
    def front(self) -> Floats:
        """The front of the head."""
        return smoothstep(self.vertices[:, 2], -40, -20)

    def above(self, curve: list[int]) -> Floats:
        """How far each vertex is above the curve through these landmarks, ordered outwards."""
        from scipy.interpolate import CubicSpline

        x, y, _ = folded(self.marks[curve]).T
        across = abs(self.vertices[:, 0]).clip(x[0], x[-1])
        return self.vertices[:, 1] - CubicSpline(x, y, bc_type="natural")(across)

    def between(self, inner: int, outer: int, fade: float) -> Floats:
        """1 where a vertex is, from side to side, between two landmarks."""
        across, (start, end) = abs(self.vertices[:, 0]), abs(self.marks[[inner, outer], 0])
        opening = smoothstep(across, start - fade, start + fade) if start > fade else 1
        return opening * smoothstep(across, end + fade, end - fade) * self.front

    def spot(self, landmark: int, shift: tuple[float, float], radii: tuple[float, float]) -> Floats:
        """A Gaussian bump with these `radii`, at a `shift` from a `landmark`."""
        return bump(self.vertices, self.marks[landmark, :2] + shift, radii) * self.front

    def face(self) -> Floats:
        """The face with its forehead, fading out before the ears and under the jaw."""
        _, y, z = self.vertices.T
        throat = np.maximum(self.marks[8, 1] + 35 - y, 0)
        return smoothstep(z - throat, -55, -22)

    def scalp(self, receding: float = 0) -> Floats:
        """Short hair, with its line raised by `receding`."""
        _, y, z = self.vertices.T
        depths = [-135, -100, -84, -66, -56, -46, -34, -22, -8, 10]
        hairline = np.interp(z, depths, [-45, -15, 36, 36, 8, 14, 46, 62, 82, 90])
        return smoothstep(y - hairline - receding, -12, 12)
