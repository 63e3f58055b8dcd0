"""What the rest of the product needs from perception."""

from dataclasses import dataclass
from typing import Protocol, Self

from fusiform.arrays import Floats, Points
from fusiform.hierarchy.calibration import Calibration
from fusiform.hierarchy.pyramid import Pyramid
from fusiform.photos import Photo


@dataclass(frozen=True)
class Scene:
    """A decoded photo with the work that finder and encoder share. Frames refer to its pixels."""

    photo: Photo
    pyramid: Pyramid

    @classmethod
    def of(cls, photo: Photo) -> Self:
        return cls(photo, Pyramid(photo.grey))

    @property
    def min_face(self) -> float:
        return self.photo.min_face / self.photo.reduction


class FaceFinder(Protocol):
    needs_colour: bool

    def find(self, scene: Scene, main_face: bool) -> tuple[Points, Floats]:
        """Frames and scores, main face first. With `main_face`, only that one."""


class Encoder(Protocol):
    name: str
    """What `load_encoder` takes to load it again."""
    fingerprint: str
    """Signatures can be compared only if their encoders' fingerprints are equal."""
    needs_colour: bool
    dimensions: int

    @property
    def calibration(self) -> Calibration: ...

    def signatures(self, scene: Scene, frames: Points) -> Floats:
        """A unit-length float32 row per frame."""
