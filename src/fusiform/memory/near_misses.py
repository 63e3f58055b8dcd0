"""Strangers who nearly pass as someone known: the questions most worth a user's answer."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Bools
from fusiform.memory.state import MemoryState
from fusiform.scoring import prior
from fusiform.scoring.templates import Templates

NEAR_ODDS = 0.1
"""For the person, against someone new. Lower ones are nearly all faces that show too little."""
MOST_FACES = 60
PEOPLE_AT_ONCE, MOST_GROUPS = 100, 200
"""These bound the work for one question."""


@dataclass(frozen=True)
class NearMisses:
    """Strangers' `faces` that may be `person`."""

    person: int
    faces: list[int]
    """The most alike first."""
    likely: list[int]
    """Those likelier to be the person than someone new."""


def next_question(state: MemoryState, people: Sequence[int]) -> NearMisses | None:
    """Return the near misses in `state` of whichever of `people` has most likely ones, if any."""
    gallery, groups = state.gallery, state.groups.templates
    likely, fallback = prior.least_log_ratio(gallery.people, odds=1), None
    for start in range(0, len(people), PEOPLE_AT_ONCE):
        is_asked = np.isin(gallery.owners, people[start : start + PEOPLE_AT_ONCE])
        near = _near(state, is_asked, groups)
        promise = {
            person: (
                groups.supports[[row for row in own if own[row] > likely]].sum(),
                max(own.values()),
            )
            for person, own in near.items()
        }
        for person in sorted(near, key=promise.__getitem__, reverse=True):
            if fallback and not promise[person][0]:
                break
            found = _gather(state, person, near[person], likely)
            if found.likely:
                return found
            fallback = fallback or (found if found.faces else None)
        if fallback:
            break
    return fallback


def _near(
    state: MemoryState, looks: Bools | slice, groups: Templates
) -> dict[int, dict[int, float]]:
    """For each owner of these `looks`, the rows of the `groups` near one, with the log ratios."""
    near: dict[int, dict[int, float]] = defaultdict(dict)
    owners = state.gallery.owners[looks].tolist()
    least = prior.least_log_ratio(state.gallery.people, NEAR_ODDS)
    pairs = state.calibration.likely_pairs(state.gallery.looks[looks], groups, least)
    for look, row, ratio in zip(*(column.tolist() for column in pairs), strict=True):
        near[owners[look]][row] = max(ratio, near[owners[look]].get(row, ratio))
    return near


def _gather(state: MemoryState, person: int, near: dict[int, float], likely: float) -> NearMisses:
    """The faces of these groups that can still be this person, and are no likelier someone else."""
    groups, found = state.groups, NearMisses(person, [], [])
    rows = sorted(near, key=near.__getitem__, reverse=True)[:MOST_GROUPS]
    rivals = _near(state, slice(None), groups.templates[np.array(rows)])
    for at, row in enumerate(rows):
        better = {other for other, own in rivals.items() if own.get(at, -np.inf) > near[row]}
        faces = state.store.assignments.faces_of_group(groups.ids[row], MOST_FACES)
        faces = _still_open(state, faces, person, better - {person})[
            : MOST_FACES - len(found.faces)
        ]
        found.faces.extend(faces)
        if near[row] > likely:
            found.likely.extend(faces)
        if len(found.faces) == MOST_FACES:
            break
    return found


def _still_open(
    state: MemoryState, faces: list[int], person: int, better: Collection[int]
) -> list[int]:
    everyone = state.store.assignments.in_photos(state.store.photos.showing(faces))
    taken = [other for other in everyone if other.person == person]
    return [
        face.face
        for face in everyone
        if face.face in faces
        and face.face
        and not any(map(face.is_beside, taken))
        and person not in face.barred_people
        and face.barred_people.issuperset(better)
    ]
