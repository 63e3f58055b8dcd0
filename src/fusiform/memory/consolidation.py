"""Sleep: the classifier learns the day's people, and all guesses are made afresh."""

from collections.abc import Hashable

import numpy as np

from fusiform.arrays import unit
from fusiform.memory import assignment, classifier
from fusiform.memory.regrouping import inherit_labels, regroup
from fusiform.memory.state import MemoryState
from fusiform.memory.store import to_blob


def sleep(state: MemoryState, seed: int = 0) -> int:
    """Returns how many people were newly learned."""
    state.measure_shift()
    learned = _rehearse(state, np.random.default_rng(seed))
    photos = state.store.column(
        "SELECT DISTINCT photo FROM faces WHERE id NOT IN (SELECT face FROM labels)"
    )
    assignment.place(state, photos, again=True, group=False)
    _regroup(state)
    return learned


def rebuild(state: MemoryState) -> None:
    """Recompute everything that depends on the signatures."""
    state.recount_people(state.store.column("SELECT id FROM people"))
    sleep(state)


def _rehearse(state: MemoryState, rng: np.random.Generator) -> int:
    new = set(state.store.column("SELECT id FROM prototypes WHERE weights IS NULL"))
    if new:
        people = state.familiar.people
        counts = {
            person: classifier.NEW_VIEWS if person in new else classifier.OLD_VIEWS
            for person in people.ids
        }
        weights = classifier.consolidate(state.familiar.weights, *state.views(people, counts), rng)
        rows = zip(map(to_blob, weights), people.ids, strict=True)
        state.store.run_many("UPDATE prototypes SET weights = ? WHERE id = ?", rows)
        state.reload_people()
    return len(new)


def _regroup(state: MemoryState) -> None:
    store = state.store
    # Ordered by content, so that even ties fall the same way however the photos were scanned.
    rows = store.run(
        "SELECT faces.id, photo, stranger FROM placements JOIN faces ON faces.id = face "
        "JOIN photos ON photos.id = photo WHERE person IS NULL ORDER BY digest, x, y"
    ).fetchall()
    faces, former = [row[0] for row in rows], [row[2] for row in rows]
    marks: dict[int, set[Hashable]] = {face: {photo} for face, photo, _ in rows}
    for pair in store.run("SELECT face, other FROM separations"):
        for face in pair:
            marks.get(face, set()).add(pair)
    signatures = state.catalogue.signatures(faces)
    centroids = regroup(signatures, state.gate, list(marks.values()))
    labels = inherit_labels(centroids, former)
    store.run("DELETE FROM strangers")
    order = np.argsort(centroids, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(centroids[order])) + 1) if rows else []:
        group = labels.get(int(centroids[members[0]])) or state.new_group()
        own = signatures[members]
        total = own.sum(axis=0)
        state.save_sum("strangers", group, len(own), total)
        confidences = [1.0]
        if len(own) > 1:
            lift = state.gate.lifts(np.array(len(own)), np.array(np.linalg.norm(total)))
            surprises = state.gate.surprise(np.vecdot(own, unit(total - own)) - lift)
            pull = np.log(state.gate.pull(np.array(len(own) - 1), len(faces)))
            confidences = state.gate.confidence(surprises + pull, len(faces)).tolist()
        store.run_many(
            "UPDATE placements SET (stranger, confidence) = (?, ?) WHERE face = ?",
            (
                (group, sure, faces[member])
                for member, sure in zip(members, confidences, strict=True)
            ),
        )
    # These groups may have changed, so a face that loses its person must be assigned anew.
    store.run(
        "UPDATE placements SET stranger = NULL "
        "WHERE person NOTNULL AND stranger IN (SELECT id FROM strangers)"
    )
    state.reload_strangers()
