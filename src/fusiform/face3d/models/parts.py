"""From a mean head and its modes to a model in four parts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.interpolate import RBFInterpolator

from fusiform.arrays import Bools, Floats, Ints, unit
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.models.fields import folded, smoothstep, spaced
from fusiform.face3d.models.morphable import COMPONENTS, EYE_CORNERS, RIGHT_EYE, FaceModel, Part
from fusiform.face3d.render.renderer import normals_of

EYES_AT = np.array([0.0, 21.0, 20.0])
"""Every model is placed with its eyes' corners around this point."""
BEHIND_FACE = -65.0
OFF_FACE_WEIGHT = 0.3
"""How much scalp and neck count when the outline's components are chosen."""


class Modes(NamedTuple):
    """A head's shape or its colour. Every basis has shape (vertices, 3, components)."""

    mean: Floats
    identity: Sequence[Floats]
    """A basis for each part."""
    expressions: Floats


def centred(vertices: Floats, landmarks: Ints) -> Floats:
    """Return `vertices` shifted so that the eyes, found by `landmarks`, lie at `EYES_AT`."""
    return vertices - vertices[landmarks[EYE_CORNERS]].mean(axis=0) + EYES_AT


def windows(vertices: Floats, landmarks: Ints) -> Floats:
    """Return the weights of eyes, nose and mouth, of shape (3, vertices). No vertex has two."""
    marks, flat = vertices[landmarks, :2], folded(vertices)[:, :2]
    ovals = [
        (marks[RIGHT_EYE].mean(axis=0) + np.array([2, 7]), (36, 30)),
        (marks[30] + np.array([0, 7]), (33, 30)),
        (marks[62] - np.array([0, 4]), (48, 28)),
    ]
    reach = np.array([np.linalg.norm((flat - at) / radii, 2.5, axis=1) for at, radii in ovals])
    rival = np.sort(reach, axis=0)[1]
    in_front = smoothstep(vertices[:, 2], BEHIND_FACE - 15, BEHIND_FACE)
    return smoothstep(reach, 1, 0.65) * smoothstep(rival - reach, 0.03, 0.45) * in_front


def split(vertices: Floats, landmarks: Ints, modes: Floats) -> tuple[Floats, Floats]:
    """Let the outline carry the features along smoothly, and leave only the rest to them.

    The two add up to `modes`. If each part took its own share whole, a nose could float off its
    face, and a chin have another skin than its cheeks.
    """
    inner = windows(vertices, landmarks).sum(axis=0)
    around, inside = np.flatnonzero(inner < 0.02), np.flatnonzero(inner)
    around = around[spaced(vertices[around], 11)]
    smooth = RBFInterpolator(vertices[around], modes[around], smoothing=5)(vertices[inside])
    detail = np.zeros_like(modes)
    detail[inside] = modes[inside] - smooth
    return modes - inner.astype(np.float32)[:, None, None] * detail, detail


def components(vertices: Floats, triangles: Ints, landmarks: Ints, modes: Floats) -> list[Floats]:
    """Return each part's leading components of these `modes`, over all the `vertices`."""
    outline, detail = split(vertices, landmarks, modes)
    weights = importance(vertices, triangles, landmarks)
    bases = [_leading(outline, weights)]
    for window in windows(vertices, landmarks).astype(np.float32):
        own, basis = np.flatnonzero(window), np.zeros_like(bases[0])
        basis[own] = _leading(window[own, None, None] * detail[own], weights[own])
        bases.append(basis)
    return bases


def facial(vertices: Floats, landmarks: Ints) -> Bools:
    """Return which `vertices` lie between the brows and the chin."""
    (x, y, z), chin = vertices.T, vertices[landmarks[8], 1]
    is_inside = (np.hypot(x / 66, (y - 5) / np.where(y > 5, 62, 5 - chin)) < 1) & (z > -30)
    return is_inside & (z > 4 * (chin + 8 - y) - 30)  # The throat lies behind the chin.


def importance(vertices: Floats, triangles: Ints, landmarks: Ints) -> Floats:
    """Return weights by area, which keep finely meshed regions from claiming the components."""
    normals = normals_of(vertices.astype(np.float32), triangles.astype(np.uint32))
    areas = np.linalg.norm(normals, axis=1)
    return np.sqrt(areas) * np.where(facial(vertices, landmarks), 1, OFF_FACE_WEIGHT)


def assemble(
    fingerprint: str, vertices: Floats, triangles: Ints, landmarks: Ints, *kinds: Modes
) -> FaceModel:
    """Return a model in four parts.

    Parameters
    ----------
    fingerprint
        Names what the latents mean. It must change whenever that does.
    vertices, triangles, landmarks
        The `centred` head on which the parts are laid out, and its 68 Multi-PIE vertices.
    kinds
        The shape, and then the colour.
    """
    shape, colour = kinds
    mean = Mesh(
        np.ascontiguousarray(shape.mean, np.float32),
        np.ascontiguousarray(triangles, np.uint32),
        np.ascontiguousarray(colour.mean, np.float32),
    )
    everywhere = np.ones(len(vertices))
    parts = []
    for weights, *bases in zip(
        [everywhere, *windows(vertices, landmarks), everywhere],
        *([*kind.identity, kind.expressions] for kind in kinds),
        strict=True,
    ):
        own = np.flatnonzero(weights).astype(np.uint32)
        moves, tints = (np.ascontiguousarray(basis[own], np.float32) for basis in bases)
        parts.append(Part(own, moves, tints, _turning(mean, own, moves)))
    *identity, expressions = parts
    face = facial(vertices, landmarks)
    return FaceModel(fingerprint, mean, tuple(identity), expressions, landmarks.astype(int), face)


def _leading(modes: Floats, importance: Floats) -> Floats:
    """The principal components, each scaled by its deviation. Too few are padded with zeros."""
    weighted = (modes * importance[:, None, None]).reshape(-1, modes.shape[2]).astype(np.float64)
    axes = linalg.eigh(weighted.T @ weighted)[1][:, ::-1][:, :COMPONENTS]
    # Libraries choose signs as they like, but stored latents must mean the same everywhere.
    axes = axes * np.where(np.cos(np.arange(len(axes)) ** 2.0) @ axes < 0, -1, 1)
    axes = np.pad(axes, [(0, 0), (0, COMPONENTS - axes.shape[1])]).astype(np.float32)
    return (modes.reshape(-1, len(axes)) @ axes).astype(np.float32).reshape(len(modes), 3, -1)


def _turning(mean: Mesh, own: Ints, moves: Floats, step: float = 0.25) -> Floats:
    def normals(offsets: Floats) -> Floats:
        vertices = mean.vertices.copy()
        vertices[own] += offsets
        return unit(normals_of(vertices, mean.triangles)[own])

    changes = [normals(step * move) - normals(-step * move) for move in moves.transpose(2, 0, 1)]
    return np.stack(changes, axis=2) / np.float32(2 * step)
