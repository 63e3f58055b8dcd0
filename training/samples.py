"""The main faces of many photos as an encoder sees them, for calibration and for benchmarks."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from benchmarks.alterations import ALTERATIONS, in_one_studio
from fusiform.arrays import Floats, Ints
from fusiform.parallel import ordered_map
from fusiform.perception import Perception
from fusiform.results import Face
from training.sources import fairface_labels

CHILDREN = {"0-2", "3-9"}
"""Of FairFace's age bands."""
CONDITIONS = {
    **{
        name: ALTERATIONS[name]
        for name in ("as taken", "masked", "in sunglasses", "blurred", "as an old print")
    },
    "badly blurred": lambda picture: picture.filter(ImageFilter.GaussianBlur(5.5)),
    "in grey": lambda picture: picture.convert("L"),
    "one studio": in_one_studio,
}


class Shot(NamedTuple):
    photo: Path
    alteration: str = "as taken"


class Sample(NamedTuple):
    """A row for each shot that shows a face."""

    signatures: Floats
    qualities: Floats
    shots: Ints
    """The place of each among those asked for."""


@dataclass(frozen=True)
class Sampler:
    """They are kept in `cache`, by finder, encoder and shots. New finder weights outdate it."""

    perception: Perception
    cache: Path | None = None
    jobs: int | None = None

    def __call__(self, shots: Sequence[Shot]) -> Sample:
        if not self.cache:
            return self._encode(shots)
        key = repr((self.perception.encoder.fingerprint, list(shots)))
        folder = self.cache / self.perception.finder.name
        path = folder / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.npz"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            np.savez(path, *self._encode(shots))
        return Sample(*np.load(path).values())

    def _encode(self, shots: Sequence[Shot]) -> Sample:
        seen = enumerate(ordered_map(self._main_face, shots, self.jobs))
        rows = [(face.signature, face.quality, at) for at, faces in seen for face in faces]
        return Sample(*map(np.array, zip(*rows, strict=True)))

    def _main_face(self, shot: Shot) -> tuple[Face, ...]:
        with Image.open(shot.photo) as picture:
            altered = CONDITIONS[shot.alteration](picture.convert("RGB"))
        return self.perception.see(altered, main_face=True).faces


def fairface_populations(photos: Sequence[Path]) -> dict[str, list[int]]:
    """The places among these FairFace `photos`, all of one part, of each race and of children."""
    labels = fairface_labels(photos[0].parent)
    populations: dict[str, list[int]] = {"children": []}
    for at, photo in enumerate(photos):
        populations.setdefault(labels[photo.name]["race"], []).append(at)
        if labels[photo.name]["age"] in CHILDREN:
            populations["children"].append(at)
    return dict(sorted(populations.items()))
