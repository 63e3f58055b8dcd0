"""Bringing the parts in old model files up to date."""

import math
from typing import Any

_ADDED_FIELDS: dict[str, dict[str, Any]] = {
    "DifferenceSvm": {"signed": False},
    "Voter": {"feature": "hog", "least": 0.36, "sieve": None},
    "WholeTemplates": {"mirrors": False},
}
"""The fields that a file of format 1 or 2 may lack, and what it meant by leaving them out."""


def migrated(part: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Return the outlined `fields` of the class named `part`, as that class takes them now."""
    if part == "Calibration" and "likeness" in fields:
        likeness = fields["likeness"]["fields"]
        if fields["svm"] is None:
            return ratio_terms(likeness, fields["threshold"])
        svm = {"machine": fields["svm"], "slope": fields["slope"], "threshold": fields["threshold"]}
        return ratio_terms(likeness) | {"svm": {"part": "CalibratedSvm", "fields": svm}}
    return _ADDED_FIELDS.get(part, {}) | fields


def ratio_terms(likeness: dict[str, float], threshold: float | None = None) -> dict[str, Any]:
    """Return a calibration's fields, without a cohort, for one of format 1 or 2.

    The ratio is 1 at the old `threshold`, and names one of 100 people where the old `likeness` did.
    Without a threshold it follows the old tail, and names nobody whom that would not have.
    """
    usual, tail = likeness["same_median"], likeness["tail"]
    naming = likeness["rare"] + 3.5 * tail
    if threshold is None:
        slope, even = 1 / tail, naming - math.log(99) * tail
    else:
        even = min(threshold, naming - 3 * tail)
        slope = math.log(990) / (naming - even)
    return {
        "slope": slope,
        "threshold": even,
        "near_identical": 1 - (1 - usual) / 4,
        "stranger_score": 2 * likeness["stranger_median"] - likeness["stranger_low"],
    }
