"""The rules by which every finder lists faces: which count, and in what order."""

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.geometry.alignments import coincidences, separate
from fusiform.geometry.detections import Detections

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


def listed(candidates: Detections, width: float, height: float, min_face: float) -> Detections:
    """Drop the narrow candidates, suppress the non-maxima, and sort the rest.

    Parameters
    ----------
    candidates
        In any order, and any number to a face.
    width, height, min_face
        The photo's size and the narrowest face wanted, in the candidates' pixels.

    Returns
    -------
    Detections
        One for each face, the most prominent first.
    """
    wide = candidates[candidates.widths >= SIZE_TOLERANCE * min_face]
    faces = wide[separate(wide.alignments, wide.scores, MOST_OVERLAP, coincidences)]
    ranks = prominence(faces.alignments, faces.scores, width, height)
    return faces[np.argsort(-ranks, kind="stable")]
