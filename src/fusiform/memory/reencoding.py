"""Giving a memory's faces the signatures of another encoder."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.encoders.interface import Encoder
from fusiform.errors import PhotoError
from fusiform.geometry.scene import Scene
from fusiform.io.photos import read
from fusiform.memory.sightings import THUMBNAIL_ALIGNMENT, digest_of, file_of
from fusiform.memory.state import MemoryState
from fusiform.memory.store import to_blob
from fusiform.parallel import ordered_map

log = logging.getLogger(__name__)

REPORT_EVERY = 500


@dataclass(frozen=True, eq=False)
class _Stored:
    paths: list[str]
    digest: bytes
    faces: list[int]
    alignments: Points
    thumbnails: list[bytes]


def replace_signatures(state: MemoryState, encoder: Encoder, jobs: int | None) -> int:
    """Returns how many photos could not be read, and were encoded from their thumbnails."""

    def encode(photo: _Stored) -> tuple[list[int], Floats, bool]:
        signatures = _from_file(encoder, photo)
        if signatures is not None:
            return photo.faces, signatures, False
        scenes = (Scene(read(thumbnail, colour=True)) for thumbnail in photo.thumbnails)
        rows = [encoder.signatures(scene, THUMBNAIL_ALIGNMENT[None]) for scene in scenes]
        return photo.faces, np.vstack(rows), True

    missing, total = 0, state.store.value("SELECT count(DISTINCT photo) FROM faces")
    encoded = ordered_map(encode, _stored(state), jobs)
    for done, (faces, signatures, is_missing) in enumerate(encoded, 1):
        if done % REPORT_EVERY == 0:
            log.info("Encoded %d of %d photos", done, total)
        rows = zip(map(to_blob, signatures), faces, strict=True)
        state.store.run_many("UPDATE signatures SET vector = ? WHERE face = ?", rows)
        missing += is_missing
    return missing


def _stored(state: MemoryState) -> Iterator[_Stored]:
    store, catalogue = state.store, state.catalogue
    query = "SELECT id, digest FROM photos WHERE id IN (SELECT photo FROM faces)"
    for photo, digest in store.run(query).fetchall():
        faces, alignments = catalogue.faces(photo)
        thumbnails = [
            store.value("SELECT jpeg FROM thumbnails WHERE face = ?", face) for face in faces
        ]
        yield _Stored(catalogue.paths(photo), digest, faces, alignments, thumbnails)


def _from_file(encoder: Encoder, stored: _Stored) -> Floats | None:
    for path in stored.paths:
        try:
            if file_of(path) and digest_of(path) == stored.digest:
                photo = read(path, colour=True)
                return encoder.signatures(Scene(photo), stored.alignments / photo.reduction)
        except PhotoError:
            continue
    return None
