"""Who each face is taken to be: a person, or a member of a group of strangers."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.memory.moments import STILL, are_together
from fusiform.memory.store.database import IN, Tables, id_list
from fusiform.memory.store.faces import MOMENT
from fusiform.results import Moment

PROBABILITY = "confidence * iif(assignments.person ISNULL, membership, 1)"
"""`Assignment.probability`, for queries."""


@dataclass
class Assignment:
    """One face's standing, with what corrections rule out for it."""

    face: int | None
    """None for a face that is not stored."""
    photo: int
    person: int | None = None
    stranger_group: int | None = None
    """While the face has a person, this is only the group that it would return to."""
    confidence: float = 1.0
    """The probability that it is the person or, with none, nobody known."""
    membership: float = 1.0
    """The probability that it belongs to `stranger_group`."""
    is_confirmed: bool = False
    moment: Moment = STILL
    barred_people: set[int] = field(default_factory=set)
    barred_groups: set[int] = field(default_factory=set)

    @property
    def group(self) -> int | None:
        """The group that the face is in now."""
        return self.stranger_group if self.person is None else None

    @property
    def probability(self) -> float:
        """That its person, or else its group, is right."""
        return self.confidence * (self.membership if self.person is None else 1)

    def is_beside(self, other: "Assignment") -> bool:
        """Return whether it is seen at once with the `other`, and so is probably someone else."""
        return self.photo == other.photo and are_together(self.moment, other.moment)


