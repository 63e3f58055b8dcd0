"""Read-only queries across tables, in the order in which users are shown things."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats
from fusiform.geometry.detections import Detections
from fusiform.memory.store.assignments import PROBABILITY
from fusiform.memory.store.database import IN, Tables, id_list
from fusiform.memory.store.faces import MOMENT, to_detections
from fusiform.results import Moment


@dataclass(frozen=True, eq=False)
class FaceListing:
    """Faces of any number of photos. Each field has a row per face."""

    detections: Detections
    photo_widths: Floats
    photo_heights: Floats
    identities: list[tuple[int, int, str | None, int | None, float]]
    """The photo, the face, its person's name, its stranger group, and the confidence."""
    moments: list[Moment]


@dataclass(frozen=True)
class Totals:
    """How many `faces` there are, how many of them are `named`, and in whom they fall."""

    faces: int
    named: int
    people: int
    groups: int


class Listings(Tables):
    """Lists and counts of faces, people and groups."""

    def faces_in(self, photos: Iterable[int]) -> FaceListing:
        """Return the faces of `photos`, with who they are."""
        query = f"""
            SELECT x, y, faces.width, tilt, score, quality, landmarks, photos.width, height,
                   photo, faces.id, name, stranger_group, {PROBABILITY}, {MOMENT}
            FROM faces JOIN photos ON photos.id = photo JOIN assignments ON face = faces.id
            LEFT JOIN people ON people.id = person WHERE photo {IN}"""
        rows = self._db.rows(query, id_list(photos))
        widths, heights = np.reshape([row[7:9] for row in rows], (-1, 2)).T
        identities, moments = [row[9:14] for row in rows], [Moment(*row[14:]) for row in rows]
        return FaceListing(to_detections(rows), widths, heights, identities, moments)

    def people(self) -> list[tuple[str, int]]:
        """Return the name and count of faces of each person, most faces first."""
        return self._db.rows("""
            SELECT name, (SELECT count(*) FROM assignments WHERE person = id) AS faces
            FROM people ORDER BY faces DESC, key""")

    def groups(self) -> list[tuple[int, int]]:
        """Return the id and count of faces of each group, most faces first."""
        return self._db.rows("""
            SELECT stranger_group, count(*) AS faces FROM assignments
            WHERE person ISNULL AND stranger_group NOTNULL
            GROUP BY stranger_group ORDER BY faces DESC, stranger_group""")

    def names_by_confirmations(self) -> dict[int, str]:
        """Return each person's name, those with most confirmed faces first."""
        query = "SELECT id, name FROM people JOIN prototypes USING (id) ORDER BY size DESC, id"
        return dict(self._db.rows(query))

    def totals(self) -> Totals:
        """Return the counts for the whole memory."""
        (row,) = self._db.rows("""
            SELECT (SELECT count(*) FROM assignments),
                   (SELECT count(*) FROM assignments WHERE person NOTNULL),
                   (SELECT count(*) FROM people),
                   (SELECT count(DISTINCT stranger_group) FROM assignments WHERE person ISNULL)""")
        return Totals(*row)
