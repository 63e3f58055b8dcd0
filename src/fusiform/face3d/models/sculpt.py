"""The built-in mean head, sculpted from round anthropometric figures.

Millimetres, with the origin between the eyes' corners. A smooth skull is sampled finely where the
features are, those are raised on it in relief, and the ears and the inside of the mouth are added.
"""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial import ConvexHull, KDTree

from fusiform.arrays import Bools, Floats, Ints, unit
from fusiform.face3d.models.anatomy import Anatomy
from fusiform.face3d.models.fields import MIRROR, Triple, bump, folded, smoothstep
from fusiform.face3d.models.parts import centred

CORE = np.array([0.0, -35.0, -70.0])
"""The whole skull can be seen from here."""
NECK_END = -150.0
EYE_X, EYE_REACH = 31.5, 14.0
MOUTH_Y, MOUTH_REACH = -68.0, 25.5
BITE_Y = MOUTH_Y - 4
"""The upper teeth end here."""
LIP_GAP = 0.25
"""The lips' edges are meshed this far either side of their line, and then closed."""
_JAW = [(0, -115, 4), (17, -112, 0), (33, -103, -10), (46, -88, -22), (56, -72, -36)]
_JAW += [(63, -55, -45), (68, -37, -50), (71, -19, -52), (73, 0, -54)]
_BROW = [(11, 15), (21, 18.5), (33, 20), (45, 18.5), (55, 12.5)]
_NOSE = [(0, 3), (0, -10), (0, -22), (0, -34), (-12, -44), (-6, -45.5), (0, -46.5)]


@cache
def head() -> Anatomy:
    """Return the mean head. Its lips are closed, with a slit between them and teeth behind."""
    flat = _face_points()
    face = _onto_skull(np.column_stack([flat, np.full(len(flat), CORE[2])]), np.array([0, 0, 1.0]))
    rest = _onto_skull(CORE, _directions(4200))
    rest = rest[(_face_oval(rest) > 1.03) | (rest[:, 2] < _floor(rest[:, 1]))]
    triangles = _triangulate(np.vstack([face, rest]))
    face[:, 2] = _relief(face)
    height = face[:, 1] - lips(face[:, 0])[1]
    edges = np.flatnonzero((abs(height) < 2 * LIP_GAP) & (abs(face[:, 0]) < MOUTH_REACH + 0.1))
    face[edges, 1] -= 0.99 * height[edges]
    triangles = triangles[~np.isin(triangles, edges).all(axis=1)]
    vertices = np.vstack([face, rest])
    jaw = np.array(_JAW, float)
    landmarks = np.r_[
        KDTree(vertices).query(np.vstack([jaw[:0:-1] * MIRROR, jaw]))[1],
        KDTree(flat).query(_inner_landmarks())[1],
    ]
    ear, (mouth, teeth) = _ear(), _inside_of_mouth(face)
    for sheet in ear, ear[:, ::-1] * MIRROR, mouth:
        triangles = np.vstack([triangles, len(vertices) + _grid_triangles(*sheet.shape[:2])])
        vertices = np.vstack([vertices, sheet.reshape(-1, 3)])
    eyeballs, inside_mouth, is_tooth = np.zeros((3, len(vertices)), bool)
    eyeballs[: len(face)] = _outside_eye(face) < 0
    inside_mouth[-teeth.size :], is_tooth[-teeth.size :] = True, teeth.ravel()
    return Anatomy(vertices, triangles, landmarks, eyeballs, inside_mouth, is_tooth)


def centred_head() -> Anatomy:
    """Return the mean head, placed as every model's is."""
    return replace(head(), vertices=centred(head().vertices, head().landmarks))


