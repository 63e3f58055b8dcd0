"""What a photo's file says of it, read without decoding if the format allows."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from PIL import ExifTags, Image, IptcImagePlugin

from fusiform.errors import VideoError
from fusiform.io import video
from fusiform.io.decoders import Source, opened, orientation_of
from fusiform.io.orientation import swaps_axes
from fusiform.io.photos import name_of

_UTF8 = b"\x1b%G"


@dataclass(frozen=True)
class Metadata:
    """What a photo's file says of it."""

    orientation: int
    """As EXIF numbers it."""
    stored_size: tuple[int, int]
    """The width and height before that."""
    xmp: bytes = b""
    keywords: tuple[str, ...] = ()
    """From IPTC's older block."""
    colour_profile: bytes = b""
    """Its ICC profile, if that is for RGB."""

    @property
    def displayed_size(self) -> tuple[int, int]:
        """The width and height after the orientation."""
        return self.stored_size[::-1] if swaps_axes(self.orientation) else self.stored_size


def metadata(source: Source) -> Metadata:
    """Return what `source` says, without decoding if the format allows, or raise PhotoError."""
    with opened(source, name_of(source)) as image:
        # Some decoders turn the picture themselves.
        is_turned = "original_orientation" in image.info or image.format == "TIFF"
        orientation = image.info.get("original_orientation") or orientation_of(image)
        size = image.size[::-1] if is_turned and swaps_axes(orientation) else image.size
        profile = image.info.get("icc_profile") if image.mode.startswith("RGB") else None
        xmp = bytes(image.info.get("xmp") or b"")
        return Metadata(orientation, size, xmp, _keywords(image), profile or b"")


def metadata_of_file(path: str) -> Metadata:
    """Do as `metadata` for the photo or video at `path`. A video is given a size of zero."""
    try:
        return metadata(path)
    except VideoError:
        return Metadata(1, (0, 0), video.xmp(path, path))


def _keywords(image: Image.Image) -> tuple[str, ...]:
    with suppress(Exception):  # Viewers do without metadata that is broken.
        fields = IptcImagePlugin.getiptcinfo(image) or {}  # type: ignore[arg-type]
        if dump := image.info.get("Raw profile type iptc"):  # Which is where a PNG keeps them.
            block = bytes.fromhex(dump.split(maxsplit=2)[2])
            found = re.finditer(rb"\x1c\x02\x19(..)", block, re.DOTALL)
            fields[2, 25] = [block[own.end() :][: int.from_bytes(own[1])] for own in found]
            fields[1, 90] = _UTF8 if _UTF8 in block else b""
        words, is_utf8 = fields.get((2, 25), []), fields.get((1, 90)) == _UTF8
        listed = words if isinstance(words, list) else [words]
        return tuple(word.decode("utf-8" if is_utf8 else "cp1252", "replace") for word in listed)
    return ()


def date_taken(source: Source) -> datetime | None:
    """Return when `source` says that it was taken, or raise PhotoError.

    That is by the camera's clock. Failing it, the time of digitising or of the last change serves.
    """
    if isinstance(source, np.ndarray):
        return None
    try:
        with opened(source, name_of(source)) as image:
            texts = _exif_dates(image)
    except VideoError:
        assert isinstance(source, str | os.PathLike | bytes)
        texts = video.dates(source, name_of(source))
    for text in texts:
        with suppress(TypeError, ValueError):  # An unset clock gives blanks or zeros.
            return datetime(*map(int, re.findall("[0-9]+", text)[:6]))  # type: ignore[arg-type]
    return None


def _exif_dates(image: Image.Image) -> list[str]:
    with suppress(Exception):  # EXIF may be broken.
        exif, tags = Image.Image.getexif(image), ExifTags.Base  # A PNG's own would decode it all.
        found = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
        order = tags.DateTimeOriginal, tags.DateTimeDigitized, tags.DateTime
        return [str(found.get(tag)) for tag in order]
    return []
