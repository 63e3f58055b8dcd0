"""Trained parts on disk: a safetensors file of arrays, with a JSON outline of their owners."""

import hashlib
import json
import os
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from fusiform.errors import ModelError
from fusiform.hierarchy.calibration import Calibration, DifferenceSvm, Likeness, NetworkCalibration
from fusiform.hierarchy.collisions import HashTables
from fusiform.hierarchy.finder import Finder
from fusiform.hierarchy.identities import Discriminant, PersonPooling
from fusiform.hierarchy.linear import CompactLinear, Judge, Linear
from fusiform.hierarchy.local_templates import LocalTemplates
from fusiform.hierarchy.model import LowerLayers, Model
from fusiform.hierarchy.vote import Voter
from fusiform.hierarchy.whole_templates import WholeTemplates
from fusiform.hierarchy.windows import Window

FORMAT_VERSION = 2
"""Covers these parts' names and fields, and the constants that their arrays were learned under.

Format 1 lacks some fields, whose defaults are what it meant.
"""
_PARTS: dict[str, type] = {
    part.__name__: part
    for part in (
        *(Model, LowerLayers, Finder, Voter, Judge, Window, Linear, CompactLinear),
        *(LocalTemplates, WholeTemplates, HashTables, Discriminant, PersonPooling),
        *(Calibration, DifferenceSvm, Likeness, NetworkCalibration),
    )
}
_Part = TypeVar("_Part")
_Arrays = dict[str, NDArray[Any]]


def to_bytes(part: object) -> bytes:
    arrays: _Arrays = {}
    outline = _outline(part, "", arrays)
    header = {"version": FORMAT_VERSION, "sha256": _digest(outline, arrays), "outline": outline}
    return save(arrays, {"fusiform": json.dumps(header)})


def load(path: str | os.PathLike[str], kind: type[_Part], *inner: type) -> tuple[_Part, str]:
    """The stored part and its fingerprint, which is equal only for equal contents.

    `inner` are the classes that it may hold besides a hierarchy's.
    """
    parts = _PARTS | {part.__name__: part for part in (kind, *inner)}
    name = os.fspath(path)
    try:
        with safe_open(name, "numpy") as file:
            header = json.loads((file.metadata() or {})["fusiform"])
            if header["version"] > FORMAT_VERSION:
                raise ModelError(
                    f"{name} has model format {header['version']}, and this fusiform reads "
                    f"up to {FORMAT_VERSION}; upgrade fusiform"
                )
            arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        if _digest(header["outline"], arrays) != header["sha256"]:
            raise ModelError(f"{name} is damaged: its checksum does not match")
        part = _rebuild(header["outline"], arrays, parts)
    except OSError as error:
        raise ModelError(f"{name} cannot be read: {error}") from error
    except (SafetensorError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise ModelError(f"{name} is not a fusiform model, or is cut short") from error
    if not isinstance(part, kind):
        raise ModelError(f"{name} holds a {type(part).__name__}, not a {kind.__name__}")
    return part, header["sha256"]


def _outline(value: object, key: str, arrays: _Arrays) -> object:
    if isinstance(value, np.ndarray):
        arrays[key] = np.ascontiguousarray(value)
        return {"array": key}
    if isinstance(value, tuple):
        return [_outline(item, f"{key}/{index}", arrays) for index, item in enumerate(value)]
    if is_dataclass(value):
        names = [field.name for field in fields(value)]
        members = {name: _outline(getattr(value, name), f"{key}/{name}", arrays) for name in names}
        return {"part": type(value).__name__, "fields": members}
    return value.item() if isinstance(value, np.generic) else value


def _rebuild(outline: Any, arrays: _Arrays, parts: dict[str, type]) -> object:
    if isinstance(outline, list):
        return tuple(_rebuild(item, arrays, parts) for item in outline)
    if not isinstance(outline, dict):
        return outline
    if "array" in outline:
        return arrays[outline["array"]]
    members = {name: _rebuild(item, arrays, parts) for name, item in outline["fields"].items()}
    return parts[outline["part"]](**members)


def _digest(outline: object, arrays: _Arrays) -> str:
    digest = hashlib.sha256(json.dumps(outline).encode())
    for key, array in sorted(arrays.items()):
        digest.update(f"{key} {array.dtype} {array.shape}".encode())
        digest.update(array.data)
    return digest.hexdigest()
