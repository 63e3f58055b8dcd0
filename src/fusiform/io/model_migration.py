"""Bringing the parts in old model files up to date."""

from typing import Any

_ADDED_FIELDS: dict[str, dict[str, Any]] = {
    "Calibration": {"setting_lift": 0.0},
    "DifferenceSvm": {"signed": False},
    "Voter": {"feature": "hog", "least": 0.36, "sieve": None},
    "WholeTemplates": {"mirrors": False},
}
"""The fields that a file of format 1 or 2 may lack, and what it meant by leaving them out."""


def migrated(part: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Return the stored `fields` of the class named `part`, as that class takes them now."""
    return _ADDED_FIELDS.get(part, {}) | fields
