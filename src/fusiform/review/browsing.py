"""A memory a page at a time, for a person to look through."""

import io
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw

from fusiform.api.memory import Memory
from fusiform.drawing import MAIN_COLOUR
from fusiform.errors import PhotoError, RequestError
from fusiform.io.folders import name_key
from fusiform.io.photos import read
from fusiform.memory import near_misses, queries
from fusiform.memory.names import group_label, resolve, resolve_person
from fusiform.memory.sightings import digest_of, file_of
from fusiform.memory.store import listed

PAGE = 120
PHOTO_SIDE = 1400


@dataclass(frozen=True)
class Card:
    """A person or a group."""

    who: str
    faces: int
    cover: int


@dataclass(frozen=True)
class Tile:
    face: int
    confirmed: bool


@dataclass(frozen=True)
class Question:
    """Is each of these faces this person?"""

    who: str
    examples: list[int]
    faces: list[int]
    likely: list[int]


def counts(memory: Memory) -> dict[str, int]:
    queries = {
        "faces": "SELECT count(*) FROM placements",
        "named": "SELECT count(*) FROM placements WHERE person NOTNULL",
        "people": "SELECT count(*) FROM people",
        "groups": "SELECT count(DISTINCT stranger) FROM placements WHERE person ISNULL",
    }
    with memory.transaction(write=False) as state:
        return {name: state.store.value(query) for name, query in queries.items()}


def people(memory: Memory, offset: int = 0, containing: str = "") -> list[Card]:
    """Those with most faces first."""
    query = """
        SELECT name, (SELECT count(*) FROM placements WHERE person = id) AS faces,
               (SELECT min(face) FROM labels WHERE person = id)
        FROM people WHERE instr(key, ?) ORDER BY faces DESC, key LIMIT ? OFFSET ?"""
    with memory.transaction(write=False) as state:
        return [Card(*row) for row in state.store.run(query, name_key(containing), PAGE, offset)]


def groups(memory: Memory, offset: int = 0) -> list[Card]:
    """The largest first."""
    query = """
        SELECT stranger, count(*) AS faces, min(face) FROM placements
        WHERE person IS NULL AND stranger NOTNULL
        GROUP BY stranger ORDER BY faces DESC, stranger LIMIT ? OFFSET ?"""
    with memory.transaction(write=False) as state:
        rows = state.store.run(query, PAGE, offset)
        return [Card(group_label(group), *rest) for group, *rest in rows]


def faces_of(memory: Memory, who: str, offset: int = 0) -> list[Tile]:
    """The least certain first, as they are the ones to check."""
    query = """
        SELECT value, labels.face NOTNULL
        FROM json_each(?) CROSS JOIN placements ON placements.face = value
        LEFT JOIN labels ON labels.face = value ORDER BY 2, confidence, 1 LIMIT ? OFFSET ?"""
    with memory.transaction(write=False) as state:
        faces = listed(resolve(state.store, who).faces(state.store))
        return [
            Tile(face, bool(said)) for face, said in state.store.run(query, faces, PAGE, offset)
        ]


def question(
    memory: Memory, who: str | None = None, skipped: Collection[str] = ()
) -> Question | None:
    """About this person, or else about whoever has most near misses."""
    with memory.transaction(write=False) as state:
        store = state.store
        names = dict(
            store.run(
                "SELECT id, name FROM people JOIN prototypes USING (id) ORDER BY size DESC, id"
            )
        )
        if who is None:
            people = [person for person, name in names.items() if name not in skipped]
        else:
            people = [resolve_person(store, who)]
        if not (found := near_misses.next_question(state, people)):
            return None
        examples = store.column("SELECT face FROM labels WHERE person = ? LIMIT 5", found.person)
        return Question(names[found.person], examples, found.faces, found.likely)


def thumbnail(memory: Memory, face: int) -> bytes:
    with memory.transaction(write=False) as state:
        query = "SELECT jpeg FROM thumbnails WHERE face = ?"
        return state.store.value(query, resolve(state.store, face).id)


def in_its_photo(memory: Memory, face: int) -> bytes:
    """A JPEG of the photo with the face marked. A file that now holds anything else is refused."""
    with memory.transaction(write=False) as state:
        query = (
            "SELECT photo, digest FROM faces JOIN photos ON photos.id = photo WHERE faces.id = ?"
        )
        photo, digest = state.store.run(query, resolve(state.store, face).id).fetchone()
        paths = state.catalogue.paths(photo)
        (box,) = (
            own.box
            for own in queries.remembered_faces(state.store, [photo])[photo]
            if own.id == face
        )
    for path in filter(os.path.isfile, paths):
        with suppress(OSError, PhotoError):
            file_of(path)  # It refuses what is too large to read.
            if digest_of(content := Path(path).read_bytes()) == digest:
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
