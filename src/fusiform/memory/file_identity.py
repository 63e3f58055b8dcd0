"""Telling whether a photo was met before: cheaply by its file's stamp, surely by its digest.

An edited one is told by its pixels.
"""

import hashlib
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from fusiform.errors import PhotoError
from fusiform.finders.table import finder_row
from fusiform.io import orientation, video
from fusiform.io.photos import PathLike, Source, name_of, read
from fusiform.memory.store import Store
from fusiform.memory.store.photos import File, StoredPhoto

LARGEST_FILE = 4 * 2**30
"""Of a photo. A video may be of any size."""
MINIATURE_SIDE = 4
MINIATURE_TOLERANCE = 3
"""In levels of 255: how far resizing or compressing a photo may move its miniature."""


def file_of(source: Source) -> File | None:
    """Return the path and stamp of `source`, or None if it is not a path.

    Raises `PhotoError` if the file is missing, is not a regular file, or is too large.
    """
    if not isinstance(source, str | os.PathLike):
        return None
    try:
        status = os.stat(source)
    except OSError as error:
        raise PhotoError(name_of(source), error.strerror or str(error)) from error
    if not stat.S_ISREG(status.st_mode):
        raise PhotoError(name_of(source), "not a file")
    if status.st_size > LARGEST_FILE and not _is_video(source):
        raise PhotoError(name_of(source), "over the limit of 4 GB")
    # Tag editors can keep the modification time, but not the change time.
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return File(os.path.abspath(source), stamp)


def _is_video(path: PathLike) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return bool(video.container_of(file.read(16)))
    return False


def digest_of(source: Source) -> bytes:
    """Return the SHA-256 of the bytes of `source`, or of its pixels if it is already decoded.

    Raises `PhotoError` if it cannot be read.
    """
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


def pixel_digest_of(pixels: NDArray[np.uint8]) -> bytes:
    """Return a hash of the histogram of RGB `pixels`, which not even an orientation tag changes."""
    counts = [cv2.calcHist([pixels], [channel], None, [256], [0, 256]) for channel in range(3)]
    return hashlib.sha256(np.array(counts, "<u4").tobytes()).digest()[:16]


def miniature_of(pixels: NDArray[np.uint8]) -> bytes:
    """Return the mean colours of RGB `pixels` on a grid far too coarse to show anyone."""
    bands = np.array_split(pixels, MINIATURE_SIDE)
    cells = (cell for band in bands for cell in np.array_split(band, MINIATURE_SIDE, axis=1))
    return bytes(round(level) for cell in cells for level in cv2.mean(cell)[:3])


def describe_if_old(store: Store, photo: StoredPhoto, sources: Iterable[Source]) -> None:
    """Give `store` the means to tell an edit of `photo`, if it was scanned before they were kept.

    They come from the first of `sources` that still holds it, if any does.
    """
    min_face, resolution = store.settings.min_face(), finder_row(store.settings.finder()).resolution
    for source in [] if photo.miniature else sources:
        with suppress(PhotoError):
            file_of(source)  # It refuses what is too large to read.
            if digest_of(source) == photo.digest:
                pixels = read(source, colour=True, min_face=min_face, resolution=resolution).pixels
                store.photos.describe(photo.id, pixel_digest_of(pixels), miniature_of(pixels))
                return


def turn_between(original: StoredPhoto, edited: StoredPhoto) -> int | None:
    """Return the EXIF orientation that makes `original` look like `edited`, if any does."""
    if not (original.miniature and edited.miniature):
        return None
    old, new = (
        np.frombuffer(photo.miniature or b"", np.uint8).reshape(MINIATURE_SIDE, MINIATURE_SIDE, 3)
        for photo in (original, edited)
    )
    for turn in range(1, 9):
        aspect = (original.width / original.height) ** (-1 if orientation.swaps_axes(turn) else 1)
        difference = cv2.absdiff(orientation.upright(old, turn), new).max()
        if difference <= MINIATURE_TOLERANCE and np.isclose(
            edited.width / edited.height, aspect, 0.02
        ):
            return turn
    return None
