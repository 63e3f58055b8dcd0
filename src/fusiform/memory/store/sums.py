"""The sum of each person's confirmed signatures, and of each group's signatures."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from fusiform.arrays import Floats
from fusiform.memory.store.database import Tables, from_blobs, to_blob


class Sums(Tables):
    """A table with a count and a sum of signatures for each owner, a person or a group."""

    _TABLE: ClassVar[str]

    def load(self, dimensions: int) -> tuple[list[int], list[int], Floats]:
        """Return every owner by id, their counts, and sums of shape (owners, `dimensions`)."""
        rows = self._db.rows(f"SELECT id, size FROM {self._TABLE} ORDER BY id")
        blobs = self._db.execute(f"SELECT total FROM {self._TABLE} ORDER BY id")
        totals = from_blobs((blob for (blob,) in blobs), dimensions)
        return [row[0] for row in rows], [row[1] for row in rows], totals

    def save(self, owner: int, size: int, total: Floats) -> None:
        """Replace the whole row of `owner` with the `total` of `size` signatures."""
        query = f"REPLACE INTO {self._TABLE} (id, size, total) VALUES (?, ?, ?)"
        self._db.execute(query, owner, size, to_blob(total))

    def delete(self, owner: int) -> None:
        """Delete the row of `owner`."""
        self._db.execute(f"DELETE FROM {self._TABLE} WHERE id = ?", owner)


class Groups(Sums):
    """The table `stranger_groups`."""

    _TABLE = "stranger_groups"

    def add(self) -> int:
        """Start an empty group, and return an id that no group has had."""
        return self._db.insert("INSERT INTO stranger_groups (size, total) VALUES (0, x'')")

    def clear(self) -> None:
        """Delete every group's sum."""
        self._db.execute("DELETE FROM stranger_groups")


class Prototypes(Sums):
    """The table `prototypes`, which also holds the classifier's weights for each person."""

    _TABLE = "prototypes"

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
