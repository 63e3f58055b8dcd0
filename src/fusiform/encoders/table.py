"""The encoders by name. An encoder's module is imported only when it is asked for."""

from __future__ import annotations

import os
from functools import cache, lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from fusiform.errors import ModelError

if TYPE_CHECKING:
    from fusiform.encoders.interface import Encoder, EncoderLike


class Row(NamedTuple):
    """One kind of encoder."""

    loader: str
    """The function that loads it, as "module:name"."""
    usual_finder: str
    """The finder that it gets unless another is asked for."""


DEFAULT_ENCODER = "builtin"
ENCODERS = {
    "builtin": Row("fusiform.encoders.builtin:BuiltinEncoder", "builtin"),
    "hierarchy": Row("fusiform.encoders.hierarchy:bundled_hierarchy", "consensus"),
    "sface": Row("fusiform.encoders.onnx:load_sface", "builtin"),
}
"""By name. Their loaders take nothing."""
ENCODER_FILES = {
    ".onnx": Row("fusiform.encoders.onnx:load_file", "builtin"),
    "": Row("fusiform.encoders.hierarchy:load_file", "consensus"),
}
"""By the file's suffix, with "" for any other. Their loaders take its path."""


def load_encoder(encoder: EncoderLike = DEFAULT_ENCODER) -> Encoder:
    """Load an encoder, or return it from the cache.

    Parameters
    ----------
    encoder
        "builtin", "hierarchy", "sface", or the path of a trained hierarchy or an .onnx network. An
        encoder that is already loaded is returned as it is.

    Returns
    -------
    Encoder
        Any function that takes an `encoder` takes it.

    Raises
    ------
    ModelError
        If there is no such encoder, or its file cannot be used.
    """
    if not isinstance(encoder, str | os.PathLike):
        return encoder
    if isinstance(encoder, str) and encoder in ENCODERS:
        return _load_named(encoder)
    path = Path(encoder).absolute()
    if not path.is_file():
        names = ", ".join(map(repr, ENCODERS))
        raise ModelError(f"no encoder {os.fspath(encoder)!r}: give {names} or a model file")
    return _load_file(path, path.stat().st_mtime_ns)


def usual_finder(encoder_name: str) -> str:
    """Return the name of the finder for the encoder whose `name` is `encoder_name`."""
    return _row(encoder_name).usual_finder


def _row(name: str) -> Row:
    return ENCODERS.get(name) or ENCODER_FILES.get(Path(name).suffix.lower(), ENCODER_FILES[""])


@cache
def _load_named(name: str) -> Encoder:
    return resolve_name(ENCODERS[name].loader)()


@lru_cache(maxsize=4)
def _load_file(path: Path, _modified: int) -> Encoder:
    return resolve_name(_row(str(path)).loader)(path)
