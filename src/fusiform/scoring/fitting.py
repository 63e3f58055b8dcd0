"""Calibrating on people whom the signatures were not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from fusiform.arrays import Bools, Floats, Ints, cosines, unit
from fusiform.errors import DataError
from fusiform.scoring.calibration import RARE, Calibration, DifferenceSvm, Likeness

FEWEST_PEOPLE = 4
PAIRS_PER_PERSON = 10
GALLERY_PEOPLE = 1000
GALLERY_PHOTOS = 5
PROBES = 4000
SVM_PAIRS = 6000


@dataclass(frozen=True)
class HeldOut:
    """Signatures of people unknown to the model that made them."""

    signatures: Floats
    people: Ints

    def pairs(
        self, rng: np.random.Generator, most: int | None = None
    ) -> tuple[Floats, Floats, Bools]:
        """Draw up to `most` pairs: the first signatures, the second, and which are one person.

        There are as many pairs of one person as of two, and every person counts equally.
        """
        photos, pairs = self._by_person(), []
        for index, own in enumerate(photos):
            for _ in range(PAIRS_PER_PERSON if len(own) > 1 else 0):
                other = photos[(index + rng.integers(1, len(photos))) % len(photos)]
                first, second = rng.choice(own, 2, replace=False)
                pairs += [(first, second), (first, rng.choice(other))]
        firsts, seconds = np.transpose(pairs if most is None else rng.permutation(pairs)[:most])
        same = self.people[firsts] == self.people[seconds]
        return self.signatures[firsts], self.signatures[seconds], same

    def stranger_cosines(self, photos_each: int) -> Floats:
        """Return single photos' cosines with the mean of `photos_each` of each other person."""
        photos = sorted(self._by_person(), key=len, reverse=True)
        # People with one photo are many, and would hide the wider tail of the means.
        gallery = [own[:photos_each] for own in photos[:GALLERY_PEOPLE] if len(own) > 1]
        means = unit(np.stack([self.signatures[own].sum(axis=0) for own in gallery]))
        probes = np.concatenate([own[:GALLERY_PHOTOS] for own in photos])[:PROBES]
        strangers = self.people[probes, None] != self.people[[own[0] for own in gallery]]
        return (self.signatures[probes] @ means.T)[strangers]

    def _by_person(self) -> list[Ints]:
        return [np.flatnonzero(self.people == person) for person in np.unique(self.people)]


def require_repeats(people: Ints, fewest: int = FEWEST_PEOPLE) -> None:
    """Raise DataError unless at least `fewest` of the labels in `people` occur twice."""
    repeated = np.count_nonzero(np.bincount(people) > 1)
    if repeated < fewest:
        raise DataError(
            f"learning needs at least {fewest} people with two or more photos that show a face; "
            f"found {repeated}"
        )


def deal(people: Ints, folds: int) -> Ints:
    """Return one of `folds` for each photo, dealing `people` by photo count to keep folds alike."""
    counts = np.bincount(people)
    folds = min(folds, int(np.count_nonzero(counts > 1)) // 2)
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    return ranks[people] % folds


def fit_cosine(groups: Sequence[HeldOut], rng: np.random.Generator) -> Calibration:
    """Return a calibration of the cosine, fitted on pairs that `rng` draws from `groups`.

    Signatures are compared only within a group, as each may come from another model.
    """
    pairs = [group.pairs(rng) for group in groups]
    scores = np.hstack([cosines(first, second) for first, second, _ in pairs])
    same = np.hstack([same for *_, same in pairs])
    return Calibration(*_fit_curve(scores, same), _fit_likeness(scores[same], groups))


def fit_difference_svm(first: Floats, second: Floats, same: Bools) -> DifferenceSvm:
    """Return an SVM that tells from `first - second` which pairs are the `same` person."""
    differences = (first - second).astype(np.float32)
    gamma = float(1 / (np.vecdot(differences, differences).mean() + 1e-9))
    everything = DifferenceSvm(differences, np.empty(0), gamma, signed=True)
    machine = SVC(kernel="precomputed").fit(everything.kernel(differences), same)
    return replace(
        everything, supports=differences[machine.support_], weights=machine.dual_coef_[0]
    )


def fit_svm(teachers: HeldOut, group: HeldOut, rng: np.random.Generator) -> Calibration:
    """Return an SVM trained on `teachers`, whom layer 3 may know, and calibrated on `group`."""
    svm = fit_difference_svm(*teachers.pairs(rng, SVM_PAIRS))
    first, second, same = group.pairs(rng)
    return Calibration(
        *_fit_curve(svm(first, second), same), fit_cosine([group], rng).likeness, svm
    )


def _fit_likeness(same: Floats, groups: Sequence[HeldOut]) -> Likeness:
    singles, strangers = (
        np.hstack([group.stranger_cosines(photos) for group in groups])
        for photos in (1, GALLERY_PHOTOS)
    )
    median, rare, rarer = np.quantile(strangers, [0.5, 1 - RARE, 1 - RARE / 10]).tolist()
    spread = float(strangers.std()) + 1e-6
    # A small sample has no tail to measure, so the tail is never taken as lighter than usual.
    tail = max((rarer - rare) / float(np.log(10)), 0.3 * spread)
    rare = max(rare, min(median + 3.2 * spread, (rare + 1) / 2))
    # No cosine passes 1, so the tail must end before then, or nobody would ever be named.
    tail = min(tail, max(1 - rare, 1e-6) / 10)
    low, middle = np.quantile(singles, [0.1, 0.5]).tolist()
    return Likeness(float(np.median(same)), low, middle, float(singles.std()) + 1e-6, rare, tail)


def _fit_curve(scores: Floats, same: Bools) -> tuple[float, float]:
    """The slope and the threshold."""
    spread = float(scores.std()) + 1e-9
    # A person's pairs are not independent. Counting them as few keeps small sets modest.
    curve = LogisticRegression(C=10 / PAIRS_PER_PERSON).fit(scores[:, None] / spread, same)
    slope = max(float(curve.coef_[0, 0]) / spread, 1e-6)
    return slope, -float(curve.intercept_[0]) / slope
