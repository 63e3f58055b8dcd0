"""The painted colours that learning starts from. They tie each feature to its landmarks."""

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.models import parts
from fusiform.face3d.models.anatomy import Anatomy
from fusiform.face3d.models.fields import (
    Triple,
    along,
    folded,
    gaussian_process_modes,
    smoothstep,
)
from fusiform.face3d.models.learned import mouth_colours
from fusiform.face3d.models.morphable import EXPRESSIONS, RIGHT_EYE

SKIN, SKIN_TONE = np.array([0.66, 0.49, 0.40]), np.array([0.14, 0.125, 0.11])
"""Two deviations of tone either way run from deep brown to very pale."""
HAIR, HAIR_TONE = np.array([0.24, 0.18, 0.14]), np.array([0.07, 0.06, 0.045])
IRIS, SCLERA = np.array([0.22, 0.17, 0.13]), np.array([0.62, 0.55, 0.52])
IRIS_RADIUS, PUPIL_RADIUS = 6.0, 2.1
BROW_DROP = 2.5
"""Landmarks mark the top of a brow."""
LIP_TINT = np.array([0.92, 0.75, 0.82])
DARKER, REDDER, YELLOWER = (-1, -0.85, -0.75), (0.5, -0.5, -0.35), (0.25, 0.15, -0.8)


def brow(head: Anatomy, lift: float = 0, slant: float = 0, thickness: float = 4.0) -> Floats:
    """The brows, raised by `lift`, and by `slant` more at their outer ends."""
    outwards = (abs(head.vertices[:, 0]) - head.marks[24, 0]) / 22
    offset = head.above([22, 23, 24, 25, 26]) + BROW_DROP - lift - slant * outwards
    width = thickness * (1 - 0.3 * outwards.clip(-0.5, 1))
    return np.exp(-(abs(offset / width) ** 2.5)) * head.between(22, 26, 5)


def lips(head: Anatomy, fullness: float = 0) -> Floats:
    """The lips, widened above and below by `fullness`."""
    below_top = smoothstep(head.above([51, 52, 53, 54]) - fullness, 0.9, -0.9)
    above_bottom = smoothstep(head.above([57, 56, 55, 54]) + fullness, -1.2, 1.2)
    return below_top * above_bottom * head.between(51, 54, 1.5)


def paint(head: Anatomy) -> parts.Modes:
    from_pupil = np.linalg.norm(
        folded(head.vertices)[:, :2] - head.marks[RIGHT_EYE, :2].mean(axis=0) - (0, 0.8), axis=1
    )
    iris = smoothstep(from_pupil, IRIS_RADIUS + 0.6, IRIS_RADIUS - 0.6) * head.eyeballs
    hairy = np.maximum(0.55 * brow(head), 0.9 * head.scalp())
    shade = _shadows(head) * (
        1 - 0.8 * smoothstep(from_pupil, PUPIL_RADIUS + 0.5, PUPIL_RADIUS - 0.5)
    )
    bare = (1 - hairy) * ~head.eyeballs * shade
    skin = bare[:, None] * (1 + np.outer(lips(head), LIP_TINT - 1))
    white, iris, hairy = (head.eyeballs - iris) * shade, iris * shade, hairy * shade
    mean = skin * SKIN + np.outer(hairy, HAIR) + np.outer(iris, IRIS) + np.outer(white, SCLERA)

    _, y, z = head.vertices.T
    jaw = smoothstep(y - 0.45 * (20 - z).clip(0, 60), head.marks[33, 1] - 4, head.marks[33, 1] - 24)
    beard = (
        jaw * smoothstep(z, -70, -45) * smoothstep(y, head.marks[8, 1] - 25, head.marks[8, 1] - 5)
    )
    outline = [
        along(
            np.ones(len(y)), (skin + (0.45 * hairy + 0.35 * (iris + white))[:, None]) * SKIN_TONE
        ),
        along(hairy, HAIR_TONE),
        along(hairy, (0.015, 0, -0.02)),
        _tint(bare, 0.016, REDDER),
        _tint(bare, 0.018, YELLOWER),
        _tint(beard * bare * (1 - lips(head)), 0.045, DARKER),
        _tint(bare * head.spot(54, (20, 32), (20, 18)), 0.03, REDDER),
        _tint(head.scalp(-6) - head.scalp(6), 0.08, DARKER),
        *_blotches(head.vertices, head.vertices, bare, reach=60, depth=0.016),
        *_blotches(head.vertices, head.vertices[z > -30], bare, reach=24, depth=0.016),
    ]
    inner = [
        along(iris, (0.04, 0.06, 0.06)),
        along(iris, (0.04, 0.02, -0.005)),
        _tint(white, 0.09, DARKER),
        *_feature_modes(head, bare),
        *_blotches(head.vertices, head.marks[17:], bare, reach=12, depth=0.022),
    ]
    modes = np.concatenate(outline + inner, axis=2) * ~head.inside_mouth[:, None, None]
    return parts.Modes(
        np.where(head.inside_mouth[:, None], mouth_colours(head), mean),
        parts.components(head.vertices, head.triangles, head.landmarks, modes),
        np.zeros((*mean.shape, len(EXPRESSIONS))),
    )


