"""Whole photos for the page, from no file but those that the memory lists."""

import io
import os
from contextlib import suppress

from PIL import Image

from fusiform.errors import PhotoError, RequestError, VideoError
from fusiform.io.photos import Source, read
from fusiform.io.resolution import ENCODING_PIXELS, Resolution
from fusiform.memory import queries
from fusiform.memory.file_identity import digest_of, file_of
from fusiform.memory.store import Store
from fusiform.memory.store.photos import File
from fusiform.results import Face
from fusiform.review.session import Session

SIDES = {"tile": 480, "whole": 2048}
_CHANGED = "The file has changed since it was scanned. Scan its folder again."


def listed_file(session: Session, photo: int) -> File:
    """Return a file in the memory of `session` that still holds `photo`, or raise RequestError."""

    def listing(store: Store) -> tuple[list[File], bytes]:
        files = store.photos.files([photo]).get(photo, [])
        return files, store.photos.with_id(photo).digest if files else b""

    (files, digest), reason = session.read(listing), "The memory has no file for this photo."
    for scanned in files:
        if not os.path.isfile(scanned.path):
            reason = "The file has been moved or deleted, or its drive is not connected."
            continue
        reason = "The file cannot be read."
        with suppress(PhotoError):
            if (file := file_of(scanned.path)) and (
                file == scanned or digest_of(file.path) == digest
            ):
                return file
            reason = _CHANGED
    raise RequestError(reason)


def face_in(session: Session, photo: int, face: int | None) -> Face | None:
    """Return this `face` of `photo` in the memory of `session`, or else its main face, if any."""
    faces = session.read(lambda store: queries.remembered_faces(store, [photo])[photo])
    return next((own for own in faces if own.id == face), next(iter(faces), None))


def preview(session: Session, photo: int, face: int | None, side: int) -> bytes:
    """Return a JPEG of `photo` in at most `side` pixels: the frame or page that shows `face`.

    Raises `RequestError` if no file that the memory of `session` lists still holds it.
    """
    file = listed_file(session, photo)
    picture, _ = reduced(file.path, side, face_in(session, photo, face))
    if file_of(file.path) != file:
        raise RequestError(_CHANGED)
    return jpeg(picture)


def reduced(source: Source, side: int, face: Face | None) -> tuple[Image.Image, float]:
    """Return `source` at the moment of `face`, in at most `side` pixels, and that scale."""
    # The reader halves a photo while its smallest face keeps enough pixels: here, while `side` do.
    reach = Resolution(ENCODING_PIXELS, share_of_longer_side=ENCODING_PIXELS / side)
    time, page = (face.time, face.page) if face else (None, None)
    try:
        photo = read(source, colour=True, resolution=reach, time=time, page=page)
    except VideoError:
        photo = read(source, colour=True, resolution=reach, time=0)
    picture = Image.fromarray(photo.pixels)
    picture.thumbnail((side, side), Image.Resampling.BILINEAR)
    return picture, picture.width / photo.width


def jpeg(picture: Image.Image) -> bytes:
    """Return `picture` as a JPEG with no metadata."""
    picture.save(file := io.BytesIO(), "JPEG", quality=88)
    return file.getvalue()
