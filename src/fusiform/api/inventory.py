"""Everything in a memory, a photo at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

from fusiform.api.memory import Memory, transaction
from fusiform.memory.queries import remembered_faces
from fusiform.memory.store.photos import File
from fusiform.results import RecognisedFace

BLOCK = 2000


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


def size_of_photo(memory: Memory, face: RecognisedFace) -> tuple[int, int]:
    """Return the displayed size of the photo of `face`, or (1, 1) if `memory` has lost the face."""
    with transaction(memory, write=False) as state:
        photo = state.store.photos.of_face(face.id or 0)
    return (photo.width, photo.height) if photo else (1, 1)
