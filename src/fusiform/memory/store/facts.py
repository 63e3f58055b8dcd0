"""What users said: people's names, and who each face is or is not."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields

from fusiform.memory.store.database import IN, Tables, id_list


@dataclass(frozen=True)
class Name:
    """The person with this `id` is called `name`, and is looked up by its `key`."""

    id: int
    name: str
    key: str


@dataclass(frozen=True)
class Confirmation:
    """The `face` is the `person`."""

    face: int
    person: int


@dataclass(frozen=True)
class Rejection:
    """The `face` is not the `person`."""

    face: int
    person: int


@dataclass(frozen=True)
class Separation:
    """The `face` was rejected from a group that held the `other` face."""

    face: int
    other: int


Fact = Name | Confirmation | Rejection | Separation
"""Each is a row of its table, and its fields are the columns."""
_TABLES = {
    Name: "people",
    Confirmation: "confirmations",
    Rejection: "rejections",
    Separation: "separations",
}


class Facts(Tables):
    """The tables of facts. Write through a `Step`, so that the change can be undone."""

    def add(self, fact: Fact) -> bool:
        """Store `fact` unless its place is taken, and return whether it was stored."""
        row = astuple(fact)
        query = f"INSERT OR IGNORE INTO {_TABLES[type(fact)]} VALUES ({', '.join('?' * len(row))})"
        return self._db.execute(query, *row).rowcount > 0

    def remove(self, fact: Fact) -> bool:
        """Delete `fact`, and return whether it was there."""
        query = f"DELETE FROM {_TABLES[type(fact)]} WHERE {_matching(fact)}"
        return self._db.execute(query, *astuple(fact)).rowcount > 0

    def holds(self, fact: Fact) -> bool:
        """Return whether `fact` is stored."""
        query = f"SELECT 1 FROM {_TABLES[type(fact)]} WHERE {_matching(fact)}"
        return bool(self._db.value(query, *astuple(fact)))

    def add_person(self, name: str, key: str) -> Name:
        """Store a `name` with its `key`, and return it with an id that nobody has had."""
        person = self._db.insert("INSERT INTO people (name, key) VALUES (?, ?)", name, key)
        return Name(person, name, key)

    def people(self) -> list[int]:
        """Return the id of everyone who has a name."""
        return self._db.column("SELECT id FROM people")

    def name_of(self, person: int) -> Name | None:
        """Return the name of `person`, if they exist."""
        rows = self._db.rows("SELECT id, name, key FROM people WHERE id = ?", person)
        return Name(*rows[0]) if rows else None

    def person_with_key(self, key: str) -> int | None:
        """Return the person whose name has this `key`."""
        return self._db.value("SELECT id FROM people WHERE key = ?", key)

    def without_faces(self, people: Iterable[int]) -> list[Name]:
        """Return the names of those `people` who have no confirmed face."""
        query = f"""
            SELECT id, name, key FROM people
            WHERE id {IN} AND id NOT IN (SELECT person FROM confirmations)"""
        return [Name(*row) for row in self._db.execute(query, id_list(people))]

    def confirmed_person(self, face: int) -> int | None:
        """Return the person that `face` was confirmed as."""
        return self._db.value("SELECT person FROM confirmations WHERE face = ?", face)

    def confirmed_faces(self, person: int) -> list[int]:
        """Return the faces that were confirmed as `person`, by id."""
        query = "SELECT face FROM confirmations WHERE person = ? ORDER BY face"
        return self._db.column(query, person)

    def confirmed_in(self, photos: Iterable[int]) -> set[int]:
        """Return the confirmed faces of `photos`."""
        query = f"SELECT face FROM faces CROSS JOIN confirmations ON face = id WHERE photo {IN}"
        return set(self._db.column(query, id_list(photos)))

    def rejections(self, person: int) -> list[Rejection]:
        """Return the rejections of faces as `person`."""
        query = "SELECT face, person FROM rejections WHERE person = ?"
        return [Rejection(*row) for row in self._db.execute(query, person)]

    def separations(self) -> list[Separation]:
        """Return every separation."""
        return [Separation(*row) for row in self._db.execute("SELECT face, other FROM separations")]


def _matching(fact: Fact) -> str:
    return " AND ".join(f"{column.name} = ?" for column in fields(fact))
