"""Pictures of results."""

import io
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps

from fusiform.errors import VideoError
from fusiform.io.photos import Source, read
from fusiform.io.resolution import SMALLEST_MIN_FACE

MAIN_COLOUR = "#ffd23f"
OTHER_COLOUR = "#4cc9f0"
NOTEBOOK_SIDE = 800
MOST_FRAMES, FRAME_SIZE = 48, (480, 360)

Mark = tuple[tuple[int, int, int, int], str]


def marked(
    source: Source, marks: Sequence[Mark], page: int | None = None, time: float | None = None
) -> Image.Image:
    """Return `source` upright and at full size, with `marks` of (box, caption) drawn on it.

    The first stands out. `page` and `time` are as for `read`, though a video needs no time.
    Raises PhotoError if the photo cannot be read.
    """
    whole = partial(read, source, colour=True, min_face=SMALLEST_MIN_FACE, page=page)
    try:
        picture = Image.fromarray(whole(time=time).pixels)
    except VideoError:
        picture = Image.fromarray(whole(time=0).pixels)
    pen = ImageDraw.Draw(picture)
    for index, ((x, y, width, height), caption) in enumerate(marks):
        # A line that suits a large photo would hide its small faces.
        line = max(min(max(picture.size) // 200, width // 16), 2)
        font_size = max(4 * line, 12)
        font = ImageFont.load_default(font_size)
        colour = OTHER_COLOUR if index else MAIN_COLOUR
        pen.rectangle((x, y, x + width - 1, y + height - 1), outline=colour, width=line)
        corner = (x + line, max(y - font_size - line, 0))
        left, top, right, bottom = pen.textbbox(corner, caption, font)
        pen.rectangle((left - line, top - line, right + line, bottom + line), fill=colour)
        pen.text(corner, caption, "black", font)
    return picture


def marked_frames(
    source: Source, frames: Mapping[tuple[int | None, float | None], Sequence[Mark]]
) -> Image.Image:
    """Return a sheet of the first `frames` of `source`, by page and time, with their marks."""
    pictures = {
        f"Page {page}" if page else f"{time:.2f} s": ImageOps.pad(
            marked(source, marks, page, time), FRAME_SIZE, color="white"
        )
        for (page, time), marks in islice(frames.items(), MOST_FRAMES)
    }
    return captioned(pictures)


def side_by_side(pictures: Sequence[Image.Image], title: str, side: int = 320) -> Image.Image:
    """Return `pictures` in a row under a `title`, each in a square of `side` pixels."""
    sheet = Image.new("RGB", (side * max(len(pictures), 1), side + 36), "white")
    for index, picture in enumerate(pictures):
        sheet.paste(ImageOps.pad(picture, (side - 8, side), color="white"), (side * index + 4, 36))
    font = ImageFont.load_default(20)
    ImageDraw.Draw(sheet).text((sheet.width / 2, 18), title, "black", font, anchor="mm")
    return sheet


def captioned(pictures: dict[str, Image.Image], columns: int = 4) -> Image.Image:
    """Return a sheet, `columns` across, of `pictures` of one size, each over its caption."""
    width, height = next(iter(pictures.values())).size
    rows = -(-len(pictures) // columns)
    sheet = Image.new("RGB", (width * min(columns, len(pictures)), rows * (height + 28)), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
    for index, (caption, picture) in enumerate(pictures.items()):
        left, top = width * (index % columns), (height + 28) * (index // columns)
        sheet.paste(picture, (left, top))
        pen.text((left + width / 2, top + height + 14), caption, "black", font, anchor="mm")
    return sheet


def heat_map(similarities: NDArray[np.float32], side: int = 256) -> Image.Image:
    """Return `similarities` as a square of `side` pixels: black for 0, white for 1."""
    levels = (similarities.clip(0, 1) * 255).astype(np.uint8)
    return Image.fromarray(levels if levels.size else np.zeros((1, 1), np.uint8)).resize(
        (side, side), Image.Resampling.NEAREST
    )


def notebook_png(picture: Image.Image) -> bytes:
    """Shrink `picture` in place to suit a notebook, and return it as a PNG file."""
    picture.thumbnail((NOTEBOOK_SIDE, NOTEBOOK_SIDE))
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()
