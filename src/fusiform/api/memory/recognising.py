"""Saying who is in photos, and remembering them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from threading import Event

from fusiform.api.memory.base import MemoryBase, Recognised
from fusiform.errors import PhotoError
from fusiform.io.folders import Sources, expand
from fusiform.io.photos import Source
from fusiform.memory import (
    assignment,
    intake,
    queries,
)
from fusiform.remote import Client
from fusiform.results import (
    Faces,
    Scan,
)


class Recognising(MemoryBase):
    """The methods of `Memory` that identify and scan."""

    def identify(self, photo: Source, *, candidates: int = 0) -> Recognised:
        """Say who is in a photo, storing nothing.

        Parameters
        ----------
        photo
            A path, a file's bytes, a Pillow image or an RGB array.
        candidates
            How many of the likeliest known people to list with each face, however unlikely.

        Returns
        -------
        Faces
            A `RecognisedFace` for each, main face first.

        Raises
        ------
        PhotoError
            If the photo cannot be read.
        """
        (outcome,) = self._identify([photo], candidates)
        if isinstance(outcome, PhotoError):
            raise outcome
        return outcome

    def identify_each(
        self, photos: Sources, *, candidates: int = 0
    ) -> Iterator[Recognised | PhotoError]:
        """Do as `identify` for many photos, on all cores.

        Parameters
        ----------
        photos
            One photo or several, or folders, which are read recursively.
        candidates
            As for `identify`.

        Yields
        ------
        Faces or PhotoError
            One for each photo, in order.
        """
        return self._identify(expand(photos), candidates)

    def scan(
        self,
        photos: Sources,
        *,
        client: Client | None = None,
        progress: Callable[[int, int], object] | None = None,
        stop: Event | None = None,
    ) -> Scan:
        """Recognise and remember: name the familiar, and group the strangers.

        Parameters
        ----------
        photos
            One photo or several, or folders, which are read recursively.
            Unchanged ones are not read again.
        client
            A Dask client. Its workers read the photos, and this process alone writes.
        progress
            It is called with how many photos are done and how many there are: first with none
            done, and then as each is saved.
        stop
            Any thread may set it to end the scan early. What was done is kept.

        Returns
        -------
        Scan
            The faces of each photo, and the errors of those that could not be read.

        Raises
        ------
        ClusterError
            If the client's workers cannot do the work.
        """
        sources = list(expand(photos)) if progress else photos
        total, outcomes = len(sources) if isinstance(sources, list) else 0, []
        if progress:
            progress(0, total)
        for outcome in self.scan_each(sources, client=client, stop=stop):
            outcomes.append(outcome)
            if progress:
                progress(len(outcomes), total)
        return Scan(
            tuple(outcome for outcome in outcomes if isinstance(outcome, Faces)),
            tuple(outcome for outcome in outcomes if isinstance(outcome, PhotoError)),
            stopped=bool(stop and stop.is_set()),
        )

    def scan_each(
        self, photos: Sources, *, client: Client | None = None, stop: Event | None = None
    ) -> Iterator[Recognised | PhotoError]:
        """Do as `scan`, yielding each photo once it is saved.

        Parameters
        ----------
        photos, client, stop
            As for `scan`.

        Yields
        ------
        Faces or PhotoError
            One for each photo, in order.

        Raises
        ------
        ClusterError
            As for `scan`.
        """
        incoming = self._take_in(expand(photos), client=client)
        emptied: set[int] = set()
        checked: set[int] = set()
        for batch in intake.in_batches(takewhile(lambda _: not (stop and stop.is_set()), incoming)):
            for at, photo in enumerate(batch):
                # It may have been looked up before an earlier batch took its faces.
                if photo.stored and photo.stored.id in emptied and not photo.encoded:
                    (batch[at],) = self._take_in([photo.source])
            is_news = any(photo.is_news for photo in batch)
            with self._transaction(write=is_news) as state:
                recorder = intake.Recorder(state, checked)
                ids = [None if photo.error else recorder.record(photo) for photo in batch]
                emptied |= recorder.finish()
                stored = list(filter(None, ids))
                if is_news:
                    self._models.remember_search()
                    assignment.assign(state, stored)
                faces = queries.remembered_faces(self._store, stored)
            for photo, number in zip(batch, ids, strict=True):
                yield photo.error or Faces(photo.source, tuple(faces[number or 0]))

    def _identify(
        self, sources: Iterable[Source], candidates: int
    ) -> Iterator[Recognised | PhotoError]:
        if candidates < 0:
            raise ValueError(f"candidates cannot be {candidates}")
        for photo in self._take_in(sources, even_if_searched=True):
            if photo.error:
                yield photo.error
            elif photo.encoded:
                with self._transaction(write=False) as state:
                    faces = queries.identified_faces(state, photo.stored, photo.encoded, candidates)
                yield Faces(photo.source, tuple(faces))
