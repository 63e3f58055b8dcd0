"""Sleep: people's looks are learned from the day's faces, and all guesses are made afresh."""

import numpy as np

from fusiform.arrays import Floats, logistic
from fusiform.memory import assignment, classifier
from fusiform.memory.regrouping import inherit_labels, regroup
from fusiform.memory.state import MemoryState
from fusiform.scoring import prior
from fusiform.scoring.calibration import Calibration
from fusiform.scoring.templates import POOR_QUALITY, Templates

LEAST_CONFIDENCE, MOST_EXEMPLARS = 0.99, 50
"""Of the guesses that may teach one person's looks. The best in quality are taken."""
MOST_REHEARSED = 2000
"""Rehearsal costs the square of the people, so the classifier of more stays as imprinted."""


def sleep(state: MemoryState, seed: int = 0) -> int:
    """Consolidate `state`, shuffling rehearsal by `seed`. Return how many people were new."""
    store = state.store
    learned = _rehearse(state, np.random.default_rng(seed))
    people = store.facts.people()
    for person in people:
        guesses = store.assignments.best_guesses(person, LEAST_CONFIDENCE, MOST_EXEMPLARS)
        state.learn_looks(person, guesses, len(people))
    assignment.assign(state, store.assignments.photos_with_guesses(), again=True, group=False)
    _regroup(state)
    return learned


def rebuild(state: MemoryState) -> None:
    """Recompute everything in `state` that depends on the signatures."""
    state.recount_people(state.store.facts.people())
    sleep(state)


def _rehearse(state: MemoryState, rng: np.random.Generator) -> int:
    """The paper's consolidation, of the classifier that the entropy gate reads."""
    new = state.store.prototypes.unlearned()
    if new:
        people, weights = state.classifier()
        if len(people) <= MOST_REHEARSED:
            counts = {
                person: classifier.NEW_VIEWS if person in new else classifier.OLD_VIEWS
                for person in people
            }
            weights = classifier.consolidate(weights, *state.views(counts), rng)
        state.store.prototypes.save_weights(people, weights)
        state.reload_gallery()
    return len(new)


def _regroup(state: MemoryState) -> None:
    store, calibration = state.store, state.calibration
    rows = store.assignments.strangers(POOR_QUALITY)
    faces, photos = [row[0] for row in rows], [row[1] for row in rows]
    former, unfamiliar = [row[2] for row in rows], [row[3] for row in rows]
    places, separations = {face: at for at, face in enumerate(faces)}, store.facts.separations()
    apart = [
        (places[one.face], places[one.other])
        for one in separations
        if one.face in places and one.other in places
    ]
    templates = state.templates(faces)
    roots = regroup(templates, calibration, photos, apart)
    labels, met = inherit_labels(roots, former), float(templates.supports.sum())
    store.groups.clear()
    order = np.argsort(roots, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(roots[order])) + 1) if rows else []:
        group = labels.get(int(roots[members[0]])) or store.groups.add()
        own, confidences = templates[members], np.array([unfamiliar[at] for at in members])
        if len(own) > 1:
            confidences *= _memberships(own, calibration, met)
            own = calibration.distinct(own)
        store.groups.save(group, float(own.supports.sum()), own.totals.sum(axis=0))
        store.assignments.fill_group(group, (faces[at] for at in members), confidences.tolist())
    # These groups may have changed, so a face that loses its person must be assigned anew.
    store.assignments.clear_groups_to_return_to()
    state.reload_groups()


def _memberships(members: Templates, calibration: Calibration, met: float) -> Floats:
    """The probability that each member belongs with the others."""
    supports = np.maximum(members.supports.sum() - members.supports, 0)
    others = calibration.templates(members.totals.sum(axis=0) - members.totals, supports)
    return logistic(
        prior.group_log_odds(calibration.among(met).log_ratios(members, others), supports, met)
    )
