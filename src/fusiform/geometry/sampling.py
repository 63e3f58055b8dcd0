"""The kernel that cuts many crops from a pyramid at once."""

import numpy as np

from fusiform.arrays import Bytes, Floats, Ints, Points
from fusiform.jit import kernel


@kernel
def sample(
    pixels: Bytes,
    layout: Ints,
    alignments: Points,
    grid: Points,
    pixels_per_face: float,
    outside: float,
) -> Floats:
    """`Pyramid.crops`, given its `pixels` and each octave's start, height and width in them."""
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
                crop[at] = outside
                continue
            corner = np.uint32(corners[at])
            a, b = np.float32(image[corner]), np.float32(image[corner + one])
            c, d = np.float32(image[corner + below]), np.float32(image[corner + below + one])
            upper, lower = a + (b - a) * rights[at], c + (d - c) * rights[at]
            crop[at] = upper + (lower - upper) * downs[at]
    return crops
