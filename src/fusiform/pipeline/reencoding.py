"""Giving a memory's faces the signatures of another encoder."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.encoders.interface import Encoder, Scene
from fusiform.errors import PhotoError
from fusiform.memory.mind import Mind
from fusiform.memory.store import to_blob
from fusiform.parallel import ordered_map
from fusiform.photos import read
from fusiform.pipeline.sightings import THUMBNAIL_FRAME, digest_of, file_of

log = logging.getLogger(__name__)

REPORT_EVERY = 500


@dataclass(frozen=True, eq=False)
class _Stored:
    paths: list[str]
    digest: bytes
    faces: list[int]
    frames: Points
    thumbnails: list[bytes]


def replace_signatures(mind: Mind, encoder: Encoder, jobs: int | None) -> int:
    """Returns how many photos could not be read, and were encoded from their thumbnails."""

    def encode(photo: _Stored) -> tuple[list[int], Floats, bool]:
        signatures = _from_file(encoder, photo)
        if signatures is not None:
            return photo.faces, signatures, False
        scenes = (Scene.of(read(thumbnail, colour=True)) for thumbnail in photo.thumbnails)
        rows = [encoder.signatures(scene, THUMBNAIL_FRAME[None]) for scene in scenes]
        return photo.faces, np.vstack(rows), True

    missing, total = 0, mind.store.value("SELECT count(DISTINCT photo) FROM faces")
    encoded = ordered_map(encode, _stored(mind), jobs)
    for done, (faces, signatures, is_missing) in enumerate(encoded, 1):
        if done % REPORT_EVERY == 0:
            log.info("Encoded %d of %d photos", done, total)
        rows = zip(map(to_blob, signatures), faces, strict=True)
        mind.store.run_many("UPDATE signatures SET vector = ? WHERE face = ?", rows)
        missing += is_missing
    return missing


def _stored(mind: Mind) -> Iterator[_Stored]:
    store, catalogue = mind.store, mind.catalogue
    query = "SELECT id, digest FROM photos WHERE id IN (SELECT photo FROM faces)"
    for photo, digest in store.run(query).fetchall():
        faces, frames = catalogue.faces(photo)
        thumbnails = [
            store.value("SELECT jpeg FROM thumbnails WHERE face = ?", face) for face in faces
        ]
        yield _Stored(catalogue.paths(photo), digest, faces, frames, thumbnails)


def _from_file(encoder: Encoder, stored: _Stored) -> Floats | None:
    for path in stored.paths:
        try:
            if file_of(path) and digest_of(path) == stored.digest:
                photo = read(path, colour=True)
                return encoder.signatures(Scene.of(photo), stored.frames / photo.reduction)
        except PhotoError:
            continue
    return None
