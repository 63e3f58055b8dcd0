"""Grouping strangers with all the evidence at once, whatever order they were met in.

Groups merge best match first, by the gate that a scan uses. Only each group's nearest few are
ever candidates, and they are found tile by tile, so memory grows with the faces, not their pairs.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Self

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.jit import kernel
from fusiform.memory import crowding
from fusiform.memory.gate import Gate

NEIGHBOURS = 10
TILE = 2048
COHORT_FACES = 4000
BOLDNESS = 5.5
"""Merging best first lets true matches claim faces early, so it can afford a lower bar."""
SMALL_GROUP = 10
"""Size counts in a group's favour only beyond this: among small groups it mostly adds errors."""


def regroup(signatures: Floats, gate: Gate, cannot_link: Sequence[set[Hashable]]) -> Ints:
    """Group strangers by agglomerative clustering.

    Parameters
    ----------
    signatures
        A row per face.
    gate
        Says which groups are alike enough to merge.
    cannot_link
        A set for each face. Two faces whose sets meet, as by sharing a photo, are kept apart.

    Returns
    -------
    ndarray
        For each face, the root of its group: the row of one of the members.
    """
    # A sample is grouped first, so that a much photographed person counts once in the cohort.
    # Sorting by any one value makes the sample the same in whatever order the faces come.
    sample = np.argsort(signatures[:, -1])[:: len(signatures) // COHORT_FACES + 1]
    rough = _Agglomeration(
        signatures[sample], gate, [cannot_link[at] for at in sample], np.zeros(len(sample))
    )
    doubts = crowding.doubts(signatures, rough.finished().average_faces(), gate.likeness)
    return _Agglomeration(signatures, gate, cannot_link, doubts).finished().roots


def inherit_labels(roots: Ints, former: Iterable[int | None]) -> dict[int, int]:
    """Return a label for some of `roots`: each `former` one goes where most of its faces are."""
    shared = Counter(pair for pair in zip(former, roots.tolist(), strict=True) if pair[0])
    labels: dict[int, int] = {}
    used = set()
    for label, root in sorted(shared, key=lambda pair: (-shared[pair], pair)):
        if label and root not in labels and label not in used:
            labels[root] = label
            used.add(label)
    return labels


class _Agglomeration:
    """Groups are numbered by one of their members; a group merged away has size zero."""

    def __init__(
        self, signatures: Floats, gate: Gate, cannot_link: Sequence[set[Hashable]], doubts: Floats
    ) -> None:
        self.gate = gate
        self.doubt_totals = doubts.copy()
        self.totals = signatures.astype(np.float32)
        self.cannot_link = [set(own) for own in cannot_link]
        self.sizes = np.ones(len(signatures), np.int64)
        self.lengths = np.ones(len(signatures), np.float32)
        self.roots: Ints = np.arange(len(signatures))

    def finished(self) -> Self:
        changed: Ints = np.arange(len(self.sizes))
        # A burst of near copies fills its own neighbour lists, so merged groups look again.
        while len(changed):
            sizes = self.sizes.copy()
            self._merge_along(self._neighbours(changed))
            changed = np.flatnonzero(self.sizes > sizes)
        return self

    def average_faces(self) -> Floats:
        live = self.sizes > 0
        return np.divide(self.totals[live], self.sizes[live, None], dtype=np.float32)

    def _neighbours(self, changed: Ints) -> Ints:
        """Pairs of a changed group and one of its nearest, shape (pairs, 2)."""
        order = np.concatenate([changed, np.setdiff1d(np.flatnonzero(self.sizes), changed)])
        means = self.totals[order]
        means /= self.lengths[order, None]
        likeness = self.gate.likeness
        floor = likeness.stranger_median + 2.5 * likeness.stranger_spread
        cosines = np.full((len(order), NEIGHBOURS), floor, np.float32)
        floors, nearest = cosines[:, 0].copy(), np.full(cosines.shape, -1)
        for top in range(0, len(changed), TILE):
            rows = means[top : min(top + TILE, len(changed))]
            for left in range(top, len(order), TILE):
                _keep_nearest(
                    rows @ means[left : left + TILE].T, top, left, cosines, nearest, floors
                )
        own, slots = np.nonzero(nearest >= 0)
        return order[np.stack([own, nearest[own, slots]], axis=1)]

    def _merge_along(self, pairs: Ints) -> None:
        pairs = self._distinct(pairs)
        margins = self._margins(pairs)
        while (margins > 0).any():
            sizes = self.sizes.copy()
            chosen = _mutual_stars(pairs, margins, len(sizes))
            margins[chosen] = -np.inf
            self._merge(pairs[chosen])
            stale = (self.sizes != sizes)[pairs].any(axis=1)
            fresh = self._distinct(pairs[stale])
            pairs = np.vstack([pairs[~stale], fresh])
            margins = np.concatenate([margins[~stale], self._margins(fresh)])

    def _distinct(self, pairs: Ints) -> Ints:
        first, second = np.sort(self.roots[pairs], axis=1).T
        codes = np.unique((first * len(self.roots) + second)[first != second])
        return np.stack(np.divmod(codes, len(self.roots)), axis=1)

    def _margins(self, pairs: Ints) -> Floats:
        """The log posterior odds that the smaller group's average face would join the larger.

        The cosine of the two means would flatter look-alikes, as both have shed their noise.
        """
        sizes, lengths = self.sizes[pairs], self.lengths[pairs]
        span = (self.gate.spans(sizes, lengths) / sizes).min(axis=1)
        cosines = _paired_dots(self.totals, pairs) / sizes.prod(axis=1) / span
        surprises = self.gate.surprise(cosines - self.gate.lifts(sizes, lengths).max(axis=1))
        faces = len(self.roots)
        pull = self.gate.pull(np.maximum(sizes.max(axis=1) / SMALL_GROUP, 1), faces)
        doubt = (self.doubt_totals[pairs] / sizes).mean(axis=1)
        return surprises - doubt + np.log(pull * BOLDNESS) - self.gate.surprise_needed(faces)

    def _merge(self, pairs: Ints) -> None:
        parents = np.arange(len(self.roots))
        for kept, joining in pairs.tolist():
            kept, joining = sorted(
                (_root(parents, kept), _root(parents, joining)), key=lambda c: -self.sizes[c]
            )
            if kept != joining and self.cannot_link[kept].isdisjoint(self.cannot_link[joining]):
                parents[joining] = kept
                self.cannot_link[kept] |= self.cannot_link[joining]
                self.totals[kept] += self.totals[joining]
                self.doubt_totals[kept] += self.doubt_totals[joining]
                self.lengths[kept] = np.linalg.norm(self.totals[kept])
                self.sizes[kept] += self.sizes[joining]
                self.sizes[joining] = 0
        while (parents[self.roots] != self.roots).any():
            self.roots = parents[self.roots]


def _root(parents: Ints, root: int) -> int:
    while parents[root] != root:
        root = int(parents[root])
    return root


def _mutual_stars(pairs: Ints, margins: Floats, count: int) -> Ints:
    """The pairs that are each other's best, and those whose best is one of them, best first."""
    worthy = np.flatnonzero(margins > 0)
    worthy = worthy[np.argsort(-margins[worthy], kind="stable")]
    ranks, best = np.arange(len(worthy))[:, None], np.full(count, len(worthy))
    ends = pairs[worthy]
    np.minimum.at(best, ends, ranks)
    is_best = best[ends] == ranks
    is_hub = np.zeros(count, bool)
    is_hub[ends[is_best.all(axis=1)]] = True
    return worthy[(is_best & is_hub[ends[:, ::-1]]).any(axis=1)]


@kernel
def _paired_dots(vectors: Floats, pairs: Ints) -> Floats:
    dots = np.empty(len(pairs), np.float32)
    for index in range(len(pairs)):
        first, second, total = vectors[pairs[index, 0]], vectors[pairs[index, 1]], np.float32(0)
        for at in range(len(first)):
            total += first[at] * second[at]
        dots[index] = total
    return dots


@kernel
def _keep_nearest(
    tile: Floats, top: int, left: int, cosines: Floats, nearest: Ints, floors: Floats
) -> None:
    """Offer each pair above the diagonal to both members' lists. `floors` is each list's worst."""
    for row in range(len(tile)):
        first, values, their_floors = top + row, tile[row], floors[left:]
        floor = floors[first]
        for column in range(len(values)):
            if values[column] <= min(floor, their_floors[column]) or left + column <= first:
                continue
            for own, other in ((first, left + column), (left + column, first)):
                if values[column] > floors[own]:
                    slot = cosines[own].argmin()
                    cosines[own, slot], nearest[own, slot] = values[column], other
                    floors[own] = cosines[own].min()
            floor = floors[first]
