"""Layer 2, by default: small templates, each pooled over its own part of the face.

Every patch of gradient histograms is tagged with its position and matched to the nearest
prototypes. A prototype reports how its patches differ from it (VLAD). The
face's two sides are mirrored onto the same prototypes, so a face and its mirror image agree.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.geometry import alignments
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.features.hog import orientation_histograms
from fusiform.hierarchy.features.windows import Window
from fusiform.jit import kernel
from fusiform.numerics.linear import Linear

ORIENTATIONS = 8
PATCH_CELLS = 4
POSITION_WEIGHT = 3.5
"""Higher ties each prototype more tightly to one place on the face."""
FAINTEST_WEIGHT = 7.0
"""A patch is not shared with prototypes this many nats less likely than its nearest."""


def _histograms(window: Window, pyramid: Pyramid, alignment: Points) -> tuple[Floats, Floats]:
    """A face's gradient histograms, and the crop that they are of."""
    crop = pyramid.crops(alignment, window.grid, window.pixels_per_face)[0]
    return orientation_histograms(crop, window.pixels_per_cell, ORIENTATIONS), crop


def patches(window: Window, pyramid: Pyramid, alignment: Points) -> tuple[Floats, Floats]:
    """Both half faces' unit-length patches and their positions, less those outside the photo."""
    rim = PATCH_CELLS - 1
    cells_per_face = window.pixels_per_face / window.pixels_per_cell
    centres = alignments.grid(window.rows - rim, window.columns - rim, cells_per_face)
    return _gather(*_histograms(window, pyramid, alignment), centres)


def describe(appearance: Linear, patches: Floats, positions: Floats) -> Floats:
    """Return a row for each patch: its unit-length `appearance`, and its weighted position."""
    return _tagged(patches @ appearance.weights, appearance.offsets, positions)


@dataclass(frozen=True)
class LocalTemplates:
    """The prototypes, and how patches are described to them."""

    window: Window
    appearance: Linear
    """From a patch to its half-whitened principal components."""
    prototypes: Floats
    softness: float
    """The squared distance over which a prototype's pull falls by a factor of e."""

    def layer1(self, pyramid: Pyramid, alignment: Points) -> Floats:
        """Return the cells at `alignment` in `pyramid`, shape (rows, columns, channels)."""
        return np.sqrt(_histograms(self.window, pyramid, alignment)[0])

    def respond(self, pyramid: Pyramid, alignment: Points) -> Floats:
        """Return layer 2 of the face at `alignment` in `pyramid`."""
        points = describe(self.appearance, *patches(self.window, pyramid, alignment))
        closeness = self._closeness
        return _pool(points, points @ closeness.weights, closeness.offsets, self.prototypes)

    @cached_property
    def _closeness(self) -> Linear:
        """Minus the squared distance to each prototype, but for a term that they all share."""
        squares = np.vecdot(self.prototypes, self.prototypes)
        return Linear(2 / self.softness * self.prototypes.T, -squares / self.softness)


@kernel
def _both_sides(histograms: Floats, crop: Floats) -> tuple[Floats, Floats]:
    """Layer 1 of a face and of its mirror image, and whether each cell is inside the photo."""
    rows, columns, _ = histograms.shape
    cell = len(crop) // rows
    cells = np.empty((2, rows, columns, ORIENTATIONS), np.float32)
    seen = np.empty((2, rows, columns), np.float32)
    for row in range(rows):
        middles = crop[row * cell + cell // 2]
        for column in range(columns):
            seen[0, row, column] = middles[column * cell + cell // 2] >= 0
            seen[1, row, column] = middles[-1 - column * cell - cell // 2] >= 0
            for at in range(ORIENTATIONS):
                root = np.sqrt(histograms[row, column, at])
                cells[0, row, column, at] = root
                cells[1, row, -1 - column, (ORIENTATIONS // 2 - at) % ORIENTATIONS] = root
    return cells, seen


@kernel
def _gather(histograms: Floats, crop: Floats, centres: Points) -> tuple[Floats, Floats]:
    cells, seen = _both_sides(histograms, crop)
    rows, columns = centres.shape[0], (centres.shape[1] + 1) // 2
    run = PATCH_CELLS * ORIENTATIONS
    patches = np.empty((2 * rows * columns, PATCH_CELLS * run), np.float32)
    positions, count = np.empty((len(patches), 2), np.float32), 0
    for side in range(2):
        for row in range(rows):
            for column in range(columns):
                patch, energy, visible = patches[count], np.float32(1e-6), np.float32(0)
                for y in range(PATCH_CELLS):
                    source = cells[side, row + y].ravel()[column * ORIENTATIONS :]
                    target = patch[y * run :]
                    for at in range(run):
                        target[at] = source[at]
                        energy += source[at] * source[at]
                    for x in range(PATCH_CELLS):
                        visible += seen[side, row + y, column + x]
                if visible < 0.7 * PATCH_CELLS**2:
                    continue
                gain = np.float32(1) / np.sqrt(energy)
                for at in range(len(patch)):
                    patch[at] *= gain
                positions[count, 0] = centres[row, column].real
                positions[count, 1] = centres[row, column].imag
                count += 1
    return patches[:count], positions[:count]


@kernel
def _tagged(projected: Floats, offsets: Floats, positions: Floats) -> Floats:
    size = len(offsets)
    points = np.empty((len(projected), size + 2), np.float32)
    for row in range(len(points)):
        point, source, energy = points[row], projected[row], np.float32(1e-24)
        for at in range(size):
            point[at] = source[at] + offsets[at]
            energy += point[at] * point[at]
        gain = np.float32(1) / np.sqrt(energy)
        for at in range(size):
            point[at] *= gain
        for axis in range(2):
            point[size + axis] = POSITION_WEIGHT * positions[row, axis]
    return points


@kernel
def _pool(points: Floats, products: Floats, offsets: Floats, prototypes: Floats) -> Floats:
    """The unit-length residuals. A point's closeness to a prototype is its product plus offset."""
    count, size = prototypes.shape
    residuals = np.zeros((count, size), np.float32)
    near, weights = np.empty(count + 1, np.uint32), np.empty(count, np.float32)
    for row in range(len(points)):
        point, pulls, closest = points[row], products[row], np.float32(-1e30)
        for index in range(count):
            pulls[index] += offsets[index]
            closest = pulls[index] if pulls[index] > closest else closest
        least, found = closest - np.float32(FAINTEST_WEIGHT), np.uint64(0)
        for index in range(count):
            near[found] = index
            found += np.uint64(pulls[index] > least)
        total = np.float32(0)
        for slot in range(found):
            weights[slot] = np.exp(pulls[near[slot]] - closest)
            total += weights[slot]
        for slot in range(found):
            weight = weights[slot] / total
            residual, prototype = residuals[near[slot]], prototypes[near[slot]]
            for at in range(size):
                residual[at] += weight * (point[at] - prototype[at])
    # The root and the normalisation stop a few repeated textures from drowning the rest.
    for index in range(count):
        residual, energy = residuals[index], np.float32(0)
        for at in range(size):
            energy += abs(residual[at])
        gain = np.float32(1) / (np.sqrt(energy) + np.float32(0.1))
        for at in range(size):
            residual[at] = np.copysign(np.sqrt(abs(residual[at])), residual[at]) * gain
    flat, energy = residuals.ravel(), np.float32(1e-24)
    for at in range(len(flat)):
        energy += flat[at] * flat[at]
    return flat * (np.float32(1) / np.sqrt(energy))
