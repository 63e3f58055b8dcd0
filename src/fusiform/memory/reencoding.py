"""Giving a memory's faces the signatures of another encoder."""

import logging
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.errors import PhotoError
from fusiform.geometry.scene import Scene
from fusiform.io.photos import read
from fusiform.memory.file_identity import digest_of, file_of
from fusiform.memory.intake import THUMBNAIL_ALIGNMENT
from fusiform.memory.store import Store
from fusiform.memory.store.photos import StoredPhoto
from fusiform.parallel import ordered_map
from fusiform.perception import Perception

log = logging.getLogger(__name__)

REPORT_EVERY = 500


@dataclass(frozen=True, eq=False)
class _PhotoToEncode:
    paths: list[str]
    digest: bytes
    faces: list[int]
    alignments: Points
    thumbnails: list[bytes]


def replace_signatures(store: Store, perception: Perception, jobs: int | None) -> int:
    """Give every face in `store` a signature from `perception`, on `jobs` threads.

    Returns how many photos could not be read, and were encoded from their thumbnails.
    """

    def encode(photo: _PhotoToEncode) -> tuple[list[int], Floats, bool]:
        signatures = _from_file(perception, photo)
        if signatures is not None:
            return photo.faces, signatures, False
        scenes = (Scene(read(thumbnail, colour=True)) for thumbnail in photo.thumbnails)
        rows = [perception.signatures(scene, THUMBNAIL_ALIGNMENT[None]) for scene in scenes]
        return photo.faces, np.vstack(rows), True

    missing, photos = 0, store.photos.with_faces()
    encoded = ordered_map(encode, (_load(store, photo) for photo in photos), jobs)
    for done, (faces, signatures, is_missing) in enumerate(encoded, 1):
        if done % REPORT_EVERY == 0:
            log.info("Encoded %d of %d photos", done, len(photos))
        store.faces.replace_signatures(faces, signatures)
        missing += is_missing
    return missing


def _load(store: Store, photo: StoredPhoto) -> _PhotoToEncode:
    faces, alignments = store.faces.in_photo(photo.id)
    thumbnails = [store.faces.thumbnail(face) for face in faces]
    return _PhotoToEncode(store.photos.paths(photo.id), photo.digest, faces, alignments, thumbnails)


def _from_file(perception: Perception, stored: _PhotoToEncode) -> Floats | None:
    for path in stored.paths:
        try:
            if file_of(path) and digest_of(path) == stored.digest:
                photo = perception.read(path, colour=True)
                return perception.signatures(Scene(photo), stored.alignments / photo.reduction)
        except PhotoError:
            continue
    return None
