"""What a memory holds, as results."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from fusiform.geometry.listing import prominence
from fusiform.memory import assignment, dates
from fusiform.memory.encoded import EncodedPhoto
from fusiform.memory.moments import in_order
from fusiform.memory.names import Who, group_label
from fusiform.memory.places import forgotten_marks, stored_faces
from fusiform.memory.state import MemoryState
from fusiform.memory.store import Store
from fusiform.memory.store.assignments import Assignment
from fusiform.memory.store.photos import StoredPhoto
from fusiform.results import (
    Candidate,
    FaceFields,
    Faces,
    Moment,
    Person,
    RecognisedFace,
    face_fields,
)


def remembered_faces(store: Store, photos: Collection[int]) -> dict[int, list[RecognisedFace]]:
    """Return the faces that `store` has for each of `photos`, main face first or by time."""
    listing = store.listings.faces_in(photos)
    detections, sizes = listing.detections, (listing.photo_widths, listing.photo_heights)
    fields, faces = face_fields(detections, *sizes), defaultdict(list)
    prominences = prominence(detections.alignments, detections.scores, *sizes)
    order = np.argsort(-prominences, kind="stable").tolist()
    for index in sorted(order, key=lambda index: in_order(listing.moments[index])):
        photo, face, name, group, confidence = listing.identities[index]
        faces[photo].append(
            _recognised(fields[index], listing.moments[index], name, group, confidence, face)
        )
    return faces


def identified_faces(
    state: MemoryState, stored: StoredPhoto | None, encoded: EncodedPhoto, candidates: int = 0
) -> list[RecognisedFace]:
    """Return who the `encoded` faces are according to `state`, storing nothing.

    If the photo is `stored`, the faces that it has there keep their answers, or stay dismissed.
    Each lists up to so many `candidates`.
    """
    store, photo = state.store, stored.id if stored else 0
    fixed = store.assignments.in_photos([photo]) if stored else []
    by_id = {face.face: face for face in fixed}
    ids, moments = stored_faces(store, photo, encoded), encoded.places.moments
    faces = [
        by_id.get(face) or Assignment(face, photo, moment=moment)
        for face, moment in zip(ids, moments, strict=True)
    ]
    is_forgotten = [mark is not None for mark in forgotten_marks(store, photo, encoded)]
    new = [at for at, face in enumerate(faces) if face.face is None and not is_forgotten[at]]
    templates = state.calibration.faces(encoded.signatures, encoded.detections.qualities)
    assignment.guess_people(state, [faces[at] for at in new], templates[np.array(new, int)], fixed)
    for at in new:
        if faces[at].person is None:
            assignment.guess_group(state, faces[at], templates[at : at + 1], [*faces, *fixed])
    fields = face_fields(encoded.detections, encoded.width, encoded.height)
    recognised = []
    for at, (own, face) in enumerate(zip(fields, faces, strict=True)):
        if face.face is None or face.face in by_id:
            name, template = _name(store, face.person), templates[at : at + 1]
            one = _recognised(
                own, moments[at], name, face.stranger_group, face.probability, face.face
            )
            if candidates and not is_forgotten[at]:
                best = state.gallery.candidates(template, candidates, face.barred_people)
                listed = (Candidate(_name(store, who) or "", sure) for who, sure in best)
                one = replace(one, candidates=tuple(listed))
            recognised.append(one)
    return recognised


def _name(store: Store, person: int | None) -> str | None:
    fact = store.facts.name_of(person) if person else None
    return fact.name if fact else None


def _recognised(
    fields: FaceFields,
    moment: Moment,
    name: str | None,
    group: int | None,
    confidence: float,
    face: int | None,
) -> RecognisedFace:
    person = name or (group_label(group) if group else None)
    return RecognisedFace(
        **fields,
        **moment._asdict(),
        person=person,
        familiar=name is not None,
        confidence=confidence,
        id=face,
    )


def everyone(store: Store) -> list[Person]:
    """Return the named people of `store` and then its strangers, each with most faces first."""
    people = [Person(name, True, faces) for name, faces in store.listings.people()]
    groups = store.listings.groups()
    return people + [Person(group_label(group), False, faces) for group, faces in groups]


def aliases(store: Store, pairs: Iterable[tuple[int, int]]) -> tuple[tuple[str, str], ...]:
    """Return the names in `store` of those `pairs` of people whom no user has told apart."""
    names = store.listings.names_by_confirmations()
    return tuple((names[a], names[b]) for a, b in pairs if not store.facts.tell_apart(a, b))


def matching_photos(
    store: Store,
    showing: Iterable[Who] = (),
    lacking: Iterable[Who] = (),
    since: dates.When | None = None,
    until: dates.When | None = None,
) -> list[int]:
    """Return the ids of the photos in `store` that have a path and fit, the newest first.

    They are those `showing` all of some people, `lacking` all of others, and taken from the start
    of `since` to the end of `until`. Raises `RequestError` if either of those is not a date.
    """
    period = None if since is None and until is None else dates.bounds(since, until)
    wanted, unwanted = (
        [set(store.photos.showing(who.faces(store))) for who in own] for own in (showing, lacking)
    )
    photos = store.photos.newest_first(set.intersection(*wanted) if wanted else None, period)
    excluded = set().union(*unwanted)
    return [photo for photo in photos if photo not in excluded]


def listed_photos(store: Store, photos: Collection[int]) -> dict[int, Faces[RecognisedFace]]:
    """Return the path, faces and date in `store` of each of `photos` that has a path, in order."""
    files, taken = store.photos.files(photos), store.photos.dates(photos)
    faces = remembered_faces(store, files)
    return {
        photo: Faces(path, tuple(faces[photo]), taken=taken.get(photo))
        for photo in photos
        if (path := best_path([file.path for file in files.get(photo, [])]))
    }


def best_path(paths: Sequence[str]) -> str | None:
    """Return one of a photo's `paths`, preferring one that exists. None if there are none."""
    return next(filter(os.path.exists, paths if len(paths) > 1 else []), next(iter(paths), None))
