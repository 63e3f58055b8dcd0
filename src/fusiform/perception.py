"""A finder and an encoder together: from a photo to its faces."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import tee
from typing import Any, Self

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.batch import attempts
from fusiform.encoders.interface import Encoder, EncoderLike
from fusiform.encoders.table import DEFAULT_ENCODER, load_encoder, usual_finder
from fusiform.errors import ClusterError, ModelError, PhotoError
from fusiform.finders.interface import FaceFinder
from fusiform.finders.table import DEFAULT_FINDER, finder_row, load_finder
from fusiform.geometry.detections import Detections
from fusiform.geometry.scene import Scene
from fusiform.io.folders import Sources, expand
from fusiform.io.photos import Photo, Source, read
from fusiform.parallel import on_cores
from fusiform.remote import Client
from fusiform.results import Face, Faces, faces_of


@dataclass(frozen=True)
class Perception:
    """A finder and an encoder, ready for any number of photos and threads.

    `min_face` is the narrowest face to look for, in displayed pixels, or None for the usual.
    """

    finder: FaceFinder
    encoder: Encoder
    min_face: float | None = None

    @classmethod
    def load(
        cls,
        encoder: EncoderLike | None = None,
        finder: str | None = None,
        min_face: float | None = None,
    ) -> Self:
        """Load both by name. The parameters and errors are those of `fusiform.find_faces`."""
        if encoder is None:
            encoder, finder = DEFAULT_ENCODER, DEFAULT_FINDER if finder is None else finder
        loaded = load_encoder(encoder)
        return cls(load_finder(finder, loaded), loaded, min_face)

    def read(self, source: Source, *, colour: bool = False) -> Photo:
        """Decode `source`, in `colour` if asked or if either needs that, or raise PhotoError."""
        return read(
            source,
            colour=colour or self.finder.needs_colour or self.encoder.needs_colour,
            min_face=self.min_face,
            resolution=finder_row(self.finder.name).resolution,
        )

    def detect(self, scene: Scene, *, main_face: bool = False) -> Detections:
        """Return the faces in `scene`, main face first. With `main_face`, only that one."""
        with on_cores():
            return self.finder.find(scene, main_face)

    def signatures(self, scene: Scene, alignments: Points) -> Floats:
        """Return a unit-length row for each of the `alignments` in `scene`."""
        views = scene.sharp_enough(alignments)
        signatures = np.empty((len(views), self.encoder.dimensions), np.float32)
        with on_cores():
            for own in dict.fromkeys(view for view, _ in views):
                rows = [row for row, (view, _) in enumerate(views) if view is own]
                signatures[rows] = self._encode(own, np.array([views[row][1] for row in rows]))
        return signatures

    def see(
        self, source: Source, *, signatures: bool = True, main_face: bool = False
    ) -> Faces[Face]:
        """Read one photo, find its faces and encode them.

        Parameters
        ----------
        source
            The photo.
        signatures
            Whether to encode the faces, or only to find them.
        main_face
            Whether to stop at the main face.

        Returns
        -------
        Faces
            Main face first.

        Raises
        ------
        PhotoError
            If the photo cannot be read.
        """
        scene = Scene(self.read(source))
        detections = self.detect(scene, main_face=main_face)
        rows = self.signatures(scene, detections.alignments) if signatures else None
        return Faces(source, faces_of(scene.photo, detections, rows))

    def see_all(
        self,
        sources: Sources,
        *,
        signatures: bool = True,
        main_face: bool = False,
        jobs: int | None = None,
        client: Client | None = None,
    ) -> Iterator[Faces[Face] | PhotoError]:
        """`see` many photos. A bad one stops nothing.

        Parameters
        ----------
        sources
            Photos, and folders to read recursively.
        signatures, main_face
            As for `see`.
        jobs, client
            The number of threads, or a Dask client whose workers do the work.

        Yields
        ------
        Faces or PhotoError
            One for each photo, in order.

        Raises
        ------
        ClusterError
            If the workers cannot load the same encoder.
        """
        work = partial(_faces_in, self, signatures, main_face)
        waiting, sent = tee(expand(sources))
        for outcome, source in zip(
            attempts(((one, work) for one in sent), jobs, client), waiting, strict=False
        ):
            yield outcome if isinstance(outcome, PhotoError) else Faces(source, outcome or ())

    def _encode(self, scene: Scene, alignments: Points) -> Floats:
        encoder = self.encoder
        # An encoder that learned behind a consensus expects faces in that one's register.
        if encoder.consensus and self.finder.name != usual_finder(encoder.name):
            alignments = encoder.consensus.settle(scene.pyramid, alignments)
        return encoder.signatures(scene, alignments)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker is sent names, and loads the models for itself."""
        encoder = self.encoder
        return _OnWorker, (encoder.name, encoder.fingerprint, self.finder.name, self.min_face)


def _faces_in(
    perception: Perception, signatures: bool, main_face: bool, source: Source
) -> tuple[Face, ...]:
    return perception.see(source, signatures=signatures, main_face=main_face).faces


class _OnWorker:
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
