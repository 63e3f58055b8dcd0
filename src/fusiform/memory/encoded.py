"""What a memory keeps of a file that it has searched, and of a face that a user drew in one."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from PIL import Image

from fusiform.arrays import Floats, Points
from fusiform.geometry import crops
from fusiform.geometry.alignments import Box
from fusiform.geometry.detections import Detections
from fusiform.geometry.scene import Scene
from fusiform.io.photos import Source, read
from fusiform.memory.file_identity import miniature_of, pixel_digest_of
from fusiform.memory.moments import STILL
from fusiform.memory.store.faces import Places
from fusiform.perception import Perception
from fusiform.results import Moment
from fusiform.sighting import Sighting
from fusiform.tracking import LOOKS_PER_SECOND

THUMBNAIL_SIDE = 128
THUMBNAIL_ALIGNMENT = np.array([64 + 64j, 84])
"""Large enough for any encoder to work from, should the photo be gone."""


@dataclass(frozen=True, eq=False)
class EncodedPhoto:
    """A photo's faces, in displayed pixels. Arrays have a row per face."""

    width: int
    height: int
    finder: str
    min_face: float | None
    """The narrowest face looked for. None if it was not searched."""
    detections: Detections
    signatures: Floats
    thumbnails: Sequence[bytes]
    pixel_digest: bytes = b""
    miniature: bytes = b""
    moments: Sequence[Moment] = ()
    """Each face's, if there are several pages or frames."""

    @classmethod
    def of(cls, sighting: Sighting, finder: str) -> Self:
        """Return what to keep of a `sighting` in colour and with signatures, by this `finder`."""
        photo, signatures = sighting.scene.photo, sighting.signatures
        assert signatures is not None
        detections, digest = (
            sighting.detections.scaled(photo.reduction),
            pixel_digest_of(photo.pixels),
        )
        if sighting.moments:  # Many videos start with one black frame.
            seen = repr(list(sighting.moments)).encode() + detections.alignments.round().tobytes()
            digest = hashlib.sha256(digest + seen).digest()[: len(digest)]
        return cls(
            width=photo.width,
            height=photo.height,
            finder=finder,
            min_face=photo.min_face,
            detections=detections,
            signatures=signatures,
            thumbnails=[_thumbnail(*view) for view in sighting.portraits()],
            pixel_digest=digest,
            miniature=miniature_of(photo.pixels),
            moments=sighting.moments,
        )

    @property
    def places(self) -> Places:
        """Where and when its faces are."""
        return Places(self.detections.alignments, self.moments or [STILL] * len(self.detections))

    def index_of(self, face: int | None) -> int:
        """Return the row of a `face` counted from 1. None is the main one, or the longest seen."""
        if face is not None:
            return face - 1
        seconds = [(own.end or 0) - (own.start or 0) for own in self.moments]
        return int(np.argmax(seconds)) if seconds else 0

    def with_face(self, drawn: Self) -> Self:
        """Return it with the face of `drawn` as its last."""
        return replace(
            self,
            detections=Detections.concatenate([self.detections, drawn.detections]),
            signatures=np.concatenate([self.signatures, drawn.signatures]),
            thumbnails=[*self.thumbnails, *drawn.thumbnails],
            moments=[*self.places.moments, *drawn.places.moments],
        )


def encode_file(perception: Perception, source: Source) -> EncodedPhoto:
    """Return the faces that `perception` finds in `source`, or raise `PhotoError`."""
    (sighting,) = perception.sightings([source], colour=True)
    return EncodedPhoto.of(sighting, perception.finder.name)


def encode_box(
    perception: Perception, source: Source, box: Box, time: float | None, page: int | None
) -> EncodedPhoto:
    """Return the face in `box` at this `time` or `page` of `source`, as `perception` encodes it.

    Raises `PhotoError` if that cannot be read, and `ValueError` if the box is not in the file.
    """
    if time is not None:
        if not 0 <= time < np.inf or isinstance(source, np.ndarray | Image.Image):
            raise ValueError(f"there is no time {time}; that needs a video, and counts from 0")
        photo = perception.read(read(source, colour=True, time=time).pixels, colour=True)
        half_look = 0.5 / LOOKS_PER_SECOND
        moment = Moment(max(time - half_look, 0), time + half_look, time)
    else:
        photo = perception.read(source, colour=True)
        page = 1 if page is None else page
        if not 1 <= page <= photo.pages:
            raise ValueError(f"there is no page {page}; the last is {photo.pages}")
        moment = Moment(page=page) if photo.pages > 1 else STILL
        photo = perception.read(source, colour=True, page=page) if page > 1 else photo
    scene = Scene(photo)
    drawn = perception.in_boxes(scene, [box])
    sighting = Sighting(scene, drawn, perception.signatures(scene, drawn.alignments))
    encoded = EncodedPhoto.of(sighting, perception.finder.name)
    return replace(encoded, min_face=None, pixel_digest=b"", miniature=b"", moments=[moment])


def _thumbnail(scene: Scene, alignment: Points) -> bytes:
    file = io.BytesIO()
    face = crops.crop(scene.photo.pixels, alignment, THUMBNAIL_SIDE, THUMBNAIL_ALIGNMENT)
    Image.fromarray(face).save(file, "JPEG", quality=85)
    return file.getvalue()
