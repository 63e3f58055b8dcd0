"""Read-only queries across tables, in the order in which users are shown things."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats
from fusiform.geometry.detections import Detections
from fusiform.memory.store.assignments import PROBABILITY
from fusiform.memory.store.database import IN, Tables, id_list
from fusiform.memory.store.faces import to_detections


@dataclass(frozen=True, eq=False)
class FaceListing:
    """Faces of any number of photos. Each field has a row per face."""

    detections: Detections
    photo_widths: Floats
    photo_heights: Floats
    identities: list[tuple[int, int, str | None, int | None, float]]
    """The photo, the face, its person's name, its stranger group, and the confidence."""


@dataclass(frozen=True)
class Totals:
    """How many `faces` there are, how many of them are `named`, and in whom they fall."""

    faces: int
    named: int
    people: int
    groups: int


class Listings(Tables):
    """Queries that skip `offset` rows and give at most `limit`, where -1 means all."""

    def faces_in(self, photos: Iterable[int]) -> FaceListing:
        """Return the faces of `photos`, with who they are."""
        query = f"""
            SELECT x, y, faces.width, tilt, score, quality, landmarks, photos.width, height,
                   photo, faces.id, name, stranger_group, {PROBABILITY}
            FROM faces JOIN photos ON photos.id = photo JOIN assignments ON face = faces.id
            LEFT JOIN people ON people.id = person WHERE photo {IN}"""
        rows = self._db.rows(query, id_list(photos))
        widths, heights = np.reshape([row[7:9] for row in rows], (-1, 2)).T
        return FaceListing(to_detections(rows), widths, heights, [row[9:] for row in rows])

    def people(
        self, key_part: str = "", offset: int = 0, limit: int = -1
    ) -> list[tuple[str, int, int]]:
        """Return the name, count of faces and first confirmed face of people, most faces first.

        Only those whose name's key contains `key_part` are listed.
        """
        query = """
            SELECT name, (SELECT count(*) FROM assignments WHERE person = id) AS faces,
                   (SELECT min(face) FROM confirmations WHERE person = id)
            FROM people WHERE instr(key, ?) ORDER BY faces DESC, key LIMIT ? OFFSET ?"""
        return self._db.rows(query, key_part, limit, offset)

    def groups(self, offset: int = 0, limit: int = -1) -> list[tuple[int, int, int]]:
        """Return the id, count of faces and first face of groups, most faces first."""
        query = """
            SELECT stranger_group, count(*) AS faces, min(face) FROM assignments
            WHERE person ISNULL AND stranger_group NOTNULL
            GROUP BY stranger_group ORDER BY faces DESC, stranger_group LIMIT ? OFFSET ?"""
        return self._db.rows(query, limit, offset)

    def names_by_confirmations(self) -> dict[int, str]:
        """Return each person's name, those with most confirmed faces first."""
        query = "SELECT id, name FROM people JOIN prototypes USING (id) ORDER BY size DESC, id"
        return dict(self._db.rows(query))

    def least_certain(
        self, faces: Iterable[int], offset: int, limit: int
    ) -> list[tuple[int, bool]]:
        """Return `faces`, the least certain first, each with whether it is confirmed."""
        query = f"""
            SELECT value, confirmations.face NOTNULL AS confirmed
            FROM json_each(?) CROSS JOIN assignments ON assignments.face = value
            LEFT JOIN confirmations ON confirmations.face = value
            ORDER BY confirmed, {PROBABILITY}, value LIMIT ? OFFSET ?"""
        rows = self._db.execute(query, id_list(faces), limit, offset)
        return [(face, bool(confirmed)) for face, confirmed in rows]

    def totals(self) -> Totals:
        """Return the counts for the whole memory."""
        (row,) = self._db.rows("""
            SELECT (SELECT count(*) FROM assignments),
                   (SELECT count(*) FROM assignments WHERE person NOTNULL),
                   (SELECT count(*) FROM people),
                   (SELECT count(DISTINCT stranger_group) FROM assignments WHERE person ISNULL)""")
        return Totals(*row)
