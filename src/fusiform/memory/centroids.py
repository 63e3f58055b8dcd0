"""Running sums of signatures, one per person or group, laid out for one matrix product."""

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.memory.gate import Gate


class Centroids:
    """The sums of some people's or groups' signatures.

    Parameters
    ----------
    ids
        The owner of each row.
    sizes
        How many signatures each has.
    totals
        Their sums, with shape (owners, dimensions).
    """

    def __init__(self, ids: list[int], sizes: list[int], totals: Floats) -> None:
        self.ids = ids
        self.rows = {owner: row for row, owner in enumerate(ids)}
        self.sizes: Ints = np.array(sizes, np.int64)
        self.lengths: Floats = np.sqrt(np.vecdot(totals, totals))
        self._totals = totals

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def totals(self) -> Floats:
        """The sums, with shape (owners, dimensions)."""
        return self._totals[: len(self)]

    def only(self, ids: list[int]) -> "Centroids":
        """Return a copy that holds just the owners with these `ids`."""
        rows = [self.rows[owner] for owner in ids]
        return Centroids(ids, self.sizes[rows].tolist(), self.totals[rows])

    def surprises(self, signatures: Floats, gate: Gate) -> Floats:
        """Return the surprise of `gate` at each of `signatures`, with a column for each owner."""
        cosines = signatures @ self.totals.T
        cosines /= gate.spans(self.sizes, self.lengths)
        cosines -= gate.lifts(self.sizes, self.lengths).astype(np.float32)
        return gate.surprise(cosines)

    def add(self, owner: int, signature: Floats) -> int:
        """Add a `signature` to the sum of `owner`, who may be new, and return their row."""
        row = self.rows.setdefault(owner, len(self))
        if row == len(self):
            if row == len(self._totals):
                spare = np.zeros((row // 4 + 64, len(signature)), np.float32)
                self._totals = np.vstack([self._totals, spare])
            self.ids.append(owner)
            self.sizes = np.append(self.sizes, 0)
            self.lengths = np.append(self.lengths, np.float32(0))
        self._totals[row] += signature
        self.sizes[row] += 1
        self.lengths[row] = np.linalg.norm(self._totals[row])
        return row
