"""A photo's own colours on a head, with the light taken out."""

from functools import lru_cache

import cv2
import numpy as np

from fusiform.arrays import Bools, Floats, Ints, unit
from fusiform.face3d.inference.found_face import ALIGNMENT, FoundFace
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.models.anatomy import Anatomy
from fusiform.face3d.models.fields import MIRROR, smoothstep
from fusiform.face3d.models.morphable import FaceModel
from fusiform.face3d.render import raster
from fusiform.face3d.render.renderer import normals_of
from fusiform.face3d.render.view import NEARNESS, USUAL_DISTANCE, View

HIDDEN_MM = 2.5
"""A vertex that is further than this behind the nearest surface is hidden."""
RIM_MM = (2.0, 7.0)
"""The outline is never exact, so colours count only from this far inside it."""
FACING = (0.15, 0.55)
"""The cosines with the line of sight between which a surface comes to count."""
DIMMEST = 0.3
DETAIL = 2
"""Colours are read from a picture this many times as fine as the fit's."""


def seen_colours(mesh: Mesh, view: View, picture: Floats, visible: Bools) -> tuple[Floats, Floats]:
    """Read each vertex's colour from a picture, and divide out its light.

    Parameters
    ----------
    mesh, view
        The head, as it lies in the picture.
    picture, visible
        RGB from 0 to 1, and which of its pixels lie inside the photo.

    Returns
    -------
    colours, weights
        A weight runs from 0, for a vertex that the picture does not show, to 1.
    """
    vector, depths = view.vector, np.zeros(visible.shape, np.float32)
    screen = raster.project(mesh.vertices, vector)
    raster.rasterise(screen, mesh.triangles, depths)
    inside = cv2.distanceTransform(((depths > 0) & visible).astype(np.uint8), cv2.DIST_L2, 3)
    # The furthest of the pixels nearby, so that a steep surface does not hide itself.
    layers = np.dstack([picture, cv2.erode(depths, np.ones((2, 2)))]), inside
    places = screen[:, :2] - np.float32(0.5)
    shown, inside = (_sampled(np.asarray(layer, np.float32), places) for layer in layers)
    behind = (shown[:, 3] - screen[:, 2]) * USUAL_DISTANCE / vector[NEARNESS]

    normals = normals_of(mesh.vertices, mesh.triangles)
    facing = smoothstep(unit(normals) @ raster.rotation(vector)[2], *FACING)
    rim = smoothstep(inside[:, 0] / view.camera.pixels_per_mm, *RIM_MM)
    gloss, white = (
        raster.illuminate(normals, np.full_like(mesh.colours, level), vector) for level in (0, 1)
    )
    colours = (shown[:, :3] - gloss) / np.maximum(white - gloss, DIMMEST)
    return colours, facing * rim * (behind < HIDDEN_MM)


def texture_of(model: FaceModel, mesh: Mesh, view: View, face: FoundFace) -> Floats:
    """Return what the photo of `face` adds to the colours of `subdivided(model, mesh)`.

    `view` is in that photo. A hidden part takes after its mirror image, and failing that keeps the
    model's colour.
    """
    fine, view = subdivided(model, mesh), view.carried(face.alignment, DETAIL * ALIGNMENT)
    colours, weights = seen_colours(fine, view, *face.resampled(DETAIL))
    weights *= _face_and_scalp(model)
    changes = weights[:, None] * (colours - fine.colours)
    changes += (1 - weights[:, None]) * changes[_mirror_images(model)]
    return changes.astype(np.float32)


def subdivided(model: FaceModel, mesh: Mesh) -> Mesh:
    """Return a `mesh` of the `model` with a vertex more on each edge, bulging as its ends do."""
    (starts, ends), triangles = _subdivision(model)
    normals, vertices = unit(normals_of(mesh.vertices, mesh.triangles)), mesh.vertices
    edges = vertices[ends] - vertices[starts]
    first, last = (np.vecdot(edges, normals[own])[:, None] * normals[own] for own in (starts, ends))
    return Mesh(
        np.vstack([vertices, vertices[starts] + edges / 2 + (last - first) / 8]),
        triangles,
        np.vstack([mesh.colours, (mesh.colours[starts] + mesh.colours[ends]) / 2]),
    )


@lru_cache(maxsize=2)
def _subdivision(model: FaceModel) -> tuple[Ints, Ints]:
    corners, count = model.mean.triangles.astype(np.int64), len(model.mean.vertices)
    low, high = np.sort([corners, np.roll(corners, -1, axis=1)], axis=0)
    edges, numbers = np.unique(low * count + high, return_inverse=True)
    points = np.hstack([corners, count + numbers.reshape(-1, 3)])
    triangles = points[:, [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]].reshape(-1, 3)
    return np.array(np.divmod(edges, count)), np.ascontiguousarray(triangles, np.uint32)


@lru_cache(maxsize=2)
def _mirror_images(model: FaceModel) -> Ints:
    from scipy.spatial import KDTree

    vertices = subdivided(model, model.mean).vertices
    return KDTree(vertices).query(vertices * MIRROR)[1]


@lru_cache(maxsize=2)
def _face_and_scalp(model: FaceModel) -> Floats:
    """Where a photo shows the person. At the neck and the ears it often shows something else."""
    fine = subdivided(model, model.mean)
    head = Anatomy(fine.vertices, fine.triangles, model.landmarks, *np.zeros((3, 0), bool))
    return np.maximum(head.face(), head.scalp())


def _sampled(image: Floats, places: Floats) -> Floats:
    """OpenCV takes no map of over 32,767 rows."""
    blocks = np.array_split(places, len(places) // 30_000 + 1)
    rows = [
        cv2.remap(image, own[:, :1].copy(), own[:, 1:].copy(), cv2.INTER_LINEAR) for own in blocks
    ]
    return np.concatenate(rows, dtype=np.float32).reshape(len(places), -1)
