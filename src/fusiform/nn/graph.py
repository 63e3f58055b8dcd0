"""A convolutional network in floating point: its layers, and how they are joined.

Tensors are numbered. 0 is the normalised picture, and n is what the n-th layer gives. Weights
have the axes that PyTorch and ONNX give them.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from fusiform.errors import ModelError

Array = NDArray[Any]
Size = tuple[int, int]
"""Height and width."""

PICTURE = 0
COLOURS = 3


class UnsupportedGraphError(ModelError):
    """The engine cannot run this network, though another runtime may."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Layer:
    """Gives activation(operation(source) + residual).

    Attributes
    ----------
    source
        The tensor read. By default, the latest when the layer is added to a graph.
    residual
        A tensor to add before the activation.
    activation
        None, "relu", or PReLU's slope for each channel.
    stride
        Pixels between windows, down and across.
    padding
        Pixels of zeros laid on every side of the source.
    """

    source: int = -1
    residual: int | None = None
    activation: Literal["relu"] | Array | None = None
    stride: int = 1
    padding: int = 0

    @property
    def window(self) -> Size:
        """The part of the source that one output pixel sees."""
        return 1, 1

    @property
    def slopes(self) -> Array:
        """Every activation is a PReLU: ReLU has slope 0, and no activation has slope 1."""
        if isinstance(self.activation, np.ndarray):
            return self.activation.astype(np.float32)
        return np.array(self.activation is None, np.float32)

    @property
    def inputs(self) -> tuple[int, ...]:
        return (self.source,) if self.residual is None else (self.source, self.residual)


@dataclass(frozen=True, eq=False)
class Weighted(Layer):
    """A layer with weights (outputs, inputs, height, width) and a bias (outputs,)."""

    weights: Array
    bias: Array

    @property
    def window(self) -> Size:
        return self.weights.shape[2], self.weights.shape[3]

    def scaled(self, gain: Array, shift: Array) -> Self:
        """This layer with each channel of its operation multiplied by `gain`, plus `shift`."""
        weights = self.weights * gain[:, None, None, None]
        return replace(self, weights=weights, bias=self.bias * gain + shift)

    def with_batch_norm(
        self, gamma: Array, beta: Array, mean: Array, variance: Array, epsilon: float = 1e-5
    ) -> Self:
        """This layer with the batch normalisation that follows its operation folded in."""
        gain = gamma / np.sqrt(variance + epsilon)
        return self.scaled(gain, beta - mean * gain)


class Convolution(Weighted):
    """Every output channel sees every input channel."""


class Dense(Convolution):
    """A fully connected layer: a convolution whose window is its whole source.

    After a feature map, reshape PyTorch's weights to (outputs, channels, height, width).
    After another dense layer, (outputs, inputs) will do.
    """


class Depthwise(Weighted):
    """Each channel has a filter of its own: the weights are (channels, 1, height, width)."""


@dataclass(frozen=True, eq=False)
class Pool(Layer):
    """Summarises each channel over a square of `size` pixels. Padding counts as zeros."""

    size: int

    @property
    def window(self) -> Size:
        return self.size, self.size


class MaxPool(Pool):
    """The greatest value in each window."""


class AveragePool(Pool):
    """The mean of each window."""


class Sum(Layer):
    """Source plus residual. It is quicker to give the residual to the layer before."""


@dataclass(eq=False)
class Graph:
    """Layers in the order they run. The last gives the network's output.

    Attributes
    ----------
    mean, deviation
        Tensor 0 is (pixel - mean) / deviation, for RGB from 0 to 255. Each is one number, or one
        for each colour.
    layers
        Grown by `add`.
    channels
        Of each tensor.
    """

    mean: float | Array = 127.5
    deviation: float | Array = 128.0
    layers: list[Layer] = field(default_factory=list, init=False)
    channels: list[int] = field(default_factory=lambda: [COLOURS], init=False)

    def add(self, layer: Layer) -> int:
        """Append a layer, and return the number of the tensor that it gives.

        Raises
        ------
        UnsupportedGraphError
            If the layer does not fit the tensors that it reads.
        """
        number = len(self.channels)
        if layer.source == -1:
            layer = replace(layer, source=number - 1)
        if isinstance(layer, Dense) and layer.weights.ndim == 2:
            layer = replace(layer, weights=layer.weights[:, :, None, None])
        if fault := self._fault(layer):
            raise UnsupportedGraphError(f"layer {number} ({type(layer).__name__}) {fault}")
        self.channels.append(self._outputs(layer))
        self.layers.append(layer)
        return number

    def with_layers(self, layers: list[Layer]) -> "Graph":
        """A graph that normalises pictures as this one does, and has those layers."""
        graph = Graph(self.mean, self.deviation)
        for layer in layers:
            graph.add(layer)
        return graph

    def sizes(self, picture: Size) -> list[Size]:
        """The height and width of each tensor, for a picture of that height and width.

        Raises
        ------
        ValueError
            If the network cannot take a picture of that size.
        """
        sizes = [picture]
        for layer in self.layers:
            source = sizes[layer.source]
            height, width = (
                (length + 2 * layer.padding - window) // layer.stride + 1
                for length, window in zip(source, layer.window, strict=True)
            )
            if (
                min(height, width, *source) < 1
                or (isinstance(layer, Dense) and source != layer.window)
                or (layer.residual is not None and sizes[layer.residual] != (height, width))
            ):
                raise ValueError(
                    f"a picture {picture[0]} high and {picture[1]} wide "
                    f"does not fit layer {len(sizes)} ({type(layer).__name__})"
                )
            sizes.append((height, width))
        return sizes

    @property
    def gives_vector(self) -> bool:
        """Whether the output has no height and width."""
        return isinstance(self.layers[-1], Dense)

    def _outputs(self, layer: Layer) -> int:
        return len(layer.weights) if isinstance(layer, Convolution) else self.channels[layer.source]

    def _fault(self, layer: Layer) -> str | None:
        """Compiled code checks no bounds, so whatever could mislead it is refused here."""
        if not all(0 <= tensor < len(self.channels) for tensor in layer.inputs):
            return "reads a tensor that no earlier layer gives"
        if layer.residual == PICTURE or (
            layer.source == PICTURE and not isinstance(layer, Convolution)
        ):
            return "reads the picture, which only a convolution may"
        outputs = self._outputs(layer)
        if isinstance(layer, Weighted):
            inputs = 1 if isinstance(layer, Depthwise) else self.channels[layer.source]
            if layer.weights.ndim != 4 or layer.weights.shape[:2] != (outputs, inputs):
                return f"needs weights ({outputs}, {inputs}, h, w), not {layer.weights.shape}"
            if layer.bias.shape != (outputs,):
                return f"needs a bias of shape ({outputs},), not {layer.bias.shape}"
        if min(outputs, layer.stride, *layer.window) < 1 or layer.padding < 0:
            return "has an impossible shape, stride or padding"
        if isinstance(layer, Dense) and layer.padding:
            return "cannot be padded"
        if layer.residual is not None and self.channels[layer.residual] != outputs:
            return f"has {outputs} channels, and its residual {self.channels[layer.residual]}"
        if isinstance(layer.activation, np.ndarray):
            return None if layer.activation.shape == (outputs,) else f"needs {outputs} slopes"
        return None if layer.activation in (None, "relu") else "has an unknown activation"
