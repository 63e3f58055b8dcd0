"""Altered versions of a data set, generated from a seed. Sizes are for LFW's 250 px and scale."""

import zlib
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from fusiform.arrays import Bytes

Alteration = Callable[[Bytes, np.random.Generator], Bytes]


def generator_for(photo: str, seed: int) -> np.random.Generator:
    """Return the same draws for a `photo` and a `seed`, wherever its data set is kept."""
    name = "/".join(Path(photo).parts[-2:])
    return np.random.default_rng([seed, zlib.crc32(name.encode(errors="replace"))])


def jittered(pixels: Bytes, rng: np.random.Generator, most_degrees: float = 20) -> Bytes:
    """Return `pixels` as in LFW-J: shifted by up to 40 px, enlarged by up to half, and turned."""
    height, width = pixels.shape[:2]
    turn, growth = rng.uniform(-most_degrees, most_degrees), rng.uniform(1, 1.5)
    centre = ((width - 1) / 2, (height - 1) / 2)
    warp = np.asarray(cv2.getRotationMatrix2D(centre, turn, growth), np.float64)
    warp[:, 2] += rng.uniform(-40, 40, 2) * (width, height) / 250
    return np.asarray(cv2.warpAffine(pixels, warp, (width, height)), np.uint8)


def tight(pixels: Bytes, _: np.random.Generator) -> Bytes:
    """Return 96 x 100 of the `pixels`: from cheek to cheek, and from the brows to the chin."""
    height, width = pixels.shape[:2]
    return pixels[height * 88 // 250 : height * 188 // 250, width * 77 // 250 : width * 173 // 250]


def masked(pixels: Bytes, _: np.random.Generator) -> Bytes:
    """Return `pixels` with a grey oval over the face, leaving hair, clothes and background."""
    height, width = pixels.shape[:2]
    centre, radii = (width // 2, height * 130 // 250), (width * 48 // 250, height * 62 // 250)
    return np.asarray(
        cv2.ellipse(pixels.copy(), centre, radii, 0, 0, 360, (128,) * 3, -1), np.uint8
    )


VARIANTS: dict[str, Alteration] = {
    "original": lambda pixels, _: pixels,
    "jittered": jittered,
    "tight": tight,
    "masked": masked,
}
