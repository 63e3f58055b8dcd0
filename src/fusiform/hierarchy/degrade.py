"""Copies of a photo as another camera, light or crop would have given it."""

import cv2
import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.hierarchy.pyramid import Pyramid, around


def degraded(
    grey: Bytes, frame: Points, rng: np.random.Generator, cut: float
) -> tuple[Pyramid, Points]:
    """A random copy and the face's frame in it. `cut` is the chance that the edge cuts the face."""
    if rng.random() < cut:
        grey, frame = _cut(grey, frame, rng)
    width = float(abs(frame[1]))
    image = _relit(grey.astype(np.float32) / 255, frame, rng)
    blurred = cv2.GaussianBlur(image, (0, 0), width * rng.uniform(0.004, 0.016))
    # Negative weights sharpen.
    image += (blurred - image) * rng.choice([-1.5, -0.7, 0, 1])
    if rng.random() < 0.4:
        image += rng.uniform(0, 0.02) * rng.standard_normal(image.shape, np.float32)
    return Pyramid(np.clip(image * 255 + 0.5, 0, 255).astype(np.uint8)), frame


def reshaped(grey: Bytes, frame: Points, rng: np.random.Generator) -> tuple[Bytes, Points]:
    """Another face altogether: mirrored or not, narrower or wider, and nearer or further."""
    width = abs(frame[1])
    size = min(rng.uniform(36, 110) / width, 1)
    stretch = np.exp(rng.normal(0, 0.05))
    across, down = size * stretch * rng.choice([-1, 1]), size / stretch
    shape = np.maximum(np.rint(np.multiply(grey.shape[::-1], [abs(across), down])), 2).astype(int)
    resized = np.asarray(cv2.resize(grey, tuple(shape), interpolation=cv2.INTER_AREA), np.uint8)
    centre = complex(frame[0].real * across, frame[0].imag * down)
    if across > 0:
        return resized, np.array([centre, size * frame[1]])
    return resized[:, ::-1], np.array([centre + shape[0], size * frame[1].conj()])


def _cut(grey: Bytes, frame: Points, rng: np.random.Generator) -> tuple[Bytes, Points]:
    reach = rng.uniform([0.36, 0.27, 0.36, 0.42], [0.65, 0.7, 0.65, 0.8])
    if rng.random() < 0.3:
        reach[rng.permutation(4)[:3]] = 3
    return around(grey, frame, -complex(*reach[:2]), complex(*reach[2:]))


def _relit(image: Floats, frame: Points, rng: np.random.Generator) -> Floats:
    """Shade one side of the face, and change the exposure and the tone curve."""
    width = abs(frame[1])
    x = (np.arange(image.shape[1]) - frame[0].real) / width
    y = (np.arange(image.shape[0]) - frame[0].imag) / width
    across = np.exp(rng.normal(0, 0.3) * np.tanh((x - rng.normal(0, 0.1)) * rng.uniform(2, 10)))
    down = np.exp(rng.normal(0, 0.15) * np.tanh(2 * y)) * rng.uniform(0.55, 1.0)
    light = np.outer(down.astype(np.float32), across.astype(np.float32))
    return cv2.pow(image, float(np.exp(rng.normal(0, 0.2)))) * light
