"""A memory a page at a time, for a person to look through."""

import io
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from PIL import Image, ImageDraw

from fusiform.api.memory import Memory, transaction
from fusiform.drawing import MAIN_COLOUR
from fusiform.errors import PhotoError, RequestError
from fusiform.io.folders import name_key
from fusiform.io.photos import read
from fusiform.memory import near_misses, queries
from fusiform.memory.file_identity import digest_of, file_of
from fusiform.memory.names import group_label, resolve, resolve_person

PAGE = 120
EXAMPLES = 5
PHOTO_SIDE = 1400


@dataclass(frozen=True)
class Card:
    """A person or a group: `who` it is, how many `faces` it has, and the face on its `cover`."""

    who: str
    faces: int
    cover: int


@dataclass(frozen=True)
class Tile:
    """A `face`, and whether a user `confirmed` it."""

    face: int
    confirmed: bool


@dataclass(frozen=True)
class Question:
    """Are these `faces` the person `who`, shown by `examples`? The `likely` ones start ticked."""

    who: str
    examples: list[int]
    faces: list[int]
    likely: list[int]


def counts(memory: Memory) -> dict[str, int]:
    """Return how many "faces", "named" faces, "people" and "groups" `memory` has."""
    with transaction(memory, write=False) as state:
        return asdict(state.store.listings.totals())


def people(memory: Memory, offset: int = 0, containing: str = "") -> list[Card]:
    """Return a page, from `offset`, of the names in `memory` `containing` a text, largest first."""
    with transaction(memory, write=False) as state:
        rows = state.store.listings.people(name_key(containing), offset, PAGE)
    return [Card(*row) for row in rows]


def groups(memory: Memory, offset: int = 0) -> list[Card]:
    """Return a page, from `offset`, of the groups in `memory`, largest first."""
    with transaction(memory, write=False) as state:
        rows = state.store.listings.groups(offset, PAGE)
    return [Card(group_label(group), faces, cover) for group, faces, cover in rows]


def faces_of(memory: Memory, who: str, offset: int = 0) -> list[Tile]:
    """Return a page, from `offset`, of the faces of `who` in `memory`, least certain first.

    Raises `RequestError` if `who` is unknown.
    """
    with transaction(memory, write=False) as state:
        faces = resolve(state.store, who).faces(state.store)
        return [Tile(*row) for row in state.store.listings.least_certain(faces, offset, PAGE)]


def question(
    memory: Memory, who: str | None = None, skipped: Collection[str] = ()
) -> Question | None:
    """Return the next question of `memory`, if it has one.

    It is about `who`, or else about whoever has most near misses and is not `skipped`.
    Raises `RequestError` if `who` is not a known name.
    """
    with transaction(memory, write=False) as state:
        store = state.store
        names = store.listings.names_by_confirmations()
        if who is None:
            people = [person for person, name in names.items() if name not in skipped]
        else:
            people = [resolve_person(store, who)]
        if not (found := near_misses.next_question(state, people)):
            return None
        examples = store.facts.confirmed_faces(found.person)[:EXAMPLES]
        return Question(names[found.person], examples, found.faces, found.likely)


def thumbnail(memory: Memory, face: int) -> bytes:
    """Return the JPEG that `memory` keeps of `face`. Raises `RequestError` if it is unknown."""
    with transaction(memory, write=False) as state:
        return state.store.faces.thumbnail(resolve(state.store, face).id)


def in_its_photo(memory: Memory, face: int) -> bytes:
    """Return a JPEG of the photo that shows `face` in `memory`, with the face marked.

    Raises `RequestError` if the face is unknown, or none of its files still holds that photo.
    """
    with transaction(memory, write=False) as state:
        store = state.store
        photo = store.photos.of_face(resolve(store, face).id)
        assert photo
        paths, faces = store.photos.paths(photo.id), queries.remembered_faces(store, [photo.id])
    (box,) = (own.box for own in faces[photo.id] if own.id == face)
    for path in filter(os.path.isfile, paths):
        with suppress(OSError, PhotoError):
            file_of(path)  # It refuses what is too large to read.
            if digest_of(content := Path(path).read_bytes()) == photo.digest:
                return _marked(content, box)
    raise RequestError("the photo has moved or changed; scan it again")


def _marked(content: bytes, box: tuple[int, int, int, int]) -> bytes:
    photo = read(content, colour=True)
    picture, file = Image.fromarray(photo.pixels), io.BytesIO()
    picture.thumbnail((PHOTO_SIDE, PHOTO_SIDE), Image.Resampling.BILINEAR)
    x, y, width, height = (side * picture.width / photo.width for side in box)
    ImageDraw.Draw(picture).rectangle((x, y, x + width, y + height), outline=MAIN_COLOUR, width=3)
    picture.save(file, "JPEG", quality=88)
    return file.getvalue()
