"""From a user's photo to what a memory stores about it."""

import hashlib
import io
import os
import stat
from pathlib import Path

import numpy as np
from PIL import Image

from fusiform.arrays import Points
from fusiform.errors import PhotoError
from fusiform.geometry import crops
from fusiform.geometry.scene import Scene
from fusiform.io.photos import Source, name_of, read
from fusiform.memory.catalogue import File, Sighting
from fusiform.perception import Perception

THUMBNAIL_SIDE = 128
THUMBNAIL_ALIGNMENT = np.array([64 + 64j, 84])
"""Large enough for either encoder to work from, should the photo be gone."""
LARGEST_FILE = 4 * 2**30


def file_of(source: Source) -> File | None:
    """None for a photo that is held in memory."""
    if not isinstance(source, str | os.PathLike):
        return None
    try:
        status = os.stat(source)
    except OSError as error:
        raise PhotoError(name_of(source), error.strerror or str(error)) from error
    if not stat.S_ISREG(status.st_mode):
        raise PhotoError(name_of(source), "not a file")
    if status.st_size > LARGEST_FILE:
        raise PhotoError(name_of(source), "over the limit of 4 GB")
    # Tag editors can keep the modification time, but not the change time.
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return File(os.fsencode(os.path.abspath(source)), stamp)


def digest_of(source: Source) -> bytes:
    if isinstance(source, bytes):
        return hashlib.sha256(source).digest()
    if not isinstance(source, str | os.PathLike):
        pixels = read(source, colour=True).pixels
        return hashlib.sha256(repr(pixels.shape).encode() + pixels.tobytes()).digest()
    try:
        with Path(source).open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise PhotoError(name_of(source), error.strerror or str(error)) from error


def sight(perception: Perception, source: Source, *, main_face: bool) -> Sighting:
    photo = read(source, colour=True, min_face=perception.min_face)
    scene = Scene(photo)
    detections = perception.detect(scene, main_face=main_face)
    return Sighting(
        width=photo.width,
        height=photo.height,
        searched_from=None if main_face else photo.min_face,
        alignments=detections.alignments * photo.reduction,
        scores=detections.scores,
        signatures=perception.signatures(scene, detections),
        thumbnails=[_thumbnail(scene, alignment) for alignment in detections.alignments],
    )


def _thumbnail(scene: Scene, alignment: Points) -> bytes:
    file = io.BytesIO()
    face = crops.crop(scene.photo.pixels, alignment, THUMBNAIL_SIDE, THUMBNAIL_ALIGNMENT)
    Image.fromarray(face).save(file, "JPEG", quality=85)
    return file.getvalue()
