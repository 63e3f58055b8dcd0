"""The lists that the page shows. Each function needs a transaction on its `store`."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from fusiform.memory import queries
from fusiform.memory.names import Who, group_label
from fusiform.memory.store import Store
from fusiform.memory.store.browsing import Standing

Json = dict[str, Any]


def tile(face: Standing) -> Json:
    """Return what the page knows of a `face`. An action sends its `status` and `who` back."""
    return face._asdict() | {"who": who_of(face)}


def who_of(face: Standing) -> str | None:
    """Return the name or the group's label under which a `face` is shown."""
    return face.name or (group_label(face.group) if face.group else None)


def tiles(store: Store, faces: Iterable[int]) -> list[Json]:
    """Return a `tile` for each of `faces`."""
    return list(map(tile, store.browsing.standings(faces)))


def overview(store: Store) -> Json:
    """Return the counts, and the steps that could be undone and redone."""
    unclear, hidden = store.browsing.count_apart()
    undo, redo = (store.browsing.next_step(back=back) for back in (True, False))
    return asdict(store.listings.totals()) | {
        "unclear": unclear,
        "hidden": hidden,
        "photos": store.photos.count(),
        "undo": undo and undo._asdict(),
        "redo": redo and redo._asdict(),
    }


def people(store: Store) -> list[Json]:
    """Return everyone who has a name, with most faces first."""
    return list(map(vars, store.browsing.people()))


def groups(store: Store) -> list[Json]:
    """Return the groups of strangers with their faces, largest first."""
    return [
        {"id": group, "who": group_label(group), "cover": cover, "faces": faces}
        for group, cover, faces in store.browsing.groups()
    ]


def person(store: Store, number: int) -> Json | None:
    """Return the person with this id and their faces, least certain first, if they exist."""
    for card in store.browsing.people([number]):
        faces = _least_certain_first(store, store.assignments.faces_of_person(number))
        return {"card": vars(card), "faces": faces}
    return None


def group(store: Store, number: int) -> list[Json]:
    """Return the faces of the group with this id, least certain first."""
    return _least_certain_first(store, store.assignments.faces_of_group(number))


def apart(store: Store, *, hidden: bool) -> list[Json]:
    """Return the faces that a user has `hidden`, or else those too poor to judge."""
    return tiles(store, store.facts.dismissed() if hidden else store.browsing.unclear())


def photos(
    store: Store,
    showing: Sequence[int],
    lacking: Sequence[int],
    period: tuple[str | None, str | None],
    *,
    alone: bool,
) -> Json:
    """Return the photos `showing` all of some people, perhaps `alone`, and `lacking` others.

    Each is a row of id, width, height and date, newest first. Those from scans by older releases
    are "unread": they have no date until they are scanned again. Raises `RequestError` if the
    `period` is not valid.
    """
    wanted, unwanted = ([Who("person", one) for one in own] for own in (showing, lacking))
    found = queries.matching_photos(store, wanted, unwanted, *period)
    if alone:
        found = store.browsing.showing_only(found, showing)
    return {"photos": store.browsing.photos(found), "unread": store.photos.count_dates_unread()}


def photo(store: Store, number: int) -> Json | None:
    """Return the photo with this id: its size, its files and its faces, in reading order."""
    for _, width, height, taken in store.browsing.photos([number]):
        faces = queries.remembered_faces(store, [number])[number]
        faces.sort(key=lambda face: (face.start or 0, face.page or 0, face.box))
        standings = tiles(store, (face.id or 0 for face in faces))
        return {
            "width": width,
            "height": height,
            "taken": taken,
            "paths": store.photos.paths(number),
            "faces": [vars(face) | own for face, own in zip(faces, standings, strict=True)],
        }
    return None


def _least_certain_first(store: Store, faces: list[int]) -> list[Json]:
    """Confirmed faces all have a confidence of 1, so likeness to the rest decides among them."""
    if not faces:
        return []
    standings = store.browsing.standings(faces)
    signatures = store.faces.signatures(faces, store.settings.encoder().dimensions)
    is_confirmed = np.array([face.status == "confirmed" for face in standings])
    likeness = signatures @ signatures[is_confirmed | ~is_confirmed.any()].sum(axis=0)
    confidences = np.round([face.confidence for face in standings], 3)
    return [tile(standings[at]) for at in np.lexsort([likeness, confidences, is_confirmed])]
