"""Painting heads out of a photo. A blur or a mosaic could be partly undone."""

import numpy as np

from fusiform.arrays import Bytes, Floats, Points

HEAD_CENTRE, HEAD = -0.1j, (0.9, 1.15)
"""Its middle, half width and half height, in face widths. It takes in the hair, ears and chin."""
FACE = (0.5, 0.7)
FEATHER = 0.15
"""The paint fades out over this share of the head's size, beyond the head."""
TONES = 16
"""The paint is the head's mean colour, rounded to so many levels."""


def hidden(pixels: Bytes, faces: Points, spared: Points) -> Bytes:
    """Return RGB `pixels` with the heads at the alignments `faces` painted over.

    A `spared` face stays whole, except where it overlaps the face proper of a hidden head.
    """
    painted = pixels.copy()
    for face in faces:
        reach = 1.6 * abs(face[1])
        rows, columns = (
            slice(max(int(middle - reach), 0), min(max(int(middle + reach) + 1, 0), side))
            for middle, side in zip((face[0].imag, face[0].real), pixels.shape, strict=False)
        )
        y, x = np.ogrid[rows, columns]
        points = (x + 0.5 + 1j * (y + 0.5)).astype(np.complex64)
        cover = _inside(points, face, HEAD, HEAD_CENTRE)
        for other in spared:
            cover *= np.maximum(1 - _inside(points, other, FACE), _inside(points, face, FACE))
        if (cover == 1).any():
            part = painted[rows, columns]
            paint = (part[cover == 1].mean(axis=0) // TONES + 0.5) * TONES
            part[:] = np.rint(part + cover[..., None] * (paint.astype(np.float32) - part))
    return painted


def _inside(
    points: Points, face: Points, radii: tuple[float, float], centre: complex = 0
) -> Floats:
    """One within a rounded box of these `radii` round the `face`, fading to zero outside it."""
    own = (points - complex(face[0])) / complex(face[1]) - centre
    radius = np.cbrt(abs(own.real / radii[0]) ** 3 + abs(own.imag / radii[1]) ** 3)
    return (1 + (1 - radius) / FEATHER).clip(0, 1)
