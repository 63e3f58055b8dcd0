"""What a sleep must look at: all of the memory, or just what has changed and what resembles it."""

from collections.abc import Collection

import numpy as np

from fusiform.memory.state import MemoryState
from fusiform.scoring import prior
from fusiform.scoring.templates import Templates

FEW_FACES = 5000
"""So many are slept on in full in a second or two."""
MOST_CHANGED_SHARE, MOST_BAR_SHIFT = 0.2, 0.25
"""Since the last full sleep. Beyond either, guesses that nothing has touched may be out of date."""
NEAR_ODDS = 0.1
"""Far under what any decision needs, as a single face can match better than its group does."""


def naming_bar(state: MemoryState) -> float | None:
    """Return how hard it is to be named in `state`, in nats. None under the entropy gate."""
    if state.gate_name == "entropy":
        return None
    calibration = state.gallery.calibration
    return prior.least_log_ratio(state.gallery.people) + calibration.slope * calibration.threshold


def changes_since_full_sleep(state: MemoryState) -> int | None:
    """Return how many faces of `state` are new or have changed hands. None calls for a full one."""
    last, assignments = state.store.settings.last_sleep(), state.store.assignments
    if last is None or last.bar is None or (faces := assignments.count()) <= FEW_FACES:
        return None
    changes, bar = last.changes + assignments.count(unsettled=True), naming_bar(state)
    if bar is None or abs(bar - last.bar) > MOST_BAR_SHIFT or changes > MOST_CHANGED_SHARE * faces:
        return None
    return changes


def photos_to_guess(state: MemoryState, people: Collection[int]) -> list[int]:
    """Return the photos in `state` with an unsettled face, or one that may gain or lose `people`.

    A sure guess stands unless its person has a rival. Corrections have made theirs afresh already.
    """
    assignments, gallery, groups = state.store.assignments, state.gallery, state.groups
    is_theirs = np.isin(gallery.owners, list(people))
    looks, least = gallery.looks[is_theirs], prior.least_log_ratio(gallery.people, NEAR_ODDS)
    calibration = state.calibration.among(np.inf)
    firsts, seconds, _ = calibration.likely_pairs(looks, gallery.looks, least)
    pairs = np.stack([gallery.owners[is_theirs][firsts], gallery.owners[seconds]])
    rivals = np.unique(pairs[:, pairs[0] != pairs[1]]).tolist()
    rows = calibration.likely_pairs(looks, groups.templates, least).seconds
    faces = assignments.faces_of(rivals, {groups.ids[row] for row in rows})
    faces += assignments.doubtful_guesses(people, prior.SURE_ODDS / (1 + prior.SURE_ODDS))
    return state.store.photos.showing([*faces, *(face for face, _, _ in assignments.unsettled())])


def strangers_to_regroup(state: MemoryState) -> tuple[set[int], set[int]]:
    """Return the groups in `state` that have changed or are near one that has, and their faces.

    The faces include the strangers who have no group.
    """
    store, groups, unsettled = state.store, state.groups, state.store.assignments.unsettled()
    strangers = [face for face, person, _ in unsettled if person is None]
    chosen = store.groups.unsettled() | {group for _, _, group in unsettled if group}
    rows = np.array([groups.rows[group] for group in chosen if group in groups.rows], np.intp)
    changed = Templates.concatenate([groups.templates[rows], state.templates(strangers)])
    firsts, seconds, ratios = state.calibration.among(np.inf).likely_pairs(
        changed, groups.templates, prior.least_log_ratio(1)
    )
    supports = np.maximum(changed.supports[firsts], groups.templates.supports[seconds])
    odds = prior.group_log_odds(ratios, supports, float(groups.templates.supports.sum()))
    chosen.update(groups.ids[row] for row in seconds[odds > np.log(NEAR_ODDS)])
    return chosen, {*strangers, *store.assignments.faces_of(groups=chosen)}
