"""A grey photo at every scale, and crops from it at any position, size and tilt."""

from collections.abc import Sequence
from typing import Self

import cv2
import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.geometry.octaves import nearest_octave, octaves
from fusiform.io.photos import grey_of

OUTSIDE = -1.0
"""The value of a crop's pixels beyond the photo's edge, which every layer treats as missing."""


class Pyramid:
    """A `grey` photo and its halvings, in one buffer so that a kernel can choose among them.

    Coordinates are continuous: the first pixel covers 0 to 1.
    """

    def __init__(self, grey: Bytes) -> None:
        self.height, self.width = grey.shape
        # Interpolation needs two pixels each way.
        self.octaves = octaves(grey if min(grey.shape) > 1 else np.pad(grey, (0, 1), "edge"), 8)
        self._pixels = np.concatenate([octave.ravel() for octave in self.octaves])
        self._layout = np.empty((len(self.octaves), 3), np.int64)
        start = 0
        for level, octave in enumerate(self.octaves):
            self._layout[level] = start, *octave.shape
            self.octaves[level] = self._pixels[start : start + octave.size].reshape(octave.shape)
            start += octave.size

    @classmethod
    def of_rgb(cls, pixels: Bytes) -> Self:
        """Return the pyramid of RGB `pixels`, turned grey."""
        return cls(grey_of(pixels))

    def scaled(self, scale: float) -> Bytes:
        """The whole photo, `scale` times its size."""
        level = nearest_octave(1 / scale, len(self.octaves))
        factor = scale * 2**level
        if min(self.octaves[level].shape) * factor < 1:
            return np.zeros((1, 1), np.uint8)
        return np.asarray(cv2.resize(self.octaves[level], None, fx=factor, fy=factor), np.uint8)

    def crops(
        self, alignments: Points | Sequence[Points], grid: Points, pixels_per_face: float
    ) -> Floats:
        """Sample many crops bilinearly, each from the octave nearest its own resolution.

        Parameters
        ----------
        alignments
            Where the crops are, shape (n, 2).
        grid
            The canonical position of each of a crop's pixels, shape (rows, columns).
        pixels_per_face
            The grid's resolution.

        Returns
        -------
        ndarray
            Float32, shape (n, rows, columns): 0 to 255, or `OUTSIDE`.
        """
        # Imported here, so that only those who need many crops wait for Numba.
        from fusiform.geometry.sampling import sample

        alignments = np.asarray(alignments, np.complex128).reshape(-1, 2)
        return sample(self._pixels, self._layout, alignments, grid, float(pixels_per_face), OUTSIDE)

    def crop(self, alignment: Points, grid: Points, pixels_per_face: float) -> Floats:
        """Return what `crops` gives for one `alignment`, without waiting for Numba to load."""
        level = nearest_octave(abs(alignment[1]) / pixels_per_face, len(self.octaves))
        octave = self.octaves[level].astype(np.float32)
        # OpenCV counts from the first pixel's centre.
        points = ((alignment[0] + alignment[1] * grid) / 2**level - (0.5 + 0.5j)).astype(
            np.complex64
        )
        x, y = points.real.copy(), points.imag.copy()
        values = cv2.remap(octave, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        height, width = octave.shape
        inside = (np.minimum(x, y) >= -0.52) & (x <= width - 0.49) & (y <= height - 0.49)
        return np.where(inside, values, np.float32(OUTSIDE))
