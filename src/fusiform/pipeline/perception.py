"""Seeing: `find_faces` and `encode`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import tee
from typing import Any, Self

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.cluster import Client
from fusiform.encoders.interface import Encoder, FaceFinder, Scene
from fusiform.encoders.loading import EncoderLike, load_encoder, load_finder
from fusiform.encoders.yunet import YuNetFinder
from fusiform.errors import ClusterError, ModelError, PhotoError
from fusiform.folders import Sources, expand
from fusiform.parallel import on_cores
from fusiform.photos import Photo, Source, read
from fusiform.pipeline.attempts import attempts
from fusiform.results import Encoding, Face, Faces, face_fields


@dataclass(frozen=True, eq=False)
class Look:
    """The faces of one photo, main face first, while its pixels are still at hand."""

    scene: Scene
    frames: Points
    scores: Floats

    def faces(self, signatures: Floats | None = None) -> tuple[Face, ...]:
        photo = self.scene.photo
        fields = face_fields(self.frames * photo.reduction, self.scores, photo.width, photo.height)
        rows = [None] * len(fields) if signatures is None else signatures
        return tuple(Face(*own, row) for own, row in zip(fields, rows, strict=True))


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

    def read(self, source: Source) -> Photo:
        return read(source, colour=self.needs_colour, min_face=self.min_face)

    def look(self, photo: Photo, *, main_face: bool = False) -> Look:
        with on_cores():
            scene = Scene.of(photo)
            return Look(scene, *self.finder.find(scene, main_face))

    def signatures(self, look: Look) -> Floats:
        with on_cores():
            return self.encoder.signatures(look.scene, look.frames)

    def see(
        self, source: Source, *, signatures: bool = True, main_face: bool = False
    ) -> Faces[Face]:
        look = self.look(self.read(source), main_face=main_face)
        return Faces(source, look.faces(self.signatures(look) if signatures else None))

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
        work = partial(_faces_in, self, signatures, main_face)
        waiting, sent = tee(expand(sources))
        for outcome, source in zip(
            attempts(((one, work) for one in sent), jobs, client), waiting, strict=False
        ):
            yield outcome if isinstance(outcome, PhotoError) else Faces(source, outcome or ())

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker is sent names, and loads the models for itself."""
        finder = "yunet" if isinstance(self.finder, YuNetFinder) else "consensus"
        return _Elsewhere, (self.encoder.name, self.encoder.fingerprint, finder, self.min_face)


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
