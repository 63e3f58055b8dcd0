"""Everything in a memory, a photo at a time."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from fusiform.api.memory import Memory
from fusiform.memory.queries import remembered_faces
from fusiform.memory.store import IN, listed
from fusiform.results import RecognisedFace

BLOCK = 2000


@dataclass(frozen=True)
class Stored:
    digest: bytes
    size: tuple[int, int]
    files: dict[str, str]
    """Each path, and its file's stamp when it was scanned."""
    faces: list[RecognisedFace]
    confirmed: set[int]
    """The ids of faces that a user named."""


def every_photo(memory: Memory) -> Iterator[Stored]:
    """Read in blocks, so that memory stays small and a scan need not wait."""
    last = 0
    while True:
        with memory.transaction(write=False) as state:
            store = state.store
            query = "SELECT id, digest, width, height FROM photos WHERE id > ? ORDER BY id LIMIT ?"
            rows = store.run(query, last, BLOCK).fetchall()
            ids, files = [row[0] for row in rows], defaultdict[int, dict[str, str]](dict)
            query = f"""
                SELECT photo, path, stamp FROM files
                WHERE photo {IN} AND path NOTNULL ORDER BY path"""
            for photo, path, stamp in store.run(query, listed(ids)):
                files[photo][os.fsdecode(path)] = stamp
            query = f"SELECT face FROM faces CROSS JOIN labels ON face = id WHERE photo {IN}"
            confirmed, faces = set(store.column(query, listed(ids))), remembered_faces(store, ids)
        if not rows:
            return
        for photo, digest, width, height in rows:
            yield Stored(digest, (width, height), files[photo], faces[photo], confirmed)
        last = ids[-1]


def size_of_photo(memory: Memory, face: RecognisedFace) -> tuple[int, int]:
    query = (
        "SELECT photos.width, height FROM faces JOIN photos ON photos.id = photo WHERE faces.id = ?"
    )
    with memory.transaction(write=False) as state:
        return state.store.run(query, face.id).fetchone() or (1, 1)
