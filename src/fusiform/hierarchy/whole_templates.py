"""Layer 2 as in the paper: whole-face templates, max-pooled over position, scale and rotation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, Points, unit
from fusiform.hierarchy.collisions import HashTables
from fusiform.hierarchy.linear import Linear
from fusiform.hierarchy.pyramid import Pyramid, around
from fusiform.hierarchy.windows import Window

ROTATIONS = np.radians([-12.0, -6.0, 0.0, 6.0, 12.0])
SCALE_STEP = 1.05
FACE_SHARE = 0.385
"""With no face given, the scales centre on faces this share of the longer side, as in LFW."""
FACE_REACH = 0.85 + 1.0j
"""With a face given, windows stay within this many face widths of its centre."""


def face_window(feature: str) -> Window:
    return Window(rows=13, columns=10, pixels_per_cell=8, pixels_per_face=80, feature=feature)


def reduced(rows: Floats, basis: Linear | None, whitened: bool) -> Floats:
    """Rows whose dot products are the normalised ones, exactly or in the basis."""
    rows = unit(rows) if basis is None else basis(unit(rows))
    return unit(rows) if whitened else rows


@dataclass(frozen=True)
class WholeTemplates:
    window: Window
    templates: Floats
    """Shape (faces, rotations, values), already passed through `reduced`."""
    scales: int
    basis: Linear | None
    """The PCA approximation; None computes exact dot products."""
    whitened: bool
    tables: HashTables | None
    """None pools over every window."""
    consensus: int

    def layer1(self, pyramid: Pyramid, frame: Points) -> Floats:
        window = self.window
        return window.template(pyramid, frame).reshape(window.rows, window.columns, -1)

    def respond(self, pyramid: Pyramid, frame: Points | None) -> Floats:
        """Each template's best match near `frame`, or anywhere in the picture."""
        faces, rotations, size = self.templates.shape
        best = np.full(faces, -1, np.float32)
        for windows in self._pooled_windows(pyramid, frame):
            matches = (
                reduced(windows, self.basis, self.whitened) @ self.templates.reshape(-1, size).T
            )
            best = np.maximum(best, matches.max(axis=0).reshape(faces, rotations).max(axis=1))
        return best

    def windows(self, pyramid: Pyramid, frame: Points | None) -> Iterator[Floats]:
        """Every window, a scale at a time and a row each."""
        if frame is None:
            width = FACE_SHARE * max(pyramid.width, pyramid.height)
        else:
            width = float(abs(frame[1]))
            pyramid = Pyramid(around(pyramid.octaves[0], frame, -FACE_REACH, FACE_REACH)[0])
        widths = width * SCALE_STEP ** (np.arange(self.scales) - (self.scales - 1) / 2)
        for face_width in widths:
            yield self.window.everywhere(pyramid.scaled(self.window.pixels_per_face / face_width))

    def _pooled_windows(self, pyramid: Pyramid, frame: Points | None) -> Iterator[Floats]:
        if self.tables is None:
            yield from self.windows(pyramid, frame)
            return
        leaders: list[Floats] = []
        tallies = []
        for windows in self.windows(pyramid, frame):
            votes = self.tables.votes(windows)
            popular = np.argsort(-votes, kind="stable")[: self.consensus]
            leaders.append(windows[popular])
            tallies.append(votes[popular])
        yield np.vstack(leaders)[np.argsort(-np.hstack(tallies), kind="stable")[: self.consensus]]
