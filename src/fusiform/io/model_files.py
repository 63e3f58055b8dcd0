"""Trained parts on disk: a safetensors file of arrays, with a JSON outline of their owners."""

import hashlib
import json
import os
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from fusiform.errors import ModelError
from fusiform.io.model_migration import migrated

FORMAT_VERSION = 3
"""Covers these parts' names and fields, and the constants that their arrays were learned under.

Older files go through `model_migration`, after their fingerprint has been taken.
"""
_Part = TypeVar("_Part")
_Arrays = dict[str, NDArray[Any]]


def to_bytes(part: object) -> bytes:
    """Return the file for `part`: a dataclass of arrays, scalars, tuples and such dataclasses."""
    arrays: _Arrays = {}
    outline = _outline(part, "", arrays)
    header = {"version": FORMAT_VERSION, "sha256": _digest(outline, arrays), "outline": outline}
    return save(arrays, {"fusiform": json.dumps(header)})


def load(path: str | os.PathLike[str], kind: type[_Part]) -> tuple[_Part, str]:
    """Read a file that `to_bytes` wrote, in this format or an older one.

    Parameters
    ----------
    path
        The file.
    kind
        The dataclass that it must hold.

    Returns
    -------
    part, fingerprint
        Fingerprints are equal only for equal stored contents.

    Raises
    ------
    ModelError
        If the file is unreadable, damaged, too new or of another kind.
    """
    parts = _parts_of(kind)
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
        if (held := header["outline"]["part"]) != kind.__name__:
            raise ModelError(f"{name} holds a {held}, not a {kind.__name__}")
        part = _rebuild(header["outline"], arrays, parts)
    except OSError as error:
        raise ModelError(f"{name} cannot be read: {error}") from error
    except (SafetensorError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise ModelError(f"{name} is not a fusiform model, or is cut short") from error
    return part, header["sha256"]


def _parts_of(annotation: Any) -> dict[str, type]:
    """The dataclasses that a value of this type can hold. A file can make no others."""
    if isinstance(annotation, type) and is_dataclass(annotation):
        own, inner = {annotation.__name__: annotation}, tuple(get_type_hints(annotation).values())
    else:
        own, inner = {}, get_args(annotation)
    return own | {name: part for hint in inner for name, part in _parts_of(hint).items()}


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


def _rebuild(outline: Any, arrays: _Arrays, parts: dict[str, type]) -> Any:
    if isinstance(outline, list):
        return tuple(_rebuild(item, arrays, parts) for item in outline)
    if not isinstance(outline, dict):
        return outline
    if "array" in outline:
        return arrays[outline["array"]]
    members = migrated(outline["part"], outline["fields"])
    return parts[outline["part"]](
        **{name: _rebuild(item, arrays, parts) for name, item in members.items()}
    )


def _digest(outline: object, arrays: _Arrays) -> str:
    digest = hashlib.sha256(json.dumps(outline).encode())
    for key, array in sorted(arrays.items()):
        digest.update(f"{key} {array.dtype} {array.shape}".encode())
        digest.update(array.data)
    return digest.hexdigest()
