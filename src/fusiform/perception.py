"""A finder and an encoder together: from a photo to its faces."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import tee
from typing import Any, Self

from fusiform.arrays import Floats, Points
from fusiform.batch import attempts
from fusiform.encoders.interface import Encoder
from fusiform.encoders.loading import EncoderLike, load_encoder, load_finder
from fusiform.errors import ClusterError, ModelError, PhotoError
from fusiform.finders.interface import FaceFinder
from fusiform.finders.yunet import YuNetFinder
from fusiform.geometry.scene import Scene
from fusiform.io.folders import Sources, expand
from fusiform.io.photos import Photo, Source, read
from fusiform.parallel import on_cores
from fusiform.remote import Client
from fusiform.results import Face, Faces, face_fields


@dataclass(frozen=True, eq=False)
class Look:
    """The faces of one photo, main face first, while its pixels are still at hand."""

    scene: Scene
    alignments: Points
    scores: Floats

    def faces(self, signatures: Floats | None = None) -> tuple[Face, ...]:
        photo = self.scene.photo
        fields = face_fields(
            self.alignments * photo.reduction, self.scores, photo.width, photo.height
        )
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
            return self.encoder.signatures(look.scene, look.alignments)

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
    perception: Perception, signatures: bool, main_face: bool, source: Source
) -> tuple[Face, ...]:
    return perception.see(source, signatures=signatures, main_face=main_face).faces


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
