"""Deciding who each face is, within what users said."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

import numpy as np

from fusiform.arrays import Ints, logistic
from fusiform.memory.gallery import Match
from fusiform.memory.state import MemoryState
from fusiform.memory.store.assignments import Assignment
from fusiform.scoring import prior
from fusiform.scoring.templates import Templates

BLOCK, CHUNK = 2000, 128


def assign(
    state: MemoryState,
    photos: Collection[int],
    *,
    again: bool = False,
    group: bool = True,
    better_known: Collection[int] = (),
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
    better_known
        People who have only gained faces. A guess of one stands while it is likelier than not.
    """
    _assign(state, photos, again, group, better_known)
    _assign(state, state.store.assignments.photos_breaking_separations(), True, group, better_known)


def _assign(
    state: MemoryState,
    photos: Collection[int],
    again: bool,
    group: bool,
    better_known: Collection[int],
) -> None:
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
        templates = state.templates([face.face or 0 for face in faces])
        guess_people(state, faces, templates, fixed, better_known)
        state.store.assignments.save(faces)
        if group:
            moves = ((face.group, former[face.face]) for face in faces)
            state.recount_groups(end for move in moves if move[0] != move[1] for end in move)
            _assign_groups(state, faces, templates, everyone)


def guess_people(
    state: MemoryState,
    faces: Sequence[Assignment],
    templates: Templates,
    fixed: Sequence[Assignment],
    better_known: Collection[int] = (),
) -> None:
    """Set the person of `faces` to the best match of their `templates` in `state`, or to None.

    The strongest claim goes first. Someone who is in the photo already, counting its `fixed`
    faces, needs a far better match. `better_known` is as for `assign`.
    """
    taken = defaultdict(list)
    for other in fixed:
        taken[other.photo, other.person].append(other)
    claims: list[tuple[Match, Assignment, float]] = []
    found = state.gate.matches(templates, [face.barred_people for face in faces])
    for face, support, matches in zip(faces, templates.supports.tolist(), found, strict=True):
        standing, face.person = face.person if face.person in better_known else None, None
        if not support:
            face.stranger_group, face.confidence = None, 0.0
            continue
        face.confidence = max(1 - sum(match.confidence for match in matches), 0)
        claims += [(one, face, 1 if one.person == standing else prior.ODDS) for one in matches]
    for match, face, needed in sorted(claims, key=lambda claim: -claim[0].odds):
        others = taken[face.photo, match.person]
        weight = prior.SAME_PHOTO if any(map(face.is_beside, others)) else 1
        if face.person is None and weight * match.odds >= needed:
            own = weight * match.confidence
            face.person, face.confidence = match.person, own / (own + 1 - match.confidence)
            others.append(face)


def _assign_groups(
    state: MemoryState,
    faces: Sequence[Assignment],
    templates: Templates,
    everyone: Sequence[Assignment],
) -> None:
    """The paper's sequential clustering: each stranger joins a group, whose mean then moves."""
    by_photo = defaultdict(list)
    for face in everyone:
        by_photo[face.photo].append(face)
    is_loose = [face.person is None and face.stranger_group is None for face in faces]
    loose = np.flatnonzero(np.logical_and(is_loose, templates.supports))
    # One product serves many faces. Each must also meet the groups that those before it moved.
    for chunk in np.split(loose, range(CHUNK, len(loose), CHUNK)) if len(loose) else []:
        groups = state.groups
        moved: list[int] = []
        firsts, seconds, _ = state.calibration.likely_pairs(templates[chunk], groups.templates, 0)
        ends = pairwise(firsts.searchsorted(np.arange(len(chunk) + 1)).tolist())
        for at, (start, stop) in zip(chunk.tolist(), ends, strict=True):
            face, template = faces[at], templates[at : at + 1]
            near = np.union1d(seconds[start:stop], np.array(moved, np.intp))
            guess_group(state, face, template, by_photo[face.photo], near)
            face.stranger_group = state.add_to_group(face.stranger_group, template)
            moved.append(groups.rows[face.stranger_group])
        state.store.assignments.save(faces[at] for at in chunk)


def guess_group(
    state: MemoryState,
    face: Assignment,
    template: Templates,
    same_photo: Sequence[Assignment],
    near: Ints | None = None,
) -> None:
    """Set the group of `face` to the likeliest in `state` for its `template`, or None if new.

    A group's prior weight is its support, or much less if it is in the `same_photo`. If the rows
    of the groups that are `near` are known, only those are tried.
    """
    groups, present = state.groups, {other.group for other in same_photo if face.is_beside(other)}
    supports = groups.templates.supports
    met, tried = float(supports.sum()), groups.templates if near is None else groups.templates[near]
    _, rows, ratios = state.strangers_calibration.among(met).likely_pairs(template, tried, 0)
    rows = rows if near is None else near[rows]
    ids = [groups.ids[row] for row in rows.tolist()]
    odds = prior.group_log_odds(ratios, supports[rows], met)
    odds[[group in present for group in ids]] += np.log(prior.SAME_PHOTO)
    odds[[group in face.barred_groups for group in ids]] = -np.inf
    best = np.max(odds, initial=-np.inf)
    is_member = best >= np.log(prior.ODDS)
    face.stranger_group = ids[odds.argmax()] if is_member else None
    face.membership = float(logistic(np.array(best if is_member else -best)))


def reassign(state: MemoryState, people: Collection[int], faces: Collection[int]) -> None:
    """Bring the guesses in `state` into line with new facts about these `people` and `faces`."""
    assignments, prototypes = state.store.assignments, state.store.prototypes
    before = assignments.of_faces(faces)
    assignments.reset_to_confirmed(faces)
    state.recount_groups(group for _, _, group in before)
    after = {face: person for face, person, _ in assignments.of_faces(faces)}
    losers = {person for face, person, _ in before if after[face] != person}
    misled = state.store.looks.drop_disowned_exemplars(people)
    sizes = {person: prototypes.size(person) for person in people}
    changed = {*people, *misled}
    # Their former looks may have kept a stranger from someone else, which sleep will see.
    assignments.unsettle_strangers(_resembling(state, state.looks_of(changed)))
    state.recount_people(changed)
    gainers = {person for person in people if prototypes.size(person) > sizes[person]}
    looks = state.looks_of(changed)
    photos = assignments.photos_showing([*faces, *_resembling(state, looks)], changed)
    assign(state, photos, again=True, better_known=gainers - losers - misled)
    # Some guesses that taught one person may just have gone to another.
    state.recount_people(state.store.looks.drop_disowned_exemplars())


def _resembling(state: MemoryState, looks: Templates) -> list[int]:
    """The faces that could pass as someone with these `looks`."""
    if not len(looks) or not state.store.assignments.has_guesses():
        return []
    least = prior.least_log_ratio(state.store.prototypes.count())
    return np.unique(state.index.likely_pairs(looks, least).firsts).tolist()


def _blocks(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + BLOCK] for start in range(0, len(ids), BLOCK))
