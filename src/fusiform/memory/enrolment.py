"""Storing encoded photos as the faces of named people."""

import shlex
from collections.abc import Iterator, Sequence

from fusiform.errors import NoFaceError, PhotoError
from fusiform.io.photos import name_of
from fusiform.memory import assignment, corrections
from fusiform.memory.history import Step
from fusiform.memory.intake import IncomingPhoto, Recorder
from fusiform.memory.names import person_named
from fusiform.memory.places import stored_faces
from fusiform.memory.state import MemoryState
from fusiform.memory.store import Store
from fusiform.memory.store.facts import Dismissal
from fusiform.results import Enrolment

DOUBTFUL_LOG_RATIO = -2.0
"""Where `verify` says "different"."""


def enroll(
    step: Step, people: Sequence[tuple[str, list[IncomingPhoto]]], chosen: int | None
) -> list[Enrolment]:
    """Store `people`, each a name and its photos, in `step`. Return a result for each.

    Each photo's `chosen` face, from 1, is theirs. None takes the main face.
    """
    store, recorder, newest = step.store, Recorder(step.state), step.store.faces.newest()
    ids = {}
    for photo in (photo for _, own in people for photo in own):
        photo.error = photo.error or missing_face(photo, chosen)
        if photo.encoded and not photo.error:
            ids[id(photo)] = recorder.record(photo, only=photo.encoded.index_of(chosen))
    recorder.finish()  # Only now do the faces of edited photos have their old ids and names.
    enrolments = []
    for name, photos in people:
        faces: dict[int, IncomingPhoto] = {}
        for photo in photos:
            if photo.encoded and not photo.error:
                stored = stored_faces(store, ids[id(photo)], photo.encoded)
                face = stored[photo.encoded.index_of(chosen)]
                assert face
                photo.error = _taken_face(store, photo, face, name)
                if not photo.error:
                    faces[face] = photo
        warnings = tuple(_doubts(step.state, name, faces))
        if faces:
            step.note_created(face for face in faces if face > newest)
            corrections.confirm(step, faces, name)
        errors = tuple(photo.error for photo in photos if photo.error)
        enrolments.append(Enrolment(name, tuple(faces), errors, warnings))
    step.finish()
    assignment.assign(step.state, set(ids.values()))
    return enrolments


def add_drawn(step: Step, photo: IncomingPhoto, index: int, name: str | None) -> int:
    """In `step`, store the face of `photo` with this `index`, and any `name`. Return its id.

    If the memory has a face there already, it is that one, and is no longer dismissed.
    """
    assert photo.encoded
    store, recorder, newest = step.store, Recorder(step.state), step.store.faces.newest()
    stored = recorder.record(photo, only=index)
    recorder.finish()
    face = stored_faces(store, stored, photo.encoded)[index]
    assert face
    if face > newest:
        step.note_drawn(face)
    step.remove(Dismissal(face))
    if name:
        corrections.confirm(step, [face], name)
    step.finish()
    assignment.assign(step.state, [stored])
    return face


def missing_face(photo: IncomingPhoto, chosen: int | None) -> PhotoError | None:
    """Return the error to give if an encoded `photo` lacks the `chosen` face, from 1, or any."""
    count = len(photo.encoded.detections) if photo.encoded else 0
    if not count:
        return NoFaceError(name_of(photo.source))
    if chosen and chosen > count:
        return PhotoError(name_of(photo.source), f"there is no face {chosen}; it shows {count}")
    return None


def _taken_face(store: Store, photo: IncomingPhoto, face: int, name: str) -> PhotoError | None:
    """Enrolling one person never takes a face from another."""
    owner = store.facts.name_of(store.facts.confirmed_person(face) or 0)
    if owner is None or owner.id == person_named(store, name):
        return None
    reason = f"that face is already {owner.name}; "
    if photo.encoded and (count := len(photo.encoded.detections)) > 1:
        reason += f"choose one of its {count} faces with --face N, in the order of `find`, or "
    reason += f"overrule that with `name {face} {shlex.quote(name)}`"
    return PhotoError(name_of(photo.source), reason)


def _doubts(state: MemoryState, name: str, faces: dict[int, IncomingPhoto]) -> Iterator[PhotoError]:
    """The user may know better, as with a childhood photo, so these faces are still enrolled."""
    known = state.store.facts.confirmed_faces(person_named(state.store, name) or 0)
    if not (known and faces):
        return
    ratios = state.resemblance(list(faces), known)
    for (face, photo), ratio in zip(faces.items(), ratios, strict=True):
        if ratio < DOUBTFUL_LOG_RATIO:
            reason = f"this does not look like {name}; if it is someone else, run `reject {face}`"
            yield PhotoError(name_of(photo.source), reason)
