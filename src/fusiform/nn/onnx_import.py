"""An ONNX model as a float `Graph`.

ONNX spells out what a layer here does in one go. So each normalisation, sum and activation is
folded into the layer before it wherever nothing else reads that layer's result.
"""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from fusiform.nn import onnx_model
from fusiform.nn.graph import (
    COLOURS,
    PICTURE,
    Array,
    AveragePool,
    Convolution,
    Dense,
    Depthwise,
    Graph,
    Layer,
    MaxPool,
    Size,
    Sum,
    UnsupportedGraphError,
    Weighted,
)
from fusiform.nn.onnx_model import Node


def from_onnx(
    content: bytes, size: Size | None = None, *, mean: float = 0, deviation: float = 1
) -> Graph:
    """Read a model that takes one RGB picture, channels first, and has one output.

    Parameters
    ----------
    content
        Of the ONNX file.
    size
        The picture's height and width. By default, those that the model declares.
    mean, deviation
        The model is fed (pixel - mean) / deviation, for pixels from 0 to 255. Any normalisation
        that it begins with is added to that.

    Raises
    ------
    UnsupportedGraphError
        If it is not ONNX, is malformed, or does what the engine cannot.
    """
    model = onnx_model.parse(content)
    try:
        (picture,), (output,) = onnx_model.fed_inputs(model), model.graph.output
        if size is None:
            _, _, height, width = (axis.dim_value for axis in picture.type.tensor_type.shape.dim)
            size = height, width
        nodes, constants = onnx_model.fold_constants(model)
        fed = _Value(PICTURE, np.full(COLOURS, 1 / deviation), np.full(COLOURS, -mean / deviation))
        return _Importer(constants, size).graph_of(nodes, {picture.name: fed}, output.name)
    except (LookupError, TypeError, ValueError) as error:
        raise UnsupportedGraphError(f"the model is not of a form that is known: {error}") from error


@dataclass(frozen=True, eq=False)
class _Value:
    """An ONNX value is gain * tensor + shift, channel by channel.

    Attributes
    ----------
    is_flat
        It has two axes in ONNX, not four.
    is_shared
        More than one node depends on the tensor as it stands.
    """

    tensor: int
    gain: Array
    shift: Array
    is_flat: bool = False
    is_shared: bool = False

    @property
    def is_plain(self) -> bool:
        return bool((self.gain == 1).all() and not self.shift.any())


