"""Quantised networks as safetensors: about a byte a weight, and any number of networks a file.

The file's metadata describes each network's layers in JSON, under the network's name. Its arrays
are called `name.tensor.field`.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from fusiform.errors import ModelError
from fusiform.nn.graph import (
    Array,
    AveragePool,
    Convolution,
    Dense,
    Depthwise,
    Graph,
    MaxPool,
    Sum,
)
from fusiform.nn.quantisation import Grid, QuantisedGraph, picture_grid

FORMAT = 1
_KEY = "fusiform.nn"
_TYPES = {"I8": "i1", "F32": "<f4"}
_KINDS = {
    kind.__name__: kind for kind in (AveragePool, Convolution, Dense, Depthwise, MaxPool, Sum)
}


def serialise(networks: Mapping[str, QuantisedGraph]) -> bytes:
    """The content of a file that holds these networks, by name. Equal networks give equal bytes."""
    arrays: dict[str, Array] = {}
    descriptions = {}
    for name, network in networks.items():
        descriptions[name], own = _taken_apart(network)
        arrays |= {f"{name}.{key}": array for key, array in own.items()}
    header = json.dumps({"format": FORMAT, "networks": descriptions}, default=int)
    return safetensors.numpy.save(arrays, {_KEY: header})


def save(path: str | os.PathLike[str], networks: Mapping[str, QuantisedGraph]) -> None:
    """Write networks, by name, to one file.

    Raises
    ------
    OSError
        If it cannot be written.
    """
    Path(path).write_bytes(serialise(networks))


def load(path: str | os.PathLike[str]) -> dict[str, QuantisedGraph]:
    """Read the networks in a file, by name.

    Raises
    ------
    ModelError
        If the file is missing, damaged or of another kind.
    """
    try:
        return deserialise(memoryview(Path(path).read_bytes()))
    except OSError as error:
        raise ModelError(f"{path} cannot be read: {error.strerror}") from error
    except (LookupError, TypeError, ValueError) as error:
        raise ModelError(f"{path} holds no quantised networks that this version reads") from error


def deserialise(content: memoryview) -> dict[str, QuantisedGraph]:
    """The reverse of `serialise`. The arrays are views, where safetensors would copy them."""
    length = int.from_bytes(content[:8], "little")
    entries, data = json.loads(bytes(content[8 : 8 + length])), content[8 + length :]
    header = json.loads(entries.pop("__metadata__")[_KEY])
    if header["format"] != FORMAT:
        raise ValueError(f"format {header['format']} is unknown")
    arrays = {}
    for key, entry in entries.items():
        values = np.frombuffer(data[slice(*entry["data_offsets"])], _TYPES[entry["dtype"]])
        arrays[key] = values.reshape(entry["shape"])
    return {name: _put_together(name, own, arrays) for name, own in header["networks"].items()}


def _taken_apart(network: QuantisedGraph) -> tuple[list[dict[str, Any]], dict[str, Array]]:
    graph = network.graph
    arrays = {"mean": np.atleast_1d(graph.mean), "deviation": np.atleast_1d(graph.deviation)}
    descriptions = []
    for tensor, layer in enumerate(graph.layers, 1):
        values = {field.name: getattr(layer, field.name) for field in fields(layer)}
        values |= network.grids[tensor]._asdict()
        if isinstance(layer, Convolution):
            # Channels last is the order in which they are used, and so the quickest to load.
            values["weights"] = layer.weights.transpose(0, 2, 3, 1)
            values["weight_steps"] = network.weight_steps[tensor]
        description = {"kind": type(layer).__name__}
        for key, value in values.items():
            if isinstance(value, np.ndarray):
                arrays[f"{tensor}.{key}"] = value
            else:
                description[key] = value
        descriptions.append(description)
    return descriptions, {
        key: np.ascontiguousarray(array, np.int8 if array.dtype == np.int8 else np.float32)
        for key, array in arrays.items()
    }


def _put_together(
    name: str, descriptions: list[dict[str, Any]], arrays: dict[str, Array]
) -> QuantisedGraph:
    graph = Graph(arrays[f"{name}.mean"], arrays[f"{name}.deviation"])
    grids, weight_steps = [picture_grid(graph)], {}
    for tensor, description in enumerate(descriptions, 1):
        prefix = f"{name}.{tensor}."
        values: dict[str, Any] = description | {
            key.removeprefix(prefix): array
            for key, array in arrays.items()
            if key.startswith(prefix)
        }
        kind = _KINDS[values.pop("kind")]
        channels = (len(values["step"]),)
        grids.append(Grid(values.pop("step"), values.pop("zero").reshape(channels)))
        if issubclass(kind, Convolution):
            values["weights"] = values["weights"].transpose(0, 3, 1, 2)
            weight_steps[tensor] = values.pop("weight_steps").reshape(channels)
        if (graph.channels[graph.add(kind(**values))],) != channels:
            raise ValueError("a grid does not fit its tensor")
    return QuantisedGraph(graph, grids, weight_steps)
