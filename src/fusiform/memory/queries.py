"""What a memory holds, as results."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from fusiform.geometry.listing import prominence
from fusiform.memory import assignment
from fusiform.memory.intake import EncodedPhoto, are_forgotten, stored_faces
from fusiform.memory.names import group_label, resolve
from fusiform.memory.state import MemoryState
from fusiform.memory.store import Store
from fusiform.memory.store.assignments import Assignment
from fusiform.memory.store.photos import StoredPhoto
from fusiform.results import FaceFields, Person, RecognisedFace, face_fields


def remembered_faces(store: Store, photos: Collection[int]) -> dict[int, list[RecognisedFace]]:
    """Return the faces that `store` has for each of `photos`, main face first."""
    listing = store.listings.faces_in(photos)
    detections, sizes = listing.detections, (listing.photo_widths, listing.photo_heights)
    fields, faces = face_fields(detections, *sizes), defaultdict(list)
    prominences = prominence(detections.alignments, detections.scores, *sizes)
    for index in np.argsort(-prominences, kind="stable").tolist():
        photo, face, name, group, confidence = listing.identities[index]
        faces[photo].append(_recognised(fields[index], name, group, confidence, face))
    return faces


def identified_faces(
    state: MemoryState, stored: StoredPhoto | None, encoded: EncodedPhoto
) -> list[RecognisedFace]:
    """Return who the `encoded` faces are according to `state`, storing nothing.

    If the photo is `stored`, the faces that it has there keep their answers, or stay dismissed.
    """
    store, photo = state.store, stored.id if stored else 0
    fixed = store.assignments.in_photos([photo]) if stored else []
    by_id = {face.face: face for face in fixed}
    ids = stored_faces(store, photo, encoded.detections)
    faces = [by_id.get(face) or Assignment(face, photo) for face in ids]
    is_forgotten = are_forgotten(store, photo, encoded.detections)
    new = [at for at, face in enumerate(faces) if face.face is None and not is_forgotten[at]]
    templates = state.calibration.faces(encoded.signatures, encoded.detections.qualities)
    assignment.guess_people(state, [faces[at] for at in new], templates[np.array(new, int)], fixed)
    for at in new:
        if faces[at].person is None:
            assignment.guess_group(state, faces[at], templates[at : at + 1], [*faces, *fixed])
    fields = face_fields(encoded.detections, encoded.width, encoded.height)
    return [
        _recognised(own, _name(store, face), face.stranger_group, face.probability, face.face)
        for own, face in zip(fields, faces, strict=True)
        if face.face is None or face.face in by_id
    ]


def _name(store: Store, face: Assignment) -> str | None:
    fact = store.facts.name_of(face.person) if face.person else None
    return fact.name if fact else None


def _recognised(
    fields: FaceFields,
    name: str | None,
    group: int | None,
    confidence: float,
    face: int | None,
) -> RecognisedFace:
    person = name or (group_label(group) if group else None)
    return RecognisedFace(
        **fields, person=person, familiar=name is not None, confidence=confidence, id=face
    )


def everyone(store: Store) -> list[Person]:
    """Return the named people of `store` and then its strangers, each with most faces first."""
    people = [Person(name, True, faces) for name, faces, _ in store.listings.people()]
    groups = store.listings.groups()
    return people + [Person(group_label(group), False, faces) for group, faces, _ in groups]


def aliases(store: Store, pairs: Iterable[tuple[int, int]]) -> tuple[tuple[str, str], ...]:
    """Return the names in `store` of those `pairs` of people whom no user has told apart."""
    names = store.listings.names_by_confirmations()
    return tuple((names[a], names[b]) for a, b in pairs if not store.facts.tell_apart(a, b))


def shared_photos(store: Store, names: Sequence[str | int]) -> dict[int, str]:
    """Return the photos in `store` that show all of `names`, each with a path, by path.

    Raises `RequestError` if one of them is no person, group or face.
    """
    photos = [set(store.photos.showing(resolve(store, name).faces(store))) for name in names]
    paths = {photo: store.photos.paths(photo) for photo in set.intersection(*photos)}
    chosen = {photo: path for photo, own in paths.items() if (path := best_path(own))}
    return dict(sorted(chosen.items(), key=lambda item: item[1]))


def best_path(paths: Sequence[str]) -> str | None:
    """Return one of a photo's `paths`, preferring one that exists. None if there are none."""
    return next(filter(os.path.exists, paths if len(paths) > 1 else []), next(iter(paths), None))
