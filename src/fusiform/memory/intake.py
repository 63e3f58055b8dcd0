"""A photo's way into a memory: `look_up`, then `encode` if it is new, then `Recorder.record`."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice, tee

from fusiform.batch import Work, attempts
from fusiform.errors import PhotoError
from fusiform.finders.table import finder_row
from fusiform.geometry.alignments import Box
from fusiform.io.metadata import date_taken
from fusiform.io.photos import Source
from fusiform.memory.edits import Edits
from fusiform.memory.encoded import EncodedPhoto, encode_box, encode_file
from fusiform.memory.file_identity import (
    describe_if_old,
    digest_of,
    file_of,
)
from fusiform.memory.places import forgotten_marks, likeness, paired, stored_faces
from fusiform.memory.state import MemoryState
from fusiform.memory.store import Store
from fusiform.memory.store.photos import File, StoredPhoto
from fusiform.perception import Perception
from fusiform.remote import Client

BATCH = 256
COMMIT_SECONDS = 1.0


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

    @property
    def is_news(self) -> bool:
        """Whether recording it changes the memory."""
        return bool(self.digest or self.encoded or (self.stored and not self.stored.is_date_read))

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
    jobs, client
        How many threads do the work, or the Dask client whose workers do.

    Yields
    ------
    IncomingPhoto
        All of them in order, the wanted ones with `encoded` or `error` set.
    """

    @cache
    def work(must_hash: bool) -> Work[tuple[bytes, EncodedPhoto]]:
        return partial(_hash_and_encode, perception(), must_hash)

    def task(photo: IncomingPhoto) -> tuple[Source, Work[tuple[bytes, EncodedPhoto]] | None]:
        if photo.error or not is_wanted(photo):
            return photo.source, None
        return photo.source, work(not (photo.stored or photo.digest))

    waiting, sent = tee(photos)
    for outcome, photo in zip(attempts(map(task, sent), jobs, client), waiting, strict=False):
        if isinstance(outcome, PhotoError):
            photo.error = outcome
        elif outcome:
            photo.digest, photo.encoded = outcome[0] or photo.digest, outcome[1]
        yield photo


def _hash_and_encode(
    perception: Perception, must_hash: bool, sources: list[Source]
) -> list[tuple[bytes, EncodedPhoto]]:
    digests = [digest_of(source) if must_hash else b"" for source in sources]
    sightings = perception.sightings(sources, colour=True)
    encoded = (EncodedPhoto.of(own, perception.finder.name) for own in sightings)
    return list(zip(digests, encoded, strict=True))


