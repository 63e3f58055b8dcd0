"""The examples that each part of the finder learns from."""

from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.geometry import alignments as geometry
from fusiform.geometry.crops import around
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus.refinement import GLANCE, glance
from fusiform.hierarchy.features.windows import Window
from fusiform.hierarchy.training.degrade import degraded, obscured, reshaped, rotated


@dataclass(frozen=True)
class Augmentation:
    """How to make examples from one alignment: glances near a degraded copy of it."""

    spread: float
    """The displacements' deviation in face widths. Size and tilt vary in proportion."""
    cut: float
    """The chance that the photo's edge cuts the copy."""
    window: Window = GLANCE
    glances: int = 4
    obscure: float = 0
    """The chance that the copy is turned or covered."""
    tilt: float = 0
    """The most by which the copy is rotated, in degrees."""

    def copy(
        self, grey: Bytes, alignment: Points, rng: np.random.Generator
    ) -> tuple[Pyramid, Points]:
        """Return a randomly altered copy of the face at `alignment` in `grey`, and its place."""
        grey, alignment = reshaped(*around(grey, alignment, -1.1 - 1.2j, 1.1 + 1.2j), rng)
        if rng.random() < self.obscure:
            grey, alignment = obscured(grey, alignment, rng)
        if self.tilt:
            grey, alignment = rotated(grey, alignment, rng.uniform(-self.tilt, self.tilt))
        return degraded(grey, alignment, rng, self.cut)

    def examples(
        self, grey: Bytes, alignment: Points, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Return glances near a `copy` of the face, and the moves that would centre them."""
        pyramid, alignment = self.copy(grey, alignment, rng)
        moves = self.spread * rng.normal(0, [1, 1, 1.7, 2.1], (self.glances, 4))
        starts = geometry.moved(alignment, moves)
        moves = geometry.moves_between(starts, alignment).astype(np.float32)
        return glance(pyramid, starts, self.window), moves


# Registering on eyes, nose and mouth alone keeps hair and a turned head's outline from pulling.
_INNER_FACE = Window(rows=10, columns=8, pixels_per_cell=4, pixels_per_face=44)
CONGEALING = (Augmentation(0.08, cut=0), *[Augmentation(0.04, cut=0, window=_INNER_FACE)] * 6)
STEPS = (Augmentation(0.08, cut=0.3), Augmentation(0.04, cut=0.3), Augmentation(0.02, cut=0.3))
FACE_AUGMENTATION = Augmentation(0.03, cut=0.3, glances=2, obscure=0.5)
SIEVE_AUGMENTATION = Augmentation(0, cut=0.3, obscure=0.5, tilt=28)
CLUTTER_AUGMENTATION = Augmentation(0.02, cut=0.8, glances=2, obscure=0.5)
