"""Calibrating on people whom the signatures were not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from fusiform.arrays import Bools, Floats, Ints, cosines, unit
from fusiform.errors import DataError
from fusiform.scoring.calibration import (
    ADAPTING_QUANTILE,
    COPY_SHARE,
    Calibration,
    extra_reliability,
    normalised,
)
from fusiform.scoring.cohort import Cohort
from fusiform.scoring.regression import Trials, fit_line
from fusiform.scoring.svm import CalibratedSvm, DifferenceSvm
from fusiform.scoring.templates import Templates

FEWEST_PEOPLE, MOST_PEOPLE = 4, 1000
MOST_FACES, SINGLES = 10, 2
"""Of one person: in all, and as single faces on each side."""
PAIRS_PER_PERSON = 10
DEALS, STRANGER_TRIALS = 3, 2000
"""Each deal of a group to two sides tries about half of its pairs."""
SVM_PAIRS = 6000
FEWEST_CENTRES, MOST_CENTRES, FACES_PER_CENTRE = 200, 1000, 6


@dataclass(frozen=True)
class HeldOut:
    """Signatures of people unknown to the model that made them."""

    signatures: Floats
    people: Ints
    qualities: Floats | None = None
    """Without them, every face is taken as good."""
    repeats: float = 0.0
    """The share of pairs labelled as two people that in truth show one."""

    def only(self, rows: Bools) -> "HeldOut":
        """Return these `rows`."""
        qualities = None if self.qualities is None else self.qualities[rows]
        return HeldOut(self.signatures[rows], self.people[rows], qualities, self.repeats)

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

    def halves(self, model: Calibration, rng: np.random.Generator) -> list[tuple[Templates, Ints]]:
        """Deal the faces to two sides. Return each side's templates under `model`, with people.

        A side has single faces, and the pool of each person who has several there.
        """
        faces = model.faces(self.signatures, self.qualities)
        sides: tuple[list[tuple[Templates, int]], ...] = [], []
        for person, rows in enumerate(self._by_person()[:MOST_PEOPLE]):
            own = model.distinct(faces[rng.permutation(rows)[:MOST_FACES]])
            for side in (0, 1):
                half = own[(person + side) % 2 :: 2]
                sides[side].append((half[:SINGLES], person))
                if len(half) > 1:
                    sides[side].append((model.pooled(half), person))
        return [
            (
                Templates.concatenate(part for part, _ in side),
                np.repeat([person for _, person in side], [len(part) for part, _ in side]),
            )
            for side in sides
        ]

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


def fit_cohort(signatures: Floats) -> Cohort | None:
    """Return the cohort of these strangers' `signatures`, or None if they are too few for one."""
    count = min(len(signatures) // FACES_PER_CENTRE, MOST_CENTRES)
    if count < FEWEST_CENTRES:
        return None
    clusters = KMeans(count, n_init=1, init="random", max_iter=20, random_state=0)
    # The centre of one or two faces would give those people's signatures away.
    is_blend = np.bincount(clusters.fit_predict(signatures), minlength=count) > 2
    return Cohort(unit(clusters.cluster_centers_[is_blend]).astype(np.float16))


def fit_calibration(
    groups: Sequence[HeldOut], rng: np.random.Generator, cohort: Cohort | None = None
) -> Calibration:
    """Fit the likelihood ratio by logistic regression.

    Parameters
    ----------
    groups
        Faces are compared only within a group, and each group's strangers count equally. Groups of
        people who look alike therefore set the bar for everyone.
    rng
        Draws the pairs.
    cohort
        Of other people than those in `groups`.

    Returns
    -------
    Calibration
    """
    pairs = [group.pairs(rng) for group in groups if len(set(group.people)) < len(group.people)]
    usual = np.median(np.hstack([cosines(first, second)[same] for first, second, same in pairs]))
    model = Calibration(1, 0, 1 - COPY_SHARE * (1 - float(usual)), cohort=cohort)
    if cohort:
        medians = [np.median(cohort.baselines(group.signatures)) for group in groups]
        model = replace(model, usual_baseline=float(np.median(medians)))
    trials = Trials.concatenate([_trials(group, model, rng) for group in DEALS * list(groups)])
    model = replace(model, stranger_score=_stranger_score(trials))
    people = sum(np.count_nonzero(np.bincount(group.people) > 1) for group in groups)
    slope, threshold, gain, bias = fit_line(trials, int(people))
    return replace(model, slope=slope, threshold=threshold, gain=gain, bias=bias)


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
    calibrated = CalibratedSvm(svm, *_fit_curve(svm(first, second), same))
    return replace(fit_calibration([group], rng), svm=calibrated)


def _stranger_score(trials: Trials) -> float:
    weights = trials.weights * ~trials.same
    return float(
        np.quantile(trials.scores, ADAPTING_QUANTILE, weights=weights, method="inverted_cdf")
    )


def _trials(group: HeldOut, model: Calibration, rng: np.random.Generator) -> Trials:
    """Every pair across the two halves, but for a sample of the strangers that are easy to tell."""
    (first, people), (second, others) = group.halves(model, rng)
    table = first.directions.astype(np.float64) @ second.directions.T.astype(np.float64)
    lengths, other_lengths = (
        np.square(own.directions, dtype=float).sum(1) for own in (first, second)
    )
    table += 1 - np.add.outer(lengths, other_lengths) / 2  # As `cosines` has it.
    ones = first.statistics[np.arange(len(first))[:, None]]
    scores, extras = (
        normalised(table, ones, second).ravel(),
        extra_reliability(ones, second).ravel(),
    )
    same = np.equal.outer(people, others).ravel()
    share = min(STRANGER_TRIALS / max(len(same), 1), 1)
    chances = np.where(same | (scores >= np.quantile(scores, 1 - share)), 1, share)
    kept = rng.random(len(same)) < chances
    weights = np.where(same, 1, 1 / chances / len(same))
    return Trials(
        scores[kept], extras[kept], same[kept], weights[kept], np.full(kept.sum(), group.repeats)
    )


def _fit_curve(scores: Floats, same: Bools) -> tuple[float, float]:
    """The slope and the threshold."""
    spread = float(scores.std()) + 1e-9
    # A person's pairs are not independent. Counting them as few keeps small sets modest.
    curve = LogisticRegression(C=10 / PAIRS_PER_PERSON).fit(scores[:, None] / spread, same)
    slope = max(float(curve.coef_[0, 0]) / spread, 1e-6)
    return slope, -float(curve.intercept_[0]) / slope
