"""Moving a memory's faces to another finder and encoder."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.errors import PhotoError
from fusiform.geometry.alignments import coincidences
from fusiform.geometry.scene import Scene
from fusiform.io.photos import read
from fusiform.memory import intake
from fusiform.memory.encoded import THUMBNAIL_ALIGNMENT, EncodedPhoto
from fusiform.memory.file_identity import digest_of, file_of
from fusiform.memory.moments import STILL
from fusiform.memory.places import SAME_FACE_OVERLAP, best_pairs, likeness, paired
from fusiform.memory.store import Store
from fusiform.memory.store.faces import Places
from fusiform.memory.store.photos import StoredPhoto
from fusiform.parallel import ordered_map
from fusiform.perception import Perception
from fusiform.sighting import Sighting

log = logging.getLogger(__name__)

REPORT_EVERY = 500
MOST_RESIZING = 1.6
"""Two finders' widths for one face differ by less than this factor."""


@dataclass(frozen=True, eq=False)
class _PhotoToEncode:
    stored: StoredPhoto
    paths: list[str]
    faces: list[int]
    places: Places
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
            view = encoded.detections[at], encoded.thumbnails[at], encoded.places.moments[at]
            store.faces.move(photo.faces[row], *view)
        if photo.stored.finder:
            intake.add_missing_faces(store, photo.stored.id, encoded)
    return missing


def _load(store: Store) -> Iterator[_PhotoToEncode]:
    last = 0
    while block := store.photos.after(last, REPORT_EVERY):
        for photo in block:
            faces, places = store.faces.in_photo(photo.id)
            thumbnails = [store.faces.thumbnail(face) for face in faces]
            yield _PhotoToEncode(photo, store.photos.paths(photo.id), faces, places, thumbnails)
        last = block[-1].id


def _encode(perception: Perception, photo: _PhotoToEncode) -> _Outcome:
    sighting, (alignments, moments) = _sighting(perception, photo), photo.places
    if sighting is None:
        return _Outcome(_from_thumbnails(perception, photo), None, {})
    encoded, scene = EncodedPhoto.of(sighting, perception.finder.name), sighting.scene
    if {*moments, *encoded.moments} - {STILL}:
        signatures = _from_thumbnails(perception, photo)
        merits = partial(likeness, perception.encoder.calibration, signatures, encoded.signatures)
        rows = paired(photo.places, encoded.places, merits)
        found_as = {row: at for at, row in enumerate(rows) if row is not None}
    else:
        signatures = np.empty((len(photo.faces), perception.encoder.dimensions), np.float32)
        found_as = dict(_matches(alignments, encoded.detections.alignments))
        lost = [row for row in range(len(photo.faces)) if row not in found_as]
        signatures[lost] = perception.signatures(scene, alignments[lost] / scene.photo.reduction)
    # An encoder does best on the alignments of the finder that its later photos will get.
    signatures[list(found_as)] = encoded.signatures[list(found_as.values())]
    return _Outcome(signatures, encoded, found_as)


def _from_thumbnails(perception: Perception, photo: _PhotoToEncode) -> Floats:
    signatures = np.empty((len(photo.faces), perception.encoder.dimensions), np.float32)
    for row, thumbnail in enumerate(photo.thumbnails):
        scene = Scene(read(thumbnail, colour=True))
        signatures[row] = perception.signatures(scene, THUMBNAIL_ALIGNMENT[None])[0]
    return signatures


def _matches(old: Points, new: Points) -> Iterator[tuple[int, int]]:
    shares = coincidences(new[None], old[:, None])
    resizing = np.divide.outer(abs(old[:, 1]), abs(new[:, 1]))
    shares[np.maximum(resizing, 1 / resizing) > MOST_RESIZING] = 0
    return best_pairs(shares, SAME_FACE_OVERLAP)


def _sighting(perception: Perception, photo: _PhotoToEncode) -> Sighting | None:
    for path in photo.paths:
        try:
            if file_of(path) and digest_of(path) == photo.stored.digest:
                (sighting,) = perception.sightings([path], colour=True)
                return sighting
        except PhotoError:
            continue
    return None
