"""Seeing: `find_faces`, `verify` and `encode`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import tee
from typing import Any, Self

import numpy as np

from fusiform.cluster import Client
from fusiform.encoders.interface import Encoder, FaceFinder, Scene
from fusiform.encoders.loading import EncoderLike, load_encoder, load_finder
from fusiform.encoders.yunet import YuNetFinder
from fusiform.errors import ClusterError, ModelError, NoFaceError, PhotoError
from fusiform.folders import Sources, expand
from fusiform.photos import Source, read
from fusiform.pipeline.attempts import attempts
from fusiform.results import Encoding, Face, Faces, Verdict, Verification, face_fields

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
    def load(
        cls,
        encoder: EncoderLike = "hierarchy",
        finder: str = "consensus",
        min_face: float | None = None,
    ) -> Self:
        loaded = load_encoder(encoder)
        return cls(load_finder(finder, loaded), loaded, min_face)

    @property
    def needs_colour(self) -> bool:
        return self.finder.needs_colour or self.encoder.needs_colour

    def see(
        self, source: Source, *, signatures: bool = True, main_face: bool = False
    ) -> Faces[Face]:
        photo = read(source, colour=self.needs_colour, min_face=self.min_face)
        scene = Scene.of(photo)
        frames, scores = self.finder.find(scene, main_face)
        encoded = self.encoder.signatures(scene, frames) if signatures else [None] * len(frames)
        fields = face_fields(frames * photo.reduction, scores, photo.width, photo.height)
        return Faces(
            source, tuple(Face(*own, row) for own, row in zip(fields, encoded, strict=True))
        )

    def see_all(
        self,
        sources: Sources,
        *,
        signatures: bool = True,
        main_face: bool = False,
        jobs: int | None = None,
        client: Client | None = None,
    ) -> Iterator[Faces[Face] | PhotoError]:
        """One outcome per photo, in order. A bad photo yields its error and the rest go on."""
        look = partial(_faces_in, self, signatures, main_face)
        waiting, sent = tee(expand(sources))
        for outcome, source in zip(
            attempts(((one, look) for one in sent), jobs, client), waiting, strict=False
        ):
            yield outcome if isinstance(outcome, PhotoError) else Faces(source, outcome or ())

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker is sent names, and loads the models for itself."""
        finder = "yunet" if isinstance(self.finder, YuNetFinder) else "consensus"
        return _Elsewhere, (self.encoder.name, self.encoder.fingerprint, finder, self.min_face)

    def verify(self, first: Source, second: Source) -> Verification:
        compared = self.see(first, main_face=True), self.see(second, main_face=True)
        for faces in compared:
            if not faces:
                raise NoFaceError(faces.photo)
        a, b = (np.asarray(faces[0].signature) for faces in compared)
        probability = float(self.encoder.calibration.probability(a, b))
        return Verification(verdict_for(probability), probability, float(a @ b), compared)


def _faces_in(
    eyes: Perception, signatures: bool, main_face: bool, source: Source
) -> tuple[Face, ...]:
    return eyes.see(source, signatures=signatures, main_face=main_face).faces


class _Elsewhere:
    """A `Perception` on a worker. It loads in the task, so that a failure reaches the user."""

    def __init__(self, encoder: str, fingerprint: str, finder: str, min_face: float | None) -> None:
        self._recipe, self._fingerprint = (encoder, finder, min_face), fingerprint

    @cached_property
    def _loaded(self) -> Perception:
        try:
            loaded = Perception.load(*self._recipe)
        except ModelError as error:
            raise ClusterError(f"a worker cannot load the encoder: {error}") from None
        if loaded.encoder.fingerprint != self._fingerprint:
            raise ClusterError(f"a worker has another {self._recipe[0]} than this machine")
        return loaded

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._loaded, name)


def verdict_for(probability: float) -> Verdict:
    if probability >= SAME_FROM:
        return "same"
    return "different" if probability <= DIFFERENT_UP_TO else "unsure"


def find_faces(
    photo: Source,
    *,
    encoder: EncoderLike = "hierarchy",
    finder: str = "consensus",
    min_face: float | None = None,
) -> Faces[Face]:
    """The faces in a path, a file's bytes, a Pillow image or an RGB array, main face first.

    `min_face` is the narrowest face to look for, in pixels; by default 48, or 2.5% of the
    photo's longer side if that is more. Lower is slower.
    """
    return Perception.load(encoder, finder, min_face).see(photo, signatures=False)


def verify(
    first: Source,
    second: Source,
    *,
    encoder: EncoderLike = "hierarchy",
    finder: str = "consensus",
    min_face: float | None = None,
) -> Verification:
    """Whether two photos' main faces are one person. Raises `NoFaceError` if either has none."""
    return Perception.load(encoder, finder, min_face).verify(first, second)


def encode(
    photos: Sources,
    *,
    main_face: bool = False,
    encoder: EncoderLike = "hierarchy",
    finder: str = "consensus",
    min_face: float | None = None,
    jobs: int | None = None,
    client: Client | None = None,
) -> Encoding:
    """The signature of every face in photos and folders, or of each photo's main face.

    With a Dask `client`, its workers read the photos.
    """
    perception = Perception.load(encoder, finder, min_face)
    names: list[str] = []
    faces: list[Face] = []
    errors = []
    for outcome in perception.see_all(photos, main_face=main_face, jobs=jobs, client=client):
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
