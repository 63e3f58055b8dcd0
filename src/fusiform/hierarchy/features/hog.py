"""Layer 1: histograms of oriented gradients, in the 31 channels of Felzenszwalb et al. (2010).

Two departures from that paper: a gradient is shared between its two nearest orientations, and
negative pixels mean "outside the photo" and cast no vote.
"""

import numpy as np

from fusiform.arrays import Floats
from fusiform.jit import kernel

ORIENTATIONS = 18
CHANNELS = 31
CLIP = 0.2
TEXTURE_WEIGHT = 0.2357
# Keeps the noise of flat regions from being normalised up to full contrast.
ENERGY_FLOOR = 1.0


@kernel
def _direction(dx: np.float32, dy: np.float32) -> np.float32:
    """The gradient's angle as a share of a turn. Unlike `arctan2`, a polynomial vectorises."""
    ratio = min(abs(dx), abs(dy)) / (max(abs(dx), abs(dy)) + np.float32(1e-12))
    square = ratio * ratio
    turn = ratio * (
        np.float32(0.1590298)
        + square
        * (
            np.float32(-0.0511166)
            + square * (np.float32(0.0232787) - square * np.float32(0.0062049))
        )
    )
    turn = np.float32(0.25) - turn if abs(dy) > abs(dx) else turn
    turn = np.float32(0.5) - turn if dx < 0 else turn
    return np.float32(1) - turn if dy < 0 else turn


@kernel
def _row_gradients(
    above: Floats, row: Floats, below: Floats, magnitudes: Floats, directions: Floats
) -> None:
    for x in range(len(row) - 2):
        left, right, up, down = row[x], row[x + 2], above[x + 1], below[x + 1]
        dx, dy = right - left, down - up
        inside = min(min(left, right), min(up, down)) >= 0
        magnitudes[x] = np.sqrt(dx * dx + dy * dy) if inside else np.float32(0)
        directions[x] = _direction(dx, dy)


@kernel
def orientation_histograms(image: Floats, pixels_per_cell: int, orientations: int) -> Floats:
    """Gradient magnitude by cell and signed orientation, shape (rows, columns, orientations).

    Each pixel is shared bilinearly between its four nearest cells.
    """
    height, width = image.shape
    rows, columns = height // pixels_per_cell, width // pixels_per_cell
    # Spare cells at the rim and two spare bins spare the inner loop every bounds check.
    bins = orientations + 2
    line = np.empty((columns + 3) * bins, np.float32)
    padded = np.zeros((rows + 3, len(line)), np.float32)
    inner = max(width - 2, 0)
    magnitudes, directions = np.empty(inner, np.float32), np.empty(inner, np.float32)
    starts, shares = np.empty(inner, np.uint32), np.empty(inner, np.float32)
    slots, uppers = np.empty(inner, np.uint32), np.empty(inner, np.float32)
    for x in range(inner):
        position = (x + 1.5) / pixels_per_cell + 0.5
        starts[x], shares[x] = int(position) * bins, position - int(position)
    one, step = np.uint32(1), np.uint32(bins)
    for y in range(1, height - 1):
        _row_gradients(image[y - 1], image[y], image[y + 1], magnitudes, directions)
        for x in range(inner):
            angle = directions[x] * np.float32(orientations)
            lower = np.floor(angle)
            slots[x] = starts[x] + np.int32(lower)
            uppers[x] = magnitudes[x] * (angle - lower)
        line[:] = 0
        for x in range(inner):
            slot, upper, share = slots[x], uppers[x], shares[x]
            lower = magnitudes[x] - upper
            line[slot] += lower - lower * share
            line[slot + one] += upper - upper * share
            line[slot + step] += lower * share
            line[slot + step + one] += upper * share
        position = (y + 0.5) / pixels_per_cell + 0.5
        share = np.float32(position - int(position))
        first, second = padded[int(position)], padded[int(position) + 1]
        for index in range(len(line)):
            first[index] += line[index] - line[index] * share
            second[index] += line[index] * share
    histograms = np.empty((rows, columns, orientations), np.float32)
    for row in range(rows):
        for column in range(columns):
            cell = padded[row + 1, (column + 1) * bins :]
            for index in range(orientations):
                histograms[row, column, index] = cell[index]
            histograms[row, column, 0] += cell[orientations]
    return histograms


@kernel
def _block_gains(histograms: Floats) -> Floats:
    """One over the gradient energy of the 2 x 2 cells round each cell corner."""
    rows, columns, _ = histograms.shape
    half = ORIENTATIONS // 2
    energy = np.empty((rows, columns), np.float32)
    for row in range(rows):
        for column in range(columns):
            total = np.float32(0)
            for index in range(half):
                unsigned = histograms[row, column, index] + histograms[row, column, index + half]
                total += unsigned * unsigned
            energy[row, column] = total
    gains = np.empty((rows + 1, columns + 1), np.float32)
    for row in range(rows + 1):
        top, bottom = energy[max(row - 1, 0)], energy[min(row, rows - 1)]
        for column in range(columns + 1):
            left, right = max(column - 1, 0), min(column, columns - 1)
            block = top[left] + top[right] + bottom[left] + bottom[right]
            gains[row, column] = np.float32(1) / np.sqrt(block + np.float32(ENERGY_FLOOR))
    return gains


@kernel
def hog(image: Floats, pixels_per_cell: int) -> Floats:
    """HOG of a grey image at least one cell in size, shape (rows, columns, 31).

    The channels are 18 signed orientations, 9 unsigned ones and 4 measures of texture.
    """
    histograms = orientation_histograms(image, pixels_per_cell, ORIENTATIONS)
    gains = _block_gains(histograms)
    rows, columns, _ = histograms.shape
    half = ORIENTATIONS // 2
    clip, mean, texture = np.float32(CLIP), np.float32(0.5), np.float32(TEXTURE_WEIGHT)
    cells = np.empty((rows, columns, CHANNELS), np.float32)
    for row in range(rows):
        for column in range(columns):
            a, b = gains[row, column], gains[row, column + 1]
            c, d = gains[row + 1, column], gains[row + 1, column + 1]
            sum_a = sum_b = sum_c = sum_d = np.float32(0)
            for index in range(ORIENTATIONS):
                value = histograms[row, column, index]
                by_a, by_b = min(value * a, clip), min(value * b, clip)
                by_c, by_d = min(value * c, clip), min(value * d, clip)
                cells[row, column, index] = mean * (by_a + by_b + by_c + by_d)
                sum_a, sum_b, sum_c, sum_d = sum_a + by_a, sum_b + by_b, sum_c + by_c, sum_d + by_d
            for index in range(half):
                value = histograms[row, column, index] + histograms[row, column, index + half]
                cells[row, column, ORIENTATIONS + index] = mean * (
                    min(value * a, clip)
                    + min(value * b, clip)
                    + min(value * c, clip)
                    + min(value * d, clip)
                )
            for index, total in enumerate((sum_a, sum_b, sum_c, sum_d)):
                cells[row, column, ORIENTATIONS + half + index] = texture * total
    return cells


@kernel
def hog_rows(images: Floats, pixels_per_cell: int) -> Floats:
    """The flattened HOG of each image in a stack, shape (images, values)."""
    count, height, width = images.shape
    size = (height // pixels_per_cell) * (width // pixels_per_cell) * CHANNELS
    features = np.empty((count, size), np.float32)
    for index in range(count):
        cells, row = hog(images[index], pixels_per_cell).ravel(), features[index]
        for position in range(size):
            row[position] = cells[position]
    return features
