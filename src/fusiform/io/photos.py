"""Any photo in, one kind of array out: upright, 8-bit, and no larger than its faces need."""

import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TypeGuard

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageSequence

from fusiform.errors import PhotoError, VideoError
from fusiform.io import video
from fusiform.io.decoders import PathLike as PathLike
from fusiform.io.decoders import Source as Source
from fusiform.io.decoders import deep_colours, eight_bit, opened, orientation_of
from fusiform.io.limits import MAX_PIXELS
from fusiform.io.orientation import swaps_axes, upright
from fusiform.io.resolution import (
    COARSE,
    ENCODING_PIXELS,
    SMALLEST_MIN_FACE,
    Resolution,
    reduction_for,
)

MOST_PAGES = 1000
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
    pages: int = 1
    """How many its file has."""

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
    page: int | None = None,
    time: float | None = None,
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
    page, time
        Which page of a TIFF, from 1, or which second of a video.

    Returns
    -------
    Photo

    Raises
    ------
    PhotoError
        If it is missing, damaged, too large or no image. For a video without a `time`, that is a
        `VideoError`.
    TypeError
        If `source` is of another type.
    ValueError
        If `min_face` is under 20.
    """
    if min_face is not None and not min_face >= SMALLEST_MIN_FACE:
        raise ValueError(f"min_face must be at least {SMALLEST_MIN_FACE} pixels, not {min_face}")
    name = name_of(source)
    if time is not None and isinstance(source, str | os.PathLike | bytes):
        source = video.frame_at(source, name, time)
    if colour and _is_ready(source):
        # A trip through Pillow would take longer than finding the faces does.
        height, width = source.shape[:2]
        min_face = min_face or resolution.min_face(width, height)
        return Photo(name, width, height, np.ascontiguousarray(source), 1, min_face)
    with opened(source, name) as image:
        pages = _pages(image) if image is not source else [0]
        if page:
            image.seek(pages[page - 1])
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
    return Photo(name, width, height, pixels, reduction, min_face, sharper, len(pages))


def _pages(image: Image.Image) -> list[int]:
    """The frames that are pages, not previews of them."""
    if image.format != "TIFF" or not getattr(image, "is_animated", False):
        return [0]
    frames = enumerate(islice(ImageSequence.Iterator(image), MOST_PAGES + 1))
    pages = [at for at, own in frames if not own.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1]
    if len(pages) > MOST_PAGES:
        raise PhotoError("the photo", f"over the limit of {MOST_PAGES:,} pages")
    image.seek(0)
    return pages or [0]


def _is_ready(source: Source) -> TypeGuard[NDArray[np.uint8]]:
    return (
        isinstance(source, np.ndarray)
        and source.dtype == np.uint8
        and source.shape[2:] == (3,)
        and 0 < source.size <= 3 * MAX_PIXELS
    )


def is_photo(path: PathLike, *, or_video: bool = False) -> bool:
    """Return whether the file at `path` starts like a photo, `or_video`, whatever its name."""
    try:
        with opened(path, name_of(path)):
            return True
    except PhotoError as error:
        return or_video and isinstance(error, VideoError)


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
        deep = deep_colours(image)
        image.load()
        if drafted:
            reduction //= round(width / drafted[1][2])
        else:
            # Loading a TIFF already turns it upright.
            width, height = image.size
        orientation = orientation_of(image)
        flat = _flattened(deep if deep and deep.size == image.size else image, mode)
        pixels = np.asarray(flat.reduce(reduction) if reduction > 1 else flat)
        if draft:
            image.close()
    size = (height, width) if swaps_axes(orientation) else (width, height)
    return upright(pixels, orientation), size


def _flattened(image: Image.Image, mode: str) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(eight_bit(np.asarray(image), "the photo"))
    elif image.mode == "LAB":
        image = image.convert("RGB")
    elif image.has_transparency_data:
        image = image if image.mode == "RGBA" else image.convert("RGBA")
        paper = Image.new(mode, image.size, "white")
        paper.paste(image.convert(mode), mask=image.getchannel("A"))
        return paper
    return image if image.mode == mode else image.convert(mode)
