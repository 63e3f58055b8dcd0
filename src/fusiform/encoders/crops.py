"""Upright colour crops of faces, and the frames that five landmarks imply."""

import cv2
import numpy as np

from fusiform.arrays import Bytes, Points
from fusiform.hierarchy import sketch
from fusiform.hierarchy.pyramid import around

_MOUTH_CORNER = 0.19 + sketch.MOUTH - 0.015j
LANDMARKS = np.array(
    [-sketch.EYE.conjugate(), sketch.EYE, sketch.NOSE, -_MOUTH_CORNER.conjugate(), _MOUTH_CORNER]
)
"""Eyes, nose tip and mouth corners of the canonical face, left to right."""


def frame_of(landmarks: Points) -> Points:
    """The frame that lays the canonical landmarks closest to these."""
    centred = LANDMARKS - LANDMARKS.mean()
    axis = landmarks @ centred.conj() / (centred @ centred.conj())
    return np.stack([landmarks.mean(axis=-1) - axis * LANDMARKS.mean(), axis], axis=-1)


def crop(pixels: Bytes, frame: Points, side: int, target: Points) -> Bytes:
    """A square picture in which the face at `frame` lies at `target`. Black beyond the photo."""
    shrink = int(abs(frame[1] / target[1]) + 0.5)
    if shrink > 1:
        # Warping alone would skip pixels, and alias.
        reach = (1 + 1j) * side / abs(target[1])
        pixels, frame = around(pixels, frame, -reach, reach)
        small = cv2.resize(pixels, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
        pixels, frame = np.asarray(small, np.uint8), frame / shrink
    turn = target[1] / frame[1]
    # OpenCV counts from the first pixel's centre, and frames from its corner.
    shift = target[0] - turn * frame[0] + (turn - 1) * (0.5 + 0.5j)
    warp = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    return np.asarray(cv2.warpAffine(pixels, warp, (side, side)), np.uint8)
