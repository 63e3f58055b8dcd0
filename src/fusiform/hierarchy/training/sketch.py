"""A drawn face: the one thing that training knows before it sees a photo.

Like a newborn's preference for three dark blobs in an oval, it only has
to point learning at the right things.
"""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np

from fusiform.arrays import Bytes, Floats, Points, unit
from fusiform.geometry import alignments
from fusiform.geometry.landmarks import EYE, MOUTH, NOSE
from fusiform.geometry.pyramid import Pyramid

SIDE = 160
FACE_PIXELS = 64
ALIGNMENT = np.array([complex(SIDE, SIDE) / 2, FACE_PIXELS])


def _blob(points: Points, centre: complex, width: float, height: float, edge: float = 1) -> Floats:
    """A soft ellipse and its mirror image. A larger `edge` is sharper."""
    x, y = abs(points.real) - centre.real, points.imag - centre.imag
    return np.exp(-(((x / width) ** 2 + (y / height) ** 2) ** edge))


def draw(rng: np.random.Generator) -> Bytes:
    """A face at `ALIGNMENT`, with its proportions, shading and light drawn at random."""
    points = alignments.grid(SIDE, SIDE, FACE_PIXELS)
    turn = rng.normal(0, 0.03) + 1j * rng.normal(0, 0.015)
    inner = points - turn

    def vary(value: float) -> float:
        return value * rng.uniform(0.75, 1.25)

    head = _blob(points, -0.06j, rng.uniform(0.46, 0.54), rng.uniform(0.66, 0.76), edge=4)
    skin = 1 + rng.normal(0, 0.3) * points.real - 0.8 * points.real**2 - 0.15 * points.imag
    for centre, width, height, darkness in [
        (EYE, 0.14, 0.09, 0.3),
        (EYE, 0.07, 0.03, 0.5),
        (EYE - 0.11j, 0.13, 0.028, 0.35),
        (NOSE + 0.06j, 0.12, 0.03, 0.4),
        (NOSE + 0.1, 0.035, 0.1, 0.2),
        (MOUTH, 0.19, 0.03, 0.5),
        (MOUTH + 0.12j, 0.12, 0.035, 0.15),
    ]:
        skin = skin * (1 - vary(darkness) * _blob(inner, centre, vary(width), vary(height)))
    picture = 170 * skin * head + rng.uniform(20, 160) * (1 - head) + rng.normal(0, 3, head.shape)
    return np.clip(picture, 0, 255).astype(np.uint8)


def drift(faces: Sequence[tuple[Pyramid, Points]], sketches: Sequence[Pyramid]) -> Floats:
    """The move that best lays the average of `faces` on the average sketch."""
    inner = alignments.grid(48, 44, FACE_PIXELS, centre=0.07j)
    wanted = _average([(drawn, ALIGNMENT) for drawn in sketches]).crops(
        ALIGNMENT, inner, FACE_PIXELS
    )[0]
    downs, growths = np.linspace(-0.16, 0.16, 33), np.linspace(-0.24, 0.24, 33)
    moves = np.array([(0, down, growth, 0) for down, growth in product(downs, growths)])
    offered = (
        _average(faces)
        .crops(alignments.moved(ALIGNMENT, moves), inner, FACE_PIXELS)
        .reshape(len(moves), -1)
    )
    likeness = (
        unit(offered - offered.mean(axis=1, keepdims=True)) @ (wanted - wanted.mean()).ravel()
    )
    return moves[likeness.argmax()]


def _average(faces: Sequence[tuple[Pyramid, Points]]) -> Pyramid:
    """The mean face at `ALIGNMENT`, with its broad shading removed."""
    grid = alignments.grid(SIDE, SIDE, FACE_PIXELS)
    mean = np.mean(
        [pyramid.crops(alignment, grid, FACE_PIXELS)[0] for pyramid, alignment in faces], axis=0
    )
    detail = mean - cv2.GaussianBlur(mean, (0, 0), 6)
    return Pyramid(np.clip(128 + 3 * detail, 0, 255).astype(np.uint8))
