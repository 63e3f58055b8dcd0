"""Forgetting someone, down to the bytes."""

import os
import re
import secrets

from fusiform.folders import name_key
from fusiform.memory import recognition
from fusiform.memory.mind import Mind
from fusiform.memory.names import Who
from fusiform.memory.store import IN, listed


def forget(mind: Mind, who: Who) -> int:
    """Delete their faces, guessed ones too, and return how many. `Store.scrub` must follow."""
    store = mind.store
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
        paths = f"SELECT key, path FROM files WHERE path NOTNULL AND (photo {IN} OR {faceless})"
        for key, path in store.run(paths, photos).fetchall():
            if _mentions(os.fsdecode(path), name):
                store.run("UPDATE files SET path = NULL WHERE key = ?", key)

    # Any step may name them, or a name they once had.
    store.run("DELETE FROM history")
    store.set("unscrubbed", secrets.token_hex(8))
    mind.recount_strangers(groups)
    recognition.reconsider(mind, people, [])
    return len(faces)


def _mentions(path: str, name: str) -> bool:
    """Letter for letter anywhere, or as whole words in any case and with any separators."""
    words = map(re.escape, re.split(r"[\s_-]+", name_key(name)))
    pattern = r"(?<![^\W\d_])" + r"[\W_]*".join(words) + r"(?![^\W\d_])"
    return name in path or re.search(pattern, name_key(path)) is not None
