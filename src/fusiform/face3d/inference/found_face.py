"""A face in a photo, and the picture of it that inference works on."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fusiform.arrays import Bools, Bytes, Floats, Points
from fusiform.geometry import arcface
from fusiform.geometry.crops import crop
from fusiform.geometry.detections import Detections

SIDE = 128
ALIGNMENT = np.array([64 + 68j, 72])
"""The photo is resampled so that the face lies here."""


@dataclass(frozen=True, eq=False)
class FoundFace:
    """An RGB photo, with the alignment and the five landmarks of a face in it."""

    pixels: Bytes
    alignment: Points
    landmarks: Points | None
    """None if the finder gives only an average face's, which say nothing of this one."""

    @classmethod
    def of(cls, pixels: Bytes, detection: Detections) -> Self:
        """Return the face that one `detection` marks in `pixels`."""
        (alignment,), (landmarks,) = detection.alignments, detection.landmarks
        average = arcface.placed(arcface.TEMPLATE, detection.alignments)
        is_average = abs(landmarks - average).max() < 1e-3 * abs(alignment[1])
        return cls(pixels, alignment, None if is_average else landmarks)

    @property
    def key(self) -> bytes:
        """The same for copies of a photo, which must not count twice."""
        return hashlib.sha256(self.resampled()[0].tobytes()).digest()

    def resampled(self, factor: int = 1) -> tuple[Floats, Bools]:
        """Return the picture from 0 to 1, and which of it is inside the photo.

        It has `factor` times the usual pixels across.
        """
        white = np.full(self.pixels.shape[:2], 255, np.uint8)
        picture, inside = (
            crop(own, self.alignment, factor * SIDE, factor * ALIGNMENT)
            for own in (self.pixels, white)
        )
        return np.multiply(picture, 1 / 255, dtype=np.float32), inside == 255

    @cached_property
    def landmarks_in_picture(self) -> Points | None:
        """Where `resampled` puts the landmarks."""
        if self.landmarks is None:
            return None
        centre, axis = self.alignment
        return arcface.placed((self.landmarks - centre) / axis, ALIGNMENT[None])[0]