def _skull(points: Floats) -> Floats:
    """Roughly the distance from the skin, negative inside."""
    points = folded(points)

    def lump(centre: Triple, radii: Triple, squareness: float = 2) -> Floats:
        return (np.linalg.norm((points - centre) / radii, squareness, axis=1) - 1) * min(radii)

    def rod(start: Triple, end: Triple, radius: float) -> Floats:
        offsets, span = points - start, np.subtract(end, start)
        nearest = np.outer((offsets @ span / (span @ span)).clip(0, 1), span)
        return np.linalg.norm(offsets - nearest, axis=1) - radius

    pieces = [
        lump((0, 32, -80), (74, 78, 94), 2.25),
        lump((0, -28, -52), (64, 56, 61), 2.3),
        lump((0, -66, -38), (52, 39, 50), 2.1),
        rod((41, -64, -60), (20, -92, -18), 14),
        lump((0, -97, -10), (24, 17, 21)),
        rod((0, -50, -88), (0, -150, -98), 52),
    ]
    softness, below_neck = 4.0, NECK_END - points[:, 1] - 0.2 * (points[:, 2] + 98)
    whole = -softness * np.logaddexp.reduce(-np.array(pieces) / softness, axis=0)
    return softness * np.logaddexp(whole / softness, below_neck / softness)


def _onto_skull(starts: Floats, directions: Floats) -> Floats:
    """Where rays last leave the skull."""
    lengths = np.full(max(len(np.atleast_2d(starts)), len(np.atleast_2d(directions))), 200.0)
    for _ in range(60):
        lengths -= 0.8 * _skull(starts + lengths[:, None] * directions)
    return starts + lengths[:, None] * directions


def _directions(count: int) -> Floats:
    """Spread evenly and symmetrically over a sphere."""
    heights = 1 - (2 * np.arange(count) + 1) / count
    turns, widths = np.pi * (3 - np.sqrt(5)) * np.arange(count), np.sqrt(1 - heights**2)
    spiral = np.column_stack([widths * np.cos(turns), heights, widths * np.sin(turns)])
    right = spiral[spiral[:, 0] > 0.015]
    return np.vstack([right, right * MIRROR])


def _triangulate(points: Floats) -> Ints:
    hull = ConvexHull(unit(points - CORE))
    a, b, c = hull.points[hull.simplices].transpose(1, 0, 2)
    is_inverted = np.vecdot(np.cross(b - a, c - a), a) < 0
    triangles = np.where(is_inverted[:, None], hull.simplices[:, ::-1], hull.simplices)
    return triangles[np.argsort(triangles.min(axis=1), kind="stable")]


def _face_oval(points: Floats) -> Floats:
    """Under 1 in the region that is meshed from the front."""
    x, y = points[:, 0], points[:, 1]
    reach = np.interp(y, [-106, -85, -60, -25], [34, 44, 55, 62])
    return np.linalg.norm([x / reach, (y + 22) / 82], 3, axis=0)


def _floor(y: Floats) -> Floats:
    """Points behind this are not face, though the oval covers them."""
    return np.interp(y, [-105, -80], [-22, -55])


def lids(outwards: Floats) -> tuple[Floats, Floats]:
    """The heights of the lids, from -1 at the inner corner to 1 at the outer."""
    middle, opening = 0.7 * outwards - 0.3, 1 - outwards**2
    return middle + 5.0 * opening * (1 - 0.2 * outwards), middle - 4.2 * opening * (
        1 + 0.15 * outwards
    )


def _outside_eye(points: Floats) -> Floats:
    upper, lower = lids((abs(points[:, 0]) - EYE_X) / EYE_REACH)
    return np.maximum(points[:, 1] - upper, lower - points[:, 1])


def lips(x: Floats) -> tuple[Floats, Floats, Floats]:
    """The heights of the lips' top, of the line between them, and of their bottom."""
    share = (abs(x) / MOUTH_REACH).clip(0, 1)
    curves = [
        ([0, 0.22, 0.6, 1], [6.6, 7.6, 5.2, 0]),
        ([0, 0.3, 0.7, 1], [-0.3, 0.4, 0.2, 0]),
        ([0, 0.35, 0.7, 1], [-9.5, -8.8, -5.6, 0]),
    ]
    top, line, bottom = (MOUTH_Y + PchipInterpolator(*curve)(share) for curve in curves)
    return top, line, bottom