class Assignments(Tables):
    """The table `assignments`."""

    def in_photos(self, photos: Iterable[int]) -> list[Assignment]:
        """Return the assignment of every face of `photos`, by the face's id."""
        return self._among("photo", photos)

    def with_bars(self, faces: Iterable[int]) -> list[Assignment]:
        """Return the assignment of each of `faces` that is not dismissed or gone, by id."""
        return self._among("id", faces)

    def _among(self, column: str, ids: Iterable[int]) -> list[Assignment]:
        query = f"""
            SELECT id, photo, assignments.person, stranger_group, confidence, membership,
                   confirmations.face NOTNULL, {MOMENT}
            FROM faces JOIN assignments ON assignments.face = id
            LEFT JOIN confirmations ON confirmations.face = id WHERE {column} {IN} ORDER BY id"""
        found = {}
        for row in self._db.execute(query, id_list(ids)):
            found[row[0]] = face = Assignment(*row[:7])
            face.moment = Moment(*row[7:])
        self._add_bars(found)
        return list(found.values())

    def _add_bars(self, found: dict[int, Assignment]) -> None:
        faces = id_list(found)
        query = f"SELECT face, person FROM rejections WHERE face {IN}"
        for face, person in self._db.execute(query, faces):
            found[face].barred_people.add(person)
        # A rejected face also gives way to a mere guess about the group it left; not the reverse.
        sides = ("face", "other", "assignments"), ("other", "face", "confirmations")
        for own, other, people in sides:
            query = f"""
                SELECT separations.{own}, {people}.person,
                       iif(assignments.person ISNULL, stranger_group, NULL)
                FROM separations JOIN assignments ON assignments.face = separations.{other}
                LEFT JOIN confirmations ON confirmations.face = separations.{other}
                WHERE separations.{own} {IN}"""
            for face, person, group in self._db.execute(query, faces):
                found[face].barred_people.update(filter(None, [person]))
                found[face].barred_groups.update(filter(None, [group]))

    def of_faces(self, faces: Iterable[int]) -> list[tuple[int, int | None, int | None]]:
        """Return each of `faces` with its person and its stranger group, by id."""
        query = f"SELECT face, person, stranger_group FROM assignments WHERE face {IN}"
        return self._db.rows(query, id_list(faces))

    def groups_of(self, faces: Iterable[int]) -> list[int | None]:
        """Return the groups that `faces` are in, or would return to."""
        return [group for _, _, group in self.of_faces(faces)]

    def faces_of_person(self, person: int) -> list[int]:
        """Return the faces of `person`, confirmed or guessed."""
        return self._db.column("SELECT face FROM assignments WHERE person = ?", person)

    def faces_of_group(self, group: int, limit: int = -1) -> list[int]:
        """Return the faces of `group` by id: all, or the first `limit`."""
        query = "SELECT face FROM assignments WHERE person ISNULL AND stranger_group = ? LIMIT ?"
        return self._db.column(query, group, limit)

    def faces_of(self, people: Iterable[int] = (), groups: Iterable[int] = ()) -> list[int]:
        """Return the faces of any of `people` and `groups`."""
        query = f"""
            SELECT face FROM assignments WHERE person {IN} UNION ALL
            SELECT face FROM assignments WHERE person ISNULL AND stranger_group {IN}"""
        return self._db.column(query, id_list(people), id_list(groups))

    def strangers(self, poor_quality: float, among: Iterable[int] | None = None) -> Ints:
        """Return a row for each face over `poor_quality` with no person: id, photo and group or 0.

        The photo is 0 for a face that has a time or a page.
        They may be `among` some faces. They are ordered by content, so that the order of the scan
        does not matter.
        """
        source = "assignments"
        if among is not None:
            source = "json_each(?) CROSS JOIN assignments ON face = value"
        query = f"""
            SELECT face, iif(time ISNULL AND page ISNULL, photo, 0), ifnull(stranger_group, 0)
            FROM {source} CROSS JOIN faces ON faces.id = face CROSS JOIN photos ON photos.id = photo
            WHERE person ISNULL AND quality > ? ORDER BY digest, x, y, time, page"""
        rows = self._db.execute(query, *([] if among is None else [id_list(among)]), poor_quality)
        return np.fromiter(rows, np.dtype((np.int64, 3)))

    def count(self, *, unsettled: bool = False) -> int:
        """Return how many faces are not dismissed, or how many of those are `unsettled`."""
        condition = "WHERE NOT is_settled" if unsettled else ""
        return self._db.value(f"SELECT count(*) FROM assignments {condition}")

    def unsettled(self) -> list[tuple[int, int | None, int | None]]:
        """Do as `of_faces` for those that are new, or have changed hands, since `settle`."""
        query = "SELECT face, person, stranger_group FROM assignments WHERE NOT is_settled"
        return self._db.rows(query)

    def unsettle_strangers(self, faces: Iterable[int]) -> None:
        """Have the next sleep look at those of `faces` that have no person."""
        query = f"UPDATE assignments SET is_settled = 0 WHERE face {IN} AND +person ISNULL"
        self._db.execute(query, id_list(faces))

    def settle(self) -> None:
        """Record that a sleep has seen every face as it is now."""
        self._db.execute("UPDATE assignments SET is_settled = 1 WHERE NOT is_settled")

    def best_guesses(self, person: int, confidence: float, limit: int) -> list[int]:
        """Return up to `limit` faces guessed as `person` with this `confidence`, by quality."""
        query = """
            SELECT faces.id FROM assignments JOIN faces ON faces.id = face
            JOIN photos ON photos.id = photo
            WHERE person = ? AND confidence >= ? AND face NOT IN (SELECT face FROM confirmations)
            ORDER BY quality DESC, digest, x LIMIT ?"""
        return self._db.column(query, person, confidence, limit)

    def doubtful_guesses(self, people: Iterable[int], confidence: float) -> list[int]:
        """Return the faces that are guessed as any of `people` with less than this `confidence`."""
        query = f"SELECT face FROM assignments WHERE person {IN} AND confidence < ?"
        return self._db.column(query, id_list(people), confidence)

    def has_guesses(self) -> bool:
        """Return whether any face is not confirmed."""
        query = (
            "SELECT 1 FROM assignments WHERE face NOT IN (SELECT face FROM confirmations) LIMIT 1"
        )
        return bool(self._db.value(query))

    def photos_with_guesses(self) -> list[int]:
        """Return the photos that show a face that no user has named."""
        query = "SELECT DISTINCT photo FROM faces WHERE id NOT IN (SELECT face FROM confirmations)"
        return self._db.column(query)

    def photos_showing(self, faces: Iterable[int], people: Iterable[int]) -> list[int]:
        """Return the photos that show any of `faces`, or any face of `people`."""
        query = f"SELECT DISTINCT photo FROM faces WHERE id {IN}"
        return self._db.column(query, id_list([*faces, *self.faces_of(people)]))

    def photos_breaking_separations(self) -> list[int]:
        """Return the photos where a guess gives a face the person of one it was parted from."""
        return self._db.column("""
            SELECT DISTINCT photo FROM separations
            CROSS JOIN assignments AS own ON own.face = separations.face
            CROSS JOIN assignments AS theirs ON theirs.face = other AND theirs.person = own.person
            CROSS JOIN faces ON id = own.face WHERE id NOT IN (SELECT face FROM confirmations)""")

    def save(self, assignments: Iterable[Assignment]) -> None:
        """Store the person, group and probabilities of each of `assignments`."""
        self._db.execute_many(
            """UPDATE assignments
            SET (person, stranger_group, confidence, membership) = (?1, ?2, ?3, ?4),
                is_settled = is_settled AND (person, stranger_group) IS (?1, ?2)
            WHERE face = ?5
            AND (person, stranger_group, confidence, membership) IS NOT (?1, ?2, ?3, ?4)""",
            (
                (one.person, one.stranger_group, one.confidence, one.membership, one.face)
                for one in assignments
            ),
        )

    def set_group(self, face: int, group: int | None) -> None:
        """Move `face` to `group`, or out of any."""
        query = "UPDATE assignments SET stranger_group = ?, is_settled = 0 WHERE face = ?"
        self._db.execute(query, group, face)

    def fill_groups(self, faces: Ints, groups: Ints, memberships: Floats) -> None:
        """Put each of `faces` in its own of `groups`, with its own of `memberships`."""
        order = np.argsort(faces)  # That of the rows in the file.
        self._db.execute_many(
            "UPDATE assignments SET (stranger_group, membership, is_settled) = (?, ?, 1) "
            "WHERE face = ?",
            zip(*(own[order].tolist() for own in (groups, memberships, faces)), strict=True),
        )

    def reset_to_confirmed(self, faces: Iterable[int]) -> None:
        """Give each of `faces` the person that it was confirmed as, or nobody."""
        query = f"""
            UPDATE assignments SET confidence = 1, is_settled = 0, person =
            (SELECT person FROM confirmations WHERE confirmations.face = assignments.face)
            WHERE face {IN}"""
        self._db.execute(query, id_list(faces))

    def clear_groups_to_return_to(self) -> None:
        """Keep faces that have a person from returning to any group that exists now."""
        self._db.execute("""
            UPDATE assignments SET stranger_group = NULL
            WHERE person NOTNULL AND stranger_group IN (SELECT id FROM stranger_groups)""")
