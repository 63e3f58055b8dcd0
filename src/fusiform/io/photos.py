"""Any photo in, one kind of array out: upright, 8-bit, and no larger than its faces need."""

import io
import os
import re
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeGuard

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from fusiform.errors import PhotoError
from fusiform.io.limits import MAX_PIXELS
from fusiform.io.orientation import swaps_axes, upright
from fusiform.io.resolution import (
    COARSE,
    ENCODING_PIXELS,
    SMALLEST_MIN_FACE,
    Resolution,
    reduction_for,
)

PathLike = str | os.PathLike[str]
Source = PathLike | bytes | Image.Image | NDArray[Any]

# Naming the formats keeps Pillow from handing a stray PostScript file to Ghostscript.
FORMATS = ("JPEG", "PNG", "HEIF", "GIF", "PPM", "BMP", "WEBP", "TIFF", "AVIF", "JPEG2000")
_DRAFTABLE = ("JPEG", "MPO")

# Threads take turns at large decodes, so that memory does not grow with the cores.
_LARGE_PIXELS = 16_000_000
_large_decode = threading.Lock()


@dataclass(frozen=True, eq=False)
class Photo:
    """A decoded photo, upright and perhaps reduced."""

    name: str
    width: int
    height: int
    """The size as displayed, before any reduction."""
    pixels: NDArray[np.uint8]
    """Grey (rows, columns) or RGB (rows, columns, 3)."""
    reduction: float
    """Displayed pixels to one of `pixels`."""
    min_face: float
    """The narrowest face to look for, in displayed pixels."""
    sharper: Callable[[], "Photo"] | None = None
    """Decodes it again, if it was reduced so far that a narrow face has too few pixels."""

    @property
    def grey(self) -> NDArray[np.uint8]:
        """The pixels in grey."""
        return self.pixels if self.pixels.ndim == 2 else grey_of(self.pixels)


