"""Moving a memory's faces to another finder and encoder."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.errors import PhotoError
from fusiform.geometry.alignments import coincidences
from fusiform.geometry.scene import Scene
from fusiform.io.photos import read
from fusiform.memory import intake
from fusiform.memory.edits import SAME_FACE_OVERLAP
from fusiform.memory.file_identity import digest_of, file_of
from fusiform.memory.intake import THUMBNAIL_ALIGNMENT, EncodedPhoto
from fusiform.memory.store import Store
from fusiform.memory.store.photos import StoredPhoto
from fusiform.parallel import ordered_map
from fusiform.perception import Perception

log = logging.getLogger(__name__)

REPORT_EVERY = 500
MOST_RESIZING = 1.6
"""Two finders' widths for one face differ by less than this factor."""


@dataclass(frozen=True, eq=False)
class _PhotoToEncode:
    stored: StoredPhoto
    paths: list[str]
    faces: list[int]
    alignments: Points
    thumbnails: list[bytes]


@dataclass(frozen=True, eq=False)
class _Outcome:
    signatures: Floats
    """A row for each stored face."""
    encoded: EncodedPhoto | None
    """None if the photo could not be read."""
    found_as: dict[int, int]
    """From the row of each stored face that was found again, to its index in `encoded`."""


def reencode(store: Store, perception: Perception, jobs: int | None) -> int:
    """Search the photos of `store` again with `perception`, and give every face its signature.

    Faces keep their ids, found again or not. Missed ones are added to photos that were scanned.
    Returns how many photos with faces could not be read, and were encoded from their thumbnails.
    """
    missing, total = 0, store.photos.count()
    outcomes = ordered_map(lambda photo: (photo, _encode(perception, photo)), _load(store), jobs)
    for done, (photo, outcome) in enumerate(outcomes, 1):
        if done % REPORT_EVERY == 0:
            log.info("Encoded %d of %d photos", done, total)
        store.faces.replace_signatures(photo.faces, outcome.signatures)
        if (encoded := outcome.encoded) is None:
            missing += bool(photo.faces)
            continue
        store.photos.describe(photo.stored.id, encoded.pixel_digest, encoded.miniature)
        for row, at in outcome.found_as.items():
            store.faces.move(photo.faces[row], encoded.detections[at], encoded.thumbnails[at])
        if photo.stored.finder:
            intake.add_missing_faces(store, photo.stored.id, encoded)
    return missing


def _load(store: Store) -> Iterator[_PhotoToEncode]:
    last = 0
    while block := store.photos.after(last, REPORT_EVERY):
        for photo in block:
            faces, alignments = store.faces.in_photo(photo.id)
            thumbnails = [store.faces.thumbnail(face) for face in faces]
            yield _PhotoToEncode(photo, store.photos.paths(photo.id), faces, alignments, thumbnails)
        last = block[-1].id


def _encode(perception: Perception, photo: _PhotoToEncode) -> _Outcome:
    signatures = np.empty((len(photo.faces), perception.encoder.dimensions), np.float32)
    scene = _scene(perception, photo)
    if scene is None:
        for row, thumbnail in enumerate(photo.thumbnails):
            own = Scene(read(thumbnail, colour=True))
            signatures[row] = perception.signatures(own, THUMBNAIL_ALIGNMENT[None])[0]
        return _Outcome(signatures, None, {})
    encoded = intake.encode_scene(perception, scene)
    # An encoder does best on the alignments of the finder that its later photos will get.
    found_as = dict(_matches(photo.alignments, encoded.detections.alignments))
    signatures[list(found_as)] = encoded.signatures[list(found_as.values())]
    lost = [row for row in range(len(photo.faces)) if row not in found_as]
    signatures[lost] = perception.signatures(scene, photo.alignments[lost] / scene.photo.reduction)
    return _Outcome(signatures, encoded, found_as)


def _matches(old: Points, new: Points) -> Iterator[tuple[int, int]]:
    shares = np.reshape([coincidences(new, alignment) for alignment in old], (len(old), len(new)))
    resizing = np.divide.outer(abs(old[:, 1]), abs(new[:, 1]))
    shares[np.maximum(resizing, 1 / resizing) > MOST_RESIZING] = 0
    while shares.max(initial=0) > SAME_FACE_OVERLAP:
        row, column = map(int, np.unravel_index(shares.argmax(), shares.shape))
        yield row, column
        shares[row], shares[:, column] = 0, 0


def _scene(perception: Perception, photo: _PhotoToEncode) -> Scene | None:
    for path in photo.paths:
        try:
            if file_of(path) and digest_of(path) == photo.stored.digest:
                return Scene(perception.read(path, colour=True))
        except PhotoError:
            continue
    return None
