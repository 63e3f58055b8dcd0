"""Templates, as face benchmarks call them: sets of faces of one person, each summed up in a row."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fusiform.arrays import Bools, Floats, Ints

POOR_QUALITY, GOOD_QUALITY = 0.35, 0.75
HALF_SUPPORT = 0.5
"""The support at which a template is half noise."""
BLOCK = 256


@dataclass(frozen=True, eq=False)
class Templates:
    """Columns with a row for each template. `Calibration.templates` makes them.

    Indexing takes a slice, a mask or indices of any shape.
    """

    directions: Floats
    """The weighted sum of the faces' signatures, at unit length."""
    supports: Floats
    """The sum of the weights: how many good, distinct faces it is worth."""
    baselines: Floats
    """The cosine that strangers who look like it reach."""

    @classmethod
    def concatenate(cls, parts: Iterable[Self]) -> Self:
        """Return the rows of one or more `parts`, in order."""
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.supports)

    def __getitem__(self, rows: slice | Ints | Bools) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def __setitem__(self, rows: slice | Ints, other: Self) -> None:
        for column, values in zip(vars(self).values(), vars(other).values(), strict=True):
            column[rows] = values

    @property
    def statistics(self) -> Self:
        """The same without the directions, so that picking many rows copies no vectors."""
        return replace(self, directions=self.directions[:, :0])

    @property
    def totals(self) -> Floats:
        """The directions scaled by their supports, which add up to a larger template's."""
        return self.directions * self.supports[:, None]


def supports_of(qualities: Floats) -> Floats:
    """Return the weights of faces of these `qualities`: 1 if good, and 0 if too poor to judge."""
    shares = (np.asarray(qualities, np.float32) - POOR_QUALITY) / (GOOD_QUALITY - POOR_QUALITY)
    return np.clip(shares, 0, 1) ** 2


def reliabilities(supports: Floats) -> Floats:
    """Return the expected cosine of templates of these `supports` with their people's true means.

    A face is its person's mean plus noise, and n faces divide the noise's variance by n.
    """
    return np.sqrt(supports / (supports + HALF_SUPPORT))


def originals(faces: Templates, near_identical: float) -> Ints:
    """Return, for each of `faces`, the row of the best face that it is a near copy of, or its own.

    A copy has a cosine over `near_identical`. Time grows as the faces times the originals.
    """
    order = np.argsort(-faces.supports, kind="stable")
    found, kept = np.arange(len(faces)), order[:0]
    for start in range(0, len(order), BLOCK):
        block = order[start : start + BLOCK]
        candidates = np.concatenate([kept, block])
        is_near = faces.directions[block] @ faces.directions[candidates].T > near_identical
        is_original = np.ones(len(candidates), bool)
        for at in np.flatnonzero(is_near.sum(axis=1) > 1) + len(kept):
            earlier = np.flatnonzero(is_near[at - len(kept), :at] & is_original[:at])
            if len(earlier):
                found[candidates[at]], is_original[at] = candidates[earlier[0]], False
        kept = candidates[is_original]
    return found
