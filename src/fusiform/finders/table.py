"""The finders by name. A finder's module is imported only when it is asked for."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from fusiform.encoders.table import usual_finder

if TYPE_CHECKING:
    from fusiform.encoders.interface import Encoder
    from fusiform.finders.interface import FaceFinder

FINDERS = {
    "consensus": "fusiform.finders.consensus:load",
    "yunet": "fusiform.finders.yunet:YuNetFinder",
}
"""Each takes the encoder that it is to work for, and gives a `FaceFinder`."""


def load_finder(finder: str | None, encoder: Encoder) -> FaceFinder:
    """Load a finder to work in front of an encoder.

    Parameters
    ----------
    finder
        A key of `FINDERS`, or None for the encoder's usual finder.
    encoder
        The encoder that will describe the faces found.

    Returns
    -------
    FaceFinder

    Raises
    ------
    ValueError
        If no finder has this name.
    ModelError
        If its weights cannot be read or downloaded.
    """
    name = usual_finder(encoder.name) if finder is None else finder
    if name not in FINDERS:
        raise ValueError(f"finder must be one of {tuple(FINDERS)}, not {finder!r}")
    return resolve_name(FINDERS[name])(encoder)
