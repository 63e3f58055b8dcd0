"""A coloured triangle mesh."""

from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.io.files import replacing
from fusiform.io.photos import PathLike

_PLY_HEADER = """ply
format binary_little_endian 1.0
comment millimetres; y is up and z is forward
element vertex {vertices}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face {triangles}
property list uchar int vertex_indices
end_header
"""


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles, with a colour at each vertex."""

    vertices: Floats
    """Shape (n, 3), in millimetres. y is up, z is forward, and x is the viewer's right."""
    triangles: Ints
    """Shape (m, 3), anticlockwise from outside."""
    colours: Floats
    """Shape (n, 3): RGB from 0 to 1, before any light."""

    def save(self, path: PathLike) -> None:
        """Write a PLY file with vertex colours to `path`. Raises DataError if it cannot."""
        points = np.empty(len(self.vertices), [("at", "<f4", 3), ("rgb", "u1", 3)])
        points["at"], points["rgb"] = self.vertices, np.rint(255 * self.colours.clip(0, 1))
        faces = np.empty(len(self.triangles), [("count", "u1"), ("corners", "<i4", 3)])
        faces["count"], faces["corners"] = 3, self.triangles
        with replacing(path) as file:
            file.write(_PLY_HEADER.format(vertices=len(points), triangles=len(faces)).encode())
            file.write(points.tobytes() + faces.tobytes())


def aligned(moving: Floats, fixed: Floats) -> Floats:
    """Return `moving` after the rotation and shift that bring it nearest to `fixed`.

    Both hold the same vertices, in shape (n, 3). This is Kabsch's algorithm.
    """
    shares = np.full(len(fixed), 1 / len(fixed), fixed.dtype)
    moving, centre = moving - shares @ moving, shares @ fixed
    left, _, right = np.linalg.svd(moving.T @ fixed)
    left[:, -1] *= np.sign(np.linalg.det(left @ right))
    return moving @ (left @ right) + centre


def distance_after_alignment(moving: Floats, fixed: Floats) -> float:
    """Return the mean distance between corresponding vertices, once they are `aligned`."""
    return float(np.linalg.norm(aligned(moving, fixed) - fixed, axis=1).mean())
