"""The likelihood ratio that two templates show one person. Every decision about faces uses it.

Two templates with cosine c are scored against their baselines b, the cosines that each one's
look-alikes in the cohort reach:

    z = c - (b1 + b2) / 2

The cohort can only raise a baseline above the usual face's. A face that is far from all of it is
more often of a kind that it lacks, such as from another camera, than truly distinctive.

Strangers' scores have an exponential tail, so the log of the ratio p(z | one person) / p(z | two)
is linear in z where it matters. Its line moves with the templates' reliabilities r, by how far
their product e is from that of two good single faces:

    log LR = slope (z - threshold) + e (gain (z - threshold) + bias),    e = r1 r2 - r(1)^2

Poor faces share their defects, so a positive log LR is scaled by r1 r2 / r(1)^2 where that is under
1. A face too poor to judge has a ratio of 1 with everything.

Strangers from one camera and room score higher than any that the cohort foresaw, so z is measured
from the upper decile of a collection's own strangers if that is the higher. Where they are too
few to tell, a caution stands in. `tails` sets the line's scale and the caution.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fusiform.arrays import Floats, Ints, cosines, logistic, unit
from fusiform.scoring.cohort import Cohort
from fusiform.scoring.prior import SURE_ODDS, least_log_ratio
from fusiform.scoring.svm import CalibratedSvm
from fusiform.scoring.templates import Templates, originals, reliabilities, supports_of

USUAL_RELIABILITY = float(reliabilities(np.ones(1))[0] ** 2)
SPANS = (np.arange(32) + np.arange(2)[:, None]) / 32 - USUAL_RELIABILITY
"""The lower and the upper ends of spans that cover e's range."""
TILE_VALUES, TILE_ROWS = 2**17, 256
"""Tiles of cosines this small stay in the cache."""
ADAPTING_TEMPLATES, ADAPTING_QUANTILE = 200, 0.9
UNLIKE_SHARE, UNLIKE_PAIRS = 0.2, 20
"""Unnamed faces are taken to show many people if this share of pairs, and so many more, differ."""
COPY_SHARE = 0.25
"""Near-identical faces have this share of the squared distance usual between one person's."""


class Pairs(NamedTuple):
    """Pairs of rows from two sets of templates, in order of `firsts`, and their `log_ratios`."""

    firsts: Ints
    seconds: Ints
    log_ratios: Floats


