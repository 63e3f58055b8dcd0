"""Finding the stored photos of a face's person, or the faces nearest to it."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from fusiform.arrays import Floats, logistic
from fusiform.memory import assignment, queries
from fusiform.memory.encoded import EncodedPhoto
from fusiform.memory.places import stored_faces
from fusiform.memory.state import MemoryState
from fusiform.memory.store.assignments import Assignment
from fusiform.memory.store.photos import StoredPhoto
from fusiform.results import Hit
from fusiform.scoring import prior
from fusiform.scoring.templates import Templates

SHORTLIST = 500
"""The cohort reorders faces a little, so this many more than are wanted are taken by cosine."""
RANKING_SUPPORT = 0.01
"""Faces too poor to judge all have one ratio. They are put in order as if they had this support."""


def search(
    state: MemoryState,
    stored: StoredPhoto | None,
    encoded: EncodedPhoto,
    index: int,
    top: int | None,
) -> list[Hit]:
    """Return the photos in `state` that show the `encoded` face with this `index`, best first.

    With `top`, they are just so many of the nearest. If the photo is `stored`, what is known of
    that face counts.
    """
    query = state.calibration.faces(encoded.signatures, encoded.detections.qualities)
    query = query[index : index + 1]
    if top:
        return _nearest(state, query, top)
    face, assignments = Assignment(None, 0), state.store.assignments
    own = stored_faces(state.store, stored.id, encoded)[index] if stored else None
    if known := assignments.with_bars([own] if own else []):
        (face,) = known
    else:
        assignment.guess_people(state, [face], query, [])
    return _hits(state, query, sorted(_same_person(state, face, query)))


def _same_person(state: MemoryState, face: Assignment, query: Templates) -> set[int]:
    """The faces of its person or groups, and those that match it but are not known as another."""
    assignments, count = state.store.assignments, state.store.assignments.count()
    ids = state.index.likely_pairs(query, prior.least_log_ratio(1)).firsts.tolist()
    near = [
        other
        for other in assignments.with_bars(ids)
        if other.person not in face.barred_people
        and other.group not in face.barred_groups
        and face.person not in other.barred_people
        and face.group not in other.barred_groups
        and not (face.person and other.person)
    ]
    calibration = state.strangers_calibration.among(count)
    faces = [other.face or 0 for other in near]
    ratios = calibration.log_ratios(state.templates(faces), query)
    found = set(np.compress(ratios > prior.least_log_ratio(count), faces).tolist())
    if face.person:
        return found.union(assignments.faces_of(people=[face.person]))
    groups, own = state.groups_among({other.group for other in near if other.group})
    odds = prior.group_log_odds(calibration.log_ratios(query, own), own.supports, count)
    joined = [*np.compress(odds > np.log(prior.ODDS), groups).tolist(), face.group or 0]
    return found.union(assignments.faces_of(groups=joined), [face.face] if face.face else [])


def _nearest(state: MemoryState, query: Templates, top: int) -> list[Hit]:
    ids, cosines = state.index.cosines(query.directions[0])
    count = 2 * top + SHORTLIST
    # Many of the nearest may be dismissed, share a photo or have no path.
    while True:
        rows = np.argpartition(-cosines, count)[:count] if count < len(ids) else slice(None)
        shown = [face for face, _, _ in state.store.assignments.of_faces(ids[rows].tolist())]
        hits = _hits(state, query, shown, top)
        if len(hits) == top or count >= len(ids):
            return hits
        count *= 4


def _hits(
    state: MemoryState, query: Templates, faces: list[int], top: int | None = None
) -> list[Hit]:
    store, templates = state.store, state.templates(faces)
    probabilities = logistic(state.calibration.log_ratios(templates, query)).tolist()
    photos = store.photos.of_faces(faces)
    have_paths = set(store.photos.newest_first(photos, None))
    best: dict[int, int] = {}
    for row in _best_first(state, query, templates):
        if photos[row] in have_paths and len(best) != top:
            best.setdefault(photos[row], row)
    hits = []
    for photo, listed in queries.listed_photos(store, best).items():
        (match,) = (face for face in listed if face.id == faces[best[photo]])
        hits.append(
            Hit(listed.source, listed.faces, match, probabilities[best[photo]], taken=listed.taken)
        )
    return hits


def _best_first(state: MemoryState, query: Templates, faces: Templates) -> Iterable[int]:
    def judged(own: Templates) -> Templates:
        supports: Floats = np.maximum(own.supports, RANKING_SUPPORT)
        return replace(own, supports=supports)

    ratios = state.calibration.log_ratios(judged(faces), judged(query))
    return np.argsort(-ratios, kind="stable").tolist()
