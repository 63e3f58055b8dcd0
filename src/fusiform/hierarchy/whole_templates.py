"""Layer 2 as in the paper: whole-face templates, max-pooled over position, scale and rotation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Bytes, Floats, Ints, Points, unit
from fusiform.geometry.alignments import grid, moves_between
from fusiform.geometry.crops import around
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus.collisions import HashTables
from fusiform.hierarchy.features.windows import Window, Windows
from fusiform.numerics.linear import Linear

ROTATIONS = np.radians([-12.0, -6.0, 0.0, 6.0, 12.0])
SCALE_STEP = 1.05
FACE_SHARE = 0.385
"""With no face given, the scales centre on faces this share of the longer side, as in LFW."""
FACE_REACH = 0.85 + 1.0j
"""With a face given, windows stay within this many face widths of its centre."""
CLOSE_PIXELS = (136, 112)
"""The rows and columns round a face in which the summed vote's windows lie."""
BLOCK = 256


def face_window(feature: str) -> Window:
    """Return the window of a whole-face template, for one `feature` type."""
    return Window(rows=13, columns=10, pixels_per_cell=8, pixels_per_face=80, feature=feature)


def reduced(rows: Floats, basis: Linear | None, whitened: bool) -> Floats:
    """Rows whose dot products are the normalised ones, exactly or in the basis."""
    rows = unit(rows) if basis is None else basis(unit(rows))
    return unit(rows) if whitened else rows


@dataclass(frozen=True)
class WholeTemplates:
    """The stored faces of one feature type, and how windows are chosen for them."""

    window: Window
    templates: Floats
    """Shape (faces, rotations, values), already passed through `reduced`."""
    scales: int
    basis: Linear | None
    """The PCA approximation; None computes exact dot products."""
    whitened: bool
    tables: HashTables | None
    """Without them, the windows nearest to the finder's face are pooled."""
    consensus: int
    """How many windows are pooled, or 0 for all."""
    mirrors: bool
    """Whether a face that it is given is averaged with its mirror image."""

    def layer1(self, pyramid: Pyramid, alignment: Points) -> Floats:
        """Return the cells at `alignment` in `pyramid`, shape (rows, columns, channels)."""
        window = self.window
        return window.template(pyramid, alignment).reshape(window.rows, window.columns, -1)

    @property
    def searches(self) -> bool:
        """Whether it chooses its windows itself, rather than pool round a face that it is given."""
        return self.tables is not None or not self.consensus

    def respond(self, pyramid: Pyramid, alignment: Points | None) -> Floats:
        """Each template's best match near `alignment`, or anywhere in the picture."""
        if alignment is None:
            return self._pooled(pyramid, None)
        if self.searches:
            grey, alignment = around(pyramid.octaves[0], alignment, -FACE_REACH, FACE_REACH)
            return self._pooled(Pyramid(grey), alignment)
        grey, alignment = _upright(pyramid, alignment, self.window.pixels_per_face)
        views = [grey, grey[:, ::-1]] if self.mirrors else [grey]
        return np.mean([self._pooled(Pyramid(view), alignment) for view in views], axis=0)

    def _pooled(self, pyramid: Pyramid, alignment: Points | None) -> Floats:
        windows = self.windows(pyramid, alignment)
        if self.searches or alignment is None:
            order = self.by_popularity(windows)
        else:
            moves = moves_between(alignment, windows.alignments)
            order = np.argsort(
                np.hypot(moves[:, 0], moves[:, 1]) + abs(moves[:, 2]) / 2, kind="stable"
            )
        pooled = order[: self.consensus or None]
        return np.max([block.max(axis=0) for block in self.matches(windows, pooled)], axis=0)

    def windows(self, pyramid: Pyramid, alignment: Points | None = None) -> Windows:
        """At scales round the alignment's, or round a usual face's."""
        width = (
            FACE_SHARE * max(pyramid.width, pyramid.height)
            if alignment is None
            else abs(alignment[1])
        )
        steps = np.arange(self.scales) - (self.scales - 1) / 2
        return self.window.everywhere(pyramid, width * SCALE_STEP**steps)

    def by_popularity(self, windows: Windows) -> Ints:
        """Return the indices of `windows`, those with the most collisions first."""
        if self.tables is None:
            return np.arange(len(windows))
        return np.argsort(-self.tables.votes(windows), kind="stable")

    def matches(self, windows: Windows, chosen: Ints) -> Iterator[Floats]:
        """Blocks of rows: how well a chosen window matches each face, at its best rotation."""
        faces, rotations, size = self.templates.shape
        for start in range(0, len(chosen), BLOCK):
            rows = reduced(windows.rows(chosen[start : start + BLOCK]), self.basis, self.whitened)
            products = self.templates.reshape(-1, size) @ rows.T
            yield products.reshape(faces, rotations, -1).max(axis=1).T


def _upright(pyramid: Pyramid, alignment: Points, pixels_per_face: float) -> tuple[Bytes, Points]:
    """The summed vote has a tilt as well as a place and a scale, and its windows follow it."""
    rows, columns = CLOSE_PIXELS
    crop = pyramid.crops(alignment, grid(rows, columns, pixels_per_face), pixels_per_face)[0]
    middle = complex(columns, rows) / 2
    return np.rint(crop).clip(0).astype(np.uint8), np.array([middle, pixels_per_face])
