"""The cheap vote: which windows may hold a face.

The paper lets every template vote through hash tables (see `collisions`). Summing the templates
first turns all their votes into one dot product. Whitening that sum by the covariance of arbitrary
windows stops clutter from collecting votes.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus.judge import Judge
from fusiform.hierarchy.features.windows import Window, layer1
from fusiform.jit import kernel
from fusiform.parallel import shared_map

WINDOW = Window(rows=8, columns=7, pixels_per_cell=4, pixels_per_face=24)
TILTS = np.radians([-22.0, 0.0, 22.0])
SCALE_STEP = 2 ** (1 / 3)
OVERHANG = 2
"""Cells by which a window may pass the photo's edge, so that cut-off faces get votes."""
BAND_PIXELS = 1_000_000
"""Larger levels are searched in bands, which bounds memory whatever the photo."""
SHARED_PIXELS = 100_000
"""A level with more is worth a thread of its own."""
BANDS_SIEVED = 12
_RUN = 1024
"""Windows voted on at a time, so that their votes stay in the fastest cache."""


@dataclass(frozen=True)
class Voter:
    """One summed template per tilt, scaled so that an average face gets 1 and clutter 0."""

    templates: Floats
    """Shape (tilts, window rows, window columns, channels)."""
    background: Floats
    """The mean cell of arbitrary windows, which stands in for cells outside the photo."""
    feature: str
    least: float
    """The vote that a peak needs."""
    sieve: Judge | None
    """A second look at each peak's own cells, which cheap features need and HOG does not."""

    def peaks(self, pyramid: Pyramid, widths: Sequence[float]) -> tuple[Points, Floats]:
        """Return the windows that beat their neighbours, and their log-odds or votes.

        `pyramid` is searched for faces of these `widths`, which run from fine to coarse.
        """

        def search(scales: Sequence[float]) -> list[tuple[Points, Floats]]:
            found, bands = [], (band for width in scales for band in self.windows(pyramid, width))
            while batch := list(islice(bands, BANDS_SIEVED)):
                alignments, votes, cells = map(np.concatenate, zip(*batch, strict=True))
                found.append((alignments, self.sieve(cells) if self.sieve else votes))
            return found

        area = pyramid.width * pyramid.height * WINDOW.pixels_per_face**2
        large = [width for width in widths if area > SHARED_PIXELS * width**2]
        # The small levels are mostly Python, so they start first, beside the largest's kernels.
        small, *shares = shared_map(search, [widths[len(large) :], *([width] for width in large)])
        shares.append(small)
        alignments, scores = zip(
            (np.empty((0, 2), complex), np.empty(0)), *chain(*shares), strict=True
        )
        return np.concatenate(alignments), np.concatenate(scores)

    def windows(
        self, pyramid: Pyramid, face_width: float
    ) -> Iterator[tuple[Points, Floats, Floats]]:
        """Yield the peaks at one `face_width`, band by band: alignments, votes and cells."""
        for top, band in _bands(pyramid.scaled(WINDOW.pixels_per_face / face_width)):
            cells = layer1(self.feature, band, WINDOW.pixels_per_cell).transpose(2, 0, 1)
            yield _vote(
                np.ascontiguousarray(cells),
                self.background,
                self.templates,
                self.least,
                top,
                face_width,
            )


def face_widths(pyramid: Pyramid, min_face: float) -> list[float]:
    """Return the scales to search, from `min_face` up to a face that overhangs all of `pyramid`."""
    cells_per_face = WINDOW.pixels_per_face / WINDOW.pixels_per_cell
    fewest_rows, fewest_columns = WINDOW.rows - 2 * OVERHANG, WINDOW.columns - 2 * OVERHANG
    widest = cells_per_face * min(pyramid.height / fewest_rows, pyramid.width / fewest_columns)
    # A scale serves faces half a step either side of it.
    finest = min_face * SCALE_STEP ** (1 / 3)
    count = math.floor(math.log(widest / finest, SCALE_STEP)) + 1
    return [finest * SCALE_STEP**level for level in range(count)]


