"""The rules by which every finder lists faces: which count, and in what order."""

import numpy as np

from fusiform.arrays import Floats, Ints, Points
from fusiform.geometry.alignments import coincidences
from fusiform.geometry.detections import Detections
from fusiform.geometry.suppression import separate

MOST_OVERLAP = 0.5
"""Two boxes that share more than this of the smaller one show the same face."""
SIZE_TOLERANCE = 0.85
"""A width is an estimate, so faces measured at this share of the minimum still count."""


def prominence(
    alignments: Points, scores: Floats, width: float | Floats, height: float | Floats
) -> Floats:
    """Score x width x a bell curve round the photo's centre. The main face has the most.

    Parameters
    ----------
    alignments, scores
        As in `Detections`.
    width, height
        The size of the photo, or of each face's photo, in the alignments' pixels.

    Returns
    -------
    ndarray
        One value per face.
    """
    centres = alignments[:, 0]
    off_centre = (centres.real / width - 0.5) ** 2 + (centres.imag / height - 0.5) ** 2
    return scores * abs(alignments[:, 1]) * np.exp(-8 * off_centre)


def listed(
    candidates: Detections,
    width: float | Floats,
    height: float | Floats,
    min_face: float | Floats,
    photos: Ints | None = None,
) -> Ints:
    """Drop the narrow candidates, suppress the non-maxima, and sort the rest.

    Parameters
    ----------
    candidates
        In any order, and any number to a face.
    width, height, min_face
        The size of the photo, or of each one's photo, and the narrowest face wanted there.
    photos
        Which photo each is in, if there are several.

    Returns
    -------
    ndarray
        The index of one candidate for each face: by photo, and then the most prominent first.
    """
    alignments, scores = candidates.alignments, candidates.scores
    photos = np.zeros(len(candidates), np.intp) if photos is None else photos
    wide = np.flatnonzero(candidates.widths >= SIZE_TOLERANCE * min_face)
    rows = wide[separate(alignments[wide], scores[wide], MOST_OVERLAP, coincidences, photos[wide])]
    return rows[np.lexsort((-prominence(alignments, scores, width, height)[rows], photos[rows]))]
