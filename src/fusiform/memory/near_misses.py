"""Strangers who nearly pass as someone known: the questions most worth a user's answer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, unit
from fusiform.memory.state import MemoryState

NEAR_DEVIATIONS = 2.3
"""How far above strangers' usual cosine a near miss is. About one stranger in a hundred is."""
MOST_FACES = 60
PEOPLE_AT_ONCE, GROUPS_AT_ONCE = 100, 200
"""These bound the work for one question."""


@dataclass(frozen=True)
class NearMisses:
    """Strangers' `faces` that may be `person`."""

    person: int
    faces: list[int]
    """The most alike first."""
    likely: list[int]
    """Those closer than one stranger in a thousand comes."""


def next_question(state: MemoryState, people: Sequence[int]) -> NearMisses | None:
    """Return the near misses in `state` of whichever of `people` has most likely ones, if any."""
    known, strangers = state.gallery.people, state.groups
    if not len(strangers):
        return None
    likeness, shift = state.gate.likeness, state.gate.shift
    near = likeness.stranger_median + NEAR_DEVIATIONS * likeness.stranger_spread + shift
    means, sizes, fallback = unit(known.totals), strangers.sizes.astype(np.float32), None
    for start in range(0, len(people), PEOPLE_AT_ONCE):
        rows = [known.rows[person] for person in people[start : start + PEOPLE_AT_ONCE]]
        # Of a group's average face. Its mean would flatter a look-alike, having shed its noise.
        cosines = means[rows] @ strangers.totals.T / sizes
        promise: Floats = (cosines > likeness.rare + shift).astype(np.float32) @ sizes
        for at in np.lexsort((-cosines.max(axis=1), -promise)):
            if fallback and not promise[at]:
                break
            groups = np.flatnonzero(cosines[at] > near)
            groups = groups[np.argsort(-cosines[at, groups], kind="stable")]
            found = _gather(state, means, rows[at], groups.tolist(), cosines[at])
            if found.likely:
                return found
            fallback = fallback or (found if found.faces else None)
        if fallback:
            break
    return fallback


def _gather(
    state: MemoryState, means: Floats, row: int, groups: list[int], cosines: Floats
) -> NearMisses:
    """The faces of these groups that can still be this person, and are no likelier someone else."""
    known, strangers, store = state.gallery.people, state.groups, state.store
    found = NearMisses(known.ids[row], [], [])
    for start in range(0, len(groups), GROUPS_AT_ONCE):
        block = groups[start : start + GROUPS_AT_ONCE]
        for group, rivals in zip(block, strangers.totals[block] @ means.T, strict=True):
            better = {known.ids[at] for at in np.flatnonzero(rivals > rivals[row])}
            if len(better) > 3:
                continue
            faces = store.assignments.faces_of_group(strangers.ids[group], MOST_FACES)
            faces = _still_open(state, faces, found.person, better)[: MOST_FACES - len(found.faces)]
            found.faces.extend(faces)
            if cosines[group] > state.gate.likeness.rare + state.gate.shift:
                found.likely.extend(faces)
            if len(found.faces) == MOST_FACES:
                return found
    return found


def _still_open(
    state: MemoryState, faces: list[int], person: int, better: Collection[int]
) -> list[int]:
    everyone = state.store.assignments.in_photos(state.store.photos.showing(faces))
    taken = {other.photo for other in everyone if other.person == person}
    return [
        face.face
        for face in everyone
        if face.face in faces
        and face.face
        and face.photo not in taken
        and person not in face.barred_people
        and face.barred_people.issuperset(better)
    ]
