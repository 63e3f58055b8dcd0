"""Windows of layer-1 cells: what the vote and the templates look at."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fusiform.arrays import Bytes, Floats, Points
from fusiform.hierarchy import frames
from fusiform.hierarchy.hog import hog
from fusiform.hierarchy.lbp import lbp
from fusiform.hierarchy.pyramid import OUTSIDE, Pyramid

FEATURES: dict[str, Callable[[Floats, int], Floats]] = {"hog": hog, "lbp": lbp}


@dataclass(frozen=True)
class Window:
    """The shape of a template: which features, in how many cells, at what resolution."""

    rows: int
    columns: int
    pixels_per_cell: int
    pixels_per_face: float
    feature: str = "hog"

    @property
    def grid(self) -> Points:
        cell = self.pixels_per_cell
        return frames.grid(self.rows * cell, self.columns * cell, self.pixels_per_face)

    def cells(self, image: Floats) -> Floats:
        return FEATURES[self.feature](image, self.pixels_per_cell)

    def template(self, pyramid: Pyramid, frame: Points, *, mirror: bool = False) -> Floats:
        """What a dense search would see at `frame`: its rim is normalised by real neighbours."""
        cell = self.pixels_per_cell
        grid = frames.grid((self.rows + 2) * cell, (self.columns + 2) * cell, self.pixels_per_face)
        crop = pyramid.crops(frame, frames.mirrored(grid) if mirror else grid, self.pixels_per_face)
        return self.cells(crop[0])[1:-1, 1:-1].ravel()

    def everywhere(self, image: Bytes) -> Floats:
        """A row for the window at every cell. Too small an image is padded as missing."""
        lacking = np.maximum(np.subtract(self.grid.shape, image.shape), 0)
        rims = [(pixels // 2, pixels - pixels // 2) for pixels in lacking]
        cells = self.cells(np.pad(image.astype(np.float32), rims, constant_values=OUTSIDE))
        windows = sliding_window_view(cells, (self.rows, self.columns, cells.shape[2]))
        return windows.reshape(-1, self.rows * self.columns * cells.shape[2])
