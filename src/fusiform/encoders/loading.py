"""Finders and encoders by name."""

import os
from functools import cache, lru_cache
from pathlib import Path

from fusiform.encoders.hierarchy import BUNDLED_MODEL, HierarchyEncoder
from fusiform.encoders.interface import Encoder
from fusiform.encoders.onnx import NetworkEncoder
from fusiform.errors import ModelError
from fusiform.finders.consensus import ConsensusFinder
from fusiform.finders.interface import FaceFinder
from fusiform.finders.yunet import YuNetFinder
from fusiform.hierarchy.model import Model
from fusiform.io import downloads, model_files
from fusiform.io.photos import PathLike

EncoderLike = PathLike | Encoder
FINDERS = ("consensus", "yunet")
SFACE_CALIBRATION = BUNDLED_MODEL.with_name("sface.calibration")
LARGEST_NETWORK = 2**31


def load_encoder(encoder: EncoderLike = "hierarchy") -> Encoder:
    """The bundled "hierarchy", "sface", or the path of a trained hierarchy or an .onnx network."""
    if not isinstance(encoder, str | os.PathLike):
        return encoder
    if encoder == "sface":
        return _load_sface()
    if encoder == "hierarchy":
        return bundled_hierarchy()
    path = Path(encoder).absolute()
    if not path.is_file():
        raise ModelError(
            f"no encoder {os.fspath(encoder)!r}: give 'hierarchy', 'sface' or a model file"
        )
    return _load_file(str(path), path, path.stat().st_mtime_ns)


def load_finder(finder: str, encoder: Encoder) -> FaceFinder:
    """A trained hierarchy brings its own consensus; a network gets the bundled one."""
    if finder not in FINDERS:
        raise ValueError(f"finder must be one of {FINDERS}, not {finder!r}")
    own = encoder if isinstance(encoder, HierarchyEncoder) else None
    if finder == "yunet":
        return _load_yunet(own)
    return ConsensusFinder((own or bundled_hierarchy()).model.lower.finder, encoder)


@cache
def bundled_hierarchy() -> HierarchyEncoder:
    model, fingerprint = model_files.load(BUNDLED_MODEL, Model)
    return HierarchyEncoder(model, "hierarchy", fingerprint)


@lru_cache(maxsize=4)
def _load_file(name: str, path: Path, _modified: int) -> Encoder:
    if path.suffix.lower() != ".onnx":
        model, fingerprint = model_files.load(path, Model)
        return HierarchyEncoder(model, name, fingerprint)
    if path.stat().st_size >= LARGEST_NETWORK:
        raise ModelError(f"{name} is over ONNX's limit of 2 GB")
    return NetworkEncoder(path.read_bytes(), name, Path(f"{path}.calibration"))


@cache
def _load_sface() -> Encoder:
    return NetworkEncoder(downloads.SFACE.read(), "sface", SFACE_CALIBRATION)


@lru_cache(maxsize=4)
def _load_yunet(hierarchy: HierarchyEncoder | None) -> FaceFinder:
    settle = hierarchy.model.lower.finder.settle if hierarchy else None
    return YuNetFinder(downloads.YUNET.read(), settle)
