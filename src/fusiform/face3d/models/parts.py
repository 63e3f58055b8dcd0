"""From a mean head and its modes to a model in four parts."""

import numpy as np
from scipy import linalg
from scipy.interpolate import RBFInterpolator

from fusiform.arrays import Floats, Ints, unit
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.models.fields import folded, smoothstep, spaced
from fusiform.face3d.models.morphable import COMPONENTS, EYE_CORNERS, RIGHT_EYE, FaceModel, Part
from fusiform.face3d.render.renderer import normals_of

EYES_AT = np.array([0.0, 21.0, 20.0])
"""Every model is placed with its eyes' corners around this point."""
BEHIND_FACE = -65.0
OFF_FACE_WEIGHT = 0.3
"""How much scalp and neck count when the outline's components are chosen."""

Modes = tuple[Floats, Floats]
"""Those of the outline, and those that the inner parts share out."""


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


def split(vertices: Floats, landmarks: Ints, modes: Floats) -> Modes:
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


def assemble(
    fingerprint: str, mean: Mesh, landmarks: Ints, shape: Modes, colour: Modes
) -> FaceModel:
    """Return a model with the leading components of each part.

    Parameters
    ----------
    fingerprint
        Names what the latents mean. It must change whenever that does.
    mean
        The mean head, already `centred`.
    landmarks
        Its 68 Multi-PIE vertices.
    shape, colour
        The modes, as `split` gives them.
    """
    mean = Mesh(
        np.ascontiguousarray(mean.vertices, np.float32),
        np.ascontiguousarray(mean.triangles, np.uint32),
        np.ascontiguousarray(mean.colours, np.float32),
    )
    x, y, z = mean.vertices.T
    chin = mean.vertices[landmarks[8], 1]
    facial = (np.hypot(x / 66, (y - 5) / np.where(y > 5, 62, 5 - chin)) < 1) & (z > -30)
    facial &= z > 4 * (chin + 8 - y) - 30  # The throat lies behind the chin.
    # Weighting by area keeps finely meshed regions from claiming the components.
    areas = np.linalg.norm(normals_of(mean.vertices, mean.triangles), axis=1)
    importance = np.sqrt(areas) * np.where(facial, 1, OFF_FACE_WEIGHT)
    parts = []
    for index, weights in enumerate([np.ones(len(x)), *windows(mean.vertices, landmarks)]):
        own = np.flatnonzero(weights)
        scale = weights[own, None, None].astype(np.float32)
        moves, tints = (
            _leading(scale * modes[min(index, 1)][own], importance[own])
            for modes in (shape, colour)
        )
        parts.append(Part(own.astype(np.uint32), moves, tints, _turning(mean, own, moves)))
    return FaceModel(fingerprint, mean, tuple(parts), landmarks.astype(np.int64), facial)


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
