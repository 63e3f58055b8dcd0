"""`Memory`: enrol, recognise, group, correct, sleep and forget."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from typing import Self

from fusiform.encoders.interface import EncoderLike
from fusiform.errors import DataError, PhotoError, RequestError, StoreError
from fusiform.io.folders import Sources, expand, people_in
from fusiform.io.photos import PathLike, Source
from fusiform.memory import (
    assignment,
    consolidation,
    corrections,
    enrolment,
    erasure,
    history,
    intake,
    queries,
    reencoding,
)
from fusiform.memory.history import Step
from fusiform.memory.intake import IncomingPhoto
from fusiform.memory.names import clean_name, resolve, resolve_person, resolve_surely
from fusiform.memory.pinned_models import PinnedModels, remember
from fusiform.memory.state import GateName, MemoryState
from fusiform.memory.store import Store
from fusiform.perception import Perception
from fusiform.remote import Client
from fusiform.results import (
    Correction,
    Enrolment,
    Erasure,
    Faces,
    Person,
    RecognisedFace,
    Scan,
    Sleep,
)

Recognised = Faces[RecognisedFace]


class Memory:
    """Who is who in a collection of photos, kept in one SQLite file.

    Every call is saved when it returns. Several processes may share a file; each thread needs a
    `Memory` of its own. Any method can raise `StoreError`, as when the disk is full, and those that
    read photos can raise `ModelError`.

    Parameters
    ----------
    path
        The file. One from an older release is migrated.
    encoder, finder
        As for `find_faces`. A new memory remembers them, or the defaults; None then means those.
    gate
        "entropy" decides familiarity as Allen et al. do, in place of the calibrated rule. Calls
        that match faces then raise `RequestError` while one or two people are known, or if nobody
        known has two photos.
    min_face
        The narrowest face to find, in pixels. A new memory remembers it, and so does a scan, which
        also remembers another `finder`. Photos are then searched again for the faces they lack.
    jobs
        How many threads read photos. By default, one for each core.
    create
        Whether to make the file if there is none.

    Raises
    ------
    StoreError
        If the file is missing, damaged, from a newer release, or made with another encoder.
    ModelError
        If the encoder or the finder cannot be loaded.
    ValueError
        If `gate` is unknown, or a new memory's `finder` is.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        encoder: EncoderLike | None = None,
        finder: str | None = None,
        gate: GateName = "calibrated",
        min_face: float | None = None,
        jobs: int | None = None,
        create: bool = True,
    ) -> None:
        if gate not in ("calibrated", "entropy"):
            raise ValueError(f"gate must be 'calibrated' or 'entropy', not {gate!r}")
        self._gate, self._jobs = gate, jobs
        self._state: tuple[tuple[int, bool], MemoryState] | None = None
        self._store = Store(path, create=create)
        try:
            self._models = PinnedModels(self._store, encoder, finder, min_face)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the file. Leaving a `with` block does this too."""
        self._store.close()

    def enroll(self, name: str, photos: Sources, *, face: int = 1) -> Enrolment:
        """Teach the memory that each photo's main face is one person.

        Parameters
        ----------
        name
            Theirs. If it is in use, these faces are added to that person.
        photos
            One photo or several, or folders, which are read recursively.
        face
            Which face of each photo is theirs, from 1, in the order of `find_faces`.

        Returns
        -------
        Enrolment
            The faces that were learned, and the photos that are broken, show no face, or whose
            face was confirmed as someone else. Its `warnings` name those that look unlike them.

        Raises
        ------
        PhotoError
            If no photo could be used. It is a `NoFaceError` if the first shows no face.
        RequestError
            If there are no photos, or the name or `face` is not valid.
        """
        (enrolment,) = self.enroll_many({name: photos}, face=face)
        if not enrolment.faces:
            raise next(iter(enrolment.errors), RequestError(f"no photos were given for {name}"))
        return enrolment

    def enroll_many(self, people: Mapping[str, Sources], *, face: int = 1) -> list[Enrolment]:
        """Enrol several people as one step.

        Parameters
        ----------
        people
            The photos of each name, as for `enroll`.
        face
            As for `enroll`.

        Returns
        -------
        list of Enrolment
            One for each name. Bad photos are listed there, and not raised.

        Raises
        ------
        RequestError
            If a name is blank, over 200 characters, not text or a group's label, or `face` < 1.
        """
        if face < 1:
            raise RequestError("a photo's faces are counted from 1")
        photos = [(clean_name(name), list(expand(own))) for name, own in people.items()]
        sources = (source for _, own in photos for source in own)
        incoming = iter(list(self._take_in(sources, even_if_searched=True)))
        encoded = [(name, list(islice(incoming, len(own)))) for name, own in photos]
        whom = photos[0][0] if len(photos) == 1 else f"{len(photos)} people"
        with self._step(f"enroll {whom}") as step:
            return enrolment.enroll(step, encoded, face - 1)

    def enroll_folders(self, folder: PathLike) -> list[Enrolment]:
        """Enrol each subfolder's photos under the subfolder's name, as one step.

        Parameters
        ----------
        folder
            It holds a subfolder for each person.

        Returns
        -------
        list of Enrolment
            As for `enroll_many`.

        Raises
        ------
        DataError
            If it is not a folder of people.
        RequestError
            If a subfolder's name is not valid as a person's.
        """
        return self.enroll_many(people_in(folder))

    def identify(self, photo: Source) -> Recognised:
        """Say who is in a photo, storing nothing.

        Parameters
        ----------
        photo
            A path, a file's bytes, a Pillow image or an RGB array.

        Returns
        -------
        Faces
            A `RecognisedFace` for each, main face first.

        Raises
        ------
        PhotoError
            If the photo cannot be read.
        """
        (outcome,) = self._identify([photo])
        if isinstance(outcome, PhotoError):
            raise outcome
        return outcome

    def identify_each(self, photos: Sources) -> Iterator[Recognised | PhotoError]:
        """Do as `identify` for many photos, on all cores.

        Parameters
        ----------
        photos
            One photo or several, or folders, which are read recursively.

        Yields
        ------
        Faces or PhotoError
            One for each photo, in order.
        """
        return self._identify(expand(photos))

    def scan(self, photos: Sources, *, client: Client | None = None) -> Scan:
        """Recognise and remember: name the familiar, and group the strangers.

        Parameters
        ----------
        photos
            One photo or several, or folders, which are read recursively.
            Unchanged ones are not read again.
        client
            A Dask client. Its workers read the photos, and this process alone writes.

        Returns
        -------
        Scan
            The faces of each photo, and the errors of those that could not be read.

        Raises
        ------
        ClusterError
            If the client's workers cannot do the work.
        """
        outcomes = list(self.scan_each(photos, client=client))
        return Scan(
            tuple(outcome for outcome in outcomes if isinstance(outcome, Faces)),
            tuple(outcome for outcome in outcomes if isinstance(outcome, PhotoError)),
        )

    def scan_each(
        self, photos: Sources, *, client: Client | None = None
    ) -> Iterator[Recognised | PhotoError]:
        """Do as `scan`, yielding each photo once it is saved.

        Parameters
        ----------
        photos, client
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
        for batch in intake.in_batches(incoming):
            for at, photo in enumerate(batch):
                # It may have been looked up before an earlier batch took its faces.
                if photo.stored and photo.stored.id in emptied and not photo.encoded:
                    (batch[at],) = self._take_in([photo.source])
            is_news = any(photo.digest or photo.encoded for photo in batch)
            with self._transaction(write=is_news) as state:
                recorder = intake.Recorder(state)
                ids = [None if photo.error else recorder.record(photo) for photo in batch]
                emptied |= recorder.finish()
                stored = list(filter(None, ids))
                if is_news:
                    self._models.remember_search()
                    assignment.assign(state, stored)
                faces = queries.remembered_faces(self._store, stored)
            for photo, number in zip(batch, ids, strict=True):
                yield photo.error or Faces(photo.source, tuple(faces[number or 0]))

    def people(self) -> list[Person]:
        """List everyone.

        Returns
        -------
        list of Person
            The named and then the strangers, even those seen once, each with most faces first.
        """
        with self._transaction(write=False):
            return queries.everyone(self._store)

    def photos_of(self, who: str | int, *others: str | int) -> list[Recognised]:
        """Find the photos that show all of some people.

        Parameters
        ----------
        who, *others
            Names, groups' labels or faces' ids.

        Returns
        -------
        list of Faces
            All the faces of each such photo, by path. Photos that have no path are left out.

        Raises
        ------
        RequestError
            If the memory does not know one of them.
        """
        with self._transaction(write=False):
            paths = queries.shared_photos(self._store, [who, *others])
            faces = queries.remembered_faces(self._store, paths)
        return [Faces(path, tuple(faces[photo])) for photo, path in paths.items()]

    def name(self, who: str | int | Iterable[str | int], name: str) -> None:
        """Name a group or a face, rename a person, or merge two.

        Parameters
        ----------
        who
            A name, a group's label or a face's id; or several, which are named as one step.
        name
            If it is in use, they are merged with that person.

        Raises
        ------
        RequestError
            If `who` is unknown or is a group wholly rejected as `name`, or the name is not valid.
        """
        name = clean_name(name)
        whom = [who] if isinstance(who, str) or not isinstance(who, Iterable) else list(who)
        with self._step(f"name {_listing(whom)} {name}") as step:
            for one in dict.fromkeys([resolve(self._store, one) for one in whom]):
                corrections.give_name(step, one, name)

    def reject(self, face: int, *others: int) -> Correction:
        """Say that faces are not the person, or not of the group, that they were taken for.

        Parameters
        ----------
        face, *others
            Faces' ids, which are rejected as one step.

        Returns
        -------
        Correction
            Anyone who is no longer known because of it.

        Raises
        ------
        RequestError
            If one is unknown, or nobody else is in its group.
        """
        with self._step(f"reject {_listing([face, *others])}") as step:
            corrections.reject(step, self._faces([face, *others]))
        return Correction(tuple(step.dropped))

    def dismiss(self, face: int, *others: int) -> Correction:
        """Hide false or unwanted faces, through rescans too. Naming one by its id shows it again.

        Parameters
        ----------
        face, *others
            Faces' ids, which are dismissed as one step.

        Returns
        -------
        Correction
            Anyone who is no longer known because of it.

        Raises
        ------
        RequestError
            If one is unknown.
        """
        with self._step(f"dismiss {_listing([face, *others])}") as step:
            corrections.dismiss(step, self._faces([face, *others]))
        return Correction(tuple(step.dropped))

    def answer(self, who: str, *, yes: Iterable[int] = (), no: Iterable[int] = ()) -> Correction:
        """Say which faces are a person and which are not, as one step.

        Parameters
        ----------
        who
            The person's name.
        yes, no
            Faces' ids.

        Returns
        -------
        Correction
            Anyone who is no longer known because of it.

        Raises
        ------
        RequestError
            If the person or a face is unknown.
        """
        with self._step(f"answer about {who}") as step:
            person = resolve_person(self._store, who)
            corrections.confirm(step, self._faces(yes), who)
            corrections.rule_out(step, self._faces(no), person)
        return Correction(tuple(step.dropped))

    def undo(self) -> str:
        """Take back the latest `enroll`, `name`, `reject`, `dismiss` or `answer`.

        Guesses and confidences return too. After a scan or a sleep, they are made afresh instead.

        Returns
        -------
        str
            Which step it was.

        Raises
        ------
        RequestError
            If there is nothing to undo.
        """
        with self._transaction(write=True) as state:
            summary = history.undo(state)
        self._state = None
        return summary

    def redo(self) -> str:
        """Make the step that was last undone again. Any new step ends the chance to.

        Returns
        -------
        str
            Which step it was.

        Raises
        ------
        RequestError
            If there is nothing to redo, or a scan or a sleep has followed an undone enrolment.
        """
        with self._transaction(write=True) as state:
            summary = history.redo(state)
        self._state = None
        return summary

    def sleep(self, *, seed: int = 0) -> Sleep:
        """Learn the newly named people for the long term, and regroup the strangers.

        Parameters
        ----------
        seed
            Of the order of rehearsal.

        Returns
        -------
        Sleep
            How many people were learned, and how many people and groups there now are.
        """
        with self._transaction(write=True) as state:
            learned = consolidation.sleep(state, seed)
            people, aliases = queries.everyone(self._store), queries.aliases(state)
        known = sum(person.familiar for person in people)
        return Sleep(learned=learned, people=known, groups=len(people) - known, aliases=aliases)

    def preview_forget(self, who: str | int) -> Erasure:
        """Say what `forget` would erase, changing nothing.

        Parameters
        ----------
        who
            As for `forget`.

        Returns
        -------
        Erasure
            The names, and how many faces, photos and sidecars.

        Raises
        ------
        RequestError
            As for `forget`.
        """
        store = self._store
        with self._transaction(write=False):
            return erasure.preview(store, erasure.plan(store, resolve_surely(store, who)))

    def forget(self, who: str | int) -> int:
        """Erase a person, group or face for good, with the undo history, and from the sidecars.

        Parameters
        ----------
        who
            A name, a group's label or a face's id.

        Returns
        -------
        int
            How many faces were erased.

        Raises
        ------
        RequestError
            If `who` is unknown, or is text that is both a name and a face's id.
        StoreError, DataError
            If the file or a sidecar cannot be rewritten. The message says what was erased.
        """
        with self._transaction(write=True) as state:
            planned = erasure.plan(self._store, resolve_surely(self._store, who))
            # First, as a kill in between would leave no record of where the sidecars are.
            failures = list(erasure.clean_sidecars(self._store, planned))
            erasure.forget(state, planned)
        try:
            self._store.scrub()
        except StoreError as error:
            raise StoreError(
                f"{who} was forgotten, but traces may stay in the file until a later command "
                f"can rewrite it ({error})"
            ) from error
        if failures:
            raise DataError(
                f"{who} was forgotten, but may still be named in {_listing(failures)}; "
                "remove the name with `export --format xmp --remove NAME --photos DIR`"
            )
        return len(planned.faces)

    def reencode(self, encoder: EncoderLike, *, finder: str | None = None) -> int:
        """Move to another encoder, all or nothing, keeping every name and correction.

        The photos that can be reached are searched again, and faces that were missed are added.

        Parameters
        ----------
        encoder
            As for `load_encoder`.
        finder
            The memory's finder from now on. By default, the one that this `Memory` was opened
            with, or else the encoder's usual finder.

        Returns
        -------
        int
            How many photos were missing, so that their faces were encoded from thumbnails.

        Raises
        ------
        ModelError
            If the encoder cannot be loaded.
        """
        finder = finder or self._models.finder
        with self._store.transaction(write=False):
            _, min_face = self._models.search()
        perception = Perception.load(encoder, finder, min_face)
        with self._transaction(write=True):
            remember(self._store, perception.encoder, perception.finder.name)
            missing = reencoding.reencode(self._store, perception, self._jobs)
            consolidation.rebuild(MemoryState(self._store, self._gate))
        self._state = None
        self._models = PinnedModels(self._store, encoder, finder, self._models.min_face)
        return missing

    def _faces(self, ids: Iterable[int]) -> list[int]:
        return list(dict.fromkeys(resolve(self._store, int(face)).id for face in ids))

    def _identify(self, sources: Iterable[Source]) -> Iterator[Recognised | PhotoError]:
        for photo in self._take_in(sources, even_if_searched=True):
            if photo.error:
                yield photo.error
            elif photo.encoded:
                with self._transaction(write=False) as state:
                    faces = queries.identified_faces(state, photo.stored, photo.encoded)
                yield Faces(photo.source, tuple(faces))

    def _take_in(
        self,
        sources: Iterable[Source],
        *,
        even_if_searched: bool = False,
        client: Client | None = None,
    ) -> Iterator[IncomingPhoto]:
        with self._store.transaction(write=False):
            self._models.recheck()  # A stale encoder is refused before any photo is read.
            search = self._models.search()
        return intake.encode(
            intake.look_up(self._store, sources, by_digest=client is None),
            lambda photo: even_if_searched or not photo.is_searched(*search),
            self._models.perception,
            jobs=self._jobs,
            client=client,
        )

    @contextmanager
    def _step(self, summary: str) -> Iterator[Step]:
        with self._transaction(write=True) as state, history.recorded(state, summary) as step:
            yield step

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[MemoryState]:
        kept, self._state = self._state, None  # If anything fails, it is not kept.
        with self._store.transaction(write=write):
            version = self._store.outside_writes(), self._models.are_loaded
            if kept is None or kept[0] != version:
                kept = version, MemoryState(self._store, self._gate)
                self._models.recheck()
            yield kept[1]
        self._state = kept


def transaction(memory: Memory, *, write: bool) -> AbstractContextManager[MemoryState]:
    """Open a transaction on a memory, for verbs that are not its methods.

    Parameters
    ----------
    memory
        An open memory.
    write
        Whether to take the write lock. Changes are saved at the end, or not at all.

    Returns
    -------
    context manager
        It gives a working state that matches the file, and raises `StoreError` if SQLite fails.
    """
    return memory._transaction(write=write)


def _listing(whom: Sequence[object]) -> str:
    return ", ".join(map(str, whom[:3])) + (f" and {len(whom) - 3} more" if len(whom) > 3 else "")
