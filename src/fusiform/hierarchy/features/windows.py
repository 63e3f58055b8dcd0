"""Windows of layer-1 cells: what the vote and the templates look at."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Bytes, Floats, Ints, Points
from fusiform.geometry import alignments
from fusiform.geometry.pyramid import OUTSIDE, Pyramid
from fusiform.hierarchy.features.harmonics import harmonics
from fusiform.hierarchy.features.hog import hog
from fusiform.hierarchy.features.lbp import lbp


def layer1(feature: str, image: Floats | Bytes, pixels_per_cell: int) -> Floats:
    """Return the `feature` cells of a grey `image`, shape (rows, columns, channels)."""
    if feature == "harmonics":
        return harmonics(image, pixels_per_cell)
    return {"hog": hog, "lbp": lbp}[feature](np.asarray(image, np.float32), pixels_per_cell)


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
        """The canonical position of each of its pixels."""
        cell = self.pixels_per_cell
        return alignments.grid(self.rows * cell, self.columns * cell, self.pixels_per_face)

    def cells(self, image: Floats) -> Floats:
        """Return layer 1 of a grey `image`."""
        return layer1(self.feature, image, self.pixels_per_cell)

    def template(self, pyramid: Pyramid, alignment: Points, *, mirror: bool = False) -> Floats:
        """What a dense search sees at `alignment`: its rim is normalised by real neighbours."""
        cell = self.pixels_per_cell
        grid = alignments.grid(
            (self.rows + 2) * cell, (self.columns + 2) * cell, self.pixels_per_face
        )
        crop = pyramid.crops(
            alignment, alignments.mirrored(grid) if mirror else grid, self.pixels_per_face
        )
        return self.cells(crop[0])[1:-1, 1:-1].ravel()

    def everywhere(self, pyramid: Pyramid, face_widths: Floats) -> "Windows":
        """The window at every cell, for each face width. A small picture is padded as missing."""
        planes = []
        for image in map(pyramid.scaled, self.pixels_per_face / face_widths):
            lacking = np.maximum(np.subtract(self.grid.shape, image.shape), 0)
            rims = [(pixels // 2, pixels - pixels // 2) for pixels in lacking]
            planes.append(
                self.cells(np.pad(image.astype(np.float32), rims, constant_values=OUTSIDE))
            )
        return Windows(self, planes, face_widths)


class Windows:
    """Every window of some planes of cells. They overlap, so only those asked for are copied."""

    def __init__(self, window: Window, planes: list[Floats], face_widths: Floats) -> None:
        self.window, self.planes, self.face_widths = window, planes, face_widths
        grids = (
            np.mgrid[
                at : at + 1, : len(plane) - window.rows + 1, : plane.shape[1] - window.columns + 1
            ]
            for at, plane in enumerate(planes)
        )
        self.places: Ints = np.hstack([grid.reshape(3, -1) for grid in grids]).T
        """Each window's plane, top row and left column."""

    def __len__(self) -> int:
        return len(self.places)

    @property
    def alignments(self) -> Points:
        """Where each window is in the photo."""
        window, (planes, tops, lefts) = self.window, self.places.T
        cells, widths = (
            lefts + window.columns / 2 + 1j * (tops + window.rows / 2),
            self.face_widths[planes],
        )
        return np.column_stack(
            [cells * window.pixels_per_cell * widths / window.pixels_per_face, widths]
        )

    def rows(self, chosen: Ints) -> Floats:
        """Return the flattened cells of the `chosen` windows."""
        down, across = self.window.rows, self.window.columns
        cut = [
            self.planes[at][y : y + down, x : x + across]
            for at, y, x in self.places[chosen].tolist()
        ]
        return np.stack(cut).reshape(len(chosen), -1)

    def addresses(self, values: Ints) -> Iterator[tuple[Floats, Ints, Ints]]:
        """For each plane: its flat cells, where its windows start, and these values' offsets."""
        for at, plane in enumerate(self.planes):
            _, columns, channels = plane.shape
            _, tops, lefts = self.places[self.places[:, 0] == at].T
            row, rest = np.divmod(values, self.window.columns * channels)
            yield (
                plane.ravel(),
                (tops * columns + lefts) * channels,
                row * columns * channels + rest,
            )
