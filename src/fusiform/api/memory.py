"""`Memory`: enrol, recognise, group, correct, sleep and forget."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Self

from fusiform.encoders.interface import EncoderLike
from fusiform.errors import PhotoError, RequestError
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
from fusiform.memory.intake import Arrival
from fusiform.memory.names import clean_name, resolve, resolve_person
from fusiform.memory.pinned_models import PinnedModels, remember
from fusiform.memory.state import GateName, MemoryState
from fusiform.memory.store import Store
from fusiform.perception import Perception
from fusiform.remote import Client
from fusiform.results import Enrolment, Faces, Person, RecognisedFace, Scan, Sleep

Recognised = Faces[RecognisedFace]


class Memory:
    """Who is who in a collection of photos, kept in one SQLite file.

    A new memory takes `encoder` and `finder`, by default those of `find_faces`, and
    remembers them. `gate="entropy"` decides familiarity as Allen et al. do, in place of the
    calibrated rule. Every call is saved when it returns. Several processes may share a file;
    each thread needs a `Memory` of its own.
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
        self._state: tuple[int, MemoryState] | None = None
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
        self._store.close()

    def enroll(self, name: str, photos: Sources) -> Enrolment:
        """Teach it that each photo's main face is this person.

        Photos that are broken or show no face are listed in the result. If all are, this raises.
        """
        (enrolment,) = self.enroll_many({name: photos})
        if not enrolment.faces:
            raise next(iter(enrolment.errors), RequestError(f"no photos were given for {name}"))
        return enrolment

    def enroll_many(self, people: Mapping[str, Sources]) -> list[Enrolment]:
        """Enrol several people as one step. Bad photos are listed in the results."""
        photos = [(clean_name(name), list(expand(own))) for name, own in people.items()]
        sources = (source for _, own in photos for source in own)
        incoming = iter(list(self._perceive(sources, main_face=True, everything=True)))
        seen = [(name, list(islice(incoming, len(own)))) for name, own in photos]
        with self.transaction(write=True) as state:
            return enrolment.enroll(state, seen)

    def enroll_folders(self, folder: PathLike) -> list[Enrolment]:
        """Enrol each subfolder's photos under the subfolder's name, as one step."""
        return self.enroll_many(people_in(folder))

    def identify(self, photo: Source) -> Recognised:
        """Who is in a photo. Nothing is stored."""
        (outcome,) = self._identify([photo])
        if isinstance(outcome, PhotoError):
            raise outcome
        return outcome

    def identify_each(self, photos: Sources) -> Iterator[Recognised | PhotoError]:
        """`identify` for many photos and folders, on all cores. A bad photo yields its error."""
        return self._identify(expand(photos))

    def scan(self, photos: Sources, *, client: Client | None = None) -> Scan:
        """Recognise and remember: name the familiar, and group the strangers.

        With a Dask `client`, its workers read the photos and this process alone writes.
        """
        outcomes = list(self.scan_each(photos, client=client))
        return Scan(
            tuple(outcome for outcome in outcomes if isinstance(outcome, Faces)),
            tuple(outcome for outcome in outcomes if isinstance(outcome, PhotoError)),
        )

    def scan_each(
        self, photos: Sources, *, client: Client | None = None
    ) -> Iterator[Recognised | PhotoError]:
        """`scan`, yielding each photo once it is saved. Unchanged photos are not read again."""
        for batch in intake.in_batches(
            self._perceive(expand(photos), main_face=False, client=client)
        ):
            is_news = any(arrival.digest or arrival.sighting for arrival in batch)
            with self.transaction(write=is_news) as state:
                ids = [
                    None if arrival.error else intake.record(state, arrival)[0] for arrival in batch
                ]
                found = list(filter(None, ids))
                if is_news:
                    assignment.take_in(state, found)
                faces = queries.remembered_faces(self._store, found)
            for arrival, photo in zip(batch, ids, strict=True):
                yield arrival.error or Faces(arrival.source, tuple(faces[photo or 0]))

    def people(self) -> list[Person]:
        """Everyone: the named, and then the strangers, including those seen once."""
        with self.transaction(write=False):
            return queries.everyone(self._store)

    def photos_of(self, who: str | int, *others: str | int) -> list[Recognised]:
        """The photos that show all of these people, groups or faces."""
        with self.transaction(write=False) as state:
            paths = queries.shared_photos(state, [who, *others])
            faces = queries.remembered_faces(self._store, paths)
        return [Faces(path, tuple(faces[photo])) for photo, path in paths.items()]

    def name(self, who: str | int | Iterable[str | int], name: str) -> None:
        """Name a group or a face by its id, or rename a person. A name already in use merges.

        Several can be given the name at once, as one step.
        """
        name = clean_name(name)
        whom = [who] if isinstance(who, str) or not isinstance(who, Iterable) else list(who)
        with self.transaction(write=True) as state:
            step = Step(state)
            for one in dict.fromkeys([resolve(self._store, one) for one in whom]):
                corrections.give_name(step, one, name)
            step.finish(f"name {_listing(whom)} {name}")

    def reject(self, face: int, *others: int) -> None:
        """These faces are not the person, or not of the group, that they are placed with."""
        with self.transaction(write=True) as state:
            step = Step(state)
            corrections.reject(step, self._faces([face, *others]))
            step.finish(f"reject {_listing([face, *others])}")

    def answer(self, who: str, *, yes: Iterable[int] = (), no: Iterable[int] = ()) -> None:
        """Say which faces are this person and which are not, as one step."""
        with self.transaction(write=True) as state:
            step, person = Step(state), resolve_person(self._store, who)
            corrections.label(step, self._faces(yes), who)
            corrections.rule_out(step, self._faces(no), person)
            step.finish(f"answer about {who}")

    def undo(self) -> str:
        """Take back the latest `enroll`, `name`, `reject` or `answer`, and say which it was."""
        with self.transaction(write=True) as state:
            return history.undo(state)

    def sleep(self, *, seed: int = 0) -> Sleep:
        """Learn the newly named people for the long term, and regroup the strangers."""
        with self.transaction(write=True) as state:
            learned = consolidation.sleep(state, seed)
            people = queries.everyone(self._store)
        known = sum(person.familiar for person in people)
        return Sleep(learned=learned, people=known, groups=len(people) - known)

    def forget(self, who: str | int) -> int:
        """Erase a person, group or face for good, with the undo history. Returns the face count."""
        with self.transaction(write=True) as state:
            erased = erasure.forget(state, resolve(self._store, who))
        self._store.scrub()
        return erased

    def reencode(self, encoder: EncoderLike, *, finder: str | None = None) -> int:
        """Move to another encoder, all or nothing, keeping every name and correction.

        Returns how many photos were missing, so that their faces were encoded from thumbnails.
        """
        perception = Perception.load(encoder, finder)
        with self.transaction(write=True) as state:
            remember(self._store, perception.encoder, finder)
            missing = reencoding.replace_signatures(state, perception.encoder, self._jobs)
            consolidation.rebuild(MemoryState(self._store, self._gate))
        self._state = None
        self._models = PinnedModels(
            self._store, encoder, finder or self._models.finder, self._models.min_face
        )
        return missing

    def _faces(self, ids: Iterable[int]) -> list[int]:
        return list(dict.fromkeys(resolve(self._store, int(face)).id for face in ids))

    def _identify(self, sources: Iterable[Source]) -> Iterator[Recognised | PhotoError]:
        for arrival in self._perceive(sources, main_face=False, everything=True):
            if arrival.error:
                yield arrival.error
            elif arrival.sighting:
                with self.transaction(write=False) as state:
                    faces = queries.judged_faces(state, arrival.known, arrival.sighting)
                yield Faces(arrival.source, tuple(faces))

    def _perceive(
        self,
        sources: Iterable[Source],
        *,
        main_face: bool,
        everything: bool = False,
        client: Client | None = None,
    ) -> Iterator[Arrival]:
        with self.transaction(write=False) as state:
            incoming = intake.arrivals(state.catalogue, sources, by_content=client is None)

        def is_wanted(arrival: Arrival) -> bool:
            return everything or not intake.is_searched(arrival.known, self._models.min_face)

        return intake.perceived(
            incoming,
            is_wanted,
            self._models.perception,
            main_face=main_face,
            jobs=self._jobs,
            client=client,
        )

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[MemoryState]:
        """For the package's own use: a transaction, with a working state that matches the file."""
        kept, self._state = self._state, None  # If anything fails, it is not kept.
        with self._store.transaction(write=write):
            version = self._store.value("PRAGMA data_version")
            if kept is None or kept[0] != version:
                kept = version, MemoryState(self._store, self._gate)
                self._models.recheck()
            yield kept[1]
        self._state = kept


def _listing(whom: Sequence[object]) -> str:
    return ", ".join(map(str, whom[:3])) + (f" and {len(whom) - 3} more" if len(whom) > 3 else "")
