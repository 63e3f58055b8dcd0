"""What every finder returns."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fusiform.arrays import Bools, Floats, Ints, Points
from fusiform.geometry import arcface
from fusiform.io.resolution import ENCODING_PIXELS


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
    landmarks
        Complex, shape (n, 5): the eyes, nose tip and mouth corners, in pixels.
    qualities
        Shape (n,), from 0 to 1: how much of each person's identity the face shows.

    Raises
    ------
    ValueError
        If a field has the wrong shape or type, or a value is out of range.
    """

    alignments: Points
    scores: Floats
    landmarks: Points
    qualities: Floats

    def __post_init__(self) -> None:
        for name, points, count in (
            ("alignments", self.alignments, 2),
            ("landmarks", self.landmarks, 5),
        ):
            if points.shape != (len(self), count) or points.dtype.kind != "c":
                raise ValueError(
                    f"{name} must be complex, of shape (n, {count}), "
                    f"not {points.dtype} {points.shape}"
                )
            if not np.isfinite(points).all():
                raise ValueError(f"{name} must be finite")
        for name, shares in ("scores", self.scores), ("qualities", self.qualities):
            if shares.shape != (len(self),):
                raise ValueError(f"{name} must have shape {(len(self),)}, not {shares.shape}")
            if not ((shares >= 0) & (shares <= 1)).all():
                raise ValueError(f"{name} must be from 0 to 1")

    @classmethod
    def estimated(cls, alignments: Points, scores: Floats) -> Self:
        """Return faces of which only the `alignments` and `scores` are known.

        Their landmarks are an average face's, and their quality is the score, less for few pixels.
        """
        sharpness = np.minimum(abs(alignments[:, 1]) / ENCODING_PIXELS, 1)
        landmarks = arcface.placed(arcface.TEMPLATE, alignments)
        return cls(alignments, scores, landmarks, scores * sharpness)

    @classmethod
    def concatenate(cls, parts: Iterable[Self]) -> Self:
        """Return the faces of one or more `parts`, in order."""
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.alignments)

    def __getitem__(self, rows: int | slice | Ints | Bools) -> Self:
        chosen = np.atleast_1d(np.arange(len(self))[rows])
        # Rows of valid columns are valid, and checking them again would slow every search.
        part = copy(self)
        vars(part).update({name: column[chosen] for name, column in vars(self).items()})
        return part

    @property
    def widths(self) -> Floats:
        """Each face's width in pixels."""
        return abs(self.alignments[:, 1])

    def scaled(self, factor: float) -> Self:
        """Return the same faces in a copy of the photo that is `factor` times as large."""
        if factor == 1:
            return self
        return replace(self, alignments=self.alignments * factor, landmarks=self.landmarks * factor)
