"""Who each face is taken to be: a person, or a member of a group of strangers."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from fusiform.memory.store.database import IN, Tables, id_list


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
    is_confirmed: bool = False
    barred_people: set[int] = field(default_factory=set)
    barred_groups: set[int] = field(default_factory=set)

    @property
    def group(self) -> int | None:
        """The group that the face is in now."""
        return self.stranger_group if self.person is None else None


class Assignments(Tables):
    """The table `assignments`."""

    def in_photos(self, photos: Iterable[int]) -> list[Assignment]:
        """Return the assignment of every face of `photos`, by the face's id."""
        query = f"""
            SELECT id, photo, assignments.person, stranger_group, confidence,
                   confirmations.face NOTNULL
            FROM faces JOIN assignments ON assignments.face = id
            LEFT JOIN confirmations ON confirmations.face = id WHERE photo {IN} ORDER BY id"""
        found = {row[0]: Assignment(*row) for row in self._db.execute(query, id_list(photos))}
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

    def strangers(self, poor_quality: float) -> list[tuple[int, int, int | None, float]]:
        """Return each face over `poor_quality` that has no person: photo, group and confidence.

        They are ordered by content, so the order of the scan does not matter.
        """
        query = """
            SELECT faces.id, photo, stranger_group, confidence
            FROM assignments JOIN faces ON faces.id = face JOIN photos ON photos.id = photo
            WHERE person ISNULL AND quality > ? ORDER BY digest, x, y"""
        return self._db.rows(query, poor_quality)

    def best_guesses(self, person: int, confidence: float, limit: int) -> list[int]:
        """Return up to `limit` faces guessed as `person` with this `confidence`, by quality."""
        query = """
            SELECT faces.id FROM assignments JOIN faces ON faces.id = face
            JOIN photos ON photos.id = photo
            WHERE person = ? AND confidence >= ? AND face NOT IN (SELECT face FROM confirmations)
            ORDER BY quality DESC, digest, x LIMIT ?"""
        return self._db.column(query, person, confidence, limit)

    def photos_with_guesses(self) -> list[int]:
        """Return the photos that show a face that no user has named."""
        query = "SELECT DISTINCT photo FROM faces WHERE id NOT IN (SELECT face FROM confirmations)"
        return self._db.column(query)

    def photos_showing(self, faces: Iterable[int], people: Iterable[int]) -> list[int]:
        """Return the photos that show any of `faces`, or any face of `people`."""
        query = f"""
            SELECT DISTINCT photo FROM faces JOIN assignments ON face = id
            WHERE id {IN} OR person {IN}"""
        return self._db.column(query, id_list(faces), id_list(people))

    def photos_breaking_separations(self) -> list[int]:
        """Return the photos where a guess gives a face the person of one it was parted from."""
        return self._db.column("""
            SELECT DISTINCT photo FROM separations
            CROSS JOIN assignments AS own ON own.face = separations.face
            CROSS JOIN assignments AS theirs ON theirs.face = other AND theirs.person = own.person
            CROSS JOIN faces ON id = own.face WHERE id NOT IN (SELECT face FROM confirmations)""")

    def save(self, assignments: Iterable[Assignment]) -> None:
        """Store the person, group and confidence of each of `assignments`."""
        self._db.execute_many(
            "UPDATE assignments SET (person, stranger_group, confidence) = (?, ?, ?) "
            "WHERE face = ?",
            ((one.person, one.stranger_group, one.confidence, one.face) for one in assignments),
        )

    def set_group(self, face: int, group: int | None) -> None:
        """Move `face` to `group`, or out of any."""
        self._db.execute("UPDATE assignments SET stranger_group = ? WHERE face = ?", group, face)

    def fill_group(self, group: int, faces: Iterable[int], confidences: Iterable[float]) -> None:
        """Put `faces` in `group`, each with its own of `confidences`."""
        self._db.execute_many(
            "UPDATE assignments SET (stranger_group, confidence) = (?, ?) WHERE face = ?",
            ((group, sure, face) for face, sure in zip(faces, confidences, strict=True)),
        )

    def reset_to_confirmed(self, faces: Iterable[int]) -> None:
        """Give each of `faces` the person that it was confirmed as, or nobody."""
        query = f"""
            UPDATE assignments SET confidence = 1, person =
            (SELECT person FROM confirmations WHERE confirmations.face = assignments.face)
            WHERE face {IN}"""
        self._db.execute(query, id_list(faces))

    def clear_groups_to_return_to(self) -> None:
        """Keep faces that have a person from returning to any group that exists now."""
        self._db.execute("""
            UPDATE assignments SET stranger_group = NULL
            WHERE person NOTNULL AND stranger_group IN (SELECT id FROM stranger_groups)""")
