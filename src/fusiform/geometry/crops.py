"""Upright colour crops of faces."""

from collections.abc import Sequence

import cv2
import numpy as np

from fusiform.arrays import Bytes, Points


def crop(pixels: Bytes, alignment: Points, side: int, target: Points) -> Bytes:
    """Cut a face out, upright and at a given size.

    Parameters
    ----------
    pixels
        The photo, grey or in colour.
    alignment
        Where the face is in the photo.
    side
        The width and height of the crop, in pixels.
    target
        Where the face is to be in the crop.

    Returns
    -------
    ndarray
        The crop, which is black beyond the photo.
    """
    shrink = int(abs(alignment[1] / target[1]) + 0.5)
    if shrink > 1:
        # Warping alone would skip pixels, and alias.
        reach = (1 + 1j) * side / abs(target[1])
        pixels, alignment = around(pixels, alignment, -reach, reach)
        small = cv2.resize(pixels, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
        pixels, alignment = np.asarray(small, np.uint8), alignment / shrink
    return warped([pixels], alignment[None], side, target)[0]


def warped(pictures: Sequence[Bytes], alignments: Points, side: int, target: Points) -> Bytes:
    """Return a `crop` from each of `pictures`, which are near the crop's own resolution already."""
    turns = target[1] / alignments[:, 1]
    # OpenCV counts from the first pixel's centre, and alignments from its corner.
    shifts = target[0] - turns * alignments[:, 0] + (turns - 1) * (0.5 + 0.5j)
    rows = [[turns.real, -turns.imag, shifts.real], [turns.imag, turns.real, shifts.imag]]
    crops = np.empty((len(pictures), side, side, *pictures[0].shape[2:]), np.uint8)
    for picture, warp, own in zip(pictures, np.array(rows).transpose(2, 0, 1), crops, strict=True):
        cv2.warpAffine(picture, warp, (side, side), own)
    return crops


def around(pixels: Bytes, alignment: Points, near: complex, far: complex) -> tuple[Bytes, Points]:
    """Take the surroundings of a face, without resampling.

    Parameters
    ----------
    pixels, alignment
        The photo, and the face in it.
    near, far
        The top left and bottom right corners, in face widths from the face's centre.

    Returns
    -------
    part, alignment
        A view of the photo, and where the face is in that.
    """
    first, last = (alignment[0] + abs(alignment[1]) * corner for corner in (near, far))
    height, width = pixels.shape[:2]
    left, top = int(np.clip(first.real, 0, width - 2)), int(np.clip(first.imag, 0, height - 2))
    part = pixels[top : max(int(last.imag), top + 2), left : max(int(last.real), left + 2)]
    return part, alignment - [complex(left, top), 0]
