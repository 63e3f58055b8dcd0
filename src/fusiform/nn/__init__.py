"""An 8-bit inference engine for convolutional networks. docs/engine.md is its manual.

Build a float `Graph`, or read one with `from_onnx`. `measure_ranges` and `quantise` make a
`QuantisedGraph` of it, which `save` and `load` store and a `Network` runs.
"""

from fusiform.nn.evaluation import evaluate
from fusiform.nn.graph import (
    AveragePool,
    Convolution,
    Dense,
    Depthwise,
    Graph,
    Layer,
    MaxPool,
    Sum,
    UnsupportedGraphError,
)
from fusiform.nn.network import Network
from fusiform.nn.onnx_import import from_onnx
from fusiform.nn.quantisation import QuantisedGraph, dequantise, quantise
from fusiform.nn.ranges import measure_ranges
from fusiform.nn.storage import load, save

__all__ = [
    "AveragePool",
    "Convolution",
    "Dense",
    "Depthwise",
    "Graph",
    "Layer",
    "MaxPool",
    "Network",
    "QuantisedGraph",
    "Sum",
    "UnsupportedGraphError",
    "dequantise",
    "evaluate",
    "from_onnx",
    "load",
    "measure_ranges",
    "quantise",
    "save",
]
