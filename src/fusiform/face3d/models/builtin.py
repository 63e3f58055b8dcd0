"""The built-in model: the sculpted head, and the ways in which heads differ from it."""

import numpy as np

from fusiform.arrays import Floats, unit
from fusiform.face3d.models import parts, sculpt
from fusiform.face3d.models.fields import along, bump, gaussian_process_modes, smoothstep
from fusiform.face3d.models.learned import Learned, colouring
from fusiform.face3d.models.morphable import FaceModel
from fusiform.face3d.models.sculpted_expressions import expression_modes

FINGERPRINT = "builtin-2"
_EYE, _EYE_RADII = (sculpt.EYE_X, 0, 0), (24, 18, 40)
_MOUTH = (0, sculpt.MOUTH_Y, 15)
# Each is a centre, radii and one deviation, in millimetres. Positive x is outwards on both sides.
_SHIFTS = [
    (_EYE, _EYE_RADII, (1.6, 0, 0)),
    (_EYE, _EYE_RADII, (0, 0, 1.6)),
    ((45, 0, -5), (10, 10, 30), (0, 1.1, 0)),
    ((30, 21, 5), (30, 11, 40), (0, 2.0, 0)),
    ((20, 20, 10), (32, 13, 40), (0, 0, 1.8)),
    ((0, -38, 30), (24, 18, 40), (0, 2.2, 0)),
    ((0, -34, 38), (16, 17, 22), (0, 0, 2.6)),
    ((0, -36, 40), (12, 12, 14), (0, 1.6, 0)),
    ((0, -12, 22), (11, 16, 20), (0, 0, 2.0)),
    ((17, -39, 18), (11, 12, 25), (2.0, 0, 0)),
    (_MOUTH, (38, 18, 40), (0, 2.0, 0)),
    (_MOUTH, (32, 20, 40), (0, 0, 2.4)),
    ((26, sculpt.MOUTH_Y, 8), (15, 14, 30), (2.6, 0, 0)),
    ((26, sculpt.MOUTH_Y, 8), (12, 12, 30), (0.5, 1.7, 0)),
    ((0, -108, 5), (38, 26, 50), (0, 3.2, 0)),
    ((0, -102, 12), (28, 20, 35), (0, 0, 3.0)),
    ((52, -75, -40), (28, 32, 50), (3.5, -1, 0)),
    ((52, -48, -8), (24, 28, 32), (2.4, 0, 2.0)),
    ((58, -16, -18), (20, 18, 30), (2.0, 0, 1.2)),
    ((0, 75, -10), (70, 42, 70), (0, 1.5, 4.0)),
    ((88, -10, -95), (10, 40, 25), (3.0, 0, 1.0)),
]
# Each is a centre, radii and one deviation of growth along each axis.
_GROWTHS = [
    (_EYE, (20, 9, 40), (0, 0.16, 0)),
    (_EYE, (20, 14, 40), (0.08, 0.05, 0)),
    (_MOUTH, (30, 13, 40), (0, 0.24, 0)),
    ((0, -20, 25), (14, 25, 40), (0.13, 0, 0)),
    ((0, -100, 5), (35, 22, 50), (0.12, 0, 0)),
]
_PROPORTIONS = [(0.03, 0, 0), (0, 0.035, 0), (0, 0, 0.025)]
_PROCESSES = [(80, 1.8), (36, 0.9)]
"""The reach and the deviation of Gaussian processes over the whole head."""


def build(learned: Learned) -> FaceModel:
    """Return the built-in model, with what was `learned`. It is the same on every machine."""
    head, (mean, bases, expressions) = sculpt.centred_head(), sculpted_shape()
    shape = parts.Modes(
        mean + sum(map(np.matmul, bases, learned.shape_mean)),
        list(map(np.matmul, bases, learned.shape_axes)),
        expressions,
    )
    colour = colouring(learned, head)
    return parts.assemble(FINGERPRINT, head.vertices, head.triangles, head.landmarks, shape, colour)


def sculpted_shape() -> parts.Modes:
    """Return the shape's modes as they were invented, before photos corrected them."""
    head, vertices = sculpt.head(), sculpt.centred_head().vertices
    modes = _variation(head.vertices, head.marks[17:])
    bases = parts.components(vertices, head.triangles, head.landmarks, modes)
    return parts.Modes(vertices, bases, expression_modes(head))


def _variation(points: Floats, features: Floats) -> Floats:
    ones = np.ones(len(points))
    side = 2 * smoothstep(points[:, 0], -14, 14) - 1
    outwards = np.column_stack([side, ones, ones])
    modes = [along(ones, points * growth) for growth in _PROPORTIONS]
    modes += [along(bump(points, at, radii), outwards * step) for at, radii, step in _SHIFTS]
    for at, radii, growth in _GROWTHS:
        offsets = points - np.multiply(at, np.column_stack([np.sign(points[:, 0]), ones, ones]))
        fade = abs(side) if at[0] else 1
        modes.append(along(fade * bump(points, at, radii), offsets * growth))
    for among, reach, depth in [
        *((points, *process) for process in _PROCESSES),
        (features, 16, 0.45),
    ]:
        even, odd = gaussian_process_modes(points, among, reach)
        modes += [along(odd, (depth, 0, 0)), along(even, (0, depth, 0)), along(even, (0, 0, depth))]
        # No face is quite symmetric.
        modes += [along(even, (depth / 5, 0, 0)), along(odd, (0, depth / 5, 0))]
    return _at_one_size(points, np.concatenate(modes, axis=2))


def _at_one_size(points: Floats, modes: Floats) -> Floats:
    """Take out shift and overall growth, which a picture cannot tell from the camera's."""
    modes = modes - modes.mean(axis=0)
    growth = unit((points - points.mean(axis=0)).ravel()).astype(np.float32).reshape(-1, 3)
    return modes - growth[..., None] * np.tensordot(growth, modes)
