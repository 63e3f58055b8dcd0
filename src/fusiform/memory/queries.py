"""What a memory holds, as results."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from fusiform.geometry.detections import Detections
from fusiform.geometry.listing import prominence
from fusiform.memory import assignment
from fusiform.memory.assignment import Placement
from fusiform.memory.catalogue import KnownPhoto, Sighting, same_place, to_alignments
from fusiform.memory.names import group_label, resolve
from fusiform.memory.state import MemoryState
from fusiform.memory.store import IN, Store, listed
from fusiform.results import FaceFields, Person, RecognisedFace, face_fields


def remembered_faces(store: Store, photos: Collection[int]) -> dict[int, list[RecognisedFace]]:
    """Each photo's faces, main face first."""
    rows = store.run(
        f"""SELECT photo, x, y, faces.width, tilt, score, photos.width, height,
                   faces.id, name, stranger, confidence
            FROM faces JOIN photos ON photos.id = photo JOIN placements ON face = faces.id
            LEFT JOIN people ON people.id = person WHERE photo {IN}""",
        listed(photos),
    ).fetchall()
    alignments = to_alignments([row[1:5] for row in rows])
    scores, widths, heights = np.reshape([row[5:8] for row in rows], (-1, 3)).T
    fields = face_fields(Detections(alignments, scores), widths, heights)
    faces = defaultdict(list)
    for index in np.argsort(
        -prominence(alignments, scores, widths, heights), kind="stable"
    ).tolist():
        photo, *_, face, name, group, confidence = rows[index]
        faces[photo].append(_recognised(fields[index], name, group, confidence, face))
    return faces


def judged_faces(
    state: MemoryState, known: KnownPhoto | None, seen: Sighting
) -> list[RecognisedFace]:
    """Who the faces of a sighting are, storing nothing. Faces already stored keep their answer."""
    stored = assignment.placements(state, [known.id]) if known else []
    photo = known.id if known else 0
    ids, places = state.catalogue.faces(photo)
    by_id = {face.face: face for face in stored}
    twins = [same_place(places, alignment) if ids else None for alignment in seen.alignments]
    faces = [Placement(None, photo) if twin is None else by_id[ids[twin]] for twin in twins]
    is_forgotten = state.catalogue.forgotten(photo, seen.alignments)
    new = [
        index for index, face in enumerate(faces) if face.face is None and not is_forgotten[index]
    ]
    assignment.guess_people(state, [faces[index] for index in new], seen.signatures[new], stored)
    for index in new:
        if faces[index].person is None:
            assignment.guess_group(state, faces[index], seen.signatures[index], [*faces, *stored])
    return [
        _recognised(
            fields,
            state.store.value("SELECT name FROM people WHERE id = ?", face.person),
            face.stranger,
            face.confidence,
            face.face,
        )
        for fields, face in zip(
            face_fields(Detections(seen.alignments, seen.scores), seen.width, seen.height),
            faces,
            strict=True,
        )
    ]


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
    """Named people and then strangers, each with the most faces first."""
    named = store.run(
        "SELECT name, count(*) AS faces FROM placements JOIN people ON id = person "
        "GROUP BY person ORDER BY faces DESC, key"
    )
    people = [Person(name, True, faces) for name, faces in named]
    groups = store.run(
        "SELECT stranger, count(*) AS faces FROM placements WHERE person IS NULL "
        "GROUP BY stranger ORDER BY faces DESC, stranger"
    )
    return people + [Person(group_label(group), False, faces) for group, faces in groups]


def shared_photos(state: MemoryState, names: Sequence[str | int]) -> dict[int, str]:
    """The photos that hold all of `names`, each at one of its paths, by path."""
    store = state.store
    query = f"SELECT photo FROM faces WHERE id {IN}"
    photos = [set(store.column(query, listed(resolve(store, name).faces(store)))) for name in names]
    paths = {photo: state.catalogue.paths(photo) for photo in set.intersection(*photos)}
    chosen = {photo: path for photo, own in paths.items() if (path := best_path(own))}
    return dict(sorted(chosen.items(), key=lambda item: item[1]))


def best_path(paths: Sequence[str]) -> str | None:
    """Of a photo's copies, one that is there if any is."""
    return next(filter(os.path.exists, paths if len(paths) > 1 else []), next(iter(paths), None))
