"""Where a face is: its centre, width and tilt, as one similarity transform.

An alignment is two complex numbers, `(centre, axis)`. The point `p` of the canonical face, measured
in face widths from the bridge of the nose, lies at `centre + axis * p` in the photo. So `abs(axis)`
is the face's width and its angle is the tilt. Arrays of alignments have shape (n, 2).
"""

from functools import cache

import numpy as np

from fusiform.arrays import Floats, Points

BOX_ASPECT = 1.3
"""Height over width of a face's box, which runs from the hairline to the chin."""
MOST_SIZE_RATIO = 2.2
"""Two boxes whose widths differ by more than this show two faces."""

Box = tuple[float, float, float, float]
"""x, y, width, height."""


@cache
def grid(rows: int, columns: int, pixels_per_face: float, centre: complex = 0j) -> Points:
    """Return the canonical position of each pixel of a crop, shape (`rows`, `columns`).

    A face is `pixels_per_face` wide in it, and its middle is at the canonical point `centre`.
    """
    y, x = np.ogrid[:rows, :columns]
    pixels = x - (columns - 1) / 2 + 1j * (y - (rows - 1) / 2)
    return (centre + pixels / pixels_per_face).astype(np.complex64)


def mirrored(points: Points) -> Points:
    """Return canonical `points` reflected in the face's midline."""
    return -points.conj()


def moved(alignments: Points, moves: Floats) -> Points:
    """Return `alignments` after `moves` of (right, down, log growth, turn), in face coordinates."""
    steps = np.array(moves, np.float64, order="C").view(np.complex128)
    steps[..., 1] = np.expm1(steps[..., 1])
    return alignments + alignments[..., 1:] * steps


def moves_between(starts: Points, ends: Points) -> Floats:
    """Return the moves that take `starts` to `ends`: the inverse of `moved`."""
    shift = (ends[..., 0] - starts[..., 0]) / starts[..., 1]
    spin = np.log(ends[..., 1] / starts[..., 1])
    return np.stack([shift.real, shift.imag, spin.real, spin.imag], axis=-1)


def to_boxes(alignments: Points) -> Floats:
    """Return an upright (x, y, width, height) for each of the `alignments`."""
    widths = abs(alignments[..., 1])
    lies_sideways = abs(alignments[..., 1].imag) > abs(alignments[..., 1].real)
    sizes = widths * np.where(lies_sideways, BOX_ASPECT + 1j, 1 + 1j * BOX_ASPECT)
    corners = alignments[..., 0] - sizes / 2
    return np.stack([corners.real, corners.imag, sizes.real, sizes.imag], axis=-1)


def checked_box(box: Box, width: float, height: float) -> Box:
    """Return `box`, or raise ValueError if it is tiny or misses a photo of this size."""
    if np.shape(box) == (4,) and np.isfinite(box).all():
        x, y, across, down = box
        if min(across, down) >= 4 and -across < x < width and -down < y < height:
            return box
    raise ValueError(
        f"the box {np.ravel(box).tolist()} must be (x, y, width, height), 4 pixels or more each "
        f"way, and overlap the {width} x {height} photo"
    )


def from_box(box: Box) -> Points:
    """Return the upright alignment with the centre and area of `box`."""
    x, y, width, height = box
    return np.array([complex(x + width / 2, y + height / 2), np.sqrt(width * height / BOX_ASPECT)])


def overlaps(alignments: Points, others: Points) -> Floats:
    """The share of the smaller box that `alignments` have in common with `others`, or with one."""
    offsets = alignments[..., 0] - others[..., 0]
    widths, other_widths = abs(alignments[..., 1]), abs(others[..., 1])
    reach, smaller = (widths + other_widths) / 2, np.minimum(widths, other_widths)
    across = (reach - abs(offsets.real)).clip(0, smaller)
    down = (reach - abs(offsets.imag) / BOX_ASPECT).clip(0, smaller)
    return across * down / smaller**2


def coincidences(alignments: Points, others: Points) -> Floats:
    """As `overlaps`, but zero for a much smaller or larger face: a child may be held in front."""
    ratios = abs(np.log(abs(alignments[..., 1] / others[..., 1])))
    return overlaps(alignments, others) * (ratios < np.log(MOST_SIZE_RATIO))
