"""Running sums of signatures, one per person or group, laid out for one matrix product."""

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.memory.gate import Gate


class Centroids:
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
        return self._totals[: len(self)]

    def only(self, ids: list[int]) -> "Centroids":
        rows = [self.rows[owner] for owner in ids]
        return Centroids(ids, self.sizes[rows].tolist(), self.totals[rows])

    def surprises(self, signatures: Floats, gate: Gate) -> Floats:
        """The gate's surprise at each signature's cosine with each mean."""
        cosines = signatures @ self.totals.T
        cosines /= gate.spans(self.sizes, self.lengths)
        cosines -= gate.lifts(self.sizes, self.lengths).astype(np.float32)
        return gate.surprise(cosines)

    def add(self, owner: int, signature: Floats) -> int:
        """Add to a cluster, which may be new, and return its row."""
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
