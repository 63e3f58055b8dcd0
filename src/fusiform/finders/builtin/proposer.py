"""The first stage: one convolutional pass over every scale of a photo."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from fusiform.arrays import Bytes, Floats, Ints, Points
from fusiform.geometry.octaves import octaves
from fusiform.geometry.scene import Scene
from fusiform.parallel import allowed_cores, shared_map

CELL = 8
"""The network answers once for each square of this many pixels."""
REACH = 4
"""An answer depends on pixels up to this many cells away."""
LEAST_BAND = 256
TYPICAL_WIDTH = 17.0
NARROWEST = 12.0
"""It finds faces from this many pixels wide to twice that, so it looks at every halving."""
SHORTEST_SIDE = 6
"""A close-up may show less than a whole face, so the halvings go on until it is this small."""
LEAST_LOGIT = -3.5
MOST_OVERLAP = 0.4
"""Two proposals with more than this intersection over union are one."""


def propose(network: Callable[[Bytes], Floats], scenes: Sequence[Scene]) -> tuple[Points, Ints]:
    """Find the places that may hold a face.

    Parameters
    ----------
    network
        Gives six numbers for each cell: a logit, the offset of the face's centre in cells, twice
        the log of its width over `TYPICAL_WIDTH`, and the cosine and sine of its tilt.
    scenes
        One or more.

    Returns
    -------
    proposals, photos
        Rough alignments, and the index of each one's scene. In a scene, the likeliest is first.
    """
    # Each step is done for all the scenes in turn, while its code and weights are in the cache.
    mosaics = [_mosaic(_tiles(scene)) for scene in scenes]
    answers = [_answers(network, mosaic.pixels) for mosaic in mosaics]
    cells = list(map(_likely_cells, answers, mosaics))
    counts = list(map(len, cells))
    logits, right, down, size, cosine, sine, x, y, tiles = np.concatenate(cells).T
    centres = x + 1j * y + CELL * (right + 1j * down)
    axes = TYPICAL_WIDTH * np.exp(size.clip(-2, 2) / 2 + 1j * np.arctan2(sine, cosine))
    shrinks = np.repeat([scene.min_face / NARROWEST for scene in scenes], counts) * 2**tiles
    alignments = np.stack([centres, axes], axis=1) * shrinks[:, None]
    photos = np.arange(len(scenes)).repeat(counts)
    maxima = _maxima(alignments, logits, counts)
    return alignments[maxima], photos[maxima]


class _Mosaic(NamedTuple):
    pixels: Bytes
    corners: Ints
    """The x and y of each tile."""


def _tiles(scene: Scene) -> list[Bytes]:
    """The photo at the scale that suits its narrowest face, and at each halving of that."""
    shrink = scene.min_face / NARROWEST
    level = min(max(int(math.log2(shrink)), 0), len(scene.octaves) - 1)
    pixels, factor = scene.octaves[level], 2**level / shrink
    if min(pixels.shape[:2]) * factor < SHORTEST_SIDE:
        return []
    finest = np.asarray(cv2.resize(pixels, None, fx=factor, fy=factor), np.uint8)
    return octaves(finest, SHORTEST_SIDE)


def _mosaic(tiles: list[Bytes]) -> _Mosaic:
    """The first tile with the rest in a row along its longer side.

    One large picture costs much less than many small ones. A cell of black parts the tiles.
    """
    corners, left, top, width, height = [], CELL, CELL, CELL, CELL
    is_wide = bool(tiles) and tiles[0].shape[1] >= tiles[0].shape[0]
    for tile in tiles:
        corners.append((left, top))
        right, bottom = left + tile.shape[1] + CELL, top + tile.shape[0] + CELL
        width, height = max(width, right), max(height, bottom)
        left, top = (right, top) if is_wide == (len(corners) > 1) else (left, bottom)
    pixels = np.zeros((height, width, 3), np.uint8)
    for tile, (left, top) in zip(tiles, corners, strict=True):
        pixels[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    return _Mosaic(pixels, np.array(corners or [(0, 0)]))


def _answers(network: Callable[[Bytes], Floats], pixels: Bytes) -> Floats:
    """Idle cores take a band each, with enough margin that the answers are the same."""
    bands = min(allowed_cores(), len(pixels) // LEAST_BAND)
    if bands < 2:
        return network(pixels)
    rows = -(-len(pixels) // (CELL * bands))

    def band(first: int) -> Floats:
        above = min(first, REACH)
        part = pixels[CELL * (first - above) : CELL * (first + rows + REACH)]
        return network(part)[above : above + rows]

    return np.concatenate(shared_map(band, range(0, rows * bands, rows)))


def _likely_cells(answers: Floats, mosaic: _Mosaic) -> Floats:
    """For each: the network's six numbers, the x and y of its middle in its tile, and that tile."""
    rows, columns = np.nonzero(answers[..., 0] > LEAST_LOGIT)
    ends = CELL * (1 + np.array([columns, rows]).T)
    # Each cell belongs to the last tile that starts above it and to its left.
    is_past = (ends[:, None] >= mosaic.corners).all(axis=2)
    tiles = (is_past * np.arange(len(mosaic.corners))).max(axis=1)
    middles = ends - CELL / 2 - mosaic.corners[tiles]
    return np.concatenate([answers[rows, columns], middles, tiles[:, None]], axis=1)


def _maxima(alignments: Points, logits: Floats, counts: list[int]) -> list[int]:
    """A face lights a crowd of cells, which OpenCV thins more quickly than `separate` would."""
    centres, widths = alignments[:, 0], abs(alignments[:, 1])
    boxes = np.transpose([centres.real - widths / 2, centres.imag - widths / 2, widths, widths])
    squares, scores = boxes.tolist(), (logits - LEAST_LOGIT).tolist()
    return [
        start + kept
        for start, end in pairwise(accumulate(counts, initial=0))
        for kept in cv2.dnn.NMSBoxes(squares[start:end], scores[start:end], 0, MOST_OVERLAP)
    ]
