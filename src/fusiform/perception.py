"""A finder and an encoder together: from a photo to its faces."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, chain, pairwise, repeat, tee
from typing import Any, Self

import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.batch import attempts, in_batches
from fusiform.encoders.interface import Encoder, EncoderLike
from fusiform.encoders.table import DEFAULT_ENCODER, load_encoder, usual_finder
from fusiform.errors import ClusterError, ModelError, PhotoError, VideoError
from fusiform.finders.interface import FaceFinder
from fusiform.finders.table import finder_row, load_finder
from fusiform.geometry.alignments import Box, checked_box, from_box
from fusiform.geometry.detections import Detections
from fusiform.geometry.scene import Scene
from fusiform.io import video
from fusiform.io.folders import Sources, expand
from fusiform.io.photos import PathLike, Photo, Source, name_of, read
from fusiform.parallel import allowed_cores, on_cores, ordered_map
from fusiform.remote import Client
from fusiform.results import Face, Faces
from fusiform.sighting import Sighting, of_pages
from fusiform.tracking import LOOKS_PER_SECOND, as_sighting, follow

BATCH_BYTES = 3_000_000
"""Decoded photos are worked on together until they fill about this much of the cache."""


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
        loaded = load_encoder(DEFAULT_ENCODER if encoder is None else encoder)
        return cls(load_finder(finder, loaded), loaded, min_face)

    def read(self, source: Source, *, colour: bool = False, page: int | None = None) -> Photo:
        """Decode `source`, in `colour` if asked or if either needs that, or raise PhotoError."""
        return read(
            source,
            colour=colour or self.finder.needs_colour or self.encoder.needs_colour,
            min_face=self.min_face,
            resolution=finder_row(self.finder.name).resolution,
            page=page,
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
        photos = (self._read_whole(source, signatures, main_face, colour) for source in sources)
        for batch in in_batches(photos, _share_of_batch):
            plain = [own for own in batch if isinstance(own, Photo)]
            seen = iter(self.look_at(plain, signatures=signatures, main_face=main_face))
            yield from (next(seen) if isinstance(own, Photo) else own for own in batch)

    def look_at(
        self, photos: Sequence[Photo], *, signatures: bool = True, main_face: bool = False
    ) -> list[Sighting]:
        """Find and encode the faces of `photos` that are decoded, with the options of `see`."""
        if not (scenes := list(map(Scene, photos))):
            return []
        with on_cores():
            found = self.finder.find_all(scenes, main_face)
        faces = [(scene, own.alignments) for scene, own in zip(scenes, found, strict=True)]
        rows = self._signatures(faces) if signatures else repeat(None)
        return list(map(Sighting, scenes, found, rows))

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

    def _read_whole(
        self, source: Source, signatures: bool, main_face: bool, colour: bool
    ) -> Photo | Sighting:
        """A file of several pages or frames is searched as it is read, to bound the memory."""
        try:
            photo = self.read(source, colour=colour)
        except VideoError:
            assert isinstance(source, str | os.PathLike | bytes)
            return self._watch(source, main_face)
        if photo.pages == 1:
            return photo
        others = (self.read(source, colour=colour, page=at + 1) for at in range(1, photo.pages))
        pages = (self.look_at([own], signatures=signatures)[0] for own in chain([photo], others))
        whole = of_pages(pages)
        return whole.first() if main_face else whole

    def _watch(self, source: PathLike | bytes, main_face: bool) -> Sighting:
        """The main face of a video is the one that is seen for longest."""

        def look(frame: tuple[float, Callable[[], Bytes]]) -> tuple[float, Sighting]:
            return frame[0], self.look_at([self.read(frame[1](), colour=True)])[0]

        frames = video.sampled(video.frames(source, name_of(source)), LOOKS_PER_SECOND)
        looks = ordered_map(look, frames, allowed_cores())
        first = next(looks)
        appearances = list(follow(chain([first], looks), self.encoder.calibration))
        appearances.sort(key=lambda own: -own.views if main_face else own.start)
        return as_sighting(first[1], appearances[: 1 if main_face else None])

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


def _share_of_batch(photo: Photo | Sighting) -> float:
    return photo.pixels.size / BATCH_BYTES if isinstance(photo, Photo) else 1


def _faces_in(
    perception: Perception, signatures: bool, main_face: bool, sources: list[Source]
) -> list[tuple[Face, ...]]:
    sightings = perception.sightings(sources, signatures=signatures, main_face=main_face)
    return [own.faces() for own in sightings]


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
