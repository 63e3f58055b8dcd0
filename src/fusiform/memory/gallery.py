"""Which known people a face could be."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.memory import classifier
from fusiform.scoring import prior
from fusiform.scoring.calibration import Calibration
from fusiform.scoring.templates import Templates

NEGLIGIBLE_ODDS = 0.01
"""Looks with lower odds against someone new are left out of the posterior."""
MOST_LOG_RATIO = 500.0
"""So that a ratio fits in a float."""


@dataclass(frozen=True)
class Match:
    """A `person` whom a face could be."""

    person: int
    confidence: float
    """The probability that the face is theirs."""
    odds: float
    """Against everyone else, but for other names of what looks like the same person."""


@dataclass(frozen=True, eq=False)
class Gallery:
    """The `looks` of the named people, and the `owners` of each."""

    calibration: Calibration
    looks: Templates
    owners: Ints

    @cached_property
    def people(self) -> int:
        """How many people have a look."""
        return len(np.unique(self.owners))

    def matches(
        self, faces: Templates, barred: Collection[Collection[int]]
    ) -> Iterator[list[Match]]:
        """Yield who each of `faces` could be, best first, leaving out those `barred` for it."""
        least = prior.least_log_ratio(self.people, NEGLIGIBLE_ODDS)
        rows, looks, ratios = self.calibration.likely_pairs(faces, self.looks, least)
        weights = np.exp(np.minimum(ratios, MOST_LOG_RATIO, dtype=float)) * self._shares[looks]
        ends = pairwise(rows.searchsorted(np.arange(len(faces) + 1)).tolist())
        for (start, stop), excluded in zip(ends, barred, strict=True):
            yield self._posterior(looks[start:stop], weights[start:stop], excluded)

    def candidates(
        self, face: Templates, count: int, barred: Collection[int]
    ) -> list[tuple[int, float]]:
        """Return the `count` likeliest people who are not `barred` for one `face`, best first.

        Each has their probability. A face that is too poor to judge has none.
        """
        if not (len(self.looks) and face.supports[0]):
            return []
        cosines = self.looks.directions @ face.directions[0]
        ratios = self.calibration.log_ratios_at(cosines, face, self.looks)
        weights = np.exp(np.minimum(ratios, MOST_LOG_RATIO, dtype=float)) * self._shares
        people, rows = np.unique(self.owners, return_inverse=True)
        is_open = ~np.isin(people, list(barred))
        people, weights = people[is_open], np.bincount(rows, weights).astype(float)[is_open]
        probabilities = weights / (prior.new_weight(self.people) + weights.sum())
        best = np.argsort(-weights, kind="stable")[:count]
        return list(zip(people[best].tolist(), probabilities[best].tolist(), strict=True))

    def aliases(self, of: Collection[int] | None = None) -> list[tuple[int, int]]:
        """Return the pairs of people who look like one person, the most alike first.

        They are all such pairs, or those that hold one `of` some people.
        """
        least = prior.least_log_ratio(self.people)
        own = slice(None) if of is None else np.isin(self.owners, list(of))
        firsts, seconds, ratios = self.calibration.likely_pairs(self.looks[own], self.looks, least)
        pairs = np.sort([self.owners[own][firsts], self.owners[seconds]], axis=0).T
        ordered = pairs[np.argsort(-ratios, kind="stable")].tolist()
        return list(dict.fromkeys((one, other) for one, other in ordered if one < other))

    @cached_property
    def _shares(self) -> Floats:
        _, people = np.unique(self.owners, return_inverse=True)
        return self.looks.supports / np.bincount(people, self.looks.supports)[people]

    def _posterior(self, looks: Ints, weights: Floats, barred: Collection[int]) -> list[Match]:
        ratios: dict[int, float] = {}
        best_looks: dict[int, int] = {}
        for weight, look in sorted(zip(weights.tolist(), looks.tolist(), strict=True)):
            if (person := int(self.owners[look])) not in barred:
                ratios[person], best_looks[person] = ratios.get(person, 0) + weight, look
        new, found = prior.new_weight(self.people), []
        total = new + sum(ratios.values())
        for person in sorted(ratios, key=lambda person: -ratios[person]):
            rivals = [other for other in ratios if other != person]
            weight = math.fsum(ratios[one] for one in rivals)
            # Rivals weaker than someone new cannot stop a sure match, whoever they are.
            is_sure = weight < new and ratios[person] > prior.SURE_ODDS * (new + weight)
            if rivals and ratios[person] > new and not is_sure:
                alike = self._are_alike(best_looks[person], [best_looks[one] for one in rivals])
                rivals = [one for one, is_alias in zip(rivals, alike, strict=True) if not is_alias]
            against = new + math.fsum(ratios[one] for one in rivals)
            found.append(Match(person, ratios[person] / total, ratios[person] / against))
        return found

    def _are_alike(self, look: int, others: list[int]) -> list[bool]:
        ratios = self.calibration.log_ratios(
            self.looks[look : look + 1], self.looks[np.array(others)]
        )
        return (ratios > prior.least_log_ratio(self.people)).tolist()


@dataclass(frozen=True, eq=False)
class EntropyGate:
    """The rule of Allen et al.: a face is familiar if the classifier's entropy is under `most`."""

    people: list[int]
    weights: Floats
    """The classifier's row for each of `people`."""
    most: float

    def matches(
        self, faces: Templates, barred: Collection[Collection[int]]
    ) -> Iterator[list[Match]]:
        """As `Gallery.matches`. The rule has no odds, so a match is given just enough."""
        for direction, excluded in zip(faces.directions, barred, strict=True):
            logits = self.weights @ direction
            row = int(logits.argmax())
            confidence = float(classifier.softmax(logits)[row])
            is_match = classifier.entropy(logits) < self.most and self.people[row] not in excluded
            yield [Match(self.people[row], confidence, prior.ODDS + confidence)] if is_match else []
