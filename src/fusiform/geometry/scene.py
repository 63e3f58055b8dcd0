"""A decoded photo, ready to be searched and cropped."""

from dataclasses import dataclass
from typing import Self

from fusiform.geometry.pyramid import Pyramid
from fusiform.io.photos import Photo


@dataclass(frozen=True)
class Scene:
    """A decoded photo with the work that finder and encoder share. Alignments are in its pixels."""

    photo: Photo
    pyramid: Pyramid

    @classmethod
    def of(cls, photo: Photo) -> Self:
        return cls(photo, Pyramid(photo.grey))

    @property
    def min_face(self) -> float:
        return self.photo.min_face / self.photo.reduction
