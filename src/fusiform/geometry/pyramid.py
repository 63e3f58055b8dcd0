"""A grey photo at every scale, and crops from it at any position, size and tilt."""

from collections.abc import Sequence
from typing import Self

import cv2
import numpy as np

from fusiform.arrays import Bytes, Floats, Ints, Points, kernel
from fusiform.io.photos import grey_of

OUTSIDE = -1.0
"""The value of a crop's pixels beyond the photo's edge, which every layer treats as missing."""


class Pyramid:
    """A photo and its halvings, packed in one buffer so that a kernel can choose among them.

    Coordinates are continuous: the first pixel covers 0 to 1.
    """

    def __init__(self, grey: Bytes) -> None:
        self.height, self.width = grey.shape
        # Interpolation needs two pixels each way.
        self.octaves = [grey if min(grey.shape) > 1 else np.pad(grey, (0, 1), "edge")]
        while min(self.octaves[-1].shape) >= 16:
            height, width = (side // 2 for side in self.octaves[-1].shape)
            even = self.octaves[-1][: 2 * height, : 2 * width]
            halved = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
            self.octaves.append(np.asarray(halved, np.uint8))
        self._pixels = np.concatenate([octave.ravel() for octave in self.octaves])
        self._layout = np.empty((len(self.octaves), 3), np.int64)
        start = 0
        for level, octave in enumerate(self.octaves):
            self._layout[level] = start, *octave.shape
            self.octaves[level] = self._pixels[start : start + octave.size].reshape(octave.shape)
            start += octave.size

    @classmethod
    def of_rgb(cls, pixels: Bytes) -> Self:
        return cls(grey_of(pixels))

    def scaled(self, scale: float) -> Bytes:
        """The whole photo, `scale` times its size."""
        level = min(max(int(0.5 - np.log2(scale)), 0), len(self.octaves) - 1)
        factor = scale * 2**level
        if min(self.octaves[level].shape) * factor < 1:
            return np.zeros((1, 1), np.uint8)
        return np.asarray(cv2.resize(self.octaves[level], None, fx=factor, fy=factor), np.uint8)

    def crops(
        self, alignments: Points | Sequence[Points], grid: Points, pixels_per_face: float
    ) -> Floats:
        """Sample the canonical points `grid` in each alignment, shape (alignments, *grid.shape)."""
        alignments = np.asarray(alignments, np.complex128).reshape(-1, 2)
        return _sample(self._pixels, self._layout, alignments, grid, float(pixels_per_face))


def around(grey: Bytes, alignment: Points, near: complex, far: complex) -> tuple[Bytes, Points]:
    """The part of a photo between two corners, given in face widths from the face's centre."""
    first, last = (alignment[0] + abs(alignment[1]) * corner for corner in (near, far))
    height, width = grey.shape[:2]
    left, top = int(np.clip(first.real, 0, width - 2)), int(np.clip(first.imag, 0, height - 2))
    part = grey[top : max(int(last.imag), top + 2), left : max(int(last.real), left + 2)]
    return part, alignment - [complex(left, top), 0]


@kernel
def _sample(
    pixels: Bytes, layout: Ints, alignments: Points, grid: Points, pixels_per_face: float
) -> Floats:
    rows, columns = grid.shape
    crops = np.empty((len(alignments), rows, columns), np.float32)
    points, zero, half = grid.ravel(), np.float32(0), np.float32(0.5)
    corners = np.empty(len(points), np.int32)
    rights, downs = np.empty(len(points), np.float32), np.empty(len(points), np.float32)
    for index in range(len(alignments)):
        # The octave nearest the crop's own resolution aliases and blurs least.
        level = int(np.log2(abs(alignments[index, 1]) / pixels_per_face) + 0.5)
        level = min(max(level, 0), len(layout) - 1)
        start, height, width = layout[level]
        centre = np.complex64(alignments[index, 0] / 2**level)
        axis = np.complex64(alignments[index, 1] / 2**level)
        last_x, last_y = np.float32(width - 1.01), np.float32(height - 1.01)
        for at in range(len(points)):
            point = centre + axis * points[at]
            x = min(max(point.real - half, zero), last_x)
            y = min(max(point.imag - half, zero), last_y)
            inside = max(abs(point.real - half - x), abs(point.imag - half - y)) <= np.float32(0.52)
            left, top = np.floor(x), np.floor(y)
            corners[at] = np.int32(top) * np.int32(width) + np.int32(left) if inside else -1
            rights[at], downs[at] = x - left, y - top
        crop, image = crops[index].ravel(), pixels[start:]
        one, below = np.uint32(1), np.uint32(width)
        for at in range(len(points)):
            if corners[at] < 0:
                crop[at] = OUTSIDE
                continue
            corner = np.uint32(corners[at])
            a, b = np.float32(image[corner]), np.float32(image[corner + one])
            c, d = np.float32(image[corner + below]), np.float32(image[corner + below + one])
            upper, lower = a + (b - a) * rights[at], c + (d - c) * rights[at]
            crop[at] = upper + (lower - upper) * downs[at]
    return crops
