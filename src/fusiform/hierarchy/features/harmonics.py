"""Layer 1 for the search: five numbers a cell, at an eighth of the cost of HOG.

They are the first Fourier terms of the cell's orientation histogram: how much gradient there is,
which way it points, and which way its edges lie. Each is a plain function of a pixel's gradient,
so nothing is binned and every loop vectorises.
"""

import numpy as np

from fusiform.arrays import Bytes, Floats
from fusiform.jit import kernel

CHANNELS = 5
CELL = 4
CONTRAST_FLOOR = 2.0
"""In grey levels. Keeps the noise of flat regions from being normalised up to full contrast."""


def harmonics(image: Floats | Bytes, pixels_per_cell: int = CELL) -> Floats:
    """Return the cells of a grey `image`, shape (rows, columns, 5).

    Negative pixels are outside the photo, and count for nothing. Raises ValueError unless
    `pixels_per_cell` is `CELL`.
    """
    if pixels_per_cell != CELL:
        raise ValueError(f"harmonics come in cells of {CELL} pixels, not {pixels_per_cell}")
    return _planes(image).transpose(1, 2, 0)


@kernel
def _planes(image: Floats | Bytes) -> Floats:
    """Each pixel is shared bilinearly between its four nearest cells."""
    height, width = image.shape
    rows, columns, half = height // CELL, width // CELL, CELL // 2
    planes = np.empty((CHANNELS, rows, columns), np.float32)
    ending = np.zeros((CHANNELS, width + CELL), np.float32)
    starting = np.zeros_like(ending)
    for row in range(-1, rows):
        top = row * CELL + half
        for y in range(max(top, 1), min(top + CELL, height - 1)):
            share = np.float32((y - top + 0.5) / CELL)
            _add_pixels(image[y - 1], image[y], image[y + 1], share, ending, starting)
        if row >= 0:
            for channel in range(CHANNELS):
                _pool_across(ending[channel], planes[channel, row])
            _normalise(planes, row)
        ending, starting = starting, ending
        starting[:] = 0
    return planes


@kernel
def _add_pixels(
    above: Floats | Bytes,
    row: Floats | Bytes,
    below: Floats | Bytes,
    share: np.float32,
    ending: Floats,
    starting: Floats,
) -> None:
    """Split a row between two rows of cells. Both are stored half a cell to the right."""
    zero, shift = np.float32(0), 1 + CELL // 2
    for x in range(len(row) - 2):
        left, right = np.float32(row[x]), np.float32(row[x + 2])
        up, down = np.float32(above[x + 1]), np.float32(below[x + 1])
        inside = min(min(left, right), min(up, down)) >= 0
        dx, dy = right - left if inside else zero, down - up if inside else zero
        length = np.sqrt(dx * dx + dy * dy + np.float32(1e-12))
        across = np.float32(1) / length
        terms = length, dx, dy, (dx * dx - dy * dy) * across, (dx + dx) * dy * across
        for channel, term in enumerate(terms):
            ending[channel, x + shift] += term - term * share
            starting[channel, x + shift] += term * share


@kernel
def _pool_across(pixels: Floats, cells: Floats) -> None:
    for column in range(len(cells)):
        at = CELL * column
        cells[column] = (
            (pixels[at] + pixels[at + 7]) * np.float32(1 / 128)
            + (pixels[at + 1] + pixels[at + 6]) * np.float32(3 / 128)
            + (pixels[at + 2] + pixels[at + 5]) * np.float32(5 / 128)
            + (pixels[at + 3] + pixels[at + 4]) * np.float32(7 / 128)
        )


@kernel
def _normalise(planes: Floats, row: int) -> None:
    for column in range(planes.shape[2]):
        length = planes[0, row, column]
        gain = np.float32(1) / np.sqrt(length * length + np.float32(CONTRAST_FLOOR**2))
        for channel in range(CHANNELS):
            planes[channel, row, column] *= gain
