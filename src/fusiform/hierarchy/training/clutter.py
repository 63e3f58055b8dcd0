"""Pictures in which the finder can be sure of its mistakes, made from portraits alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from fusiform.arrays import Bools, Bytes, Points
from fusiform.geometry import alignments as geometry
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus.vote import face_widths
from fusiform.numerics.dead_leaves import dead_leaves


@dataclass(frozen=True)
class Clutter:
    """A picture to search for false faces."""

    pyramid: Pyramid
    widths: list[float]
    """The scales to search it at."""
    face: Points | None
    """The alignment of its main face, if it is an upright portrait."""

    @classmethod
    def drawn(
        cls, portrait: Bytes, face: Points, backgrounds: Sequence[Bytes], rng: np.random.Generator
    ) -> Self:
        """A drawing, a background or the portrait, turned by any number of right angles."""
        grey, quarter_turns, kind = portrait, int(rng.integers(4)), rng.random()
        if kind < 0.08:
            grey = _mottle(rng)
        elif kind < 0.25:
            grey = _landscape(rng)
        elif kind < 0.55 and backgrounds:
            grey = backgrounds[int(rng.integers(len(backgrounds)))]
        pyramid = Pyramid(np.ascontiguousarray(np.rot90(grey, quarter_turns)))
        smallest = max(min(grey.shape) * rng.uniform(0.06, 0.13), 14)
        is_upright = grey is portrait and quarter_turns == 0
        return cls(pyramid, face_widths(pyramid, smallest), face if is_upright else None)

    def are_false(self, alignments: Points) -> Bools:
        """Return which `alignments` are surely no face."""
        if self.face is None:
            return np.ones(len(alignments), bool)
        # Bystanders are unlabelled, so only a part of the known face is surely no face.
        return are_astray(alignments, self.face) & (geometry.overlaps(alignments, self.face) > 0.6)


def are_astray(alignments: Points, face: Points, shift: float = 0.3, growth: float = 0.45) -> Bools:
    """Return which `alignments` are over `shift` widths or a log `growth` away from `face`."""
    moves = geometry.moves_between(face, alignments)
    return (np.hypot(moves[:, 0], moves[:, 1]) > shift) | (abs(moves[:, 2]) > growth)


def _landscape(rng: np.random.Generator) -> Bytes:
    """Dead leaves of any density and sharpness, with some texture."""
    leaves = dead_leaves(250, 250, rng, leaves=int(rng.integers(60, 600)))
    grey = np.rint(255 * leaves.mean(axis=2)).astype(np.uint8)
    soft = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.5, 2))
    return np.asarray(cv2.addWeighted(soft, 0.7, _mottle(rng), 0.3, 0), np.uint8)


def _mottle(rng: np.random.Generator) -> Bytes:
    """Soft blotches, as in foliage, cloud and blur, which portraits hold too little of."""
    noise = cv2.GaussianBlur(rng.standard_normal((250, 250)), (0, 0), rng.uniform(1, 4))
    return np.clip(128 + noise * rng.uniform(3, 50) / noise.std(), 0, 255).astype(np.uint8)
