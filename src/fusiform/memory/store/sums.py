"""Sums of signatures: of groups, of people's looks, and of people for the paper's classifier."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

import numpy as np

from fusiform.arrays import Floats
from fusiform.memory.store.database import Tables, from_blobs, to_blob


class Sums(Tables):
    """A table whose rows have an owner, a weight and a sum of signatures."""

    _TABLE: ClassVar[str]
    _OWNER: ClassVar[str] = "id"
    _WEIGHT: ClassVar[str] = "support"

    def load(self, dimensions: int) -> tuple[list[int], Floats, Floats]:
        """Return every row's owner and weight, by owner, and sums of shape (rows, `dimensions`)."""
        source = f"FROM {self._TABLE} ORDER BY {self._OWNER}, id"
        rows = self._db.rows(f"SELECT {self._OWNER}, {self._WEIGHT} {source}")
        blobs = (blob for (blob,) in self._db.execute(f"SELECT total {source}"))
        weights = np.array([row[1] for row in rows], np.float32)
        return [row[0] for row in rows], weights, from_blobs(blobs, dimensions)

    def save(self, owner: int, weight: float, total: Floats) -> None:
        """Store a row for `owner`, with the `total` of signatures of this `weight`."""
        query = (
            f"REPLACE INTO {self._TABLE} ({self._OWNER}, {self._WEIGHT}, total) VALUES (?, ?, ?)"
        )
        self._db.execute(query, owner, weight, to_blob(total))

    def delete(self, owner: int) -> None:
        """Delete the rows of `owner`."""
        self._db.execute(f"DELETE FROM {self._TABLE} WHERE {self._OWNER} = ?", owner)


class Groups(Sums):
    """The table `stranger_groups`, with a row for each."""

    _TABLE = "stranger_groups"

    def add(self) -> int:
        """Start an empty group, and return an id that no group has had."""
        return self._db.insert("INSERT INTO stranger_groups (total) VALUES (x'')")

    def clear(self) -> None:
        """Delete every group's sum."""
        self._db.execute("DELETE FROM stranger_groups")


class Looks(Sums):
    """The tables `looks`, with any number of rows for a person, and `exemplars`."""

    _TABLE, _OWNER = "looks", "person"

    def replace(
        self, person: int, supports: Floats, totals: Floats, exemplars: Iterable[int]
    ) -> None:
        """Give `person` looks of these `supports` and `totals`, which `exemplars` helped teach."""
        self.delete(person)
        for support, total in zip(supports.tolist(), totals, strict=True):
            self.save(person, support, total)
        self._db.execute("DELETE FROM exemplars WHERE person = ?", person)
        rows = ((face, person) for face in exemplars)
        self._db.execute_many("REPLACE INTO exemplars VALUES (?, ?)", rows)

    def exemplars(self, person: int) -> list[int]:
        """Return the guessed faces that teach the looks of `person`, and are still stored."""
        query = "SELECT face FROM exemplars JOIN signatures USING (face) WHERE person = ?"
        return self._db.column(query, person)

    def drop_disowned_exemplars(self) -> set[int]:
        """Delete the exemplars that are no longer guesses. Return the people who lost a face."""
        self._db.execute("""
            DELETE FROM exemplars WHERE person =
            (SELECT person FROM confirmations WHERE face = exemplars.face)""")
        query = """
            DELETE FROM exemplars WHERE person IS NOT
            (SELECT person FROM assignments WHERE face = exemplars.face) RETURNING person"""
        return set(self._db.column(query))


class Prototypes(Sums):
    """The table `prototypes`: each person's confirmed faces, and the classifier's weights."""

    _TABLE, _WEIGHT = "prototypes", "size"

    def count(self) -> int:
        """Return how many people there are."""
        return self._db.value("SELECT count(*) FROM people")

    def size(self, person: int) -> int:
        """Return how many confirmed faces are summed for `person`."""
        return self._db.value("SELECT size FROM prototypes WHERE id = ?", person) or 0

    def weights(self, dimensions: int) -> Iterator[tuple[int, Floats]]:
        """Yield each person whom the classifier has learned, with their `dimensions` weights."""
        query = "SELECT id, weights FROM prototypes WHERE weights NOTNULL"
        for person, blob in self._db.execute(query):
            yield person, from_blobs([blob], dimensions)[0]

    def save_weights(self, people: Sequence[int], weights: Floats) -> None:
        """Give each of `people` their row of `weights`."""
        rows = zip(map(to_blob, weights), people, strict=True)
        self._db.execute_many("UPDATE prototypes SET weights = ? WHERE id = ?", rows)

    def unlearned(self) -> set[int]:
        """Return the people who are new or changed since the last sleep."""
        return set(self._db.column("SELECT id FROM prototypes WHERE weights ISNULL"))
