"""Read-only queries for the review page, which takes whole lists and draws what is in view."""

import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fusiform.memory.store.assignments import PROBABILITY
from fusiform.memory.store.database import IN, Tables, id_list

Status = Literal["confirmed", "guess", "stranger", "unclear", "hidden"]
_CLEARNESS = "quality * min(faces.width, 84) / 84"
"""From 0 to 1. A thumbnail shows a face 84 pixels wide."""


class Standing(NamedTuple):
    """Who a face is taken for, and on whose word."""

    face: int
    photo: int
    status: Status
    person: int | None
    name: str | None
    group: int | None
    confidence: float
    taken: str | None


@dataclass(frozen=True)
class PersonCard:
    """A named person, with counts and their clearest confirmed face as the `cover`."""

    id: int
    name: str
    faces: int
    photos: int
    confirmed: int
    seal: str
    """Changes when their confirmed faces do."""
    cover: int


class StepMark(NamedTuple):
    """A step of the history. Ids are used again, so the `seal` covers its content too."""

    summary: str
    seal: str


class Browsing(Tables):
    """Lists that span the tables."""

    def standings(self, faces: Iterable[int]) -> list[Standing]:
        """Return the standing of those of `faces` that are stored, in that order."""
        query = f"""
            SELECT faces.id, photo, CASE
                       WHEN assignments.face ISNULL THEN 'hidden'
                       WHEN confirmations.face NOTNULL THEN 'confirmed'
                       WHEN assignments.person NOTNULL THEN 'guess'
                       WHEN stranger_group NOTNULL THEN 'stranger' ELSE 'unclear' END,
                   assignments.person, name, iif(assignments.person ISNULL, stranger_group, NULL),
                   ifnull({PROBABILITY}, 0), taken
            FROM json_each(?) CROSS JOIN faces ON faces.id = value
            CROSS JOIN photos ON photos.id = photo
            LEFT JOIN assignments ON assignments.face = value
            LEFT JOIN confirmations ON confirmations.face = value
            LEFT JOIN people ON people.id = assignments.person"""
        return list(map(Standing._make, self._db.execute(query, id_list(faces))))

    def people(self, only: Iterable[int] | None = None) -> list[PersonCard]:
        """Return everyone who has a name, or `only` some, with most faces first."""
        chosen, parameters = ("NOTNULL", []) if only is None else (IN, [id_list(only)])
        # Beside a lone max(), SQLite takes a bare column from the row that has that maximum.
        query = f"""
            SELECT people.id, name, count(*) AS size, count(DISTINCT photo),
                   count(confirmations.face),
                   count(confirmations.face) || ' ' || ifnull(sum(confirmations.face), 0),
                   faces.id, max((confirmations.face NOTNULL) + {_CLEARNESS} / 2)
            FROM assignments CROSS JOIN faces ON faces.id = assignments.face
            CROSS JOIN people ON people.id = assignments.person
            LEFT JOIN confirmations ON confirmations.face = faces.id
            WHERE assignments.person {chosen} GROUP BY assignments.person ORDER BY size DESC, key"""
        return [PersonCard(*row[:-1]) for row in self._db.execute(query, *parameters)]

    def groups(self) -> list[tuple[int, int, list[int]]]:
        """Return the id, the clearest face and all the faces of each group, largest first."""
        query = f"""
            SELECT stranger_group, face, json_group_array(face), max({_CLEARNESS})
            FROM assignments CROSS JOIN faces ON id = face
            WHERE person ISNULL AND stranger_group NOTNULL
            GROUP BY stranger_group ORDER BY count(*) DESC, stranger_group"""
        return [(row[0], row[1], json.loads(row[2])) for row in self._db.execute(query)]

    def unclear(self) -> list[int]:
        """Return the faces that are too poor to judge, the clearest first."""
        return self._db.column(f"""
            SELECT face FROM assignments CROSS JOIN faces ON id = face
            WHERE person ISNULL AND stranger_group ISNULL ORDER BY {_CLEARNESS} DESC, face""")

    def count_apart(self) -> tuple[int, int]:
        """Return how many faces are too poor to judge, and how many are dismissed."""
        (row,) = self._db.rows("""
            SELECT (SELECT count(*) FROM assignments WHERE person ISNULL AND stranger_group ISNULL),
                   (SELECT count(*) FROM dismissals)""")
        return row

    def photos(self, photos: Iterable[int]) -> list[tuple[int, int, int, str | None]]:
        """Return the id, width, height and date of those of `photos` that are stored, in order."""
        query = """
            SELECT photos.id, width, height, taken
            FROM json_each(?) CROSS JOIN photos ON photos.id = value"""
        return self._db.rows(query, id_list(photos))

    def showing_only(self, photos: Iterable[int], people: Iterable[int]) -> list[int]:
        """Return those of `photos` in which every face that is not hidden is one of `people`."""
        query = f"""
            SELECT listed.value FROM json_each(?) AS listed WHERE NOT EXISTS (
                SELECT 1 FROM faces CROSS JOIN assignments ON face = faces.id
                WHERE photo = listed.value AND ifnull(person, 0) NOT {IN})"""
        return self._db.column(query, id_list(photos), id_list(people))

    def next_step(self, *, back: bool) -> StepMark | None:
        """Return the step that going `back` would undo, or else the one to redo."""
        clauses = "NOT is_undone ORDER BY id DESC" if back else "is_undone ORDER BY id"
        query = f"SELECT id, summary, CAST(changes AS BLOB) FROM history WHERE {clauses} LIMIT 1"
        for step, summary, changes in self._db.rows(query):
            return StepMark(summary, f"{step} {zlib.crc32(changes)}")
        return None
