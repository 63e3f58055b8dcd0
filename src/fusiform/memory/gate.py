"""How alike is alike enough: one calibrated rule for naming faces and for grouping them.

A match must be so rare among strangers that, over all the candidates, hardly any stranger gets one.
The encoder's calibration says how rare on varied photos. Photos that share a camera or a room all
look more alike, so the bar is lifted by what the collection itself shows.
"""

import math
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, Ints, logistic
from fusiform.scoring.calibration import RARE, Likeness

FALSE_MATCH_RATE = 0.003
"""The share of strangers that may match anyone. It leaves room under the promised 1%."""
FEWEST_CANDIDATES = 100
"""Small memories are held to the bar of this size, as they show too little of their camera."""
CONSISTENCY_LEEWAY = 0.3
"""How far from the usual likeness towards identical a person's photos may be, unremarked."""
MOST_LIFT = 2.0
"""Of each kind, in deviations of strangers' cosines."""
SHIFT_MARGIN = 1.5
"""A camera that shifts strangers' cosines widens them too."""


@dataclass(frozen=True)
class Gate:
    likeness: Likeness
    shift: float = 0.0
    """What `collection_shift` measured."""

    def lifts(self, sizes: Ints, lengths: Floats) -> Floats:
        """How much to discount cosines with clusters, given the lengths of their signatures' sums.

        If a cluster's photos are far more alike than one person's usually are, the excess may be
        a shared camera, which a stranger would share too.
        """
        consistency = (lengths**2 - sizes) / np.maximum(sizes * (sizes - 1), 1)
        usual = self.likeness.same_median
        # One pair is too little to judge by.
        excess = (consistency - usual - CONSISTENCY_LEEWAY * (1 - usual)) * (sizes > 2)
        lifts = self.shift + np.clip(excess, 0, MOST_LIFT * self.likeness.stranger_spread)
        # A lift shrinks with the room left under a cosine of 1, which a small model barely has.
        return lifts * min(2 * (1 - self.likeness.rare), 1)

    def spans(self, sizes: Ints, lengths: Floats) -> Floats:
        """What to divide sums by: their lengths, or a usual person's if those are longer.

        The sum of several people is short. Stretched to unit length it would be an average face,
        which attracts still more people.
        """
        usual = np.sqrt(sizes + sizes * (sizes - 1) * max(self.likeness.same_median, 0))
        return np.maximum(lengths, usual).astype(np.float32)

    def surprise(self, cosines: Floats) -> Floats:
        """Minus the log of the chance that a stranger comes this close. It holds in the tail."""
        return (cosines - self.likeness.rare) / self.likeness.tail - math.log(RARE)

    def surprise_needed(self, candidates: int) -> float:
        return float(np.log(max(candidates, FEWEST_CANDIDATES) / FALSE_MATCH_RATE))

    def pull(self, sizes: Ints | Floats, faces: int) -> Floats:
        """A group's weight in the restaurant's prior: its size, up to the smallest memory's bar."""
        return np.minimum(sizes, max(faces / FEWEST_CANDIDATES, 1))

    def confidence(self, surprise: Floats, candidates: int) -> Floats:
        """One minus the share of strangers that would match any of the candidates this well."""
        return logistic(surprise - np.log(max(candidates, FEWEST_CANDIDATES)))


def collection_shift(likeness: Likeness, signatures: Floats, people: Ints) -> float:
    """How much more alike than usual a sample's strangers are. `people` is -1 where unnamed."""
    firsts, seconds = np.triu_indices(len(signatures), 1)
    cosines = (signatures @ signatures.T)[firsts, seconds]
    named = (people[firsts] >= 0) & (people[seconds] >= 0)
    same = named & (people[firsts] == people[seconds])
    spread, shifts = likeness.stranger_spread, [0.0]
    if (named & ~same).any():
        count = len(np.unique(people[people >= 0]))
        shift = float(np.median(cosines[named & ~same])) - likeness.stranger_median
        shifts.append(SHIFT_MARGIN * shift * count / (count + 2))
    if (~named).any():
        # Unnamed pairs may be one person, so only their least alike tenth speaks for strangers.
        # If even that is far too alike, the photos are of one person and say nothing.
        shift = float(np.quantile(cosines[~same], 0.1)) - likeness.stranger_low
        shift = np.interp(
            shift / spread, [0, MOST_LIFT / SHIFT_MARGIN, 2, 3], [0, MOST_LIFT, MOST_LIFT, 0]
        )
        shifts.append(shift * spread * len(people) / (len(people) + 15))
    return float(max(shifts))
