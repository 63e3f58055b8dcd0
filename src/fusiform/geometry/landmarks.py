"""The five landmarks of the canonical face, and the alignment that five found ones imply."""

import numpy as np

from fusiform.arrays import Points

EYE = 0.225 - 0.15j
NOSE = 0.1j
MOUTH = 0.32j
_MOUTH_CORNER = 0.19 + MOUTH - 0.015j
LANDMARKS = np.array([-EYE.conjugate(), EYE, NOSE, -_MOUTH_CORNER.conjugate(), _MOUTH_CORNER])
"""Eyes, nose tip and mouth corners of the canonical face, left to right."""


def alignment_of(landmarks: Points) -> Points:
    """Return the least-squares alignment for each row of five `landmarks`, shape (..., 2)."""
    centred = LANDMARKS - LANDMARKS.mean()
    axis = landmarks @ centred.conj() / (centred @ centred.conj())
    return np.stack([landmarks.mean(axis=-1) - axis * LANDMARKS.mean(), axis], axis=-1)
