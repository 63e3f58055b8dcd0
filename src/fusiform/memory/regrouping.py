"""Grouping strangers with all the evidence at once, whatever order they were met in.

Groups merge best match first, under the prior that a scan uses. Only each group's nearest few
are ever candidates.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fusiform.arrays import Floats, Ints, cosines
from fusiform.memory.neighbours import nearest_pairs
from fusiform.scoring import prior
from fusiform.scoring.calibration import Calibration
from fusiform.scoring.templates import Templates

MERGING_ODDS = 3.0
"""Merging best first lets true matches claim faces early, so it can afford lower odds."""
BLOCK = 8192


def regroup(
    faces: Templates,
    calibration: Calibration,
    photos: Sequence[int] = (),
    apart: Iterable[tuple[int, int]] = (),
    elsewhere: float = 0,
    together: Iterable[tuple[int, int]] = (),
) -> Ints:
    """Group strangers by agglomerative clustering.

    Parameters
    ----------
    faces, calibration
        A template for each face, and the encoder's calibration.
    photos
        Each face's photo, or 0. Every photo that two groups share counts against merging them.
    apart
        Pairs of rows that must not share a group.
    elsewhere
        The support of the strangers who are not among `faces`, and raise the bar as these do.
    together
        Pairs of rows that count as if they alone shared a photo, such as two faces in a video.

    Returns
    -------
    ndarray
        For each face, the root of its group: the row of one of the members.
    """
    groups = _Agglomeration(faces, calibration, photos, apart, elsewhere)
    for number, pair in enumerate(together, 1):
        for row in pair:
            groups.photos[row].add(-number)
    changed = groups.live()
    # A burst of near copies fills its own neighbour lists, so merged groups look again.
    while len(changed):
        sizes = groups.sizes.copy()
        groups.merge_along(groups.neighbours(changed))
        changed = np.flatnonzero(groups.sizes > sizes)
    return groups.roots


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
    """Groups are numbered by one of their members; a group merged away has no size or support."""

    def __init__(
        self,
        faces: Templates,
        calibration: Calibration,
        photos: Sequence[int],
        apart: Iterable[tuple[int, int]],
        elsewhere: float,
    ) -> None:
        self.calibration = calibration.among(float(faces.supports.sum()) + elsewhere)
        self.roots: Ints = np.arange(len(faces))
        self.sizes = np.ones(len(faces), np.int64)
        self.templates, self.lengths = faces[self.roots], faces.supports.copy()
        self.met, self.elsewhere = 0.0, elsewhere
        counts = Counter(photos)
        shared = {row: {photo} for row, photo in enumerate(photos) if photo and counts[photo] > 1}
        self.photos: dict[int, set[int]] = defaultdict(set, shared)
        self.separations: dict[int, set[int]] = defaultdict(set)
        for number, pair in enumerate(apart):
            for row in pair:
                self.separations[row].add(number)

    def live(self) -> Ints:
        return np.flatnonzero(self.templates.supports)

    def neighbours(self, changed: Ints) -> Ints:
        self.met = float(self.templates.supports.sum()) + self.elsewhere
        floors = self.calibration.least_cosines(self.templates, prior.least_log_ratio(1))
        others = np.setdiff1d(self.live(), changed)
        return nearest_pairs(self.templates.directions, floors, changed, others)

    def merge_along(self, pairs: Ints) -> None:
        pairs = self._distinct(pairs)
        margins = self._margins(pairs)
        while (margins > 0).any():
            sizes = self.sizes.copy()
            chosen = _mutual_stars(pairs, margins, len(sizes))
            self._merge(pairs[chosen], margins[chosen])
            margins[chosen] = -np.inf
            stale = (self.sizes != sizes)[pairs].any(axis=1)
            fresh = self._distinct(pairs[stale])
            pairs = np.vstack([pairs[~stale], fresh])
            margins = np.concatenate([margins[~stale], self._margins(fresh)])

    def _distinct(self, pairs: Ints) -> Ints:
        first, second = np.sort(self.roots[pairs], axis=1).T
        codes = np.unique((first * len(self.roots) + second)[first != second])
        return np.stack(np.divmod(codes, len(self.roots)), axis=1)

    def _margins(self, pairs: Ints) -> Floats:
        """By how much the log odds that the smaller group belongs to the larger are enough."""
        blocks = np.split(pairs, range(BLOCK, len(pairs), BLOCK))
        ratios = np.concatenate([self._log_ratios(block) for block in blocks])
        supports = self.templates.supports[pairs].max(axis=1)
        odds = prior.group_log_odds(ratios, supports, self.met)
        least = prior.least_log_ratio(min(self.met, prior.CROWD))
        return np.minimum(odds - np.log(MERGING_ODDS), ratios - least)

    def _log_ratios(self, pairs: Ints) -> Floats:
        """Of the smaller group's average face, which is shorter than its mean direction.

        The cosine of two directions would flatter look-alikes, as both have shed their noise. So
        would the direction of a larger group that is looser than one person's faces usually are.
        """
        supports = self.templates.supports
        smaller, larger = np.take_along_axis(pairs, supports[pairs].argsort(axis=1), axis=1).T
        face, group = self.templates[smaller], self.templates[larger]
        shrunk = cosines(face.directions, group.directions) * self.lengths[smaller] / face.supports
        usual = self.calibration.usual_length(self.sizes[larger])
        shrunk *= np.minimum(self.lengths[larger] / group.supports / usual, 1)
        face = replace(face, supports=np.minimum(face.supports, 1))
        return self.calibration.log_ratios_at(shrunk, face, group)

    def _merge(self, pairs: Ints, margins: Floats) -> None:
        parents, supports = np.arange(len(self.roots)), self.templates.supports
        totals: dict[int, Floats] = {}
        for pair, margin in zip(pairs.tolist(), margins.tolist(), strict=True):
            kept, joining = sorted(
                (_root(parents, row) for row in pair), key=lambda c: -supports[c]
            )
            if kept == joining or not self._link(kept, joining, margin):
                continue
            own, other = (
                totals.pop(row) if row in totals else self._total(row) for row in (kept, joining)
            )
            first, second = self.templates.directions[pair]
            is_copy = supports[joining] <= 1 and first @ second > self.calibration.near_identical
            totals[kept] = own if is_copy else own + other
            supports[kept] += 0 if is_copy else supports[joining]
            self.sizes[kept] += self.sizes[joining]
            parents[joining], supports[joining], self.sizes[joining] = kept, 0, 0
        if totals:
            rows, sums = np.array(list(totals)), np.array(list(totals.values()))
            self.templates[rows] = self.calibration.templates(sums, supports[rows])
            self.lengths[rows] = np.linalg.norm(sums, axis=1)
        while (parents[self.roots] != self.roots).any():
            self.roots = parents[self.roots]

    def _total(self, row: int) -> Floats:
        return self.lengths[row] * self.templates.directions[row]

    def _link(self, kept: int, joining: int, margin: float) -> bool:
        """Unite two groups' constraints, unless these keep them apart."""
        photos, separations = (
            len(own.get(kept, set()) & own.get(joining, set()))
            for own in (self.photos, self.separations)
        )
        if separations or margin + photos * np.log(prior.SAME_PHOTO) <= 0:
            return False
        for own in self.photos, self.separations:
            if joining in own:
                own[kept] |= own.pop(joining)
        return True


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
