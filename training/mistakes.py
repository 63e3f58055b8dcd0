"""Clutter that the verifier took for a face, kept to be shown again.

A trained verifier errs on about one crop in a hundred, which by itself is too little to learn from.
"""

import torch
from torch import Tensor

from training.patches import Patch
from training.transforms import jitter, uniform

STEPS_KEPT = 1000


class Mistakes:
    """The latest mistakes of so many steps, as the patches and alignments that draw them."""

    def __init__(self) -> None:
        self._patches: list[Patch] = []
        self._alignments = torch.empty(0)
        self._added = 0

    def add(self, patches: list[Patch], alignments: Tensor) -> None:
        """Every call must bring as many."""
        if not self._added:
            rows = torch.arange(len(alignments)).repeat(STEPS_KEPT)
            self._patches = [patch.rows(rows) for patch in patches]
            self._alignments = alignments[rows]
        start = self._added % len(self._alignments)
        rows = slice(start, start + len(alignments))
        for kept, new in zip(self._patches, patches, strict=True):
            kept.assign(rows, new)
        self._alignments[rows] = alignments
        self._added += len(alignments)

    def replay(self, patches: list[Patch], alignments: Tensor, rows: slice) -> Tensor:
        """Put mistakes, a little shaken, in those `rows` of a batch. Returns which rows changed."""
        is_replayed = torch.zeros(len(alignments), dtype=torch.bool)
        if self._added:
            count = rows.stop - rows.start
            chosen = torch.randint(min(self._added, len(self._alignments)), (count,))
            for own, kept in zip(patches, self._patches, strict=True):
                own.assign(rows, kept.rows(chosen))
            spread = uniform(0, 0.07, count)
            alignments[rows] = self._alignments[chosen] @ jitter(spread, 1.3 * spread)
            is_replayed[rows] = True
        return is_replayed
