"""Layer 1: uniform local binary patterns, in 58 bins a cell."""

import numpy as np

from fusiform.arrays import Bytes, Floats
from fusiform.jit import kernel

CHANNELS = 58


def _bins_of_patterns() -> Bytes:
    """57 bins for the patterns with at most two transitions round the ring, one for the rest.

    The two patterns without any transition, a spot and a pit, share a bin.
    """
    transitions = np.array(
        [(code ^ (code >> 1 | code << 7 & 255)).bit_count() for code in range(256)]
    )
    bins = np.where(transitions == 0, CHANNELS - 2, CHANNELS - 1).astype(np.uint8)
    bins[transitions == 2] = np.arange(CHANNELS - 2)
    return bins


_BINS = _bins_of_patterns()


@kernel
def _row_patterns(above: Floats, row: Floats, below: Floats, codes: Bytes) -> None:
    """Compare each pixel with the square ring round it, clockwise from the right."""
    up, middle, down = above[1:], row[1:], below[1:]
    up_right, right, down_right = above[2:], row[2:], below[2:]
    for x in range(len(codes)):
        centre = middle[x]
        codes[x] = (
            (right[x] > centre)
            | (down_right[x] > centre) << 1
            | (down[x] > centre) << 2
            | (below[x] > centre) << 3
            | (row[x] > centre) << 4
            | (above[x] > centre) << 5
            | (up[x] > centre) << 6
            | (up_right[x] > centre) << 7
        )


@kernel
def lbp(image: Floats, pixels_per_cell: int) -> Floats:
    """The square root of each cell's L1-normalised pattern histogram, shape (rows, columns, 58).

    Negative pixels mean "outside the photo" and are not counted.
    """
    height, width = image.shape
    rows, columns = height // pixels_per_cell, width // pixels_per_cell
    cells = np.zeros((rows, columns, CHANNELS), np.float32)
    inner = max(min(width - 1, columns * pixels_per_cell) - 1, 0)
    codes = np.empty(inner, np.uint8)
    column_of = ((np.arange(inner) + 1) // pixels_per_cell).astype(np.uint32)
    for y in range(1, min(height - 1, rows * pixels_per_cell)):
        _row_patterns(image[y - 1], image[y], image[y + 1], codes)
        centres, histograms = image[y, 1:], cells[y // pixels_per_cell]
        for x in range(inner):
            histograms[column_of[x], _BINS[codes[x]]] += np.float32(centres[x] >= 0)
    for cell in cells.reshape(-1, CHANNELS):
        total = np.float32(1e-9)
        for index in range(CHANNELS):
            total += cell[index]
        for index in range(CHANNELS):
            cell[index] = np.sqrt(cell[index] / total)
    return cells