def _bands(image: Bytes) -> Iterator[tuple[int, Bytes]]:
    """Overlapping bands, with the cell at which each starts."""
    cell = WINDOW.pixels_per_cell
    stride = max(BAND_PIXELS // (image.shape[1] * cell), 4 * WINDOW.rows)
    for top in range(0, max(len(image) // cell - WINDOW.rows, 1), stride):
        yield top, image[top * cell : (top + stride + WINDOW.rows) * cell]


_ROWS, _COLUMNS = WINDOW.rows, WINDOW.columns
_CELLS_PER_FACE = WINDOW.pixels_per_face / WINDOW.pixels_per_cell


@kernel
def _vote(
    cells: Floats, background: Floats, templates: Floats, least: float, top: int, face_width: float
) -> tuple[Points, Floats, Floats]:
    """One call, as each return to Python waits for the GIL."""
    planes = _padded(cells, background)
    return _local_peaks(planes, _correlate(planes, templates), least, top, face_width)


@kernel
def _padded(cells: Floats, background: Floats) -> Floats:
    """Planes of cells less the background, with a rim of zeros for windows to overhang."""
    channels, rows, columns = cells.shape
    planes = np.zeros((channels, rows + 2 * OVERHANG, columns + 2 * OVERHANG), np.float32)
    for channel in range(channels):
        for row in range(rows):
            source, target = cells[channel, row], planes[channel, row + OVERHANG, OVERHANG:]
            mean = background[channel]
            for column in range(columns):
                target[column] = source[column] - mean
    return planes


@kernel
def _correlate(planes: Floats, templates: Floats) -> Floats:
    """The vote of the window at each top left cell, shape (tilts, rows, columns).

    Rows are run together, so a narrow level vectorises too. Windows that wrap round are junk.
    """
    channels, height, width = planes.shape
    votes = np.zeros((len(TILTS), height * width), np.float32)
    count, flat = (height - _ROWS + 1) * width - _COLUMNS + 1, planes.reshape(channels, -1)
    for start in range(0, count, _RUN):
        run = slice(start, min(start + _RUN, count))
        left, upright, right = votes[0, run], votes[1, run], votes[2, run]
        for channel in range(channels):
            for row in range(_ROWS):
                cells, weights = flat[channel, start + row * width :], templates[:, row, :, channel]
                # As tuples, the weights cannot alias the votes, and stay out of the inner loop.
                u, v, w = _seven(weights[0]), _seven(weights[1]), _seven(weights[2])
                for at in range(len(upright)):
                    a, b, c = left[at], upright[at], right[at]
                    for column in range(_COLUMNS):
                        cell = cells[at + column]
                        a, b, c = a + cell * u[column], b + cell * v[column], c + cell * w[column]
                    left[at], upright[at], right[at] = a, b, c
    return votes.reshape(len(TILTS), height, width)


@kernel
def _seven(row: Floats) -> tuple[np.float32, ...]:
    return row[0], row[1], row[2], row[3], row[4], row[5], row[6]


@kernel
def _local_peaks(
    planes: Floats, votes: Floats, least: float, top: int, face_width: float
) -> tuple[Points, Floats, Floats]:
    channels, height, width = planes.shape
    rows, columns = height - _ROWS + 1, width - _COLUMNS + 1
    best = np.empty((height, width), np.float32)
    for row in range(rows):
        for column in range(columns):
            best[row, column] = max(
                votes[0, row, column], votes[1, row, column], votes[2, row, column]
            )
    places, count = np.empty((height * width, 2), np.int32), 0
    for row in range(rows):
        for column in range(columns):
            if best[row, column] > least and _is_peak(best, row, column, rows, columns):
                places[count, 0], places[count, 1] = row, column
                count += 1
    alignments, strengths = np.empty((count, 2), np.complex128), np.empty(count, np.float32)
    cells = np.empty((count, channels, _ROWS, _COLUMNS), np.float32)
    for at in range(count):
        row, column = places[at, 0], places[at, 1]
        centre = complex(column + _COLUMNS / 2 - OVERHANG, top + row + _ROWS / 2 - OVERHANG)
        strengths[at], tilt = best[row, column], 0
        while tilt < len(TILTS) - 1 and votes[tilt, row, column] < strengths[at]:
            tilt += 1
        alignments[at, 0] = centre * face_width / _CELLS_PER_FACE
        alignments[at, 1] = face_width * complex(np.cos(TILTS[tilt]), np.sin(TILTS[tilt]))
        for channel in range(channels):
            for y in range(_ROWS):
                source = planes[channel, row + y, column:]
                for x in range(_COLUMNS):
                    cells[at, channel, y, x] = source[x]
    return alignments, strengths, cells.reshape(count, channels * _ROWS * _COLUMNS)


@kernel
def _is_peak(votes: Floats, row: int, column: int, rows: int, columns: int) -> bool:
    for y in range(max(row - 1, 0), min(row + 2, rows)):
        for x in range(max(column - 1, 0), min(column + 2, columns)):
            if votes[y, x] > votes[row, column]:
                return False
    return True
