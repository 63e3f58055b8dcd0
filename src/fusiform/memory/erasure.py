"""Forgetting someone, down to the bytes."""

import re
from collections.abc import Callable, Collection

from fusiform.io.folders import name_key
from fusiform.memory import assignment
from fusiform.memory.names import Who
from fusiform.memory.state import MemoryState
from fusiform.memory.store import Store


def forget(state: MemoryState, who: Who) -> int:
    """Delete from `state` the faces of `who`, guessed ones too, and return how many.

    `Store.scrub` must follow the commit.
    """
    store = state.store
    faces = who.faces(store)
    photos, groups = set(store.photos.showing(faces)), store.assignments.groups_of(faces)
    people = set(filter(None, map(store.facts.confirmed_person, faces)))
    store.faces.mark_forgotten(faces)
    store.faces.delete(faces)
    store.photos.erase_paths_if_faceless(photos)
    for name in store.facts.without_faces(store.facts.people()):
        for rejection in store.facts.rejections(name.id):
            store.facts.remove(rejection)
        store.facts.remove(name)
        _erase_from_paths(store, name.name, photos)
    store.history.clear()  # Any step may name them, or a name they once had.
    store.settings.request_scrub()
    state.recount_groups(groups)
    assignment.reassign(state, people, [])
    return len(faces)


def _erase_from_paths(store: Store, name: str, their_photos: Collection[int]) -> None:
    mentions = _mention_of(name)
    for path, photo, is_faceless in store.photos.every_path():
        if not mentions(path):
            continue
        if is_faceless or photo in their_photos:
            store.photos.erase_path(path)
        else:
            # The word may be a month or a home folder, so a scan may store this path again.
            store.photos.unlink(path)


def _mention_of(name: str) -> Callable[[str], bool]:
    """Finds the name as whole words, in any case and with any separators, or as in "AdaAndBob"."""
    words = r"[\W_]*".join(map(re.escape, re.split(r"[\s_-]+", name_key(name))))
    loose = re.compile(rf"(?<![^\W\d_]){words}(?![^\W\d_])")
    exact = re.compile(f"{re.escape(name)}(?![a-z])")
    return lambda path: bool(exact.search(path) or loose.search(name_key(path)))
