"""Pairs of photos in folds, and the accuracy of scores on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fusiform.arrays import Bools, Floats, Ints, best_cut, cosines
from fusiform.experiments.evaluation.pairs import Pair
from fusiform.io.photos import Source


@dataclass(frozen=True, eq=False)
class Pairs:
    """Folds of equally many pairs, with each photo listed once."""

    photos: Sequence[Source]
    ends: Ints
    """Two indices into `photos`, for each pair of each fold: shape (2, folds, pairs)."""
    same: Bools

    @classmethod
    def of(cls, folds: Sequence[Sequence[Pair]], most: int) -> Self:
        """Take at `most` so many pairs from each of `folds`, spread evenly over it."""
        folds = [
            [own[at] for at in np.linspace(0, len(own) - 1, min(most, len(own)), dtype=int)]
            for own in folds
        ]
        paths = np.array([[(pair.first, pair.second) for pair in fold] for fold in folds])
        photos, ends = np.unique(paths, return_inverse=True)
        same = np.array([[pair.same for pair in fold] for fold in folds])
        return cls(photos.tolist(), ends.reshape(paths.shape).transpose(2, 0, 1), same)

    def sides(self, signatures: Floats) -> tuple[Floats, Floats]:
        """Return each pair's first and second row of `signatures`, which has one for each photo."""
        return signatures[self.ends[0]], signatures[self.ends[1]]

    def cosines(self, signatures: Floats) -> Floats:
        """Return each pair's cosine, of shape (folds, pairs), from a unit row for each photo."""
        return cosines(*self.sides(signatures))


@dataclass(frozen=True, eq=False)
class People:
    """Photos, with the number of the person in each."""

    photos: Sequence[Source]
    labels: Ints

    @classmethod
    def of(cls, galleries: Sequence[Sequence[Source]], photos_each: int | None = None) -> Self:
        """Take the first `photos_each`, or all, of each person's photos."""
        galleries = [own[:photos_each] for own in galleries]
        labels = np.repeat(np.arange(len(galleries)), [len(own) for own in galleries])
        return cls([photo for own in galleries for photo in own], labels)


def accuracies(scores: Floats, same: Bools) -> Floats:
    """Return each fold's accuracy, at the threshold that the other folds suggest.

    `scores` and `same` have shape (folds, pairs). Folds share no people.
    """
    others = ~np.eye(len(same), dtype=bool)[..., None]
    cuts = [[best_cut(scores[own & same], scores[own & ~same])] for own in others]
    return ((scores > cuts) == same).mean(axis=1)
