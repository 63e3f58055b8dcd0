"""Consensus of collisions (Liao et al., algorithm 1): templates vote for windows through hashing.

The hash is winner-take-all, as in Dean et al. (2013), whom the paper follows: each two bits say
which of four randomly chosen values is largest.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fusiform.arrays import Floats, Ints, kernel

GROUP = 4


@dataclass(frozen=True)
class HashTables:
    probes: Ints
    """Which values each hash compares, shape (tables, bits / 2, 4)."""
    codes: Ints
    """The templates' codes, sorted within each table, shape (tables, templates)."""

    @classmethod
    def of(cls, templates: Floats, tables: int, bits: int, rng: np.random.Generator) -> Self:
        probes = rng.integers(templates.shape[1], size=(tables, bits // 2, GROUP))
        return cls(probes, np.sort(hash_codes(templates, probes)))

    def votes(self, windows: Floats) -> Ints:
        """How many templates each window collides with, summed over the tables."""
        votes = np.zeros(len(windows), np.int64)
        for stored, codes in zip(self.codes, hash_codes(windows, self.probes), strict=True):
            votes += stored.searchsorted(codes, "right") - stored.searchsorted(codes, "left")
        return votes


@kernel
def hash_codes(rows: Floats, probes: Ints) -> Ints:
    """Shape (tables, rows)."""
    tables, groups, _ = probes.shape
    codes = np.empty((tables, len(rows)), np.int64)
    for index in range(len(rows)):
        row = rows[index]
        for table in range(tables):
            code = 0
            for group in range(groups):
                winner, largest = 0, row[probes[table, group, 0]]
                for rival in range(1, GROUP):
                    value = row[probes[table, group, rival]]
                    winner = rival if value > largest else winner
                    largest = max(value, largest)
                code = code * GROUP + winner
            codes[table, index] = code
    return codes
