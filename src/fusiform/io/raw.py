"""Camera raw files, by way of LibRaw."""

import io
import re
from contextlib import suppress
from typing import IO

from PIL import ExifTags, Image

from fusiform.io.limits import MAX_PIXELS

NAME = re.compile(
    r"\.(3fr|arw|cr[23w]|dcr|dng|erf|iiq|kdc|mos|mrw|nef|nrw|orf|pef|raf|rw[2l]|sr[2fw])$",
    re.IGNORECASE,
)
LEAST_PREVIEW = 1600
"""A preview is used if its longer side has this many pixels, or half of the sensor's."""
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)
"""EXIF's numbers, by LibRaw's."""


def opened(file: IO[bytes]) -> Image.Image:
    """Return the camera's own JPEG in `file`, or else the sensor's data developed at half size."""
    import rawpy

    with rawpy.imread(file) as raw:  # type: ignore[arg-type]
        sizes = raw.sizes
        if sizes.raw_width * sizes.raw_height > MAX_PIXELS:
            raise Image.DecompressionBombError
        enough = min(LEAST_PREVIEW, max(sizes.width, sizes.height) // 2)
        picture: Image.Image | None = None
        with suppress(rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
            data = raw.extract_thumb().data
            if isinstance(data, bytes):
                picture = Image.open(io.BytesIO(data), formats=["JPEG"])
            else:
                picture = Image.fromarray(data)
        if picture is None or max(picture.size) < enough:
            is_large = enough == LEAST_PREVIEW
            developed = raw.postprocess(half_size=is_large, use_camera_wb=True, user_flip=0)
            picture = Image.fromarray(developed)
        exif = picture.getexif()
        exif[ExifTags.Base.Orientation] = _ORIENTATIONS[sizes.flip & 7]
        if (taken := raw.other.timestamp).year > 1970:
            details = exif.get_ifd(ExifTags.IFD.Exif)
            details[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
    return picture
