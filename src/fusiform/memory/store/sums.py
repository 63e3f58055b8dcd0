"""Sums of signatures: of groups, of people's looks, and of people for the paper's classifier."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

import numpy as np

from fusiform.arrays import Floats
from fusiform.memory.store.database import IN, Tables, from_blobs, id_list, to_blob


class Sums(Tables):
    """A table whose rows have an owner, a weight and a sum of signatures."""

    _TABLE: ClassVar[str]
    _OWNER: ClassVar[str] = "id"
    _WEIGHT: ClassVar[str] = "support"

    def load(
        self, dimensions: int, owners: Iterable[int] | None = None
    ) -> tuple[list[int], Floats, Floats]:
        """Return each row's owner and weight, by owner, and sums of shape (rows, `dimensions`).

        They are those of some `owners`, or else all.
        """
        chosen = [] if owners is None else [id_list(owners)]
        condition = f"WHERE {self._OWNER} {IN}" if chosen else ""
        source = f"FROM {self._TABLE} {condition} ORDER BY {self._OWNER}, id"
        rows = self._db.rows(f"SELECT {self._OWNER}, {self._WEIGHT} {source}", *chosen)
        blobs = (blob for (blob,) in self._db.execute(f"SELECT total {source}", *chosen))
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


class SettledSums(Sums):
    """Sums that remember whether they were saved since the last sleep."""

    def unsettled(self) -> set[int]:
        """Return the owners of the rows that were saved since `settle`."""
        return set(self._db.column(f"SELECT {self._OWNER} FROM {self._TABLE} WHERE NOT is_settled"))

    def settle(self) -> None:
        """Record that a sleep has seen every row as it is now."""
        self._db.execute(f"UPDATE {self._TABLE} SET is_settled = 1 WHERE NOT is_settled")


class Groups(SettledSums):
    """The table `stranger_groups`, with a row for each."""

    _TABLE = "stranger_groups"

    def add(self) -> int:
        """Start an empty group, and return an id that no group has had."""
        return self._db.insert("INSERT INTO stranger_groups (total) VALUES (x'')")

    def clear(self, groups: Iterable[int] | None = None) -> None:
        """Delete the sums of `groups`, or else all."""
        if groups is None:
            self._db.execute("DELETE FROM stranger_groups")
        else:
            self._db.execute(f"DELETE FROM stranger_groups WHERE id {IN}", id_list(groups))

    def count(self) -> int:
        """Return how many groups there are."""
        return self._db.value("SELECT count(*) FROM stranger_groups")

    def support(self) -> float:
        """Return the support of all groups together."""
        return self._db.value("SELECT total(support) FROM stranger_groups")


class Looks(SettledSums):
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

    def drop_disowned_exemplars(self, people: Iterable[int] = ()) -> set[int]:
        """Delete the exemplars that are no longer guesses. Return the people who lost a face.

        It looks at the unsettled faces, and at those of `people`, which may have been deleted.
        """
        suspects = f"(person {IN} OR face IN (SELECT face FROM assignments WHERE NOT is_settled))"
        query = f"""
            DELETE FROM exemplars WHERE {suspects} AND person =
            (SELECT person FROM confirmations WHERE face = exemplars.face)"""
        self._db.execute(query, ids := id_list(people))
        query = f"""
            DELETE FROM exemplars WHERE {suspects} AND person IS NOT
            (SELECT person FROM assignments WHERE face = exemplars.face) RETURNING person"""
        return set(self._db.column(query, ids))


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
