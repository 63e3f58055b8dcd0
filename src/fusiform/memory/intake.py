"""A photo's way into a memory: `look_up`, then `encode` if it is new, then `Recorder.record`."""

import io
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, tee

import numpy as np
from PIL import Image

from fusiform.arrays import Bools, Floats, Points
from fusiform.batch import attempts
from fusiform.errors import PhotoError
from fusiform.finders.table import finder_row
from fusiform.geometry import crops
from fusiform.geometry.alignments import overlaps
from fusiform.geometry.detections import Detections
from fusiform.geometry.scene import Scene
from fusiform.io.photos import Source
from fusiform.memory.file_identity import digest_of, file_of
from fusiform.memory.state import MemoryState
from fusiform.memory.store import Store
from fusiform.memory.store.photos import File, StoredPhoto
from fusiform.perception import Perception
from fusiform.remote import Client

BATCH = 256
COMMIT_SECONDS = 1.0
THUMBNAIL_SIDE = 128
THUMBNAIL_ALIGNMENT = np.array([64 + 64j, 84])
"""Large enough for any encoder to work from, should the photo be gone."""
SAME_FACE_OVERLAP = 0.6
"""Faces in one photo that overlap this much are one face."""
SAME_FACE_COSINE = 0.85
"""Signatures this alike, in two versions of one file, are one face."""


@dataclass(frozen=True, eq=False)
class EncodedPhoto:
    """What a memory keeps of a photo, in displayed pixels. Arrays have a row per face."""

    width: int
    height: int
    finder: str
    min_face: float | None
    """The narrowest face looked for. None if only the main face was taken."""
    detections: Detections
    signatures: Floats
    thumbnails: Sequence[bytes]


@dataclass
class IncomingPhoto:
    """A user's `source`, and what has been found out about it so far."""

    source: Source
    file: File | None = None
    digest: bytes = b""
    """Empty if the file is unchanged since it was last met."""
    stored: StoredPhoto | None = None
    encoded: EncodedPhoto | None = None
    error: PhotoError | None = None

    def is_searched(self, finder: str, min_face: float | None) -> bool:
        """Return whether `finder` has looked for faces down to `min_face`, or its usual width."""
        stored = self.stored
        if stored is None or stored.min_face is None or stored.finder != finder:
            return False
        usual = finder_row(finder).resolution.min_face(stored.width, stored.height)
        return stored.min_face <= (min_face or usual)


def look_up(store: Store, sources: Iterable[Source], *, by_digest: bool) -> Iterator[IncomingPhoto]:
    """Yield each of `sources` with its row in `store`, if it has one, or with its error.

    A photo is looked up by its file's stamp, and failing that `by_digest`, which reads the file.
    """
    remaining = iter(sources)
    while batch := [IncomingPhoto(source) for source in islice(remaining, BATCH)]:
        for photo in batch:
            try:
                photo.file = file_of(photo.source)
            except PhotoError as error:
                photo.error = error.detached()
        with store.transaction(write=False):
            for photo in batch:
                photo.stored = store.photos.in_unchanged(photo.file) if photo.file else None
        for photo in batch:
            if by_digest and not (photo.stored or photo.error):
                try:
                    photo.digest = digest_of(photo.source)
                    with store.transaction(write=False):
                        photo.stored = store.photos.with_digest(photo.digest)
                except PhotoError as error:
                    photo.error = error.detached()
            yield photo


def encode(
    photos: Iterable[IncomingPhoto],
    is_wanted: Callable[[IncomingPhoto], bool],
    perception: Callable[[], Perception],
    *,
    main_face: bool,
    jobs: int | None,
    client: Client | None,
) -> Iterator[IncomingPhoto]:
    """Find and encode the faces of many photos.

    Parameters
    ----------
    photos
        From `look_up`.
    is_wanted
        Says which of them need it.
    perception
        Gives the finder and encoder. It is not called unless a photo is wanted.
    main_face
        Whether to take only each photo's main face.
    jobs, client
        How many threads do the work, or the Dask client whose workers do.

    Yields
    ------
    IncomingPhoto
        All of them in order, the wanted ones with `encoded` or `error` set.
    """

    def task(
        photo: IncomingPhoto,
    ) -> tuple[Source, Callable[[Source], tuple[bytes, EncodedPhoto]] | None]:
        if photo.error or not is_wanted(photo):
            return photo.source, None
        must_hash = not (photo.stored or photo.digest)
        return photo.source, partial(_hash_and_encode, perception(), main_face, must_hash)

    waiting, sent = tee(photos)
    for outcome, photo in zip(attempts(map(task, sent), jobs, client), waiting, strict=False):
        if isinstance(outcome, PhotoError):
            photo.error = outcome
        elif outcome:
            photo.digest, photo.encoded = outcome[0] or photo.digest, outcome[1]
        yield photo


def _hash_and_encode(
    perception: Perception, main_face: bool, must_hash: bool, source: Source
) -> tuple[bytes, EncodedPhoto]:
    digest = digest_of(source) if must_hash else b""
    return digest, encode_photo(perception, source, main_face=main_face)


def encode_photo(perception: Perception, source: Source, *, main_face: bool) -> EncodedPhoto:
    """Return all the faces of `source`, or its `main_face`, as `perception` finds and encodes them.

    Raises `PhotoError` if the photo cannot be read.
    """
    photo = perception.read(source, colour=True)
    scene = Scene(photo)
    detections = perception.detect(scene, main_face=main_face)
    return EncodedPhoto(
        width=photo.width,
        height=photo.height,
        finder=perception.finder.name,
        min_face=None if main_face else photo.min_face,
        detections=detections.scaled(photo.reduction),
        signatures=perception.signatures(scene, detections.alignments),
        thumbnails=[_thumbnail(*view) for view in scene.sharp_enough(detections.alignments)],
    )


