"""Forgetting someone, down to the bytes."""

import os
import re
import secrets
from collections.abc import Callable

from fusiform.io.folders import name_key
from fusiform.memory import assignment
from fusiform.memory.names import Who
from fusiform.memory.state import MemoryState
from fusiform.memory.store import IN, listed


def forget(state: MemoryState, who: Who) -> int:
    """Delete their faces, guessed ones too, and return how many. `Store.scrub` must follow."""
    store = state.store
    faces = who.faces(store)
    chosen = listed(faces)
    photos = listed(store.column(f"SELECT DISTINCT photo FROM faces WHERE id {IN}", chosen))
    groups = store.column(f"SELECT stranger FROM placements WHERE face {IN}", chosen)
    people = store.column(f"SELECT DISTINCT person FROM labels WHERE face {IN}", chosen)
    store.run(f"INSERT INTO forgotten SELECT photo, x, y, width FROM faces WHERE id {IN}", chosen)
    store.run(f"DELETE FROM faces WHERE id {IN}", chosen)

    faceless = "photo NOT IN (SELECT photo FROM faces)"
    store.run(f"UPDATE files SET path = NULL WHERE photo {IN} AND {faceless}", photos)
    gone = "SELECT id, name FROM people WHERE id NOT IN (SELECT person FROM labels)"
    for person, name in store.run(gone).fetchall():
        store.run("DELETE FROM rejections WHERE person = ?", person)
        store.run("DELETE FROM people WHERE id = ?", person)
        paths = f"SELECT key, path, photo {IN} OR {faceless} FROM files WHERE path NOTNULL"
        mention = _mention_of(name)
        for key, path, is_theirs in store.run(paths, photos).fetchall():
            if not mention(os.fsdecode(path)):
                continue
            if is_theirs:
                store.run("UPDATE files SET path = NULL WHERE key = ?", key)
            else:
                # The word may be a month or a home folder, so a scan may store this path again.
                store.run("DELETE FROM files WHERE key = ?", key)

    # Any step may name them, or a name they once had.
    store.run("DELETE FROM history")
    store.set("unscrubbed", secrets.token_hex(8))
    state.recount_strangers(groups)
    assignment.reconsider(state, people, [])
    return len(faces)


def _mention_of(name: str) -> Callable[[str], bool]:
    """Finds the name as whole words, in any case and with any separators, or as in "AdaAndBob"."""
    words = r"[\W_]*".join(map(re.escape, re.split(r"[\s_-]+", name_key(name))))
    loose = re.compile(rf"(?<![^\W\d_]){words}(?![^\W\d_])")
    exact = re.compile(f"{re.escape(name)}(?![a-z])")
    return lambda path: bool(exact.search(path) or loose.search(name_key(path)))
