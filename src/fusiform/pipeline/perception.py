"""Seeing: `find_faces`, `verify` and `encode`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from fusiform.arrays import Points
from fusiform.encoders.interface import Encoder, FaceFinder, Scene
from fusiform.encoders.loading import EncoderLike, load_encoder, load_finder
from fusiform.errors import NoFaceError, PhotoError
from fusiform.folders import Sources, expand
from fusiform.hierarchy.frames import to_boxes
from fusiform.parallel import ordered_map
from fusiform.photos import Photo, Source, read
from fusiform.results import Encoding, Face, Faces, Verdict, Verification

SAME_FROM = 0.99
DIFFERENT_UP_TO = 0.1
"""`verify` asks more of "same": a shared camera lifts strangers' scores, and a merge costs more."""


@dataclass(frozen=True)
class Perception:
    """A finder and an encoder, ready for any number of photos and threads."""

    finder: FaceFinder
    encoder: Encoder
    min_face: float | None = None

    @classmethod
    def load(cls, encoder: EncoderLike = "hierarchy", min_face: float | None = None) -> Self:
        loaded = load_encoder(encoder)
        return cls(load_finder(loaded), loaded, min_face)

    @property
    def needs_colour(self) -> bool:
        return self.finder.needs_colour or self.encoder.needs_colour

    def look(self, source: Source) -> Scene:
        return Scene.of(read(source, colour=self.needs_colour, min_face=self.min_face))

    def see(self, source: Source, *, signatures: bool = True, main_face: bool = False) -> Faces:
        return Faces(source, self.faces(self.look(source), signatures, main_face))

    def faces(
        self, scene: Scene, signatures: bool = True, main_face: bool = False
    ) -> tuple[Face, ...]:
        frames, scores = self.finder.find(scene, main_face)
        encoded = self.encoder.signatures(scene, frames) if signatures else [None] * len(frames)
        tilts = np.degrees(np.angle(frames[:, 1])).tolist()
        return tuple(map(Face, _boxes(frames, scene.photo), scores.tolist(), tilts, encoded))

    def see_all(
        self,
        sources: Sources,
        *,
        signatures: bool = True,
        main_face: bool = False,
        jobs: int | None = None,
    ) -> Iterator[Faces | PhotoError]:
        """One outcome per photo, in order. A bad photo yields its error and the rest go on."""

        def attempt(source: Source) -> Faces | PhotoError:
            try:
                return self.see(source, signatures=signatures, main_face=main_face)
            except PhotoError as error:
                return error.detached()

        return ordered_map(attempt, expand(sources), jobs)

    def verify(self, first: Source, second: Source) -> Verification:
        compared = self.see(first, main_face=True), self.see(second, main_face=True)
        for faces in compared:
            if not faces:
                raise NoFaceError(faces.photo)
        a, b = (np.asarray(faces[0].signature) for faces in compared)
        probability = float(self.encoder.calibration.probability(a, b))
        return Verification(verdict_for(probability), probability, float(a @ b), compared)


def verdict_for(probability: float) -> Verdict:
    if probability >= SAME_FROM:
        return "same"
    return "different" if probability <= DIFFERENT_UP_TO else "unsure"


def _boxes(frames: Points, photo: Photo) -> list[tuple[int, int, int, int]]:
    boxes = []
    for x, y, width, height in to_boxes(frames * photo.reduction).tolist():
        left, top = max(round(x), 0), max(round(y), 0)
        right, bottom = min(round(x + width), photo.width), min(round(y + height), photo.height)
        boxes.append((left, top, right - left, bottom - top))
    return boxes


def find_faces(
    photo: Source, *, encoder: EncoderLike = "hierarchy", min_face: float | None = None
) -> Faces:
    """The faces in a path, a file's bytes, a Pillow image or an RGB array, main face first.

    `min_face` is the narrowest face to look for, in pixels; by default 48, or 2.5% of the
    photo's longer side if that is more. Lower is slower.
    """
    return Perception.load(encoder, min_face).see(photo, signatures=False)


def verify(
    first: Source,
    second: Source,
    *,
    encoder: EncoderLike = "hierarchy",
    min_face: float | None = None,
) -> Verification:
    """Whether two photos' main faces are one person. Raises `NoFaceError` if either has none."""
    return Perception.load(encoder, min_face).verify(first, second)


def encode(
    photos: Sources,
    *,
    main_face: bool = False,
    encoder: EncoderLike = "hierarchy",
    min_face: float | None = None,
    jobs: int | None = None,
) -> Encoding:
    """The signature of every face in photos and folders, or of each photo's main face."""
    perception = Perception.load(encoder, min_face)
    names: list[str] = []
    faces: list[Face] = []
    errors = []
    for outcome in perception.see_all(photos, main_face=main_face, jobs=jobs):
        if isinstance(outcome, PhotoError):
            errors.append(outcome)
        else:
            names += [outcome.photo] * len(outcome)
            faces += outcome
    signatures = np.array([face.signature for face in faces], np.float32)
    return Encoding(
        photos=np.array(names, np.str_),
        boxes=np.array([face.box for face in faces], np.int32).reshape(-1, 4),
        signatures=signatures.reshape(-1, perception.encoder.dimensions),
        errors=tuple(errors),
    )