def _thumbnail(scene: Scene, alignment: Points) -> bytes:
    file = io.BytesIO()
    face = crops.crop(scene.photo.pixels, alignment, THUMBNAIL_SIDE, THUMBNAIL_ALIGNMENT)
    Image.fromarray(face).save(file, "JPEG", quality=85)
    return file.getvalue()


def in_batches(photos: Iterable[IncomingPhoto]) -> Iterator[list[IncomingPhoto]]:
    """Yield `photos` in batches that share a commit, and are brief so that a kill costs little."""
    batch: list[IncomingPhoto] = []
    started = time.monotonic()
    for photo in photos:
        batch.append(photo)
        if len(batch) >= BATCH or time.monotonic() - started > COMMIT_SECONDS:
            yield batch
            batch, started = [], time.monotonic()
    if batch:
        yield batch


class Recorder:
    """Stores photos in one transaction's `state`, never a face twice. End with `finish`."""

    def __init__(self, state: MemoryState) -> None:
        self._state, self._store = state, state.store
        self._overwritten: list[int] = []

    def record(
        self, incoming: IncomingPhoto, *, despite_forgetting: bool = False
    ) -> tuple[int, list[int]]:
        """Store whatever is new about a photo.

        Parameters
        ----------
        incoming
            A photo without an error, which is stored already or encoded.
        despite_forgetting
            Whether to store faces even where one was forgotten.

        Returns
        -------
        tuple
            The photo's id, and the ids of its encoded faces. New ones are assigned to nobody.
        """
        stored, encoded, file = incoming.stored, incoming.encoded, incoming.file
        if encoded is None:
            assert stored
            if file and incoming.digest:
                self._link(file, stored.id)
            return stored.id, []
        photo = self._add_photo(stored.digest if stored else incoming.digest, file, encoded)
        if encoded.min_face:
            self._store.photos.mark_searched(photo, encoded.finder, encoded.min_face)
        if file:
            self._link(file, photo)
        is_kept = despite_forgetting | ~are_forgotten(self._store, photo, encoded.detections)
        return photo, self._add_faces(photo, encoded, np.flatnonzero(is_kept).tolist())

    def finish(self) -> None:
        """Delete the faces of overwritten photos, except those that a user said something about."""
        if self._overwritten:
            faces = self._store.faces.orphaned(self._overwritten)
            groups = self._store.assignments.groups_of(faces)
            self._store.faces.delete(faces)
            self._state.recount_groups(groups)

    def _add_photo(self, digest: bytes, file: File | None, encoded: EncodedPhoto) -> int:
        photos = self._store.photos
        if stored := photos.with_digest(digest):
            return stored.id
        photo = photos.add(digest, encoded.width, encoded.height)
        if file and (original := photos.last_at(file.path)):
            self._carry_over(original, photo, encoded)
        return photo

    def _add_faces(self, photo: int, encoded: EncodedPhoto, indices: list[int]) -> list[int]:
        stored = stored_faces(self._store, photo, encoded.detections)
        return [
            stored[index]
            or self._store.faces.add(
                photo,
                encoded.detections[index],
                encoded.signatures[index],
                encoded.thumbnails[index],
            )
            for index in indices
        ]

    def _link(self, file: File, photo: int) -> None:
        photos = self._store.photos
        for path in photos.paths(photo):
            if not os.path.lexists(path):
                photos.unlink(path)
        former = photos.last_at(file.path)
        photos.link(file, photo)
        if former is not None and former != photo:
            self._overwritten.append(former)

    def _carry_over(self, original: int, edited: int, encoded: EncodedPhoto) -> None:
        """An edited file is a new photo, but its faces keep their ids and all that was said."""
        store = self._store
        store.faces.copy_forgotten(original, edited)
        faces, _ = store.faces.in_photo(original)
        cosines = self._state.signatures(faces) @ encoded.signatures.T
        while cosines.max(initial=0) > SAME_FACE_COSINE:
            old, new = map(int, np.unravel_index(cosines.argmax(), cosines.shape))
            store.faces.move(faces[old], edited, encoded.detections[new], encoded.thumbnails[new])
            cosines[old], cosines[:, new] = 0, 0
        # An unedited copy elsewhere must be searched again for the faces that moved.
        store.photos.mark_unsearched(original)


def stored_faces(store: Store, photo: int, detections: Detections) -> list[int | None]:
    """Return, for each of `detections` in `photo`, the face that `store` has there, if any."""
    faces, places = store.faces.in_photo(photo)
    return [None if row is None else faces[row] for row in _same_places(places, detections)]


def are_forgotten(store: Store, photo: int, detections: Detections) -> Bools:
    """Return, for each of `detections` in `photo`, whether `store` forgot a face there."""
    rows = _same_places(store.faces.forgotten_alignments(photo), detections)
    return np.array([row is not None for row in rows], bool)


def _same_places(places: Points, detections: Detections) -> list[int | None]:
    if not len(places):
        return [None] * len(detections)
    shares = (overlaps(places, alignment) for alignment in detections.alignments)
    return [int(own.argmax()) if own.max() > SAME_FACE_OVERLAP else None for own in shares]
