"""The square crop that face networks take, as ArcFace (Deng et al., 2019) laid it out."""

import numpy as np

from fusiform.arrays import Bytes, Points
from fusiform.geometry.crops import crop

SIDE = 112
ALIGNMENT = np.array([56.5 + 65.5j, 84])
"""Where the face lies in the crop."""
_IN_CROP = np.array([38.8 + 52.2j, 74 + 52j, 56.5 + 72.2j, 42 + 92.9j, 71.2 + 92.7j])
TEMPLATE = (_IN_CROP - ALIGNMENT[0]) / ALIGNMENT[1]
"""The eyes, nose tip and mouth corners, left to right, in face widths from the face's centre."""
_MIDDLE = TEMPLATE.mean()


def crops(pixels: Bytes, alignments: Points) -> Bytes:
    """Return the faces at `alignments` in RGB `pixels`, with shape (n, 112, 112, 3)."""
    faces = [crop(pixels, alignment, SIDE, ALIGNMENT) for alignment in alignments]
    return np.array(faces, np.uint8).reshape(-1, SIDE, SIDE, 3)


def align(landmarks: Points) -> Points:
    """Return the alignments whose crops have these `landmarks` (..., 5) closest to the template.

    The error is measured in the crop, as it was when the networks were trained. Measured in the
    photo, it would enlarge a profile, whose landmarks fit badly.
    """
    middle = landmarks.mean(axis=-1)
    centred = landmarks - middle[..., None]
    axis = np.vecdot(centred, centred) / np.vecdot(centred, TEMPLATE - _MIDDLE)
    return np.stack([middle - axis * _MIDDLE, axis], axis=-1)


def placed(points: Points, alignments: Points) -> Points:
    """Return where canonical `points` (k,) or (n, k) lie in the photo, for n `alignments`."""
    return alignments[:, :1] + alignments[:, 1:] * points
