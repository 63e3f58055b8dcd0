"""Which known people a signature could be."""

from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats
from fusiform.memory import classifier
from fusiform.memory.centroids import Centroids
from fusiform.memory.gate import Gate

BLOCK_VALUES = 4_000_000


@dataclass(frozen=True)
class Match:
    """A `person` whom a signature could be, and the `confidence` that it is."""

    person: int
    confidence: float
    logit: float
    """The classifier's evidence, which settles rival claims."""


@dataclass(frozen=True)
class Gallery:
    """The named `people`, and the classifier's `weights`, with a row for each."""

    people: Centroids
    weights: Floats
    most_entropy: float | None = None
    """If set, the paper's entropy gate replaces the calibrated one."""

    def matches(self, signatures: Floats, gate: Gate) -> list[list[Match]]:
        """Return, for each row of `signatures`, the people whom `gate` allows it to be."""
        found: list[list[Match]] = [[] for _ in signatures]
        if not len(self.people):
            return found
        step = max(BLOCK_VALUES // len(self.people), 1)
        for start in range(0, len(signatures), step):
            block = signatures[start : start + step]
            found[start : start + step] = (
                self._calibrated(block, gate)
                if self.most_entropy is None
                else self._by_entropy(block, self.most_entropy)
            )
        return found

    def _calibrated(self, signatures: Floats, gate: Gate) -> list[list[Match]]:
        """The gate says who is possible, and the classifier chooses among look-alikes."""
        found, count = [], len(self.people)
        needed = gate.surprise_needed(count)
        for signature, surprises in zip(
            signatures, self.people.surprises(signatures, gate), strict=True
        ):
            rows = np.flatnonzero(surprises > needed)
            logits = confidences = self.weights[rows] @ signature
            if len(rows):
                confidences = gate.confidence(surprises[rows], count) * classifier.softmax(logits)
            people = [self.people.ids[row] for row in rows]
            found.append(list(map(Match, people, confidences.tolist(), logits.tolist())))
        return found

    def _by_entropy(self, signatures: Floats, most: float) -> list[list[Match]]:
        found = []
        for logits in signatures @ self.weights.T:
            row = int(logits.argmax())
            match = Match(
                self.people.ids[row], float(classifier.softmax(logits)[row]), float(logits[row])
            )
            found.append([match] if classifier.entropy(logits) < most else [])
        return found
