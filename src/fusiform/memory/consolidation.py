"""Sleep: people's looks are learned from the day's faces, and guesses are made afresh.

A full sleep takes every face. Otherwise the same is done to the part that `unsettled` chooses.
"""

from collections.abc import Collection, Iterable

import numpy as np

from fusiform.arrays import Floats, Ints, logistic
from fusiform.memory import assignment, classifier, queries, unsettled
from fusiform.memory.moments import pairs_together
from fusiform.memory.regrouping import inherit_labels, regroup
from fusiform.memory.state import MemoryState
from fusiform.memory.store import Store
from fusiform.memory.store.settings import SleepRecord
from fusiform.results import Sleep
from fusiform.scoring import prior
from fusiform.scoring.calibration import Calibration
from fusiform.scoring.templates import POOR_QUALITY, Templates

LEAST_CONFIDENCE, MOST_EXEMPLARS = 0.99, 50
"""Of the guesses that may teach one person's looks. The best in quality are taken."""
MOST_REHEARSED = 2000
"""Rehearsal costs the square of the people, so the classifier of more stays as imprinted."""
IDLE_PRODUCTS = 5e9
"""The most multiplications to spend on the classifier while the calibrated gate is in use."""


def is_due(store: Store) -> bool:
    """Return whether `store` has gained a face, or a new calibration, since it last slept."""
    last = store.settings.last_sleep()
    return store.faces.newest() > (last.newest_face if last else 0)


def sleep(state: MemoryState, seed: int = 0, *, full: bool = False) -> Sleep:
    """Consolidate `state`, shuffling rehearsal by `seed`. If `full`, all of it however large."""
    store, last = state.store, state.store.settings.last_sleep()
    changes = None if full else unsettled.changes_since_full_sleep(state)
    learned = _rehearse(state, np.random.default_rng(seed))
    if last is None or changes is None:
        _learn_looks(state, store.facts.people())
        assignment.assign(state, store.assignments.photos_with_guesses(), again=True, group=False)
        _unlearn_lost_guesses(state)
        _regroup(state)
        aliases, bar = state.gallery.aliases(), unsettled.naming_bar(state)
    else:
        changed = store.looks.unsettled()
        gainers = {person for _, person, _ in store.assignments.unsettled() if person}
        changed |= _learn_looks(state, changed | gainers)
        assignment.assign(state, unsettled.photos_to_guess(state, changed), again=True, group=False)
        changed |= _unlearn_lost_guesses(state)
        _regroup(state, *unsettled.strangers_to_regroup(state))
        aliases, bar = state.gallery.aliases(of={*changed, *last.aliased}), last.bar
    for table in store.assignments, store.groups, store.looks:
        table.settle()
    aliased = sorted({person for pair in aliases for person in pair})
    store.settings.set_last_sleep(SleepRecord(store.faces.newest(), aliased, changes or 0, bar))
    names = queries.aliases(store, aliases)
    return Sleep(learned, store.prototypes.count(), store.groups.count(), names)


def rebuild(state: MemoryState) -> None:
    """Recompute everything in `state` that depends on the signatures."""
    state.recount_people(state.store.facts.people())
    sleep(state, full=True)


def _learn_looks(state: MemoryState, people: Iterable[int]) -> set[int]:
    """Returns those who now have other exemplars."""
    store, count, changed = state.store, state.store.prototypes.count(), set()
    for person in sorted(people):
        before = set(store.looks.exemplars(person))
        guesses = store.assignments.best_guesses(person, LEAST_CONFIDENCE, MOST_EXEMPLARS)
        state.learn_looks(person, guesses, count)
        if set(store.looks.exemplars(person)) != before:
            changed.add(person)
    return changed


def _unlearn_lost_guesses(state: MemoryState) -> set[int]:
    """An exemplar that has just gone to someone else teaches no longer. Returns who lost one."""
    misled = state.store.looks.drop_disowned_exemplars()
    for person in sorted(misled):
        state.learn_looks(
            person, state.store.looks.exemplars(person), state.store.prototypes.count()
        )
    return misled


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
            most = classifier.MOST_PRODUCTS if state.gate_name == "entropy" else IDLE_PRODUCTS
            weights = classifier.consolidate(weights, *state.views(counts), rng, most_products=most)
        else:
            people, weights = sorted(new), weights[np.isin(people, list(new))]
        state.store.prototypes.save_weights(people, weights)
        state.reload_gallery()
    return len(new)


def _regroup(
    state: MemoryState, groups: Collection[int] | None = None, among: Collection[int] | None = None
) -> None:
    """Group all strangers afresh, or those `among` some faces, who include all of `groups`."""
    store, calibration = state.store, state.strangers_calibration
    state.reload_groups()
    faces, photos, former = store.assignments.strangers(POOR_QUALITY, among).T
    store.groups.clear(groups)
    templates, elsewhere = state.templates(faces.tolist()), store.groups.support()
    apart = _rows_of(faces, [(one.face, one.other) for one in store.facts.separations()])
    together = _rows_of(faces, list(pairs_together(store.faces.moments(faces[photos == 0]))))
    roots = regroup(templates, calibration, photos.tolist(), apart, elsewhere, together)
    labels = inherit_labels(roots, former.tolist())
    met = float(templates.supports.sum()) + elsewhere
    chosen, memberships = np.empty_like(faces), np.ones(len(faces))
    order = np.argsort(roots, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(roots[order])) + 1) if len(faces) else []:
        chosen[members] = group = labels.get(int(roots[members[0]])) or store.groups.add()
        own = templates[members]
        if len(own) > 1:
            memberships[members] = _memberships(own, calibration, met)
            own = calibration.distinct(own)
        store.groups.save(group, float(own.supports.sum()), own.totals.sum(axis=0))
    store.assignments.fill_groups(faces, chosen, memberships)
    # These groups may have changed, so a face that loses its person must be assigned anew.
    store.assignments.clear_groups_to_return_to()


def _rows_of(faces: Ints, pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The places in `faces` of those `pairs` that are there."""
    rows = np.flatnonzero(np.isin(faces, pairs))
    places = dict(zip(faces[rows].tolist(), rows.tolist(), strict=True))
    return [(places[a], places[b]) for a, b in pairs if a in places and b in places]


def _memberships(members: Templates, calibration: Calibration, met: float) -> Floats:
    """The probability that each member belongs with the others."""
    supports = np.maximum(members.supports.sum() - members.supports, 0)
    others = calibration.templates(members.totals.sum(axis=0) - members.totals, supports)
    return logistic(
        prior.group_log_odds(calibration.among(met).log_ratios(members, others), supports, met)
    )
