"""Copies of a photo as another camera, light or crop would have given it."""

import cv2
import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.geometry.crops import around
from fusiform.geometry.pyramid import Pyramid


def degraded(
    grey: Bytes, alignment: Points, rng: np.random.Generator, cut: float
) -> tuple[Pyramid, Points]:
    """A random copy and the face's alignment in it. `cut` is the chance that the edge cuts it.

    Generators in the same state act as the same camera in the same room.
    """
    if rng.random() < cut:
        grey, alignment = _cut(grey, alignment, rng)
    if rng.random() < 0.35:
        grey, alignment = _resized(grey, alignment, min(rng.uniform(44, 90) / abs(alignment[1]), 1))
    image = _relit(grey.astype(np.float32) / 255, alignment, rng)
    if rng.random() < 0.2:
        image = _against_backdrop(image, alignment, rng)
    if rng.random() < 0.2:
        image = cv2.bilateralFilter(image, 5, rng.uniform(0.02, 0.15), 3).astype(np.float32)
    blurred = cv2.GaussianBlur(image, (0, 0), abs(alignment[1]) * rng.uniform(0.004, 0.016))
    # Negative weights sharpen.
    image += (blurred - image) * rng.choice([-1.5, -0.7, 0, 1])
    quality, grain = int(rng.integers(20, 300)), rng.uniform(-0.03, 0.025)
    if grain > 0:
        image += grain * rng.standard_normal(image.shape, np.float32)
    grey = np.clip(image * 255 + 0.5, 0, 255).astype(np.uint8)
    if quality < 90:
        jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        grey = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.uint8)
    return Pyramid(grey), alignment


def reshaped(grey: Bytes, alignment: Points, rng: np.random.Generator) -> tuple[Bytes, Points]:
    """Another face altogether: mirrored or not, narrower or wider, and nearer or further."""
    if rng.random() < 0.5:
        grey, alignment = (
            grey[:, ::-1],
            np.array([grey.shape[1] - alignment[0].conj(), alignment[1].conj()]),
        )
    size = min(rng.uniform(36, 110) / abs(alignment[1]), 1)
    return _resized(grey, alignment, size, stretch=np.exp(rng.normal(0, 0.05)))


def obscured(grey: Bytes, alignment: Points, rng: np.random.Generator) -> tuple[Bytes, Points]:
    """The face roughly turned and nodded, and now and then partly covered."""
    x, y = _face_coordinates(grey, alignment)
    # The outline moves and the middle stays, as the alignment follows eyes, nose and mouth.
    depth = 1 - np.exp(-(((x / 0.4) ** 2 + ((y - 0.08) / 0.6) ** 2) ** 1.5))
    across, down = abs(alignment[1]) * rng.normal(0, [0.08, 0.05])
    columns = alignment[0].real + abs(alignment[1]) * x + across * depth
    rows = alignment[0].imag + abs(alignment[1]) * y + down * depth
    maps = columns.astype(np.float32), rows.astype(np.float32)
    grey = np.asarray(
        cv2.remap(grey, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT), np.uint8
    )
    if rng.random() < 0.35:
        centre, radii = rng.uniform(-0.55, 0.55, 2), rng.uniform(0.1, 0.35, 2)
        cover = np.hypot((x - centre[0]) / radii[0], (y - centre[1]) / radii[1]) < 1
        grey = np.where(cover, np.roll(grey[::-1], grey.shape[1] // 2, axis=1), grey)
    return grey, alignment


def rotated(grey: Bytes, alignment: Points, degrees: float) -> tuple[Bytes, Points]:
    """Turned anticlockwise about the face's centre."""
    warp = cv2.getRotationMatrix2D((alignment[0].real - 0.5, alignment[0].imag - 0.5), degrees, 1)
    turned = cv2.warpAffine(grey, warp, grey.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    return np.asarray(turned, np.uint8), alignment * [1, np.exp(-1j * np.radians(degrees))]


def _resized(
    grey: Bytes, alignment: Points, size: float, stretch: float = 1
) -> tuple[Bytes, Points]:
    height, width = grey.shape
    shape = max(round(width * size * stretch), 2), max(round(height * size / stretch), 2)
    resized = np.asarray(cv2.resize(grey, shape, interpolation=cv2.INTER_AREA), np.uint8)
    centre = complex(alignment[0].real * shape[0] / width, alignment[0].imag * shape[1] / height)
    return resized, np.array([centre, size * alignment[1]])


def _face_coordinates(image: Floats | Bytes, alignment: Points) -> tuple[Floats, Floats]:
    """A row of x and a column of y, in face widths from the face's centre."""
    y, x = np.ogrid[: image.shape[0], : image.shape[1]]
    x, y = (x - alignment[0].real) / abs(alignment[1]), (y - alignment[0].imag) / abs(alignment[1])
    return x.astype(np.float32), y.astype(np.float32)


def _against_backdrop(image: Floats, alignment: Points, rng: np.random.Generator) -> Floats:
    x, y = _face_coordinates(image, alignment)
    outside = np.clip(12 * (np.hypot(x / rng.uniform(0.46, 0.6), y / 0.8) - 1), 0, 1)
    return image + outside * (rng.random() ** 2 - image)


def _cut(grey: Bytes, alignment: Points, rng: np.random.Generator) -> tuple[Bytes, Points]:
    reach = rng.uniform([0.36, 0.27, 0.36, 0.42], [0.65, 0.7, 0.65, 0.8])
    if rng.random() < 0.3:
        reach[rng.permutation(4)[:3]] = 3
    return around(grey, alignment, -complex(*reach[:2]), complex(*reach[2:]))


def _relit(image: Floats, alignment: Points, rng: np.random.Generator) -> Floats:
    """Shade one side of the face, and change the exposure and the tone curve."""
    x, y = _face_coordinates(image, alignment)
    across = np.exp(rng.normal(0, 0.3) * np.tanh((x - rng.normal(0, 0.1)) * rng.uniform(2, 10)))
    down = np.exp(rng.normal(0, 0.15) * np.tanh(2 * y)) * rng.uniform(0.55, 1.0)
    return cv2.pow(image, float(np.exp(rng.normal(0, 0.2)))) * across * down
