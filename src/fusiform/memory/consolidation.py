"""Sleep: the classifier learns the day's people, and all guesses are made afresh."""

from collections.abc import Hashable

import numpy as np

from fusiform.arrays import Floats, unit
from fusiform.memory import assignment, classifier
from fusiform.memory.gate import Gate
from fusiform.memory.regrouping import inherit_labels, regroup
from fusiform.memory.state import MemoryState


def sleep(state: MemoryState, seed: int = 0) -> int:
    """Consolidate `state`, shuffling rehearsal by `seed`. Return how many people were new."""
    state.measure_shift()
    learned = _rehearse(state, np.random.default_rng(seed))
    photos = state.store.assignments.photos_with_guesses()
    assignment.assign(state, photos, again=True, group=False)
    _regroup(state)
    return learned


def rebuild(state: MemoryState) -> None:
    """Recompute everything in `state` that depends on the signatures."""
    state.recount_people(state.store.facts.people())
    sleep(state)


def _rehearse(state: MemoryState, rng: np.random.Generator) -> int:
    new = state.store.prototypes.unlearned()
    if new:
        people = state.gallery.people
        counts = {
            person: classifier.NEW_VIEWS if person in new else classifier.OLD_VIEWS
            for person in people.ids
        }
        weights = classifier.consolidate(state.gallery.weights, *state.views(people, counts), rng)
        state.store.prototypes.save_weights(people.ids, weights)
        state.reload_gallery()
    return len(new)


def _regroup(state: MemoryState) -> None:
    store = state.store
    rows = store.assignments.strangers()
    faces, former = [row[0] for row in rows], [row[2] for row in rows]
    cannot_link: dict[int, set[Hashable]] = {face: {photo} for face, photo, _ in rows}
    for separation in store.facts.separations():
        for face in (separation.face, separation.other):
            cannot_link.get(face, set()).add(separation)
    signatures = state.signatures(faces)
    roots = regroup(signatures, state.gate, list(cannot_link.values()))
    labels = inherit_labels(roots, former)
    store.groups.clear()
    order = np.argsort(roots, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(roots[order])) + 1) if rows else []:
        group = labels.get(int(roots[members[0]])) or store.groups.add()
        own = signatures[members]
        total = own.sum(axis=0)
        store.groups.save(group, len(own), total)
        confidences = _confidences(state.gate, own, total, len(faces))
        store.assignments.fill_group(group, (faces[member] for member in members), confidences)
    # These groups may have changed, so a face that loses its person must be assigned anew.
    store.assignments.clear_groups_to_return_to()
    state.reload_groups()


def _confidences(gate: Gate, members: Floats, total: Floats, strangers: int) -> list[float]:
    """Each member is scored against the mean of the others."""
    if len(members) == 1:
        return [1.0]
    lift = gate.lifts(np.array(len(members)), np.array(np.linalg.norm(total)))
    surprises = gate.surprise(np.vecdot(members, unit(total - members)) - lift)
    pull = np.log(gate.pull(np.array(len(members) - 1), strangers))
    return gate.confidence(surprises + pull, strangers).tolist()
