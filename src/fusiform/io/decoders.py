"""Opening a photo of any format as a Pillow image, by its content."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from fusiform.errors import PhotoError, VideoError
from fusiform.io import heif, jpeg_xl, raw, video
from fusiform.io.limits import MAX_PIXELS

PathLike = str | os.PathLike[str]
Source = PathLike | bytes | Image.Image | NDArray[Any]

# Naming the formats keeps Pillow from handing a stray PostScript file to Ghostscript.
FORMATS = ("JPEG", "PNG", "HEIF", "GIF", "PPM", "BMP", "WEBP", "TIFF", "AVIF", "JPEG2000")
LARGEST_MENDED = 2**27
_JPEG_START, _SCAN, _JPEG_END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"


@cache
def _register_heif() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener(thumbnails=False)


def _too_large() -> str:
    # Pillow refuses twice its setting, which is the caller's to choose.
    pillows = 2 * (Image.MAX_IMAGE_PIXELS or MAX_PIXELS)
    if pillows < MAX_PIXELS:
        return f"over Pillow's limit of {pillows // 10**6} megapixels; raise Image.MAX_IMAGE_PIXELS"
    return f"over the limit of {MAX_PIXELS // 10**6} megapixels"


@contextmanager
def opened(source: Source, name: str) -> Iterator[Image.Image]:
    """Open a source, and turn whatever fails while it is open into a `PhotoError`."""
    if not isinstance(source, str | os.PathLike | bytes | Image.Image | np.ndarray):
        raise TypeError(f"a photo is a path, bytes, an image or an array, not {type(source)}")
    try:
        if isinstance(source, Image.Image):
            yield source
        elif isinstance(source, np.ndarray):
            yield _from_array(source, name)
        else:
            if not isinstance(source, bytes) and not stat.S_ISREG(Path(source).stat().st_mode):
                raise PhotoError(name, "not a file")
            file = io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb")  # noqa: SIM115
            with file, _by_content(file, name) as image:
                yield image
    except PhotoError:
        raise
    except UnidentifiedImageError:
        raise PhotoError(name, "not an image") from None
    except Image.DecompressionBombError:
        raise PhotoError(name, _too_large()) from None
    except MemoryError:
        raise PhotoError(name, "not enough memory to decode it; try fewer --jobs") from None
    except Exception as error:  # Decoders report damage with every kind of exception.
        reason = getattr(error, "strerror", None) or f"damaged image ({str(error).strip()})"
        raise PhotoError(name, reason) from error


def _by_content(file: IO[bytes], name: str) -> Image.Image:
    head = file.read(32)
    file.seek(0)
    if video.container_of(head):
        raise VideoError(name, "a video, where a photo is needed")
    if head.startswith(jpeg_xl.SIGNATURES):
        pixels, tags = jpeg_xl.decoded(file.read())
        image = _from_array(pixels[..., :1] if pixels.shape[2:] == (2,) else pixels, name)
        image.info.update(tags.items())
        # Its decoder has turned it already.
        image.info["original_orientation"] = image.getexif().pop(ExifTags.Base.Orientation, 1)
        return image
    # Most raw files start like a TIFF, which would give only a thumbnail.
    if raw.NAME.search(name) and not head.startswith(_JPEG_START):
        return raw.opened(file)
    if head.startswith(_JPEG_START):
        file = _with_ending(file)
    elif head[4:8] == b"ftyp":
        _register_heif()
        head = file.read(heif.HEAD_BYTES)
    image = Image.open(file, formats=[own for own in FORMATS if own != "HEIF" or own in Image.OPEN])
    if image.format == "HEIF":
        image.info["original_orientation"] = heif.orientation_of(head)
    elif image.format == "TIFF" and ExifTags.Base.DNGVersion in image.getexif():
        file.seek(0)
        return raw.opened(file)
    return image


def _with_ending(jpeg: IO[bytes]) -> IO[bytes]:
    """Some writers leave out the last marker. One that is cut shorter is left to be refused."""
    jpeg.seek(-2, os.SEEK_END)
    has_ending = jpeg.read() == _JPEG_END
    jpeg.seek(0)
    if has_ending or (content := jpeg.read(LARGEST_MENDED)).rfind(_JPEG_END) > content.rfind(_SCAN):
        return jpeg
    mended = io.BytesIO(content + _JPEG_END)
    with Image.open(mended, formats=["JPEG"]) as small:
        if small.width * small.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        small.draft("RGB", (1, 1))
        # Given the marker, the decoder paints whatever is missing in mid grey.
        is_whole = np.any(np.asarray(small)[-1, -1] != 128)
    return io.BytesIO(content + _JPEG_END) if is_whole else jpeg


def deep_colours(image: Image.Image) -> Image.Image | None:
    """Return an `opened` 16-bit colour image in 8 bits, or None if it is another kind.

    Pillow would keep only the high bytes, which are nearly empty if 10 or 12 bits are in use.
    """
    tiles = getattr(image, "tile", None)
    if not (tiles and "RGB;16" in str(tiles[0].args) and image.tell() == 0):
        return None
    image.fp.seek(0)  # type: ignore[attr-defined]
    content = np.frombuffer(image.fp.read(), np.uint8)  # type: ignore[attr-defined]
    deep = cv2.imdecode(content, cv2.IMREAD_UNCHANGED)
    return None if deep is None else Image.fromarray(eight_bit(deep[..., 2::-1], "the photo"))


def _from_array(array: NDArray[Any], name: str) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim < 2 or array.shape[2:] not in [(), (3,), (4,)] or not array.size:
        raise PhotoError(name, f"an array of shape {array.shape} is not grey, RGB or RGBA")
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise Image.DecompressionBombError
    return Image.fromarray(eight_bit(array, name))


def eight_bit(array: NDArray[Any], name: str) -> NDArray[np.uint8]:
    """Rescale from the depth in use: 0 to 1 for floats, or the bits that the brightest needs."""
    if array.dtype == np.uint8:
        return array
    if array.dtype.kind not in "buif" or not np.isfinite(array).all():
        raise PhotoError(name, "its pixels are not all finite numbers")
    brightest = float(array.max())
    # Filters overshoot a little, so white is not quite the limit.
    if array.dtype.kind in "bf" and brightest < 2:
        white = 1
    else:
        white = 2 ** max(int(brightest).bit_length(), 8) - 1
    scaled = np.multiply(array, 255 / white, dtype=np.float32)
    return np.rint(scaled.clip(0, 255, out=scaled), out=scaled).astype(np.uint8)


def orientation_of(image: Image.Image) -> int:
    """Return the EXIF orientation that has yet to be applied to an `opened` image."""
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Viewers show a photo with broken metadata as it is stored.
        return 1
