"""Telling whether a photo was met before: cheaply by its file's stamp, surely by its digest."""

import hashlib
import os
import stat
from pathlib import Path

from fusiform.errors import PhotoError
from fusiform.io.photos import Source, name_of, read
from fusiform.memory.store.photos import File

LARGEST_FILE = 4 * 2**30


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
    if status.st_size > LARGEST_FILE:
        raise PhotoError(name_of(source), "over the limit of 4 GB")
    # Tag editors can keep the modification time, but not the change time.
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return File(os.path.abspath(source), stamp)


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
