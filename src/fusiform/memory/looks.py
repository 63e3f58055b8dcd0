"""A person's looks: clusters of their faces, such as young and old, or in profile."""

import numpy as np

from fusiform.arrays import Bools, Floats
from fusiform.scoring import prior
from fusiform.scoring.calibration import Calibration
from fusiform.scoring.templates import Templates

CONCENTRATION = 1000.0
"""The restaurant prior's weight for a new look, against a look's support times its ratio."""


def cluster(faces: Templates, calibration: Calibration) -> Templates:
    """Return the looks of one person's `faces`, as `calibration` sees them.

    Each look grows from the most typical face that is left, by taking in every face that the
    restaurant prior would seat with it. So the result does not depend on the faces' order.
    """
    calibration = calibration.among(np.inf)  # They are one person, so no caution is needed.
    left, looks = calibration.distinct(faces), [faces[:0]]
    while len(left):
        members = _grown(left, calibration)
        looks.append(calibration.pooled(left[members]))
        left = left[~members]
    return Templates.concatenate(looks)


def log_ratios(faces: Templates, looks: Templates, calibration: Calibration) -> Floats:
    """Return the log LR of each of `faces` for the person with these `looks`, by `calibration`.

    A person's ratio is the mean of their looks' ratios, weighted by support. With no look it is 1.
    """
    if not len(looks):
        return np.zeros(len(faces))
    each = [calibration.log_ratios(faces, looks[at : at + 1]) for at in range(len(looks))]
    shares = looks.supports / looks.supports.sum()
    return np.logaddexp.reduce(each + np.log(shares)[:, None])


def beyond_doubt(
    faces: Templates, looks: Templates, calibration: Calibration, people: int
) -> Bools:
    """Return which `faces` are surely the person with these `looks`, among this many `people`."""
    return log_ratios(faces, looks, calibration) > prior.least_log_ratio(people, prior.SURE_ODDS)


def _grown(faces: Templates, calibration: Calibration) -> Bools:
    typicality = faces.directions @ faces.totals.sum(axis=0) - faces.supports
    members = np.arange(len(faces)) == typicality.argmax()
    while not members.all():
        look = calibration.pooled(faces[members])
        odds = calibration.log_ratios(faces, look) + np.log(look.supports / CONCENTRATION)
        if not (joining := (odds > 0) & ~members).any():
            break
        members |= joining
    return members
