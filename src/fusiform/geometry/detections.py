"""What every finder returns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fusiform.arrays import Bools, Floats, Ints, Points


@dataclass(frozen=True, eq=False)
class Detections:
    """Faces as columns: every field is an array with one row per face.

    Indexing takes what NumPy takes for one axis, and always gives `Detections`.

    Parameters
    ----------
    alignments
        Complex, shape (n, 2): each face's centre and axis, in pixels.
    scores
        Shape (n,), from 0 to 1: how sure the finder is of each.

    Raises
    ------
    ValueError
        If a field has the wrong shape or type, or a value is out of range.
    """

    alignments: Points
    scores: Floats

    def __post_init__(self) -> None:
        alignments, scores = self.alignments, self.scores
        if alignments.shape[1:] != (2,) or alignments.dtype.kind != "c":
            raise ValueError(
                f"alignments must be complex, of shape (n, 2), not {alignments.dtype} "
                f"{alignments.shape}"
            )
        if not np.isfinite(alignments).all():
            raise ValueError("alignments must be finite")
        if scores.shape != (len(self),):
            raise ValueError(f"scores must have shape {(len(self),)}, not {scores.shape}")
        if not ((scores >= 0) & (scores <= 1)).all():
            raise ValueError("scores must be from 0 to 1")

    @classmethod
    def concatenate(cls, parts: Iterable[Self]) -> Self:
        """Return the faces of one or more `parts`, in order."""
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.alignments)

    def __getitem__(self, rows: int | slice | Ints | Bools) -> Self:
        chosen = np.atleast_1d(np.arange(len(self))[rows])
        return type(self)(*(column[chosen] for column in vars(self).values()))

    @property
    def widths(self) -> Floats:
        """Each face's width in pixels."""
        return abs(self.alignments[:, 1])

    def scaled(self, factor: float) -> Self:
        """Return the same faces in a copy of the photo that is `factor` times as large."""
        return replace(self, alignments=self.alignments * factor)
