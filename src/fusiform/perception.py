"""A finder and an encoder together: from a photo to its faces."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, chain, pairwise, repeat, tee
from typing import Any, NamedTuple, Self

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.batch import attempts, in_batches
from fusiform.encoders.interface import Encoder, EncoderLike
from fusiform.encoders.table import DEFAULT_ENCODER, load_encoder, usual_finder
from fusiform.errors import ClusterError, ModelError, PhotoError
from fusiform.finders.interface import FaceFinder
from fusiform.finders.table import DEFAULT_FINDER, finder_row, load_finder
from fusiform.geometry.alignments import Box, checked_box, from_box
from fusiform.geometry.detections import Detections
from fusiform.geometry.scene import Scene
from fusiform.io.folders import Sources, expand
from fusiform.io.photos import Photo, Source, read
from fusiform.parallel import on_cores
from fusiform.remote import Client
from fusiform.results import Face, Faces, faces_of

BATCH_BYTES = 3_000_000
"""Decoded photos are worked on together until they fill about this much of the cache."""


class Sighting(NamedTuple):
    """A decoded photo, the faces in it, and their signatures if those were asked for."""

    scene: Scene
    detections: Detections
    signatures: Floats | None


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

    def in_boxes(self, scene: Scene, boxes: Iterable[Box]) -> Detections:
        """Return a face for each of `boxes`, which are in displayed pixels, even if none is seen.

        `scene` must be in colour. Raises ValueError for a box that is tiny or off the photo.
        """
        from fusiform.finders.builtin.boxes import faces_at

        photo = scene.photo
        places = [from_box(checked_box(box, photo.width, photo.height)) for box in boxes]
        with on_cores():
            return faces_at(scene, np.array(places, complex).reshape(-1, 2) / photo.reduction)

    def signatures(self, scene: Scene, alignments: Points) -> Floats:
        """Return a unit-length row for each of the `alignments` in `scene`."""
        return self._signatures([(scene, alignments)])[0]

    def sightings(
        self,
        sources: Iterable[Source],
        *,
        signatures: bool = True,
        main_face: bool = False,
        colour: bool = False,
    ) -> Iterator[Sighting]:
        """Read `sources`, and find and encode their faces. Small photos are worked on together.

        The options are those of `see` and `read`. Raises PhotoError at the first bad photo.
        """
        photos = (self.read(source, colour=colour) for source in sources)
        for batch in in_batches(photos, lambda photo: photo.pixels.size / BATCH_BYTES):
            scenes = list(map(Scene, batch))
            with on_cores():
                found = self.finder.find_all(scenes, main_face)
            faces = [(scene, own.alignments) for scene, own in zip(scenes, found, strict=True)]
            rows = self._signatures(faces) if signatures else repeat(None)
            yield from map(Sighting, scenes, found, rows)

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
        return Faces(source, _faces_in(self, signatures, main_face, [source])[0])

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

    def _signatures(self, faces: list[tuple[Scene, Points]]) -> list[Floats]:
        views = [view for scene, alignments in faces for view in scene.sharp_enough(alignments)]
        rows_in: dict[Scene, list[int]] = {}
        for row, (scene, _) in enumerate(views):
            rows_in.setdefault(scene, []).append(row)
        signatures = np.empty((len(views), self.encoder.dimensions), np.float32)
        with on_cores():
            settled = [
                (scene, self._in_register(scene, np.array([views[row][1] for row in rows])))
                for scene, rows in rows_in.items()
            ]
            if settled:
                signatures[list(chain(*rows_in.values()))] = self.encoder.all_signatures(settled)
        bounds = accumulate((len(alignments) for _, alignments in faces), initial=0)
        return [signatures[start:end] for start, end in pairwise(bounds)]

    def _in_register(self, scene: Scene, alignments: Points) -> Points:
        """An encoder that learned behind a consensus expects faces where that would put them."""
        encoder = self.encoder
        if encoder.consensus and self.finder.name != usual_finder(encoder.name):
            return encoder.consensus.settle(scene.pyramid, alignments)
        return alignments

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker is sent names, and loads the models for itself."""
        encoder = self.encoder
        return _OnWorker, (encoder.name, encoder.fingerprint, self.finder.name, self.min_face)


def _faces_in(
    perception: Perception, signatures: bool, main_face: bool, sources: list[Source]
) -> list[tuple[Face, ...]]:
    sightings = perception.sightings(sources, signatures=signatures, main_face=main_face)
    return [faces_of(own.scene.photo, own.detections, own.signatures) for own in sightings]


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
