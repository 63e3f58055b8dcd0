"""Deciding who each face is, within what users said. Guesses never change a person's record."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from fusiform.arrays import Floats
from fusiform.memory.gallery import Match
from fusiform.memory.state import MemoryState
from fusiform.memory.store.assignments import Assignment
from fusiform.numerics.crp import local_map

BLOCK = 2000
REMEASURE_GROWTH = 1.25
"""A scan measures the gate's shift again once the memory has grown by this factor."""


def assign_new(state: MemoryState, photos: Collection[int]) -> None:
    """Give a person or a group to each face of `photos` that a scan has just stored in `state`."""
    settings, newest = state.store.settings, state.store.faces.newest()
    if newest > REMEASURE_GROWTH * settings.shift_measured_at():
        state.measure_shift()
        settings.set_shift_measured_at(newest)
    assign(state, photos)


def assign(
    state: MemoryState, photos: Collection[int], *, again: bool = False, group: bool = True
) -> None:
    """Guess who faces are, and store the guesses.

    Parameters
    ----------
    state
        In a writing transaction.
    photos
        The photos whose faces to assign.
    again
        Whether to take every unconfirmed face, and not only those with no person or group.
    group
        Whether to group the faces that match nobody. If not, they are left for `regroup`.
    """
    _assign(state, photos, again, group)
    _assign(state, state.store.assignments.photos_breaking_separations(), True, group)


def _assign(state: MemoryState, photos: Collection[int], again: bool, group: bool) -> None:
    for block in _blocks(sorted(photos)):
        everyone = state.store.assignments.in_photos(block)
        former = {face.face: face.group for face in everyone}
        faces: list[Assignment] = []
        fixed: list[Assignment] = []
        for face in everyone:
            is_new = face.person is None and face.stranger_group is None
            (faces if (again or is_new) and not face.is_confirmed else fixed).append(face)
        if not faces:
            continue
        signatures = state.signatures([face.face or 0 for face in faces])
        guess_people(state, faces, signatures, fixed)
        state.store.assignments.save(faces)
        if group:
            moves = ((face.group, former[face.face]) for face in faces)
            state.recount_groups(end for move in moves if move[0] != move[1] for end in move)
            _assign_groups(state, faces, signatures, everyone)


def guess_people(
    state: MemoryState, faces: Sequence[Assignment], signatures: Floats, fixed: Sequence[Assignment]
) -> None:
    """Set the person of `faces` to the best match of their `signatures` in `state`, or to None.

    The strongest claim goes first. Nobody is in a photo twice, counting its `fixed` faces.
    """
    taken = {(other.photo, other.person) for other in fixed}
    claims: list[tuple[Match, Assignment]] = []
    for face, matches in zip(faces, state.gallery.matches(signatures, state.gate), strict=True):
        face.person = None
        claims += [(match, face) for match in matches if match.person not in face.barred_people]
    for match, face in sorted(claims, key=lambda claim: -claim[0].logit):
        if face.person is None and (face.photo, match.person) not in taken:
            face.person, face.confidence = match.person, match.confidence
            taken.add((face.photo, match.person))


def _assign_groups(
    state: MemoryState,
    faces: Sequence[Assignment],
    signatures: Floats,
    everyone: Sequence[Assignment],
) -> None:
    """The paper's sequential clustering: each stranger joins a group, whose mean then moves."""
    by_photo = defaultdict(list)
    for face in everyone:
        by_photo[face.photo].append(face)
    for face, signature in zip(faces, signatures, strict=True):
        if face.person is None and face.stranger_group is None:
            guess_group(state, face, signature, by_photo[face.photo])
            face.stranger_group = state.add_to_group(face.stranger_group, signature)
            state.store.assignments.save([face])


def guess_group(
    state: MemoryState, face: Assignment, signature: Floats, same_photo: Sequence[Assignment]
) -> None:
    """Set the group of `face` to the likeliest in `state` for its `signature`, or None if new.

    The prior is a Chinese restaurant process. Groups that are in the `same_photo` are ruled out.
    """
    groups, gate = state.groups, state.gate
    surprises = groups.surprises(signature, gate)
    for group in face.barred_groups.union(other.group or 0 for other in same_photo):
        if group in groups.rows:
            surprises[groups.rows[group]] = -np.inf
    met = int(groups.sizes.sum())
    pulls = gate.pull(groups.sizes, met)
    row = local_map(surprises, pulls, gate.surprise_needed(met))
    best = float(gate.confidence(np.array(np.max(surprises + np.log(pulls), initial=-np.inf)), met))
    if row is None:
        face.stranger_group, face.confidence = None, 1 - best
    else:
        face.stranger_group, face.confidence = groups.ids[row], best


def reassign(state: MemoryState, people: Collection[int], faces: Collection[int]) -> None:
    """Bring the guesses in `state` into line with new facts about these `people` and `faces`."""
    assignments = state.store.assignments
    groups = assignments.groups_of(faces)
    assignments.reset_to_confirmed(faces)
    state.recount_groups(groups)
    state.recount_people(people)
    state.measure_shift()
    photos = assignments.photos_showing([*faces, *_resembling(state, people)], people)
    assign(state, photos, again=True)


def _resembling(state: MemoryState, people: Collection[int]) -> Iterator[int]:
    """The unconfirmed faces that could pass as one of `people`."""
    unconfirmed = state.store.faces.unconfirmed()
    if not unconfirmed:
        return
    known = state.gallery.people
    changed = known.only([person for person in people if person in known.rows])
    for block in _blocks(unconfirmed if len(changed) else []):
        surprises = changed.surprises(state.signatures(block), state.gate)
        passes = surprises.max(axis=1) > state.gate.surprise_needed(len(known))
        yield from np.compress(passes, block).tolist()


def _blocks(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + BLOCK] for start in range(0, len(ids), BLOCK))