def encode_drawn(
    perception: Perception, photo: IncomingPhoto, box: Box, time: float | None, page: int | None
) -> int:
    """Encode a `photo` from `look_up` with the face that a user drew, and return that face's row.

    The other parameters and the errors are those of `encode_box`.
    """
    drawn = encode_box(perception, photo.source, box, time, page)
    if photo.stored:
        photo.encoded = drawn
        return 0
    # It may be an edit, whose other faces have names to inherit.
    whole, calibration = encode_file(perception, photo.source), perception.encoder.calibration
    merits = partial(likeness, calibration, whole.signatures, drawn.signatures)
    (found,) = paired(whole.places, drawn.places, merits)
    photo.encoded = whole.with_face(drawn) if found is None else whole
    return len(whole.detections) if found is None else found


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
    """Stores photos in one transaction's `state`, never a face twice. End with `finish`.

    The batches of a scan share `checked`: the photos whose earlier paths have been looked for.
    """

    def __init__(self, state: MemoryState, checked: set[int] | None = None) -> None:
        self._checked = set() if checked is None else checked
        self._store, self._edits = state.store, Edits(state)
        self._new_faces: set[int] = set()
        self._linked: set[int] = set()

    def record(self, incoming: IncomingPhoto, *, only: int | None = None) -> int:
        """Store whatever is new about a photo. New faces are assigned to nobody.

        Parameters
        ----------
        incoming
            A photo without an error, which is stored already or encoded.
        only
            The index of the one face that a user wants, even if it was forgotten. The others are
            stored only if the photo is an edit, as they may have names to inherit.

        Returns
        -------
        int
            The photo's id.
        """
        store, encoded, file = self._store, incoming.encoded, incoming.file
        if encoded is None:
            assert incoming.stored
            if not incoming.stored.is_date_read:  # So it is from an earlier release.
                self._read_date(incoming.stored.id, incoming.source)
                if store.faces.forgotten_in(incoming.stored.id).moments:
                    describe_if_old(store, incoming.stored, [incoming.source])
            if file and incoming.digest:
                self._link(file, incoming.stored.id)
            return incoming.stored.id
        photo, is_edit = self._add_photo(incoming, encoded)
        if only is not None and (mark := forgotten_marks(store, photo, encoded)[only]) is not None:
            alignments, moments = store.faces.forgotten_in(photo)
            store.faces.unmark_forgotten(photo, alignments[mark, 0], moments[mark])
        if only is None or is_edit:
            self._new_faces.update(add_missing_faces(store, photo, encoded))
        if only is not None and not stored_faces(store, photo, encoded)[only]:
            self._new_faces.add(_add_face(store, photo, encoded, only))
        if file:
            self._link(file, photo)
        return photo

    def finish(self) -> set[int]:
        """Settle the edited photos, and return those that must be searched again if met."""
        photos = self._store.photos
        unchecked = self._linked - self._checked
        self._checked |= unchecked
        for path in (path for photo in unchecked for path in photos.paths(photo)):
            if not os.path.lexists(path):
                photos.unlink(path)
        return self._edits.settle(self._new_faces)

    def _add_photo(self, incoming: IncomingPhoto, encoded: EncodedPhoto) -> tuple[int, bool]:
        """Returns its id, and whether it may be an edit of a photo that has faces."""
        photos = self._store.photos
        digest = incoming.stored.digest if incoming.stored else incoming.digest
        known = photos.with_digest(digest)
        photo = known.id if known else photos.add(digest, encoded.width, encoded.height)
        if not (known and known.is_date_read):
            self._read_date(photo, incoming.source)
        if not (incoming.file and encoded.min_face):
            return photo, False
        photos.describe(photo, encoded.pixel_digest, encoded.miniature)
        stored = photos.with_id(photo)
        path, alignments = incoming.file.path, encoded.detections.alignments
        originals = self._edits.originals(stored, path, alignments)
        for original in originals:
            self._edits.note(original, photo)
            if not known:
                self._edits.carry_forgotten(original, stored, path, alignments)
        return photo, any(self._store.faces.in_photo(original)[0] for original in originals)

    def _read_date(self, photo: int, source: Source) -> None:
        with suppress(PhotoError):  # A later scan tries again.
            self._store.photos.set_date(photo, date_taken(source))

    def _link(self, file: File, photo: int) -> None:
        photos = self._store.photos
        former = photos.last_at(file.path)
        if former and former != photo:
            self._edits.note(former, photo, overwritten=True)
        photos.link(file, photo)
        self._linked.add(photo)


def add_missing_faces(store: Store, photo: int, encoded: EncodedPhoto) -> list[int]:
    """Store the `encoded` faces that `photo` lacks in `store`, unless forgotten. Return the ids."""
    if encoded.min_face:
        store.photos.mark_searched(photo, encoded.finder, encoded.min_face)
    known = zip(
        stored_faces(store, photo, encoded), forgotten_marks(store, photo, encoded), strict=True
    )
    return [
        _add_face(store, photo, encoded, at) for at, own in enumerate(known) if own == (None, None)
    ]


def _add_face(store: Store, photo: int, encoded: EncodedPhoto, index: int) -> int:
    detection, signature = encoded.detections[index], encoded.signatures[index]
    moment = encoded.places.moments[index]
    return store.faces.add(photo, detection, signature, encoded.thumbnails[index], moment)