@dataclass(frozen=True, eq=False)
class Calibration:
    """An encoder's terms of the formula above. Without a `cohort`, z is the cosine itself."""

    slope: float
    threshold: float
    near_identical: float
    """The cosine above which two faces are copies, or frames of a burst, and count once."""
    gain: float = 0.0
    bias: float = 0.0
    caution: float = 0.0
    """Taken off a positive log LR, up to half of it, for an encoder that one camera can fool."""
    stranger_score: float | None = None
    """The upper decile of z among the strangers that it was fitted on."""
    usual_baseline: float = 0.0
    """The least that a template is given."""
    cohort: Cohort | None = None
    svm: CalibratedSvm | None = None

    def among(self, candidates: float) -> "Calibration":
        """Return the calibration for choosing among so many `candidates`.

        The caution is a floor under the bar, so what the prior adds for their number is part of it.
        """
        raised = least_log_ratio(max(candidates, 1)) - least_log_ratio(1)
        return replace(self, caution=max(self.caution - raised, 0))

    def adapted(self, templates: Templates, people: Ints) -> "Calibration":
        """Return the calibration for a collection in which these `people` have these `templates`.

        Pairs that look like one person say nothing of strangers, and few pairs say little.
        """
        rows = np.arange(0, len(templates), len(templates) // ADAPTING_TEMPLATES + 1)
        scores, ratios = self._among_themselves(templates[rows], people[rows])
        scores = scores[ratios < least_log_ratio(1, SURE_ODDS)]
        if not len(scores):
            return self
        return self._raised_to(float(np.quantile(scores, ADAPTING_QUANTILE)), len(scores))

    def adapted_to_unnamed(self, faces: Templates) -> "Calibration":
        """Return the calibration for a collection of which these `faces` are a sample.

        Pairs of one person hide in the upper half of the strangers' scores, so the lower half is
        mirrored to stand for it. If few pairs look like two people, there may be only one.
        """
        scores, ratios = self._among_themselves(faces, np.arange(len(faces)))
        if np.sum(ratios < 0) < UNLIKE_SHARE * len(ratios) + UNLIKE_PAIRS:
            return self
        is_unlike = ratios < least_log_ratio(1)
        low, middle = np.quantile(scores[is_unlike], [1 - ADAPTING_QUANTILE, 0.5])
        # Many faces of a few people say no more than one of each, and a couple says nothing.
        people = 1 / max(1 - float(is_unlike.mean()), 1 / len(faces))
        return self._raised_to(float(2 * middle - low), max(people - 2, 0) ** 2 / 4)

    def usual_length(self, counts: Ints) -> Floats:
        """Return the usual length of the mean of these `counts` of one person's signatures."""
        cosine = max(1 - (1 - self.near_identical) / COPY_SHARE, 0)
        return np.sqrt(cosine + (1 - cosine) / counts)

    def templates(self, totals: Floats, supports: Floats) -> Templates:
        """Return templates for rows of weighted `totals` of signatures, with these `supports`."""
        directions, supports = unit(totals), np.asarray(supports, np.float32)
        baselines = self.cohort.baselines(directions) if self.cohort else np.zeros_like(supports)
        return Templates(directions, supports, np.maximum(baselines, self.usual_baseline))

    def faces(self, signatures: Floats, qualities: Floats | None = None) -> Templates:
        """Return a template for each row of `signatures`. Without `qualities`, all are good."""
        supports = np.ones(len(signatures)) if qualities is None else supports_of(qualities)
        return self.templates(signatures, supports)

    def distinct(self, faces: Templates) -> Templates:
        """Return those of `faces` that are evidence: neither too poor nor copies of another."""
        is_original = originals(faces, self.near_identical) == np.arange(len(faces))
        return faces[is_original & (faces.supports > 0)]

    def pooled(self, faces: Templates) -> Templates:
        """Return the one template of all of `faces`, which should be `distinct`."""
        total = faces.supports @ faces.directions
        return self.templates(total[None], faces.supports.sum(keepdims=True))

    def log_ratios(self, first: Templates, second: Templates) -> Floats:
        """Return log LR for `first` and `second`, row by row. Either may have a single row."""
        return self.log_ratios_at(cosines(first.directions, second.directions), first, second)

    def likely_pairs(self, first: Templates, second: Templates, least: float) -> Pairs:
        """Return every pair of one of `first` and one of `second` whose log LR is over `least`.

        Pairs with a face too poor to judge are left out.
        """
        bars, other_bars = (self.least_cosines(own, least) / 2 for own in (first, second))
        rows, columns, values = _over(first.directions, second.directions, bars, other_bars)
        ratios = self.log_ratios_at(values, first.statistics[rows], second.statistics[columns])
        kept = np.flatnonzero(ratios > least)
        kept = kept[np.argsort(rows[kept], kind="stable")]
        return Pairs(rows[kept], columns[kept], ratios[kept])

    def least_cosines(self, templates: Templates, log_ratio: float) -> Floats:
        """Return a cosine for each of `templates`. A pair over `log_ratio` passes their mean.

        Within each short span of e, the z that a pair needs is lowest at one of the two ends.
        """
        needed = np.maximum(log_ratio, log_ratio / _fading(SPANS[1]))
        margins = (needed - SPANS * self.bias) / (self.slope + SPANS * self.gain)
        cosines = templates.baselines + float(self.threshold + margins.min())
        return np.where(templates.supports > 0, cosines, np.inf)

    def least_cosines_with_any(self, templates: Templates, log_ratio: float) -> Floats:
        """Return the cosine that anything must pass with each of `templates` for `log_ratio`."""
        spare = (templates.baselines - self.usual_baseline) / 2
        return self.least_cosines(templates, log_ratio) - spare

    def probability(self, first: Templates, second: Templates) -> Floats:
        """Return the probability at even prior odds that `first` and `second` match, by row."""
        if self.svm is None:
            return logistic(self.log_ratios(first, second))
        ratios = self.svm.log_ratios(first.directions, second.directions)
        return logistic(ratios * (first.supports * second.supports > 0))

    def log_ratios_at(self, cosines: Floats, first: Templates, second: Templates) -> Floats:
        """Return log LR if `first` and `second` had these `cosines`. All three broadcast."""
        margins = normalised(cosines, first, second) - self.threshold
        extra = extra_reliability(first, second)
        ratios = self.slope * margins + extra * (self.gain * margins + self.bias)
        ratios = np.minimum(ratios, ratios * _fading(extra))
        ratios -= np.clip(ratios / 2, 0, self.caution)
        return np.where(first.supports * second.supports > 0, ratios, 0)

    def _among_themselves(self, templates: Templates, people: Ints) -> tuple[Floats, Floats]:
        """The z and the log LR of each pair of `templates` that are of two `people`."""
        column = templates.statistics[np.arange(len(templates))[:, None]]
        table, are_two = templates.directions @ templates.directions.T, people[:, None] < people
        return (
            normalised(table, column, templates)[are_two],
            self.log_ratios_at(table, column, templates)[are_two],
        )

    def _raised_to(self, stranger_score: float, pairs: float) -> "Calibration":
        if self.stranger_score is None:
            return self
        excess = max(stranger_score - self.stranger_score, 0)
        return replace(self, threshold=self.threshold + excess * pairs / (pairs + 1))


@dataclass(frozen=True)
class NetworkCalibration:
    """A calibration kept beside an encoder's file."""

    fingerprint: str
    calibration: Calibration


def normalised(cosines: Floats, first: Templates, second: Templates) -> Floats:
    """Return z for the `cosines` between `first` and `second`."""
    return cosines - (first.baselines + second.baselines) / 2


def extra_reliability(first: Templates, second: Templates) -> Floats:
    """Return e for `first` and `second`."""
    return reliabilities(first.supports) * reliabilities(second.supports) - USUAL_RELIABILITY


def _fading(extra: Floats) -> Floats:
    """The share of positive evidence that is kept at each e."""
    return np.minimum(1 + extra / USUAL_RELIABILITY, 1)


def _over(
    first: Floats, second: Floats, bars: Floats, other_bars: Floats
) -> tuple[Ints, Ints, Floats]:
    """The rows, columns and values of the products that are over the sum of their two bars."""
    nothing = np.empty(0, np.intp)
    found: list[tuple[Ints, Ints, Floats]] = [(nothing, nothing, first[:0, 0])]
    width = TILE_VALUES // min(max(len(first), 1), TILE_ROWS)
    for left in range(0, len(second), width):
        others, their_bars = second[left : left + width], other_bars[left : left + width]
        for top in range(0, len(first), TILE_ROWS):
            tile = first[top : top + TILE_ROWS] @ others.T
            passes = tile - their_bars > bars[top : top + TILE_ROWS, None]
            rows, columns = np.divmod(np.flatnonzero(passes), len(others))
            found.append((top + rows, left + columns, tile[rows, columns]))
    rows, columns, values = map(np.concatenate, zip(*found, strict=True))
    return rows, columns, values
