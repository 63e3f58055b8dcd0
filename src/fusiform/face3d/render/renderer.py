"""A z-buffer renderer with perspective and smooth shading."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from fusiform.arrays import Bytes, Floats, Ints, Points
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.render import raster
from fusiform.face3d.render.view import View


@dataclass(frozen=True, eq=False)
class Fragments:
    """The points of a mesh that pixels show."""

    pixels: Ints
    """Flat indices into the picture."""
    corners: Ints
    barycentrics: Floats

    @classmethod
    def of(cls, vertices: Floats, triangles: Ints, view: Floats, depths: Floats) -> Self:
        """Rasterise a mesh, in a `view` given as its vector.

        `depths` has the picture's shape, with zero for infinitely far. Only what is closer is kept,
        and `depths` is updated.
        """
        screen = raster.project(vertices, view)
        owners = raster.rasterise(screen, triangles, depths)
        return cls(*raster.fragments(screen, triangles, owners))

    def blend(self, per_vertex: Floats) -> Floats:
        """Return three values `per_vertex`, interpolated at each fragment."""
        return raster.blend(per_vertex, self.corners, self.barycentrics)

    def paint(self, per_vertex: Floats, picture: Floats) -> Floats:
        """Draw colours given `per_vertex` onto `picture`, and return it."""
        return raster.paint(picture, self.pixels, self.blend(per_vertex))


def normals_of(vertices: Floats, triangles: Ints) -> Floats:
    """Return each vertex's normal, with a length in proportion to its triangles' area."""
    return raster.add_normals(vertices, triangles, np.zeros(vertices.shape, np.float32))


def render(mesh: Mesh, view: View, background: Floats) -> Floats:
    """Draw a lit mesh over a copy of a background.

    Parameters
    ----------
    mesh
        The head.
    view
        Its pose, the camera and the light.
    background
        RGB from 0 to 1. It sets the picture's size.

    Returns
    -------
    Floats
        The picture. Values are nominally 0 to 1, and are not clipped.

    Raises
    ------
    ValueError
        If the mesh lacks a colour per vertex, or its triangles do not index its vertices.
    """
    vertices = np.ascontiguousarray(mesh.vertices, np.float32)
    triangles = np.ascontiguousarray(mesh.triangles, np.uint32)
    colours, vector = np.ascontiguousarray(mesh.colours, np.float32), view.vector
    # The kernels check no bounds.
    if colours.shape != (len(vertices), 3) or triangles.max(initial=0) >= len(vertices):
        raise ValueError("a mesh needs a colour per vertex, and triangles that index its vertices")
    seen = Fragments.of(vertices, triangles, vector, np.zeros(background.shape[:2], np.float32))
    lit = raster.illuminate(normals_of(vertices, triangles), colours, vector)
    return seen.paint(lit, np.array(background, np.float32, order="C"))


def render_smooth(mesh: Mesh, view: View, background: Floats) -> Floats:
    """As `render`, with four samples to a pixel, which smooths edges as a camera does."""
    large = np.asarray(
        cv2.resize(background, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST), np.float32
    )
    picture = render(mesh, view.enlarged(2), large)
    return np.asarray(cv2.resize(picture, background.shape[1::-1], interpolation=cv2.INTER_AREA))


def projected(vertices: Floats, view: View) -> Points:
    """Return where `vertices` lie in a picture of this `view`, hidden or not."""
    screen = raster.project(np.ascontiguousarray(vertices, np.float32), view.vector)
    return screen[:, 0] + 1j * screen[:, 1].astype(np.float64)


def plain(side: int, level: float = 0.5) -> Floats:
    """Return a square RGB background of one grey `level`."""
    return np.full((side, side, 3), level, np.float32)


def to_bytes(picture: Floats) -> Bytes:
    """Return `picture` from 0 to 255. OpenCV scales, rounds and clips in one pass."""
    return np.asarray(cv2.addWeighted(picture, 255, picture, 0, 0, dtype=cv2.CV_8U), np.uint8)
