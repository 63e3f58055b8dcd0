"""Consensus of collisions (Liao et al., algorithm 1): templates vote for windows through hashing.

The hash is winner-take-all, as in Dean et al. (2013), whom the paper follows: each two bits say
which of four randomly chosen values is largest.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.hierarchy.features.windows import Windows
from fusiform.jit import kernel

GROUP = 4


@dataclass(frozen=True)
class HashTables:
    """The hash codes of a set of templates."""

    probes: Ints
    """Which values each hash compares, shape (tables, bits / 2, 4)."""
    codes: Ints
    """The templates' codes, sorted within each table, shape (tables, templates)."""

    @classmethod
    def of(cls, templates: Floats, tables: int, bits: int, rng: np.random.Generator) -> Self:
        """Hash rows of `templates` into `tables` codes of `bits` each, with random probes."""
        probes = rng.integers(templates.shape[1], size=(tables, bits // 2, GROUP))
        starts = np.arange(len(templates)) * templates.shape[1]
        return cls(probes, np.sort(hash_codes(templates.ravel(), starts, probes)))

    def votes(self, windows: Windows) -> Ints:
        """Return how many templates each of the `windows` collides with, over all tables."""
        hashed = np.hstack([hash_codes(*plane) for plane in windows.addresses(self.probes)])
        votes = np.zeros(len(windows), np.int64)
        for stored, codes in zip(self.codes, hashed, strict=True):
            firsts = stored.searchsorted(codes)
            hits = np.flatnonzero(stored.take(firsts, mode="clip") == codes)
            votes[hits] += stored.searchsorted(codes[hits], "right") - firsts[hits]
        return votes


@kernel
def hash_codes(values: Floats, starts: Ints, probes: Ints) -> Ints:
    """Hash the vector at each of `starts` in `values` by `probes`, shape (tables, vectors)."""
    tables, groups, _ = probes.shape
    codes, offsets = np.empty((tables, len(starts)), np.int64), probes.astype(np.uint32)
    for index in range(len(starts)):
        row = values[starts[index] :]
        for table in range(tables):
            code = 0
            for group in range(groups):
                a, b = row[offsets[table, group, 0]], row[offsets[table, group, 1]]
                c, d = row[offsets[table, group, 2]], row[offsets[table, group, 3]]
                is_late = np.int64(max(c, d) > max(a, b))
                code = code * GROUP + is_late * (2 + (d > c)) + (1 - is_late) * (b > a)
            codes[table, index] = code
    return codes