def grey_of(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return the luma of `rgb` pixels."""
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)


def name_of(source: Source) -> str:
    """Return what to call `source` in a message: its path, if it has one."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the photo"


def located(source: Source) -> Source:
    """Return `source` as a process in another folder must name it."""
    return os.path.join(os.getcwd(), source) if isinstance(source, str | os.PathLike) else source


def read(
    source: Source,
    *,
    colour: bool = False,
    min_face: float | None = None,
    resolution: Resolution = COARSE,
) -> Photo:
    """Decode a photo by its content, upright and in 8 bits.

    Parameters
    ----------
    source
        A path, a file's bytes, a Pillow image, or a grey, RGB or RGBA array.
    colour
        Whether to give RGB or grey.
    min_face
        The narrowest face that will be looked for; by default the usual at this `resolution`.
    resolution
        The finder's. Large photos are halved for as long as the narrowest face keeps the pixels
        that it needs. Those that are slow to decode twice also keep what an encoder needs.

    Returns
    -------
    Photo

    Raises
    ------
    PhotoError
        If it is missing, damaged, too large or no image.
    TypeError
        If `source` is of another type.
    ValueError
        If `min_face` is under 20.
    """
    if min_face is not None and not min_face >= SMALLEST_MIN_FACE:
        raise ValueError(f"min_face must be at least {SMALLEST_MIN_FACE} pixels, not {min_face}")
    name = name_of(source)
    if colour and _is_ready(source):
        # A trip through Pillow would take longer than finding the faces does.
        height, width = source.shape[:2]
        min_face = min_face or resolution.min_face(width, height)
        return Photo(name, width, height, np.ascontiguousarray(source), 1, min_face)
    with _opened(source, name) as image:
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        usual = resolution.min_face(*image.size)
        min_face = min_face or usual
        narrowest, sharper = min(min_face, usual), None
        reduction = reduction_for(narrowest, ENCODING_PIXELS)
        coarser = reduction_for(narrowest, resolution.pixels)
        if coarser > reduction and (image.format in _DRAFTABLE or image is source):
            reduction, sharper = coarser, partial(read, source, colour=colour, min_face=narrowest)
        mode = "RGB" if colour else "L"
        # Drafting would shrink the caller's own image.
        pixels, (width, height) = _decode(image, mode, reduction, draft=image is not source)
    return Photo(name, width, height, pixels, reduction, min_face, sharper)


def _is_ready(source: Source) -> TypeGuard[NDArray[np.uint8]]:
    return (
        isinstance(source, np.ndarray)
        and source.dtype == np.uint8
        and source.shape[2:] == (3,)
        and 0 < source.size <= 3 * MAX_PIXELS
    )


@dataclass(frozen=True)
class Metadata:
    """A photo's EXIF orientation, its XMP packet, and its ICC profile if that is for RGB."""

    orientation: int
    xmp: bytes
    colour_profile: bytes = b""


def metadata(source: Source) -> Metadata:
    """Return what `source` says, without decoding if the format allows, or raise PhotoError."""
    with _opened(source, name_of(source)) as image:
        # The HEIC decoder turns the picture itself, and says how.
        orientation = image.info.get("original_orientation") or _orientation(image)
        profile = image.info.get("icc_profile") if image.mode.startswith("RGB") else None
        return Metadata(orientation, bytes(image.info.get("xmp") or b""), profile or b"")


def date_taken(source: Source) -> datetime | None:
    """Return when the EXIF of `source` says that it was taken, or raise PhotoError.

    That is by the camera's clock. Failing it, the time of digitising or of the last change serves.
    """
    if isinstance(source, np.ndarray):
        return None
    tags = ExifTags.Base
    with _opened(source, name_of(source)) as image, suppress(Exception):  # EXIF may be broken.
        exif = Image.Image.getexif(image)  # A PNG's own method would decode all of it.
        found = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
        for tag in tags.DateTimeOriginal, tags.DateTimeDigitized, tags.DateTime:
            parts = [int(part) for part in re.findall("[0-9]+", str(found.get(tag)))[:6]]
            with suppress(TypeError, ValueError):  # An unset clock gives blanks or zeros.
                return datetime(*parts)  # type: ignore[arg-type]
    return None


def is_photo(path: PathLike) -> bool:
    """Return whether the file at `path` starts like a photo, whatever its name."""
    try:
        with _opened(path, name_of(path)):
            return True
    except PhotoError:
        return False


@cache
def _register_heif() -> None:
    import pi_heif

    pi_heif.register_heif_opener(thumbnails=False)


def _too_large() -> str:
    # Pillow refuses twice its setting, which is the caller's to choose.
    pillows = 2 * (Image.MAX_IMAGE_PIXELS or MAX_PIXELS)
    if pillows < MAX_PIXELS:
        return f"over Pillow's limit of {pillows // 10**6} megapixels; raise Image.MAX_IMAGE_PIXELS"
    return f"over the limit of {MAX_PIXELS // 10**6} megapixels"


@contextmanager
def _opened(source: Source, name: str) -> Iterator[Image.Image]:
    """Open a source, and turn whatever fails while it is open into a `PhotoError`."""
    if not isinstance(source, str | os.PathLike | bytes | Image.Image | np.ndarray):
        raise TypeError(f"a photo is a path, bytes, an image or an array, not {type(source)}")
    _register_heif()
    try:
        if isinstance(source, Image.Image):
            yield source
        elif isinstance(source, np.ndarray):
            yield _from_array(source, name)
        else:
            if not isinstance(source, bytes) and not stat.S_ISREG(Path(source).stat().st_mode):
                raise PhotoError(name, "not a file")
            file = io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb")  # noqa: SIM115
            with file, Image.open(file, formats=FORMATS) as image:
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


def _from_array(array: NDArray[Any], name: str) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim < 2 or array.shape[2:] not in [(), (3,), (4,)] or not array.size:
        raise PhotoError(name, f"an array of shape {array.shape} is not grey, RGB or RGBA")
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise Image.DecompressionBombError
    return Image.fromarray(_eight_bit(array, name))


def _eight_bit(array: NDArray[Any], name: str) -> NDArray[np.uint8]:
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


def _decode(
    image: Image.Image, mode: str, reduction: int, *, draft: bool
) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    """The upright, reduced pixels, and the displayed size."""
    width, height = image.size
    wanted = (max(width // reduction, 1), max(height // reduction, 1))
    drafted = image.draft(mode, wanted) if draft and image.format in _DRAFTABLE else None
    turn: AbstractContextManager[object] = nullcontext()
    if image.width * image.height > _LARGE_PIXELS:
        turn = _large_decode
    with turn:
        image.load()
        if drafted:
            reduction //= round(width / drafted[1][2])
        else:
            # Loading a TIFF already turns it upright.
            width, height = image.size
        orientation = _orientation(image)
        flat = _flattened(image, mode)
        pixels = np.asarray(flat.reduce(reduction) if reduction > 1 else flat)
        if draft:
            image.close()
    size = (height, width) if swaps_axes(orientation) else (width, height)
    return upright(pixels, orientation), size


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Viewers show a photo with broken metadata as it is stored.
        return 1


def _flattened(image: Image.Image, mode: str) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_eight_bit(np.asarray(image), "the photo"))
    elif image.mode == "LAB":
        image = image.convert("RGB")
    elif image.has_transparency_data:
        image = image if image.mode == "RGBA" else image.convert("RGBA")
        paper = Image.new(mode, image.size, "white")
        paper.paste(image.convert(mode), mask=image.getchannel("A"))
        return paper
    return image if image.mode == mode else image.convert(mode)
