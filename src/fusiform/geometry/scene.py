"""A decoded photo, ready to be searched and cropped."""

from dataclasses import dataclass
from functools import cached_property

from fusiform.arrays import Bytes, Points
from fusiform.geometry.octaves import octaves
from fusiform.geometry.pyramid import Pyramid
from fusiform.io.photos import Photo
from fusiform.io.resolution import ENCODING_PIXELS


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

    @cached_property
    def _sharper(self) -> "Scene":
        assert self.photo.sharper
        return Scene(self.photo.sharper())
