"""Setting a calibration's scale by the tail of strangers' scores, so that few of them are named.

A regression fits the bulk of the pairs, and a name depends on the rarest. Among N people it takes
a ratio of about 9 N, so a share of strangers s is named if a share s / N of their pairs pass that.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fusiform.scoring.calibration import Calibration
from fusiform.scoring.fitting import HeldOut
from fusiform.scoring.prior import least_log_ratio

NAMED, ENROLLED = 0.002, 100
"""Of the hardest population's strangers, among this many people. It is a fifth of the promise."""
CAMERA_MARGIN = 10
"""How many times as often strangers match if they share a camera, light and moment, as two faces
of one photo do. A memory of one person cannot measure that, so it allows for it."""
FEWEST_PAIRS = 40
"""That can measure a point of the tail. Rarer points are extrapolated."""


def fit_tails(calibration: Calibration, populations: Sequence[HeldOut]) -> Calibration:
    """Return `calibration` tempered, and with the caution that these `populations` need.

    Tempering multiplies every log ratio by one factor, so the point of even odds stays. In the
    hardest population, `NAMED` of the strangers then pass the bar for `ENROLLED` people.
    """
    factor = least_log_ratio(ENROLLED) / _rare(calibration, populations, NAMED / ENROLLED, True)
    tempered = replace(
        calibration,
        slope=factor * calibration.slope,
        gain=factor * calibration.gain,
        bias=factor * calibration.bias,
    )
    excess = _rare(tempered, populations, NAMED / CAMERA_MARGIN, False) - least_log_ratio(1)
    return replace(tempered, caution=max(excess, 0))


def _rare(model: Calibration, populations: Sequence[HeldOut], share: float, adapt: bool) -> float:
    """The log ratio that this `share` of strangers' pairs pass in the hardest of `populations`.

    The tail is taken as exponential. It is in truth a little lighter, which errs on the safe side.
    """
    shares, ratios, rises = np.transpose([_tail(model, one, adapt, share) for one in populations])
    return float(np.max(ratios + np.median(rises) * np.log10(shares / share)))


def _tail(
    model: Calibration, population: HeldOut, adapt: bool, wanted: float
) -> tuple[float, float, float]:
    """The measurable share nearest to `wanted`, its log ratio, and the rise from tenfold that."""
    faces = model.faces(population.signatures, population.qualities)
    faces, people = faces[faces.supports > 0], population.people[faces.supports > 0]
    model = model.adapted(faces, people) if adapt else model
    column = faces.statistics[np.arange(len(faces))[:, None]]
    table = model.log_ratios_at(faces.directions @ faces.directions.T, column, faces)
    strangers = table[people[:, None] < people]
    share = max(FEWEST_PAIRS / len(strangers), wanted)
    rare, common = np.quantile(strangers, 1 - population.repeats - np.array([1, 10]) * share)
    return share, rare, rare - common
