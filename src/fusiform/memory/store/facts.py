"""What users said: people's names, and who each face is or is not."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, fields, replace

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


@dataclass(frozen=True)
class Dismissal:
    """The `face` is not one, or is of nobody whom the user wants to see."""

    face: int


Fact = Name | Confirmation | Rejection | Separation | Dismissal
"""Each is a row of its table, and its fields are the columns."""
_TABLES: dict[type, str] = {
    Name: "people",
    Confirmation: "confirmations",
    Rejection: "rejections",
    Separation: "separations",
    Dismissal: "dismissals",
}


def faces_in(fact: Fact) -> list[int]:
    """Return the faces that `fact` is about."""
    if isinstance(fact, Name):
        return []
    return [fact.face, fact.other] if isinstance(fact, Separation) else [fact.face]


def about_twin(fact: Fact, twins: Mapping[int, int]) -> Fact:
    """Return `fact` with each of its faces replaced by its value in `twins`, if it has one."""
    if isinstance(fact, Name):
        return fact
    if isinstance(fact, Separation):
        return Separation(*(twins.get(face, face) for face in faces_in(fact)))
    return replace(fact, face=twins.get(fact.face, fact.face))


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

    def tell_apart(self, person: int, other: int) -> bool:
        """Return whether a confirmed face of `person` or `other` was rejected as the other one."""
        query = """
            SELECT 1 FROM rejections CROSS JOIN confirmations USING (face)
            WHERE rejections.person IN (?1, ?2) AND confirmations.person IN (?1, ?2)"""
        return bool(self._db.value(query, person, other))

    def about(self, face: int) -> list[Fact]:
        """Return everything that was said about `face`."""
        said = self._where((Confirmation, Rejection, Dismissal), "face = ?", face)
        return said + self._where([Separation], "face = ?1 OR other = ?1", face)

    def of_the_nameless(self) -> list[Fact]:
        """Return the facts about people who have no name. No transaction may end with any."""
        return self._where((Confirmation, Rejection), "person NOT IN (SELECT id FROM people)")

    def dismissed(self) -> list[int]:
        """Return every dismissed face."""
        return self._db.column("SELECT face FROM dismissals")

    def separations(self) -> list[Separation]:
        """Return every separation."""
        return [Separation(*row) for row in self._db.execute("SELECT face, other FROM separations")]

    def _where(self, kinds: Iterable[type], condition: str, *parameters: int) -> list[Fact]:
        query = "SELECT * FROM {} WHERE " + condition
        return [
            kind(*row)
            for kind in kinds
            for row in self._db.execute(query.format(_TABLES[kind]), *parameters)
        ]


def _matching(fact: Fact) -> str:
    return " AND ".join(f"{column.name} = ?" for column in fields(fact))
