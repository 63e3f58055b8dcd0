"""The main faces of many photos as an encoder sees them, for calibration and for benchmarks."""

import sqlite3
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from fusiform.arrays import Floats, Ints
from fusiform.experiments.evaluation.variants import VARIANTS, generator_for
from fusiform.geometry.scene import Scene
from fusiform.parallel import ordered_map
from fusiform.perception import Perception
from training.alterations import ALTERATIONS, in_one_studio
from training.sources import fairface_labels

CHILDREN = {"0-2", "3-9"}
"""Of FairFace's age bands."""
CONDITIONS = {
    **ALTERATIONS,
    "badly blurred": lambda picture: picture.filter(ImageFilter.GaussianBlur(5.5)),
    "in grey": lambda picture: picture.convert("L"),
    "one studio": in_one_studio,
}
TABLES = """
CREATE TABLE IF NOT EXISTS places (shot PRIMARY KEY, alignment, quality);
CREATE TABLE IF NOT EXISTS signatures (shot, encoder, signature, PRIMARY KEY (shot, encoder));
"""
BATCH = 500


class Shot(NamedTuple):
    photo: Path
    alteration: str = "as taken"
    """One of `CONDITIONS`, or of the `VARIANTS` of `fusiform evaluate`."""

    @property
    def key(self) -> str:
        return "/".join([*self.photo.parts[-2:], self.alteration])

    def picture(self) -> Image.Image:
        with Image.open(self.photo) as file:
            picture = file.convert("RGB")
        if self.alteration in CONDITIONS:
            return CONDITIONS[self.alteration](picture)
        rng = generator_for(str(self.photo), 0)
        return Image.fromarray(VARIANTS[self.alteration](np.asarray(picture), rng))


class Sample(NamedTuple):
    """A row for each shot that shows a face."""

    signatures: Floats
    qualities: Floats
    shots: Ints
    """The place of each among those asked for."""


class Sampler:
    """The folder `cache` keeps each shot's face for every encoder. Empty it for a new finder."""

    def __init__(
        self, perception: Perception, cache: Path | None = None, jobs: int | None = None
    ) -> None:
        self.perception, self._jobs = perception, jobs
        self._encoder = perception.encoder.fingerprint
        path = cache / f"{perception.finder.name}.sqlite" if cache else ":memory:"
        if cache:
            cache.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(path, timeout=60)
        self._database.executescript(TABLES)

    def __call__(self, shots: Sequence[Shot]) -> Sample:
        missing = [shot for shot in dict.fromkeys(shots) if not self._seen(shot)]
        for start in range(0, len(missing), BATCH):
            self._see(missing[start : start + BATCH])
        rows = [(*self._seen(shot), at) for at, shot in enumerate(shots)]
        faces = [(np.frombuffer(blob, np.float32), *rest) for blob, *rest in rows if blob]
        return Sample(*map(np.array, zip(*faces, strict=True)))

    def _seen(self, shot: Shot) -> tuple[bytes, float]:
        query = "SELECT signature, quality FROM signatures JOIN places USING (shot)"
        query += " WHERE shot = ? AND encoder = ?"
        return self._database.execute(query, (shot.key, self._encoder)).fetchone()

    def _see(self, shots: Sequence[Shot]) -> None:
        query = "SELECT alignment, quality FROM places WHERE shot = ?"
        known = [(shot, self._database.execute(query, (shot.key,)).fetchone()) for shot in shots]
        faces = list(ordered_map(partial(_main_face, self.perception), known, self._jobs))
        with self._database as database:
            for shot, (*place, signature) in zip(shots, faces, strict=True):
                database.execute("REPLACE INTO places VALUES (?, ?, ?)", (shot.key, *place))
                row = shot.key, self._encoder, signature
                database.execute("REPLACE INTO signatures VALUES (?, ?, ?)", row)


def _main_face(
    perception: Perception, known: tuple[Shot, tuple[bytes, float] | None]
) -> tuple[bytes, float, bytes]:
    """Its alignment, quality and signature. The bytes are empty if there is no face."""
    shot, place = known
    scene = Scene(perception.read(shot.picture()))
    if place is None:
        found = perception.detect(scene, main_face=True)
        place = found.alignments.astype(complex).tobytes(), float(found.qualities.sum())
    alignments = np.frombuffer(place[0], complex).reshape(-1, 2).copy()
    return *place, perception.signatures(scene, alignments).tobytes()


def fairface_populations(photos: Sequence[Path]) -> dict[str, list[int]]:
    """The places among these FairFace `photos`, all of one part, of each race and of children."""
    labels = fairface_labels(photos[0].parent)
    populations: dict[str, list[int]] = {"children": []}
    for at, photo in enumerate(photos):
        populations.setdefault(labels[photo.name]["race"], []).append(at)
        if labels[photo.name]["age"] in CHILDREN:
            populations["children"].append(at)
    return dict(sorted(populations.items()))