def _shadows(head: Anatomy) -> Floats:
    """Lashes, and the hollows that a renderer without shadows would leave bright."""
    lid, over_lid = head.between(42, 45, 2), head.above([42, 43, 44, 45])
    darkness = [
        0.62 * lid * np.exp(-(((over_lid - 0.1) / 1.6) ** 2)),
        0.25 * lid * np.exp(-(((head.above([42, 47, 46, 45]) + 0.4) / 1.1) ** 2)),
        0.16 * lid * np.exp(-(((over_lid - 4.5) / 1.6) ** 2)),
        0.27 * head.spot(43, (2, 1), (21, 12)),
        0.68 * head.spot(34, (3.5, 3), (4.5, 2.3)),
        0.22 * head.spot(34, (2, 0), (13, 4.5)),
        0.55 * head.between(62, 54, 2) * np.exp(-((head.above([62, 63, 54]) / 1.2) ** 2)),
        0.22 * head.spot(54, (0.5, 0), (4, 3.5)),
        0.12 * head.spot(57, (0, -5), (16, 4)),
        0.08 * head.spot(35, (14, -6), (4.5, 11)),
    ]
    return np.prod(1 - np.array(darkness), axis=0)


def _feature_modes(head: Anatomy, bare: Floats) -> list[Floats]:
    mouth, moustache = lips(head) * bare, head.spot(51, (6, 6), (22, 5.5)) * (1 - lips(head))
    return [
        _tint(brow(head), 0.09, DARKER),
        _tint(brow(head, lift=1) - brow(head, lift=-1), 0.15, DARKER),
        _tint(brow(head, slant=1) - brow(head, slant=-1), 0.15, DARKER),
        _tint(brow(head, thickness=5.5) - brow(head, thickness=3), 0.1, DARKER),
        _tint(head.spot(43, (4, 2), (15, 6)) * bare, 0.06, DARKER),
        _tint(head.spot(47, (2, -7), (13, 4.5)) * bare, 0.04, DARKER),
        _tint(head.spot(30, (0, 0), (14, 12)) * bare, 0.035, REDDER),
        _tint(head.spot(35, (14, -6), (4.5, 11)) * bare, 0.05, DARKER),
        _tint(mouth, 0.04, REDDER),
        _tint(mouth, 0.05, DARKER),
        _tint(lips(head, 1) - lips(head, -1), 0.04, (-0.3, -1, -0.7)),
        _tint(moustache * bare, 0.06, DARKER),
    ]


def _blotches(
    points: Floats, among: Floats, bare: Floats, reach: float, depth: float
) -> list[Floats]:
    even, odd = (bare[:, None] * modes for modes in gaussian_process_modes(points, among, reach))
    return [
        _tint(even, depth, DARKER),
        _tint(odd, depth / 3, DARKER),
        _tint(even, depth / 3, REDDER),
    ]


def _tint(weights: Floats, deviation: float, hue: Triple) -> Floats:
    return along(deviation * weights, hue)
