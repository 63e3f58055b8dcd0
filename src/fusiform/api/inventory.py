"""Everything in a memory, a photo at a time."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fusiform.api.memory import Memory, transaction
from fusiform.errors import PhotoError
from fusiform.memory.file_identity import digest_of, file_of
from fusiform.memory.queries import remembered_faces
from fusiform.memory.store.photos import File
from fusiform.results import RecognisedFace

BLOCK = 2000

IsWanted = Callable[[RecognisedFace, bool], bool]
"""Given a named face and whether it is confirmed, says whether to export it."""


@dataclass(frozen=True)
class OutOfReach:
    """A photo with names to write, last met at `path`, which is at none of its paths."""

    path: str


@dataclass(frozen=True)
class PhotoRecord:
    """All that a memory holds about one photo."""

    digest: bytes
    size: tuple[int, int]
    """Width and height, as displayed."""
    files: list[File]
    """As they were when scanned."""
    faces: list[RecognisedFace]
    confirmed: set[int]
    """The ids of faces that a user named."""

    def named(self, is_wanted: IsWanted) -> list[RecognisedFace]:
        """Return the faces that have a name, and for which `is_wanted` says so."""
        familiar = (face for face in self.faces if face.familiar)
        return [face for face in familiar if is_wanted(face, face.id in self.confirmed)]

    def files_in_reach(self) -> list[File]:
        """Return those of its files that exist."""
        return [file for file in self.files if os.path.isfile(file.path)]

    def require_unchanged(self, scanned: File) -> None:
        """Raise PhotoError unless that one of its files is as it was when `scanned`."""
        file = file_of(scanned.path)
        if file and file.stamp != scanned.stamp and digest_of(file.path) != self.digest:
            raise PhotoError(file.path, "it has changed; scan it again")


def every_photo(memory: Memory) -> Iterator[PhotoRecord]:
    """Yield the photos of `memory`, read in blocks so that a scan need not wait."""
    last = 0
    while True:
        with transaction(memory, write=False) as state:
            store = state.store
            photos = store.photos.after(last, BLOCK)
            ids = [photo.id for photo in photos]
            files, faces = store.photos.files(ids), remembered_faces(store, ids)
            confirmed = store.facts.confirmed_in(ids)
        if not photos:
            return
        for photo in photos:
            size = photo.width, photo.height
            yield PhotoRecord(photo.digest, size, files[photo.id], faces[photo.id], confirmed)
        last = ids[-1]
