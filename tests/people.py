"""Invented people for tests: one public-domain portrait, reshaped and mottled per person."""

from functools import cache

import cv2
import numpy as np
from matplotlib import cbook
from PIL import Image

PORTRAIT = str(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
FACE_CENTRE = (265, 215)


@cache
def portrait():
    with Image.open(PORTRAIT) as image:
        return np.asarray(image.convert("RGB"))


def _smooth_noise(rng, size, deviation):
    noise = cv2.GaussianBlur(rng.standard_normal((250, 250)).astype(np.float32), (0, 0), size)
    return deviation * noise / noise.std()


@cache
def _person(number):
    rng = np.random.default_rng([1, number])
    base = cv2.resize(portrait()[:450, 40:490], (250, 250), interpolation=cv2.INTER_AREA)
    y, x = np.mgrid[:250, :250].astype(np.float32)
    x, y = x + _smooth_noise(rng, 14, 1.8), y + _smooth_noise(rng, 14, 1.8)
    warped = cv2.remap(base, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return warped * np.exp(_smooth_noise(rng, 3, 0.11))[..., None]


def photo_of(person, shot=0):
    """A 250 px RGB photo, with the face's place, size, tilt and exposure varying by shot."""
    rng = np.random.default_rng([2, person, shot])
    warp = cv2.getRotationMatrix2D((125, 125), rng.uniform(-8, 8), rng.uniform(0.85, 1.1))
    warp[:, 2] += rng.uniform(-25, 25, 2)
    moved = cv2.warpAffine(_person(person), warp, (250, 250), borderValue=(70, 80, 120))
    noisy = moved * rng.uniform(0.7, 1.0) + rng.normal(0, 2, moved.shape)
    return noisy.clip(0, 255).astype(np.uint8)


def save(pixels, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return str(path)


def write_folders(root, people, shots):
    for person in people:
        for shot in range(shots):
            name = f"Person_{person:02}"
            save(photo_of(person, shot), root / name / f"{name}_{shot + 1:04}.jpg", quality=92)
    return root


def centre(face):
    x, y, width, height = face.box
    return np.array([x + width / 2, y + height / 2])


def blank():
    return np.full((200, 300, 3), 128, np.uint8)
