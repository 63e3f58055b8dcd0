"""Layer 2, by default: small templates, each pooled over its own part of the face.

Every patch of gradient histograms is tagged with its position and matched to the nearest
prototypes. A prototype reports how its patches differ from it (VLAD). The
face's two sides are mirrored onto the same prototypes, so a face and its mirror image agree.
"""

from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, Points, kernel, unit
from fusiform.hierarchy import frames
from fusiform.hierarchy.hog import orientation_histograms
from fusiform.hierarchy.linear import Linear
from fusiform.hierarchy.pyramid import Pyramid
from fusiform.hierarchy.windows import Window

ORIENTATIONS = 8
PATCH_CELLS = 4
POSITION_WEIGHT = 3.5
"""Higher ties each prototype more tightly to one place on the face."""
FAINTEST_WEIGHT = 7.0
"""A patch is not shared with prototypes this many nats less likely than its nearest."""


def gradient_cells(window: Window, pyramid: Pyramid, frame: Points) -> tuple[Floats, Floats]:
    """Layer 1 of a face and of its mirror image, and whether each cell is inside the photo."""
    crop = pyramid.crops(frame, window.grid, window.pixels_per_face)[0]
    cell = window.pixels_per_cell
    sides = np.stack([crop, crop[:, ::-1]])
    cells = np.stack([orientation_histograms(side, cell, ORIENTATIONS) for side in sides])
    seen = sides[:, cell // 2 :: cell, cell // 2 :: cell] >= 0
    return np.sqrt(cells), seen.astype(np.float32)


def patches(window: Window, pyramid: Pyramid, frame: Points) -> tuple[Floats, Floats]:
    """Both half faces' unit-length patches and their positions, less those outside the photo."""
    rim = PATCH_CELLS - 1
    cells_per_face = window.pixels_per_face / window.pixels_per_cell
    centres = frames.grid(window.rows - rim, window.columns - rim, cells_per_face)
    return _gather(*gradient_cells(window, pyramid, frame), centres)


def describe(appearance: Linear, patches: Floats, positions: Floats) -> Floats:
    return np.hstack([unit(appearance(patches)), POSITION_WEIGHT * positions])


@dataclass(frozen=True)
class LocalTemplates:
    window: Window
    appearance: Linear
    """From a patch to its half-whitened principal components."""
    prototypes: Floats
    softness: float
    """The squared distance over which a prototype's pull falls by a factor of e."""

    def layer1(self, pyramid: Pyramid, frame: Points) -> Floats:
        return gradient_cells(self.window, pyramid, frame)[0][0]

    def respond(self, pyramid: Pyramid, frame: Points) -> Floats:
        points = describe(self.appearance, *patches(self.window, pyramid, frame))
        # Minus the squared distance, but for a term that is the same for every prototype.
        closeness = points @ (2 / self.softness * self.prototypes.T)
        closeness -= np.vecdot(self.prototypes, self.prototypes) / self.softness
        return unit(_pool(points, closeness, closeness.max(axis=1), self.prototypes).ravel())


@kernel
def _gather(cells: Floats, seen: Floats, centres: Points) -> tuple[Floats, Floats]:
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
def _pool(points: Floats, closeness: Floats, closest: Floats, prototypes: Floats) -> Floats:
    count, size = prototypes.shape
    residuals = np.zeros((count, size), np.float32)
    near, weights = np.empty(count + 1, np.uint32), np.empty(count, np.float32)
    for row in range(len(points)):
        point, pulls = points[row], closeness[row]
        least, found = closest[row] - np.float32(FAINTEST_WEIGHT), np.uint64(0)
        for index in range(count):
            near[found] = index
            found += np.uint64(pulls[index] > least)
        total = np.float32(0)
        for slot in range(found):
            weights[slot] = np.exp(pulls[near[slot]] - closest[row])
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
    return residuals
