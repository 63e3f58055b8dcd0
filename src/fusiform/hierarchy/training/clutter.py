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


@dataclass(frozen=True)
class Clutter:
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
            grey = _dead_leaves(rng)
        elif kind < 0.55 and backgrounds:
            grey = backgrounds[int(rng.integers(len(backgrounds)))]
        pyramid = Pyramid(np.ascontiguousarray(np.rot90(grey, quarter_turns)))
        smallest = max(min(grey.shape) * rng.uniform(0.06, 0.13), 14)
        is_upright = grey is portrait and quarter_turns == 0
        return cls(pyramid, face_widths(pyramid, smallest), face if is_upright else None)

    def are_false(self, alignments: Points) -> Bools:
        if self.face is None:
            return np.ones(len(alignments), bool)
        # Bystanders are unlabelled, so only a part of the known face is surely no face.
        return are_astray(alignments, self.face) & (geometry.overlaps(alignments, self.face) > 0.6)


def are_astray(alignments: Points, face: Points, shift: float = 0.3, growth: float = 0.45) -> Bools:
    moves = geometry.moves_between(face, alignments)
    return (np.hypot(moves[:, 0], moves[:, 1]) > shift) | (abs(moves[:, 2]) > growth)


def _dead_leaves(rng: np.random.Generator) -> Bytes:
    """Shapes of every size dropped on one another, which have the statistics of a landscape."""
    count, picture = int(rng.integers(60, 600)), np.full((250, 250), rng.integers(256), np.uint8)
    sizes = np.sort(3 / rng.uniform(0.002, 1, count) ** 0.6)[::-1]
    sides = rng.choice([3, 4, 4, 12])
    corners = np.exp(2j * np.pi * np.arange(sides) / sides + 0.25j * np.pi)
    turns = np.exp(1j * rng.normal(0, rng.choice([0.05, 3]), (count, 1)))
    shapes = (corners.real * rng.lognormal(0, 0.6, (count, 1)) + 1j * corners.imag) * turns
    shapes = sizes[:, None] * shapes + rng.uniform(0, 250, (count, 2)).view(complex)
    outlines = shapes.view(float).astype(np.int32).reshape(count, sides, 2)
    for outline, shade in zip(outlines, rng.integers(256, size=count).tolist(), strict=True):
        cv2.fillConvexPoly(picture, outline, [shade])
    soft = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 2))
    return np.asarray(cv2.addWeighted(soft, 0.7, _mottle(rng), 0.3, 0), np.uint8)


def _mottle(rng: np.random.Generator) -> Bytes:
    """Soft blotches, as in foliage, cloud and blur, which portraits hold too little of."""
    noise = cv2.GaussianBlur(rng.standard_normal((250, 250)), (0, 0), rng.uniform(1, 4))
    return np.clip(128 + noise * rng.uniform(3, 50) / noise.std(), 0, 255).astype(np.uint8)
