"""Sleep: the classifier learns the day's people, and all guesses are made afresh."""

from collections.abc import Hashable

import numpy as np

from fusiform.arrays import unit
from fusiform.memory import classifier, recognition
from fusiform.memory.mind import Mind
from fusiform.memory.regroup import inherit_labels, regroup
from fusiform.memory.store import to_blob


def sleep(mind: Mind, seed: int = 0) -> int:
    """Returns how many people were newly learned."""
    mind.measure_shift()
    learned = _rehearse(mind, np.random.default_rng(seed))
    photos = mind.store.column(
        "SELECT DISTINCT photo FROM faces WHERE id NOT IN (SELECT face FROM labels)"
    )
    recognition.place(mind, photos, again=True, group=False)
    _regroup(mind)
    return learned


def rebuild(mind: Mind) -> None:
    """Recompute everything that depends on the signatures."""
    mind.recount_people(mind.store.column("SELECT id FROM people"))
    sleep(mind)


def _rehearse(mind: Mind, rng: np.random.Generator) -> int:
    new = set(mind.store.column("SELECT id FROM prototypes WHERE weights IS NULL"))
    if new:
        people = mind.familiar.people
        counts = {
            person: classifier.NEW_VIEWS if person in new else classifier.OLD_VIEWS
            for person in people.ids
        }
        weights = classifier.consolidate(mind.familiar.weights, *mind.views(people, counts), rng)
        rows = zip(map(to_blob, weights), people.ids, strict=True)
        mind.store.run_many("UPDATE prototypes SET weights = ? WHERE id = ?", rows)
        mind.reload_people()
    return len(new)


def _regroup(mind: Mind) -> None:
    store = mind.store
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
    signatures = mind.catalogue.signatures(faces)
    clusters = regroup(signatures, mind.gate, list(marks.values()))
    labels = inherit_labels(clusters, former)
    store.run("DELETE FROM strangers")
    order = np.argsort(clusters, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(clusters[order])) + 1) if rows else []:
        group = labels.get(int(clusters[members[0]])) or mind.new_group()
        own = signatures[members]
        total = own.sum(axis=0)
        mind.save_sum("strangers", group, len(own), total)
        confidences = [1.0]
        if len(own) > 1:
            lift = mind.gate.lifts(np.array(len(own)), np.array(np.linalg.norm(total)))
            surprises = mind.gate.surprise(np.vecdot(own, unit(total - own)) - lift)
            pull = np.log(mind.gate.pull(np.array(len(own) - 1), len(faces)))
            confidences = mind.gate.confidence(surprises + pull, len(faces)).tolist()
        store.run_many(
            "UPDATE placements SET (stranger, confidence) = (?, ?) WHERE face = ?",
            (
                (group, sure, faces[member])
                for member, sure in zip(members, confidences, strict=True)
            ),
        )
    # These groups may have changed, so a face that loses its person must be seated anew.
    store.run(
        "UPDATE placements SET stranger = NULL "
        "WHERE person NOTNULL AND stranger IN (SELECT id FROM strangers)"
    )
    mind.reload_strangers()
