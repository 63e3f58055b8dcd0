"""A coloured triangle mesh."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.errors import DataError
from fusiform.io.files import replacing
from fusiform.io.photos import PathLike

FORMATS = ("ply", "obj", "glb")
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
        """Write it with its vertex colours to `path`: a .ply, .obj or .glb file.

        The last is in metres, as glTF asks. Raises DataError if it cannot be written.
        """
        suffix = Path(path).suffix.lower()
        if suffix[1:] not in FORMATS:
            raise DataError(f"{os.fspath(path)}: a mesh is saved as .ply, .obj or .glb")
        with replacing(path) as file:
            if suffix == ".ply":
                file.write(self._ply())
                return
            from trimesh import Trimesh

            # glTF's colours are linear.
            scale, gamma = (0.001, 2.2) if suffix == ".glb" else (1, 1)
            colours = np.rint(255 * self.colours.clip(0, 1) ** gamma).astype(np.uint8)
            mesh = Trimesh(
                scale * self.vertices, self.triangles, vertex_colors=colours, process=False
            )
            mesh.export(file, suffix[1:])

    def _ply(self) -> bytes:
        """Every `fit` writes one, and importing trimesh would take as long as the fit."""
        points = np.empty(len(self.vertices), [("at", "<f4", 3), ("rgb", "u1", 3)])
        points["at"], points["rgb"] = self.vertices, np.rint(255 * self.colours.clip(0, 1))
        faces = np.empty(len(self.triangles), [("count", "u1"), ("corners", "<i4", 3)])
        faces["count"], faces["corners"] = 3, self.triangles
        header = _PLY_HEADER.format(vertices=len(points), triangles=len(faces))
        return header.encode() + points.tobytes() + faces.tobytes()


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
