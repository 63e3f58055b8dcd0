"""The first stage: one convolutional pass over every scale of a photo."""

from collections.abc import Callable

import cv2
import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.geometry.octaves import octaves

CELL = 8
"""The network answers once for each square of this many pixels."""
TYPICAL_WIDTH = 17.0
NARROWEST = 12.0
"""It finds faces from this many pixels wide to twice that, so it looks at every halving."""
SHORTEST_SIDE = 6
"""A close-up may show less than a whole face, so the halvings go on until it is this small."""
LEAST_LOGIT = -3.5
MOST_OVERLAP = 0.4
"""Two proposals with more than this intersection over union are one."""


def propose(network: Callable[[Bytes], Floats], levels: list[Bytes], min_face: float) -> Points:
    """Find the places that may hold a face.

    Parameters
    ----------
    network
        Gives six numbers for each cell: a logit, the offset of the face's centre in cells, twice
        the log of its width over `TYPICAL_WIDTH`, and the cosine and sine of its tilt.
    levels
        The photo's octaves.
    min_face
        The narrowest face wanted, in the first octave's pixels.

    Returns
    -------
    ndarray
        Rough alignments in those pixels, the likeliest first.
    """
    shrink = min_face / NARROWEST
    level = min(max(int(np.log2(shrink)), 0), len(levels) - 1)
    factor = 2**level / shrink
    if min(levels[level].shape[:2]) * factor < SHORTEST_SIDE:
        return np.empty((0, 2), complex)
    finest = np.asarray(cv2.resize(levels[level], None, fx=factor, fy=factor), np.uint8)
    mosaic, corners = _mosaic(octaves(finest, SHORTEST_SIDE))

    cells = network(mosaic)
    rows, columns = np.nonzero(cells[..., 0] > LEAST_LOGIT)
    logits, right, down, size, cosine, sine = cells[rows, columns].astype(np.float64).T
    middles = CELL * (columns + 0.5 + 1j * (rows + 0.5))
    # Each cell belongs to the last tile that starts above it and to its left.
    offsets = middles[:, None] - corners + CELL / 2 * (1 + 1j)
    is_past = (offsets.real >= 0) & (offsets.imag >= 0)
    tiles = np.where(is_past, np.arange(len(corners)), 0).max(axis=1)
    centres = middles + CELL * (right + 1j * down) - corners[tiles]
    axes = TYPICAL_WIDTH * np.exp(size.clip(-2, 2) / 2 + 1j * np.arctan2(sine, cosine))
    alignments = np.stack([centres, axes], axis=1) * (shrink * 2.0**tiles)[:, None]
    return alignments[_maxima(alignments, logits)]


def _mosaic(tiles: list[Bytes]) -> tuple[Bytes, Points]:
    """The first tile with the rest in a row along its longer side, and each one's corner.

    One large picture costs much less than many small ones. A cell of black parts the tiles.
    """
    spans = np.array([tile.shape[1::-1] for tile in tiles]) + CELL
    along = int(spans[0, 1] > spans[0, 0])
    corners = np.full(spans.shape, CELL)
    corners[1:, 1 - along] += spans[0, 1 - along]
    corners[2:, along] += spans[1:-1, along].cumsum()
    width, height = (corners + spans).max(axis=0)
    mosaic = np.zeros((height, width, 3), np.uint8)
    for tile, (left, top) in zip(tiles, corners, strict=True):
        mosaic[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    return mosaic, corners @ [1, 1j]


def _maxima(alignments: Points, logits: Floats) -> list[int]:
    centres, widths = alignments[:, 0], abs(alignments[:, 1])
    boxes = np.transpose([centres.real - widths / 2, centres.imag - widths / 2, widths, widths])
    return list(cv2.dnn.NMSBoxes(boxes.tolist(), (logits - LEAST_LOGIT).tolist(), 0, MOST_OVERLAP))
