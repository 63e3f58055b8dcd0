"""A decoded photo, ready to be searched and cropped."""

import math
from dataclasses import dataclass
from functools import cached_property

from fusiform.arrays import Bytes, Points
from fusiform.geometry.crops import around
from fusiform.geometry.octaves import octaves
from fusiform.geometry.pyramid import Pyramid
from fusiform.io.photos import Photo
from fusiform.io.resolution import ENCODING_PIXELS

SURROUNDINGS = 1.3 + 1.3j
"""In face widths."""
ENOUGH_PIXELS = 80
"""Across a face, for any encoder or thumbnail."""


@dataclass(frozen=True)
class Scene:
    """A `photo` with the work that finder and encoder share.

    Alignments in a scene are in the pixels that were decoded, which may be fewer than displayed.
    """

    photo: Photo

    @cached_property
    def pyramid(self) -> Pyramid:
        """The grey pyramid, made on first use."""
        return Pyramid(self.photo.grey)

    @cached_property
    def octaves(self) -> list[Bytes]:
        """The pixels and their halvings, made on first use."""
        return octaves(self.photo.pixels, 16)

    @property
    def min_face(self) -> float:
        """The narrowest face to look for, in decoded pixels."""
        return self.photo.min_face / self.photo.reduction

    def sharp_enough(self, alignments: Points) -> list[tuple["Scene", Points]]:
        """Return a scene in which each face has the pixels to be encoded, and its alignment there.

        The photo is decoded again at most once, so this can raise PhotoError.
        """
        is_coarse = (abs(alignments[:, 1]) < ENCODING_PIXELS) & bool(self.photo.sharper)
        return [
            (self._sharper, own * self.photo.reduction / self._sharper.photo.reduction)
            if coarse
            else (self, own)
            for own, coarse in zip(alignments, is_coarse, strict=True)
        ]

    def round(self, alignment: Points) -> tuple["Scene", Points]:
        """Return a copy of the pixels round a face, which can be kept, and its alignment there."""
        part, alignment = around(self.photo.pixels, alignment, -SURROUNDINGS, SURROUNDINGS)
        halvings = max(int(math.log2(abs(alignment[1]) / ENOUGH_PIXELS)), 0)
        levels = octaves(part, 2)[: halvings + 1]
        height, width = levels[-1].shape[:2]
        photo = Photo(self.photo.name, width, height, levels[-1].copy(), 1, self.min_face)
        return Scene(photo), alignment / 2 ** (len(levels) - 1)

    @cached_property
    def _sharper(self) -> "Scene":
        assert self.photo.sharper
        return Scene(self.photo.sharper())