def _face_points() -> Floats:
    """Rows of points along the lids and lips, then ever coarser lattices around them."""
    outwards, x = np.linspace(-1, 1, 21), np.linspace(0, MOUTH_REACH, 16)
    rows = [
        np.column_stack([EYE_X + EYE_REACH * outwards, lid + gap * side])
        for gap in (0.35, -0.35, 1.5)
        for lid, side in zip(lids(outwards), (1, -1), strict=True)
    ]
    rows += [np.column_stack([x, lips(x)[1] + gap]) for gap in (LIP_GAP, -LIP_GAP, 1.2, -1.2)]
    points = rows[0]
    for row in rows[1:]:
        points = _joined(points, row, 0.45)
    regions = [
        (1.3, (EYE_X, 0.5), (9, 6)),
        (1.5, (0, -41), (22, 9)),
        (1.9, (EYE_X, 2), (19, 12)),
        (2.0, (0, -22), (21, 30)),
        (1.9, (0, MOUTH_Y), (30, 14)),
        (2.4, (33, 19), (29, 10)),
        (3.6, (0, -22), (150, 150)),
    ]
    for gap, centre, radii in regions:
        row, column = np.mgrid[-110 // gap : 90 // gap, : 70 // gap].reshape(2, -1)
        lattice = gap * np.column_stack([column + row % 2 / 2, row])
        inside = (np.linalg.norm((lattice - centre) / radii, axis=1) < 1) & (
            _face_oval(lattice) < 1
        )
        points = _joined(points, lattice[inside], 0.62 * gap)
    points = np.vstack([points, points[points[:, 0] > 0] * MIRROR[:2]])
    return points[np.lexsort(points.round(6).T)]


def _joined(points: Floats, more: Floats, least_gap: float) -> Floats:
    return np.vstack([points, more[KDTree(points).query(more)[0] > least_gap]])


def _relief(face: Floats) -> Floats:
    """The depth of each face point, with the features on it."""
    z = face[:, 2].copy()
    for centre, radii, height in [
        ((24, 19), (24, 8), 2.5),  # brow ridge
        ((28, 1), (19, 13), -6.5),  # eye socket
        ((0, 5), (12, 9), -2.5),  # root of the nose
        ((41, -28), (19, 16), 2.5),  # cheek
        ((0, -63), (24, 16), 3.0),  # the teeth's arch
        ((27, MOUTH_Y), (5, 5), -1.5),  # corner of the mouth
        ((0, -55), (3, 6), -1.0),  # philtrum
        ((0, -84), (18, 5), -1.5),  # hollow under the lip
        ((0, -98), (20, 11), 1.0),  # chin
    ]:
        z += height * bump(face, centre, radii) * smoothstep(_face_oval(face), 1, 0.8)
    x, y = abs(face[:, 0]), face[:, 1]
    lid = 1.7 * smoothstep(_outside_eye(face), -0.3, 1.0)
    globe = 5.5 - (x - 28.5) ** 2 / 30 - y**2 / 34 + lid
    z += (globe - z) * smoothstep(np.hypot((x - EYE_X) / 21, (y - 0.5) / 14), 1, 0.6)
    return z + _nose(x, y) + _lip_relief(x, y)


def _nose(x: Floats, y: Floats) -> Floats:
    levels = [-49, -46.5, -44, -40, -34, -27, -15, -2, 8, 18]
    height, width = (
        PchipInterpolator(levels, values)(y.clip(levels[0], levels[-1]))
        for values in (
            [0, 3, 10, 17.5, 21.5, 19.5, 13, 6, 2, 0],
            [5, 6, 8, 10.5, 11.5, 11, 10.5, 9, 9, 12],
        )
    )
    ridge = height * np.exp(-((x / width) ** 2.3))
    wing = 11 * np.maximum(1 - ((x - 9) / 9.5) ** 2 - ((y + 38) / 8) ** 2, 0) ** 0.75
    return np.linalg.norm([ridge, wing], 4, axis=0)


def _lip_relief(x: Floats, y: Floats) -> Floats:
    top, line, bottom = lips(x)
    up, down = (y - line) / (top - line + 0.5), (line - y) / (line - bottom + 0.5)
    upper = np.sqrt(smoothstep(up, 0, 0.7)) * np.exp(-((np.maximum(up - 0.7, 0) / 0.9) ** 2))
    lower = np.sqrt(smoothstep(down, 0, 0.5)) * np.exp(-((np.maximum(down - 0.45, 0) / 0.6) ** 2))
    return (3.6 * upper + 4.2 * lower) * smoothstep(x, MOUTH_REACH + 2, 3)


def _ear() -> Floats:
    """The right ear: rings from the bowl, over the inner ridge and the rim, back into the head."""
    reach = np.array([0.01, 0.2, 0.36, 0.5, 0.62, 0.74, 0.84, 0.94, 1, 0.96, 0.75, 0.5])[:, None]
    lift = np.array([-2, -2, 0, 3.5, 3, 1.2, 4.2, 5, 2.5, 0, -3, -16])[:, None]
    turns = np.linspace(0, 2 * np.pi, 25)
    # The bowl is low and forward, the lobe is narrow, and the front edge sinks into the cheek.
    up = 29 * reach * np.sin(turns) - 4 * (1 - reach)
    back = reach * np.cos(turns) * (14.5 + 5 * np.sin(turns)) - 5 * (1 - reach)
    lift = np.where(lift > 0, lift * smoothstep(np.cos(turns), -1.2, -0.1), lift)
    x = 72.5 + lift + 0.3 * back + 0.17 * up
    return np.stack([x, up - 13, -82 - back - 0.25 * up], axis=-1)


def _inside_of_mouth(face: Floats) -> tuple[Floats, Bools]:
    """Rows down the gum, teeth, throat, teeth and gum, and which of their points are teeth."""
    levels = BITE_Y + np.array([20, 10.6, 10, 0.4, 0.1, -0.1, -0.4, -8, -8.6, -18])
    recesses = np.array([3, 0.5, 0, 0, 14, 14, 3, 3.5, 4, 8])
    # Beyond the teeth, each row lines the cheek as far as the lips' corner, so that no gap shows.
    lining = np.array([28, 37, 32, MOUTH_REACH + 0.5])
    x, y = np.meshgrid(np.r_[-lining[::-1], np.linspace(-25, 25, 11), lining], levels)
    skin = face[KDTree(face[:, :2]).query(np.stack([x, y], axis=-1))[1], 2]
    z = np.minimum(skin[3, 9] - 7.5 - x**2 / 36 - recesses[:, None], skin - 6)
    z[:, [0, 1, -2, -1]] = skin[:, [0, 1, -2, -1]] - np.array([1.5, 4, 4, 1.5])
    z[:, [2, 3, -4, -3]] = z.min() - np.array([0, 4, 4, 0])
    teeth = np.isin(np.arange(len(levels)), (2, 3, 6, 7))[:, None] & (abs(x) < MOUTH_REACH)
    return np.stack([x, y, z], axis=-1), teeth


def _grid_triangles(rows: int, columns: int) -> Ints:
    here = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].ravel()
    quads = np.column_stack([here, here + columns, here + columns + 1, here + 1])
    return np.vstack([quads[:, :3], quads[:, [0, 2, 3]]])


def _inner_landmarks() -> Floats:
    """Landmarks 17 to 67, seen from the front."""
    flip, brow, nose = MIRROR[:2], np.array(_BROW), np.array(_NOSE, float)
    outwards = np.array([-1, -0.35, 0.35, 1, 0.35, -0.35])
    upper, lower = lids(outwards)
    eye = np.column_stack([EYE_X + EYE_REACH * outwards, np.r_[upper[:4], lower[4:]]])
    rim = MOUTH_REACH * np.array([-1, -0.62, -0.25, 0, 0.25, 0.62, 1, 0.65, 0.3, 0, -0.3, -0.65])
    gap = MOUTH_REACH * np.array([-0.85, -0.3, 0, 0.3, 0.85, 0.3, 0, -0.3])
    return np.vstack(
        [
            *(brow[::-1] * flip, brow, nose, nose[[5, 4]] * flip),
            *(eye[[3, 2, 1, 0, 5, 4]] * flip, eye),
            np.column_stack([rim, np.r_[lips(rim)[0][:7], lips(rim)[2][7:]]]),
            np.column_stack([gap, lips(gap)[1] + np.repeat([LIP_GAP, -LIP_GAP], [5, 3])]),
        ]
    )
