"""A decoded photo, ready to be searched and cropped."""

from dataclasses import dataclass
from functools import cached_property

from fusiform.geometry.pyramid import Pyramid
from fusiform.io.photos import Photo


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

    @property
    def min_face(self) -> float:
        """The narrowest face to look for, in decoded pixels."""
        return self.photo.min_face / self.photo.reduction
