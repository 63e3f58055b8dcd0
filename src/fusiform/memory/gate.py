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
    """The rule for an encoder with this `likeness`. Sizes and lengths are of sums of signatures."""

    likeness: Likeness
    shift: float = 0.0
    """What `collection_shift` measured."""

    def lifts(self, sizes: Ints, lengths: Floats) -> Floats:
        """Return the discount on cosines with sums of these `sizes` and `lengths`.

        If a centroid's photos are far more alike than one person's usually are, the excess may be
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
        """Return what to divide sums by: their `lengths`, or if longer, those usual at `sizes`.

        The sum of several people is short. Stretched to unit length it would be an average face,
        which attracts still more people.
        """
        usual = np.sqrt(sizes + sizes * (sizes - 1) * max(self.likeness.same_median, 0))
        return np.maximum(lengths, usual).astype(np.float32)

    def surprise(self, cosines: Floats) -> Floats:
        """Return minus the log of the chance that a stranger reaches `cosines`, in the tail."""
        return (cosines - self.likeness.rare) / self.likeness.tail - math.log(RARE)

    def surprise_needed(self, candidates: int) -> float:
        """Return the surprise that a match must exceed among this many `candidates`."""
        return float(np.log(max(candidates, FEWEST_CANDIDATES) / FALSE_MATCH_RATE))

    def pull(self, sizes: Ints | Floats, faces: int) -> Floats:
        """Return the prior weight of groups of these `sizes`, capped by the number of `faces`."""
        return np.minimum(sizes, max(faces / FEWEST_CANDIDATES, 1))

    def confidence(self, surprise: Floats, candidates: int) -> Floats:
        """Return one minus the share of strangers who reach `surprise` among `candidates`."""
        return logistic(surprise - np.log(max(candidates, FEWEST_CANDIDATES)))


def collection_shift(likeness: Likeness, signatures: Floats, people: Ints) -> float:
    """Return how much more alike a sample's strangers are than the encoder's `likeness` says.

    `people` gives the person of each of `signatures`, or -1 where it is unnamed.
    """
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
