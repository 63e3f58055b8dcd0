"""The finders by name. A finder's module is imported only when it is asked for."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from fusiform.encoders.table import usual_finder
from fusiform.io.resolution import COARSE, FINE, Resolution

if TYPE_CHECKING:
    from fusiform.encoders.interface import Encoder
    from fusiform.finders.interface import FaceFinder


class Row(NamedTuple):
    """One finder."""

    loader: str
    """As "module:name". It takes the encoder to work for, and gives a `FaceFinder`."""
    resolution: Resolution


FINDERS = {
    "builtin": Row("fusiform.finders.builtin.finder:BuiltinFinder", FINE),
    "consensus": Row("fusiform.finders.consensus:load", COARSE),
    "yunet": Row("fusiform.finders.yunet:YuNetFinder", COARSE),
}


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
    return resolve_name(finder_row(name).loader)(encoder)


def finder_row(name: str) -> Row:
    """Return the row of the finder with this `name`, or raise ValueError."""
    if name not in FINDERS:
        raise ValueError(f"finder must be one of {tuple(FINDERS)}, not {name!r}")
    return FINDERS[name]
