"""The photos that the finder learns from."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from fusiform.arrays import Bytes, Floats, Ints, Points
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.training.augmentation import Augmentation
from fusiform.parallel import ordered_map

_Result = TypeVar("_Result")

MOST_REPEATS = 20
"""A small collection trains sooner: no stage takes more copies of one photo than this."""


class TrainingSet:
    """Grey photos, and the best guess so far at where each one's face is."""

    def __init__(self, photos: Sequence[Bytes], seed: int, jobs: int | None) -> None:
        self.pyramids = [Pyramid(photo) for photo in photos]
        self.rng = np.random.default_rng(seed)
        self.jobs = jobs
        self.alignments: Points = np.empty((len(photos), 2), np.complex128)
        self.sure = np.arange(len(photos))
        """The photos whose alignments are trusted."""

    def faces(self) -> list[tuple[Pyramid, Points]]:
        """Return the trusted photos, each with its alignment."""
        return [(self.pyramids[index], self.alignments[index]) for index in self.sure]

    def photo(self, index: int) -> tuple[Bytes, Points]:
        """Return the pixels and the alignment of the photo at `index`."""
        return self.pyramids[index].octaves[0], self.alignments[index]

    def each(
        self, work: Callable[[int, np.random.Generator], _Result], indices: Ints, calls: int = 0
    ) -> list[_Result]:
        """Map over photos, cycling to make `calls`. Threads cannot change any call's draws."""
        indices = np.resize(indices, min(calls or len(indices), MOST_REPEATS * len(indices)))
        tasks = zip(indices.tolist(), self.rng.spawn(len(indices)), strict=True)
        return list(ordered_map(lambda task: work(*task), tasks, self.jobs))

    def examples(
        self, teachers: Ints, augmentation: Augmentation, copies: int
    ) -> list[tuple[Floats, Floats]]:
        """Return what `augmentation` makes of `copies` drawn from the photos `teachers`."""
        return self.each(
            lambda at, rng: augmentation.examples(*self.photo(at), rng), teachers, copies
        )