class _Importer:
    def __init__(self, constants: dict[str, Array], size: Size) -> None:
        self._constants, self._size = constants, size
        self._graph = Graph()

    def graph_of(self, nodes: list[Node], values: dict[str, _Value], output: str) -> Graph:
        readers = Counter([output, *(name for node in nodes for name in node.inputs)])
        for node in nodes:
            value = self._convert(node, [values[name] for name in node.inputs if name in values])
            shared = value.is_shared or readers[node.output] > 1
            values[node.output] = replace(value, is_shared=shared)
        last, graph = values[output], self._graph
        _require(self._tensor(last) == len(graph.layers), "an output that is not the last layer's")
        _require(graph.gives_vector or not last.is_flat, "a flattened map as its output")
        # Layers have been amended since they were added, so all are checked again.
        graph.sizes(self._size)
        return graph.with_layers(graph.layers)

    def _convert(self, node: Node, inputs: list[_Value]) -> _Value:
        value = inputs[0]
        constants = [self._constants[name] for name in node.inputs if name in self._constants]
        if node.operation == "Add" and len(inputs) == 2:
            return self._sum(*inputs)
        in_order = node.operation in ("Add", "Mul") or node.inputs[0] not in self._constants
        _require(len(inputs) == 1 and in_order, f"{node.operation} with such inputs")
        match node.operation:
            case "Identity" | "Dropout":
                return value
            case "Add" | "Sub" | "Mul" | "Div":
                return self._arithmetic(node.operation, value, self._by_channel(value, *constants))
            case "BatchNormalization":
                gamma, beta, mean, variance = constants
                gain = gamma / np.sqrt(variance + node.attributes.get("epsilon", 1e-5))
                return self._scaled(value, gain, beta - mean * gain)
            case "Relu":
                return self._activated(value, "relu")
            case "LeakyRelu":
                slope = np.array(node.attributes.get("alpha", 0.01))
                return self._activated(value, self._by_channel(value, slope))
            case "PRelu":
                return self._activated(value, self._by_channel(value, *constants))
            case "Conv":
                return self._convolution(node, value, *constants)
            case "Gemm" | "MatMul":
                return self._dense(node, value, *constants)
            case "MaxPool" | "AveragePool" | "GlobalAveragePool":
                return self._pool(node, value)
            case "Flatten" | "Reshape":
                return self._flattened(node, value, *constants)
        raise UnsupportedGraphError(f"the engine has no {node.operation}")

    def _arithmetic(self, operation: str, value: _Value, operand: Array) -> _Value:
        if operation in ("Add", "Sub"):
            shift = operand if operation == "Add" else -operand
            return self._scaled(value, np.ones_like(operand), shift)
        _require(operation == "Mul" or operand.all(), "division by zero")
        gain = operand if operation == "Mul" else 1 / operand
        return self._scaled(value, gain, np.zeros_like(operand))

    def _scaled(self, value: _Value, gain: Array, shift: Array) -> _Value:
        _require(gain.shape == value.gain.shape, "a normalisation that is not by channel")
        layer = self._open_layer(value)
        if isinstance(layer, Weighted) and layer.residual is None:
            return self._amended(value, layer.scaled(gain, shift))
        return replace(value, gain=value.gain * gain, shift=value.shift * gain + shift)

    def _activated(self, value: _Value, activation: Literal["relu"] | Array) -> _Value:
        value = self._settled(value)
        if layer := self._open_layer(value):
            return self._amended(value, replace(layer, activation=activation))
        return self._added(Sum(source=value.tensor, activation=activation), value.is_flat)

    def _sum(self, first: _Value, second: _Value) -> _Value:
        _require(first.is_flat == second.is_flat, "a sum of unlike shapes")
        earlier, later = sorted(map(self._settled, (first, second)), key=lambda each: each.tensor)
        layer = self._open_layer(later)
        if layer and layer.residual is None:
            return self._amended(later, replace(layer, residual=earlier.tensor))
        return self._added(Sum(source=later.tensor, residual=earlier.tensor), later.is_flat)

    def _convolution(
        self, node: Node, value: _Value, weights: Array, bias: Array | None = None
    ) -> _Value:
        groups = node.attributes.get("group", 1)
        _require(groups == 1 or groups == len(weights) == len(value.gain), "grouped convolutions")
        bias = np.zeros(len(weights), np.float32) if bias is None else bias
        if groups == 1:
            return self._added(self._reading(value, Convolution(weights, bias, **_strides(node))))
        return self._added(Depthwise(weights, bias, source=self._tensor(value), **_strides(node)))

    def _dense(self, node: Node, value: _Value, matrix: Array, bias: Array | None = None) -> _Value:
        options = node.attributes
        _require(value.is_flat and not options.get("transA"), "a product of such matrices")
        matrix = (matrix if options.get("transB") else matrix.T) * options.get("alpha", 1)
        weights = matrix.reshape(len(matrix), len(value.gain), *self._size_of(value))
        bias = np.zeros(len(matrix), np.float32) + (0 if bias is None else bias.ravel())
        layer = Dense(weights, bias * options.get("beta", 1))
        return self._added(self._reading(value, layer), is_flat=True)

    def _pool(self, node: Node, value: _Value) -> _Value:
        kind = MaxPool if node.operation == "MaxPool" else AveragePool
        height, width = node.attributes.get("kernel_shape", self._size_of(value))
        _require(height == width and not node.attributes.get("ceil_mode"), "such pooling")
        layer = kind(height, source=self._tensor(value), **_strides(node))
        # ONNX leaves the padding out, where the engine counts it as zeros.
        if layer.padding and kind is MaxPool:
            slopes = self._graph.layers[layer.source - 1].slopes
            _require(not slopes.any(), "padded pooling of negative values")
        elif layer.padding:
            _require(node.attributes.get("count_include_pad"), "an average without its padding")
        return self._added(layer)

    def _flattened(self, node: Node, value: _Value, shape: Array | None = None) -> _Value:
        if shape is None:
            _require(node.attributes.get("axis", 1) == 1, "flattening of only some axes")
        else:
            length = len(value.gain) * np.prod(self._size_of(value))
            _require(len(shape) == 2 and shape[0] <= 1 and shape[1] in (-1, length), "reshaping")
        return replace(value, is_flat=True)

    def _reading(self, value: _Value, layer: Convolution) -> Convolution:
        """The layer, made to read that value."""
        if value.tensor == PICTURE:
            self._normalise(value)
            return replace(layer, source=PICTURE)
        # A shift would have to reach the padding too, so there it cannot be folded.
        if value.is_plain or (layer.padding and value.shift.any()):
            return replace(layer, source=self._tensor(value))
        bias = layer.bias + np.einsum("oihw,i->o", layer.weights, value.shift.astype(np.float32))
        weights = layer.weights * value.gain.astype(np.float32)[:, None, None]
        return replace(layer, weights=weights, bias=bias, source=value.tensor)

    def _normalise(self, picture: _Value) -> None:
        _require(picture.gain.all() and not self._graph.layers, "such a use of the picture")
        self._graph.mean, self._graph.deviation = -picture.shift / picture.gain, 1 / picture.gain

    def _settled(self, value: _Value) -> _Value:
        """The value as a tensor of its own, if it is not one yet."""
        if value.is_plain:
            return value
        gain, shift = value.gain.astype(np.float32), value.shift.astype(np.float32)
        layer = Depthwise(gain.reshape(-1, 1, 1, 1), shift, source=value.tensor)
        return self._added(layer, value.is_flat)

    def _tensor(self, value: _Value) -> int:
        return self._settled(value).tensor

    def _open_layer(self, value: _Value) -> Layer | None:
        """The layer that gives this value, if more can still be folded into it."""
        if value.tensor == PICTURE or value.is_shared or not value.is_plain:
            return None
        layer = self._graph.layers[value.tensor - 1]
        return layer if layer.activation is None else None

    def _amended(self, value: _Value, layer: Layer) -> _Value:
        self._graph.layers[value.tensor - 1] = layer
        return value

    def _added(self, layer: Layer, is_flat: bool = False) -> _Value:
        tensor = self._graph.add(layer)
        channels = self._graph.channels[tensor]
        return _Value(tensor, np.ones(channels), np.zeros(channels), is_flat)

    def _by_channel(self, value: _Value, constant: Array) -> Array:
        shape = (1, len(value.gain)) if value.is_flat else (1, len(value.gain), 1, 1)
        return np.broadcast_to(constant, shape).astype(np.float32).ravel()

    def _size_of(self, value: _Value) -> Size:
        return self._graph.sizes(self._size)[value.tensor]


def _strides(node: Node) -> dict[str, Any]:
    """A window's stride and padding, each of which must be the same in all directions."""
    options = node.attributes
    strides, paddings = set(options.get("strides", [1])), set(options.get("pads", [0]))
    _require(len(strides) == len(paddings) == 1, "uneven strides or padding")
    _require(options.get("auto_pad", b"NOTSET") in (b"NOTSET", b"VALID"), "automatic padding")
    _require(set(options.get("dilations", [1])) == {1}, "dilation")
    return {"stride": strides.pop(), "padding": paddings.pop()}


def _require(condition: object, lacking: str) -> None:
    if not condition:
        raise UnsupportedGraphError(f"the engine cannot take {lacking}")
