"""Finders and encoders by name."""

import os
from functools import lru_cache
from pathlib import Path

from fusiform.encoders.hierarchy import BUNDLED_MODEL, HierarchyEncoder
from fusiform.encoders.interface import Encoder, FaceFinder
from fusiform.errors import ModelError
from fusiform.hierarchy import storage
from fusiform.hierarchy.model import Model
from fusiform.photos import PathLike

EncoderLike = PathLike | Encoder


def load_encoder(encoder: EncoderLike = "hierarchy") -> Encoder:
    """The bundled "hierarchy", or the model that `train` saved at a path."""
    if not isinstance(encoder, str | os.PathLike):
        return encoder
    path = BUNDLED_MODEL if encoder == "hierarchy" else Path(encoder).absolute()
    if not path.is_file():
        raise ModelError(f"no encoder {os.fspath(encoder)!r}: give 'hierarchy' or a model file")
    name = "hierarchy" if encoder == "hierarchy" else str(path)
    return _load_hierarchy(name, path, path.stat().st_mtime_ns)


def load_finder(encoder: Encoder) -> FaceFinder:
    assert isinstance(encoder, HierarchyEncoder)
    return encoder


@lru_cache(maxsize=4)
def _load_hierarchy(name: str, path: Path, _modified: int) -> HierarchyEncoder:
    model, fingerprint = storage.load(path, Model)
    return HierarchyEncoder(model, name, fingerprint)
