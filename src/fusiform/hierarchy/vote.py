"""The cheap vote: which windows hold a face.

The paper lets every template vote through hash tables (see `collisions`). Summing the templates
first turns all their votes into one dot product. Whitening that sum by the covariance of arbitrary
windows stops clutter from collecting votes.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Bytes, Floats, Points, kernel
from fusiform.hierarchy.hog import hog
from fusiform.hierarchy.pyramid import Pyramid
from fusiform.hierarchy.windows import Window

WINDOW = Window(rows=8, columns=7, pixels_per_cell=4, pixels_per_face=24)
TILTS = np.radians([-22.0, 0.0, 22.0])
SCALE_STEP = 2 ** (1 / 4)
OVERHANG = 2
"""Cells by which a window may pass the photo's edge, so that cut-off faces get votes."""
BAND_PIXELS = 500_000
"""Larger levels are searched in bands, which bounds memory whatever the photo."""


@dataclass(frozen=True)
class Voter:
    """One summed template per tilt, scaled so that an average face gets 1 and clutter 0."""

    templates: Floats
    """Shape (tilts, window rows, window columns, channels)."""
    background: Floats
    """The mean cell of arbitrary windows, which stands in for cells outside the photo."""

    def peaks(
        self, pyramid: Pyramid, widths: Sequence[float], least: float
    ) -> tuple[Points, Floats]:
        """The frames and votes of the windows that beat `least` and their neighbours."""
        found: list[Floats] = [np.empty((0, 5))]
        for face_width in widths:
            for top, band in _bands(pyramid.scaled(WINDOW.pixels_per_face / face_width)):
                cells = hog(band.astype(np.float32), WINDOW.pixels_per_cell)
                votes = _correlate(cells, self.background, self.templates, OVERHANG)
                found.append(_local_peaks(votes, least, top, face_width))
        rows, columns, tilts, sizes, votes = np.concatenate(found).T
        first = complex(WINDOW.columns / 2 - OVERHANG, WINDOW.rows / 2 - OVERHANG)
        cell = sizes * WINDOW.pixels_per_cell / WINDOW.pixels_per_face
        centres = (columns + 1j * rows + first) * cell
        return np.stack([centres, sizes * np.exp(1j * tilts)], axis=1), votes


def face_widths(pyramid: Pyramid, min_face: float) -> list[float]:
    """The scales to search, from `min_face` up to a face that overhangs the photo all round."""
    cells_per_face = WINDOW.pixels_per_face / WINDOW.pixels_per_cell
    fewest_rows, fewest_columns = WINDOW.rows - 2 * OVERHANG, WINDOW.columns - 2 * OVERHANG
    widest = cells_per_face * min(pyramid.height / fewest_rows, pyramid.width / fewest_columns)
    count = math.floor(math.log(widest / min_face, SCALE_STEP)) + 1
    return [min_face * SCALE_STEP**level for level in range(count)]


def _bands(image: Bytes) -> Iterator[tuple[int, Bytes]]:
    """Overlapping bands, with the cell at which each starts."""
    cell = WINDOW.pixels_per_cell
    stride = max(BAND_PIXELS // (image.shape[1] * cell), 4 * WINDOW.rows)
    for top in range(0, max(len(image) // cell - WINDOW.rows, 1), stride):
        yield top, image[top * cell : (top + stride + WINDOW.rows) * cell]


@kernel
def _correlate(cells: Floats, background: Floats, templates: Floats, overhang: int) -> Floats:
    height, width, channels = cells.shape
    _, window_rows, window_columns, _ = templates.shape
    rows = height + 2 * overhang - window_rows + 1
    columns = width + 2 * overhang - window_columns + 1
    # With a column of cells contiguous, a whole window is one run of memory.
    groups, step = (columns + 2) // 3, window_rows * channels
    strip = np.empty((3 * groups + window_columns - 1, window_rows, channels), np.float32)
    flat = np.ascontiguousarray(templates.transpose(0, 2, 1, 3)).reshape(3, -1)
    votes = np.empty((rows, columns + 2, 3), np.float32)
    for row in range(rows):
        strip[:] = 0
        for y in range(max(row - overhang, 0), min(row - overhang + window_rows, height)):
            for x in range(width):
                cell, slot = cells[y, x], strip[x + overhang, y - row + overhang]
                for channel in range(channels):
                    slot[channel] = cell[channel] - background[channel]
        run = strip.ravel()
        for column in range(0, columns, 3):
            _three_by_three(run[column * step :], step, flat, votes[row, column : column + 3])
    return np.ascontiguousarray(votes[:, :columns])


@kernel
def _three_by_three(run: Floats, step: int, templates: Floats, votes: Floats) -> None:
    """Three windows against three templates, so that each value loaded is used three times."""
    second, third = run[step:], run[2 * step :]
    left, upright, right = templates[0], templates[1], templates[2]
    a = b = c = d = e = f = g = h = i = np.float32(0)
    for at in range(len(upright)):
        x, y, z, u, v, w = run[at], second[at], third[at], left[at], upright[at], right[at]
        a, b, c = a + x * u, b + x * v, c + x * w
        d, e, f = d + y * u, e + y * v, f + y * w
        g, h, i = g + z * u, h + z * v, i + z * w
    votes[0, 0], votes[0, 1], votes[0, 2] = a, b, c
    votes[1, 0], votes[1, 1], votes[1, 2] = d, e, f
    votes[2, 0], votes[2, 1], votes[2, 2] = g, h, i


@kernel
def _local_peaks(votes: Floats, least: float, top: int, face_width: float) -> Floats:
    """Rows of (row, column, tilt, face width, vote)."""
    rows, columns, _ = votes.shape
    peaks, count = np.empty((rows * columns, 5)), 0
    for row in range(rows):
        for column in range(columns):
            vote = max(votes[row, column, 0], votes[row, column, 1], votes[row, column, 2])
            if vote <= least:
                continue
            if vote >= votes[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2].max():
                peaks[count, 0], peaks[count, 1] = top + row, column
                peaks[count, 2], peaks[count, 3] = TILTS[votes[row, column].argmax()], face_width
                peaks[count, 4] = vote
                count += 1
    return peaks[:count]
